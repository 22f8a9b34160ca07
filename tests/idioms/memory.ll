; Narrowed accesses, and folded offsets.

target triple = "amdgcn-amd-amdhsa"

; at most 1
define i32 @load_high_half(ptr addrspace(1) %p) {
  %l = load i32, ptr addrspace(1) %p
  %r = lshr i32 %l, 16
  ret i32 %r
}

; at most 1
define i32 @load_signed_top_byte(ptr addrspace(1) %p) {
  %l = load i32, ptr addrspace(1) %p
  %r = ashr i32 %l, 24
  ret i32 %r
}

; at most 1
define i32 @load_low_byte(ptr addrspace(1) %p) {
  %l = load i32, ptr addrspace(1) %p
  %r = and i32 %l, 255
  ret i32 %r
}

; at most 2
define i32 @store_high_half(ptr addrspace(1) %p, i32 %x) {
  %s = lshr i32 %x, 16
  %t = trunc i32 %s to i16
  store i16 %t, ptr addrspace(1) %p
  ret i32 %x
}

; at most 1
define i32 @flat_offset(ptr %p) {
  %g = getelementptr inbounds i8, ptr %p, i64 64
  %r = load i32, ptr %g
  ret i32 %r
}

; at most 1
define i32 @scratch_offset(ptr addrspace(5) %p) {
  %g = getelementptr inbounds nuw i8, ptr addrspace(5) %p, i32 64
  %r = load i32, ptr addrspace(5) %g
  ret i32 %r
}

; at most 3
define i32 @scalar_base_and_index(ptr addrspace(1) inreg %p, i32 %i) {
  %m = and i32 %i, 65535
  %z = zext i32 %m to i64
  %g = getelementptr i32, ptr addrspace(1) %p, i64 %z
  %r = load i32, ptr addrspace(1) %g
  ret i32 %r
}
