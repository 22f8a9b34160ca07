(version 1)

;;; Processors. A processor is a name and its features. The other files test only features, so that a new
;;; processor takes the right arm of each test.
;;;
;;; These features are eggsel's own. The rest have LLVM's names, which `llc -march=amdgcn -mattr=help` explains.
;;;
;;;   gfx10-plus ...     this generation or a later one; gfx10 starts at 10.3
;;;   xnack-support      a scalar load may be replayed, so its result must not overwrite its address
;;;   aligned-vgprs      VGPR tuples start at even registers
;;;   full-rate          64-bit and multiply instructions issue as fast as any other
;;;   lshl-add-u64, mov-b64, fmac-f64
;;;                      V_LSHL_ADD_U64, V_MOV_B64 and V_FMAC_F64 exist
;;;   has-packed-f32     V_PK_ADD_F32, V_PK_MUL_F32 and V_PK_FMA_F32 exist
;;;   has-true16         each half of a VGPR may be a register; LLVM's `real-true16`
;;;   padded-user-sgprs  a kernel's user SGPRs are padded; see src/arch/amdgpu/lowering/fields.rs
;;;
;;; A target id, such as `NAME:xnack-`, may set each feature that has a `-support`.

(define GCN5 xnack-support mad-mac-f32-insts gds image-insts extended-image-insts image-gather4-d16-bug)
(define DOTS sramecc-support dl-insts fma-mix-insts dot1-insts dot2-insts)
(define CDNA {DOTS} mai-insts pk-fmac-f16-inst dot3-insts dot4-insts dot5-insts dot6-insts atomic-fadd-no-rtn-insts)
(define CDNA2
  {CDNA} gfx90a-insts xnack-support aligned-vgprs full-rate kernarg-preload packed-tid fmac-f64 has-packed-f32
  atomic-fadd-rtn-insts flat-buffer-global-fadd-f64-inst atomic-buffer-global-pk-add-f16-insts
  atomic-fmin-fmax-flat-f64 atomic-fmin-fmax-global-f64)
(define CDNA3
  {CDNA2} gfx940-insts architected-flat-scratch lshl-add-u64 mov-b64 flat-atomic-fadd-f32-inst
  atomic-ds-pk-add-16-insts atomic-flat-pk-add-16-insts atomic-global-pk-add-bf16-inst)
(define RDNA gfx10-plus dl-insts fma-mix-insts pk-fmac-f16-inst image-insts extended-image-insts)
(define RDNA2
  {RDNA} dot1-insts dot2-insts dot5-insts dot6-insts atomic-fmin-fmax-flat-f64 atomic-fmin-fmax-global-f64
  gds shader-cycles-register)
(define SINCE_RDNA3
  {RDNA} gfx11-plus architected-flat-scratch packed-tid dot12-insts
  atomic-fadd-no-rtn-insts atomic-fadd-rtn-insts flat-atomic-fadd-f32-inst)
(define RDNA3 {SINCE_RDNA3} has-true16 dot5-insts gds shader-cycles-register)
(define RDNA3_FAULTS mad-intra-fwd-bug priv-enabled-trap2-nop-bug)
(define RDNA4
  {SINCE_RDNA3} gfx12-plus architected-sgprs salu-float fp8-conversion-insts dot11-insts
  atomic-buffer-global-pk-add-f16-insts atomic-ds-pk-add-16-insts atomic-flat-pk-add-16-insts
  atomic-global-pk-add-bf16-inst atomic-buffer-pk-add-bf16-inst)

(processor gfx900 {GCN5} mad-mix-insts)
(processor gfx906 {GCN5} {DOTS})
(processor gfx9-generic {GCN5})
(processor gfx908 {GCN5} {CDNA} atomic-buffer-global-pk-add-f16-no-rtn-insts)
(processor gfx90a {CDNA2} mad-mac-f32-insts image-insts)
(processor gfx942 {CDNA3} fp8-insts fp8-conversion-insts xf32-insts cvt-fp8-vop1-bug)
(processor gfx950
  {CDNA3} fp8-insts fp8-conversion-insts gfx950-insts bf16-cvt-insts bitop3-insts dot12-insts dot13-insts
  atomic-buffer-pk-add-bf16-inst)
(processor gfx9-4-generic {CDNA3})

(processor gfx1030 {RDNA2})
(processor gfx1031 {RDNA2})
(processor gfx1032 {RDNA2})
(processor gfx1033 {RDNA2})
(processor gfx1034 {RDNA2})
(processor gfx1035 {RDNA2})
(processor gfx1036 {RDNA2})
(processor gfx10-3-generic {RDNA2})

(processor gfx1100 {RDNA3} {RDNA3_FAULTS} padded-user-sgprs)
(processor gfx1101 {RDNA3} {RDNA3_FAULTS})
(processor gfx1102 {RDNA3} {RDNA3_FAULTS} padded-user-sgprs)
(processor gfx1103 {RDNA3} {RDNA3_FAULTS})
(processor gfx1150 {RDNA3} salu-float)
(processor gfx1151 {RDNA3} salu-float)
(processor gfx1152 {RDNA3} salu-float)
(processor gfx1153 {RDNA3} salu-float)
(processor gfx11-generic {RDNA3} {RDNA3_FAULTS} padded-user-sgprs)

