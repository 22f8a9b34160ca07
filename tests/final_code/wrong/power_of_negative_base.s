	.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
	.amdhsa_code_object_version 6
	.text
	.globl	power_of_negative_base
	.p2align	2
	.type	power_of_negative_base,@function
power_of_negative_base:
	s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
	v_cmp_gt_f32_e32 vcc_lo, 0x800000, v0
	v_cndmask_b32_e64 v2, 0, 32, vcc_lo
	s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_1) | instid1(VALU_DEP_2)
	v_ldexp_f32 v0, v0, v2
	v_cndmask_b32_e64 v2, 0, 0x42000000, vcc_lo
	v_log_f32_e32 v0, v0
	s_waitcnt_depctr depctr_va_vdst(0)
	v_sub_f32_e32 v0, v0, v2
	s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(VALU_DEP_1)
	v_mul_dx9_zero_f32_e32 v0, v1, v0
	v_cmp_gt_f32_e32 vcc_lo, 0xc2fc0000, v0
	v_cndmask_b32_e64 v1, 0, 0x42800000, vcc_lo
	s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_1) | instid1(VALU_DEP_2)
	v_add_f32_e32 v0, v0, v1
	v_cndmask_b32_e64 v1, 0, 0xffffffc0, vcc_lo
	v_exp_f32_e32 v0, v0
	s_waitcnt_depctr depctr_va_vdst(0)
	v_ldexp_f32 v0, v0, v1
	s_setpc_b64 s[30:31]
	.set power_of_negative_base.num_vgpr, 3
	.set power_of_negative_base.num_agpr, 0
	.set power_of_negative_base.numbered_sgpr, 32
	.set power_of_negative_base.num_named_barrier, 0
	.set power_of_negative_base.private_seg_size, 0
	.set power_of_negative_base.uses_vcc, 1
	.set power_of_negative_base.uses_flat_scratch, 0
	.set power_of_negative_base.has_dyn_sized_stack, 0
	.set power_of_negative_base.has_recursion, 0
	.set power_of_negative_base.has_indirect_call, 0
	.text
	.text
