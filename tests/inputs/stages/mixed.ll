; A little of all that llc's later passes change: structured control flow, boolean phis, wide products,
; a division with denormals flushed, bit fields, counts, clamps, a global and a compare-and-swap.
target triple = "amdgcn-amd-amdhsa"

@steps = internal addrspace(4) constant [4 x i32] [i32 1, i32 2, i32 3, i32 5]

define i64 @mixed(i32 %x, i64 %wide, float %f, ptr addrspace(1) %p, i32 inreg %u) #0 {
entry:
  %low = and i32 %x, 3
  %at = getelementptr [4 x i32], ptr addrspace(4) @steps, i32 0, i32 %low
  %step = load i32, ptr addrspace(4) %at
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %odd = phi i1 [ false, %entry ], [ %flipped, %loop ]
  %flipped = xor i1 %odd, true
  %next = add i32 %i, %step
  %again = icmp ult i32 %next, 7
  br i1 %again, label %loop, label %after

after:
  %small = icmp ult i32 %x, %u
  br i1 %flipped, label %divide, label %join

divide:
  %shifted = lshr i32 %x, 8
  %byte = and i32 %shifted, 255
  %real = uitofp i32 %byte to float
  %ratio = fdiv float %f, %real
  %large = fcmp ogt float %ratio, 1.0
  %pair = cmpxchg ptr addrspace(1) %p, i32 %x, i32 %next monotonic monotonic
  br label %join

join:
  %flag = phi i1 [ %large, %divide ], [ %small, %after ]
  %moved = lshr i32 %u, 4
  %field = and i32 %moved, 1023
  %is.zero = icmp eq i32 %field, 0
  %chosen = select i1 %is.zero, i32 9, i32 %field
  %above = call i32 @llvm.smax.i32(i32 %x, i32 -5)
  %between = call i32 @llvm.smin.i32(i32 %above, i32 90)
  %either = select i1 %flag, i32 %chosen, i32 %between
  %extended = zext i32 %either to i64
  %product = mul i64 %wide, %extended
  %zeros = call i64 @llvm.ctlz.i64(i64 %wide, i1 false)
  %result = add i64 %product, %zeros
  ret i64 %result
}

attributes #0 = { "denormal-fp-math-f32"="preserve-sign,preserve-sign" "target-cpu"="gfx1100" }
