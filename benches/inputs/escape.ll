; ModuleID = '<stdin>'
source_filename = "escape.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: write)
define protected amdgpu_kernel void @escape(ptr addrspace(1) noundef writeonly align 4 captures(none) %0, i32 noundef %1, i32 noundef %2, double noundef %3, double noundef %4, double noundef %5) local_unnamed_addr #0 !kernel_arg_addr_space !8 !kernel_arg_access_qual !9 !kernel_arg_type !10 !kernel_arg_base_type !11 !kernel_arg_type_qual !12 {
  %7 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %8 = shl i32 %7, 6
  %9 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %10 = add i32 %8, %9
  %11 = tail call i32 @llvm.amdgcn.workgroup.id.y()
  %12 = icmp slt i32 %10, %1
  br i1 %12, label %13, label %63

13:                                               ; preds = %6
  %14 = sitofp i32 %10 to double
  %15 = tail call double @llvm.fmuladd.f64(double %14, double %5, double %3)
  %16 = sitofp i32 %11 to double
  %17 = tail call double @llvm.fmuladd.f64(double %16, double %5, double %4)
  %18 = and i32 %2, 255
  %19 = icmp eq i32 %18, 0
  br i1 %19, label %50, label %23

20:                                               ; preds = %23
  %21 = add nuw nsw i32 %26, 1
  %22 = icmp eq i32 %21, %18
  br i1 %22, label %40, label %23

23:                                               ; preds = %20, %13
  %24 = phi double [ %30, %20 ], [ 0.000000e+00, %13 ]
  %25 = phi double [ %32, %20 ], [ 0.000000e+00, %13 ]
  %26 = phi i32 [ %21, %20 ], [ 0, %13 ]
  %27 = fneg double %25
  %28 = fmul double %25, %27
  %29 = tail call double @llvm.fmuladd.f64(double %24, double %24, double %28)
  %30 = fadd double %15, %29
  %31 = fmul double %24, 2.000000e+00
  %32 = tail call double @llvm.fmuladd.f64(double %31, double %25, double %17)
  %33 = fsub double %30, %24
  %34 = tail call double @llvm.fabs.f64(double %33)
  %35 = fcmp olt double %34, 1.000000e-09
  %36 = fmul double %32, %32
  %37 = tail call double @llvm.fmuladd.f64(double %30, double %30, double %36)
  %38 = fcmp ogt double %37, 4.000000e+00
  %39 = select i1 %38, i1 true, i1 %35
  br i1 %39, label %40, label %20

40:                                               ; preds = %23, %20
  %41 = phi i1 [ %35, %23 ], [ false, %20 ]
  %42 = phi i1 [ %38, %23 ], [ false, %20 ]
  %43 = phi i32 [ %26, %23 ], [ %18, %20 ]
  %44 = uitofp nneg i32 %43 to float
  %45 = fmul float %44, 3.906250e-03
  %46 = tail call float @llvm.sqrt.f32(float %45)
  %47 = fmul float %46, 2.550000e+02
  %48 = fptoui float %47 to i8
  %49 = select i1 %42, i8 %48, i8 0
  br label %50

50:                                               ; preds = %40, %13
  %51 = phi i8 [ 0, %13 ], [ %49, %40 ]
  %52 = phi i1 [ false, %13 ], [ %41, %40 ]
  %53 = udiv i8 %51, 3
  %54 = lshr i8 %51, 1
  %55 = select i1 %52, i8 80, i8 %54
  %56 = insertelement <4 x i8> <i8 poison, i8 poison, i8 poison, i8 -1>, i8 %51, i64 0
  %57 = insertelement <4 x i8> %56, i8 %53, i64 1
  %58 = insertelement <4 x i8> %57, i8 %55, i64 2
  %59 = mul nsw i32 %1, %11
  %60 = add nsw i32 %59, %10
  %61 = sext i32 %60 to i64
  %62 = getelementptr inbounds <4 x i8>, ptr addrspace(1) %0, i64 %61
  store <4 x i8> %58, ptr addrspace(1) %62, align 4, !tbaa !13
  br label %63

63:                                               ; preds = %50, %6
  ret void
}

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #1

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.y() #1

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare double @llvm.fmuladd.f64(double, double, double) #2

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare double @llvm.fabs.f64(double) #2

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.sqrt.f32(float) #2

attributes #0 = { nofree norecurse nosync nounwind memory(argmem: write) "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="true" }
attributes #1 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }

!llvm.module.flags = !{!0, !1, !2}
!opencl.ocl.version = !{!3}
!llvm.errno.tbaa = !{!4}

!0 = !{i32 1, !"amdhsa_code_object_version", i32 600}
!1 = !{i32 1, !"wchar_size", i32 4}
!2 = !{i32 8, !"PIC Level", i32 2}
!3 = !{i32 1, i32 2}
!4 = !{!5, !5, i64 0}
!5 = !{!"int", !6, i64 0}
!6 = !{!"omnipotent char", !7, i64 0}
!7 = !{!"Simple C/C++ TBAA"}
!8 = !{i32 1, i32 0, i32 0, i32 0, i32 0, i32 0}
!9 = !{!"none", !"none", !"none", !"none", !"none", !"none"}
!10 = !{!"uchar4*", !"int", !"int", !"double", !"double", !"double"}
!11 = !{!"uchar __attribute__((ext_vector_type(4)))*", !"int", !"int", !"double", !"double", !"double"}
!12 = !{!"", !"", !"", !"", !"", !""}
!13 = !{!6, !6, i64 0}
