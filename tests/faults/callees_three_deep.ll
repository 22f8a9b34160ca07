; cpu: gfx1100
; must: (?s)\n.Lbottom:.*\n"middle one":.*\ntop:
; must-not: unused
; why: Each internal function must be compiled before its callers, whatever its name. One that nothing calls gets no code.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @top(ptr addrspace(1) %p) {
  call void @"middle one"(ptr addrspace(1) %p)
  ret void
}

define internal void @unused() noinline {
  ret void
}

define internal void @"middle one"(ptr addrspace(1) %p) noinline norecurse {
  call void @bottom(ptr addrspace(1) %p)
  store volatile i32 1, ptr addrspace(1) %p
  ret void
}

define private void @bottom(ptr addrspace(1) %p) noinline norecurse {
  store volatile i32 2, ptr addrspace(1) %p
  ret void
}
