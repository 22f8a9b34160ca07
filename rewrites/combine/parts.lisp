(version 1)

;;; `extract` and `concat` cancel. Offsets count bits from the low end.

(simplify extract-all (extract:w ?x:w 0) => ?x)

(simplify extract-of-low (extract:w (concat ?low:l ?high) #at) => (extract:w ?low #at) (if (<= (+ #at w) l)))
(simplify extract-of-high (extract:w (concat ?low:l ?high) #at) => (extract:w ?high (- #at l)) (if (>= #at l)))
(simplify extract-across (extract:w (concat ?low:l ?high) #at) => (concat (extract:a ?low #at) (trunc:b ?high))
  (where (a (- l #at)) (b (- w a))) (if (> a 0) (> b 0)))

;; A part of a word is taken from that word, not from the whole register tuple.
(simplify extract-of-extract (extract:w (extract:middle ?x:whole #first) #second) => (extract:w ?x (+ #first #second))
  (if (or (>= w {WORD}) (<= whole {WORD}) (!= middle {WORD}))))

(simplify concat-of-whole (concat:w (extract:l ?x:w 0) (extract ?x l)) => ?x)
(simplify concat-of-neighbours (concat:w (extract:l ?x #at) (extract:l ?x (+ #at l))) => (extract:w ?x #at)
  (if (>= w {WORD}) (power-of-2 w) (= (% #at w) 0)))

;; The high half is undefined, so it may be that of x.
(simplify concat-of-low-and-undef (concat:w (lo ?x:w) (undef)) => ?x refines)

(simplify freeze-of-sign-extended (freeze:64 ?x) => (sext (freeze (lo ?x)))
  (if (fits-signed ?x 32) (not (non-negative ?x))) refines)
(simplify freeze-parts (freeze (concat ?low ?high)) => (concat (freeze ?low) (freeze ?high)) refines)
(simplify freeze-twice (freeze (as ?frozen (freeze ?x))) => ?frozen)
