;;; Comparisons that need no masks, no wide constants, and no logic after them.

(version 1)

;; With its other bits taken from x, y differs from x only within the mask.
(for op (eq ne ult ule)
  (rule compare-within-mask ({op} (and:32 ?x #m) (and ?y #m)) => ({op} ?x (or (and ?y #m) (and ?x (~ #m))))
    (if (not (and (uniform ?x) (uniform ?y)))))
  (rule compare-low-halves ({op} (lo:16 ?x) (lo ?y)) => ({op} ?x (concat (lo:16 ?y) (hi:16 ?x)))
    (if (uniform ?x) (uniform ?y))))

(rule positive-difference (slt 0 (sub:32 ?x ?y)) => (slt ?y ?x) (if (non-negative ?x) (non-negative ?y)))
(rule bound-less-offset (slt (add:32 ?x #a) #b) => (slt ?x (- #b #a))
  (if (fits-signed ?x 30) (< #a (<< 1 29)) (< #b (<< 1 29))))
(for op (eq ne)
  (rule negated-choice ({op} (select:32 ?c #yes #no) (neg ?y)) => ({op} (select:32 ?c (- #yes) (- #no)) ?y)))

;; As an unsigned number, a negative x is above any bound.
(rule within-signed-bound (and (slt -1 ?x:32) (slt ?x ?n)) => (ult ?x (smax ?n 0)) (if (uniform ?n) (not (uniform ?x))))

;; x - 0 - c borrows only if x is 0 and c is set. x + -1 + c carries unless both are 0.
(rule zero-and-boolean (and (eq ?x:32 0) ?c) => (borrow3 ?x 0 ?c) (if (not (uniform ?x)) (not (uniform ?c))))
(rule nonzero-or-boolean (or (ne ?x:32 0) ?c) => (carry3 ?x -1 ?c) (if (not (uniform ?x)) (not (uniform ?c))))

;;; Selects on equality. The value that was compared is in a register already, and a wide constant is not.

(rule equal-to-constant (select:32 (as ?c (eq ?x:32 #k)) #k ?y) => (select ?c ?x ?y) (if (not (<= -16 (signed #k) 64))))
(for (step carrying) ((1 addc) (-1 subb))
  (rule step-past-constant (select:32 (as ?c (eq ?x:32 #k)) #next ?x) => ({carrying} ?x 0 ?c)
    (if (= #next (& (+ #k {step}) (mask 32))))))
(rule bit-if-zero (select:32 (eq ?x:32 0) ?y 0) => (usubsat ?y ?x) (if (fits-unsigned ?y 1) (not (uniform ?x))))
;; Where the bits of b are 0 too, x has only those of c.
(rule kept-or-cleared (select:32 (or (as ?set (ne (and ?x #a) 0)) (eq (and ?x #b) 0)) ?x (as ?rest (and ?x #c)))
  => (select ?set ?x ?rest) (if (= (| #a #b #c) 0xffffffff)))
(rule exclusive-selects (or:32 (select (as ?either (or ?a ?b)) 0 ?x) (as ?other (select ?b ?y 0)))
  => (select ?either ?other ?x))
;; At the top of a word, a sum wraps without a mask.
(for (term moved)
     (((ult (and (add:32 ?x #a) #m) #b) (ult ?sum (<< #b n))) ((ult #b (and (add:32 ?x #a) #m)) (ult top ?sum)))
  (rule range-of-low-bits {term} => (let ((?sum (add (shl ?x n) (<< #a n)))) {moved})
    (where (n (- 32 (popcount #m))) (top (| (<< #b n) (mask n)))) (if (low-mask #m) (<= #b #m))))
