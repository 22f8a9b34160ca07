(version 1)

;;; The vector unit's instructions for shaders and for video.

(for (opcode op) ((V_CUBEID_F32 cubeid) (V_CUBESC_F32 cubesc) (V_CUBETC_F32 cubetc) (V_CUBEMA_F32 cubema)
                  (when gfx10-plus (V_FMA_LEGACY_F32 fma.legacy)))
  (three-floats {opcode} {opcode} 32 fsrc v "0, 0" (amdgcn.{op} ?a ?b ?c) {VOP3}))
(define F2 (operands (?a:32 fsrc) (?b:32 fsrc)))
(for (opcode op) ((V_MUL_LEGACY_F32 fmul.legacy) (V_CVT_PKRTZ_F16_F32 cvt.pkrtz))
  (valu-float {opcode} {opcode}_e64 {F2} "?a, ?b, 0, 0" (result v (amdgcn.{op} ?a ?b))))
(when salu-float
  (salu-float S_CVT_PK_RTZ_F16_F32 {S2} "?a, ?b" (amdgcn.cvt.pkrtz ?a ?b)))

(for (type from name) ((U16 U32 u16) (I16 I32 i16))
  (valu V_CVT_PK_{type}_{from} {V2} "?a, ?b" (amdgcn.cvt.pk.{name} ?a ?b) (cost {VOP3}))
  (valu V_CVT_PKNORM_{type}_F32 {F2} "?a, ?b, 0" (amdgcn.cvt.pknorm.{name} ?a ?b) (cost {VOP3})))
(valu-float V_CVT_PK_U8_F32 V_CVT_PK_U8_F32_e64 (operands (?a:32 fsrc) (?b:32 vsrc0) (?c:32 vsrc0)) "?a, ?b, ?c, 0"
  (result v (amdgcn.cvt.pk.u8.f32 ?a ?b ?c)) (cost {VOP3}))
(valu V_CVT_OFF_F32_I4 {V1} "?a, 0, 0" (amdgcn.cvt.off.f32.i4 ?a))
(valu-named V_SAT_PK_U8_I16 V_SAT_PK_U8_I16{T16}_e64 (operands (?a:32 (pick true16 vsrc0 vsrc))) "?a{OP_SEL}"
  (result {V16_OP_SEL} (amdgcn.sat.pk.u8 ?a)))

(valu V_LERP_U8 {V3} "?a, ?b, ?c" (amdgcn.lerp ?a ?b ?c) (cost {VOP3}))
(for (opcode op) ((V_SAD_U8 sad.u8) (V_SAD_HI_U8 sad.hi.u8) (V_SAD_U16 sad.u16) (V_MSAD_U8 msad.u8))
  (valu {opcode} {V3} "?a, ?b, ?c, 0" (amdgcn.{op} ?a ?b ?c) (cost {VOP3})))
(for (opcode op w sums) ((V_QSAD_PK_U16_U8 qsad.pk.u16.u8 64 vsrc) (V_MQSAD_PK_U16_U8 mqsad.pk.u16.u8 64 vsrc)
                         (V_MQSAD_U32_U8 mqsad.u32.u8 128 v))
  (valu {opcode} (operands (?a:64 vsrc) (?b:32 vsrc) (?c:{w} {sums})) "?a, ?b, ?c, 0" (amdgcn.{op} ?a ?b ?c)
    (cost {QUARTER_RATE})))
(valu-named V_ALIGNBYTE_B32 V_ALIGNBYTE_B32{ALIGN_FORM}_e64
  (operands (?a:32 vsrc0) (?b:32 vsrc0) (pick true16 (?n:16 isrc16) (?n:32 vsrc0))) "?a, ?b, ?n, 0, 0"
  (result v (amdgcn.alignbyte ?a ?b ?n)) (cost {VOP3}))

;;; Dot products. In the modifiers, 8 is the plain value, and 1 more makes it signed from gfx11 on.

(operand dot (?x "8, ?x" small v s {LITERAL}))
(operand dot-pair (?x "8, ?x" v s))
(operand dot-signed (?x "9, ?x" small v s {LITERAL}))
(for (opcode count first second wrapping saturating)
     ((when fused (V_DOT4_U32_U8 4 dot dot 0 4) (V_DOT8_U32_U4 8 dot dot 0 4))
      (when dot2-insts (V_DOT2_U32_U16 2 dot-pair dot-pair 0 4) (V_DOT2_I32_I16 2 dot-pair dot-pair 3 7))
      (when dot1-insts (V_DOT4_I32_I8 4 dot dot 3 7) (V_DOT8_I32_I4 8 dot dot 3 7))
      (for (opcode count) ((when gfx11-plus (V_DOT4_I32_IU8 4) (V_DOT8_I32_IU4 8)))
        ({opcode} {count} dot-signed dot 1 5)
        ({opcode} {count} dot dot-signed 2 6)
        ({opcode} {count} dot-signed dot-signed 3 7)))
  (for (clamp how) ((0 {wrapping}) (1 {saturating}))
    (valu-named {opcode}.{how} {opcode} (operands (?a:32 {first}) (?b:32 {second}) (?c:32 dot))
      (pick (= {count} 2) "?a, ?b, ?c, {clamp}, 0, 0, 0, 0" "?a, ?b, ?c, {clamp}, 0, 0")
      (result v (amdgcn.dot{count} ?a ?b ?c {how})) (cost {VOP3}))))

(for (opcode op) ((when fused (V_DOT2_F32_F16 fdot2)) (when gfx11-plus (V_DOT2_F32_BF16 fdot2.f32.bf16)))
  (for clamp (0 1)
    (valu-float {opcode}.{clamp} {opcode} (operands (?a:32 dot-pair) (?b:32 dot-pair) (?c:32 dot))
      "?a, ?b, ?c, {clamp}, 0, 0, 0, 0" (result v (amdgcn.{op} ?a ?b ?c {clamp})) (cost {VOP3}))))
(when gfx11-plus
  (valu-float V_DOT2_F16_F16 V_DOT2_F16_F16{T16}_e64 (operands (?a:32 v0) (?b:32 v0) (?c:16 fsrc16)) "?a, ?b, ?c, 0"
    (result {V16} (amdgcn.fdot2.f16.f16 ?a ?b ?c)) (cost {VOP3})))
