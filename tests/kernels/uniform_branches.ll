; A uniform `if` with an `else` needs no flag between its arms.
; gfx1100: 1 s_cmp; 0 s_cselect
; gfx942: 1 s_cmp; 0 s_cselect

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @f(ptr addrspace(1) %p, i32 %mode, i32 %x) {
  %is_plain = icmp eq i32 %mode, 0
  br i1 %is_plain, label %plain, label %scaled
plain:
  store volatile i32 0, ptr addrspace(1) %p
  %a = add i32 %x, 3
  br label %join
scaled:
  store volatile i16 1, ptr addrspace(1) %p
  %b = mul i32 %x, %mode
  br label %join
join:
  %r = phi i32 [%a, %plain], [%b, %scaled]
  store volatile i32 %r, ptr addrspace(1) %p
  ret void
}
