; cpu: gfx942
; runs
; must: preload_length 12
; must: preload_length 3
; why: `inreg` kernel arguments arrive in SGPRs, and the work-group ids after them. Hidden arguments follow if they fit.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @explicit(ptr addrspace(1) inreg %o, i16 inreg %h, i8 inreg %b, i64 inreg %l, <3 x i32> inreg %v, i32 %n) #0 {
  %x = call i32 @llvm.amdgcn.workgroup.id.x()
  store volatile i32 %x, ptr addrspace(1) %o
  store volatile i16 %h, ptr addrspace(1) %o
  store volatile i8 %b, ptr addrspace(1) %o
  store volatile i64 %l, ptr addrspace(1) %o
  store volatile <3 x i32> %v, ptr addrspace(1) %o
  store volatile i32 %n, ptr addrspace(1) %o
  ret void
}

define amdgpu_kernel void @hidden(ptr addrspace(1) inreg %o) #0 {
  %p = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %x = load i32, ptr addrspace(4) %p
  store volatile i32 %x, ptr addrspace(1) %o
  ret void
}

attributes #0 = { "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-queue-ptr" }
