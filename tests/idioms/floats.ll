; Clamps, signs and conversions.

target triple = "amdgcn-amd-amdhsa"

; at most 1
define half @clamp_half(half %a, half %b) {
  %m = fadd half %a, %b
  %x = call half @llvm.maxnum(half %m, half 0.0)
  %r = call half @llvm.minnum(half %x, half 1.0)
  ret half %r
}

; at most 1
define double @clamp_double(double %a, double %b) {
  %m = fadd double %a, %b
  %x = call double @llvm.maxnum(double %m, double 0.0)
  %r = call double @llvm.minnum(double %x, double 1.0)
  ret double %r
}

; at most 1
define float @clamp_exponential(float %a) {
  %m = call float @llvm.amdgcn.exp2(float %a)
  %x = call float @llvm.maxnum(float %m, float 0.0)
  %r = call float @llvm.minnum(float %x, float 1.0)
  ret float %r
}

; at most 1
define float @sign_as_one(float %a) {
  %r = call float @llvm.copysign(float 1.0, float %a)
  ret float %r
}

; at most 2
define i32 @round_to_integer(float %a) {
  %s = fadd float %a, 0.5
  %f = call float @llvm.floor(float %s)
  %r = fptosi float %f to i32
  ret i32 %r
}

; at most 2
define i32 @saturate_to_byte(float %a) {
  %t = call i8 @llvm.fptoui.sat(float %a)
  %r = zext i8 %t to i32
  ret i32 %r
}

; at most 1
define i32 @truncate_to_integer(float %a) {
  %f = call float @llvm.trunc(float %a)
  %r = fptosi float %f to i32
  ret i32 %r
}

; at most 2
define double @magnitude_on_one_side(double %a, double %b) {
  %x = call double @llvm.fabs(double %a)
  %c = fcmp olt double %b, 0.0
  %r = select i1 %c, double %x, double %a
  ret double %r
}

; at most 2
define i32 @either_is_nan(float %a, float %b) {
  %c = fcmp uno float %a, 0.0
  %d = fcmp uno float %b, 0.0
  %e = or i1 %c, %d
  %r = zext i1 %e to i32
  ret i32 %r
}

; at most 3
define double @exponent_to_double(i32 %x) {
  %s = lshr i32 %x, 20
  %z = zext i32 %s to i64
  %a = add nsw i64 %z, -1023
  %r = sitofp i64 %a to double
  ret double %r
}

; at most 1
define float @reciprocal_root(float %x) {
  %s = call afn float @llvm.sqrt(float %x)
  %r = fdiv afn float 1.0, %s
  ret float %r
}

; at most 2
define float @positive_part(float %x, float %y) {
  %s = fadd float %x, %y
  %c = fcmp ogt float %s, 0.0
  %r = select i1 %c, float %s, float 0.0
  ret float %r
}

; at most 1
define float @negated_fma_without_signed_zeros(float %x, float %y, float %z) {
  %sum = call nsz float @llvm.fma.f32(float %x, float %y, float %z)
  %r = fneg float %sum
  ret float %r
}

; at most 1
define float @choice_without_signed_zeros(float %x, float %y) {
  %is_less = fcmp nnan olt float %x, %y
  %r = select nsz i1 %is_less, float %x, float %y
  ret float %r
}

; at most 1
define float @maximum_of_numbers(float nofpclass(nan) %x, float nofpclass(nan) %y) {
  %r = call float @llvm.maximum.f32(float %x, float %y)
  ret float %r
}

; at most 14
define <3 x float> @quotients_share_a_reciprocal(<3 x float> %x, float inreg %d) {
  %one = insertelement <3 x float> poison, float %d, i32 0
  %all = shufflevector <3 x float> %one, <3 x float> poison, <3 x i32> zeroinitializer
  %r = fdiv arcp <3 x float> %x, %all
  ret <3 x float> %r
}
