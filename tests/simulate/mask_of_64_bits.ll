; The shape of V_BFM_B32, at a width that the instruction does not have.
; expect: width=0x28 offset=0x4 -> 0xffffffffff0
target triple = "amdgcn-amd-amdhsa"

define i64 @mask_of_64_bits(i32 %width, i32 %offset) {
  %w = zext i32 %width to i64
  %o = zext i32 %offset to i64
  %high = shl i64 -1, %w
  %low = xor i64 %high, -1
  %r = shl i64 %low, %o
  ret i64 %r
}
