(version 1)

;;; Arithmetic on each byte.

(for (op join odd) ((add and 0) (sub or {EACH_BYTE}))
  (tile byte-mean ({op}:32 ({join} ?x ?y) (and (lshr (xor ?x ?y) 1) 0x7f7f7f7f)) => (V_LERP_U8 ?x ?y {odd})))
(simplify saturate-two-bytes (concat (clamped-to-byte ?x:16) (clamped-to-byte ?y:16))
  => (amdgcn.sat.pk.u8 (concat ?x ?y)))

;;; A packed 16-bit instruction computes the high byte of each half, as long as the low bytes cannot carry or borrow
;;; into it. A second instruction computes the low bytes.

(macro (low-bytes-up x) (packed.shl {x} 0x00080008))
(macro (even-and-odd even odd) (or (and {even} 0x00ff00ff) (and {odd} 0xff00ff00)))
(define NO_CARRY (and ?x 0xff00ff00))
(define NO_BORROW (or ?x 0x00ff00ff))

(for (name op) ((bytes.and and) (bytes.or or) (bytes.xor xor))
  (expand {name} ({name} ?x ?y) => ({op} ?x ?y)))
(for (name packed left) ((bytes.add packed.add {NO_CARRY}) (bytes.sub packed.sub {NO_BORROW}))
  (expand {name} ({name} ?x ?y) => (even-and-odd ({packed} ?x ?y) ({packed} {left} ?y))))
(expand bytes.mul (bytes.mul ?x ?y)
  => (even-and-odd (packed.mul ?x ?y) (packed.mul {NO_CARRY} (packed.lshr ?y 0x00080008))))
;; These work only at the top of a half, so the low bytes move up, and a permute collects the four results.
(for (name packed left)
     ((bytes.umin packed.umin ?x) (bytes.umax packed.umax ?x) (bytes.smin packed.smin ?x) (bytes.smax packed.smax ?x)
      (bytes.uaddsat packed.uaddsat {NO_CARRY}) (bytes.saddsat packed.saddsat {NO_CARRY})
      (bytes.usubsat packed.usubsat {NO_BORROW}) (bytes.ssubsat packed.ssubsat {NO_BORROW}))
  (expand {name} ({name} ?x ?y)
    => (amdgcn.perm ({packed} {left} ?y) ({packed} (low-bytes-up ?x) (low-bytes-up ?y)) 0x07030501)))
;; Shifts of every byte by the same constant.
(for (name term)
     ((bytes.shl (and (shl ?x n) (* (& (<< 255 n) 255) {EACH_BYTE})))
      (bytes.lshr (and (lshr ?x n) (* (>> 255 n) {EACH_BYTE})))
      (bytes.ashr
        (amdgcn.perm (packed.ashr ?x (* n 0x10001)) (packed.ashr (low-bytes-up ?x) (* n 0x10001)) 0x07030501)))
  (expand {name} ({name} ?x #n) => {term} (where (n (& #n 7))) (if (= #n (* n {EACH_BYTE})))))
(simplify low-bytes-of-constant (low-bytes-up #c) => (& (<< #c 8) 0xff00ff00))
