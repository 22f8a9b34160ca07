; cpu: gfx1100
; expect: exec=0xf x=0xffffffff y=0x2 b=[0x0,0x1,0x9,0x0] -> [0x14,0xa,0xb,0x14]
; why: A carry is a lane mask too, and llc would merge the two additions though other lanes run the second.

target triple = "amdgcn-amd-amdhsa"

define i32 @f(i32 %x, i32 %y, i32 %b) {
entry:
  %any = icmp ne i32 %b, 0
  br i1 %any, label %first, label %between
first:
  %s1 = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %x, i32 %y)
  %c1 = extractvalue { i32, i1 } %s1, 1
  br label %between
between:
  %p1 = phi i1 [ false, %entry ], [ %c1, %first ]
  %many = icmp ugt i32 %b, 7
  br i1 %many, label %second, label %out
second:
  %s2 = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %x, i32 %y)
  %c2 = extractvalue { i32, i1 } %s2, 1
  br label %out
out:
  %p2 = phi i1 [ false, %between ], [ %c2, %second ]
  %tens = select i1 %p1, i32 10, i32 20
  %ones = zext i1 %p2 to i32
  %r = add i32 %tens, %ones
  ret i32 %r
}
