; ModuleID = '<stdin>'
source_filename = "blur.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@blur.tile = internal unnamed_addr addrspace(3) global [128 x <4 x float>] undef, align 16

; Function Attrs: convergent nofree norecurse nounwind
define protected amdgpu_kernel void @blur(ptr addrspace(1) noundef writeonly align 16 captures(none) %0, ptr addrspace(1) noundef readonly align 16 captures(none) %1, i32 noundef %2, i32 noundef %3, float noundef %4) local_unnamed_addr #0 !kernel_arg_addr_space !8 !kernel_arg_access_qual !9 !kernel_arg_type !10 !kernel_arg_base_type !11 !kernel_arg_type_qual !12 !reqd_work_group_size !13 {
  %6 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %7 = tail call i32 @llvm.amdgcn.workgroup.id.y()
  %8 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %9 = shl i32 %8, 6
  %10 = add i32 %9, %6
  %11 = add nsw i32 %10, -32
  %12 = add nsw i32 %2, -1
  %13 = mul nsw i32 %2, %7
  %14 = getelementptr <4 x float>, ptr addrspace(3) @blur.tile, i32 %6
  %15 = icmp slt i32 %10, 32
  %16 = tail call i32 @llvm.smin.i32(i32 %11, i32 %12)
  %17 = select i1 %15, i32 0, i32 %16
  %18 = add nsw i32 %17, %13
  %19 = sext i32 %18 to i64
  %20 = getelementptr inbounds <4 x float>, ptr addrspace(1) %1, i64 %19
  %21 = load <4 x float>, ptr addrspace(1) %20, align 16, !tbaa !14, !amdgpu.noclobber !15
  store <4 x float> %21, ptr addrspace(3) %14, align 16, !tbaa !14
  %22 = add nsw i32 %10, 32
  %23 = icmp slt i32 %10, -32
  %24 = tail call i32 @llvm.smin.i32(i32 %22, i32 %12)
  %25 = select i1 %23, i32 0, i32 %24
  %26 = add nsw i32 %25, %13
  %27 = sext i32 %26 to i64
  %28 = getelementptr inbounds <4 x float>, ptr addrspace(1) %1, i64 %27
  %29 = load <4 x float>, ptr addrspace(1) %28, align 16, !tbaa !14, !amdgpu.noclobber !15
  %30 = getelementptr inbounds nuw i8, ptr addrspace(3) %14, i32 1024
  store <4 x float> %29, ptr addrspace(3) %30, align 16, !tbaa !14
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %31 = icmp slt i32 %10, %2
  br i1 %31, label %32, label %60

32:                                               ; preds = %5
  %33 = and i32 %3, 31
  %34 = sub nsw i32 0, %33
  %35 = fneg float %4
  %36 = getelementptr i8, ptr addrspace(3) %14, i32 512
  br label %44

37:                                               ; preds = %44
  %38 = insertelement <4 x float> poison, float %57, i64 0
  %39 = shufflevector <4 x float> %38, <4 x float> poison, <4 x i32> zeroinitializer
  %40 = fdiv <4 x float> %56, %39, !fpmath !16
  %41 = add nsw i32 %13, %10
  %42 = sext i32 %41 to i64
  %43 = getelementptr inbounds <4 x float>, ptr addrspace(1) %0, i64 %42
  store <4 x float> %40, ptr addrspace(1) %43, align 16, !tbaa !14
  br label %60

44:                                               ; preds = %44, %32
  %45 = phi i32 [ %34, %32 ], [ %58, %44 ]
  %46 = phi float [ 0.000000e+00, %32 ], [ %57, %44 ]
  %47 = phi <4 x float> [ zeroinitializer, %32 ], [ %56, %44 ]
  %48 = sitofp i32 %45 to float
  %49 = fmul float %35, %48
  %50 = fmul float %49, %48
  %51 = tail call float @llvm.exp2.f32(float %50)
  %52 = insertelement <4 x float> poison, float %51, i64 0
  %53 = shufflevector <4 x float> %52, <4 x float> poison, <4 x i32> zeroinitializer
  %54 = getelementptr <4 x float>, ptr addrspace(3) %36, i32 %45
  %55 = load <4 x float>, ptr addrspace(3) %54, align 16, !tbaa !14
  %56 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %53, <4 x float> %55, <4 x float> %47)
  %57 = fadd float %46, %51
  %58 = add nsw i32 %45, 1
  %59 = icmp eq i32 %45, %33
  br i1 %59, label %37, label %44

60:                                               ; preds = %37, %5
  ret void
}

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.y() #1

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #1

; Function Attrs: convergent nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.barrier() #2

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.exp2.f32(float) #3

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <4 x float> @llvm.fmuladd.v4f32(<4 x float>, <4 x float>, <4 x float>) #3

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.smin.i32(i32, i32) #3

attributes #0 = { convergent nofree norecurse nounwind "amdgpu-flat-work-group-size"="64,64" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="true" }
attributes #1 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { convergent nocallback nofree nounwind willreturn }
attributes #3 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }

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
!8 = !{i32 1, i32 1, i32 0, i32 0, i32 0}
!9 = !{!"none", !"none", !"none", !"none", !"none"}
!10 = !{!"float4*", !"float4*", !"int", !"int", !"float"}
!11 = !{!"float __attribute__((ext_vector_type(4)))*", !"float __attribute__((ext_vector_type(4)))*", !"int", !"int", !"float"}
!12 = !{!"", !"const", !"", !"", !""}
!13 = !{i32 64, i32 1, i32 1}
!14 = !{!6, !6, i64 0}
!15 = !{}
!16 = !{float 2.500000e+00}
