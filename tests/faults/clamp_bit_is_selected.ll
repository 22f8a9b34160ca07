; cpu: gfx1100
; runs
; must: v_mul_f32.* clamp
; must: v_pk_add_f16.* clamp
; must-not: _max_
; why: llc no longer folds clamps, so the tiles must.

target triple = "amdgcn-amd-amdhsa"

define <2 x half> @f(<2 x half> %a, <2 x half> %b, float %x, ptr addrspace(1) %p) {
  %square = fmul float %x, %x
  %c = call float @llvm.amdgcn.fmed3.f32(float %square, float 0.0, float 1.0)
  store float %c, ptr addrspace(1) %p
  %sum = fadd <2 x half> %a, %b
  %low = call <2 x half> @llvm.maxnum.v2f16(<2 x half> %sum, <2 x half> zeroinitializer)
  %r = call <2 x half> @llvm.minnum.v2f16(<2 x half> %low, <2 x half> splat (half 1.0))
  ret <2 x half> %r
}
