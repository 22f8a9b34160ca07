//! The faults that values alone do not show, and how a mismatch is reported. None of this needs llc.

use super::common::{self, eggsel};
use super::{assert_mismatch, check_against, function, run};

/// Returns the sum of the two words that its argument points to.
fn sum_of_words() -> String {
    common::function(
        "liveins: $vgpr0_vgpr1
         %p:_(p1) = COPY $vgpr0_vgpr1
         %both:_(s64) = G_LOAD %p :: (load (s64), align 4, addrspace 1)
         %a:_(s32), %b:_(s32) = G_UNMERGE_VALUES %both
         %sum:_(s32) = G_ADD %a, %b
         $vgpr0 = COPY %sum
         SI_RETURN implicit $vgpr0",
    )
}

const LOADS: &str = "global_load_dword v2, v[0:1], off\nglobal_load_dword v3, v[0:1], off offset:4";

fn check_sum(cpu: &str, rest: &str) -> common::Run {
    check_against(&sum_of_words(), &function(cpu, &format!("{LOADS}\n{rest}")), &[])
}

#[test]
fn a_mismatch_names_the_line_of_assembly() {
    let report = check_sum("gfx1100", "s_waitcnt vmcnt(0)\nv_add_nc_u32 v0, v2, v3").succeeded();
    assert!(
        report.starts_with("1 passed") && report.contains("the code that was run: final assembly"),
        "{report}"
    );
    let wrong = check_sum("gfx1100", "s_waitcnt vmcnt(0)\nv_sub_nc_u32 v0, v2, v3\nv_mov_b32 v1, 0");
    assert_mismatch(wrong, &["line 8 of the assembly: v_sub_nc_u32 v0, v2, v3"]);
}

#[test]
fn a_register_must_not_be_used_before_its_load_is_waited_for() {
    let in_order = "s_waitcnt vmcnt(1)\nv_mov_b32 v4, v2\ns_waitcnt vmcnt(0)\nv_add_u32 v0, v4, v3";
    check_sum("gfx900", in_order).succeeded();
    check_sum("gfx900", &in_order.replace("vmcnt(1)", "0xf71")).succeeded();
    for (cpu, rest, fault) in [
        ("gfx900", "s_waitcnt vmcnt(1)\nv_add_u32 v0, v2, v3", "v3 without a wait for the load on line 6"),
        ("gfx900", "s_waitcnt lgkmcnt(0)\nv_add_u32 v0, v2, v3", "v2 without a wait for the load on line 5"),
        ("gfx900", "v_mov_b32 v3, 0", "v3 without a wait"),
        ("gfx1200", "s_wait_dscnt 0\nv_add_nc_u32 v0, v2, v3", "v2 without a wait"),
        (
            "gfx900",
            "s_waitcnt vmcnt(0)\nglobal_load_dword v5, v[0:1], off\nv_add_u32 v0, v2, v3",
            "no wait for the load on line 8",
        ),
    ] {
        assert_mismatch(check_sum(cpu, rest), &[fault]);
    }
}

#[test]
fn only_loads_that_finish_in_order_can_be_counted() {
    let stopped = |cpu: &str, code: &str| run(&function(cpu, code), &["--arg=vgpr0=0"]).stderr;
    let scalar = "s_mov_b64 s[4:5], 0\ns_load_dword s6, s[4:5], 0\ns_load_dword s7, s[4:5], 4\ns_waitcnt lgkmcnt(1)\nv_mov_b32 v0, s6";
    assert!(stopped("gfx900", scalar).contains("s6 without a wait"));
    // From gfx10 on, a store has a counter of its own.
    let past_store = "v_mov_b32 v1, 0\nglobal_load_dword v2, v[0:1], off\nglobal_store_dword v[0:1], v1, off\ns_waitcnt vmcnt(1)\nv_mov_b32 v0, v2";
    assert_eq!(stopped("gfx900", past_store), "");
    assert!(stopped("gfx1030", past_store).contains("v2 without a wait"));
    let into_lds = "v_mov_b32 v1, 0\ns_mov_b32 m0, 0\nglobal_load_lds_dword v[0:1], off\nWAIT\nds_read_b32 v0, v0\ns_waitcnt lgkmcnt(0)";
    assert_eq!(stopped("gfx942", &into_lds.replace("WAIT", "s_waitcnt vmcnt(0)")), "");
    assert!(
        stopped("gfx942", &into_lds.replace("WAIT", "s_nop 0"))
            .contains("at 0x0 without a wait for the load on line 7")
    );
}

