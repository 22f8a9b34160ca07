(version 1)

;;; Loads, stores and their addresses.

;; A store narrower than its data takes the low bits.
(simplify store-of-masked (store (and ?x #k) ?p ?m) => (store ?x ?p ?m)
  (if (= (& #k (mask (size ?m))) (mask (size ?m))) (< (size ?m) 128)))
(simplify store-of-sext-inreg (store (sext-inreg ?x #n) ?p ?m) => (store ?x ?p ?m) (if (>= #n (size ?m))))

(simplify keep-parts (keep (concat ?low ?high)) => (seq (keep ?low) (keep ?high)))
(simplify keep-truncated (keep (trunc ?x)) => (keep ?x))

(legalize sign-extending-load (sext-inreg (load:{WORD} ?p ?m) #n) => (sload ?p ?m) (if (= #n (size ?m)) (plain ?m)))

;;; Alternatives.

;; Load only the part that is used.
(rule narrow-load (extract:w (load:whole ?p ?m) #at) => (load:w (add ?p (/ #at 8)) (part ?m (/ #at 8) w))
  (if (= w 32 64) (= (size ?m) whole) (= (% #at w) 0) (plain ?m) (>= (align ?m) (/ w 8))))

(rule narrow-load-of-byte (and (lshr (load:{WORD} ?p ?m) #at) 255) => (load (add ?p (/ #at 8)) (part ?m (/ #at 8) 8))
  (if (= (% #at 8) 0) (< #at (size ?m)) (plain ?m) (not (uniform ?p))))

;; A constant goes outermost, where an instruction's offset can take it.
(rule constant-outwards (add:w (add ?x #c) ?y) => (add (add ?x ?y) #c) (if (not (constant ?y)) (>= w {WORD})))
