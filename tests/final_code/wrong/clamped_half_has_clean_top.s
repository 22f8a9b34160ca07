	.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
	.amdhsa_code_object_version 6
	.text
	.globl	clamped_half_has_clean_top
	.p2align	2
	.type	clamped_half_has_clean_top,@function
clamped_half_has_clean_top:
	s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
	v_fma_mixlo_f16 v0, v0, v1, v2 op_sel_hi:[1,1,0] clamp
	s_nop 0
	v_lshl_add_u32 v0, v3, 16, v0
	s_setpc_b64 s[30:31]
	.set clamped_half_has_clean_top.num_vgpr, 4
	.set clamped_half_has_clean_top.num_agpr, 0
	.set clamped_half_has_clean_top.numbered_sgpr, 32
	.set clamped_half_has_clean_top.num_named_barrier, 0
	.set clamped_half_has_clean_top.private_seg_size, 0
	.set clamped_half_has_clean_top.uses_vcc, 0
	.set clamped_half_has_clean_top.uses_flat_scratch, 0
	.set clamped_half_has_clean_top.has_dyn_sized_stack, 0
	.set clamped_half_has_clean_top.has_recursion, 0
	.set clamped_half_has_clean_top.has_indirect_call, 0
	.text
	.text
