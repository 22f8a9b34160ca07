; Bits, comparisons and counts.

target triple = "amdgcn-amd-amdhsa"

; at most 1
define i32 @variable_field(i32 %x, i32 %o, i32 %n) {
  %s = lshr i32 %x, %o
  %m = shl nsw i32 -1, %n
  %k = xor i32 %m, -1
  %r = and i32 %s, %k
  ret i32 %r
}

; at most 1
define i32 @funnel_through_64_bits(i32 %x, i32 %y, i32 %n) {
  %a = zext i32 %x to i64
  %b = zext i32 %y to i64
  %c = shl i64 %a, 32
  %d = or i64 %c, %b
  %m = and i32 %n, 31
  %z = zext i32 %m to i64
  %s = lshr i64 %d, %z
  %r = trunc i64 %s to i32
  ret i32 %r
}

; at most 3
define i64 @rotate_64_bits(i64 %x) {
  %r = call i64 @llvm.fshl(i64 %x, i64 %x, i64 40)
  ret i64 %r
}

; at most 4
define i32 @trailing_zeros_of_64_bits(i64 %x) {
  %c = call i64 @llvm.cttz(i64 %x, i1 0)
  %r = trunc i64 %c to i32
  ret i32 %r
}

; at most 1
define i32 @first_set_bit(i32 %x) {
  %c = call i32 @llvm.cttz(i32 %x, i1 1)
  %e = icmp eq i32 %x, 0
  %r = select i1 %e, i32 -1, i32 %c
  ret i32 %r
}

; at most 2
define i32 @first_set_bit_from_one(i32 %x) {
  %c = call i32 @llvm.cttz(i32 %x, i1 1)
  %d = add i32 %c, 1
  %e = icmp eq i32 %x, 0
  %r = select i1 %e, i32 0, i32 %d
  ret i32 %r
}

; at most 1
define i32 @flag_of_zero(i32 %x) {
  %e = icmp eq i32 %x, 0
  %r = zext i1 %e to i32
  ret i32 %r
}

; at most 1
define i32 @flag_of_positive(i32 %x) {
  %e = icmp sgt i32 %x, 0
  %r = zext i1 %e to i32
  ret i32 %r
}

; at most 1
define i32 @flag_of_bit(i32 %x) {
  %a = and i32 %x, 64
  %e = icmp ne i32 %a, 0
  %r = zext i1 %e to i32
  ret i32 %r
}

; at most 2
define i32 @select_by_clear_bit(i32 %x) {
  %a = and i32 %x, 64
  %e = icmp eq i32 %a, 0
  %r = select i1 %e, i32 0, i32 1024
  ret i32 %r
}

; at most 2
define i32 @subtract_if_it_fits(i32 %x, i32 %y) {
  %e = icmp uge i32 %x, %y
  %n = sub i32 %x, %y
  %r = select i1 %e, i32 %n, i32 %x
  ret i32 %r
}

; at most 1
define i32 @subtract_down_to_zero(i32 %x, i32 %y) {
  %e = icmp ugt i32 %x, %y
  %n = sub i32 %x, %y
  %r = select i1 %e, i32 %n, i32 0
  ret i32 %r
}

; at most 2
define i32 @increment_if_less(i32 %x, i32 %y, i32 %z) {
  %e = icmp ult i32 %x, %y
  %n = add i32 %z, 1
  %r = select i1 %e, i32 %n, i32 %z
  ret i32 %r
}

; at most 3
define i32 @select_of_sums(i32 %x, i32 %y, i32 %z, i32 %w) {
  %e = icmp ult i32 %x, 7
  %a = add i32 %y, %z
  %b = add i32 %y, %w
  %r = select i1 %e, i32 %a, i32 %b
  ret i32 %r
}

; at most 3
define i32 @both_zero(i32 %x, i32 %y) {
  %a = icmp eq i32 %x, 0
  %b = icmp eq i32 %y, 0
  %c = and i1 %a, %b
  %r = select i1 %c, i32 5, i32 9
  ret i32 %r
}

; at most 3
define i32 @both_below(i32 %x, i32 %y, i32 %n) {
  %a = icmp ult i32 %x, %n
  %b = icmp ult i32 %y, %n
  %c = and i1 %a, %b
  %r = select i1 %c, i32 5, i32 9
  ret i32 %r
}

; at most 2
define i32 @three_way_compare(i32 %x, i32 %y) {
  %r = call i32 @llvm.scmp(i32 %x, i32 %y)
  ret i32 %r
}

; at most 2
define i32 @majority(i32 %a, i32 %b, i32 %c) {
  %x = and i32 %a, %b
  %o = or i32 %a, %b
  %y = and i32 %o, %c
  %r = or i32 %x, %y
  ret i32 %r
}

; at most 2
define i32 @xor_with_or_not(i32 %a, i32 %b, i32 %c) {
  %n = xor i32 %c, -1
  %o = or i32 %a, %n
  %r = xor i32 %o, %b
  ret i32 %r
}

; at most 1
define i32 @difference_less_one(i32 %a, i32 %b) {
  %s = sub i32 %a, %b
  %r = add i32 %s, -1
  ret i32 %r
}

; at most 2
define i32 @low_half_of_product(i32 %x, i32 %y) {
  %m = mul i32 %x, %y
  %r = and i32 %m, 65535
  ret i32 %r
}

; at most 2
define i32 @maximum_of_four(<4 x i32> %a) {
  %r = call i32 @llvm.vector.reduce.umax(<4 x i32> %a)
  ret i32 %r
}
