; The remainder that corrects the quotient's last bit is denormal, and so is lost.
; expect: n=0x8360000000ffffff d=0x7c148f3fea831a5 -> 0xbb8d9f00bc9727f1
target triple = "amdgcn-amd-amdhsa"

define double @flushed_remainder_of_a_double(double %n, double %d) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %q = fdiv double %n, %d
  ret double %q
}
