(version 1)

;;; Bytes. No instruction computes on them, so each is moved into a halfword of its own.

;; At the top of a halfword, with zeros below, a byte wraps, saturates and compares as it should.
(macro (up x) (shl (zext:16 {x}) 8))

(simplify zext-low-byte (zext:16 (lo ?x:16)) => (and ?x 0xff))
(simplify zext-high-byte (zext:16 (hi ?x:16)) => (lshr ?x 8))
(simplify anyext-high-byte (anyext:16 (hi ?x:16)) => (lshr ?x 8) refines)
(simplify sext-high-byte (sext:16 (hi ?x:16)) => (ashr ?x 8))
(expand zext-byte (zext:16 ?x:8) => (and (anyext ?x) 0xff))
(expand sext-byte (sext:16 ?x:8) => (sext-inreg (anyext ?x) 8))
(simplify low-byte-of-sext (lo (sext-inreg:16 ?x 8)) => (lo ?x))
(for right (lshr ashr)
  (simplify byte-of-{right} (lo ({right}:16 ?x 8)) => (hi ?x)))
(simplify byte-of-mask (hi (and:16 ?x 0xff00)) => (hi ?x))

;; Logic and constant shifts take both bytes of a lane at once.
(for half (lo hi)
  (for op (and or xor)
    (expand {op}-both-bytes ({op}:8 ({half} ?x:16) ({half} ?y:16)) => ({half} ({op} ?x ?y)))
    (expand {op}-both-bytes-with-scalar ({op}:8 ({half} ?x:16) ?s) => ({half} ({op} ?x (concat ?s ?s)))
      (if (uniform ?s) (varies ?x))))
  (for (op kept) ((shl (& (<< 0xff #n) 0xff)) (lshr (>> 0xff #n)))
    (expand {op}-both-bytes ({op}:8 ({half} ?x:16) #n) => ({half} (and ({op} ?x #n) (* {kept} 0x101))) (if (< #n 8))))
  (expand select-both-bytes (select:8 ?c ({half} ?x:16) ({half} ?y:16)) => ({half} (select ?c ?x ?y)) (if (uniform ?c)))
  ;; An average that is written without widening has this form after the rules above.
  (for (op common average) ((add and avg.u) (sub or avg.u.round))
    (simplify byte-{average}-by-bits ({op}:8 ({half} ({common}:16 ?x ?y)) ({half} (and (lshr (xor ?x ?y) 1) 0x7f7f)))
      => ({average} ({half} ?x) ({half} ?y)))))

(for op (add sub saddsat ssubsat uaddsat usubsat smin smax umin umax absdiff.s absdiff.u avg.s avg.u)
  (expand byte-{op} ({op}:8 ?x ?y) => (hi ({op} (up ?x) (up ?y)))))
(for op (and or xor)
  (expand byte-{op} ({op}:8 ?x ?y) => (hi ({op} (up ?x) (up ?y)))))
(for op (eq ne ult ule slt sle)
  (expand byte-{op} ({op} ?x:8 ?y) => ({op} (up ?x) (up ?y))))
(expand byte-abs (abs:8 ?x) => (hi (abs (up ?x))))
(expand byte-mask (select:8 ?c -1 0) => (hi (select:16 ?c -1 0)))
(expand byte-select (select:8 ?c ?x ?y) => (hi (select ?c (up ?x) (up ?y))))
(expand byte-mul (mul:8 ?x ?y) => (lo (mul (anyext:16 ?x) (anyext ?y))))

(for (op extend) ((shl zext) (lshr zext) (ashr sext))
  (expand byte-{op} ({op}:8 ?x ?n) => (lo ({op} ({extend}:16 ?x) (and (zext ?n) 7)))))
(for (op extend) ((avg.s.round sext) (avg.u.round zext))
  (expand byte-{op} ({op}:8 ?x ?y) => (lo ({op} ({extend}:16 ?x) ({extend} ?y)))))
(for (op extend) ((udiv zext) (urem zext) (sdiv sext) (srem sext))
  (expand byte-{op} ({op}:8 ?x ?y) => (lo ({op} ({extend}:16 ?x) ({extend} ?y))) refines))
(for (op extend) ((umulh zext) (smulh sext))
  (expand byte-{op} ({op}:8 ?x ?y) => (hi (mul ({extend}:16 ?x) ({extend} ?y)))))
(expand byte-ctlz (ctlz:8 ?x) => (lo (ctlz (or (up ?x) 0x80))))
(expand byte-ctpop (ctpop:8 ?x) => (lo (ctpop (zext:16 ?x))))
(expand byte-sext-inreg (sext-inreg:8 ?x #n) => (lo (sext-inreg (anyext:16 ?x) #n)) (if (< #n 8)))

;;; One instruction unpacks both bytes, and one packs them.

(legalize unpack-even (and:16 ?x 0xff) => (lo (bytes.low ?x)) (if (varies ?x)))
(legalize unpack-odd (lshr:16 ?x 8) => (hi (bytes.low ?x)) (if (varies ?x)))
(legalize unpack-even-up (shl:16 ?x 8) => (lo (bytes.high ?x)) (if (varies ?x)))
(legalize unpack-odd-up (and:16 ?x 0xff00) => (hi (bytes.high ?x)) (if (varies ?x)))
(legalize odd-by-shift (hi (bytes.low ?x)) => (shift.u ?x 8))
(legalize even-up-by-shift (lo (bytes.high ?x)) => (shift.s ?x -8))

(tile pack (concat ?even:8 ?odd:8) => (LX_conv_b_h_lo (in l ?odd) (in l ?even)))
(tile pack-low-bytes (or:16 (and ?even 255) (shl ?odd 8)) => (LX_conv_b_h_lo ?odd ?even))
(tile pack-high-bytes (or:16 (lshr ?even 8) (and ?odd 0xff00)) => (LX_conv_b_h_hi ?odd ?even))
(instruction HIGH_BYTE (operands (?x:16 l)) (result l (hi ?x)) (mir "LX_conv_b_h_hi ?x, ?x") (cost 16))
(instruction SCALAR_HIGH_BYTE (operands (?x:16 r)) (result r (hi ?x)) (mir "S2_lsr_i_r ?x, 8") (cost {SCALAR}))
