; cpu: gfx1100
; must-not: scratch_store
; why: llc saves no inactive lanes in a function that turns them on itself; MIR has a field to say so.

target triple = "amdgcn-amd-amdpal"

define amdgpu_cs_chain void @f(ptr inreg %next, i32 inreg %lanes, i32 %x) {
entry:
  %was = call i1 @llvm.amdgcn.init.whole.wave()
  br i1 %was, label %work, label %tail
work:
  %y = call i32 @llvm.amdgcn.set.inactive.i32(i32 %x, i32 3)
  %z = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %y)
  br label %tail
tail:
  %v = phi i32 [ %x, %entry ], [ %z, %work ]
  call void (ptr, i32, i32, i32, i32, ...) @llvm.amdgcn.cs.chain(ptr %next, i32 %lanes, i32 inreg %lanes, i32 %v, i32 0)
  unreachable
}
