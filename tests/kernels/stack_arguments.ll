; Neighbouring stack arguments are loaded and stored together.
; gfx1100: 1 scratch_load_b128; 1 scratch_store_b128

target triple = "amdgcn-amd-amdhsa"

define i32 @callee(<28 x i32> %registers, <3 x i32> %more, <4 x i32> %stacked) noinline {
  %last = extractelement <4 x i32> %stacked, i32 3
  %sum = call i32 @llvm.vector.reduce.add(<4 x i32> %stacked)
  %r = mul i32 %sum, %last
  ret i32 %r
}

define i32 @caller(<4 x i32> %x) {
  %r = call i32 @callee(<28 x i32> zeroinitializer, <3 x i32> zeroinitializer, <4 x i32> %x)
  ret i32 %r
}
