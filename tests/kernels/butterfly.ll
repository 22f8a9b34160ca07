; Shuffles by a constant need no address, but for the one across 32 lanes. An inactive lane gives 0.
; gfx942: 1 ds_bpermute; 2 ds_swizzle; 2 _dpp
; gfx1100: 0 ds_bpermute; 1 ds_swizzle; 4 _dpp

target triple = "amdgcn-amd-amdhsa"

define i32 @f(i32 %sum0) {
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  %other1 = xor i32 %lane, 1
  %address1 = shl i32 %other1, 2
  %moved1 = call i32 @llvm.amdgcn.ds.bpermute(i32 %address1, i32 %sum0)
  %sum1 = add i32 %sum0, %moved1
  %other4 = xor i32 %lane, 4
  %address4 = shl i32 %other4, 2
  %moved4 = call i32 @llvm.amdgcn.ds.bpermute(i32 %address4, i32 %sum1)
  %sum4 = add i32 %sum1, %moved4
  %other8 = xor i32 %lane, 8
  %address8 = shl i32 %other8, 2
  %moved8 = call i32 @llvm.amdgcn.ds.bpermute(i32 %address8, i32 %sum4)
  %sum8 = add i32 %sum4, %moved8
  %other16 = xor i32 %lane, 16
  %address16 = shl i32 %other16, 2
  %moved16 = call i32 @llvm.amdgcn.ds.bpermute(i32 %address16, i32 %sum8)
  %sum16 = add i32 %sum8, %moved16
  %other32 = xor i32 %lane, 32
  %address32 = shl i32 %other32, 2
  %moved32 = call i32 @llvm.amdgcn.ds.bpermute(i32 %address32, i32 %sum16)
  %sum32 = add i32 %sum16, %moved32
  ret i32 %sum32
}
