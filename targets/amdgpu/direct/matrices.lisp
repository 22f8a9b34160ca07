(version 1)

;;; Matrix multiply-accumulate. The accumulators stay in VGPRs.

(macro (matrix intrinsic operands text)
  (direct {intrinsic} pure divergent {operands} (results (any v)) (mir "{text}, {EXEC}")))
(define SMALL_FLOATS (bf8.bf8 BF8_BF8) (bf8.fp8 BF8_FP8) (fp8.bf8 FP8_BF8) (fp8.fp8 FP8_FP8))

;; Without gfx90a-insts the accumulators must be in AGPRs, which have no location here.
(when (and mai-insts gfx90a-insts)
  ;; A result of more than four registers may not partly overlap its accumulator, so the `_mac` forms tie the two.
  (for (name opcode tied)
       ((for (shape size tied) ((32x32x1 32X32X1 _mac) (16x16x1 16X16X1 _mac) (4x4x1 4X4X1 "")
                                (32x32x2 32X32X2 _mac) (16x16x4 16X16X4 ""))
          (f32.{shape}f32 F32_{size}F32 {tied}))
        (for (shape size tied) ((32x32x4 32X32X4 _mac) (16x16x4 16X16X4 _mac) (4x4x4 4X4X4 "")
                                (32x32x8 32X32X8 _mac) (16x16x16 16X16X16 ""))
          (f32.{shape}f16 F32_{size}F16 {tied}) (f32.{shape}bf16.1k F32_{size}BF16_1K {tied}))
        (i32.32x32x4i8 I32_32X32X4I8 _mac) (i32.16x16x4i8 I32_16X16X4I8 _mac) (i32.4x4x4i8 I32_4X4X4I8 "")
        (when gfx940-insts (i32.32x32x16.i8 I32_32X32X16I8 _mac) (i32.16x16x32.i8 I32_16X16X32I8 ""))
        (when xf32-insts (f32.32x32x4.xf32 F32_32X32X4XF32 _mac) (f32.16x16x8.xf32 F32_16X16X8XF32 ""))
        (f64.16x16x4f64 F64_16X16X4F64 _mac) (f64.4x4x4f64 F64_4X4X4F64 "")
        (for (types names) ((when fp8-insts {SMALL_FLOATS}))
          (f32.32x32x16.{types} F32_32X32X16_{names} _mac) (f32.16x16x32.{types} F32_16X16X32_{names} "")))
    (matrix llvm.amdgcn.mfma.{name} (operands (?a v) (?b v) (?c v) #blocks #block #lanes)
      "V_MFMA_{opcode}{tied}_vgprcd_e64 ?a, ?b, ?c, #blocks, #block, #lanes, implicit $mode")))

;; The same with a sparse first matrix.
(when gfx940-insts
  (for (name opcode)
       ((for (type names) ((f16 F16) (bf16 BF16))
          (f32.16x16x32.{type} F32_16X16X32_{names}) (f32.32x32x16.{type} F32_32X32X16_{names}))
        (i32.16x16x64.i8 I32_16X16X64_I8) (i32.32x32x32.i8 I32_32X32X32_I8)
        (for (types names) ((when fp8-insts {SMALL_FLOATS}))
          (f32.16x16x64.{types} F32_16X16X64_{names}) (f32.32x32x32.{types} F32_32X32X32_{names})))
    (matrix llvm.amdgcn.smfmac.{name} (operands (?a v) (?b v) (?c v) (?index:32 v) #blocks #block)
      "V_SMFMAC_{opcode}_e64 ?a, ?b, ?index, #blocks, #block, ?c, implicit $mode")))

;;; WMMA. A packed source has the modifiers 8. Adding 1 makes its integers signed, and adding 4 picks the high halves.

(define ABC (?a v) (?b v) (?c v))
;; The operands of an integer intrinsic. `first` and `second` say whether each matrix is signed.
(macro (integers first second rest...) (operands {first} (?a v) {second} (?b v) (?c v) {rest...} #clamp))

(when gfx11-only
  (for (type names) ((f16 F16) (bf16 BF16))
    (matrix llvm.amdgcn.wmma.f32.16x16x16.{type} (operands {ABC})
      "V_WMMA_F32_16X16X16_{names}_twoaddr_w{WAVE} 8, ?a, 8, ?b, 8, ?c, 0, 0")
    (for (tied suffix) (("" "") (.tied _TIED))
      (for (high bits) ((0 8) (-1 12))
        (matrix llvm.amdgcn.wmma.{type}.16x16x16.{type}{tied} (operands {ABC} {high})
          "V_WMMA_{names}_16X16X16_{names}{suffix}_twoaddr_w{WAVE} 8, ?a, 8, ?b, {bits}, ?c, 0, 0, 0, 0"))))
  (for (first a) ({SIGNEDNESS})
    (for (second b) ({SIGNEDNESS})
      (for bits (4 8)
        (matrix llvm.amdgcn.wmma.i32.16x16x16.iu{bits} (integers {first} {second})
          "V_WMMA_I32_16X16X16_IU{bits}_twoaddr_w{WAVE} {a}, ?a, {b}, ?b, 8, ?c, #clamp, 0, 0")))))

(when gfx12-plus
  (define FORM w{WAVE}_twoaddr)
  (for (type names) ((f16 F16) (bf16 BF16))
    (for (sum sums operands) ((f32 F32 (operands {ABC})) ({type} {names} (operands {ABC} 0)))
      (matrix llvm.amdgcn.wmma.{sum}.16x16x16.{type} {operands}
        "V_WMMA_{sums}_16X16X16_{names}_{FORM} 8, ?a, 8, ?b, 8, ?c, 0, 0")
      (matrix llvm.amdgcn.swmmac.{sum}.16x16x32.{type} (operands {ABC} (?index v))
        "V_SWMMAC_{sums}_16X16X32_{names}_{FORM} 8, ?a, 8, ?b, ?c, ?index, 0, 0, 0")))
  (for (types names) ({SMALL_FLOATS})
    (matrix llvm.amdgcn.wmma.f32.16x16x16.{types} (operands {ABC})
      "V_WMMA_F32_16X16X16_{names}_{FORM} ?a, ?b, 8, ?c, 0, 0")
    (matrix llvm.amdgcn.swmmac.f32.16x16x32.{types} (operands {ABC} (?index v))
      "V_SWMMAC_F32_16X16X32_{names}_{FORM} ?a, ?b, ?c, ?index, 0"))
  (for (first a) ({SIGNEDNESS})
    (for (second b) ({SIGNEDNESS})
      (for (depth bits) ((16 8) (16 4) (32 4))
        (matrix llvm.amdgcn.wmma.i32.16x16x{depth}.iu{bits} (integers {first} {second})
          "V_WMMA_I32_16X16X{depth}_IU{bits}_{FORM} {a}, ?a, {b}, ?b, ?c, #clamp, 0"))
      (for (depth bits key) ((32 8 "0, ") (32 4 "0, ") (64 4 (pick wave64 "0, " "")))
        (matrix llvm.amdgcn.swmmac.i32.16x16x{depth}.iu{bits} (integers {first} {second} (?index v))
          "V_SWMMAC_I32_16X16X{depth}_IU{bits}_{FORM} {a}, ?a, {b}, ?b, ?c, ?index, {key}#clamp, 0")))))
