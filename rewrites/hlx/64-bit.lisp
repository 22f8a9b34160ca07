(version 1)

;;; No instruction has 64-bit lanes, so they are computed as two words. These are `legalize` rules, not `expand`, so
;;; that the rules that run at import still see the 64-bit operations.

(legalize long-zext (zext:64 ?x:32) => (concat ?x 0))
(legalize long-sext (sext:64 ?x:32) => (concat ?x (ashr ?x 31)))
(expand long-anyext (anyext:64 ?x:32) => (zext ?x) refines)
(legalize long-sext-inreg (sext-inreg:64 ?x #n) => (concat (lo ?x) (sext-inreg (hi ?x) (- #n 32))) (if (> #n 32)))

(legalize long-add (add:64 ?x ?y)
  => (let ((?low (add (lo ?x) (lo ?y)))) (concat ?low (sub (add (hi ?x) (hi ?y)) (sext (ult ?low (lo ?x)))))))
(legalize long-sub (sub:64 ?x ?y)
  => (concat (sub (lo ?x) (lo ?y)) (add (sub (hi ?x) (hi ?y)) (sext (ult (lo ?x) (lo ?y))))))

(legalize long-signed-product (mul:64 ?x ?y) => (concat (mul (lo ?x) (lo ?y)) (smulh (lo ?x) (lo ?y)))
  (if (fits-signed ?x 32) (fits-signed ?y 32) (not (and (non-negative ?x) (non-negative ?y)))))
(legalize long-product (mul:64 ?x ?y)
  => (concat (mul (lo ?x) (lo ?y)) (add (add (umulh (lo ?x) (lo ?y)) (mul (lo ?x) (hi ?y))) (mul (hi ?x) (lo ?y)))))

(for (op near far) ((shl (concat (shl (lo ?x) #n) (fshr (hi ?x) (lo ?x) (- 32 #n))) (concat 0 (shl (lo ?x) (- #n 32))))
                    (lshr (concat (fshr (hi ?x) (lo ?x) #n) (lshr (hi ?x) #n)) (concat (lshr (hi ?x) (- #n 32)) 0))
                    (ashr (concat (fshr (hi ?x) (lo ?x) #n) (ashr (hi ?x) #n))
                          (concat (ashr (hi ?x) (- #n 32)) (ashr (hi ?x) 31))))
  (legalize long-near-{op} ({op}:64 ?x #n) => {near} (if (< 0 #n 32)))
  (legalize long-far-{op} ({op}:64 ?x #n) => {far} (if (<= 32 #n 63))))
(for (op near far)
     ((shl (concat (shl (lo ?x) ?n) (fshl (hi ?x) (lo ?x) ?n)) (concat 0 (shl (lo ?x) ?n)))
      (lshr (concat (fshr (hi ?x) (lo ?x) ?n) (lshr (hi ?x) ?n)) (concat (lshr (hi ?x) ?n) 0))
      (ashr (concat (fshr (hi ?x) (lo ?x) ?n) (ashr (hi ?x) ?n)) (concat (ashr (hi ?x) ?n) (ashr (hi ?x) 31))))
  (legalize long-{op} ({op}:64 ?x ?n) => (select (eq (and ?n 32) 0) {near} {far})))

(for less (ult slt)
  (legalize long-{less} ({less} ?x:64 ?y)
    => (select (eq (hi ?x) (hi ?y)) (ult (lo ?x) (lo ?y)) ({less} (hi ?x) (hi ?y)))))
(for (op less) ((smin (slt ?x ?y)) (smax (slt ?y ?x)) (umin (ult ?x ?y)) (umax (ult ?y ?x)))
  (legalize long-{op} ({op}:64 ?x ?y) => (select {less} ?x ?y)))
(legalize long-abs (abs:64 ?x) => (select (slt (hi ?x) 0) (neg ?x) ?x))
