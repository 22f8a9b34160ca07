;;; Regroups the terms of a 64-bit address, to fit a scalar base, a 32-bit index and an offset.

(version 1)

;; The scalar unit adds the uniform terms.
(rule uniform-terms-first (add:64 (add ?base ?index) ?more) => (add (add ?base ?more) ?index)
  (if (uniform ?base) (uniform ?more) (not (uniform ?index)) (not (constant ?more))))
(rule indices-together (add:64 (add ?base (concat ?i:32 0)) (concat ?j 0)) => (add ?base (concat (add ?i ?j) 0))
  (if (< (+ (umax ?i) (umax ?j)) (<< 1 32))))
(simplify small-scaled-index (shl:64 ?x #n) => (concat (shl (lo ?x) #n) 0)
  (if (< #n 32) (< (<< (umax ?x) #n) (<< 1 32))))

;;; An offset beyond the reach of its field is cut into a round part, which neighbours share, and the rest.

(define FAR_AND_NEAR
  (where (far (& (+ (signed #c) {REACH}) (- (* 2 {REACH})))) (near (- (signed #c) far))) (if (!= far 0)))

(rule far-offset (add:64 ?p #c) => (add (amdgcn.rebased ?p far) near) {FAR_AND_NEAR} (if (!= near 0)))
(rule far-offset-in-base (add:64 (add ?base ?index) #c) => (add (add (amdgcn.rebased ?base far) ?index) near)
  {FAR_AND_NEAR} (if (uniform ?base) (not (constant ?base)) (not (uniform ?index))))
(rule far-offset-in-index (add:64 (add ?base (concat ?index:32 0)) #c)
  => (add (add ?base (concat (add ?index far) 0)) near)
  {FAR_AND_NEAR} (if (< 0 far (- (<< 1 32) (umax ?index))) (uniform ?base)))
(legalize rebased (amdgcn.rebased ?p ?offset) => (add ?p ?offset))
