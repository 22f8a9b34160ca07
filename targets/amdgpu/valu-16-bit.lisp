(version 1)

;;; The vector unit's 16-bit integer instructions.

(define H2 (operands (?a:16 isrc16) (?b:16 isrc16)))
(macro (valu16 name opcode operands text term clauses...)
  (valu-named {name} {opcode}{T16}_e64 {operands} "{text}{OP_SEL}" (result {V16} {term}) {clauses...}))

(define NC (pick gfx10-plus _NC ""))
(for (name op saturating) ((ADD add uaddsat) (SUB sub usubsat))
  (valu16 V_{name}_U16 V_{name}{NC}_U16 {H2} "?a, ?b, 0" ({op} ?a ?b))
  (valu16 V_{name}_U16.clamp V_{name}{NC}_U16 {H2} "?a, ?b, 1" ({saturating} ?a ?b) (cost {VOP3})))
(for (opcode op) ((V_ADD_I16 saddsat) (V_SUB_I16 ssubsat))
  (valu-named {opcode}.clamp {opcode}{T16}_e64 (operands (?a:16 isrc16-0) (?b:16 isrc16-0)) "?a, ?b, 1, 0"
    (result {V16_OP_SEL} ({op} ?a ?b)) (cost {VOP3})))

(for (opcode op) ((V_MUL_LO_U16 mul) (V_MIN_I16 smin) (V_MAX_I16 smax) (V_MIN_U16 umin) (V_MAX_U16 umax)
                  (when true16 (V_AND_B16 and) (V_OR_B16 or) (V_XOR_B16 xor)))
  (valu16 {opcode} {opcode} {H2} "?a, ?b" ({op} ?a ?b)))
(for (opcode op) ((V_LSHLREV_B16 shl) (V_LSHRREV_B16 lshr) (V_ASHRREV_I16 ashr))
  (valu16 {opcode} {opcode} {H2} "?b, ?a" ({op} ?a ?b)))

(valu16 V_MAD_U16 (pick true16 V_MAD_U16_gfx9 V_MAD_U16) (operands (?a:16 isrc16) (?b:16 isrc16) (?c:16 isrc16))
  "?a, ?b, ?c, 0" (add (mul ?a ?b) ?c) (cost {VOP3}))

(when true16
  (operand select16
    (?x "0, ?x" small h s literal)
    (for (term bits) (((fneg ?x) 1) ((fabs ?x) 2) ((fneg (fabs ?x)) 3)) ({term} "{bits}, ?x" h (cost 1))))
  (valu16 V_CNDMASK_B16 V_CNDMASK_B16 (operands (?no:16 select16) (?yes:16 select16) (?c mask)) "?no, ?yes, ?c"
    (select ?c ?yes ?no) (cost {VOP3})))
