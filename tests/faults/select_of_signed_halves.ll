; cpu: gfx942
; triple: amdgcn-amd-amdhsa
; why: LLVM gives the sources of v_cndmask_b32 the modifiers of a float, and drops an SDWA sign extension from them
; why: when it prints or encodes the instruction.
; expect: c=[0x0,0x1] x=0x8001fffc y=0x7fff8000 -> [0xffff8000,0xffff8001]

target triple = "amdgcn-amd-amdhsa"

define i32 @select_of_signed_halves(i32 %c, i32 %x, i32 %y) {
  %high = ashr i32 %x, 16
  %half = trunc i32 %y to i16
  %low = sext i16 %half to i32
  %set = icmp ne i32 %c, 0
  %r = select i1 %set, i32 %high, i32 %low
  ret i32 %r
}
