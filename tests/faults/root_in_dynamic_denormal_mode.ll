; cpu: gfx900
; runs
; must: s_getreg
; must-not: v_ma[cd]_f32
; why: In an unknown mode, no rule may count on denormals being flushed, nor on their being kept.

target triple = "amdgcn-amd-amdhsa"

define float @f(float %x, float %y, half %h) "denormal-fp-math"="dynamic" {
  %root = call float @llvm.sqrt.f32(float %x)
  %product = fmul float %root, %y
  %sum = fadd float %product, %x
  %q = fdiv float %sum, %y
  ret float %q
}
