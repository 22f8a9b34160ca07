;;; Float comparisons that need not wait for the arithmetic before them.

(version 1)

(macro (is-normal c fraction w) (< 0 (exponent-field {c} {fraction} {w}) (mask (- {w} {fraction} 1))))

;; 0 is an inline constant, and -0 is not.
(for op (folt fole)
  (simplify below-negative-zero ({op} ?x:w #c) => ({op} ?x 0) (if (= #c (sign-bit w)))))
(for op (foeq fune fone fueq folt fole fult fule)
  (simplify comparison-of-canonical ({op} (fcanonicalize:w ?x) #c) => ({op} ?x #c) (if (keeps-denormals w))))

(for (w fraction) ((16 10) (32 23))
  (for op (ford funo)
    (rule nan-before-scaling ({op} (fmul:{w} ?x #c) ?y) => ({op} ?x ?y) (if (is-normal #c {fraction} {w}))))
  ;; A factor of 1 or more cannot make a number vanish.
  (for op (foeq fune)
    (rule zero-before-scaling ({op} (fmul:{w} ?x #c) 0) => ({op} ?x 0)
      (if (is-normal #c {fraction} {w}) (>= (exponent-field #c {fraction} {w}) (mask (- {w} {fraction} 2))))))
  (rule sign-before-floor (fole 0 (ffloor:{w} ?x)) => (fole 0 ?x)))
;; A number cannot make a comparison unordered, and 0 is an inline constant.
(for (w infinity) ((16 0x7c00) (32 0x7f800000) (64 0x7ff0000000000000))
  (for op (ford funo)
    (simplify {op}-with-number ({op} ?x:{w} #c) => ({op} ?x 0) (if (!= #c 0) (<= (& #c (mask (- {w} 1))) {infinity})))))
