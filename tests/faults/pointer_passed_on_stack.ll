; cpu: gfx1030
; must-not: buffer_store_dwordx
; why: The caller too stores each half of the pointer with the memory type of the whole.

target triple = "amdgcn-amd-amdhsa"

declare void @callee(<32 x float>, ptr, <2 x ptr addrspace(1)>, ptr addrspace(3))

define void @caller(<32 x float> %tile, ptr %p, <2 x ptr addrspace(1)> %q, ptr addrspace(3) %r) {
  call void @callee(<32 x float> %tile, ptr %p, <2 x ptr addrspace(1)> %q, ptr addrspace(3) %r)
  ret void
}
