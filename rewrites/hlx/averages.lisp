(version 1)

;;; Averages, absolute differences and rounding shifts. The instructions' inner sums do not wrap, so these rules need
;;; `nsw` or `nuw`: from the input, or proved by the range analysis at import.

(macro (varies x) (not (uniform {x})))

;; Clang adds a rounding constant first. Reassociate it to the outside, next to its shift. Only words have a rounding
;; shift; at the other widths only an average rounds, so the constant must be 1.
(for (w rounds) ((16 (= #c 1)) (32 (power-of-2 #c)) (64 (= #c 1)))
  (for (name pattern rest) ((sum (add:{w} (add ?x #c) ?y) (add ?x ?y)) (minuend (sub:{w} (add ?x #c) ?y) (sub ?x ?y))
                            (difference (add:{w} (sub #c ?x) ?y) (sub ?y ?x)))
    (simplify constant-out-of-{name} {pattern}
      => (add {rest} #c) (if {rounds} (varies ?x) (not (constant ?y))) refines))
  (simplify disjoint-constant-is-sum (or:{w} ?x #c) => (add ?x #c) (if {rounds} (varies ?x) (disjoint ?x #c))))
;; The inner sum may be needed too.
(rule constant-back-in (add:32 (add ?x ?y) #c)
  => (add (add ?x #c) ?y) (if (power-of-2 #c) (varies ?x) (not (constant ?y))))

(for (sign right promise) ((s ashr nsw) (u lshr nuw))
  (for w (16 32 64)
    (simplify rounded-average.{sign} ({right}:{w} (as ?total (add (as ?sum (add ?x ?y)) 1)) 1)
      => (avg.{sign}.round ?x ?y)
      (if (flag {promise} ?total) (flag {promise} ?sum) (varies ?sum)) refines)
    (simplify average.{sign} ({right}:{w} (as ?sum (add ?x ?y)) 1) => (avg.{sign} ?x ?y)
      (if (flag {promise} ?sum) (varies ?sum)) refines))
  (unless upstream
    (simplify rounding-shift.{sign} ({right}:32 (as ?sum (add ?x #c)) #n) => (round.{sign} ?x #n)
      (if (flag {promise} ?sum) (< 1 #n 32) (= #c (<< 1 (- #n 1))) (varies ?x)) refines)))

(for w (16 32 64)
  (unless upstream
    (simplify halved-difference (ashr:{w} (as ?difference (sub ?x ?y)) 1) => (navg.s ?x ?y)
      (if (flag nsw ?difference) (varies ?difference)) refines))
  (simplify abs-of-difference (abs:{w} (as ?difference (sub ?x ?y))) => (absdiff.s ?x ?y)
    (if (flag nsw ?difference) (varies ?difference)) refines))

;; If the sign bits are truncated away, clang turns `ashr` into `lshr`. Turn it back, so that the rules above match.
(for (w n) ((16 8) (32 16) (64 32))
  (for op (add sub)
    (simplify signed-shift-of-{op} (lo (lshr:{w} (as ?x ({op} ?a ?b)) #k)) => (lo (ashr ?x #k))
      (if (< #k {n}) (flag nsw ?x) (not (flag nuw ?x)) (not (non-negative ?x)) (varies ?x)) refines)))

;;; Operands that were widened only so that their sum would not overflow.

(for (w n) ((32 16) (64 32))
  (for (op signed unsigned) ((avg.s (sext (avg.s (lo ?x) (lo ?y))) (zext (avg.u (lo ?x) (lo ?y))))
                             (avg.s.round (sext (avg.s.round (lo ?x) (lo ?y))) (zext (avg.u.round (lo ?x) (lo ?y))))
                             (absdiff.s (zext (absdiff.s (lo ?x) (lo ?y))) (zext (absdiff.u (lo ?x) (lo ?y))))
                             (unless upstream (navg.s (sext (navg.s (lo ?x) (lo ?y))) (sext (navg.u (lo ?x) (lo ?y))))))
    (simplify {op}-of-signed-halves ({op}:{w} ?x ?y) => {signed} (if (fits-signed ?x {n}) (fits-signed ?y {n})))
    (simplify {op}-of-unsigned-halves ({op}:{w} ?x ?y)
      => {unsigned} (if (fits-unsigned ?x {n}) (fits-unsigned ?y {n}))))
  (for op (avg.u avg.u.round absdiff.u)
    (simplify {op}-of-halves ({op}:{w} ?x ?y) => (zext ({op} (lo ?x) (lo ?y)))
      (if (fits-unsigned ?x {n}) (fits-unsigned ?y {n})))))

;;; The idioms that compute the same without widening.

(for (sign right least most less) ((s ashr smin smax slt) (u lshr umin umax ult))
  (for w (16 32)
    (simplify average-by-bits.{sign} (add:{w} (and ?x ?y) ({right} (xor ?x ?y) 1))
      => (avg.{sign} ?x ?y) (if (varies ?x)))
    (simplify rounded-average-by-bits.{sign} (sub:{w} (or ?x ?y) ({right} (xor ?x ?y) 1)) => (avg.{sign}.round ?x ?y)
      (if (varies ?x)))
    (simplify most-less-least.{sign} (sub:{w} ({most} ?x ?y) ({least} ?x ?y))
      => (absdiff.{sign} ?x ?y) (if (varies ?x)))
    (rule larger-difference.{sign} (select:{w} ({less} ?x ?y) (sub ?y ?x) (sub ?x ?y)) => (absdiff.{sign} ?x ?y))))
(for op (or add)
  (rule either-saturated-difference ({op}:16 (usubsat ?x ?y) (usubsat ?y ?x)) => (absdiff.u ?x ?y)))
(for w (16 32)
  (rule saturated-abs (umin:{w} (abs ?x) (mask (- {w} 1))) => (abs.sat ?x))
  (rule larger-of-saturated-negation (smax:{w} ?x (ssubsat 0 ?x)) => (abs.sat ?x))
  (rule saturated-negation-if-negative (select:{w} (slt ?x 0) (ssubsat 0 ?x) ?x) => (abs.sat ?x)))

;;; No instruction has 64-bit lanes.

(for (sign right least most) ((s ashr smin smax) (u lshr umin umax))
  (expand long-average.{sign} (avg.{sign}:64 ?x ?y) => (add (and ?x ?y) ({right} (xor ?x ?y) 1)))
  (expand long-rounded-average.{sign} (avg.{sign}.round:64 ?x ?y) => (sub (or ?x ?y) ({right} (xor ?x ?y) 1)))
  (expand long-difference.{sign} (absdiff.{sign}:64 ?x ?y) => (sub ({most} ?x ?y) ({least} ?x ?y))))
(expand long-halved-difference (navg.s:64 ?x ?y) => (sub (ashr (xor ?x ?y) 1) (and (not ?x) ?y)))
