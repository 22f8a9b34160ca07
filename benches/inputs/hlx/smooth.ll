; ModuleID = 'hlx/smooth.c'
source_filename = "hlx/smooth.c"
target datalayout = "e-m:e-p:32:32:32-a:0-n16:32-i64:64:64-i32:32:32-i16:16:16-i1:8:8-f32:32:32-f64:64:64-v32:32:32-v64:64:64-v512:512:512-v1024:1024:1024-v2048:2048:2048"
target triple = "hexagon"

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite)
define dso_local void @smooth(ptr noalias noundef writeonly captures(none) %0, ptr noundef readonly captures(none) %1, i32 noundef %2) local_unnamed_addr #0 {
  %4 = icmp sgt i32 %2, 0
  br i1 %4, label %5, label %7

5:                                                ; preds = %3
  %6 = load <2048 x i8>, ptr %1, align 2048, !tbaa !8
  br label %8

7:                                                ; preds = %8, %3
  ret void

8:                                                ; preds = %5, %8
  %9 = phi <2048 x i8> [ %15, %8 ], [ %6, %5 ]
  %10 = phi i32 [ %13, %8 ], [ 0, %5 ]
  %11 = getelementptr inbounds nuw <2048 x i8>, ptr %1, i32 %10
  %12 = zext <2048 x i8> %9 to <2048 x i16>
  %13 = add nuw nsw i32 %10, 1
  %14 = getelementptr inbounds nuw <2048 x i8>, ptr %1, i32 %13
  %15 = load <2048 x i8>, ptr %14, align 2048, !tbaa !8
  %16 = zext <2048 x i8> %15 to <2048 x i16>
  %17 = shl nuw nsw <2048 x i16> %16, splat (i16 1)
  %18 = getelementptr inbounds nuw i8, ptr %11, i32 4096
  %19 = load <2048 x i8>, ptr %18, align 2048, !tbaa !8
  %20 = zext <2048 x i8> %19 to <2048 x i16>
  %21 = add nuw nsw <2048 x i16> %12, splat (i16 2)
  %22 = add nuw nsw <2048 x i16> %21, %17
  %23 = add nuw nsw <2048 x i16> %22, %20
  %24 = lshr <2048 x i16> %23, splat (i16 2)
  %25 = trunc nuw <2048 x i16> %24 to <2048 x i8>
  %26 = getelementptr inbounds nuw <2048 x i8>, ptr %0, i32 %10
  store <2048 x i8> %25, ptr %26, align 2048, !tbaa !8
  %27 = icmp eq i32 %13, %2
  br i1 %27, label %7, label %8, !llvm.loop !9
}

attributes #0 = { nofree norecurse nosync nounwind memory(argmem: readwrite) "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="hexagonv68" "target-features"="+v68,-long-calls" }

!llvm.module.flags = !{!0, !1, !2, !3}
!llvm.errno.tbaa = !{!4}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"PIE Level", i32 2}
!3 = !{i32 7, !"frame-pointer", i32 2}
!4 = !{!5, !5, i64 0}
!5 = !{!"int", !6, i64 0}
!6 = !{!"omnipotent char", !7, i64 0}
!7 = !{!"Simple C/C++ TBAA"}
!8 = !{!6, !6, i64 0}
!9 = distinct !{!9, !10, !11}
!10 = !{!"llvm.loop.mustprogress"}
!11 = !{!"llvm.loop.unroll.disable"}
