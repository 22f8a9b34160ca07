; cpu: gfx900
; must: s_load_dword s\d+, s\[\d+:\d+\], 0x1c
; why: With no runtime named, the sizes of the launch are the first nine words of the kernel arguments.

target triple = "amdgcn--"

define amdgpu_kernel void @f(ptr addrspace(1) %out) {
  %size = call i32 @llvm.r600.read.local.size.y()
  store i32 %size, ptr addrspace(1) %out
  ret void
}
