(version 1)

;;; The 24-bit multiplies, and the 64-bit multiply-adds.

(for (intrinsic op cut) ((mul.u24 umul.wide and) (mul.i24 smul.wide sext-inreg))
  (for bits ((pick (= {cut} and) 0xffffff 24))
    (expand {intrinsic} (amdgcn.{intrinsic}:32 ?x ?y) => (mul ({cut} ?x {bits}) ({cut} ?y {bits})))
    (expand {intrinsic}-wide (amdgcn.{intrinsic}:64 ?x ?y) => ({op} ({cut} ?x {bits}) ({cut} ?y {bits})))))

;; The operands must both fit 24 bits as unsigned numbers, or both as signed ones.
(legalize unsigned-24-bit-product (mul:32 ?x ?y)
  => (amdgcn.umul24 ?x ?y) (if (fits-unsigned ?x 24) (fits-unsigned ?y 24)))
(legalize signed-24-bit-product (mul:32 ?x ?y) => (amdgcn.smul24 ?x ?y) (if (fits-signed ?x 24) (fits-signed ?y 24)))
(for op (umul24 smul24)
  (simplify {op}-of-masked (amdgcn.{op} (and ?x #m) ?y) => (amdgcn.{op} ?x ?y) (if (= (& #m 0xffffff) 0xffffff)))
  (simplify {op}-of-sext-inreg (amdgcn.{op} (sext-inreg ?x #n) ?y) => (amdgcn.{op} ?x ?y) (if (>= #n 24))))
(expand narrow-product (mul:w ?x ?y) => (trunc:w (amdgcn.umul24 (anyext ?x) (anyext ?y)))
  (if (< 1 w 25) (!= w 16) (not (and (uniform ?x) (uniform ?y)))))
;; The low bits of a product depend only on the low bits of its factors.
(rule low-bits-of-product (and:32 (mul ?x ?y) #m) => (and (amdgcn.umul24 ?x ?y) #m) (if (<= #m 0xffffff)))
(rule low-bits-of-product (shl:32 (mul ?x ?y) #n) => (shl (amdgcn.umul24 ?x ?y) #n) (if (<= 8 #n 31)))
(tile high-24-bit-product (umulh:32 ?x ?y) => (V_MUL_HI_U32_U24 ?x ?y) (if (fits-unsigned ?x 24) (fits-unsigned ?y 24)))
(tile high-24-bit-product (smulh:32 ?x ?y) => (V_MUL_HI_I32_I24 ?x ?y) (if (fits-signed ?x 24) (fits-signed ?y 24)))
(tile high-product-of-low-bits (umulh:32 (and ?x 0xffffff) ?y) => (V_MUL_HI_U32_U24 ?x ?y) (if (fits-unsigned ?y 24)))
(tile high-product-of-low-bits (smulh:32 (sext-inreg ?x 24) ?y) => (V_MUL_HI_I32_I24 ?x ?y) (if (fits-signed ?y 24)))
(rule shifted-factor (mul:32 (shl ?x #n) ?y) => (shl (amdgcn.umul24 ?x ?y) #n) (if (<= 8 #n 31)))

;; A shift by 8 or more reads only the low 24 bits.
(rule subtract-shifted (sub:32 ?x (shl ?y #n)) => (add (amdgcn.smul24 ?y (- (<< 1 #n))) ?x)
  (if (<= #n 23) (or (>= #n 8) (fits-signed ?y 24)) (not (uniform ?y))))

;; The 16-bit multiply-adds can read either half of a register, which saves the extension.
(for (product fits opcode) ((umul16 fits-unsigned V_MAD_U32_U16) (smul16 fits-signed V_MAD_I32_I16))
  (rule product-of-halves (mul:32 ?x ?y) => (amdgcn.{product} (lo ?x) (lo ?y))
    (if ({fits} ?x 16) ({fits} ?y 16) (not (and (uniform ?x) (uniform ?y)))))
  (tile product-of-halves (amdgcn.{product} ?x ?y) => ({opcode} ?x ?y 0)))

;; ext(half) + y as a multiply-add by 1, which extends for free. Before gfx11, an SDWA add does that.
(when gfx11-plus
  (for (product half extended) ((umul16 lo (and ?x 0xffff)) (umul16 hi (lshr ?x 16))
                                (smul16 lo (sext-inreg ?x 16)) (smul16 hi (ashr ?x 16)))
    (rule add-half (add:32 {extended} ?y) => (add (amdgcn.{product} ({half} ?x) 1) ?y) (if (not (uniform ?x))))))

;; The instruction for each of these terms has a free addend, so a + (b + z) needs no separate add.
(for (first second) (((ctpop:32 ?a) (ctpop ?c)) (for op (mul:32 shl:32 umul.wide:64) (({op} ?a ?b) ({op} ?c ?d))))
  (rule chain-of-addends (add (add (as ?first {first}) (as ?second {second})) ?z) => (add ?first (add ?second ?z))
    (if (not (constant ?z)))))

(when lshl-add-u64
  (simplify product-by-shift-and-add (mul:64 ?x #c) => (add (shl ?x (log2 #c)) ?x)
    (if (= #c 3 5 9 17) (not (fits-unsigned ?x 32)) (not (fits-signed ?x 32)))))
(for (result near)
     (((neg (shl ?x (ctz #c))) (- (signed #c)))
      (unless full-rate ((add (shl ?x (log2 #c)) ?x) (- #c 1)) ((sub (shl ?x (popcount #c)) ?x) (+ #c 1))))
  (simplify wide-product-by-shift (mul:64 ?x #c) => {result}
    (if (power-of-2 {near}) (< 1 {near} (<< 1 63)) (not (fits-unsigned ?x 32)) (not (fits-signed ?x 32))
        (when gfx12-plus (not (uniform ?x))))))
(when gfx12-plus
  (expand whole-product (mul:64 ?x ?y) => (amdgcn.mul64 ?x ?y)
    (if (for fits (fits-unsigned fits-signed) (not (and ({fits} ?x 32) ({fits} ?y 32))))))
  (legalize split-whole-product (amdgcn.mul64 ?x ?y)
    => (let ((?low (umul.wide (lo ?x) (lo ?y))))
         (concat (lo ?low) (add (add (hi ?low) (mul (lo ?x) (hi ?y))) (mul (hi ?x) (lo ?y)))))))

(for (opcode op) ((V_MAD_U64_U32 umul.wide) (V_MAD_I64_I32 smul.wide))
  (tile wide-product ({op}:64 ?x ?y) => ({opcode} ?x ?y 0)))

;; A scaled index is a product, and the multiply-add extends it for free.
(for (opcode fits) ((V_MAD_U64_U32 fits-unsigned) (V_MAD_I64_I32 fits-signed))
  (tile add-scaled-index (add:64 (shl (as ?wide (concat ?index ?high)) #n) ?base) => ({opcode} ?index (<< 1 #n) ?base)
    (if ({fits} ?wide 32) (< #n 31))))
(tile add-signed-index (add:64 (as ?wide (concat ?index ?high)) ?base) => (V_MAD_I64_I32 ?index 1 ?base)
  (if (fits-signed ?wide 32) (not (constant ?wide))))
(tile add-unsigned-index (add:64 (concat ?index:32 0) ?base) => (V_MAD_U64_U32 ?index 1 ?base)
  (if (not (constant ?index))))
(tile add-narrow-scaled-index (add:64 (concat (shl:32 ?index #n) 0) ?base) => (V_MAD_U64_U32 ?index (<< 1 #n) ?base)
  (if (< #n 31) (fits-unsigned ?index (- 32 #n))))
;; A sign is 0 or -1, so its square is its negation.
(tile subtract-sign (sub:64 ?x (concat ?sign:32 ?sign)) => (V_MAD_I64_I32 ?sign ?sign ?x) (if (fits-signed ?sign 1)))

(when lshl-add-u64
  (tile add-64 (add:64 ?x ?y) => (V_LSHL_ADD_U64 ?x 0 ?y) (if (not (constant ?x)) (not (constant ?y))))
  ;; A carry chain is no longer than this and a move of the constant, and needs no aligned pair.
  (tile add-constant-64 (add:64 ?x #c) => (V_LSHL_ADD_U64 ?x 0 #c) (cost 3)))

;;; A full multiply takes four issue slots on most processors.

(unless full-rate
  (rule mul-by-power-of-2-less-1 (mul:32 ?x #c) => (sub (shl ?x (popcount #c)) ?x) (if (low-mask #c) (< #c 0x80000000)))
  (rule mul-by-few-bits (mul:32 ?x #c) => (add (shl ?x (log2 #c)) (mul ?x (- #c (<< 1 (log2 #c)))))
    (if (= (popcount #c) 2 3) (!= #c (| (<< 1 (log2 #c)) 1)) (not (uniform ?x)))))
;; One instruction gives both words of a product. The `concat` adds both to the e-graph, for other users.
(for (high wide) ((umulh umul.wide) (smulh smul.wide))
  (rule both-words ({high}:32 ?x ?y) => (let ((?product ({wide} ?x ?y))) (hi (concat (lo ?product) (hi ?product))))
    (if (not (and (uniform ?x) (uniform ?y))))))
