	.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
	.amdhsa_code_object_version 6
	.text
	.globl	caller
	.p2align	8
	.type	caller,@function
caller:
	s_load_dwordx4 s[36:39], s[4:5], 0x0
	v_mov_b32_e32 v31, v0
	v_and_b32_e32 v0, 0x3ff, v31
	v_lshlrev_b32_e32 v40, 2, v0
	s_getpc_b64 s[16:17]
	s_add_u32 s16, s16, copy_in_place@rel32@lo+4
	s_addc_u32 s17, s17, copy_in_place@rel32@hi+12
	s_waitcnt lgkmcnt(0)
	global_load_dword v41, v40, s[36:37] sc0 sc1
	s_waitcnt vmcnt(0)
	s_mov_b32 s14, s10
	s_mov_b32 s12, s8
	s_mov_b64 s[10:11], s[6:7]
	v_mad_u64_u32 v[0:1], s[6:7], v0, 64, s[38:39]
	s_add_u32 s8, s4, 16
	s_mov_b32 s13, s9
	s_addc_u32 s9, s5, 0
	s_mov_b64 s[4:5], s[0:1]
	s_mov_b64 s[6:7], s[2:3]
	s_mov_b32 s15, 0
	s_mov_b32 s32, 0
	s_swappc_b64 s[30:31], s[16:17]
	global_store_dword v40, v41, s[36:37]
	s_endpgm
	.section	.rodata,"a",@progbits
	.p2align	6, 0x0
	.amdhsa_kernel caller
		.amdhsa_group_segment_fixed_size 0
		.amdhsa_private_segment_fixed_size caller.private_seg_size
		.amdhsa_kernarg_size 272
		.amdhsa_user_sgpr_count 8
		.amdhsa_user_sgpr_dispatch_ptr 1
		.amdhsa_user_sgpr_queue_ptr 1
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_user_sgpr_dispatch_id 1
		.amdhsa_user_sgpr_kernarg_preload_length 0
		.amdhsa_user_sgpr_kernarg_preload_offset 0
		.amdhsa_user_sgpr_private_segment_size 0
		.amdhsa_uses_dynamic_stack ((30|((caller.has_dyn_sized_stack|caller.has_recursion)<<11))&2048)>>11
		.amdhsa_enable_private_segment ((((alignto(caller.private_seg_size*64, 1024)/1024)>0)||(caller.has_dyn_sized_stack|caller.has_recursion))|5008)&1
		.amdhsa_system_sgpr_workgroup_id_x 1
		.amdhsa_system_sgpr_workgroup_id_y 1
		.amdhsa_system_sgpr_workgroup_id_z 1
		.amdhsa_system_sgpr_workgroup_info 0
		.amdhsa_system_vgpr_workitem_id 2
		.amdhsa_next_free_vgpr max(totalnumvgprs(caller.num_agpr, caller.num_vgpr), 1, 0)
		.amdhsa_next_free_sgpr max(caller.numbered_sgpr+extrasgprs(caller.uses_vcc, caller.uses_flat_scratch, 1), 1, 0)-extrasgprs(caller.uses_vcc, caller.uses_flat_scratch, 1)
		.amdhsa_accum_offset (((((alignto(max(1, caller.num_vgpr), 4)/4)-1)&~65536)&63)+1)*4
		.amdhsa_reserve_vcc caller.uses_vcc
		.amdhsa_float_round_mode_32 0
		.amdhsa_float_round_mode_16_64 0
		.amdhsa_float_denorm_mode_32 3
		.amdhsa_float_denorm_mode_16_64 3
		.amdhsa_dx10_clamp 1
		.amdhsa_ieee_mode 1
		.amdhsa_fp16_overflow 0
		.amdhsa_tg_split 0
	.end_amdhsa_kernel
	.text
	.set caller.num_vgpr, max(42, .Lcopy_in_place.num_vgpr)
	.set caller.num_agpr, max(0, .Lcopy_in_place.num_agpr)
	.set caller.numbered_sgpr, max(40, .Lcopy_in_place.numbered_sgpr)
	.set caller.num_named_barrier, max(0, .Lcopy_in_place.num_named_barrier)
	.set caller.private_seg_size, 0+max(.Lcopy_in_place.private_seg_size)
	.set caller.uses_vcc, or(1, .Lcopy_in_place.uses_vcc)
	.set caller.uses_flat_scratch, or(0, .Lcopy_in_place.uses_flat_scratch)
	.set caller.has_dyn_sized_stack, or(0, .Lcopy_in_place.has_dyn_sized_stack)
	.set caller.has_recursion, or(0, .Lcopy_in_place.has_recursion)
	.set caller.has_indirect_call, or(0, .Lcopy_in_place.has_indirect_call)
	.text
	.p2align	2
	.type	copy_in_place,@function
