;;; Code that takes a word apart with masks and shifts, works on each half, and puts the two together again.

(version 1)

(macro (joined low high) (or:32 {low} (shl {high} 16)))
(macro (low-half x) (and {x} 0xffff))

(simplify joined-halves (joined (zext ?low:16) (zext ?high:16)) => (concat ?low ?high))
(tile joined-scalar-halves (joined (low-half ?x) ?y) => (S_PACK_LL_B32_B16 ?x ?y))

(for op (umin umax)
  (simplify unsigned-bound-of-halves (joined ({op} (low-half ?x) (low-half ?y)) ({op} (lshr ?x 16) (lshr ?y 16)))
    => (packed.{op} ?x ?y)))
(for op (smin smax)
  (simplify signed-bound-of-halves (joined (zext ({op}:16 (lo ?x) (lo ?y))) ({op} (ashr ?x 16) (ashr ?y 16)))
    => (packed.{op} ?x ?y)))
(for op (add sub mul)
  (simplify arithmetic-on-halves (joined (low-half ({op} ?x ?y)) ({op} (lshr ?x 16) (lshr ?y 16)))
    => (packed.{op} ?x ?y)))
;; LLVM's optimizer leaves the high halves of a sum in place.
(for op (add sub)
  (simplify sum-of-halves-in-place (or:32 (low-half ({op} ?x ?y)) (and ({op} ?x (and ?y 0xffff0000)) 0xffff0000))
    => (packed.{op} ?x ?y)))

(macro (signed-half-range x) (smin (smax {x} -0x8000) 0x7fff))
(simplify saturated-halves (joined (low-half (signed-half-range ?x)) (signed-half-range ?y))
  => (amdgcn.cvt.pk.i16 ?x ?y))
(simplify saturated-halves (joined (umin ?x 0xffff) (umin ?y 0xffff)) => (amdgcn.cvt.pk.u16 ?x ?y))
