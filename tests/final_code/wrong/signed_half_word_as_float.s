	.amdgcn_target "amdgcn-amd-amdhsa--gfx1030"
	.amdhsa_code_object_version 6
	.text
	.globl	signed_half_word_as_float
	.p2align	2
	.type	signed_half_word_as_float,@function
signed_half_word_as_float:
	s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
	v_mul_f32_sdwa v0, v1, v0 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:DWORD src1_sel:WORD_1
	s_setpc_b64 s[30:31]
	.set signed_half_word_as_float.num_vgpr, 2
	.set signed_half_word_as_float.num_agpr, 0
	.set signed_half_word_as_float.numbered_sgpr, 32
	.set signed_half_word_as_float.num_named_barrier, 0
	.set signed_half_word_as_float.private_seg_size, 0
	.set signed_half_word_as_float.uses_vcc, 0
	.set signed_half_word_as_float.uses_flat_scratch, 0
	.set signed_half_word_as_float.has_dyn_sized_stack, 0
	.set signed_half_word_as_float.has_recursion, 0
	.set signed_half_word_as_float.has_indirect_call, 0
	.text
	.text
