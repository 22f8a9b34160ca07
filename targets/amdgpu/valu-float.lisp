(version 1)

;;; The vector unit's float arithmetic. In the MIR, the clamp and omod fields follow the sources.

(for (w type source place fields cost) ({F16} {F32} {F64})
  (for (name renamed term) ((ADD ADD_F64_pseudo (fadd ?a ?b)) (MUL MUL_F64_pseudo (fmul ?a ?b))
                            (MIN MIN_NUM_F64 (amdgcn.fmin ?a ?b)) (MAX MAX_NUM_F64 (amdgcn.fmax ?a ?b))
                            (unless (= {w} 64) (SUB "" (fadd ?a (fneg ?b)))))
    (valu-float V_{name}_F{w} (pick (and gfx12-plus (= {w} 64)) V_{renamed}_e64 V_{name}_{type}_e64)
      (operands (?a:{w} {source}) (?b:{w} {source})) "?a, ?b, {fields}" (result {place} {term}) (cost {cost}))
    (when (= {w} 32) (with-literal V_{name}_F32 ", implicit $mode" {term})))

  (for (name op) ((FLOOR ffloor) (CEIL fceil) (TRUNC ftrunc) (RNDNE frint) (FRACT amdgcn.fract) (FREXP_MANT frexp.mant))
    (valu-float V_{name}_F{w} V_{name}_{type}_e64 (operands (?a:{w} {source})) "?a, {fields}"
      (result {place} ({op} ?a)) (cost {cost})))

  (for (name op) ((RCP rcp) (RSQ rsq) (SQRT sqrt) (unless (= {w} 64) (EXP exp2) (LOG log2) (SIN sin) (COS cos)))
    (valu-float V_{name}_F{w} V_{name}_{type}_e64 (operands (?a:{w} {source})) "?a, {fields}"
      (result {place} (amdgcn.{op} ?a)) (cost {TRANSCENDENTAL}))))

(valu-float V_RCP_IFLAG_F32 V_RCP_IFLAG_F32_e64 (operands (?a:32 fsrc)) "?a, 0, 0"
  (result v (amdgcn.rcp.iflag ?a)) (cost {TRANSCENDENTAL}))

;; A VOP3 instruction with three float sources of width `w`, each of the operand kind `source`.
(macro (three-floats name opcode w source place fields term cost clauses...)
  (instruction {name} (operands (?a:{w} {source}) (?b:{w} {source}) (?c:{w} {source})) (result {place} {term})
    (mir "nofpexcept {opcode}_e64 ?a, ?b, ?c, {fields}, implicit $mode, implicit $exec")
    (cost {cost}) {VALU_LIMITS} {clauses...}))

