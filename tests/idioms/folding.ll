; llc's operand folding once made illegal instructions of these.

target triple = "amdgcn-amd-amdhsa"

; at most 3
define half @select_high_half_of_scalar(<2 x half> inreg %a, half %b, i32 %n) {
  %h = extractelement <2 x half> %a, i32 1
  %c = icmp eq i32 %n, 0
  %r = select i1 %c, half %h, half %b
  ret half %r
}

; at most 3
define i32 @select_shifted_scalar(i32 inreg %a, i32 %b, i32 %n) {
  %h = lshr i32 %a, 16
  %c = icmp eq i32 %n, 0
  %r = select i1 %c, i32 %h, i32 %b
  ret i32 %r
}

; at most 2
define float @fma_of_two_literals(float %x) {
  %r = call float @llvm.fma(float %x, float 3.25, float 4.75)
  ret float %r
}
