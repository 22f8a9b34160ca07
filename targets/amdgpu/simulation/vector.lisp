(version 1)

;;; Vector instructions that only LLVM selects. Their _e32 and _sdwa encodings, and the clamp of a float
;;; result, need no declaration.

(valu-named V_MOV_B32.long V_MOV_B32_e64 {V1} "?a" (result v ?a))

;;; Comparisons and subtractions with swapped operands.

(for (name op) ((GT_U ult) (GE_U ule) (GT_I slt) (GE_I sle))
  (for (w suffix source fields) ((16 {T16} isrc16 {OP_SEL}) (32 "" vsrc "") (64 "" vsrc ""))
    (valu-named V_CMP_{name}{w} V_CMP_{name}{w}{suffix}_e64 (operands (?a:{w} {source}) (?b:{w} {source}))
      "?a, ?b{fields}" (result maskz ({op} ?b ?a)))))
(for (name op) ((EQ eq) (NE ne))
  (for (w suffix source fields) ((16 {T16} isrc16 {OP_SEL}) (32 "" vsrc "") (64 "" vsrc ""))
    (valu-named V_CMP_{name}_I{w} V_CMP_{name}_I{w}{suffix}_e64 (operands (?a:{w} {source}) (?b:{w} {source}))
      "?a, ?b{fields}" (result maskz ({op} ?a ?b)))))

(for (w type source place fields cost) ({F16} {F32} {F64})
  (for (name op) ((GT folt) (GE fole) (NLE fult) (NLT fule))
    (valu-float V_CMP_{name}_F{w} V_CMP_{name}_{type}_e64 (operands (?a:{w} {source}) (?b:{w} {source}))
      (pick (= {w} 16) "?a, ?b, 0{OP_SEL}" "?a, ?b, 0") (result maskz ({op} ?b ?a))))
  (unless (= {w} 64)
    (valu-float V_SUBREV_F{w} V_SUBREV_{type}_e64 (operands (?a:{w} {source}) (?b:{w} {source})) "?a, ?b, {fields}"
      (result {place} (fadd ?b (fneg ?a))))))

(for (name clamp op) ((plain 0 sub) (clamp 1 usubsat))
  (valu-named V_SUBREV_U32.{name} V_SUBREV_U32_e64 {V2} "?a, ?b, {clamp}" (result v ({op} ?b ?a)))
  (unless gfx10-plus (valu16 V_SUBREV_U16.{name} V_SUBREV_U16 {H2} "?a, ?b, {clamp}" ({op} ?b ?a))))
(valu V_SUBREV_CO_U32 {V2} "?a, ?b, 0" (sub ?b ?a) (result maskz (ult ?b ?a)))
(valu V_SUBBREV_U32 (operands (?a:32 vsrc) (?b:32 vsrc) (?c mask)) "?a, ?b, ?c, 0" (subb ?b ?a ?c)
  (result maskz (borrow3 ?b ?a ?c)))

;;; Integers.

(for (opcode op) ((V_ADD_I32 add) (V_SUB_I32 sub))
  (valu {opcode} {V2} "?a, ?b, 0" ({op} ?a ?b)))

;; The second result is the carry out of the 64-bit sum.
(valu-named V_MAD_U64_U32.carry V_MAD_U64_U32{MAD64} (operands (?a:32 vsrc) (?b:32 vsrc) (?c:64 vsrc)) "?a, ?b, ?c, 0"
  (result v (add (umul.wide ?a ?b) ?c)) (result maskz (carry (umul.wide ?a ?b) ?c)))

(for type (I16 (unless gfx10-plus U16))
  (valu16-with-op-sel V_MAD_{type}.op_sel V_MAD_{type}_gfx9{T16} {H3_EITHER} "?a, ?b, ?c, 0" (add (mul ?a ?b) ?c)))
(when true16
  (valu16 V_NOT_B16 V_NOT_B16 (operands (?a:16 isrc16)) "?a" (not ?a)))
(for (type extend) ((when gfx11-plus (I sext) (U zext)))
  (valu-named V_CVT_{type}32_{type}16 V_CVT_{type}32_{type}16{T16}_e64 (operands (?a:16 isrc16)) "?a{OP_SEL}"
    (result v ({extend}:32 ?a))))
(for (opcode value op) ((V_ADD_CO_U32 uaddsat carry) (V_SUB_CO_U32 usubsat ult))
  (valu-named {opcode}.clamp {opcode}_e64 {V2} "?a, ?b, 1" (result v ({value} ?a ?b)) (result maskz ({op} ?a ?b))))

;;; Floats.


(when gfx10-plus
  (three-floats V_FMAC_F16 V_FMAC_F16{T16} 16 fsrc16 {V16} "0, 0{OP_SEL}" (fma ?a ?b ?c) {VALU})
  (valu-float V_FMAAK_F16 V_FMAAK_F16{T16} (operands (?a:16 {SOURCE16}) (?b:16 {SOURCE16}) (?k:16 any)) "?a, ?b, ?k"
    (result {V16} (fma ?a ?b ?k)))
  (valu-float V_FMAMK_F16 V_FMAMK_F16{T16} (operands (?a:16 {SOURCE16}) (?k:16 any) (?c:16 {SOURCE16})) "?a, ?k, ?c"
    (result {V16} (fma ?a ?k ?c))))