;; llc folds a constant addend into a 32-bit fma as a literal, even if a factor is a literal already, and two
;; literals are illegal. So an fma with both is a separate instruction, whose factors cannot be literals.
(define ONE_LITERAL (when gfx10-plus (if (not (and (constant ?c) (or (constant ?a) (constant ?b)))))))
(when gfx10-plus
  (operand factor (?x "0, ?x" inline v s) ((fneg ?x) "1, ?x" v s (cost 1)) ((fabs ?x) "2, ?x" v s (cost 1)))
  (valu-float V_FMA_F32.constants V_FMA_F32_e64 (operands (?a:32 factor) (#b:32 factor) (#c:32 fsrc)) "?a, #b, #c, 0, 0"
    (result v (fma ?a #b #c)) (cost {VOP3})))

(for (name term) ((FMA (fma ?a ?b ?c)) (DIV_FIXUP (amdgcn.div.fixup ?a ?b ?c)))
  (three-floats V_{name}_F16 V_{name}_F16_gfx9{T16} 16 fsrc16-either {V16_OP_SEL} "0, 0, 0" {term} {VOP3})
  (three-floats V_{name}_F32 V_{name}_F32 32 fsrc v "0, 0" {term} {VOP3} (when (= {name} FMA) {ONE_LITERAL}))
  (three-floats V_{name}_F64 V_{name}_F64 64 fsrc v "0, 0" {term} {QUARTER_RATE}))

(for (name term) ((MIN3 (amdgcn.fmin (amdgcn.fmin ?a ?b) ?c))
                  (MAX3 (amdgcn.fmax (amdgcn.fmax ?a ?b) ?c))
                  (MED3 (amdgcn.fmed3 ?a ?b ?c))
                  (when gfx11-plus (MINMAX (amdgcn.fmax (amdgcn.fmin ?a ?b) ?c))
                                   (MAXMIN (amdgcn.fmin (amdgcn.fmax ?a ?b) ?c))))
  (three-floats V_{name}_F16 V_{name}_F16{T16} 16 fsrc16-either {V16_OP_SEL} "0, 0, 0" {term} {VOP3})
  (three-floats V_{name}_F32 V_{name}_F32 32 fsrc v "0, 0" {term} {VOP3}))

;; IEEE 754's minimum and maximum: a NaN operand gives a NaN. They do not read the mode register.
(when gfx12-plus
  (for (w type source fields) ((16 F16{T16} fsrc16-either "0, 0, 0") (32 F32 fsrc "0, 0") (64 F64 fsrc "0, 0"))
    (for (name op other-name other) ((MINIMUM fminimum MAXIMUM fmaximum) (MAXIMUM fmaximum MINIMUM fminimum))
      (valu-named V_{name}_F{w} V_{name}_{type}_e64 (operands (?a:{w} {source}) (?b:{w} {source})) "?a, ?b, {fields}"
        (result v ({op} ?a ?b)) (cost (pick (= {w} 64) {QUARTER_RATE} {VOP3})))
      (for (opcode outer) ((unless (= {w} 64) ({name}3 {op}) ({name}{other-name} {other})))
        (valu-named V_{opcode}_F{w} V_{opcode}_{type}_e64
          (operands (?a:{w} {source}) (?b:{w} {source}) (?c:{w} {source}))
          "?a, ?b, ?c, {fields}" (result v ({outer} ({op} ?a ?b) ?c)) (cost {VOP3}))))))

;; The 4-byte forms of fma. FMAC overwrites its addend; llc turns it back into FMA if the addend is still live.
(operand plain-float (?x "0, ?x" inline v s {FLOAT_LITERAL}))
(for w ((when fused 32) (when fmac-f64 64))
  (valu-float V_FMAC_F{w} V_FMAC_F{w}_e64 (operands (?a:{w} plain-float) (?b:{w} plain-float) (?c:{w} v0))
    "?a, ?b, ?c, 0, 0" (result v (fma ?a ?b ?c)) {ONE_LITERAL}))
(when fmaak-fmamk
  (valu-float V_FMAAK_F32 V_FMAAK_F32 (operands (?a:32 unmodified) (?b:32 v) (#k:32 literal)) "?a, ?b, #k"
    (result v (fma ?a ?b #k)))
  (valu-float V_FMAMK_F32 V_FMAMK_F32 (operands (?a:32 v) (#k:32 literal) (?c:32 v)) "?a, #k, ?c"
    (result v (fma ?a #k ?c))))

;; An instruction that also writes a mask has no room for `abs`.
(operand negatable (?x "0, ?x" inline v s {FLOAT_LITERAL}) ((fneg ?x) "1, ?x" v s (cost 1)))

(valu-float V_LDEXP_F16 V_LDEXP_F16{T16}_e64 (operands (?a:16 fsrc16) (?n:16 isrc16-0)) "?a, ?n, 0, 0{OP_SEL}"
  (result {V16} (fldexp ?a ?n)))
(for (w cost) ((32 {VOP3}) (64 {QUARTER_RATE}))
  (valu-float V_LDEXP_F{w} V_LDEXP_F{w}_e64 (operands (?a:{w} fsrc) (?n:32 vsrc0)) "?a, ?n, 0, 0"
    (result v (fldexp ?a ?n)) (cost {cost}))

  ;; The value to scale must be the same register as the denominator or the numerator.
  (valu-float V_DIV_SCALE_F{w}.denominator V_DIV_SCALE_F{w}_e64 (operands (?d:{w} negatable) (?n:{w} negatable))
    "?d, ?d, ?n, 0, 0" (result v (amdgcn.div.scale.denominator ?d ?n)) (result mask (undef:1)) (cost {cost}))
  (valu-masking V_DIV_SCALE_F{w}.numerator "nofpexcept V_DIV_SCALE_F{w}_e64"
    (operands (?d:{w} negatable) (?n:{w} negatable)) "?n, ?d, ?n, 0, 0, implicit $mode"
    (result v (amdgcn.div.scale.numerator ?d ?n)) (result mask (amdgcn.div.scale.flag ?d ?n)) (cost {cost}))
  (instruction V_DIV_FMAS_F{w} (operands (?a:{w} fsrc) (?b:{w} fsrc) (?c:{w} fsrc) (?flag mask))
    (result v (amdgcn.div.fmas ?a ?b ?c ?flag)) (cost {cost}) (limit bus 1)
    (mir "{VCC} = COPY ?flag"
         "nofpexcept V_DIV_FMAS_F{w}_e64 ?a, ?b, ?c, 0, 0, implicit $mode, implicit $vcc, implicit $exec")))

(valu-float V_TRIG_PREOP_F64 V_TRIG_PREOP_F64_e64 (operands (?a:64 fsrc) (?n:32 vsrc0)) "?a, ?n, 0, 0"
  (result v (amdgcn.trig.preop ?a ?n)) (cost {QUARTER_RATE}))

;; The Newton steps of a 32-bit division. Their remainders may be denormal, so the sequence turns denormals on with
;; the instruction `on`, and restores the mode with `off`. It is one declaration so that nothing comes in between.
(macro (refining name on off clauses...)
  (instruction {name} (operands (?n:32 v) (?d:32 v) (?estimate:32 v) (?flag mask))
    (temporaries ?error ?r ?first ?rest ?q ?last)
    (result v (amdgcn.div.refine ?n ?d ?estimate ?flag)) (cost 150) {clauses...}
    (mir "{on}, implicit-def $mode, implicit $mode"
         (for (result opcode sources)
              ((?error FMA "1, ?d, 0, ?estimate, 0, 1065353216") (?r FMA "0, ?error, 0, ?estimate, 0, ?estimate")
               (?first MUL "0, ?n, 0, ?r") (?rest FMA "1, ?d, 0, ?first, 0, ?n")
               (?q FMA "0, ?rest, 0, ?r, 0, ?first") (?last FMA "1, ?d, 0, ?q, 0, ?n"))
           "{result}:vgpr_32 = nofpexcept V_{opcode}_F32_e64 {sources}, 0, 0, implicit $mode, implicit $exec")
         "{off}, implicit-def $mode, implicit $mode"
         "{VCC} = COPY ?flag"
         "nofpexcept V_DIV_FMAS_F32_e64 0, ?last, 0, ?r, 0, ?q, 0, 0, implicit $mode, implicit $vcc, implicit $exec")))
;; 2305 is hwreg(MODE, 4, 2): the two bits that control 32-bit denormals.
(define KEEP_DENORMALS "S_SETREG_IMM32_B32_mode 3, 2305")
(unless gfx10-plus
  (refining V_DIV_REFINE_F32 {KEEP_DENORMALS} "S_SETREG_IMM32_B32_mode 0, 2305" (if (not (mode f32-denormals)))))
(when gfx10-plus
  (refining V_DIV_REFINE_F32 "S_DENORM_MODE 15" "S_DENORM_MODE 12"
    (if (not (mode f32-denormals)) (mode f64-f16-denormals)))
  (refining V_DIV_REFINE_F32.all-flushed "S_DENORM_MODE 3" "S_DENORM_MODE 0"
    (if (not (mode f32-denormals)) (not (mode f64-f16-denormals)))))
(refining V_DIV_REFINE_F32.any-mode {KEEP_DENORMALS} "S_SETREG_B32_mode ?saved, 2305"
  (temporaries ?saved) (mir "?saved:{SGPR32} = S_GETREG_B32 2305, implicit $mode") (cost 180))
