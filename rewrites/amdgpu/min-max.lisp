(version 1)

;;; Integer clamps, medians and absolute differences.

(for (opcode min max read) ((V_MED3_I32 smin smax signed) (V_MED3_U32 umin umax unsigned))
  (for term (({min} ({max} ?x #low) #high) ({max} ({min} ?x #high) #low))
    (tile clamp {term} => ({opcode} ?x #low #high) (if (= (width ?x) 32) (<= ({read} #low) ({read} #high))))))
(tile clamp-from-non-negative (umin:32 (smax ?x #low) #high)
  => (V_MED3_I32 ?x #low #high) (if (<= #low #high 0x7fffffff)))
(for (type min max) ((I smin smax) (U umin umax))
  (for w (16 32)
    (tile median ({min}:{w} ({max} ?x ?y) ({max} ({min} ?x ?y) ?z)) => (V_MED3_{type}{w} ?x ?y ?z)))
  (for term (({min}:16 ({max} ?x #low) #high) ({max}:16 ({min} ?x #high) #low))
    (tile clamp-of-half {term} => (V_MED3_{type}16 ?x #low #high)
      (if (pick (= {type} I) (<= (signed #low) (signed #high)) (<= #low #high))))))

(for (less least most) ((slt smin smax) (sle smin smax) (ult umin umax) (ule umin umax))
  (simplify distance-by-order (select:w ({less} ?y ?x) (sub ?x ?y) (sub ?y ?x)) => (sub ({most} ?x ?y) ({least} ?x ?y))
    (if (= w 16 32))))
(tile distance (sub:32 (umax ?x ?y) (umin ?x ?y)) => (V_SAD_U32 ?x ?y 0))
(rule distance-of-small-values (abs:32 (sub ?x ?y))
  => (sub (umax ?x ?y) (umin ?x ?y)) (if (non-negative ?x) (non-negative ?y)))
(simplify sign-by-median (scmp:w ?x:32 0) => (trunc:w (smin (smax ?x -1) 1)) (if (< 1 w 33)))

(simplify order-by-median (scmp:w ?x:32 ?y) => (trunc:w (smin (smax (ssubsat ?x ?y) -1) 1))
  (if (< 1 w 33) (not (and (uniform ?x) (uniform ?y)))))
(rule is-positive (select:32 (slt 0 ?x:32) 1 0) => (smin (smax ?x 0) 1))
(rule is-zero (select:32 (eq ?x:32 0) 1 0) => (usubsat 1 ?x))

;; If x - y wraps, it is greater than x, so the unsigned minimum picks x.
(rule subtract-if-it-fits (select:32 (ule ?y ?x) (sub ?x ?y) ?x) => (umin ?x (sub ?x ?y)))
(rule subtract-if-it-fits (select:32 (ult ?x ?y) ?x (sub ?x ?y)) => (umin ?x (sub ?x ?y)))
(for less (ult ule)
  (rule difference-or-zero (select:32 ({less} ?y ?x) (sub ?x ?y) 0) => (usubsat ?x ?y))
  (rule difference-or-zero (select:32 ({less} ?x ?y) 0 (sub ?x ?y)) => (usubsat ?x ?y)))
;; The scalar unit does not saturate.
(rule scalar-difference-or-zero (as ?all (usubsat:32 ?x ?y)) => (sub ?x (umin ?x ?y)) (if (uniform ?all)))

;; Two comparisons with the same bound: x < n and y < n is max(x, y) < n.
(for (less least most) ((slt smin smax) (sle smin smax) (ult umin umax) (ule umin umax))
  (for (join below above) ((and {most} {least}) (or {least} {most}))
    (rule both-below ({join} ({less} ?x:32 ?n) ({less} ?y ?n)) => ({less} ({below} ?x ?y) ?n))
    (rule both-above ({join} ({less} ?n ?x:32) ({less} ?n ?y)) => ({less} ?n ({above} ?x ?y)))))
(for (join test) ((and eq) (or ne))
  (rule both-zero ({join} ({test} ?x:32 0) ({test} ?y:32 0)) => ({test} (or ?x ?y) 0)))

(for (overflows op saturating) ((saddo add saddsat) (ssubo sub ssubsat))
  (rule {overflows}-by-clamp ({overflows} ?x:32 ?y) => (ne ({op} ?x ?y) ({saturating} ?x ?y))))
