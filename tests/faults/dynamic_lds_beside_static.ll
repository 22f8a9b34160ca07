; cpu: gfx942
; must: hidden_dynamic_lds_size
; why: The mark for dynamic LDS is named after the kernel, and the array starts after the static variables.

target triple = "amdgcn-amd-amdhsa"

@fixed = internal addrspace(3) global [5 x i8] poison
@rest = external addrspace(3) global [0 x double], align 8

define amdgpu_kernel void @"a kernel"(i32 %i) {
  %p = getelementptr i8, ptr addrspace(3) @fixed, i32 %i
  store volatile i8 1, ptr addrspace(3) %p
  store volatile double 1.0, ptr addrspace(3) @rest
  ret void
}
