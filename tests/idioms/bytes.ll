; Vectors of bytes, computed in words.

target triple = "amdgcn-amd-amdhsa"

; at most 4
define i32 @subtract_bytes(i32 %a, i32 %b) {
  %x = bitcast i32 %a to <4 x i8>
  %y = bitcast i32 %b to <4 x i8>
  %s = sub <4 x i8> %x, %y
  %r = bitcast <4 x i8> %s to i32
  ret i32 %r
}

; at most 5
define i32 @signed_maximum_of_bytes(i32 %a, i32 %b) {
  %x = bitcast i32 %a to <4 x i8>
  %y = bitcast i32 %b to <4 x i8>
  %s = call <4 x i8> @llvm.smax(<4 x i8> %x, <4 x i8> %y)
  %r = bitcast <4 x i8> %s to i32
  ret i32 %r
}

; at most 6
define i32 @saturating_sum_of_bytes(i32 %a, i32 %b) {
  %x = bitcast i32 %a to <4 x i8>
  %y = bitcast i32 %b to <4 x i8>
  %s = call <4 x i8> @llvm.uadd.sat(<4 x i8> %x, <4 x i8> %y)
  %r = bitcast <4 x i8> %s to i32
  ret i32 %r
}

; at most 2
define i32 @shift_bytes_left(i32 %a) {
  %x = bitcast i32 %a to <4 x i8>
  %s = shl <4 x i8> %x, splat (i8 3)
  %r = bitcast <4 x i8> %s to i32
  ret i32 %r
}

; at most 2
define i32 @shift_bytes_right(i32 %a) {
  %x = bitcast i32 %a to <4 x i8>
  %s = lshr <4 x i8> %x, splat (i8 3)
  %r = bitcast <4 x i8> %s to i32
  ret i32 %r
}

; at most 4
define i32 @add_constant_to_bytes(i32 %a) {
  %x = bitcast i32 %a to <4 x i8>
  %s = add <4 x i8> %x, splat (i8 3)
  %r = bitcast <4 x i8> %s to i32
  ret i32 %r
}

; at most 15
define i32 @rounded_mean_of_bytes(i32 %a, i32 %b) {
  %x = bitcast i32 %a to <4 x i8>
  %y = bitcast i32 %b to <4 x i8>
  %p = zext <4 x i8> %x to <4 x i16>
  %q = zext <4 x i8> %y to <4 x i16>
  %s = add <4 x i16> %p, %q
  %t = add <4 x i16> %s, splat (i16 1)
  %u = lshr <4 x i16> %t, splat (i16 1)
  %v = trunc <4 x i16> %u to <4 x i8>
  %r = bitcast <4 x i8> %v to i32
  ret i32 %r
}

; at most 18
define i64 @multiply_eight_bytes(i64 %a, i64 %b) {
  %x = bitcast i64 %a to <8 x i8>
  %y = bitcast i64 %b to <8 x i8>
  %s = mul <8 x i8> %x, %y
  %t = ashr <8 x i8> %s, splat (i8 2)
  %r = bitcast <8 x i8> %t to i64
  ret i64 %r
}

; at most 1
define i32 @sum_of_bytes(i32 %a) {
  %x = bitcast i32 %a to <4 x i8>
  %p = zext <4 x i8> %x to <4 x i32>
  %r = call i32 @llvm.vector.reduce.add(<4 x i32> %p)
  ret i32 %r
}

; at most 1
define i32 @dot_product_of_bytes(i32 %a, i32 %b, i32 %c) {
  %x = bitcast i32 %a to <4 x i8>
  %y = bitcast i32 %b to <4 x i8>
  %p = zext <4 x i8> %x to <4 x i32>
  %q = zext <4 x i8> %y to <4 x i32>
  %m = mul <4 x i32> %p, %q
  %s = call i32 @llvm.vector.reduce.add(<4 x i32> %m)
  %r = add i32 %s, %c
  ret i32 %r
}

; at most 1
define i32 @interleave_bytes(i32 %a, i32 %b) {
  %x = bitcast i32 %a to <4 x i8>
  %y = bitcast i32 %b to <4 x i8>
  %s = shufflevector <4 x i8> %x, <4 x i8> %y, <4 x i32> <i32 0, i32 4, i32 1, i32 5>
  %r = bitcast <4 x i8> %s to i32
  ret i32 %r
}

; at most 1
define i32 @swap_two_bytes(i32 %a) {
  %x = bitcast i32 %a to <4 x i8>
  %s = shufflevector <4 x i8> %x, <4 x i8> poison, <4 x i32> <i32 2, i32 1, i32 0, i32 3>
  %r = bitcast <4 x i8> %s to i32
  ret i32 %r
}

; at most 1
define i32 @insert_byte(i32 %a, i32 %b) {
  %x = bitcast i32 %a to <4 x i8>
  %t = trunc i32 %b to i8
  %s = insertelement <4 x i8> %x, i8 %t, i32 2
  %r = bitcast <4 x i8> %s to i32
  ret i32 %r
}

; at most 1
define <2 x i16> @widen_two_bytes(i32 %a) {
  %t = trunc i32 %a to i16
  %x = bitcast i16 %t to <2 x i8>
  %r = zext <2 x i8> %x to <2 x i16>
  ret <2 x i16> %r
}

; at most 1
define i32 @narrow_halves_to_bytes(<4 x i16> %a) {
  %t = trunc <4 x i16> %a to <4 x i8>
  %r = bitcast <4 x i8> %t to i32
  ret i32 %r
}

; at most 3
define i32 @narrow_words_to_bytes(<4 x i32> %a) {
  %t = trunc <4 x i32> %a to <4 x i8>
  %r = bitcast <4 x i8> %t to i32
  ret i32 %r
}

; at most 1
define float @byte_to_float(i32 %a) {
  %s = lshr i32 %a, 8
  %t = trunc i32 %s to i8
  %r = uitofp i8 %t to float
  ret float %r
}
