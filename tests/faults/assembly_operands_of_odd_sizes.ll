; cpu: gfx942
; why: Inline assembly may take and give a tuple of any size, in any bank.

target triple = "amdgcn-amd-amdhsa"

define <7 x i32> @f(<5 x i32> inreg %a, <7 x i32> %b, <3 x i32> inreg %d) {
  %s = call <5 x i32> asm "; $0 $1 $2", "=s,s,s"(<5 x i32> %a, <9 x i32> splat (i32 7))
  call void asm sideeffect "; $0 $1 $2", "{s[20:24]},s,s"(<5 x i32> %s, <3 x i32> %d, <32 x i32> zeroinitializer)
  %v = call <7 x i32> asm "; $0 $1 $2 $3", "=a,v,a,v"(<7 x i32> %b, <5 x i32> %s, <12 x i32> splat (i32 1))
  ret <7 x i32> %v
}
