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
