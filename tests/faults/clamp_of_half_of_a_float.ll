; cpu: gfx1030
; expect: a=0x40003800 b=0x0 -> 0x3800
; why: The clamp is of the low half of the sum, so it must not become the clamp bit of the 32-bit addition.

target triple = "amdgcn-amd-amdhsa"

define half @f(float %a, float %b) {
  %sum = fadd float %a, %b
  %halves = bitcast float %sum to <2 x half>
  %low = extractelement <2 x half> %halves, i32 0
  %quiet = call half @llvm.canonicalize.f16(half %low)
  %r = call half @llvm.amdgcn.fmed3.f16(half %quiet, half 0.0, half 1.0)
  ret half %r
}
