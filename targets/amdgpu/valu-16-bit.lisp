(version 1)

;;; The vector unit's 16-bit integer instructions.

(define H2 (operands (?a:16 isrc16) (?b:16 isrc16)))
;; `opcode` gets the processor's suffix for 16-bit opcodes, and an op_sel field if that comes with one.
(macro (valu16 name opcode operands text term clauses...)
  (instruction {name} {operands} (result {V16} {term}) (mir "{opcode}{T16}_e64 {text}{OP_SEL}, implicit $exec")
    (cost {VALU}) {VALU_LIMITS} {clauses...}))

;; For an opcode that always has op_sel, so that each source can be either half of its register.
(macro (valu16-with-op-sel name opcode operands text term clauses...)
  (instruction {name} {operands} (result {V16_OP_SEL} {term}) (mir "{opcode}_e64 {text}, 0, implicit $exec")
    (cost {VOP3}) {VALU_LIMITS} {clauses...}))
(define H2_EITHER (operands (?a:16 isrc16-either) (?b:16 isrc16-either)))
(define H3_EITHER (operands (?a:16 isrc16-either) (?b:16 isrc16-either) (?c:16 isrc16-either)))

(for (name op saturating) ((ADD add uaddsat) (SUB sub usubsat))
  (for (variant clamp term cost) (("" 0 ({op} ?a ?b) {VALU}) (.clamp 1 ({saturating} ?a ?b) {VOP3}))
    (pick gfx10-plus
      (valu16-with-op-sel V_{name}_U16{variant} V_{name}_NC_U16{T16} {H2_EITHER} "?a, ?b, {clamp}" {term} (cost {cost}))
      (valu16 V_{name}_U16{variant} V_{name}_U16 {H2} "?a, ?b, {clamp}" {term} (cost {cost})))))
(for (opcode op) ((V_ADD_I16 saddsat) (V_SUB_I16 ssubsat))
  (valu16-with-op-sel {opcode}.clamp {opcode}{T16} {H2_EITHER} "?a, ?b, 1" ({op} ?a ?b)))

(for (opcode op sources)
     ((for (opcode op) ((V_MUL_LO_U16 mul) (V_MIN_I16 smin) (V_MAX_I16 smax) (V_MIN_U16 umin) (V_MAX_U16 umax)
                        (when true16 (V_AND_B16 and) (V_OR_B16 or) (V_XOR_B16 xor)))
        ({opcode} {op} "?a, ?b"))
      (V_LSHLREV_B16 shl "?b, ?a") (V_LSHRREV_B16 lshr "?b, ?a") (V_ASHRREV_I16 ashr "?b, ?a"))
  ;; gfx10 has these only in the 8-byte encoding, with an op_sel field.
  (pick gfx10-only
    (valu16-with-op-sel {opcode} {opcode}_opsel {H2_EITHER} "{sources}, 0" ({op} ?a ?b) (cost {VALU}))
    (valu16 {opcode} {opcode} {H2} {sources} ({op} ?a ?b))))

(pick gfx10-plus
  (valu16-with-op-sel V_MAD_U16 V_MAD_U16_gfx9{T16} {H3_EITHER} "?a, ?b, ?c, 0" (add (mul ?a ?b) ?c))
  (valu16 V_MAD_U16 V_MAD_U16 (operands (?a:16 isrc16) (?b:16 isrc16) (?c:16 isrc16)) "?a, ?b, ?c, 0"
    (add (mul ?a ?b) ?c) (cost {VOP3})))
(for (type min max product) ((I smin smax smul16) (U umin umax umul16))
  (for (name term) ((MIN3 ({min} ({min} ?a ?b) ?c))
                    (MAX3 ({max} ({max} ?a ?b) ?c))
                    (MED3 ({max} ({min} ?a ?b) ({min} ({max} ?a ?b) ?c))))
    (valu16-with-op-sel V_{name}_{type}16 V_{name}_{type}16{T16} {H3_EITHER} "?a, ?b, ?c, 0" {term}))
  (valu-named V_MAD_{type}32_{type}16 V_MAD_{type}32_{type}16{T16}_e64 {H2_EITHER} "?a, ?b, ?c, 0, 0"
    (operands (?c:32 vsrc0)) (result v (add (amdgcn.{product} ?a ?b) ?c)) (cost {VOP3})))

(when true16
  (operand select16
    (?x "0, ?x" small h s literal)
    (for (term bits) (((fneg ?x) 1) ((fabs ?x) 2) ((fneg (fabs ?x)) 3)) ({term} "{bits}, ?x" h (cost 1))))
  (valu16 V_CNDMASK_B16 V_CNDMASK_B16 (operands (?no:16 select16) (?yes:16 select16) (?c mask)) "?no, ?yes, ?c"
    (select ?c ?yes ?no) (cost 15)))
