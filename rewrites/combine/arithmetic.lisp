(version 1)

;;; Integer addition and multiplication.

(simplify add-zero (add ?x 0) => ?x)
(simplify add-constants (add (add ?x #a) #b) => (add ?x (+ #a #b)))
(simplify add-to-difference (add (sub #a ?x) #b) => (sub (+ #a #b) ?x))
(simplify add-negated (add ?x (neg ?y)) => (sub ?x ?y))
(simplify add-back (add (sub ?x ?y) ?y) => ?x)
(simplify add-to-complement (add (not ?x) #c) => (sub (- #c 1) ?x))

(simplify sub-constant (sub ?x #c) => (add ?x (- #c)))
(simplify sub-self (sub ?x ?x) => 0)
(simplify sub-negated (sub ?x (neg ?y)) => (add ?x ?y))
(simplify sub-back (sub (add ?x ?y) ?y) => ?x)
(simplify sub-of-sum-from-constant (sub #a (add ?x #b)) => (sub (- #a #b) ?x))
(simplify sub-of-difference-from-constant (sub #a (sub #b ?x)) => (add ?x (- #a #b)))

(simplify addc-without-carry (addc ?x ?y 0) => (add ?x ?y))
(simplify subb-without-borrow (subb ?x ?y 0) => (sub ?x ?y))
(simplify carry3-without-carry (carry3 ?x ?y 0) => (carry ?x ?y))
(simplify borrow3-without-borrow (borrow3 ?x ?y 0) => (ult ?x ?y))

(simplify mul-by-power-of-2 (mul ?x #c) => (shl ?x (log2 #c)) (if (power-of-2 #c)))
(simplify mul-by-minus-one (mul ?x -1) => (neg ?x))
(simplify mul-constants (mul (mul ?x #a) #b) => (mul ?x (* #a #b)))
(simplify umulh-by-power-of-2 (umulh:w ?x #c) => (lshr ?x (- w (log2 #c))) (if (power-of-2 #c) (> #c 1)))

(for op (smin smax umin umax)
  (simplify {op}-self ({op} ?x ?x) => ?x))
(for (least most bottom top) ((smin smax smin smax) (umin umax umin umax))
  (simplify {least}-decided ({least}:w ?x ?y) => ?x (if (< w 128) (<= ({top} ?x) ({bottom} ?y))))
  (simplify {most}-decided ({most}:w ?x ?y) => ?y (if (< w 128) (<= ({top} ?x) ({bottom} ?y)))))
(simplify abs-of-non-negative (abs ?x) => ?x (if (non-negative ?x)))

;;; Alternatives.

;; With no bit in common, x | y = x + y, and an add folds into more addresses and multiply-adds.
(rule disjoint-or-is-add (or:{WORD} ?x ?y) => (add ?x ?y) (if (disjoint ?x ?y)))

(rule mul-by-power-of-2-plus-1 (mul:{WORD} ?x #c) => (add (shl ?x (log2 (- #c 1))) ?x) (if (power-of-2 (- #c 1))))
(rule mul-by-negated-power-of-2 (mul:w ?x #c) => (neg (shl ?x (ctz #c))) (if (power-of-2 (- (signed #c)))))
(rule sub-of-product (sub:{WORD} ?x (mul ?y #c)) => (add ?x (mul ?y (- #c))))

(for (outer inner) ((xor add) (sub xor))
  (rule abs-by-sign-mask ({outer}:{WORD} ({inner} ?x ?sign) (as ?sign (ashr ?x (- {WORD} 1)))) => (abs ?x)))
(rule difference-of-sums (sub:{WORD} (add ?x #a) (add ?y #b)) => (add (sub ?x ?y) (- #a #b)))
(rule offset-out-of-minuend (sub:{WORD} (add ?x #a) ?y) => (add (sub ?x ?y) #a))