copy_in_place:
	s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
	global_load_dwordx4 v[2:5], v[0:1], off offset:48 sc0 sc1
	s_waitcnt vmcnt(0)
	v_accvgpr_write_b32 a0, v5
	v_accvgpr_write_b32 a1, v4
	v_accvgpr_write_b32 a2, v3
	v_accvgpr_write_b32 a3, v2
	global_load_dwordx4 v[6:9], v[0:1], off offset:32 sc0 sc1
	s_waitcnt vmcnt(0)
	global_load_dwordx4 v[10:13], v[0:1], off offset:16 sc0 sc1
	s_waitcnt vmcnt(0)
	global_load_dwordx4 v[14:17], v[0:1], off sc0 sc1
	s_waitcnt vmcnt(0)
	global_load_dwordx4 v[18:21], v[0:1], off offset:48 sc0 sc1
	s_waitcnt vmcnt(0)
	global_load_dwordx4 v[22:25], v[0:1], off offset:32 sc0 sc1
	s_waitcnt vmcnt(0)
	global_load_dwordx4 v[26:29], v[0:1], off offset:16 sc0 sc1
	s_waitcnt vmcnt(0)
	global_load_dwordx4 v[30:33], v[0:1], off sc0 sc1
	s_waitcnt vmcnt(0)
	global_load_dwordx4 v[34:37], v[0:1], off offset:48 sc0 sc1
	s_waitcnt vmcnt(0)
	global_load_dwordx4 v[48:51], v[0:1], off offset:32 sc0 sc1
	s_waitcnt vmcnt(0)
	global_load_dwordx4 v[52:55], v[0:1], off offset:16 sc0 sc1
	s_waitcnt vmcnt(0)
	global_load_dwordx4 v[38:41], v[0:1], off sc0 sc1
	s_waitcnt vmcnt(0)
	global_load_dwordx4 v[42:45], v[0:1], off offset:48 sc0 sc1
	s_waitcnt vmcnt(0)
	global_load_dwordx4 v[56:59], v[0:1], off offset:32 sc0 sc1
	s_waitcnt vmcnt(0)
	global_load_dwordx4 v[60:63], v[0:1], off offset:16 sc0 sc1
	s_waitcnt vmcnt(0)
	global_load_dwordx4 v[2:5], v[0:1], off sc0 sc1
	s_waitcnt vmcnt(0)
	global_store_dwordx4 v[0:1], v[6:9], off offset:32 sc0 sc1
	s_waitcnt vmcnt(0)
	s_nop 0
	v_accvgpr_read_b32 v9, a0
	v_accvgpr_read_b32 v8, a1
	v_accvgpr_read_b32 v7, a2
	v_accvgpr_read_b32 v6, a3
	global_store_dwordx4 v[0:1], v[6:9], off offset:48 sc0 sc1
	s_waitcnt vmcnt(0)
	global_store_dwordx4 v[0:1], v[14:17], off sc0 sc1
	s_waitcnt vmcnt(0)
	global_store_dwordx4 v[0:1], v[10:13], off offset:16 sc0 sc1
	s_waitcnt vmcnt(0)
	global_store_dwordx4 v[0:1], v[22:25], off offset:32 sc0 sc1
	s_waitcnt vmcnt(0)
	global_store_dwordx4 v[0:1], v[18:21], off offset:48 sc0 sc1
	s_waitcnt vmcnt(0)
	global_store_dwordx4 v[0:1], v[30:33], off sc0 sc1
	s_waitcnt vmcnt(0)
	global_store_dwordx4 v[0:1], v[26:29], off offset:16 sc0 sc1
	s_waitcnt vmcnt(0)
	global_store_dwordx4 v[0:1], v[48:51], off offset:32 sc0 sc1
	s_waitcnt vmcnt(0)
	global_store_dwordx4 v[0:1], v[34:37], off offset:48 sc0 sc1
	s_waitcnt vmcnt(0)
	global_store_dwordx4 v[0:1], v[38:41], off sc0 sc1
	s_waitcnt vmcnt(0)
	global_store_dwordx4 v[0:1], v[52:55], off offset:16 sc0 sc1
	s_waitcnt vmcnt(0)
	global_store_dwordx4 v[0:1], v[56:59], off offset:32 sc0 sc1
	s_waitcnt vmcnt(0)
	global_store_dwordx4 v[0:1], v[42:45], off offset:48 sc0 sc1
	s_waitcnt vmcnt(0)
	global_store_dwordx4 v[0:1], v[2:5], off sc0 sc1
	s_waitcnt vmcnt(0)
	global_store_dwordx4 v[0:1], v[60:63], off offset:16 sc0 sc1
	s_waitcnt vmcnt(0)
	s_setpc_b64 s[30:31]
	.set .Lcopy_in_place.num_vgpr, 64
	.set .Lcopy_in_place.num_agpr, 4
	.set .Lcopy_in_place.numbered_sgpr, 32
	.set .Lcopy_in_place.num_named_barrier, 0
	.set .Lcopy_in_place.private_seg_size, 0
	.set .Lcopy_in_place.uses_vcc, 0
	.set .Lcopy_in_place.uses_flat_scratch, 0
	.set .Lcopy_in_place.has_dyn_sized_stack, 0
	.set .Lcopy_in_place.has_recursion, 0
	.set .Lcopy_in_place.has_indirect_call, 0
	.text
	.text
