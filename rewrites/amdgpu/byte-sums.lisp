;;; Sums over the bytes of a word: of the bytes or their absolute differences (V_SAD_U8), and of products (V_DOT4).
;;;
;;; One term and anything else become the instruction, with the other bytes masked off. That takes in one more term
;;; at a time, or another such sum. So a chain or a tree of additions, in any order, ends as one instruction.

(version 1)

(macro (byte-distance at) (abs (sub (unsigned-byte ?x {at}) (unsigned-byte ?y {at}))))
(macro (distances bytes sum) (amdgcn.sad.u8 (and ?x {bytes}) (and ?y {bytes}) {sum}))
(macro (byte-itself at) (unsigned-byte ?x {at}))
(macro (bytes-themselves bytes sum) (amdgcn.sad.u8 (and ?x {bytes}) 0 {sum}))
;; The last operand of `amdgcn.dot4` says which factors are signed.
(macro (unsigned-product at) (mul (unsigned-byte ?x {at}) (unsigned-byte ?y {at})))
(macro (unsigned-products bytes sum) (amdgcn.dot4 (and ?x {bytes}) ?y {sum} 0))
(macro (signed-product at) (mul (signed-byte ?x {at}) (signed-byte ?y {at})))
(macro (signed-products bytes sum) (amdgcn.dot4 (and ?x {bytes}) ?y {sum} 3))
(macro (mixed-product at) (mul (unsigned-byte ?x {at}) (signed-byte ?y {at})))
(macro (mixed-products bytes sum) (amdgcn.dot4 (and ?x {bytes}) ?y {sum} 2))

(macro (whole-bytes m) (= {m} (* (& {m} {EACH_BYTE}) 255)))

(for (name one several)
     ((difference byte-distance distances) (byte byte-itself bytes-themselves)
      (for kind ((when fused unsigned signed) (when gfx11-plus mixed))
        ({kind} {kind}-product {kind}-products)))
  (for at (0 8 16 24)
    (for lacks ((if (whole-bytes #m) (= (& (>> #m {at}) 1) 0)))
      (rule first-{name}-term (add ?z ({one} {at})) => ({several} (<< 255 {at}) ?z) (if (not (uniform ?x))))
      (simplify next-{name}-term (add ({several} #m ?z) ({one} {at}))
        => ({several} (| #m (<< 255 {at})) ?z) {lacks})
      (simplify added-{name}-term ({several} #m ({one} {at})) => ({several} (| #m (<< 255 {at})) 0) {lacks})))
  ;; Two plain bytes may be cheaper to add as they are.
  (for (at other) ((unless (= {name} byte) (0 8) (0 16) (0 24) (8 16) (8 24) (16 24)))
    (simplify two-{name}-terms (add ({one} {at}) ({one} {other})) => ({several} (| (<< 255 {at}) (<< 255 {other})) 0)))
  (simplify joined-{name}-terms (add ({several} #m ?z) ({several} #k 0)) => ({several} (| #m #k) ?z)
    (if (whole-bytes #m) (whole-bytes #k) (= (& #m #k) 0))))

(simplify two-half-distances (add (abs:32 (sub (and ?x 0xffff) (and ?y 0xffff))) (abs (sub (lshr ?x 16) (lshr ?y 16))))
  => (amdgcn.sad.u16 ?x ?y 0))
(tile add-distances (add (amdgcn.sad.u16 ?x ?y 0) ?z) => (V_SAD_U16 ?x ?y ?z))
(tile add-distances (add (amdgcn.sad.u8 ?x ?y 0) ?z) => (V_SAD_U8 ?x ?y ?z))
(when fused
  (rule add-products (add (amdgcn.dot4 ?x ?y 0 #how) ?z) => (amdgcn.dot4 ?x ?y ?z #how) (if (< #how 4))))

;; One byte, times a small constant or alone. Before gfx11, SDWA reads the byte.
(for at ((when gfx11-plus 0 8 16 24))
  (tile add-byte (add (unsigned-byte ?x {at}) ?z) => (V_DOT4_U32_U8.0 ?x (<< 1 {at}) ?z))
  (tile add-signed-byte (add (signed-byte ?x {at}) ?z) => (V_DOT4_I32_IU8.1 ?x (<< 1 {at}) ?z)))
