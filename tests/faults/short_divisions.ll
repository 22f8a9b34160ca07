; cpu: gfx1100
; expect: a=0x801fffff b=0x1 -> (0x1fffff,0x0,0xffe007ff,0x0)
; expect: a=0x7ffffffe b=0x1fffff -> (0x0,0x1ffffe,0x1,0x0)
; expect: a=0x80000000 b=0xffffffff -> (0x0,0x0,0x200000,0x0)
; must-not: v_mul_hi
; why: Quotients by way of a float must be exact at the ends of their ranges.

target triple = "amdgcn-amd-amdhsa"

define { i32, i32, i32, i32 } @f(i32 %a, i32 %b) {
  %n = and i32 %a, 2097151
  %q = udiv i32 %n, %b
  %r = urem i32 %n, %b
  %m = ashr i32 %a, 10
  %sq = sdiv i32 %m, %b
  %sr = srem i32 %m, %b
  %v0 = insertvalue { i32, i32, i32, i32 } poison, i32 %q, 0
  %v1 = insertvalue { i32, i32, i32, i32 } %v0, i32 %r, 1
  %v2 = insertvalue { i32, i32, i32, i32 } %v1, i32 %sq, 2
  %v3 = insertvalue { i32, i32, i32, i32 } %v2, i32 %sr, 3
  ret { i32, i32, i32, i32 } %v3
}
