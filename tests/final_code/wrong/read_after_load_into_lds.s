	.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
	.amdhsa_code_object_version 6
	.text
	.globl	read_after_load_into_lds
	.p2align	2
	.type	read_after_load_into_lds,@function
read_after_load_into_lds:
	s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
	s_mov_b32 m0, s0
	s_nop 0
	global_load_lds_dword v[0:1], off
	v_mov_b32_e32 v0, s0
	ds_read_b32 v0, v0
	s_waitcnt lgkmcnt(0)
	s_setpc_b64 s[30:31]
	.set read_after_load_into_lds.num_vgpr, 2
	.set read_after_load_into_lds.num_agpr, 0
	.set read_after_load_into_lds.numbered_sgpr, 32
	.set read_after_load_into_lds.num_named_barrier, 0
	.set read_after_load_into_lds.private_seg_size, 0
	.set read_after_load_into_lds.uses_vcc, 0
	.set read_after_load_into_lds.uses_flat_scratch, 0
	.set read_after_load_into_lds.has_dyn_sized_stack, 0
	.set read_after_load_into_lds.has_recursion, 0
	.set read_after_load_into_lds.has_indirect_call, 0
	.text
	.text
