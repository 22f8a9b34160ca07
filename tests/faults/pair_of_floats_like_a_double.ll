; cpu: gfx942
; expect: x=(0x3f800000,0x3f800000) -> (0x3f800000,0x40400000)
; why: The bits of (0, 2.0) are those of the double 2.0, which llc folds into V_PK_ADD_F32 as (0, 0).

target triple = "amdgcn-amd-amdhsa"

define <2 x float> @f(<2 x float> inreg %x) {
  %r = fadd <2 x float> %x, <float 0.0, float 2.0>
  ret <2 x float> %r
}
