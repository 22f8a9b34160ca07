; The loop collects no mask, carries no high word, and hoists the reciprocal. Its counter is never negative.
; gfx1100: 0 s_or_b32 in loops; 0 v_readfirstlane in loops; 0 v_add_co_ci in loops; 0 v_xor in loops
; gfx942: 0 s_or_b64 in loops; 0 v_readfirstlane in loops; 0 v_lshl_add_u64 in loops; 0 v_xor in loops

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @f(ptr addrspace(1) %out, i8 %count, i16 %divisor, i64 %step) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %n = zext i8 %count to i32
  %wide = zext i16 %divisor to i32
  %d = or i32 %wide, 1
  %start = zext i32 %lane to i64
  br label %loop
loop:
  %i = phi i32 [%lane, %entry], [%next, %loop]
  %sum = phi i32 [0, %entry], [%more, %loop]
  %place = phi i64 [%start, %entry], [%further, %loop]
  %rest = srem i32 %i, %d
  %low = trunc i64 %place to i32
  %term = mul i32 %rest, %low
  %more = add i32 %sum, %term
  %further = add i64 %place, %step
  %next = add nsw i32 %i, 16
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  %p = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %more, ptr addrspace(1) %p
  ret void
}
