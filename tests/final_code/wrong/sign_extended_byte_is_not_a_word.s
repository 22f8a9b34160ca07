	.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
	.amdhsa_code_object_version 6
	.text
	.globl	sign_extended_byte_is_not_a_word
	.p2align	2
	.type	sign_extended_byte_is_not_a_word,@function
sign_extended_byte_is_not_a_word:
	s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
	v_mov_b32_e32 v1, 15
	v_lshrrev_b32_sdwa v0, v1, sext(v0) dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:DWORD src1_sel:BYTE_1
	s_setpc_b64 s[30:31]
	.set sign_extended_byte_is_not_a_word.num_vgpr, 2
	.set sign_extended_byte_is_not_a_word.num_agpr, 0
	.set sign_extended_byte_is_not_a_word.numbered_sgpr, 32
	.set sign_extended_byte_is_not_a_word.num_named_barrier, 0
	.set sign_extended_byte_is_not_a_word.private_seg_size, 0
	.set sign_extended_byte_is_not_a_word.uses_vcc, 0
	.set sign_extended_byte_is_not_a_word.uses_flat_scratch, 0
	.set sign_extended_byte_is_not_a_word.has_dyn_sized_stack, 0
	.set sign_extended_byte_is_not_a_word.has_recursion, 0
	.set sign_extended_byte_is_not_a_word.has_indirect_call, 0
	.text
	.text
