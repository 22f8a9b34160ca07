; Where doubles are fast, quotients share a reciprocal. The root of a half needs no scaling.
; gfx942: 1 v_rcp; 0 v_ldexp
; gfx1100: 2 v_rcp; 0 v_ldexp

target triple = "amdgcn-amd-amdhsa"

define <2 x float> @f(<2 x float> %x, half %square) {
  %wide = fpext half %square to float
  %length = call float @llvm.sqrt(float %wide)
  %one = insertelement <2 x float> poison, float %length, i32 0
  %both = shufflevector <2 x float> %one, <2 x float> poison, <2 x i32> zeroinitializer
  %r = fdiv <2 x float> %x, %both
  ret <2 x float> %r
}
