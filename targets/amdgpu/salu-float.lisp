(version 1)

;;; The scalar unit's float instructions. They have no source modifiers and no doubles.

(macro (salu-float opcode operands text term)
  (instruction {opcode} {operands} (result s {term}) (mir "nofpexcept {opcode} {text}, implicit $mode")
    (cost {SALU}) (limit literal 1)))
(macro (scalar-float-compare opcode w term)
  (instruction {opcode} (operands (?a:{w} ssrc) (?b:{w} ssrc)) (result scc {term})
    (mir "nofpexcept {opcode} ?a, ?b, implicit $mode") (cost {SALU}) (limit literal 1)))

;; Each row: the opcode's predicate, and the operator. U and those that start with N are true for a NaN.
(define FLOAT_COMPARISONS
  (EQ foeq) (LG fone) (LT folt) (LE fole) (O ford) (U funo) (NLG fueq) (NEQ fune) (NGE fult) (NGT fule))

(when salu-float
  (operand scalar-float (?x "0, ?x" s) ((fneg ?x) "1, ?x" s) ((fabs ?x) "2, ?x" s))
  (for w (16 32)
    (for (name term) ((ADD (fadd ?a ?b)) (SUB (fadd ?a (fneg ?b))) (MUL (fmul ?a ?b))
                      (MIN (amdgcn.fmin ?a ?b)) (MAX (amdgcn.fmax ?a ?b)))
      (salu-float S_{name}_F{w} (operands (?a:{w} ssrc) (?b:{w} ssrc)) "?a, ?b" {term}))
    (for (name op) ((when gfx12-plus (MINIMUM fminimum) (MAXIMUM fmaximum)))
      (salu S_{name}_F{w} (operands (?a:{w} ssrc) (?b:{w} ssrc)) "?a, ?b" ({op} ?a ?b)))
    (for (name op) ((FLOOR ffloor) (CEIL fceil) (TRUNC ftrunc) (RNDNE frint))
      (salu-float S_{name}_F{w} (operands (?a:{w} ssrc)) "?a" ({op} ?a)))
    (salu-float S_FMAC_F{w} (operands (?a:{w} ssrc) (?b:{w} ssrc) (?c:{w} s)) "?a, ?b, ?c" (fma ?a ?b ?c))
    (for (name op) ({FLOAT_COMPARISONS})
      (scalar-float-compare S_CMP_{name}_F{w} {w} ({op} ?a ?b)))

    ;; These run on the vector unit, but read and write SGPRs.
    (for (name op) ((when gfx12-plus (RCP rcp) (RSQ rsq) (SQRT sqrt) (EXP exp2) (LOG log2)))
      (instruction V_S_{name}_F{w} (operands (?a:{w} scalar-float)) (result s (amdgcn.{op} ?a)) (cost {TRANSCENDENTAL})
        (mir "nofpexcept V_S_{name}_F{w}_e64 ?a, 0, 0, implicit $mode, implicit $exec"))))

  (salu-float S_FMAAK_F32 (operands (?a:32 ssrc) (?b:32 ssrc) (#k:32 literal)) "?a, ?b, #k" (fma ?a ?b #k))
  (for (name from term) ((F32_F16 16 (fpext:32 ?a)) (HI_F32_F16 32 (fpext:32 (hi ?a))) (F16_F32 32 (fptrunc:16 ?a))
                         (F32_I32 32 (sitofp:32 ?a)) (F32_U32 32 (uitofp:32 ?a))
                         (I32_F32 32 (fptosi.sat:32 ?a)) (U32_F32 32 (fptoui.sat:32 ?a)))
    (salu-float S_CVT_{name} (operands (?a:{from} ssrc)) "?a" {term})))
