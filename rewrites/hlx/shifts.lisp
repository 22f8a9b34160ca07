(version 1)

;;; Shifts. The hardware has only a right shift by a signed amount, which it does not take modulo the width.

(for w (16 32)
  (for (op hardware amount) ((shl shift.s (neg ?k)) (lshr shift.u ?k) (ashr shift.s ?k))
    (simplify {op}-in-range ({op}.open:{w} ?x ?n) => ({op} ?x ?n) (if (< (umax ?n) {w})))
    (expand {op}-by-lane ({op}.open:{w} ?x ?n) => (let ((?k (trunc:16 ?n))) ({hardware} ?x {amount})))
    (legalize {op}-by-signed-amount ({op}:{w} ?x ?n)
      => (let ((?k (and (trunc:16 ?n) (- {w} 1)))) ({hardware} ?x {amount}))))
  (legalize sext-by-shifts (sext-inreg:{w} ?x #n) => (shift.s (shl ?x (- {w} #n)) (- {w} #n))))

(rule double (shl:16 ?x 1) => (add ?x ?x))

(for (sign signs extend) ((s ss sext) (u uu zext))
  (expand saturating-shift.{sign} (shlsat.{sign}:16 ?x ?n) => (narrow.{signs} ({extend} ?x) (neg ?n))))

;; A funnel shift of halfwords is a shift of the word that they make.
(legalize funnel-right (fshr:16 ?x ?y ?n) => (narrow.wrap (concat ?y ?x) ?n) (if (not (scalars ?x ?y))))
(expand rotate-left (fshl:16 ?x ?x ?n) => (fshr ?x ?x (neg ?n)))
;; Shifting by one and then by (not n) is a shift by w - n, even when n is 0.
(for w (8 16 32)
  (expand fshl-by-shifts (fshl:{w} ?x ?y ?n) => (or (shl ?x ?n) (lshr (lshr ?y 1) (not ?n))))
  (legalize fshr-by-shifts (fshr:{w} ?x ?y ?n) => (or (shl (shl ?x 1) (not ?n)) (lshr ?y ?n))))

;; LLVM's HLX support has no patterns for the narrowing shifts.
(when upstream
  (expand funnel-by-word (narrow.wrap ?x ?n) => (lo (ashr ?x (zext (and ?n 15)))))
  (expand saturate-by-clamping (narrow.ss (sext ?x:16) ?n) => (lo (clamp.s (shift.s (sext:32 ?x) (smax ?n -16)) 16)))
  (expand saturate-by-clamping (narrow.uu (zext ?x:16) ?n) => (lo (umin (shift.u (zext:32 ?x) (smax ?n -16)) 0xffff))))
