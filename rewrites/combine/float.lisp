(version 1)

;;; Floats. `fneg` and `fabs` act on the sign bit alone; the sign and payload of any other NaN result
;;; are unspecified.

(simplify fneg-twice (fneg (fneg ?x)) => ?x)
(simplify fabs-of-fneg (fabs (fneg ?x)) => (fabs ?x))
(simplify fabs-of-positive (fabs ?x) => ?x (if (non-negative ?x)))

(for sign (fneg fabs)
  (simplify exponent-of-{sign} (frexp.exp:w ({sign} ?x)) => (frexp.exp:w ?x)))

(for op (fadd fmul)
  (simplify {op}-of-canonical ({op} (fcanonicalize ?x) ?y) => ({op} ?x ?y)))
(simplify product-of-negations (fmul (fneg ?x) (fneg ?y)) => (fmul ?x ?y))
(simplify fma-of-negations (fma (fneg ?x) (fneg ?y) ?z) => (fma ?x ?y ?z))

;; Contraction skips a rounding, so both instructions must allow it.
(simplify contract-add (fadd (as ?product (fmul ?x ?y)) ?z) => (fma ?x ?y ?z)
  (if (flag contract) (flag contract ?product)) (inexact 2) (ulps-of ?product))
(simplify contract-sub (fsub (as ?product (fmul ?x ?y)) ?z) => (fma ?x ?y (fneg ?z))
  (if (flag contract) (flag contract ?product)) (inexact 2) (ulps-of ?product))
(simplify contract-sub-from (fsub ?z (as ?product (fmul ?x ?y))) => (fma (fneg ?x) ?y ?z)
  (if (flag contract) (flag contract ?product)) (inexact 2) (ulps-of ?product))

;; Where the sign of a zero does not count, a negation moves into the operands of a sum.
(for (sum negated) (((fadd ?x ?y) (fsub (fneg ?x) ?y)) ((fsub ?x ?y) (fsub ?y ?x))
                    ((fma ?x ?y ?z) (fma (fneg ?x) ?y (fneg ?z))))
  (simplify negated-sum (fneg (as ?sum {sum})) => {negated} (if (or (flag nsz) (flag nsz ?sum))) refines))

;;; Alternatives.

(for (w sign) ((16 0x8000) (32 0x80000000))
  (rule xor-is-fneg (xor:{w} ?x {sign}) => (fneg ?x))
  (rule and-is-fabs (and:{w} ?x (- {sign} 1)) => (fabs ?x))
  (rule or-is-negative-fabs (or:{w} ?x {sign}) => (fneg (fabs ?x))))

;; The sign of a product or a conversion is exact, even for zero. That of a sum is not.
;; `fabs` cannot move into a product like this: the product could then be a negative NaN.
(rule fneg-into-product (fneg (fmul ?x ?y)) => (fmul (fneg ?x) ?y))
(rule fneg-into-ldexp (fneg (fldexp ?x ?n)) => (fldexp (fneg ?x) ?n))
(for op (ftrunc frint)
  (rule fneg-into-{op} (fneg ({op} ?x)) => ({op} (fneg ?x))))
(for op (fpext fptrunc)
  (rule fneg-into-{op} (fneg ({op}:w ?x)) => ({op}:w (fneg ?x))))
(for op (fpext sitofp uitofp)
  (rule select-before-{op} (select ?c ({op}:w ?x:from) ({op} ?y:from))
    => ({op}:w (select ?c ?x ?y)) (if (<= 16 from w))))
