(version 1)

;;; Splits and widens accesses to the sizes and alignments that the instructions have.

;; Wide LDS accesses need their natural alignment; llc pairs the halves up again as read2 and write2.
;; If even the words would be misaligned, splitting gains nothing.
(macro (needed-alignment m)
  (? (and (= (space {m}) {LDS}) (> (size {m}) 32) (not (and (mode unaligned-access) (< (align {m}) 4))))
     (/ (round-up (size {m})) 8)
     (? (mode unaligned-access) 1 (min 4 (/ (size {m}) 8)))))
(macro (has-vector-access m)
  (and (= (size {m}) 8 16 32 64 96 128) (>= (align {m}) (needed-alignment {m}))
       (when buffer-scratch
         (or (!= (space {m}) {SCRATCH}) (and (<= (size {m}) 32) (>= (align {m}) (/ (size {m}) 8)))))))

;; Flat and scratch instructions check the base before they add their offset, so the offset can fold only if the base
;; and the sum point into one object. `amdgcn.inside` records that. It follows from `inbounds` or `nuw` on the add,
;; or from both addresses being parts of one access.
(macro (looks-at-base m) (and (= (space {m}) {FLAT} {SCRATCH}) (not (atomic {m}))))
(for (before after) (((load:w (as ?sum (add ?p #c)) ?m) (load:w (amdgcn.inside ?p #c) ?m))
                     ((store ?x (as ?sum (add ?p #c)) ?m) (store ?x (amdgcn.inside ?p #c) ?m)))
  (simplify offset-inside {before} => {after}
    (if (looks-at-base ?m) (< 0 #c {REACH})
        (? (= (space ?m) {FLAT}) (flag inbounds ?sum) (and (flag nuw ?sum) (< (smin ?p) 0)))) refines))
(simplify further-inside (add (amdgcn.inside ?p #c) #d) => (add ?p (+ #c #d)))
(simplify inside-twice (amdgcn.inside (amdgcn.inside ?p #c) #d) => (amdgcn.inside ?p (+ #c #d)))
(simplify inside-object (amdgcn.inside:32 ?p #c) => (add ?p #c) (if (non-negative ?p)))
(expand far-inside (amdgcn.inside ?p #c) => (add ?p #c) (if (>= #c {REACH})))

;; Split at the largest power of two below the width.
(define CUT (where (first (/ (round-up w) 2)) (rest (- w first)) (bytes (/ first 8))))
;; `sum` is the operator that adds the offset of the second part.
(macro (load-in-parts sum)
  (concat (load:first ?p (part ?m 0 first)) (load:rest ({sum} ?p bytes) (part ?m bytes rest))))

(for (sum guard) ((amdgcn.inside (looks-at-base ?m)) (add (not (atomic ?m))))
  (expand split-load (load:w ?p ?m) => (load-in-parts {sum}) {CUT}
    (if (= w (size ?m)) (not (has-vector-access ?m)) {guard} (not (and (= w 256 512) (scalar-loadable ?m)))))
  (expand split-store (store ?x:w ?p ?m)
    => (seq (store (trunc:first ?x) ?p (part ?m 0 first))
            (store (extract:rest ?x first) ({sum} ?p bytes) (part ?m bytes rest)))
    {CUT} (if (= w (size ?m)) (not (has-vector-access ?m)) {guard})))
;; Only the scalar unit loads more than 128 bits, and only the vector unit 96.
(legalize split-scalar-load (load:w ?p ?m) => (load-in-parts add) {CUT}
  (if (= w 256 512) (= w (size ?m)) (not (atomic ?m)) (not (uniform ?p))))
(legalize widen-96-bit-load (load:96 ?p ?m) => (trunc (load:128 ?p (part ?m 0 128)))
  (if (= (size ?m) 96) (uniform ?p) (scalar-loadable ?m) (>= (align ?m) 16)))
(legalize split-96-bit-load (load:w ?p ?m) => (load-in-parts add) {CUT}
  (if (= w 96) (= w (size ?m)) (uniform ?p) (scalar-loadable ?m)))

(expand load-into-word (load:w ?p ?m) => (trunc:w (load:32 ?p ?m)) (if (= w 8 16)))
;; Load the whole word and mask it. An aligned word cannot cross into an unmapped page.
(legalize widen-narrow-load (load:32 ?p ?m) => (and (load ?p (part ?m 0 32)) (mask (size ?m)))
  (if (< (size ?m) 32) (uniform ?p) (scalar-loadable ?m)))

(expand store-from-word (store ?x:w ?p ?m) => (store (anyext:32 ?x) ?p ?m) (if (= w 8 16)))
(rule store-of-high-half (store (anyext:32 (hi ?x:32)) ?p ?m) => (store (lshr ?x 16) ?p ?m) (if (<= (size ?m) 16)))

(expand pack-compare-and-swap (atomic.cmpxchg:w ?expected ?new ?p:64 ?m)
  => (amdgcn.cmpswap:w (concat ?new ?expected) ?p ?m))

(expand buffer-resource (amdgcn.buffer.resource ?base ?stride ?size ?flags) => {BUFFER_RESOURCE})

;; The null pointer is 0 in flat memory and -1 in LDS and scratch.
(expand flat-to-segment (amdgcn.flat-to-segment ?p) => (select (ne ?p 0) (lo ?p) -1))
(expand segment-to-flat (amdgcn.segment-to-flat ?p ?aperture) => (select (ne ?p -1) (concat ?p ?aperture) 0))
