(version 1)

;;; Division. That by a constant is a product, and a scalar one by a variable is a call of the run-time library.

(macro (are-short x y) (and (fits-unsigned {x} 32) (fits-unsigned {y} 32) (= (width {x}) 64)))

(for (op extend) ((udiv zext) (urem zext) (sdiv sext) (srem sext))
  (expand halfword-{op} ({op}:16 ?x ?y) => (lo ({op} ({extend}:32 ?x) ({extend} ?y)))
    (if (scalars ?x ?y) (not (constant ?y))) refines)
  (expand {op}-by-library ({op}:w ?x ?y) => ({op}.total ?x ?y)
    (if (= w 32 64) (scalars ?x ?y) (not (constant ?y)) (not (are-short ?x ?y))) refines)
  (expand long-{op}-by-library ({op}:64 ?x #d) => ({op}.total ?x #d)
    (if (uniform ?x) (not (power-of-2 #d)) (not (are-short ?x #d))) refines))

(for op (udiv urem)
  (expand short-{op} ({op}:64 ?x ?y) => (zext ({op} (lo ?x) (lo ?y))) (if (scalars ?x ?y) (are-short ?x ?y)) refines))

(include "rewrites/legalize/divide.lisp")

;; The constants that are left are 0, and those near the end of the range.
(for op (udiv urem)
  (expand extreme-{op}-by-library ({op}:w ?x #d) => ({op}.total ?x #d) (if (= w 32 64) (uniform ?x)) refines))
