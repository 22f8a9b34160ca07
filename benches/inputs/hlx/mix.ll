; ModuleID = 'hlx/mix.c'
source_filename = "hlx/mix.c"
target datalayout = "e-m:e-p:32:32:32-a:0-n16:32-i64:64:64-i32:32:32-i16:16:16-i1:8:8-f32:32:32-f64:64:64-v32:32:32-v64:64:64-v512:512:512-v1024:1024:1024-v2048:2048:2048"
target triple = "hexagon"

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite)
define dso_local void @mix(ptr noalias noundef writeonly captures(none) %0, ptr noundef readonly captures(none) %1, ptr noundef readonly captures(none) %2, ptr noundef readonly captures(none) %3, i32 noundef %4) local_unnamed_addr #0 {
  %6 = icmp sgt i32 %4, 0
  br i1 %6, label %7, label %13

7:                                                ; preds = %5
  %8 = load <1024 x i16>, ptr %3, align 2048, !tbaa !8
  %9 = sext <1024 x i16> %8 to <1024 x i32>
  %10 = getelementptr inbounds nuw i8, ptr %3, i32 2048
  %11 = load <1024 x i16>, ptr %10, align 2048, !tbaa !8
  %12 = sext <1024 x i16> %11 to <1024 x i32>
  br label %14

13:                                               ; preds = %14, %5
  ret void

14:                                               ; preds = %7, %14
  %15 = phi i32 [ 0, %7 ], [ %31, %14 ]
  %16 = getelementptr inbounds nuw <1024 x i16>, ptr %1, i32 %15
  %17 = load <1024 x i16>, ptr %16, align 2048, !tbaa !8
  %18 = sext <1024 x i16> %17 to <1024 x i32>
  %19 = mul nsw <1024 x i32> %9, %18
  %20 = getelementptr inbounds nuw <1024 x i16>, ptr %2, i32 %15
  %21 = load <1024 x i16>, ptr %20, align 2048, !tbaa !8
  %22 = sext <1024 x i16> %21 to <1024 x i32>
  %23 = mul nsw <1024 x i32> %12, %22
  %24 = add nsw <1024 x i32> %19, splat (i32 16384)
  %25 = add <1024 x i32> %24, %23
  %26 = ashr <1024 x i32> %25, splat (i32 15)
  %27 = tail call <1024 x i32> @llvm.smax.v1024i32(<1024 x i32> %26, <1024 x i32> splat (i32 -32768))
  %28 = tail call <1024 x i32> @llvm.smin.v1024i32(<1024 x i32> %27, <1024 x i32> splat (i32 32767))
  %29 = trunc nsw <1024 x i32> %28 to <1024 x i16>
  %30 = getelementptr inbounds nuw <1024 x i16>, ptr %0, i32 %15
  store <1024 x i16> %29, ptr %30, align 2048, !tbaa !8
  %31 = add nuw nsw i32 %15, 1
  %32 = icmp eq i32 %31, %4
  br i1 %32, label %13, label %14, !llvm.loop !9
}

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <1024 x i32> @llvm.smax.v1024i32(<1024 x i32>, <1024 x i32>) #1

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <1024 x i32> @llvm.smin.v1024i32(<1024 x i32>, <1024 x i32>) #1

attributes #0 = { nofree norecurse nosync nounwind memory(argmem: readwrite) "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="hexagonv68" "target-features"="+v68,-long-calls" }
attributes #1 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }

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
