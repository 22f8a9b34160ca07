; cpu: gfx942
; why: Tokens also tie loops and calls.

target triple = "amdgcn-amd-amdhsa"

declare void @callee() convergent

define void @f(i32 %n) convergent {
entry:
  %outer = call token @llvm.experimental.convergence.entry()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %inner = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %outer) ]
  call void @callee() [ "convergencectrl"(token %inner) ]
  call void asm sideeffect "; here", ""() convergent [ "convergencectrl"(token %inner) ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
