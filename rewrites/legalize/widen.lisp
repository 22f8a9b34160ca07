(version 1)

;;; An operation at a width that has no instructions is done at the next width that has them, and truncated.
;;; Half a word has some instructions in some banks, so there the rules are `legalize` and keep the narrow form too.

(macro (odd w) (and (> {w} 1) (or (< {w} (/ {WORD} 2)) (not (power-of-2 {w})))))
(macro (half-word w) (= (* 2 {w}) {WORD}))
(macro (odd-or-half w) (or (odd {w}) (half-word {w})))
(define WIDE (where (wide (max {WORD} (round-up w)))))

;; The input promises that the amount is below the width, so the wide shift may read all of its bits.
(for (op extend) ((shl anyext) (lshr zext) (ashr sext))
  (expand widen-short-{op} ({op}:w ?x ?n) => (trunc:w ({op} ({extend}:{WORD} ?x) (anyext ?n)))
    (if (flag in-range) (odd w) (< (log2 {WORD}) w {WORD}) (not (constant ?n))) refines))

;; Each rule is declared twice: as an `expand` for odd widths, and as a `legalize` for half a word.
(for (kind narrow) ((expand odd) (legalize half-word))
  ;; The low bits of these results depend only on the low bits of the operands.
  (for op (add sub mul and or xor)
    ({kind} widen-{op} ({op}:w ?x ?y) => (trunc:w ({op} (anyext:wide ?x) (anyext ?y))) {WIDE} (if ({narrow} w))))
  ({kind} widen-select (select:w ?c ?x ?y)
    => (trunc:w (select ?c (anyext:wide ?x) (anyext ?y))) {WIDE} (if ({narrow} w)))

  (for (op extend) ((shl anyext) (lshr zext) (ashr sext))
    ({kind} widen-{op} ({op}:w ?x ?n) => (trunc:w ({op} ({extend}:wide ?x) (and (anyext:{WORD} ?n) (- (round-up w) 1))))
      {WIDE} (if ({narrow} w))))

  (for (op extend) ((umin zext) (umax zext) (smin sext) (smax sext))
    ({kind} widen-{op} ({op}:w ?x ?y) => (trunc:w ({op} ({extend}:wide ?x) ({extend} ?y))) {WIDE} (if ({narrow} w))))

  (for op (eq ne ult ule)
    ({kind} widen-signed-{op} ({op} (as ?x (trunc:w ?a:{WORD})) ?y) => ({op} ?a (sext ?y))
      (if ({narrow} w) (fits-signed ?a w) (not (fits-unsigned ?a w)))))
  (for (op extend) ((eq zext) (ne zext) (ult zext) (ule zext) (slt sext) (sle sext))
    ({kind} widen-{op} ({op} ?x:w ?y) => ({op} ({extend}:wide ?x) ({extend} ?y)) {WIDE} (if ({narrow} w)))))

(for (op extend) ((udiv zext) (urem zext) (sdiv sext) (srem sext))
  (expand widen-{op} ({op}:w ?x ?y)
    => (trunc:w ({op} ({extend}:wide ?x) ({extend} ?y))) {WIDE} (if (odd-or-half w)) refines))
(for (op extend) ((umulh zext) (smulh sext))
  (expand widen-{op} ({op}:w ?x ?y) => (trunc:w (lshr (mul ({extend}:double ?x) ({extend} ?y)) w))
    (where (double (round-up (* 2 w)))) (if (odd-or-half w))))

(expand widen-usubsat (usubsat:w ?x ?y) => (trunc:w (usubsat (zext:wide ?x) (zext ?y))) {WIDE} (if (odd w)))
(expand widen-uaddsat (uaddsat:w ?x ?y) => (trunc:w (umin (add (zext:wide ?x) (zext ?y)) (lshr -1 (- wide w))))
  {WIDE} (if (odd w)))
;; With the operands shifted to the top of the register, the wide operation saturates where the narrow one does.
(for (op back) ((saddsat ashr) (ssubsat ashr))
  (expand widen-{op} ({op}:w ?x ?y)
    => (trunc:w ({back} ({op} (shl (anyext:wide ?x) (- wide w)) (shl (anyext ?y) (- wide w))) (- wide w)))
    {WIDE} (if (odd w))))

(for (op term) ((abs (abs (sext:wide ?x)))
                (ctpop (ctpop (zext:wide ?x)))
                (ctlz (sub (ctlz (zext:wide ?x)) (- wide w)))
                (cttz (cttz (or (anyext:wide ?x) (shl 1 w))))
                (bswap (lshr (bswap (anyext:wide ?x)) (- wide w)))
                (bitreverse (lshr (bitreverse (anyext:wide ?x)) (- wide w))))
  (expand widen-{op} ({op}:w ?x) => (trunc:w {term}) {WIDE} (if (odd-or-half w))))
(for (op term) ((ctlz.nonzero (ctlz.nonzero (shl (anyext:wide ?x) (- wide w))))
                (cttz.nonzero (cttz.nonzero (anyext:wide ?x))))
  (expand widen-{op} ({op}:w ?x) => (trunc:w {term}) {WIDE} (if (odd-or-half w)) refines))
(expand widen-freeze (freeze:w ?x) => (trunc:w (freeze (anyext:wide ?x))) {WIDE} (if (odd w)) refines)
(expand widen-sext-inreg (sext-inreg:w ?x #n) => (trunc:w (sext-inreg (anyext:wide ?x) #n)) {WIDE} (if (odd-or-half w)))

;;; Extensions go by way of a whole register.

(for extend (zext sext anyext)
  (expand {extend}-to-odd ({extend}:w ?x) => (trunc:w ({extend}:wide ?x)) {WIDE} (if (odd-or-half w))))
(expand zext-by-mask (zext:to ?x:w) => (and (anyext:to ?x) (lshr -1 (- to w))) {WIDE} (if (odd w) (= to wide)))
(expand sext-in-register (sext:to ?x:w) => (sext-inreg (anyext:to ?x) w) {WIDE} (if (odd w) (= to wide)))
(legalize zext-half (zext:{WORD} ?x:w) => (and (anyext ?x) (mask w)) (if (half-word w)))
(legalize sext-half (sext:{WORD} ?x:w) => (sext-inreg (anyext ?x) w) (if (half-word w)))
