; cpu: gfx900
; must: ScratchSize: 4\d\d\d\b
; why: clang leaves allocas unnamed, and llc finds the alloca of a stack object only by name.

target triple = "amdgcn-amd-amdhsa"

define i32 @f(i32 %n) {
  %1 = alloca [1024 x i32], align 4, addrspace(5)
  %2 = alloca i32, i32 1024, align 16, addrspace(5)
  %"a b" = alloca [512 x i32], align 4, addrspace(5)
  %i = and i32 %n, 511
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %1)
  %3 = getelementptr i32, ptr addrspace(5) %1, i32 %i
  store volatile i32 %i, ptr addrspace(5) %3
  %4 = load volatile i32, ptr addrspace(5) %3
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %1)
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %2)
  %5 = getelementptr i32, ptr addrspace(5) %2, i32 %i
  store volatile i32 %i, ptr addrspace(5) %5
  %6 = load volatile i32, ptr addrspace(5) %5
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %2)
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %"a b")
  %7 = getelementptr i32, ptr addrspace(5) %"a b", i32 %i
  store volatile i32 %i, ptr addrspace(5) %7
  %8 = load volatile i32, ptr addrspace(5) %7
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %"a b")
  ret i32 %6
}
