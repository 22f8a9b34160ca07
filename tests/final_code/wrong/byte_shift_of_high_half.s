	.amdgcn_target "amdgcn-amd-amdhsa--gfx1030"
	.amdhsa_code_object_version 6
	.text
	.globl	byte_shift_of_high_half
	.p2align	2
	.type	byte_shift_of_high_half,@function
byte_shift_of_high_half:
	s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
	v_cvt_f16_u16_sdwa v0, v0 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_1
	v_pack_b32_f16 v0, v0, v0
	s_setpc_b64 s[30:31]
	.set byte_shift_of_high_half.num_vgpr, 1
	.set byte_shift_of_high_half.num_agpr, 0
	.set byte_shift_of_high_half.numbered_sgpr, 32
	.set byte_shift_of_high_half.num_named_barrier, 0
	.set byte_shift_of_high_half.private_seg_size, 0
	.set byte_shift_of_high_half.uses_vcc, 0
	.set byte_shift_of_high_half.uses_flat_scratch, 0
	.set byte_shift_of_high_half.has_dyn_sized_stack, 0
	.set byte_shift_of_high_half.has_recursion, 0
	.set byte_shift_of_high_half.has_indirect_call, 0
	.text
	.text
