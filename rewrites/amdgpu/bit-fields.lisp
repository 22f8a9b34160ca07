(version 1)

;;; Bit-field extracts and inserts, and masks. The instructions cannot encode a field of width 32.

(tile field (and:32 (lshr ?x ?at) #m) => (V_BFE_U32 ?x ?at (popcount #m)) (if (low-mask #m) (< #m 0xffffffff)))
(tile field (and:32 (lshr ?x #at) #m) => (S_BFE_U32 ?x (| #at (<< (popcount #m) 16)))
  (if (low-mask #m) (< #m 0xffffffff) (< #at 32)))
(tile field-of-half (and:16 (lshr ?x #at) #m) => (in v (V_BFE_U32 (in v ?x) #at (popcount #m)))
  (if (low-mask #m) (<= (+ #at (popcount #m)) 16)))
(tile low-field (and:32 ?x (not (shl -1 ?n))) => (V_BFE_U32 ?x 0 ?n))
(tile low-field (and:32 ?x (add (shl 1 ?n) -1)) => (V_BFE_U32 ?x 0 ?n))

(tile signed-low-field (sext-inreg:32 ?x #n) => (V_BFE_I32 ?x 0 #n) (if (< #n 32)))
(tile signed-low-field (sext-inreg:32 ?x #n) => (S_BFE_I32 ?x (<< #n 16)) (if (< #n 32)))
(tile signed-field (sext-inreg:32 (ashr ?x ?at) #n) => (V_BFE_I32 ?x ?at #n) (if (< #n 32) (not (constant ?at))))
(for shift (lshr ashr)
  (for (opcode arguments) ((V_BFE_I32 (V_BFE_I32 ?x #at #n)) (S_BFE_I32 (S_BFE_I32 ?x (| #at (<< #n 16)))))
    (tile signed-field (sext-inreg:32 ({shift} ?x #at) #n) => {arguments} (if (<= (+ #at #n) 32) (< #n 32)))))
;; A field of no bits would need a shift by 32.
(simplify signed-field-of-any-width (ashr:32 (shl ?x ?n) (as ?n (sub 32 ?bits))) => (signed-field ?x 0 ?bits 32)
  (if (flag in-range) (fits-unsigned ?bits 5) (not (uniform ?x))) refines)
(tile signed-low-field (select:32 (eq (and ?bits 31) 0) 0 (ashr (shl ?x (neg ?bits)) (neg ?bits)))
  => (V_BFE_I32 ?x 0 ?bits))
(tile signed-low-field (select:32 (eq ?bits 0) 0 (ashr (shl ?x (neg ?bits)) (neg ?bits)))
  => (V_BFE_I32 ?x 0 ?bits) (if (fits-unsigned ?bits 5)))
(rule shifted-signed-field (ashr:32 (sext-inreg ?x #n) #at) => (sext-inreg (lshr ?x #at) (- #n #at)) (if (< #at #n 32)))

(for opcode (V_BFM_B32 S_BFM_B32)
  (tile low-bits (add:32 (shl 1 ?n) -1) => ({opcode} ?n 0))
  (tile low-bits (not:32 (shl -1 ?n)) => ({opcode} ?n 0)))

(tile insert-by-constant (or:32 (and ?x #m) (and ?y (~ #m))) => (V_BFI_B32 #m ?x ?y))
;; Each bit of x picks between two constants.
(tile constants-by-bits (or:32 (and ?x #m) #c) => (V_BFI_B32 ?x (| #m #c) #c))
(tile constants-by-bits (xor:32 (and ?x #m) #k) => (V_BFI_B32 ?x (^ #m #k) #k))
(tile constants-by-bits (xor:32 (or (and ?x #m) #c) #k) => (V_BFI_B32 ?x (^ (| #m #c) #k) (^ #c #k)))
(rule insert-twice (or:32 (or (and ?x #a) (and ?y #b)) (and ?z #c))
  => (or (and (or (and ?x #a) (and ?y (~ #a))) (~ #c)) (and ?z #c))
  (if (= (+ #a #b #c) 0xffffffff) (= (| #a #b #c) 0xffffffff)))
(for (op set clear) ((eq ?y ?x) (ne ?x ?y))
  (rule select-on-bit (select:32 ({op} (and:32 ?word #bit) 0) ?x ?y)
    => (let ((?spread (sext-inreg (lshr ?word (log2 #bit)) 1))) (or (and ?spread {set}) (and (not ?spread) {clear})))
    (if (power-of-2 #bit) (not (uniform ?word)))))
(rule bit-is-set (eq (as ?bit (and:32 ?x #c)) #c) => (ne ?bit 0) (if (power-of-2 #c)))
(macro (by-index-bit bit set clear) (select (ne (and ?i {bit}) 0) {set} {clear}))
(rule one-of-four (select (eq ?i:32 3) ?d (select (eq ?i 2) ?c (select (eq ?i 1) ?b ?a)))
  => (by-index-bit 2 (by-index-bit 1 ?d ?c) (by-index-bit 1 ?b ?a)) (if (fits-unsigned ?i 2)))
(tile insert-into-clean (or:32 ?x (and ?y #m)) => (V_BFI_B32 #m ?y ?x) (if (= (& (zeros ?x) #m) #m)) (cost 1))
;; Outside the two masks, the insert picks whichever operand is known to be 0.
(tile insert-between-zeros (or:32 (and ?x #m) (and ?y #k)) => (V_BFI_B32 (| #m (& (zeros ?x) (~ #k))) ?x ?y)
  (if (= (& #m #k) 0) (= (| #m #k (zeros ?x) (zeros ?y)) 0xffffffff) (!= (| #m #k) 0xffffffff)))
(tile insert-by-xor (xor:32 (and (xor ?x ?y) ?m) ?y) => (V_BFI_B32 ?m ?x ?y))
(tile and-not (and:32 (not ?m) ?x) => (V_BFI_B32 ?m 0 ?x))
(tile or-not (or:32 (not ?m) ?x) => (V_BFI_B32 ?m ?x -1))

;; The scalar unit has no funnel shift.
(legalize scalar-funnel-shift (as ?all (fshr:32 ?x ?y #n))
  => (or (shl ?x (- 32 #n)) (lshr ?y #n)) (if (uniform ?all) (< 0 #n 32)))
(when true16
  (tile funnel-shift (fshr:32 ?x ?y #n) => (V_ALIGNBIT_B32 ?x ?y (& #n 31)))
  (legalize funnel-shift-by-half (fshr:32 ?x ?y ?n) => (amdgcn.alignbit ?x ?y (trunc ?n)) (if (not (constant ?n))))
  (tile funnel-shift (amdgcn.alignbit ?x ?y ?n) => (V_ALIGNBIT_B32 ?x ?y ?n)))

;; Nothing carries out of the top bit, and a sum can take in a shift or another sum.
(rule sign-flip-is-sum (xor:32 ?x ?y) => (add ?x ?y) (if (multiple-of ?y 0x80000000) (not (constant ?y))))
(rule sign-from-bit (and:32 (shl ?x #n) 0x80000000) => (shl (lshr ?x (- 31 #n)) 31) (if (< #n 31)))

(rule spread-low-bit (neg:32 (and ?x 1)) => (sext-inreg ?x 1))
(rule difference-less-one (add:32 (sub ?x ?y) -1) => (add (not ?y) ?x) (if (not (constant ?x))))
(rule complement-of-shifted (not:32 (shl #c ?n)) => (add (shl (- #c) ?n) -1) (if (!= #c 0xffffffff) (not (uniform ?n))))
(rule halves-by-pack (as ?all (fshr:32 ?x ?y 16)) => (concat (hi:16 ?y) (lo:16 ?x)) (if (uniform ?all)))
(rule field-of-low-word (and:32 (fshr ?high ?low #n) #m) => (and (lshr ?low #n) #m)
  (if (< #n 32) (< (<< #m #n) (<< 1 32))))
