(version 1)

;;; Strict floating point. These keep their order, raise their exceptions, and round as the mode says, so no rule may
;;; rewrite them.

(define T16 (pick true16 _t16 (pick fake16 _fake16 "")))
(define OP_SEL (pick true16 ", 0" ""))
(define PSEUDO (pick gfx12-plus _pseudo ""))
(define HALF (pick true16 h v))

;; Each row: the width, the location, the opcode's suffix, and the fields after the sources.
(define STRICT_HALF (16 {HALF} F16{T16} "0, 0{OP_SEL}"))
(define STRICT_FLOAT (32 v F32 "0, 0"))
(macro (strict source operands result opcode text)
  (direct G_STRICT_{source} {operands} (results {result}) (mir "V_{opcode}_e64 {text}, {MODE_AND_EXEC}")))

(for (w in type fields) ({STRICT_HALF} {STRICT_FLOAT} (64 v F64 "0, 0"))
  (for (source name second) ((FADD ADD 0) (FSUB ADD 1) (FMUL MUL 0))
    (for form ((pick (= {w} 64) {PSEUDO} ""))
      (strict {source} (operands (?x:each-{w} {in}) (?y:each-{w} {in})) (each-{w} {in})
        {name}_{type}{form} "0, ?x, {second}, ?y, {fields}")))
  (for (source name) ((FFLOOR FLOOR) (FCEIL CEIL) (INTRINSIC_TRUNC TRUNC) (INTRINSIC_ROUNDEVEN RNDNE)
                      (when (= {w} 16) (FSQRT SQRT) (FEXP2 EXP) (FLOG2 LOG)))
    (strict {source} (operands (?x:each-{w} {in})) (each-{w} {in}) {name}_{type} "0, ?x, {fields}")))

(for (w in type fields) ((16 {HALF} F16_gfx9{T16} "0, 0, 0") {STRICT_FLOAT} (64 v F64 "0, 0"))
  (strict FMA (operands (?x:each-{w} {in}) (?y:each-{w} {in}) (?z:each-{w} {in})) (each-{w} {in})
    FMA_{type} "0, ?x, 0, ?y, 0, ?z, {fields}"))

(for w (32 64)
  (strict FLDEXP (operands (?x:each-{w} v) (?n:each-32 v)) (each-{w} v) LDEXP_F{w} "0, ?x, 0, ?n, 0, 0")
  (for (sign letter) ((S I) (U U))
    (strict {sign}ITOFP (operands (?x:each-32 v)) (each-{w} v) CVT_F{w}_{letter}32 "?x, 0, 0")
    (strict FPTO{sign}I (operands (?x:each-{w} v)) (each-32 v) CVT_{letter}32_F{w} "0, ?x, 0, 0")))
(strict FLDEXP (operands (?x:each-16 {HALF}) (?n:each-16 {HALF})) (each-16 {HALF})
  LDEXP_F16{T16} "0, ?x, 0, ?n, 0, 0{OP_SEL}")
(direct G_STRICT_FLDEXP (operands (?x:each-16 {HALF}) (?n:each-32 v)) (results (each-16 {HALF}))
  (mir "?least:sreg_32 = S_MOV_B32 -64" "?short:vgpr_32 = V_MED3_I32_e64 ?n, ?least, 64, {EXEC}"
       (for short ((pick true16 ?short.lo16 ?short))
         "V_LDEXP_F16{T16}_e64 0, ?x, 0, {short}, 0, 0{OP_SEL}, {MODE_AND_EXEC}")))

(define WIDEN_HALF "V_CVT_F32_F16{T16}_e64 0, ?x, 0, 0{OP_SEL}, {MODE_AND_EXEC}")
(direct G_STRICT_FPEXT (operands (?x:each-16 {HALF})) (results (each-32 v)) (mir {WIDEN_HALF}))
(direct G_STRICT_FPEXT (operands (?x:each-16 {HALF})) (results (each-64 v))
  (mir "?float:vgpr_32 = {WIDEN_HALF}" "V_CVT_F64_F32_e64 0, ?float, 0, 0, {MODE_AND_EXEC}"))
(strict FPEXT (operands (?x:each-32 v)) (each-64 v) CVT_F64_F32 "0, ?x, 0, 0")
(strict FPTRUNC (operands (?x:each-64 v)) (each-32 v) CVT_F32_F64 "0, ?x, 0, 0")
(strict FPTRUNC (operands (?x:each-32 v)) (each-16 {HALF}) CVT_F16_F32{T16} "0, ?x, 0, 0{OP_SEL}")
