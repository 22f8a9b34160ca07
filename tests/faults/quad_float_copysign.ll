; cpu: gfx900
; why: A sign may come from, or go to, an fp128.

target triple = "amdgcn-amd-amdhsa"

define fp128 @f(fp128 %a, i1 %c) {
  %s = call fp128 @llvm.copysign.f128(fp128 0xL00000000000000013FFF000000000000, fp128 %a)
  %r = select i1 %c, fp128 %s, fp128 %a
  ret fp128 %r
}
