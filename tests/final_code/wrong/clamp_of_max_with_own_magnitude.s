	.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
	.amdhsa_code_object_version 6
	.text
	.globl	clamp_of_max_with_own_magnitude
	.p2align	2
	.type	clamp_of_max_with_own_magnitude,@function
clamp_of_max_with_own_magnitude:
	s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
	v_add_f32_e64 v0, v0, v1 clamp
	s_setpc_b64 s[30:31]
	.set clamp_of_max_with_own_magnitude.num_vgpr, 2
	.set clamp_of_max_with_own_magnitude.num_agpr, 0
	.set clamp_of_max_with_own_magnitude.numbered_sgpr, 32
	.set clamp_of_max_with_own_magnitude.num_named_barrier, 0
	.set clamp_of_max_with_own_magnitude.private_seg_size, 0
	.set clamp_of_max_with_own_magnitude.uses_vcc, 0
	.set clamp_of_max_with_own_magnitude.uses_flat_scratch, 0
	.set clamp_of_max_with_own_magnitude.has_dyn_sized_stack, 0
	.set clamp_of_max_with_own_magnitude.has_recursion, 0
	.set clamp_of_max_with_own_magnitude.has_indirect_call, 0
	.text
	.text