(processor gfx1200 {RDNA4})
(processor gfx1201 {RDNA4})
(processor gfx12-generic {RDNA4})

;;; Features that follow from those.

;; For a rule file that other targets load too.
(feature amdgpu (or gfx10-plus (not gfx10-plus)))
;; For the encodings and instructions that one generation has and the next drops.
(feature gfx10-only (and gfx10-plus (not gfx11-plus)))
(feature gfx11-only (and gfx11-plus (not gfx12-plus)))
(feature replayed-loads xnack-support)
;; V_FMAC_F32, V_XNOR_B32 and the first dot products.
(feature fused dl-insts)
;; V_FMAAK_F32 and V_FMAMK_F32: an fma whose addend or factor is a literal.
(feature fmaak-fmamk (or gfx940-insts gfx10-plus))
;; An operand or a result may be a byte or a half of its register.
(feature sdwa (not gfx11-plus))
;; The signed offset of a global, flat or scratch access has 12 bits, not 13.
(feature flat-offset-12-bits gfx10-only)
;; The 8-bit floats have one zero, one NaN and no infinity. The other encoding is the Open Compute Project's.
(feature fp8-fnuz (and gfx940-insts (not gfx950-insts)))
;; The first MFMAs have their sums in AGPRs only.
(feature sums-in-agprs (and mai-insts (not gfx90a-insts)))
;; BUFFER_WBINVL1 invalidates the L1 cache.
(feature wbinvl1 (not (or gfx940-insts gfx10-plus)))

;; A function's `target-features` turn on the `wants-` variants.
;; With `simulation` the files declare no rules, and also the instructions that only LLVM selects.
;; With `direct` they declare only the instructions that have no meaning.
(variants wants-wave64 wants-flat-scratch wants-no-packed-f32 wants-fake16 simulation direct)
;; Scratch memory is reached through a buffer resource.
(feature buffer-scratch (not (or architected-flat-scratch wants-flat-scratch)))
(feature packed-f32 (and has-packed-f32 (not wants-no-packed-f32)))
(feature true16 (and has-true16 (not wants-fake16)))
;; 16-bit opcodes have the fields of true16, but use whole registers.
(feature fake16 (and gfx11-plus (not true16)))
(feature wave64 (or wants-wave64 (not gfx10-plus)))
;; The engine reads these; see targets/README.md.
(feature ranges (not simulation))
(feature pairs-of-halves (not simulation))
(feature pairs-of-floats packed-f32)

;;; The machine.

(define WAVE (pick wave64 64 32))
(define WORD 32)
(layout (word {WORD}) (widest-phi 64) (lanes {WAVE}))

(modes ieee dx10-clamp f32-denormals f64-f16-denormals unaligned-access)

;; llc's IR expansion of narrow divisions is wrong for some operands, so it is off. So is its pass that preloads kernel
;; arguments: the IR translator fails on the hidden arguments that the pass adds.
(table llc.before-selection
  -amdgpu-codegenprepare-disable-idiv-expansion (when kernarg-preload -amdgpu-kernarg-preload=0))
;; llc's SDWA peephole pass miscompiles in several ways, so it is off, and sdwa.lisp selects those forms.
(table llc.after-selection (when sdwa -amdgpu-sdwa-peephole=0))

(define FLAT 0)
(define GLOBAL 1)
(define LDS 3)
(define CONSTANT 4)
(define SCRATCH 5)
(address-space {FLAT} 64 per-lane)
(address-space {GLOBAL} 64)
(address-space {LDS} 32)
(address-space {CONSTANT} 64 read-only)
(address-space {SCRATCH} 32 per-lane)
(address-space 2 32)            ; GDS
(address-space 6 32 read-only)  ; constants, by the low word of their address
(address-space 8 128)           ; a buffer resource

;;; The files.

(include "targets/amdgpu/locations.lisp")

(when direct (include
  "targets/amdgpu/direct/shapes.lisp"
  "targets/amdgpu/direct/features.lisp"
  "targets/amdgpu/direct/scalar.lisp"
  "targets/amdgpu/direct/stack.lisp"
  "targets/amdgpu/direct/lanes.lisp"
  "targets/amdgpu/direct/memory.lisp"
  "targets/amdgpu/direct/buffers.lisp"
  "targets/amdgpu/direct/shaders.lisp"
  "targets/amdgpu/direct/matrices.lisp"
  "targets/amdgpu/direct/small-floats.lisp"
  "targets/amdgpu/direct/strict-floats.lisp"
  "targets/amdgpu/direct/raise.lisp"
  (when image-insts "targets/amdgpu/direct/images.lisp" "targets/amdgpu/direct/ray-tracing.lisp")))

