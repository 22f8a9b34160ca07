; cpu: gfx1030
; must: buffer_load_dword.* lds\s+v_mov.*\s+s_waitcnt vmcnt\(0\)\s+ds_read
; must: global_load_ushort.* lds\s+v_mov.*\s+s_waitcnt vmcnt\(0\)\s+ds_read
; why: Every kind of load into LDS must be waited for.

target triple = "amdgcn-amd-amdhsa"

define i32 @f(ptr addrspace(7) inreg %from, ptr addrspace(3) inreg %to) {
  call void @llvm.amdgcn.load.to.lds.p7(ptr addrspace(7) %from, ptr addrspace(3) %to, i32 4, i32 0, i32 0)
  %r = load i32, ptr addrspace(3) %to
  ret i32 %r
}

define i32 @g(ptr addrspace(1) %from, ptr addrspace(3) inreg %to) {
  call void @llvm.amdgcn.load.to.lds.p1(ptr addrspace(1) %from, ptr addrspace(3) %to, i32 2, i32 16, i32 0)
  %at = getelementptr i8, ptr addrspace(3) %to, i32 16
  %r = load i32, ptr addrspace(3) %at
  ret i32 %r
}
