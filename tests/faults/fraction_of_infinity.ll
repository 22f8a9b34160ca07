; cpu: gfx1100
; why: llc takes both for V_FRACT, which gives a NaN for an infinity.
; runs

target triple = "amdgcn-amd-amdhsa"

; expect: x=0x7f800000 -> 0x3f7fffff
define float @passes_nan_on(float %x) {
  %f = call float @llvm.floor.f32(float %x)
  %s = fsub float %x, %f
  %m = call float @llvm.minnum.f32(float %s, float 0x3FEFFFFFE0000000)
  %u = fcmp uno float %x, 0.0
  %r = select i1 %u, float %x, float %m
  ret float %r
}

; expect: x=0x7f800000 -> 0x3f7fffff
define float @never_nan(float nofpclass(nan) %x) {
  %f = call float @llvm.floor.f32(float %x)
  %s = fsub float %x, %f
  %m = call float @llvm.minimumnum.f32(float %s, float 0x3FEFFFFFE0000000)
  ret float %m
}
