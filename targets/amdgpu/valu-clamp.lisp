(version 1)

;;; Float instructions with the clamp bit set, which limits the result to [0, 1].

;; max(x, x) with the clamp bit is a plain clamp. llc would fold it into the instruction that defines x, even one of
;; another width, and even if only one operand has a modifier. Leaving out `nofpexcept` stops that.
(for (w opcode source place fields) ((16 F16{T16} fsrc16 {V16} "1, 0{OP_SEL}") (32 F32 fsrc v "1, 0")
                                     (64 (pick gfx12-plus NUM_F64 F64) fsrc v "1, 0"))
  (valu-named V_MAX_F{w}.clamp V_MAX_{opcode}_e64 (operands (?a:{w} {source}) (?b:{w} {source}))
    "?a, ?b, {fields}, implicit $mode" (result {place} (amdgcn.clamp (amdgcn.fmax ?a ?b)))
    (cost (pick (= {w} 64) {QUARTER_RATE} {VOP3}))))
(valu-named V_PK_MAX_F16.clamp V_PK_MAX_F16 (operands (?a:32 packed-float) (?b:32 packed-float))
  "?a, ?b, 1, 0, 0, 0, 0, implicit $mode" (result v (packed.clamp (packed.fmax ?a ?b))) (cost {VOP3}))

;; The simulator does not read the declarations below. It applies the clamp bit to the plain instruction, and so
;; checks them independently.
(macro (clamping name opcode operands sources fields place term cost)
  (unless simulation
    (instruction {name}.clamp {operands} (result {place} (amdgcn.clamp {term}))
      (mir "nofpexcept {opcode}_e64 {sources}, 1, {fields}, implicit $mode, implicit $exec")
      (cost {cost}) {VALU_LIMITS})))

(for (w type source place fields cost)
     ((16 F16{T16} fsrc16 {V16} "0{OP_SEL}" {VOP3}) (32 F32 fsrc v "0" {VOP3}) (64 F64 fsrc v "0" {QUARTER_RATE}))
  (for (name op) ((ADD fadd) (MUL fmul))
    (clamping V_{name}_F{w} (pick (and gfx12-plus (= {w} 64)) V_{name}_F64_pseudo V_{name}_{type})
      (operands (?a:{w} {source}) (?b:{w} {source})) "?a, ?b" {fields} {place} ({op} ?a ?b) {cost}))
  (for (name op) ((FLOOR ffloor) (CEIL fceil) (TRUNC ftrunc) (RNDNE frint) (FRACT amdgcn.fract))
    (clamping V_{name}_F{w} V_{name}_{type} (operands (?a:{w} {source})) "?a" {fields} {place} ({op} ?a) {cost}))
  (for (name op) ((unless (= {w} 64) (RCP rcp) (RSQ rsq) (SQRT sqrt) (EXP exp2) (LOG log2) (SIN sin) (COS cos)))
    (clamping V_{name}_F{w} V_{name}_{type} (operands (?a:{w} {source})) "?a" {fields} {place} (amdgcn.{op} ?a) 61)))

(for (w opcode source place fields cost)
     ((16 F16_gfx9{T16} fsrc16-either {V16_OP_SEL} "0, 0" {VOP3}) (32 F32 fsrc v "0" {VOP3})
      (64 F64 fsrc v "0" {QUARTER_RATE}))
  (clamping V_FMA_F{w} V_FMA_{opcode} (operands (?a:{w} {source}) (?b:{w} {source}) (?c:{w} {source})) "?a, ?b, ?c"
    {fields} {place} (fma ?a ?b ?c) {cost}))
(clamping V_LDEXP_F32 V_LDEXP_F32 (operands (?a:32 fsrc) (?n:32 vsrc0)) "?a, ?n" "0" v (fldexp ?a ?n) {VOP3})

(for (name suffix op from source place fields)
     ((V_CVT_F32_F16 {T16} fpext:32 16 fsrc16 v "0{OP_SEL}") (V_CVT_F16_F32 {T16} fptrunc:16 32 fsrc {V16} "0{OP_SEL}"))
  (clamping {name} {name}{suffix} (operands (?a:{from} {source})) "?a" {fields} {place} ({op} ?a) {VOP3}))

(for (name operands sources term)
     ((unless simulation
        (for (name op) ((ADD fadd) (MUL fmul))
          ({name} (operands (?a:32 packed-float) (?b:32 packed-float)) "?a, ?b" (packed.{op} ?a ?b)))
        (FMA (operands (?a:32 packed-float) (?b:32 packed-float) (?c:32 packed-float))
          "?a, ?b, ?c" (packed.fma ?a ?b ?c))))
  (valu-float V_PK_{name}_F16.clamp V_PK_{name}_F16 {operands} "{sources}, 1, 0, 0, 0, 0"
    (result v (packed.clamp {term})) (cost {VOP3})))
