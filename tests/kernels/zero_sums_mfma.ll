; A zero accumulator is an inline constant.
; gfx942: 1 v_mfma; 0 v_mov

target triple = "amdgcn-amd-amdhsa"

define <4 x float> @f(<4 x half> %a, <4 x half> %b) {
  %r = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %a, <4 x half> %b, <4 x float> zeroinitializer, i32 0, i32 0, i32 0)
  ret <4 x float> %r
}
