//! What only assembly has, against answers worked out from AMD's descriptions.

use super::{function, run};

/// `v0` in each lane after `code`. Before it, `v0` is 100 and `v1` is 1000 more than the lane's number.
fn lanes(cpu: &str, code: &str) -> Vec<u32> {
    let count = if cpu.starts_with("gfx9") { 64 } else { 32 };
    let list = |base: u32| (0..count).map(|lane| (base + lane).to_string()).collect::<Vec<_>>().join(",");
    let arguments = [format!("--arg=vgpr0=[{}]", list(100)), format!("--arg=vgpr1=[{}]", list(1000))];
    let printed = run(&function(cpu, code), &[&arguments[0], &arguments[1]]).succeeded();
    let values = printed.trim().trim_matches(['[', ']']).split(',');
    values.map(|value| u32::from_str_radix(&value[2..], 16).unwrap()).collect()
}

enum From {
    Lane(u32),
    Zero,
    Kept,
}

#[test]
fn permutations_read_the_lanes_that_amd_describes() {
    use From::{Kept, Lane, Zero};
    let dpp = |control: &str| format!("v_mov_b32_dpp v0, v1 {control}");
    let swizzle = |pattern: &str| format!("ds_swizzle_b32 v0, v1 offset:{pattern}\ns_waitcnt lgkmcnt(0)");
    let through_lds =
        |name: &str| format!("v_mul_u32_u24 v2, 12, v0\n{name} v0, v2, v1 offset:4\ns_waitcnt lgkmcnt(0)");
    type Case = (&'static str, String, fn(u32) -> From);
    let cases: [Case; 24] = [
        ("gfx900", dpp("quad_perm:[1,0,3,3]"), |lane| Lane(lane / 4 * 4 + [1, 0, 3, 3][lane as usize % 4])),
        ("gfx900", dpp("row_shl:3"), |lane| if lane % 16 < 13 { Lane(lane + 3) } else { Kept }),
        ("gfx900", dpp("row_shr:2 bound_ctrl:1"), |lane| if lane % 16 >= 2 { Lane(lane - 2) } else { Zero }),
        ("gfx900", dpp("row_ror:1"), |lane| Lane(if lane % 16 == 0 { lane + 15 } else { lane - 1 })),
        ("gfx900", dpp("wave_shr:1"), |lane| lane.checked_sub(1).map_or(Kept, Lane)),
        ("gfx900", dpp("wave_rol:1"), |lane| Lane((lane + 1) % 64)),
        ("gfx900", dpp("row_mirror"), |lane| Lane(lane / 16 * 16 + 15 - lane % 16)),
        ("gfx900", dpp("row_half_mirror"), |lane| Lane(lane / 8 * 8 + 7 - lane % 8)),
        ("gfx942", dpp("row_bcast:15 row_mask:0xa"), |lane| {
            [Kept, Lane(15), Kept, Lane(47)].into_iter().nth(lane as usize / 16).unwrap()
        }),
        ("gfx942", dpp("row_bcast:31 row_mask:0xc"), |lane| if lane >= 32 { Lane(31) } else { Kept }),
        ("gfx942", dpp("row_newbcast:5 bank_mask:0x2"), |lane| {
            if lane % 16 / 4 == 1 { Lane(lane / 16 * 16 + 5) } else { Kept }
        }),
        ("gfx1030", dpp("row_xmask:6"), |lane| Lane(lane ^ 6)),
        ("gfx1100", dpp("dpp8:[7,6,5,4,0,0,0,0]"), |lane| {
            Lane(lane / 8 * 8 + [7, 6, 5, 4, 0, 0, 0, 0][lane as usize % 8])
        }),
        ("gfx900", swizzle("swizzle(SWAP,16)"), |lane| Lane(lane ^ 16)),
        ("gfx900", swizzle("swizzle(BROADCAST,8,3)"), |lane| Lane(lane / 8 * 8 + 3)),
        ("gfx900", swizzle("swizzle(BITMASK_PERM,\"01pip\")"), |lane| Lane(lane & 32 | 8 | lane & 7 ^ 2)),
        ("gfx900", swizzle("0x801b"), |lane| Lane(lane ^ 3)),
        ("gfx1100", swizzle("swizzle(ROTATE,0,1)"), |lane| Lane((lane + 1) % 32)),
        ("gfx942", through_lds("ds_bpermute_b32"), |lane| Lane((3 * (100 + lane) + 1) % 64)),
        ("gfx1100", through_lds("ds_bpermute_b32"), |lane| Lane((3 * (100 + lane) + 1) % 32)),
        ("gfx942", through_lds("ds_permute_b32"), |lane| {
            Lane((0..64).find(|from| (3 * (100 + from) + 1) % 64 == lane).unwrap())
        }),
        ("gfx1100", "s_mov_b32 s4, 0x76543210\nv_permlanex16_b32 v0, v1, s4, 0".into(), |lane| {
            Lane((lane ^ 16) / 16 * 16 + if lane % 16 < 8 { lane % 16 } else { 0 })
        }),
        // An inactive lane counts as missing, unless `fi` is set.
        (
            "gfx1100",
            format!("s_mov_b32 exec_lo, -2\n{}\ns_mov_b32 exec_lo, -1", dpp("row_share:0 bound_ctrl:1")),
            |lane| match lane {
                0 => Kept,
                1..16 => Zero,
                _ => Lane(16),
            },
        ),
        (
            "gfx1100",
            format!("s_mov_b32 exec_lo, -2\n{}\ns_mov_b32 exec_lo, -1", dpp("row_share:0 fi:1")),
            |lane| if lane == 0 { Kept } else { Lane(lane / 16 * 16) },
        ),
    ];
    for (cpu, code, source) in cases {
        let found = lanes(cpu, &code);
        let expected = (0..found.len() as u32).map(|lane| match source(lane) {
            Lane(from) => 1000 + from,
            Zero => 0,
            Kept => 100 + lane,
        });
        assert_eq!(found, expected.collect::<Vec<_>>(), "{code}");
    }
}

#[test]
fn encodings_and_modifiers_give_their_known_answers() {
    // `v0` in lane 1, where it starts as 101 and `v1` is 1001.
    for (cpu, code, expected) in [
        (
            "gfx1100",
            "v_dual_mov_b32 v0, v1 :: v_dual_add_nc_u32 v1, v0, v1\nv_add_nc_u32 v0, v0, v1",
            1001 + 1102,
        ),
        ("gfx900", "v_swap_b32 v0, v1\nv_sub_u32 v0, v0, v1", 900),
        ("gfx900", "v_add_u32_dpp v0, v0, v1 row_shr:1", 100 + 1001),
        (
            "gfx900",
            "v_add_u32_sdwa v0, sext(v1), v1 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_0 src1_sel:BYTE_1",
            0xffec_0065,
        ),
        // Only gfx9 clears the high half.
        ("gfx900", "v_mov_b32 v0, -1\nv_add_u16 v0, 1, v1", 1002),
        ("gfx900", "v_mov_b32 v0, -1\nv_mad_u16 v0, 1, v1, 1", 0xffff_03ea),
        ("gfx900", "v_mov_b32 v0, -1\nv_mad_legacy_u16 v0, 1, v1, 1", 1002),
        ("gfx1030", "v_mov_b32 v0, -1\nv_add_nc_u16 v0, 1, v1", 0xffff_03ea),
        ("gfx1030", "v_add_nc_u16 v0, 1, v1 op_sel:[0,0,1]", 0x03ea_0065),
        ("gfx1100", "v_mul_f16 v0.h, -|0.5|, 4.0", 0xc000_0065),
        ("gfx942", "v_pk_add_f16 v0, 1.0, 2.0 op_sel_hi:[1,0] neg_lo:[1,0]", 0x4000_3c00),
        // A literal is the high word of a double.
        ("gfx1100", "v_add_f64 v[2:3], 0x40080000, 1.0\nv_mov_b32 v0, v3", 0x4010_0000),
        ("gfx900", "s_mov_b64 s[4:5], 0xffffffef\nv_mov_b32 v0, s5", 0),
        (
            "gfx900",
            "s_movk_i32 s4, 0x8000\ns_addk_i32 s4, -1\ns_mulk_i32 s4, 2\nv_mov_b32 v0, s4",
            -65538i32 as u32,
        ),
        ("gfx1100", "s_and_not1_saveexec_b32 s4, 2\nv_mov_b32 v0, 7\ns_mov_b32 exec_lo, s4", 101),
        ("gfx1100", "v_cmpx_eq_u32 0x65, v0\nv_mov_b32 v0, exec_lo\ns_mov_b32 exec_lo, -1", 2),
        ("gfx942", "v_accvgpr_write_b32 a3, v1\nv_accvgpr_mov_b32 a0, a3\nv_accvgpr_read_b32 v0, a0", 1001),
        ("gfx1100", "s_mov_b32 m0, 1\nv_movrels_b32 v0, v0", 1001),
        (
            "gfx900",
            "s_set_gpr_idx_on 2, gpr_idx(DST)\nv_mov_b32 v1, 9\ns_set_gpr_idx_off\nv_mov_b32 v0, v3",
            9,
        ),
        // 1 + 2^-12 lies between two halves.
        ("gfx1100", "s_round_mode 0x4\nv_cvt_f16_f32 v0.l, 0x3f800800\ns_round_mode 0x0", 0x3c01),
        ("gfx1100", "v_dot4_i32_iu8 v0, v1, 0x0102, v0 neg_lo:[1,0,0]", 101 - 23 * 2 + 3),
        ("gfx1100", "v_cvt_pk_u16_f32 v0, -1.0, 0x47c35000", 0xffff_0000),
        (
            "gfx1100",
            "s_getpc_b64 s[4:5]\ns_add_u32 s4, s4, t@rel32@lo+8\ns_addc_u32 s5, s5, t@rel32@hi+16\ns_load_b32 s4, s[4:5], 0\n\
                     s_waitcnt lgkmcnt(0)\nv_mov_b32 v0, s4\n.section .rodata\nt: .long 5\n.ascii \"\\001;\\n\\\"\"\n.text",
            0x220a_3b01,
        ),
    ] {
        assert_eq!(lanes(cpu, code)[1], expected, "{code}");
    }
}

#[test]
fn a_buffer_reads_zero_and_drops_stores_beyond_its_size() {
    // A resource for 12 bytes at address 0x1000. Each lane stores a word, and then loads two.
    let code = "s_movk_i32 s4, 0x1000\ns_mov_b32 s5, 0\ns_mov_b32 s6, 12\ns_mov_b32 s7, 0x31027000
        v_subrev_u32 v2, 0x64, v0\nv_lshlrev_b32 v2, 2, v2
        buffer_store_dword v1, v2, s[4:7], 0 offen
        s_mov_b32 s6, 16\nbuffer_load_dwordx2 v[2:3], v2, s[4:7], 0 offen offset:4\ns_waitcnt vmcnt(0)\nv_add_u32 v0, v2, v3";
    for cpu in ["gfx942", "gfx1100"] {
        assert_eq!(lanes(cpu, code)[..4], [1001 + 1002, 1002, 0, 0], "{cpu}");
    }
}
