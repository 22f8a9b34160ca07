	.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
	.amdhsa_code_object_version 6
	.text
	.globl	class_test_in_two_branches
	.p2align	2
	.type	class_test_in_two_branches,@function
class_test_in_two_branches:
	s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
	v_cmp_class_f32_e64 s2, v0, 0x108
	s_mov_b32 s0, 0
	s_mov_b32 s1, 0
	s_mov_b32 s3, exec_lo
	v_cmpx_ne_u32_e32 0, v1
	v_cmp_class_f32_e64 s1, v0, 0x108
	s_or_b32 exec_lo, exec_lo, s3
	s_delay_alu instid0(SALU_CYCLE_1)
	s_mov_b32 s3, exec_lo
	v_cmpx_lt_u32_e32 7, v1
	s_mov_b32 s0, s2
	s_or_b32 exec_lo, exec_lo, s3
	v_cndmask_b32_e64 v0, 20, 10, s1
	s_delay_alu instid0(VALU_DEP_1)
	v_add_co_ci_u32_e64 v0, null, 0, v0, s0
	s_setpc_b64 s[30:31]
	.set class_test_in_two_branches.num_vgpr, 2
	.set class_test_in_two_branches.num_agpr, 0
	.set class_test_in_two_branches.numbered_sgpr, 32
	.set class_test_in_two_branches.num_named_barrier, 0
	.set class_test_in_two_branches.private_seg_size, 0
	.set class_test_in_two_branches.uses_vcc, 0
	.set class_test_in_two_branches.uses_flat_scratch, 0
	.set class_test_in_two_branches.has_dyn_sized_stack, 0
	.set class_test_in_two_branches.has_recursion, 0
	.set class_test_in_two_branches.has_indirect_call, 0
	.text
	.text
