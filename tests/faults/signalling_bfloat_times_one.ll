; cpu: gfx942
; expect: x=0xffbf -> 0xffbf
; why: LLVM may pass a signalling NaN on unchanged, so that is no mismatch.

target triple = "amdgcn-amd-amdhsa"

define bfloat @f(bfloat %x) {
  %r = fmul bfloat %x, 0xR3F80
  ret bfloat %r
}
