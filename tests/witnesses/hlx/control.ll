; cpu: hexagonv85
; What needs several blocks, vector memory or a symbol.

@table = global [4 x i32] [i32 3, i32 5, i32 7, i32 9]

define void @pairs(ptr %to, ptr %from) {
  %pair = call <1024 x i32> @llvm.hexagon.LX.LL16b.tmp(ptr %from)
  %twice = add <1024 x i32> %pair, %pair
  call void @llvm.hexagon.LX.SS16b.new(ptr %to, <1024 x i32> %twice)
  %unread = load volatile <2048 x i16>, ptr %from, align 2048
  ret void
}

define i32 @symbols(i32 %x) {
  %room = alloca i32
  store volatile i32 %x, ptr %room
  %own = load volatile i32, ptr %room
  %known = load i32, ptr @table
  %sum = add i32 %own, %known
  ret i32 %sum
}

define i32 @boolean_phis(i32 %x, i32 %y) {
entry:
  %less = icmp slt i32 %x, %y
  br i1 %less, label %then, label %end
then:
  %big = icmp ugt i32 %x, 9
  br label %end
end:
  %known = phi i1 [ true, %entry ], [ %big, %then ]
  %open = phi i1 [ undef, %entry ], [ %big, %then ]
  %both = select i1 %less, i1 %open, i1 %known
  %r = select i1 %both, i32 %x, i32 %y
  ret i32 %r
}
