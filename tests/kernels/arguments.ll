; Scattered arguments, and the hidden ones after them, come in one load.
; gfx942: 1 s_load
; gfx1100: 1 s_load

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @f(ptr addrspace(1) %out, i32 %unused, i8 %a, i64 %b, i16 %c) {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %at = getelementptr i8, ptr addrspace(4) %hidden, i64 18
  %remainder = load i16, ptr addrspace(4) %at
  %x = zext i8 %a to i64
  %y = add i16 %c, %remainder
  %z = sext i16 %y to i64
  %s = add i64 %x, %b
  %t = xor i64 %s, %z
  store i64 %t, ptr addrspace(1) %out
  ret void
}
