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

;;; Before gfx10, only the 4-byte form takes a literal. That comes first, and the result is in VCC. Where VCC is taken,
;;; llc adds a move. So the cost includes half of one, and a constant that several comparisons share gets a register.

(macro (literal-compare name opcode w kind mode term cost)
  (instruction {name}.literal (operands (?a:{w} {kind}) (?b:{w} v)) (result maskz {term}) (cost {cost})
    (mir "{opcode}_e32 ?a, ?b, implicit-def $vcc{mode}, implicit $exec, implicit $exec_lo" "COPY $vcc")))

(unless (or gfx10-plus simulation)
  (for (name term) ((EQ_U (eq ?a ?b)) (NE_U (ne ?a ?b)) (LT_U (ult ?a ?b)) (LE_U (ule ?a ?b)) (LT_I (slt ?a ?b))
                    (LE_I (sle ?a ?b)) (GT_U (ult ?b ?a)) (GE_U (ule ?b ?a)) (GT_I (slt ?b ?a)) (GE_I (sle ?b ?a)))
    (for (w cost) ((32 23) (64 (pick full-rate 24 35)))
      (literal-compare V_CMP_{name}{w} V_CMP_{name}{w} {w} literal "" {term} {cost})))
  (for (name term) ((EQ (foeq ?a ?b)) (LG (fone ?a ?b)) (NLG (fueq ?a ?b)) (NEQ (fune ?a ?b))
                    (LT (folt ?a ?b)) (LE (fole ?a ?b)) (NGE (fult ?a ?b)) (NGT (fule ?a ?b))
                    (GT (folt ?b ?a)) (GE (fole ?b ?a)) (NLE (fult ?b ?a)) (NLT (fule ?b ?a)))
    (for (w cost) ((16 23) (32 23) (64 (pick full-rate 24 67)))
      (literal-compare V_CMP_{name}_F{w} "nofpexcept V_CMP_{name}_F{w}" {w} float-literal ", implicit $mode" {term}
        {cost}))))
