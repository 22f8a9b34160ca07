(version 1)

;; A processor is a name and its features; the other files test the features.
(processor gfx900
  replayed-loads)    ; a scalar load may run twice, so it must not overwrite its address
(processor gfx942
  replayed-loads
  aligned-vgprs      ; VGPR tuples start at even registers
  full-rate          ; 64-bit and multiply instructions issue like any other
  lshl-add-u64 mov-b64 fmac-f64 has-packed-f32
  kernarg-preload)   ; the first kernel arguments can arrive in SGPRs
(processor gfx1030
  gfx10-plus)
(processor gfx1100
  gfx10-plus gfx11-plus
  true16             ; each half of a VGPR is a register
  padded-user-sgprs) ; see src/target/amdgpu/fields.rs
(processor gfx1200
  gfx10-plus gfx11-plus gfx12-plus
  architected-sgprs  ; the ids of the group and the wave are in trap registers
  fake16)            ; 16-bit opcodes have the fields of true16, but use whole registers

;; With `simulation` the files describe more of the hardware than the selector uses, and no rules.
;; With `direct` they describe only the instructions that have no meaning.
(variants wants-wave64 wants-flat-scratch wants-no-packed-f32 simulation direct)
;; Scratch memory is reached through a buffer resource.
(feature buffer-scratch (and (or gfx900 gfx1030) (not wants-flat-scratch)))
(feature fused (not gfx900))  ; fmac, fma_mix, xnor and dot products; gfx900 has the unfused mad
(feature sdwa (not gfx11-plus))  ; an operand or a result may be a byte or a half of its register
(feature packed-f32 (and has-packed-f32 (not wants-no-packed-f32)))
(feature ranges (not simulation))
(feature pairs-of-halves (not simulation))
(feature pairs-of-floats packed-f32)
(feature wave64 (or wants-wave64 (not gfx10-plus)))

(define WAVE (pick wave64 64 32))
(define WORD 32)
(layout (word {WORD}) (widest-phi 64) (lanes {WAVE}))

(modes ieee dx10-clamp f32-denormals f64-f16-denormals unaligned-access)

;; llc's expansions of short divisions are wrong for some operands. Its IR translator fails on the hidden
;; arguments that its preloading pass adds.
(table llc.before-selection
  -amdgpu-codegenprepare-disable-idiv-expansion (when kernarg-preload -amdgpu-kernarg-preload=0))
;; llc's SDWA pass makes wrong code in several ways; sdwa.lisp selects those forms.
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

(include "targets/amdgpu/locations.lisp")

(when direct (include
  (for name (shapes features scalar lanes memory buffers shaders matrices raise (unless gfx942 images))
    "targets/amdgpu/direct/{name}.lisp")))

;; Within each kind of rule the first match wins, so the particular comes before the general.
(unless direct (include
  "rewrites/guards.lisp"
  "rewrites/operators.lisp"
  "targets/amdgpu/operators.lisp"
  "targets/amdgpu/operators-packed.lisp"
  "targets/amdgpu/operators-graphics.lisp"
  "targets/amdgpu/operators-late.lisp"
  "targets/amdgpu/operands.lisp"
  "targets/amdgpu/encodings.lisp"
  "targets/amdgpu/registers.lisp"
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
  "targets/amdgpu/compare.lisp"
  (when (and sdwa (not simulation)) "targets/amdgpu/sdwa.lisp")
  "targets/amdgpu/lanes.lisp"
  "targets/amdgpu/scalar-memory.lisp"
  "targets/amdgpu/vector-memory.lisp"
  (pick buffer-scratch "targets/amdgpu/buffer-scratch.lisp" "targets/amdgpu/flat-scratch.lisp")))

(when simulation (include
  "targets/amdgpu/simulation/scalar.lisp"
  "targets/amdgpu/simulation/vector.lisp"
  "targets/amdgpu/simulation/memory.lisp"))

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
  "rewrites/amdgpu/double-words.lisp"
  "rewrites/amdgpu/bytes.lisp"
  "rewrites/amdgpu/byte-arithmetic.lisp"
  "rewrites/amdgpu/halves.lisp"
  "rewrites/amdgpu/packed.lisp"
  "rewrites/amdgpu/float.lisp"
  "rewrites/amdgpu/float-constants.lisp"
  "rewrites/amdgpu/float-classes.lisp"
  "rewrites/amdgpu/float-mixed.lisp"
  "rewrites/amdgpu/float-divide.lisp"
  "rewrites/amdgpu/transcendental.lisp"
  "rewrites/amdgpu/convert.lisp"
  "rewrites/amdgpu/memory.lisp"

  "rewrites/legalize/booleans.lisp"
  "rewrites/legalize/parts.lisp"
  "rewrites/amdgpu/divide-short.lisp"
  "rewrites/legalize/divide.lisp"
  "rewrites/amdgpu/divide.lisp"
  "rewrites/legalize/widen.lisp"
  "rewrites/legalize/split.lisp"
  "rewrites/legalize/derived.lisp"
  "rewrites/legalize/float.lisp"))
