	.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
	.amdhsa_code_object_version 6
	.text
	.globl	widened_quotient_needs_33_bits
	.p2align	2
	.type	widened_quotient_needs_33_bits,@function
widened_quotient_needs_33_bits:
	s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
	v_sub_nc_u32_e32 v2, 0, v1
	v_sub_nc_u32_e32 v5, 0, v0
	s_delay_alu instid0(VALU_DEP_2) | instskip(NEXT) | instid1(VALU_DEP_2)
	v_max_i32_e32 v2, v1, v2
	v_max_i32_e32 v5, v0, v5
	v_ashrrev_i32_e32 v0, 31, v0
	v_ashrrev_i32_e32 v1, 31, v1
	s_delay_alu instid0(VALU_DEP_4) | instskip(SKIP_1) | instid1(VALU_DEP_3)
	v_cvt_f32_u32_e32 v3, v2
	v_sub_nc_u32_e32 v4, 0, v2
	v_xor_b32_e32 v0, v0, v1
	s_delay_alu instid0(VALU_DEP_3) | instskip(SKIP_2) | instid1(VALU_DEP_1)
	v_rcp_f32_e32 v3, v3
	s_waitcnt_depctr depctr_va_vdst(0)
	v_mul_f32_e32 v3, 0x4f7ffffe, v3
	v_cvt_u32_f32_e32 v3, v3
	s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(VALU_DEP_1)
	v_mul_lo_u32 v4, v3, v4
	v_mul_hi_u32 v4, v3, v4
	s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(VALU_DEP_1)
	v_add_nc_u32_e32 v3, v3, v4
	v_mul_hi_u32 v3, v5, v3
	s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(VALU_DEP_1)
	v_mul_lo_u32 v4, v2, v3
	v_sub_nc_u32_e32 v4, v5, v4
	s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_1) | instid1(VALU_DEP_2)
	v_sub_nc_u32_e32 v5, v4, v2
	v_cmp_le_u32_e32 vcc_lo, v2, v4
	v_min_u32_e32 v5, v4, v5
	v_add_co_ci_u32_e64 v3, null, 0, v3, vcc_lo
	s_delay_alu instid0(VALU_DEP_2) | instskip(NEXT) | instid1(VALU_DEP_2)
	v_cmp_le_u32_e32 vcc_lo, v2, v5
	v_add_co_ci_u32_e64 v1, null, 0, v3, vcc_lo
	s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(VALU_DEP_1)
	v_xor_b32_e32 v1, v0, v1
	v_sub_nc_u32_e32 v0, v1, v0
	s_delay_alu instid0(VALU_DEP_1)
	v_ashrrev_i32_e32 v1, 31, v0
	s_setpc_b64 s[30:31]
	.set widened_quotient_needs_33_bits.num_vgpr, 6
	.set widened_quotient_needs_33_bits.num_agpr, 0
	.set widened_quotient_needs_33_bits.numbered_sgpr, 32
	.set widened_quotient_needs_33_bits.num_named_barrier, 0
	.set widened_quotient_needs_33_bits.private_seg_size, 0
	.set widened_quotient_needs_33_bits.uses_vcc, 1
	.set widened_quotient_needs_33_bits.uses_flat_scratch, 0
	.set widened_quotient_needs_33_bits.has_dyn_sized_stack, 0
	.set widened_quotient_needs_33_bits.has_recursion, 0
	.set widened_quotient_needs_33_bits.has_indirect_call, 0
	.text
	.text
