; Pairs of 16-bit values.

target triple = "amdgcn-amd-amdhsa"

; at most 1
define i32 @distance_of_halves(<2 x i16> %x, <2 x i16> %y, i32 %c) {
  %p = zext <2 x i16> %x to <2 x i32>
  %q = zext <2 x i16> %y to <2 x i32>
  %d = sub <2 x i32> %p, %q
  %m = call <2 x i32> @llvm.abs(<2 x i32> %d, i1 1)
  %s = call i32 @llvm.vector.reduce.add(<2 x i32> %m)
  %r = add i32 %s, %c
  ret i32 %r
}

; at most 3
define <2 x i16> @select_by_signs(<2 x i16> %a) {
  %c = icmp slt <2 x i16> %a, zeroinitializer
  %s = sub <2 x i16> splat (i16 -32768), %a
  %r = select <2 x i1> %c, <2 x i16> %s, <2 x i16> %a
  ret <2 x i16> %r
}

; at most 1
define <2 x i16> @sign_masks(<2 x i16> %a) {
  %c = icmp slt <2 x i16> %a, zeroinitializer
  %r = sext <2 x i1> %c to <2 x i16>
  ret <2 x i16> %r
}

; at most 1
define <2 x i16> @flags_of_zeros(<2 x i16> %a) {
  %c = icmp eq <2 x i16> %a, zeroinitializer
  %r = zext <2 x i1> %c to <2 x i16>
  ret <2 x i16> %r
}

; at most 3
define <2 x i16> @masks_of_inequality(<2 x i16> %a, <2 x i16> %b) {
  %c = icmp ne <2 x i16> %a, %b
  %r = sext <2 x i1> %c to <2 x i16>
  ret <2 x i16> %r
}

; at most 2
define <2 x i16> @masks_of_order(<2 x i16> %a, <2 x i16> %b) {
  %c = icmp slt <2 x i16> %a, %b
  %r = sext <2 x i1> %c to <2 x i16>
  ret <2 x i16> %r
}

; at most 3
define <2 x i16> @rotate_halves(<2 x i16> %a) {
  %r = call <2 x i16> @llvm.fshl(<2 x i16> %a, <2 x i16> %a, <2 x i16> splat (i16 3))
  ret <2 x i16> %r
}

; at most 1
define <2 x i16> @saturate_to_signed_halves(<2 x i32> %a) {
  %x = call <2 x i32> @llvm.smax(<2 x i32> %a, <2 x i32> splat (i32 -32768))
  %y = call <2 x i32> @llvm.smin(<2 x i32> %x, <2 x i32> splat (i32 32767))
  %r = trunc <2 x i32> %y to <2 x i16>
  ret <2 x i16> %r
}

; at most 1
define <2 x i16> @saturate_to_unsigned_halves(<2 x i32> %a) {
  %y = call <2 x i32> @llvm.umin(<2 x i32> %a, <2 x i32> splat (i32 65535))
  %r = trunc <2 x i32> %y to <2 x i16>
  ret <2 x i16> %r
}

; at most 1
define <2 x half> @clamp_both_products(<2 x half> %a, <2 x half> %b) {
  %m = fmul <2 x half> %a, %b
  %x = call <2 x half> @llvm.maxnum(<2 x half> %m, <2 x half> zeroinitializer)
  %r = call <2 x half> @llvm.minnum(<2 x half> %x, <2 x half> splat (half 1.0))
  ret <2 x half> %r
}

; at most 1
define <2 x i16> @add_swapped(<2 x i16> %a, <2 x i16> %b) {
  %s = shufflevector <2 x i16> %a, <2 x i16> poison, <2 x i32> <i32 1, i32 0>
  %r = add <2 x i16> %s, %b
  ret <2 x i16> %r
}

; at most 2
define <2 x i16> @add_one_and_subtract_the_other(<2 x i16> %a, <2 x i16> %b) {
  %s = add <2 x i16> %a, %b
  %t = sub <2 x i16> %a, %b
  %r = shufflevector <2 x i16> %s, <2 x i16> %t, <2 x i32> <i32 0, i32 3>
  ret <2 x i16> %r
}

; at most 1
define i16 @sum_of_halves(<2 x i16> %a) {
  %r = call i16 @llvm.vector.reduce.add(<2 x i16> %a)
  ret i16 %r
}

; at most 1
define i32 @product_of_high_halves(i32 %x, i32 %y) {
  %a = lshr i32 %x, 16
  %b = lshr i32 %y, 16
  %r = mul i32 %a, %b
  ret i32 %r
}

; at most 3
define half @packed_until_the_last_step(<2 x half> %a, <2 x half> %b) {
  %m = fmul <2 x half> %a, %b
  %s = fsub <2 x half> %m, %a
  %x = extractelement <2 x half> %s, i32 0
  %y = extractelement <2 x half> %s, i32 1
  %r = fmul half %x, %y
  ret half %r
}
