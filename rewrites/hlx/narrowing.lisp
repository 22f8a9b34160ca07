(version 1)

;;; From words to halfwords: shift, round and saturate in one instruction.
;;;
;;; Truncating a word that fits a halfword is the same as saturating it, whichever clamps clang has kept. Saturation
;;; is monotonic, so it moves inside a minimum or a maximum. There it makes the clamp redundant, and then merges with
;;; a shift.

(for (signs fits) ((ss fits-signed) (su fits-unsigned) (uu fits-unsigned))
  (for op (smin smax umin (pick (= {signs} uu) lshr ashr) (pick (= {signs} uu) round.u round.s))
    (rule fits.{signs} (lo (as ?word ({op}:32 ?x ?y)))
      => (narrow.{signs} ?word 0) (if ({fits} ?word 16) (varies ?word)))))
(for signs (ss su)
  (for op (lshr round.u)
    (rule fits-15-bits.{signs} (lo (as ?word ({op}:32 ?x ?y))) => (narrow.{signs} ?word 0)
      (if (fits-unsigned ?word 15) (varies ?word)))))

(simplify saturate-constant.ss (narrow.ss #c 0) => (const (min (max (signed #c) -32768) 32767)))
(simplify saturate-constant.su (narrow.su #c 0) => (const (min (max (signed #c) 0) 65535)))
(simplify saturate-constant.uu (narrow.uu #c 0) => (const (min #c 65535)))
(simplify saturate-sext (narrow.ss (sext ?x:16) 0) => ?x)
(for signs (su uu)
  (simplify saturate-zext.{signs} (narrow.{signs} (zext ?x:16) 0) => ?x))

(for (signs wide narrow) ((ss smin smin) (ss smax smax) (su smin umin) (su smax umax) (uu umin umin) (uu umax umax))
  (simplify saturate-inside-{wide}.{signs} (narrow.{signs} ({wide} ?x ?y) 0)
    => ({narrow} (narrow.{signs} ?x 0) (narrow.{signs} ?y 0))))
(for (signs narrow) ((ss smin) (su umin))
  (simplify saturate-inside-umin.{signs} (narrow.{signs} (umin ?x ?y) 0)
    => ({narrow} (narrow.{signs} ?x 0) (narrow.{signs} ?y 0)) (if (non-negative ?x) (non-negative ?y))))

(for (signs right rounding condition) ((ss ashr round.s 1) (su ashr round.s 1) (uu lshr round.u 1)
                                       (for signs (ss su) ({signs} lshr round.u (non-negative ?x))))
  (simplify shift-and-saturate.{signs} (narrow.{signs} ({right} ?x ?n) 0) => (narrow.{signs} ?x (and (lo ?n) 31))
    (if {condition}))
  (simplify round-and-saturate.{signs} (narrow.{signs} ({rounding} ?x #n) 0) => (narrow.{signs}.round ?x #n)
    (if {condition} (< #n 32))))
;; After a logical shift the word is not negative.
(simplify logical-shift-and-saturate (narrow.su (lshr ?x #n) 0) => (narrow.uu ?x #n) (if (< 0 #n 32)))
(simplify logical-round-and-saturate (narrow.su (round.u ?x #n) 0) => (narrow.uu.round ?x #n) (if (< 1 #n 32)))

(simplify shift-left-and-saturate (narrow.ss (shl ?x ?n) 0)
  => (narrow.ss ?x (neg (lo ?n))) (if (< (umax ?n) (sign-bits ?x))))
(simplify shift-left-and-saturate (narrow.uu (shl ?x #n) 0) => (narrow.uu ?x (- #n))
  (if (< #n 32) (fits-unsigned ?x (- 32 #n))))

(for (signs extend op narrow)
     ((ss sext add saddsat) (ss sext sub ssubsat) (su sext add addsat.su) (su sext sub subsat.su)
      (su zext add uaddsat) (su zext sub usubsat) (uu zext add uaddsat))
  (rule saturated-{op}.{signs} (narrow.{signs} ({op} ?x ?y) 0) => ({narrow} (lo ?x) (lo ?y))
    (if (for operand (?x ?y) ((pick (= {extend} sext) fits-signed fits-unsigned) {operand} 16)))))
(rule difference-or-zero (smax:16 (sub ?x ?y) 0) => (usubsat ?x ?y) (if (non-negative ?x) (non-negative ?y)))
(rule saturated-word-abs (narrow.ss (abs ?x) 0) => (abs.sat (lo ?x)) (if (fits-signed ?x 16)))

;;; Shifts whose result is truncated, not saturated.

(for (signs promise) ((ss nsw) (uu nuw))
  (simplify rounded-high-plane.{signs} (hi (as ?sum (add:32 ?x 0x8000))) => (narrow.{signs}.round ?x 16)
    (if (flag {promise} ?sum) (varies ?x)) refines))
(for right (lshr ashr)
  (rule {right}-and-cut (lo ({right}:32 ?x ?n)) => (narrow.wrap ?x (lo ?n)) (if (< (umax ?n) 16))))
(for (right signs sign) ((lshr uu u) (ashr ss s))
  (rule {right}-of-high-plane ({right}:16 (hi ?x) #n) => (narrow.{signs} ?x (+ #n 16)) (if (< #n 16)))
  ;; Not if the result fits a halfword: the saturating form is then better, since a constant that starts an accumulation
  ;; needs a copy, which the costs do not count.
  (rule round-and-cut.{sign} (lo (as ?word (round.{sign} ?x #n))) => (lo (lshr (add ?x (<< 1 (- #n 1))) #n))
    (if (<= 1 #n 16) (not (fits-signed ?word 16)) (not (fits-unsigned ?word 16))))
  ;; An average adds the rounding constant without wrapping, and does one bit of the shift.
  (legalize round-by-average.{sign} (round.{sign} ?x #n) => ({right} (avg.{sign} ?x (<< 1 (- #n 1))) (- #n 1))
    (if (< 0 #n 32)))
  (rule round-in-two-steps.{sign} (avg.{sign}.round:32 ({right} ?x #n) 0) => (round.{sign} ?x (+ #n 1)) (if (< #n 31))))
(for sign (s u)
  (rule average-with-one.{sign} (avg.{sign}:32 ?x 1) => (avg.{sign}.round ?x 0)))
(rule halve-and-saturate (narrow.ss (avg.s ?x 1) 0) => (narrow.ss.round ?x 1))
(for signs (ss su)
  (rule high-plane-saturated.{signs} (narrow.{signs} (sext (hi ?x:32)) 0) => (narrow.{signs} ?x 16)))

;;; Word operations on values that fit a halfword.

(for (extend fits) ((sext fits-signed) (zext fits-unsigned))
  (for op ((when (= {extend} sext) smin smax) (when (= {extend} zext) umin umax and or xor))
    (rule {op}-of-halfwords ({op}:32 ?x ?y) => ({extend} ({op} (lo ?x) (lo ?y))) (if ({fits} ?x 16) ({fits} ?y 16))))
  (rule select-of-halfwords (select:32 ?c ?x ?y)
    => ({extend} (select ?c (lo ?x) (lo ?y))) (if ({fits} ?x 16) ({fits} ?y 16)))
  (for op (add sub)
    (rule {op}-a-halfword ({op}:32 ?x ?y) => ({op} ?x ({extend} (lo ?y))) (if ({fits} ?y 16) (varies ?y)))))
(for (right extend fits) ((ashr sext fits-signed) (lshr zext fits-unsigned))
  (rule {right}-of-halfword ({right}:32 ?x #n) => ({extend} ({right} (lo ?x) #n)) (if ({fits} ?x 16) (< #n 16)))
  (rule long-{right} ({right}:32 ?x #n) => ({extend} ({right} (hi ?x) (- #n 16))) (if (< 16 #n 32))))
(rule abs-of-halfword (abs:32 ?x) => (zext (abs (lo ?x))) (if (fits-signed ?x 16)))
(for (wide narrow fits) ((slt slt fits-signed) (slt ult fits-unsigned) (ult ult fits-unsigned))
  (rule compare-halfwords ({wide} ?x:32 ?y) => ({narrow} (lo ?x) (lo ?y)) (if ({fits} ?x 16) ({fits} ?y 16))))
(for op (add sub mul)
  (rule lo-of-{op} (lo ({op}:32 ?x ?y)) => ({op} (lo ?x) (lo ?y)) (if (varies ?x))))
