(version 1)

;;; And, or and xor.

;; Each bit that could be set in x is known to be set in y.
(macro (covers y x) (and (<= (width {x}) 128) (= (| (zeros {x}) (ones {y})) (mask (width {x})))))

(simplify and-covered (and ?x ?y) => ?x (if (covers ?y ?x)))
(simplify or-covered (or ?x ?y) => ?y (if (covers ?y ?x)))
(simplify xor-zero (xor ?x 0) => ?x)

(simplify and-self (and ?x ?x) => ?x)
(simplify or-self (or ?x ?x) => ?x)
(simplify xor-self (xor ?x ?x) => 0)
(simplify xor-back (xor (xor ?x ?y) ?y) => ?x)
(for op (and or)
  (simplify {op}-again ({op} ?x (as ?both ({op} ?x ?y))) => ?both))
(simplify and-complement (and ?x (not ?x)) => 0)
(simplify or-complement (or ?x (not ?x)) => -1)

(for (op fold) ((and &) (or |) (xor ^))
  (simplify {op}-constants ({op} ({op} ?x #a) #b) => ({op} ?x ({fold} #a #b))))

;; The mask keeps no bit that y could have set.
(for op (or xor)
  (simplify mask-drops-{op} (and ({op} ?x ?y) #m) => (and ?x #m) (if (= (& (zeros ?y) #m) #m))))

;; Nor any that y could have carried into.
(simplify mask-drops-add (and:w (add ?x ?y) #m) => (and ?x #m)
  (if (<= w 64) (low-mask #m) (= (& (zeros ?y) #m) #m)))

;;; Alternatives.

(rule masks-of-one-value (or (and ?x #a) (and ?x #b)) => (and ?x (| #a #b)))
(rule and-of-complements (and (not ?x) (not ?y)) => (not (or ?x ?y)))
(rule or-of-complements (or (not ?x) (not ?y)) => (not (and ?x ?y)))
(rule absorbed-by-complement (or (and ?x ?y) (as ?clear (not ?y))) => (or ?x ?clear))
(rule xor-of-complement (xor (not ?x) ?y) => (not (xor ?x ?y)) (if (not (constant ?y))))

;; The majority of three bits: z where x and y differ, and otherwise y. That is one bitwise select.
(for term ((for join (or xor) ({join} (and ?x ?y) (and (xor ?x ?y) ?z))) (or (and ?x ?y) (and (or ?x ?y) ?z)))
  (rule majority {term} => (xor (and (xor ?z ?y) (xor ?x ?y)) ?y)))
