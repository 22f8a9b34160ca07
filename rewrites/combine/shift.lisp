(version 1)

;;; Shifts. The amount is taken modulo the width, so a mask that only does that is not needed.

(macro (keeps-amount m w) (and (power-of-2 {w}) (= (& {m} (- {w} 1)) (- {w} 1))))

(for op (shl lshr ashr)
  (simplify {op}-by-zero ({op} ?x 0) => ?x)
  (simplify {op}-by-too-many ({op}:w ?x #n) => ({op} ?x (& #n (- w 1))) (if (power-of-2 w) (>= #n w)))
  (simplify {op}-by-masked ({op}:w ?x (and ?n #m)) => ({op} ?x ?n) (if (keeps-amount #m w)))
  (for change (xor add)
    (simplify {op}-by-changed-masked ({op}:w ?x ({change} (and ?n #m) #k))
      => ({op} ?x ({change} ?n #k)) (if (keeps-amount #m w))))
  (simplify {op}-twice ({op}:w ({op} ?x #a) #b) => ({op} ?x (+ #a #b)) (if (< (+ #a #b) w))))
(for op (fshl fshr)
  (simplify {op}-by-masked ({op}:w ?x ?y (and ?n #m)) => ({op} ?x ?y ?n) (if (keeps-amount #m w))))

(simplify ashr-of-sign (ashr:w ?x ?n) => ?x (if (= (sign-bits ?x) w)))
(simplify reversed-sign (bitreverse:w ?x) => ?x (if (= (sign-bits ?x) w)))
(simplify sign-of-ashr (ashr:w (ashr ?x ?n) (- w 1)) => (ashr ?x (- w 1)))
(simplify sign-bit-of-ashr (lshr:w (ashr ?x ?n) (- w 1)) => (lshr ?x (- w 1)))
(simplify ashr-of-non-negative (ashr ?x ?n) => (lshr ?x ?n) (if (non-negative ?x)))

(simplify lshr-undoes-shl (lshr:w (shl ?x #n) #n) => (and ?x (mask (- w #n))) (if (< #n w) (<= w 128)))
(simplify ashr-undoes-shl (ashr:w (shl ?x #left) #right) => (sext-inreg (lshr ?x (- #right #left)) (- w #right))
  (if (<= #left #right) (< #right w)))
(for op (lshr ashr)
  (simplify shl-undoes-{op} (shl:w ({op} ?x #n) #n) => (and ?x (<< -1 #n)) (if (< #n w) (< w 128))))

;; The mask only touches bits that are shifted out.
(simplify shl-of-masked (shl:w (and ?x #m) #n) => (shl ?x #n) (if (< #n w) (= (& (~ #m) (mask (- w #n))) 0)))
(simplify lshr-of-masked (lshr:w (and ?x #m) #n) => (lshr ?x #n) (if (< #n w) (= (| #m (mask #n)) (mask w))))
(simplify ashr-of-masked (ashr:w (and ?x #m) #n) => (ashr ?x #n) (if (< #n w) (= (| #m (mask #n)) (mask w))))
;; The mask drops every copy of the sign.
(simplify mask-of-ashr (and:w (ashr ?x #n) #m) => (and (lshr ?x #n) #m) (if (< #n w) (<= 0 #m (mask (- w #n)))))

(simplify fshl-by-constant (fshl:w ?x ?y #n) => (fshr ?x ?y (- w (% #n w))) (if (!= (% #n w) 0)))
(simplify fshl-by-zero (fshl:w ?x ?y #n) => ?x (if (= (% #n w) 0)))
(simplify fshr-by-zero (fshr:w ?x ?y #n) => ?y (if (= (% #n w) 0)))
(simplify fshr-of-zero-high (fshr:w 0 ?y ?n) => (lshr ?y ?n) (if (power-of-2 w)))
(simplify fshr-of-zero-low (fshr:w ?x 0 #n) => (shl ?x (- w #n)) (if (< 0 #n w)))
(simplify fshr-of-sign (fshr:w (ashr ?x (- w 1)) ?x #n) => (ashr ?x #n) (if (< #n w)))

;;; Alternatives.

(rule shifts-make-funnel (or:{WORD} (shl ?x #left) (lshr ?y #right)) => (fshr ?x ?y #right)
  (if (= (+ #left #right) {WORD}) (< 0 #right {WORD})))
(rule field-of-masked (lshr:{WORD} (and ?x #m) #n) => (and (lshr ?x #n) (>> #m #n)) (if (< #n {WORD})))
(rule field-of-shl (lshr:{WORD} (shl ?x #left) #right) => (and (lshr ?x (- #right #left)) (mask (- {WORD} #right)))
  (if (< #left #right {WORD})))
(rule shl-of-sum (shl:w (add ?x #c) #n) => (add (shl ?x #n) (<< #c #n)) (if (< #n w) (<= w 64)))
(rule shl-of-product (shl:w (mul ?x #c) #n) => (mul ?x (<< #c #n)) (if (< #n w) (<= w 64)))
;; Distributing the shift lets the uniform term be added to other uniform terms.
(rule shl-of-mixed-sum (shl:w (add ?x ?y) #n) => (add (shl ?x #n) (shl ?y #n))
  (if (= w (* 2 {WORD})) (uniform ?x) (not (uniform ?y)) (not (constant ?x))))
(rule shl-of-lshr (shl:{WORD} (lshr ?x #right) #left)
  => (and (lshr ?x (- #right #left)) (<< -1 #left)) (if (< #left #right {WORD})))
(rule shl-of-lshr (shl:{WORD} (lshr ?x #right) #left)
  => (and (shl ?x (- #left #right)) (<< -1 #left)) (if (< #right #left {WORD})))

;; The average of two numbers without overflow: (x & y) + ((x ^ y) >> 1), or rounded up, (x | y) - ((x ^ y) >> 1).
(for shift (lshr ashr)
  (for (odd mean) (((and (and ?x 1) ?y) (add (and ?x ?y) ({shift} (xor ?x ?y) 1)))
                   ((and (or ?x ?y) 1) (sub (or ?x ?y) ({shift} (xor ?x ?y) 1))))
    (simplify mean (add:w (add ({shift} ?x 1) ({shift} ?y 1)) {odd}) => {mean} (if (> w 1)))))