#[test]
fn a_function_must_keep_the_calling_convention() {
    let right = "s_waitcnt vmcnt(0)\nv_add_nc_u32 v0, v2, v3";
    check_sum("gfx1100", &format!("{right}\nv_mov_b32 v48, 0\ns_mov_b32 s40, 0")).succeeded();
    for (more, fault) in [
        ("v_mov_b32 v40, 0", "v40 changed in lane 0, last on line 9"),
        ("s_mov_b32 s34, 0", "s34 changed"),
        ("s_add_u32 s32, s32, 16", "s32 changed"),
        ("s_mov_b32 exec_lo, 1", "EXEC = 0x1"),
        ("s_denorm_mode 0", "another rounding or denormal mode"),
        ("s_or_saveexec_b32 s4, -1\nv_mov_b32 v9, 0\ns_mov_b32 exec_lo, s4", "v9 changed in lane"),
    ] {
        assert_mismatch(
            check_sum("gfx1100", &format!("{right}\n{more}")),
            &["breaks the calling convention", fault],
        );
    }
}

#[test]
fn a_callee_is_held_to_the_convention_unless_it_is_local() {
    let caller =
        "s_mov_b64 s[8:9], s[30:31]\ns_call_b64 s[30:31], g\ns_mov_b64 s[30:31], s[8:9]\ns_mov_b32 s34, s10";
    let file = |linkage: &str| {
        let callee = format!(
            "{linkage}\n.type g,@function\ng:\ns_mov_b32 s10, s34\ns_mov_b32 s34, 0\nv_mov_b32 v0, 5\ns_setpc_b64 s[30:31]\n"
        );
        run(&(function("gfx1100", caller) + &callee), &["--function=f"])
    };
    assert_eq!(file("").succeeded(), "0x5\n");
    file(".globl g").failed(1, &["calling convention", "s34 changed"]);
}

#[test]
fn a_kernel_must_keep_to_what_its_descriptor_reserves() {
    let kernel = |code: &str| {
        let text = format!(
            ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\n.text\nk:\n{code}\ns_endpgm
             .set k.vgprs, max(5, 7 - 1)
             .amdhsa_kernel k\n.amdhsa_next_free_vgpr totalnumvgprs(2, k.vgprs)\n.amdhsa_accum_offset alignto(k.vgprs, 4)
             .amdhsa_next_free_sgpr 12\n.amdhsa_reserve_vcc 0\n.amdhsa_private_segment_fixed_size 8\n.end_amdhsa_kernel
             .amdgpu_metadata\namdhsa.kernels:\n  - .symbol: k.kd\n.end_amdgpu_metadata\n"
        );
        run(&text, &[])
    };
    kernel("v_mov_b32 v7, s11\nv_accvgpr_write_b32 a1, 0\nscratch_store_dword off, v0, off offset:4")
        .succeeded();
    for (code, fault) in [
        ("v_mov_b32 v8, 0", "reserves 8 VGPRs"),
        ("v_accvgpr_write_b32 a2, 0", "reserves 2 AGPRs"),
        ("s_mov_b64 s[12:13], 0", "reserves 12 SGPRs"),
        ("v_cmp_eq_u32 vcc, 0, v0", "VCC"),
        ("scratch_store_dword off, v0, off offset:8", "reserves 8 bytes"),
    ] {
        kernel(code).failed(1, &[fault]);
    }
}

#[test]
fn what_is_not_checked_fails_unless_that_is_allowed() {
    for unknown in ["image_load v0, v0, s[0:7] dmask:0x1 dim:SQ_RSRC_IMG_1D", "v_add_f32 v0, v0, v0 mul:2"] {
        let assembly = function("gfx1100", unknown);
        let strict = check_against(&sum_of_words(), &assembly, &[]);
        assert!(strict.stdout.contains(&format!("no meaning for `{unknown}` (line 5)")), "{}", strict.stdout);
        assert!(strict.status == 1 && strict.stderr.contains("--allow-unchecked"), "{}", strict.stderr);
        check_against(&sum_of_words(), &assembly, &["--allow-unchecked"]).succeeded();
    }
    assert!(
        eggsel(&["check", "-", "--cpu=gfx1100"], &sum_of_words())
            .succeeded()
            .contains("was run: selected MIR")
    );
}