;; Within each kind of rule the first match wins, so special cases come before general ones.
(unless direct (include
  "rewrites/guards.lisp"
  "rewrites/operators.lisp"
  "targets/amdgpu/operators.lisp"
  "targets/amdgpu/operators-packed.lisp"
  "targets/amdgpu/operators-graphics.lisp"
  "targets/amdgpu/operators-late.lisp"
  "targets/amdgpu/operators-bfloat.lisp"
  "targets/amdgpu/operands.lisp"
  "targets/amdgpu/encodings.lisp"
  "targets/amdgpu/registers.lisp"
  (when sums-in-agprs "targets/amdgpu/accumulators.lisp")
  "targets/amdgpu/salu.lisp"
  "targets/amdgpu/salu-float.lisp"
  "targets/amdgpu/valu-integer.lisp"
  "targets/amdgpu/valu-16-bit.lisp"
  "targets/amdgpu/valu-float.lisp"
  "targets/amdgpu/valu-convert.lisp"
  "targets/amdgpu/valu-packed.lisp"
  "targets/amdgpu/valu-mixed.lisp"
  "targets/amdgpu/valu-clamp.lisp"
  "targets/amdgpu/valu-graphics.lisp"
  "targets/amdgpu/valu-dot.lisp"
  (when bitop3-insts "targets/amdgpu/valu-truth-tables.lisp")
  "targets/amdgpu/compare.lisp"
  (when (and sdwa (not simulation)) "targets/amdgpu/sdwa.lisp")
  (when (and gfx11-plus (not wave64)) "targets/amdgpu/dual-issue.lisp")
  "targets/amdgpu/lanes.lisp"
  "targets/amdgpu/speculation.lisp"
  "targets/amdgpu/scalar-memory.lisp"
  "targets/amdgpu/addressing.lisp"
  "targets/amdgpu/vector-memory.lisp"
  (pick buffer-scratch "targets/amdgpu/buffer-scratch.lisp" "targets/amdgpu/flat-scratch.lisp")))

(when simulation (include
  "targets/amdgpu/simulation/scalar.lisp"
  "targets/amdgpu/simulation/vector.lisp"
  "targets/amdgpu/simulation/memory.lisp"
  "targets/amdgpu/simulation/buffers.lisp"
  "targets/amdgpu/simulation/assembly.lisp"
  "targets/amdgpu/simulation/calls.lisp"))

(unless (or simulation direct) (include
  "rewrites/combine/parts.lisp"
  "rewrites/combine/extend.lisp"
  "rewrites/combine/arithmetic.lisp"
  "rewrites/combine/bitwise.lisp"
  "rewrites/combine/shift.lisp"
  "rewrites/combine/compare.lisp"
  "rewrites/combine/select.lisp"
  "rewrites/combine/float.lisp"
  "rewrites/combine/memory.lisp"

  "rewrites/amdgpu/copies.lisp"
  "rewrites/amdgpu/booleans.lisp"
  "rewrites/amdgpu/lanes.lisp"
  "rewrites/amdgpu/live-ins.lisp"
  "rewrites/amdgpu/multiply.lisp"
  "rewrites/amdgpu/bit-fields.lisp"
  "rewrites/amdgpu/bit-counts.lisp"
  "rewrites/amdgpu/min-max.lisp"
  "rewrites/amdgpu/comparisons.lisp"
  "rewrites/amdgpu/double-words.lisp"
  "rewrites/amdgpu/bytes.lisp"
  "rewrites/amdgpu/byte-arithmetic.lisp"
  "rewrites/amdgpu/byte-sums.lisp"
  "rewrites/amdgpu/halves.lisp"
  "rewrites/amdgpu/packed.lisp"
  "rewrites/amdgpu/halves-in-words.lisp"
  "rewrites/amdgpu/float.lisp"
  "rewrites/amdgpu/float-constants.lisp"
  "rewrites/amdgpu/float-classes.lisp"
  "rewrites/amdgpu/float-comparisons.lisp"
  "rewrites/amdgpu/float-mixed.lisp"
  "rewrites/amdgpu/float-divide.lisp"
  "rewrites/amdgpu/transcendental.lisp"
  "rewrites/amdgpu/convert.lisp"
  "rewrites/amdgpu/bfloat.lisp"
  "rewrites/amdgpu/memory.lisp"
  "rewrites/amdgpu/addresses.lisp"

  "rewrites/legalize/booleans.lisp"
  "rewrites/legalize/parts.lisp"
  "rewrites/legalize/divide-exact.lisp"
  "rewrites/amdgpu/divide-constant.lisp"
  "rewrites/amdgpu/divide-short.lisp"
  "rewrites/legalize/divide.lisp"
  "rewrites/amdgpu/divide.lisp"
  "rewrites/legalize/widen.lisp"
  "rewrites/legalize/split.lisp"
  "rewrites/legalize/derived.lisp"
  "rewrites/legalize/float.lisp"))
