(version 1)

;;; A word is a low and a high plane, and a halfword two bytes. `lo`, `hi` and `concat` cancel.

(define HALF (where (half (/ w 2))))

(simplify extract-all (extract:w ?x:w 0) => ?x)
(simplify lo-of-combine (lo (concat ?low:w ?high:w)) => ?low)
(simplify hi-of-combine (hi (concat ?low:w ?high:w)) => ?high)
(simplify combine-of-halves (concat:w (lo ?x:w) (hi ?x)) => ?x)

;; Extract from the half that holds the part, one halving at a time.
(expand part-of-half (extract:n ?x:w #at) => (extract:n (extract:half ?x (& #at half)) (% #at half))
  {HALF} (if (= n 8 16) (= w 32 64) (< n half) (= (% #at n) 0)))
(expand bit-of-word (extract:1 ?x:w 0) => (ne (and ?x 1) 0) (if (= w 32 64)))

;;; An extension doubles the width, one step at a time.

(for extend (zext sext anyext)
  (simplify {extend}-to-same ({extend}:w ?x:w) => ?x)
  (simplify lo-of-{extend} (lo ({extend}:w ?x:n)) => ?x (if (= w (* 2 n))))
  (expand {extend}-in-steps ({extend}:w ?x:n) => ({extend}:w ({extend}:half ?x))
    {HALF} (if (= n 8 16) (= w 32 64) (< n half))))
(simplify sext-of-non-negative (sext:w ?x:n) => (zext:w ?x) (if (non-negative ?x) (> n 1)))
(simplify anyext-of-lo (anyext:w (lo ?x:w)) => ?x refines)

(for (w n) ((32 16) (64 32))
  (simplify mask-is-zext (and:{w} ?x (mask {n})) => (zext (lo ?x)))
  (simplify shift-is-zext (lshr:{w} ?x {n}) => (zext (hi ?x)))
  (simplify shift-is-sext (ashr:{w} ?x {n}) => (sext (hi ?x)))
  (simplify sext-inreg-of-lo (sext-inreg:{w} ?x #bits) => (sext (sext-inreg (lo ?x) #bits)) (if (<= #bits {n})))
  (for op (or add)
    (simplify {op}-is-combine ({op}:{w} (shl ?high {n}) ?low) => (concat (lo ?low) (lo ?high))
      (if (fits-unsigned ?low {n})))))
(simplify sext-inreg-done (sext-inreg ?x #n) => ?x (if (fits-signed ?x #n)))
(simplify lo-of-masked (lo (and:w ?x #m)) => (lo ?x) {HALF} (if (= w 16 32) (= (& #m (mask half)) (mask half))))

(rule sign-of-halfword (hi (sext:32 ?x:16)) => (ashr ?x 15))
(rule zext-is-combine (zext:32 ?x:16) => (concat ?x 0))
(rule shift-is-combine (shl:32 ?x 16) => (concat 0 (lo ?x)))

;;; Pairs in memory.

(expand split-pair-load (load.pair ?low ?p ?high) => (concat (load:16 ?p ?low) (load:16 (add ?p 2048) ?high)))
(expand split-pair-store (store.pair ?x ?low ?p ?high)
  => (seq (store (lo ?x) ?p ?low) (store (hi ?x) (add ?p 2048) ?high)))
(simplify keep-planes (keep (concat ?low ?high)) => (seq (keep ?low) (keep ?high)))

(foldable (concat ?low ?high) (extract ?x #at) (sext ?x) (zext ?x) (not ?x) (add:32 ?p #offset))
