; cpu: gfx1100
; must: doff_0_0_b@abs32@lo
; why: The constant is a symbol that the module must declare.

target triple = "amdgcn-amd-amdpal"

define amdgpu_ps float @f() {
  %c = call i32 @llvm.amdgcn.reloc.constant(metadata !0)
  %r = bitcast i32 %c to float
  ret float %r
}

!0 = !{!"doff_0_0_b"}
