; cpu: gfx942
; must: preload_length 8
; must: s_mov_b32 s12, s16
; why: Only some arguments fit, and the callee still gets the moved work-group ids.

target triple = "amdgcn-amd-amdhsa"

declare void @callee(i32, i64)

define amdgpu_kernel void @f(i32 inreg %a, i64 inreg %b, <4 x i32> inreg %c, i32 inreg %d) {
  %sum = add i32 %a, %d
  call void @callee(i32 %sum, i64 %b)
  ret void
}
