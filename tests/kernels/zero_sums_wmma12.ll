; A zero accumulator is an inline constant.
; gfx1201: 1 v_wmma; 0 v_mov; 0 v_dual_mov

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @f(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %row = and i32 %lane, 15
  %p = getelementptr <8 x half>, ptr addrspace(1) %in, i32 %row
  %a = load <8 x half>, ptr addrspace(1) %p
  %r = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<8 x half> %a, <8 x half> %a, <8 x float> zeroinitializer)
  %q = getelementptr <8 x float>, ptr addrspace(1) %out, i32 %lane
  store <8 x float> %r, ptr addrspace(1) %q
  ret void
}
