(version 1)

;;; Comparisons. A vector comparison writes 0 for each inactive lane.
;;; Greater-than forms are not needed: llc swaps the operands when that gives a shorter encoding.

(macro (scalar-compare opcode w term)
  (instruction {opcode} (operands (?a:{w} ssrc) (?b:{w} ssrc)) (result scc {term}) (mir "{opcode} ?a, ?b")
    (cost {SALU}) (limit literal 1)))

(for (name op) ((EQ_U eq) (LG_U ne) (LT_U ult) (LE_U ule) (LT_I slt) (LE_I sle))
  (scalar-compare S_CMP_{name}32 32 ({op} ?a ?b)))
(scalar-compare S_CMP_EQ_U64 64 (eq ?a ?b))
(scalar-compare S_CMP_LG_U64 64 (ne ?a ?b))
(scalar-compare S_BITCMP0_B32 32 (eq (and (lshr ?a ?b) 1) 0))
(scalar-compare S_BITCMP1_B32 32 (ne (and (lshr ?a ?b) 1) 0))

(for (name op) ((EQ_U eq) (NE_U ne) (LT_U ult) (LE_U ule) (LT_I slt) (LE_I sle))
  (for (w suffix source fields cost)
       ((16 {T16} isrc16 {OP_SEL} {VALU}) (32 "" vsrc "" {VALU}) (64 "" vsrc "" {HALF_RATE}))
    (valu-masking V_CMP_{name}{w} V_CMP_{name}{w}{suffix}_e64 (operands (?a:{w} {source}) (?b:{w} {source}))
      "?a, ?b{fields}" (result maskz ({op} ?a ?b)) (cost {cost}))))

(for (name op) ({FLOAT_COMPARISONS})
  (for (w type source place fields cost) ({F16} {F32} {F64})
    (valu-masking V_CMP_{name}_F{w} "nofpexcept V_CMP_{name}_{type}_e64" (operands (?a:{w} {source}) (?b:{w} {source}))
      (pick (= {w} 16) "?a, ?b, 0{OP_SEL}, implicit $mode" "?a, ?b, 0, implicit $mode")
      (result maskz ({op} ?a ?b)) (cost {cost}))))

(for (w cost) ((unless gfx11-plus (16 {VALU})) (32 {VALU}) (64 {QUARTER_RATE}))
  (valu-masking V_CMP_CLASS_F{w} V_CMP_CLASS_F{w}_e64 (operands (?a:{w} fsrc) (?classes:32 vsrc)) "?a, ?classes"
    (result maskz (fclass ?a ?classes)) (cost {cost})))
(when fake16
  (valu-masking V_CMP_CLASS_F16 V_CMP_CLASS_F16_fake16_e64 (operands (?a:16 fsrc) (?classes:32 vsrc0)) "?a, ?classes"
    (result maskz (fclass ?a ?classes))))
(when true16
  (valu-masking V_CMP_CLASS_F16 V_CMP_CLASS_F16_t16_e64 (operands (?a:16 fsrc16) (?classes:16 isrc16)) "?a, ?classes, 0"
    (result maskz (amdgcn.class.half ?a ?classes))))
