(version 1)

;;; Float operators in terms of others, and of bits.

(expand fsub (fsub ?x ?y) => (fadd ?x (fneg ?y)))

;; Both forms stay, since an instruction may take these as source modifiers.
(for w (16 32)
  (legalize negative-fabs-by-or (fneg:{w} (fabs ?x)) => (or ?x (sign-bit {w})))
  (legalize fneg-by-xor (fneg:{w} ?x) => (xor ?x (sign-bit {w})))
  (legalize fabs-by-and (fabs:{w} ?x) => (and ?x (- (sign-bit {w}) 1))))
(for op (fneg fabs)
  (legalize {op}-of-high-word ({op}:64 ?x) => (concat (lo ?x) ({op} (hi ?x)))))

;; For 128-bit floats, only the operations on the sign are supported.
(for op (fneg fabs)
  (expand {op}-of-quad ({op}:128 ?x) => (concat (lo ?x) ({op} (hi ?x)))))
(expand copysign-from-quad (fcopysign ?x ?sign:128) => (fcopysign ?x (hi ?sign)))
(expand copysign-of-quad (fcopysign:128 ?x ?sign:n) => (concat (lo ?x) (fcopysign (hi ?x) ?sign)) (if (<= n 128)))

(expand copysign-from-double (fcopysign ?x ?sign:64) => (fcopysign ?x (hi ?sign)))
(expand copysign-of-double (fcopysign:64 ?x ?sign:n) => (concat (lo ?x) (fcopysign (hi ?x) ?sign)) (if (<= n 64)))
(expand copysign-from-float (fcopysign:16 ?x ?sign:32) => (fcopysign ?x (hi ?sign)))
(expand copysign-from-half (fcopysign:32 ?x ?sign:16) => (fcopysign ?x (shl (anyext:32 ?sign) 16)))
(expand copysign (fcopysign:32 ?x ?sign:32) => (or (and ?x 0x7fffffff) (and ?sign 0x80000000)))
(expand copysign-of-half (fcopysign:16 ?x ?sign:16)
  => (trunc:16 (or (and (anyext:32 ?x) 0x7fff) (and (anyext ?sign) -0x8000))))

;; Rounds ties away from zero. It adds the float just below 0.5: adding 0.5 itself would round that float up to 1.
(for (w almost-half) ((16 0x37ff) (32 0x3effffff) (64 0x3fdfffffffffffff))
  (expand round (fround:{w} ?x) => (ftrunc (fadd ?x (fcopysign {almost-half} ?x)))))

;;; Integer powers. A constant exponent becomes repeated squaring: one or two products for each bit.

(for w (16 32 64)
  (expand power-0 (fpowi:{w} ?x 0:32) => 1.0 (inexact 0) (bounded-if (ford ?x ?x)))
  (expand negative-power (fpowi:{w} ?x #n:32)
    => (fdiv 1.0 (fpowi ?x (const:32 (- #n)))) (if (< (- (<< 1 24)) (signed #n) 0))
    (inexact 2) (bounded-if (fclass (fpowi ?x (const:32 (- #n))) 0x108))))
(expand power-1 (fpowi ?x 1:32) => (fcanonicalize ?x) (inexact 0))
(for (parity result) ((0 (fmul ?root ?root)) (1 (fmul (fmul ?root ?x) ?root)))
  (expand power-by-squaring (fpowi ?x #n:32) => (let ((?root (fpowi ?x (const:32 (>> #n 1))))) {result})
    (if (< 1 #n (<< 1 24)) (= (& #n 1) {parity})) (inexact 4)))
(expand power-of-half (fpowi:16 ?x ?n) => (let ((?wide (fpext:32 ?x))) (fptrunc (signed-power ?wide ?n))) (inexact 0))
(expand power (fpowi:32 ?x ?n) => (signed-power ?x ?n) (inexact 0))
