; Far offsets share a base, and a packed atomic takes an offset and returns nothing.
; gfx942: 1 v_add_co_u32; 0 v_lshl_add_u64; 3 offset:; 0 sc0
; gfx1201: 0 v_add_co; 0 TH_ATOMIC_RETURN

target triple = "amdgcn-amd-amdhsa"

define void @f(ptr addrspace(1) %p, <2 x half> %x) {
  %a = getelementptr i8, ptr addrspace(1) %p, i64 8000
  store <2 x half> %x, ptr addrspace(1) %a
  %b = getelementptr i8, ptr addrspace(1) %p, i64 8300
  store <2 x half> %x, ptr addrspace(1) %b
  %c = getelementptr i8, ptr addrspace(1) %p, i64 8400
  atomicrmw fadd ptr addrspace(1) %c, <2 x half> %x syncscope("agent") monotonic, !amdgpu.no.fine.grained.memory !0
  ret void
}

!0 = !{}
