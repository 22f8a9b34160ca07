(version 1)

;;; Extensions and truncations.

(for extend (zext sext anyext)
  (simplify {extend}-to-same ({extend}:w ?x:w) => ?x)
  (simplify {extend}-twice ({extend}:w ({extend} ?x)) => ({extend}:w ?x))
  (simplify extract-inside-{extend} (extract:w ({extend} ?x:n) #at) => (extract:w ?x #at) (if (<= (+ #at w) n)))
  (simplify trunc-of-{extend} (trunc:w ({extend} ?x:n)) => ({extend}:w ?x) (if (> w n) (>= w {WORD}) (power-of-2 w)))
  ;; To extend a `concat` whose width is not a power of two, extend its high part.
  (simplify {extend}-of-parts ({extend}:w (concat:n ?low:l ?high)) => (concat ?low ({extend}:rest ?high))
    (where (rest (- w l))) (if (not (power-of-2 n)))))

(simplify sext-of-zext (sext:w (zext:m ?x:n)) => (zext:w ?x) (if (> m n)))
(simplify sext-of-non-negative (sext:w ?x) => (zext:w ?x) (if (non-negative ?x)))

;; The new bits of an `anyext` are unspecified, so they may be those that the truncation dropped.
(simplify anyext-of-trunc (anyext:w (trunc ?x:w)) => ?x refines)
(simplify anyext-of-wider (anyext:w (trunc ?x:n)) => (trunc:w ?x) (if (> n w)) refines)
(simplify anyext-of-narrower (anyext:w (trunc ?x:n)) => (anyext:w ?x) (if (< n w)) refines)
(for extend (zext sext)
  (simplify anyext-of-{extend} (anyext:w ({extend} ?x)) => ({extend}:w ?x) refines))

(simplify zext-of-trunc (zext:w (trunc:n ?x:w)) => (and ?x (mask n)) (if (< n 128)))
(simplify sext-of-trunc (sext:w (trunc:n ?x:w)) => (sext-inreg ?x n))

(for (extend fits) ((zext fits-unsigned) (sext fits-signed))
  (simplify {extend}-of-needless-trunc ({extend}:w (trunc:n ?x:from))
    => ({extend}:w ?x) (if (< from w) (< from 128) ({fits} ?x n))))

(simplify sext-inreg-done (sext-inreg ?x #n) => ?x (if (fits-signed ?x #n)))
(simplify sext-inreg-of-positive (sext-inreg:w ?x #n) => (and ?x (mask #n))
  (if (<= w 128) (= (& (>> (zeros ?x) (- #n 1)) 1) 1)))
(simplify sext-inreg-twice (sext-inreg (sext-inreg ?x #inner) #n) => (sext-inreg ?x (min #inner #n)))
(simplify sext-inreg-of-masked (sext-inreg (and ?x #m) #n) => (sext-inreg ?x #n) (if (= (& #m (mask #n)) (mask #n))))
(simplify sext-inreg-drops-add (sext-inreg:{WORD} (add ?x #c) #n) => (sext-inreg ?x #n) (if (= (& #c (mask #n)) 0)))
(simplify sext-inreg-of-top-field (sext-inreg:w (lshr ?x #k) #n) => (ashr ?x #k) (if (= (+ #k #n) w)))
(simplify mask-of-sext-inreg (and (sext-inreg ?x #n) #m) => (and ?x #m) (if (<= 0 #m (mask #n))))

;; These operations change only bits that the truncation drops.
(simplify trunc-of-masked (trunc:w (and ?x #m)) => (trunc:w ?x) (if (= (& #m (mask w)) (mask w))))
(simplify trunc-of-sext-inreg (trunc:w (sext-inreg ?x #n)) => (trunc:w ?x) (if (<= w #n)))
