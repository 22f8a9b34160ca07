(version 1)

;;; Loads, stores and their addresses.

;; A store narrower than its data takes the low bits.
(simplify store-of-masked (store (and ?x #k) ?p ?m) => (store ?x ?p ?m)
  (if (= (& #k (mask (size ?m))) (mask (size ?m))) (< (size ?m) 128)))

(simplify store-of-low-half (store (anyext:{WORD} (lo ?x:{WORD})) ?p ?m)
  => (store ?x ?p ?m) (if (<= (* 2 (size ?m)) {WORD})))

(simplify keep-parts (keep (concat ?low ?high)) => (seq (keep ?low) (keep ?high)))
(simplify keep-truncated (keep (trunc ?x)) => (keep ?x))

(legalize sign-extending-load (sext-inreg (load:{WORD} ?p ?m) #n) => (sload ?p ?m) (if (= #n (size ?m)) (plain ?m)))

;;; Alternatives.

;; Load only the part that is used.
(rule narrow-load (extract:w (load:whole ?p ?m) #at) => (load:w (add ?p (/ #at 8)) (part ?m (/ #at 8) w))
  (if (not (wholly-used ?m)) (= w 32 64) (= (size ?m) whole) (= (% #at w) 0) (plain ?m) (>= (align ?m) (/ w 8))))

(define LOADED (load:{WORD} ?p ?m))
(for (term op at bits) ((for bits (8 16)
                          ((and {LOADED} (mask {bits})) load 0 {bits})
                          ((and (lshr {LOADED} #at) (mask {bits})) load #at {bits})
                          ((sext-inreg {LOADED} {bits}) sload 0 {bits})
                          ((sext-inreg (lshr {LOADED} #at) {bits}) sload #at {bits})
                          ((lshr {LOADED} (- {WORD} {bits})) load (- {WORD} {bits}) {bits})
                          ((ashr {LOADED} (- {WORD} {bits})) sload (- {WORD} {bits}) {bits})))
  (rule narrow-load-of-field {term} => ({op} (add ?p (/ {at} 8)) (part ?m (/ {at} 8) {bits}))
    (if (= (% {at} {bits}) 0) (<= (+ {at} {bits}) (size ?m)) (< {bits} (size ?m)) (>= (align ?m) (/ {bits} 8))
        (plain ?m) (not (uniform ?p)))))

;; A constant goes outermost, where an instruction's offset can take it. A word beyond 24 bits is no
;; offset but more likely part of a hash, whose long sums would multiply.
(rule constant-outwards (add:w (add ?x #c) ?y) => (add (add ?x ?y) #c)
  (if (not (constant ?y)) (>= w {WORD}) (or (> w {WORD}) (< (- (<< 1 24)) (signed #c) (<< 1 24)))))
