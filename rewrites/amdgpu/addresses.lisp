;;; Regroups the terms of an address, to fit a scalar base, an index and an offset.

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
  {FAR_AND_NEAR} (if (< 0 far (- (<< 1 32) (umax ?index)))))
;; Flat memory has no negative offsets, so all of it moves.
(rule whole-offset-in-index (add:64 (add ?base (concat ?index:32 0)) #c) => (add ?base (concat (add ?index #c) 0))
  (if (<= {REACH} #c) (< #c (- (<< 1 32) (umax ?index)))))
(legalize rebased (amdgcn.rebased:64 ?p ?offset) => (add ?p ?offset))

;; llc joins the halves of a misaligned LDS access, in an instruction whose offsets reach only 256 such halves. Beyond
;; that it would add a new base for each access.
(for (access shorter)
     (((load:w (add ?p #c) ?m) (load:w (add (amdgcn.rebased ?p far) (- #c far)) ?m))
      ((store ?x:w (add ?p #c) ?m) (store ?x (add (amdgcn.rebased ?p far) (- #c far)) ?m)))
  (simplify far-lds-halves {access} => {shorter} (where (far (& #c (- (* 16 w)))))
    (if (= (space ?m) {LDS}) (= w 64 128) (= w (size ?m)) (= (align ?m) (/ w 16)) (< 0 far 65536))))
(tile rebased (amdgcn.rebased:32 ?p ?offset) => (V_ADD_U32 ?p ?offset))
