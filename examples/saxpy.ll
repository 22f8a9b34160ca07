; y[i] = a * x[i] + y[i] for each i below n, in groups of 256 work items.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @saxpy(ptr addrspace(1) noalias %y, ptr addrspace(1) noalias %x, float %a, i32 %n) #0 {
entry:
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %first = shl i32 %group, 8
  %i = add i32 %first, %item
  %inside = icmp slt i32 %i, %n
  br i1 %inside, label %update, label %done

update:
  %index = sext i32 %i to i64
  %x.at = getelementptr float, ptr addrspace(1) %x, i64 %index
  %y.at = getelementptr float, ptr addrspace(1) %y, i64 %index
  %x.i = load float, ptr addrspace(1) %x.at
  %y.i = load float, ptr addrspace(1) %y.at
  %sum = call float @llvm.fma.f32(float %a, float %x.i, float %y.i)
  store float %sum, ptr addrspace(1) %y.at
  br label %done

done:
  ret void
}

attributes #0 = { "amdgpu-flat-work-group-size"="256,256" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" }
