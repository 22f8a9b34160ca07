	.amdgcn_target "amdgcn-amd-amdhsa--gfx1200"
	.amdhsa_code_object_version 6
	.text
	.globl	group_id_y_beside_enabled_z
	.p2align	8
	.type	group_id_y_beside_enabled_z,@function
group_id_y_beside_enabled_z:
	s_load_b64 s[0:1], s[4:5], 0x0
	v_dual_mov_b32 v0, ttmp7 :: v_dual_mov_b32 v1, 0
	s_wait_kmcnt 0x0
	global_store_b32 v1, v0, s[0:1]
	s_endpgm
	.section	.rodata,"a",@progbits
	.p2align	6, 0x0
	.amdhsa_kernel group_id_y_beside_enabled_z
		.amdhsa_group_segment_fixed_size 0
		.amdhsa_private_segment_fixed_size 0
		.amdhsa_kernarg_size 264
		.amdhsa_user_sgpr_count 8
		.amdhsa_user_sgpr_dispatch_ptr 1
		.amdhsa_user_sgpr_queue_ptr 1
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_user_sgpr_dispatch_id 1
		.amdhsa_user_sgpr_private_segment_size 0
		.amdhsa_wavefront_size32 1
		.amdhsa_uses_dynamic_stack 0
		.amdhsa_enable_private_segment 0
		.amdhsa_system_sgpr_workgroup_id_x 1
		.amdhsa_system_sgpr_workgroup_id_y 1
		.amdhsa_system_sgpr_workgroup_id_z 1
		.amdhsa_system_sgpr_workgroup_info 0
		.amdhsa_system_vgpr_workitem_id 2
		.amdhsa_next_free_vgpr 2
		.amdhsa_next_free_sgpr 6
		.amdhsa_reserve_vcc 0
		.amdhsa_float_round_mode_32 0
		.amdhsa_float_round_mode_16_64 0
		.amdhsa_float_denorm_mode_32 3
		.amdhsa_float_denorm_mode_16_64 3
		.amdhsa_fp16_overflow 0
		.amdhsa_workgroup_processor_mode 1
		.amdhsa_memory_ordered 1
		.amdhsa_forward_progress 1
		.amdhsa_inst_pref_size 1
		.amdhsa_round_robin_scheduling 0
	.end_amdhsa_kernel
	.text
	.set group_id_y_beside_enabled_z.num_vgpr, 2
	.set group_id_y_beside_enabled_z.num_agpr, 0
	.set group_id_y_beside_enabled_z.numbered_sgpr, 6
	.set group_id_y_beside_enabled_z.num_named_barrier, 0
	.set group_id_y_beside_enabled_z.private_seg_size, 0
	.set group_id_y_beside_enabled_z.uses_vcc, 0
	.set group_id_y_beside_enabled_z.uses_flat_scratch, 0
	.set group_id_y_beside_enabled_z.has_dyn_sized_stack, 0
	.set group_id_y_beside_enabled_z.has_recursion, 0
	.set group_id_y_beside_enabled_z.has_indirect_call, 0
	.text
	.text
