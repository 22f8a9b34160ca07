(version 1)

;;; Conversions. To an integer they truncate, saturate, and give 0 for a NaN.

(define FIELDS16 "0, 0{OP_SEL}")

(for (name suffix op from source place fields cost)
     ((V_CVT_F32_F16 {T16} fpext:32 16 fsrc16 v {FIELDS16} {VALU})
      (V_CVT_F16_F32 {T16} fptrunc:16 32 fsrc {V16} {FIELDS16} {VALU})
      (V_CVT_F64_F32 "" fpext:64 32 fsrc v "0, 0" {QUARTER_RATE})
      (V_CVT_F32_F64 "" fptrunc:32 64 fsrc v "0, 0" {QUARTER_RATE})
      (V_FREXP_EXP_I16_F16 {T16} frexp.exp:16 16 fsrc16 {V16} {FIELDS16} {VALU})
      (V_FREXP_EXP_I32_F32 "" frexp.exp:32 32 fsrc v "0" {VALU})
      (V_FREXP_EXP_I32_F64 "" frexp.exp:32 64 fsrc v "0, 0" {QUARTER_RATE})
      (for (sign to-float to-integer) ((I sitofp fptosi.sat) (U uitofp fptoui.sat))
        (V_CVT_F16_{sign}16 {T16} {to-float}:16 16 isrc16 {V16} {FIELDS16} {VALU})
        (V_CVT_F32_{sign}32 "" {to-float}:32 32 vsrc v "0, 0" {VALU})
        (V_CVT_F64_{sign}32 "" {to-float}:64 32 vsrc v "0, 0" {QUARTER_RATE})
        (V_CVT_{sign}16_F16 {T16} {to-integer}:16 16 fsrc16 {V16} {FIELDS16} {VALU})
        (V_CVT_{sign}32_F32 "" {to-integer}:32 32 fsrc v "0, 0" {VALU})
        (V_CVT_{sign}32_F64 "" {to-integer}:32 64 fsrc v "0, 0" {QUARTER_RATE})))
  (valu-float {name} {name}{suffix}_e64 (operands (?a:{from} {source})) "?a, {fields}"
    (result {place} ({op} ?a)) (cost {cost})))

(for (sign op) ((when gfx11-plus (I amdgcn.fptosi.half) (U amdgcn.fptoui.half)))
  (valu-float V_CVT_PK_{sign}16_F32 V_CVT_PK_{sign}16_F32_e64 (operands (?a:32 fsrc) (?b:32 fsrc)) "?a, ?b, 0"
    (result v (concat ({op} ?a) ({op} ?b))) (cost {VOP3})))

(valu-float V_CVT_FLR_I32_F32 V_CVT_FLR_I32_F32_e64 (operands (?a:32 fsrc))
  "?a, 0" (result v (amdgcn.floor-to-integer ?a)))

;; llc sets the rounding mode around these pseudos. `way` is LLVM's number for the mode, and `field` the hardware's.
(define ROUND_FORM (pick true16 _t16_e64 (pick fake16 _fake16_e32 "")))
(for (way field) ((0 3) (2 1) (3 2))
  (valu-named FPTRUNC_ROUND_F32_F64.{way} FPTRUNC_ROUND_F32_F64_PSEUDO (operands (?a:64 v))
    "?a, {field}, implicit $mode" (result v (fptrunc.round:32 ?a {way})) (cost 48))
  (valu-named FPTRUNC_ROUND_F16_F32.{way} FPTRUNC_ROUND_F16_F32_PSEUDO{ROUND_FORM} (operands (?a:32 (pick true16 v0 v)))
    (pick true16 "?a, 0, 0, 0, {field}, implicit $mode" "?a, {field}, implicit $mode")
    (result {V16_OP_SEL} (fptrunc.round:16 ?a {way})) (cost 48)))

(for (n byte) ((0 (and ?a 255)) (1 (and (lshr ?a 8) 255)) (2 (and (lshr ?a 16) 255)) (3 (lshr ?a 24)))
  (valu V_CVT_F32_UBYTE{n} {V1} "?a, 0, 0" (uitofp:32 {byte})))

;; V_PACK_B32_F16 is not a plain move: like arithmetic, it may flush a denormal or quiet a signalling NaN.
(macro (packed-half x) (select (fclass {x} 2) {x} (fcanonicalize {x})))
(unless true16
  (valu-float V_PACK_B32_F16 V_PACK_B32_F16{T16}_e64 (operands (?a:16 fsrc16-either) (?b:16 fsrc16-either))
    "?a, ?b, 0, 0" (result v (concat (packed-half ?a) (packed-half ?b))) (cost {VOP3})))

(when bf16-cvt-insts
  (valu V_CVT_PK_BF16_F32 (operands (?a:32 fsrc) (?b:32 fsrc)) "?a, ?b, 0, 0" (concat (bf16.round ?a) (bf16.round ?b))
    (cost {VOP3})))
(when gfx950-insts
  (valu V_CVT_PK_F16_F32 (operands (?a:32 fsrc) (?b:32 fsrc)) "?a, ?b, 0, 0" (concat (fptrunc:16 ?a) (fptrunc:16 ?b))
    (cost {VOP3})))
