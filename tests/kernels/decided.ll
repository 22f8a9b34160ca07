; A branch has bounded both factors, and has decided the select.
; gfx1100: 1 v_mul_u32_u24; 0 v_mul_lo; 0 v_cndmask
; gfx900: 1 v_mul_u32_u24; 0 v_mul_lo; 0 v_cndmask

target triple = "amdgcn-amd-amdhsa"

define void @f(ptr addrspace(1) %out, i32 %row, i32 %column) {
  %is_row = icmp ult i32 %row, 4096
  %is_column = icmp ule i32 %column, 100
  %is_inside = and i1 %is_row, %is_column
  br i1 %is_inside, label %inside, label %end
inside:
  %product = mul i32 %row, %column
  %chosen = select i1 %is_row, i32 %product, i32 %row
  store i32 %chosen, ptr addrspace(1) %out
  br label %end
end:
  %again = lshr i32 %row, 12
  %next = getelementptr i32, ptr addrspace(1) %out, i32 1
  store i32 %again, ptr addrspace(1) %next
  ret void
}