(for w ((when fused 32) (when fmac-f64 64))
  (three-floats V_FMAC_F{w}.modified V_FMAC_F{w} {w} fsrc v "0, 0" (fma ?a ?b ?c) {VALU}))

(when true16
  (valu-float V_PACK_B32_F16 V_PACK_B32_F16_t16_e64 (operands (?a:16 fsrc16) (?b:16 fsrc16)) "?a, ?b, 0, 0"
    (result v (concat (packed-half ?a) (packed-half ?b)))))
;; gfx9 keeps the forms that clear the high half, and adds those with op_sel.
(unless gfx10-plus
  (three-floats V_MAD_F16.op_sel V_MAD_F16_gfx9 16 fsrc16-either v "0, 0, 0" (amdgcn.fmad ?a ?b ?c) {VOP3})
  (for (name term) ((MAD (amdgcn.fmad ?a ?b ?c)) (FMA (fma ?a ?b ?c)) (DIV_FIXUP (amdgcn.div.fixup ?a ?b ?c)))
    (three-floats V_{name}_F16.legacy V_{name}_F16 16 fsrc16 vz "0, 0" {term} {VOP3})))

;; The hardware tells which of the two to scale by comparing values, not registers.
(for w (32 64)
  (valu-float V_DIV_SCALE_F{w} V_DIV_SCALE_F{w}_e64 (operands (?x:{w} fsrc) (?d:{w} fsrc) (?n:{w} fsrc))
    "?x, ?d, ?n, 0, 0"
    (result v (select (eq ?x ?d) (amdgcn.div.scale.denominator ?d ?n) (amdgcn.div.scale.numerator ?d ?n)))
    (result maskz (amdgcn.div.scale.flag ?d ?n))))

;; The other forms of the unfused multiply-add.
(for (w place) ((when mad-mac-f32-insts (32 v)) (unless gfx10-plus (16 {V16_OP_SEL})))
  (three-floats V_MAC_F{w} V_MAC_F{w} {w} fsrc {place} "0, 0" (amdgcn.fmad ?a ?b ?c) {VALU})
  (valu-float V_MADAK_F{w} V_MADAK_F{w} (operands (?a:{w} v) (?b:{w} v) (?k:{w} any)) "?a, ?b, ?k"
    (result {place} (amdgcn.fmad ?a ?b ?k)))
  (valu-float V_MADMK_F{w} V_MADMK_F{w} (operands (?a:{w} v) (?k:{w} any) (?c:{w} v)) "?a, ?k, ?c"
    (result {place} (amdgcn.fmad ?a ?k ?c))))
(when mad-mix-insts
  (valu-float V_MAD_MIX_F32 V_MAD_MIX_F32 {MIXED} "?a, ?b, ?c, 0, 0, 0" (result v (amdgcn.fmad ?a ?b ?c))))
(for (kind sum) ((when mad-mix-insts (MAD (amdgcn.fmad ?a ?b ?c))) (when fma-mix-insts (FMA (fma ?a ?b ?c))))
  (for (clamp half) ((0 (fptrunc:16 {sum})) (1 (amdgcn.clamp (fptrunc:16 {sum}))))
    (for (name word) ((MIXLO (concat {half} (hi ?old))) (MIXHI (concat (lo ?old) {half})))
      (valu-float V_{kind}_{name}_F16.{clamp} V_{kind}_{name}_F16 {MIXED} "?a, ?b, ?c, {clamp}, ?old, 0, 0"
        (operands (?old:32 v)) (result v {word})))))

(for (name op) ((when gfx950-insts (MINIMUM fminimum) (MAXIMUM fmaximum)))
  (three-floats V_{name}3_F32 V_{name}3_F32 32 fsrc v "0, 0" ({op} ({op} ?a ?b) ?c) {VOP3})
  (valu-float V_PK_{name}3_F16 V_PK_{name}3_F16
    (operands (?a:32 packed-float) (?b:32 packed-float) (?c:32 packed-float))
    "?a, ?b, ?c, 0, 0, 0, 0, 0" (result v (packed.{op} (packed.{op} ?a ?b) ?c))))
(when bf16-cvt-insts
  (valu-float V_CVT_F32_BF16 V_CVT_F32_BF16_e64 (operands (?a:16 fsrc16)) "?a, 0, 0" (result v (bfloat-as-float ?a))))

;;; Packed instructions.

(for (opcode op) ((V_PK_ADD_I16 add) (V_PK_SUB_U16 sub))
  (valu-named {opcode} {opcode} {P2} "?a, ?b, 0, 0, 0, 0, 0" (result v (packed.{op} ?a ?b))))
(valu-named V_PK_MAD_I16 V_PK_MAD_I16 {P2} "?a, ?b, ?c, 0, 0, 0, 0, 0"
  (operands (?c:32 packed)) (result v (packed.add (packed.mul ?a ?b) ?c)))
(when packed-f32
  (valu-named V_PK_MOV_B32 V_PK_MOV_B32 (operands (?a:64 packed) (?b:64 packed)) "?a, ?b, 0, 0, 0, 0, 0"
    (result v (concat (lo ?a) (lo ?b)))))
