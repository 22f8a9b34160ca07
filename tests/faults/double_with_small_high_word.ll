; cpu: gfx1100
; expect: x=0x3ff0000000000000 -> 0x500000000
; why: Assembly shows this literal as 0x5, which the assembler takes for the inline constant 5.

target triple = "amdgcn-amd-amdhsa"

define double @f(double %x) {
  %r = fmul double %x, 0x0000000500000000
  ret double %r
}
