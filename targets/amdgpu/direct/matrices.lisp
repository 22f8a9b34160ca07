(version 1)

;;; Matrix multiply-accumulate. The sums stay in VGPRs where they can, and a zero addend is an inline constant.

(macro (matrix intrinsic operands text)
  (direct {intrinsic} pure divergent {operands} (results (any v)) (mir "{text}, {EXEC}")))
(define SMALL_FLOATS (bf8.bf8 BF8_BF8) (bf8.fp8 BF8_FP8) (fp8.bf8 FP8_BF8) (fp8.fp8 FP8_FP8))

(define MFMA_FIELDS "#blocks, #block, #lanes, implicit $mode")

;; Each row: the intrinsic, the opcode, and the bits of the sums.
(for (name opcode bits)
     ((when mai-insts
        (for (shape size bits) ((32x32x1 32X32X1 1024) (16x16x1 16X16X1 512) (4x4x1 4X4X1 128)
                                (32x32x2 32X32X2 512) (16x16x4 16X16X4 128))
          (f32.{shape}f32 F32_{size}F32 {bits}))
        (for (shape size bits) ((32x32x4 32X32X4 1024) (16x16x4 16X16X4 512) (4x4x4 4X4X4 128)
                                (32x32x8 32X32X8 512) (16x16x16 16X16X16 128))
          (f32.{shape}f16 F32_{size}F16 {bits})
          (when gfx90a-insts (f32.{shape}bf16.1k F32_{size}BF16_1K {bits})))
        (i32.32x32x4i8 I32_32X32X4I8 1024) (i32.16x16x4i8 I32_16X16X4I8 512) (i32.4x4x4i8 I32_4X4X4I8 128))
      (when (and mai-insts (not gfx940-insts))
        (for (shape size bits) ((32x32x2 32X32X2 1024) (16x16x2 16X16X2 512) (4x4x2 4X4X2 128)
                                (32x32x4 32X32X4 512) (16x16x8 16X16X8 128))
          (f32.{shape}bf16 F32_{size}BF16 {bits}))
        (i32.32x32x8i8 I32_32X32X8I8 512) (i32.16x16x16i8 I32_16X16X16I8 128))
      (when gfx90a-insts (f64.16x16x4f64 F64_16X16X4F64 256) (f64.4x4x4f64 F64_4X4X4F64 64))
      (when gfx940-insts (i32.32x32x16.i8 I32_32X32X16I8 512) (i32.16x16x32.i8 I32_16X16X32I8 128))
      (when xf32-insts (f32.32x32x4.xf32 F32_32X32X4XF32 512) (f32.16x16x8.xf32 F32_16X16X8XF32 128))
      (for (types names) ((when fp8-insts {SMALL_FLOATS}))
        (f32.32x32x16.{types} F32_32X32X16_{names} 512) (f32.16x16x32.{types} F32_16X16X32_{names} 128))
      (when gfx950-insts
        (for (type names) ((f16 F16) (bf16 BF16))
          (f32.32x32x16.{type} F32_32X32X16_{names} 512) (f32.16x16x32.{type} F32_16X16X32_{names} 128))
        (i32.32x32x32.i8 I32_32X32X32_I8 512) (i32.16x16x64.i8 I32_16X16X64_I8 128)))
  ;; A result of more than four registers may not partly overlap its accumulator, so the `_mac` forms tie the two.
  (for tied ((pick (= {bits} 64 128) "" _mac))
    (when gfx90a-insts
      (matrix llvm.amdgcn.mfma.{name} (operands (?a v) (?b v) 0 #blocks #block #lanes)
        "V_MFMA_{opcode}_vgprcd_e64 ?a, ?b, 0, {MFMA_FIELDS}")
      (matrix llvm.amdgcn.mfma.{name} (operands (?a v) (?b v) (?c v) #blocks #block #lanes)
        "V_MFMA_{opcode}{tied}_vgprcd_e64 ?a, ?b, ?c, {MFMA_FIELDS}"))
    (when sums-in-agprs
      (for (addend form text) ((0 "" 0) ((?c a) {tied} ?c))
        (direct llvm.amdgcn.mfma.{name} pure divergent (operands (?a v) (?b v) {addend} #blocks #block #lanes)
          (results (any a)) (mir "V_MFMA_{opcode}{form}_e64 ?a, ?b, {text}, {MFMA_FIELDS}, {EXEC}"))))))

;; Each factor has one of five formats, of which the opcode has only the size. Two scales that are the constant 0 stand
;; for none.
(define FORMATS (0 8 256) (1 8 256) (2 6 192) (3 6 192) (4 4 128))
(for (shape size tied) ((when gfx950-insts (16x16x128 16X16X128 "") (32x32x64 32X32X64 _mac)))
  (for (first a a-bits) ({FORMATS})
    (for (second b b-bits) ({FORMATS})
      (for (kind scales fields)
           (("" (operands 0 0 0 0) "{first}, {second}")
            (_SCALE (operands #i*4 (?p:32 v) #j*4 (?q:32 v))
              "{first}, {second}, ?p, ?q, #i, #j"))
        (direct llvm.amdgcn.mfma.scale.f32.{shape}.f8f6f4 pure divergent
          (operands ?a ?b (?c v) {first} {second}) {scales} (results (any v))
          (join ?a v (?a 0 {a-bits})) (join ?b v (?b 0 {b-bits}))
          (for opcode (V_MFMA{kind}_F32_{size}_F8F6F4_f{a}_f{b}{tied}_vgprcd_e64)
            (mir "{opcode} ?a, ?b, ?c, {fields}, {MODE_AND_EXEC}")))))))

;; The same with a sparse first matrix.
(for (name opcode)
     (;; The depths of the small and of the large product, for 16-bit floats and for bytes.
      (for (on small large small-bytes large-bytes) ((gfx940-insts 32 16 64 32) (gfx950-insts 64 32 128 64))
        (when {on}
          (for (type names) ((f16 F16) (bf16 BF16))
            (f32.16x16x{small}.{type} F32_16X16X{small}_{names}) (f32.32x32x{large}.{type} F32_32X32X{large}_{names}))
          (i32.16x16x{small-bytes}.i8 I32_16X16X{small-bytes}_I8)
          (i32.32x32x{large-bytes}.i8 I32_32X32X{large-bytes}_I8)
          (for (types names) ((when fp8-insts {SMALL_FLOATS}))
            (f32.16x16x{small-bytes}.{types} F32_16X16X{small-bytes}_{names})
            (f32.32x32x{large-bytes}.{types} F32_32X32X{large-bytes}_{names})))))
  (matrix llvm.amdgcn.smfmac.{name} (operands (?a v) (?b v) (?c v) (?index:32 v) #blocks #block)
    "V_SMFMAC_{opcode}_e64 ?a, ?b, ?index, #blocks, #block, ?c, implicit $mode"))

;;; WMMA. A packed source has the modifiers 8. Adding 1 makes its integers signed, and adding 4 picks the high halves.

(define ABC (?a v) (?b v) (?c v))
;; The operands of an integer intrinsic. `first` and `second` say whether each matrix is signed.
(macro (integers first second rest...) (operands {first} (?a v) {second} (?b v) (?c v) {rest...} #clamp))

(when gfx11-only
  (for (type names) ((f16 F16) (bf16 BF16))
    (matrix llvm.amdgcn.wmma.f32.16x16x16.{type} (operands (?a v) (?b v) 0)
      "V_WMMA_F32_16X16X16_{names}_threeaddr_w{WAVE} 8, ?a, 8, ?b, 8, 0, 0, 0")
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
    (matrix llvm.amdgcn.wmma.f32.16x16x16.{type} (operands (?a v) (?b v) 0)
      "V_WMMA_F32_16X16X16_{names}_w{WAVE}_threeaddr 8, ?a, 8, ?b, 8, 0, 0, 0")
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
