(version 1)

;;; Selects.

(simplify select-true (select 1 ?x ?y) => ?x)
(simplify select-false (select 0 ?x ?y) => ?y)
(simplify select-same (select ?c ?x ?x) => ?x)
(simplify select-on-not (select (not ?c) ?x ?y) => (select ?c ?y ?x))
(simplify select-again-if-true (select ?c (select ?c ?x ?y) ?z) => (select ?c ?x ?z))
(simplify select-again-if-false (select ?c ?x (select ?c ?y ?z)) => (select ?c ?x ?z))

;; An operation on a select of constants folds into both arms.
(for op (add and or xor mul shl)
  (simplify {op}-of-choice ({op}:w (select ?c #yes #no) #k) => (select ?c ({op}:w #yes #k) ({op}:w #no #k))))
(simplify sub-of-choice (sub #k (select ?c #yes #no)) => (select ?c (- #k #yes) (- #k #no)))
(simplify zext-of-choice (zext:w (select ?c #yes #no)) => (select ?c #yes #no) (if (<= w 128)))
(simplify sext-of-choice (sext:w (select ?c #yes #no)) => (select ?c (signed #yes) (signed #no)))

;;; Alternatives.

(for (less least most) ((slt smin smax) (sle smin smax) (ult umin umax) (ule umin umax))
  (rule select-is-{least} (select:{WORD} ({less} ?x ?y) ?x ?y) => ({least} ?x ?y))
  (rule select-is-{most} (select:{WORD} ({less} ?x ?y) ?y ?x) => ({most} ?x ?y)))

(rule sign-as-mask (select:{WORD} (slt ?x:{WORD} 0) -1 0) => (ashr ?x (- {WORD} 1)))
(rule sign-as-bit (select:{WORD} (slt ?x:{WORD} 0) 1 0) => (lshr ?x (- {WORD} 1)))
(rule mask-is-select (and ?x (select ?c -1 0)) => (select ?c ?x 0))

(for (op bit carrying) ((add 1 addc) (add -1 subb) (sub 1 subb) (sub -1 addc))
  (rule {op}-boolean ({op}:{WORD} ?x (select ?c {bit} 0)) => ({carrying} ?x 0 ?c)))
(for (step carrying) ((1 addc) (-1 subb))
  (rule step-if (select:{WORD} ?c (add ?x {step}) ?x) => ({carrying} ?x 0 ?c)))
(for op (add sub mul and or xor shl lshr ashr)
  (rule select-before-{op} (select:w ?c ({op} ?x ?y:n) ({op} ?x ?z:n))
    => ({op} ?x (select ?c ?y ?z)) (if (>= w {WORD}))))
(for op (shl lshr ashr)
  (rule select-before-same-{op} (select:{WORD} ?c ({op} ?x #n) ({op} ?y #n)) => ({op} (select ?c ?x ?y) #n)))
(rule doubled-into-carry (addc:{WORD} (shl ?x 1) 0 ?c) => (addc ?x ?x ?c))
(rule add-into-carry (add (addc:{WORD} ?x 0 ?c) ?y) => (addc ?x ?y ?c))
(rule sum-into-carry (addc:{WORD} (add ?x ?y) 0 ?c) => (addc ?x ?y ?c))

(rule is-nonzero (select:{WORD} (ne ?x:{WORD} 0) 1 0) => (umin ?x 1))
;; Each select can then read its condition from the flag, and neither condition is live across the other's comparison.
(rule select-on-both (select:{WORD} (and ?a ?b) ?x ?y)
  => (select ?a (select ?b ?x ?y) ?y) (if (uniform ?a) (uniform ?b)))
(rule select-on-either (select:{WORD} (or ?a ?b) ?x ?y)
  => (select ?a ?x (select ?b ?x ?y)) (if (uniform ?a) (uniform ?b)))
;; A wide select takes several instructions, and combining the conditions takes one.
(rule either-picks-first (select:w ?a ?x (select ?b ?x ?y)) => (select (or ?a ?b) ?x ?y) (if (> w {WORD})))
(rule both-pick-first (select:w ?a (select ?b ?x ?y) ?y) => (select (and ?a ?b) ?x ?y) (if (> w {WORD})))
