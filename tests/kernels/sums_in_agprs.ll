; The sums of an MFMA stay where it wants them, from one turn to the next.
; gfx908: 0 v_accvgpr in loops; 1 v_mfma in loops
; gfx942: 0 v_accvgpr; 1 v_mfma in loops

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @f(ptr addrspace(1) %out, ptr addrspace(1) %in) "amdgpu-flat-work-group-size"="64,64" {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sums = phi <4 x float> [ zeroinitializer, %entry ], [ %more, %loop ]
  %index = add i32 %i, %lane
  %at = getelementptr <4 x half>, ptr addrspace(1) %in, i32 %index
  %a = load <4 x half>, ptr addrspace(1) %at
  %more = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %a, <4 x half> %a, <4 x float> %sums, i32 0, i32 0, i32 0)
  %next = add i32 %i, 64
  %is_done = icmp eq i32 %next, 192
  br i1 %is_done, label %end, label %loop
end:
  %to = getelementptr <4 x float>, ptr addrspace(1) %out, i32 %lane
  store <4 x float> %more, ptr addrspace(1) %to
  ret void
}
