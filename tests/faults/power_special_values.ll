; cpu: gfx942
; expect: x=0xc000 y=0xc200 -> 0xb000
; expect: x=0x8000 y=0xbc00 -> 0xfc00
; expect: x=0xbc00 y=0x7c00 -> 0x3c00
; expect: x=0xfc00 y=0x3800 -> 0x7c00
; expect: x=0x7e00 y=0x0 -> 0x3c00
; expect: x=0x3c00 y=0x7e00 -> 0x3c00
; expect: x=0xbc00 y=0x7e00 -> 0x7e00
; why: The values that C gives pow of zeros, infinities and negative numbers.

target triple = "amdgcn-amd-amdhsa"

define half @f(half %x, half %y) {
  %r = call half @llvm.pow.f16(half %x, half %y)
  ret half %r
}
