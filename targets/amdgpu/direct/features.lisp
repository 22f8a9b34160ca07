(version 1)

;;; LLVM 22's subtarget features, for judging a function's `target-features`.
;;;
;;; A feature in neither list may be set either way. Either eggsel honours it, as it does `trap-handler`,
;;; `unaligned-access-mode` and those in src/arch/amdgpu/lowering/features.rs; or it only adds instructions, tunes, or
;;; concerns llc's later passes, as `xnack` does.

;; Each of these features that the processor has.
(macro (those-present names...) (for name ({names...}) (when {name} {name})))

;; What the processor has, and the other files take for granted. Turning one off is refused.
(table features.assumed
  16-bit-insts a16 add-no-carry-insts aperture-regs ci-insts cube-insts cvt-norm-insts
  cvt-pknorm-vop2-insts cvt-pknorm-vop3-insts dpp flat-address-space flat-global-insts flat-inst-offsets
  flat-scratch-insts fp64 gfx8-insts gfx9-insts int-clamp-insts inv-2pi-inline-imm lerp-inst qsad-insts sad-insts
  unaligned-buffer-access unaligned-ds-access unaligned-scratch-access vop3p
  (pick gfx950-insts addressablelocalmemorysize163840 addressablelocalmemorysize65536)
  (unless gfx10-plus
    gcn3-encoding gfx7-gfx8-gfx9-insts gfx9 r128-a16 vgpr-index-mode wavefrontsize64)
  (unless gfx11-plus
    s-memrealtime s-memtime-inst sdwa sdwa-omod sdwa-scalar sdwa-sdst vmem-to-lds-load-insts)
  (unless gfx12-plus gws)
  (when dl-insts dl-insts dot10-insts dot7-insts)
  (those-present fma-mix-insts pk-fmac-f16-inst)
  (when gfx10-plus
    atomic-fmin-fmax-flat-f32 atomic-fmin-fmax-global-f32 dpp8 g16 gfx10-3-insts gfx10-insts gfx10_a-encoding
    gfx10_b-encoding mimg-r128 movrel no-sdst-cmpx nsa-encoding vop3-literal vscnt)
  (when gfx11-plus dot8-insts dot9-insts gfx11-insts partial-nsa-encoding true16)
  (when gfx12-plus
    architected-sgprs bvh-dual-bvh-8-insts gfx12 gfx12-insts ieee-minimum-maximum-insts
    minimum3-maximum3-f16 minimum3-maximum3-f32 pseudo-scalar-trans restricted-soffset)
  (those-present salu-float)
  (when gfx12-plus scalar-dwordx3-loads shader-cycles-hi-lo-registers)
  (those-present
    architected-flat-scratch atomic-fadd-no-rtn-insts atomic-fadd-rtn-insts flat-atomic-fadd-f32-inst packed-tid
    atomic-buffer-global-pk-add-f16-insts atomic-ds-pk-add-16-insts atomic-flat-pk-add-16-insts
    atomic-fmin-fmax-flat-f64 atomic-fmin-fmax-global-f64 dot1-insts dot2-insts dot6-insts dot5-insts
    shader-cycles-register extended-image-insts image-insts gds)
  (unless gfx10-plus negative-scratch-offset-bug)
  (those-present
    image-gather4-d16-bug mad-mac-f32-insts mad-mix-insts dot3-insts dot4-insts flat-buffer-global-fadd-f64-inst)
  (when fmac-f64 fmacf64-inst)
  (those-present fp8-insts gfx90a-insts gfx940-insts kernarg-preload)
  (when lshl-add-u64 lshl-add-u64-inst)
  (those-present mai-insts)
  (when aligned-vgprs vgpr-align2)
  (those-present
    xf32-insts fp8-conversion-insts dot11-insts dot12-insts dot13-insts gfx950-insts bf16-cvt-insts bitop3-insts
    atomic-global-pk-add-bf16-inst atomic-buffer-pk-add-bf16-inst atomic-buffer-global-pk-add-f16-no-rtn-insts)
  (when gfx950-insts cvt-pk-f16-f32-inst minimum3-maximum3-f32 minimum3-maximum3-pkf16)
  (when gfx10-only gfx10)
  (when gfx11-only gfx11)
  (those-present mad-intra-fwd-bug priv-enabled-trap2-nop-bug)
  (when true16 real-true16)
  (when padded-user-sgprs user-sgpr-init16-bug))

;; These change the encodings, the registers, the calling convention or the rules for addresses. Turning one on is
;; refused, unless the processor has it anyway.
(table features.changing
  southern-islands sea-islands volcanic-islands gfx9 gfx10 gfx11 gfx12 gcn3-encoding gfx10_a-encoding gfx10_b-encoding
  gfx10-insts gfx10-3-insts gfx11-insts gfx12-insts gfx1250-insts gfx90a-insts gfx940-insts gfx950-insts
  true16 real-true16 vgpr-align2 wavefrontsize16 1024-addressable-vgprs 64-bit-literals vop3-literal no-sdst-cmpx
  architected-flat-scratch architected-sgprs packed-tid kernarg-preload clusters sgpr-init-bug user-sgpr-init16-bug
  globally-addressable-scratch 45-bit-num-records-buffer-resource restricted-soffset
  flat-segment-offset-bug negative-scratch-offset-bug negative-unaligned-scratch-offset-bug lds-misaligned-bug
  image-gather4-d16-bug image-store-d16-bug unpacked-d16-vmem r128-a16 ldsbankcount16
  mad-intra-fwd-bug priv-enabled-trap2-nop-bug trig-reduced-range)
