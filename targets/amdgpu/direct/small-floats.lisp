(version 1)

;;; Conversions to and from floats of 8, 6 and 4 bits. src/arch/amdgpu/wave/conversions.rs has their meaning.
;;;
;;; An instruction that reads or writes a part of a word chooses it by bits in the modifiers of its sources.

(macro (conversion intrinsic operands bits text)
  (direct llvm.amdgcn.cvt.{intrinsic} pure {operands} (results ({bits} v))
    (mir "V_CVT_{text}, {MODE_AND_EXEC}")))
(define BYTES (fp8 FP8) (bf8 BF8))
(define HALVES (f16 F16) (bf16 BF16))
;; Each row: the intrinsic's immediate, and the modifiers that it becomes.
(define READ_HALF (0 0) (-1 4))
(define WRITTEN_HALF (0 0) (-1 8))
(define READ_BYTE (0 0 0) (1 4 0) (2 0 4) (3 4 4))
(define WRITTEN_BYTE (0 0 0) (1 0 4) (2 8 0) (3 8 4))

(for (type name) ((when fp8-conversion-insts {BYTES}))
  (for (half first) ({WRITTEN_HALF})
    (for form ((pick gfx12-plus _fake16 ""))
      (conversion pk.{type}.f32 (operands (?x:32 v) (?y:32 v) (?old:32 v) {half}) 32
        "PK_{name}_F32{form}_e64 {first}, ?x, 0, ?y, ?old, 0")))
  (when gfx12-plus
    (conversion f32.{type} (operands (?x:32 v) #byte) 32 "F32_{name}_OP_SEL_e64 ?x, #byte")
    (for (half first) ({READ_HALF})
      (conversion pk.f32.{type} (operands (?x:32 v) {half}) 64 "PK_F32_{name}_fake16_e64 {first}, ?x, 0"))
    (conversion sr.{type}.f32 (operands (?x:32 v) (?seed:32 v) (?old:32 v) #byte) 32
      "SR_{name}_F32_gfx12_e64 0, ?x, 0, ?seed, ?old, #byte"))
  (unless gfx12-plus
    (unless cvt-fp8-vop1-bug (conversion f32.{type} (operands (?x:32 v) 0) 32 "F32_{name}_e32 ?x"))
    (conversion f32.{type} (operands (?x:32 v) #byte) 32 "F32_{name}_sdwa 0, ?x, 0, 0, #byte")
    (conversion pk.f32.{type} (operands (?x:32 v) 0) 64 "PK_F32_{name}_e32 ?x")
    (conversion pk.f32.{type} (operands (?x:32 v) -1) 64 "PK_F32_{name}_sdwa 0, ?x, 0, 0, 5")
    (for (byte first third) ({WRITTEN_BYTE})
      (conversion sr.{type}.f32 (operands (?x:32 v) (?seed:32 v) (?old:32 v) {byte}) 32
        "SR_{name}_F32_e64 {first}, ?x, 0, ?seed, {third}, ?old, 0"))))

;;; These multiply or divide by the power of 2 in the exponent of a float.

(macro (scaled intrinsic operands bits text) (conversion scalef32.{intrinsic} {operands} {bits} "SCALEF32_{text}"))
(define SCALE (?scale:32 v))

(when gfx950-insts
  (for (type name) ({BYTES})
    (for (byte first second) ({READ_BYTE})
      (scaled f32.{type} (operands (?x:32 v) {SCALE} {byte}) 32 "F32_{name}_e64 {first}, ?x, {second}, ?scale, 0")
      (for (half both) ((0 {first}) (-1 (pick (= {first} 0) 8 12)))
        (scaled f16.{type} (operands (?old:32 v) (?x:32 v) {SCALE} {byte} {half}) 32
          "F16_{name}_e64 {both}, ?x, {second}, ?scale, ?old, 0")))
    (for (wide wide-name bits) ((f32 F32 64) (f16 F16 32) (bf16 BF16 32))
      (for (half first) ({READ_HALF})
        (scaled pk.{wide}.{type} (operands (?x:32 v) {SCALE} {half}) {bits}
          "PK_{wide-name}_{name}_e64 {first}, ?x, 0, ?scale, 0"))
      (for (byte first third) ({WRITTEN_BYTE})
        (scaled sr.{type}.{wide} (operands (?old:32 v) (?x v) (?seed:32 v) {SCALE} {byte}) 32
          "SR_{name}_{wide-name}_e64 {first}, ?x, 0, ?seed, {third}, ?scale, ?old, 0")))
    (for (half first) ({WRITTEN_HALF})
      (scaled pk.{type}.f32 (operands (?old:32 v) (?x:32 v) (?y:32 v) {SCALE} {half}) 32
        "PK_{name}_F32_e64 {first}, ?x, 0, ?y, 0, ?scale, ?old, 0")
      (for (wide wide-name) ({HALVES})
        (scaled pk.{type}.{wide} (operands (?old:32 v) (?x:32 v) {SCALE} {half}) 32
          "PK_{name}_{wide-name}_e64 {first}, ?x, 0, ?scale, ?old, 0"))))

  (for (wide name bits) ((f32 F32 64) (f16 F16 32) (bf16 BF16 32))
    (for (byte first second) ({READ_BYTE})
      (scaled pk.{wide}.fp4 (operands (?x:32 v) {SCALE} {byte}) {bits}
        "PK_{name}_FP4_e64 {first}, ?x, {second}, ?scale, 0"))
    ;; LLVM does not tie this result to the old value, and so loses the other bytes. V_PERM_B32 merges them in.
    (for (byte picks) ((0 50462980) (1 50463744) (2 50594048) (3 67240192))
      (direct llvm.amdgcn.cvt.scalef32.sr.pk.fp4.{wide} pure (operands (?old:32 v) (?x v) (?seed:32 v) {SCALE} {byte})
        (results (32 v))
        (mir "?new:vgpr_32 = V_CVT_SCALEF32_SR_PK_FP4_{name}_e64 0, ?x, 0, ?seed, 0, ?scale, ?old, 0, {MODE_AND_EXEC}"
             "?picks:sreg_32 = S_MOV_B32 {picks}"
             "V_PERM_B32_e64 ?new, ?old, ?picks, {EXEC}"))))
  (for (byte first third) ({WRITTEN_BYTE})
    (scaled pk.fp4.f32 (operands (?old:32 v) (?x:32 v) (?y:32 v) {SCALE} {byte}) 32
      "PK_FP4_F32_e64 {first}, ?x, 0, ?y, {third}, ?scale, ?old, 0")
    (for (wide name) ({HALVES})
      (scaled pk.fp4.{wide} (operands (?old:32 v) (?x:32 v) {SCALE} {byte}) 32
        "PK_FP4_{name}_e64 {first}, ?x, 0, ?scale, {third}, ?old, 0")))

  (for (type name) ((fp6 FP6) (bf6 BF6))
    (scaled 2xpk16.{type}.f32 (operands (?x:512 v) (?y:512 v) {SCALE}) 192 "2XPK16_{name}_F32_e64 ?x, ?y, ?scale")
    (for (wide wide-name) ({HALVES})
      (scaled pk32.{type}.{wide} (operands (?x:512 v) {SCALE}) 192 "PK32_{name}_{wide-name}_e64 ?x, ?scale"))
    (for (wide wide-name bits) ((f32 F32 1024) (f16 F16 512) (bf16 BF16 512))
      (scaled pk32.{wide}.{type} (operands (?x:192 v) {SCALE}) {bits} "PK32_{wide-name}_{name}_e64 ?x, ?scale")
      (scaled sr.pk32.{type}.{wide} (operands (?x:{bits} v) (?seed:32 v) {SCALE}) 192
        "SR_PK32_{name}_{wide-name}_e64 ?x, ?seed, ?scale")))

  (for (wide name) ({HALVES})
    (for (half first) ({WRITTEN_HALF})
      (conversion sr.{wide}.f32 (operands (?old:32 v) (?x:32 v) (?seed:32 v) {half}) 32
        "SR_{name}_F32_e64 {first}, ?x, 0, ?seed, ?old, 0"))))
