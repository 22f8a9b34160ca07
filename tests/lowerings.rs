//! The AMDGPU lowerings that ordinary code seldom needs. `tests/features/` has a function for each.

mod common;

use std::fs;
use std::process::Command;

use common::{body, eggsel, files, function, llc};

const CPUS: [&str; 5] = ["gfx900", "gfx942", "gfx1030", "gfx1100", "gfx1200"];
const HSA: &str = "target triple = \"amdgcn-amd-amdhsa\"\n";

fn select(cpu: &str, instructions: &str) -> String {
    body(&eggsel(&["select", "-", "--cpu", cpu], &function(instructions)).succeeded())
}

fn compile(cpu: &str, source: &str) -> String {
    eggsel(&["compile", "-", "--cpu", cpu], &format!("{HSA}{source}")).succeeded()
}

fn position(text: &str, wanted: &str) -> usize {
    text.find(wanted).unwrap_or_else(|| panic!("no `{wanted}` in\n{text}"))
}

#[test]
fn a_divergent_resource_gets_a_loop_and_a_uniform_one_does_not() {
    let load = |bank: &str| {
        select("gfx1100", &format!(
            "%0:_(<4 x s32>) = COPY ${bank}0_{bank}1_{bank}2_{bank}3
             %1:_(s32) = G_CONSTANT i32 0
             %2:_(s32) = G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn.raw.buffer.load), %0, %1, %1, 0 :: (load (s32), addrspace 8)
             G_BR %bb.1
             bb.1:
             %3:_(s32) = G_PHI %2, %bb.0
             $vgpr0 = COPY %3
             SI_RETURN implicit $vgpr0"
        ))
    };
    assert!(!load("sgpr").contains("WATERFALL"));
    let looped = load("vgpr");
    let order = [
        "S_AND_SAVEEXEC_B32",
        "BUFFER_LOAD_DWORD_OFFSET",
        "SI_WATERFALL_LOOP %bb.2",
        "bb.4:",
        "$exec_lo = S_MOV_B32",
    ];
    assert!(order.map(|wanted| position(&looped, wanted)).is_sorted(), "{looped}");
    assert!(looped.lines().any(|line| line.contains("PHI") && line.ends_with("%bb.4")), "{looped}");
}

#[test]
fn a_ballot_is_taken_anew_after_a_kill() {
    let code = select(
        "gfx1100",
        "%0:_(s32) = COPY $vgpr0
         %1:_(s32) = G_CONSTANT i32 7
         %2:_(s1) = G_ICMP intpred(eq), %0, %1
         %3:_(s1) = G_ICMP intpred(ugt), %0, %1
         %4:_(s32) = G_INTRINSIC_CONVERGENT intrinsic(@llvm.amdgcn.ballot), %2
         G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn.kill), %3
         %5:_(s32) = G_INTRINSIC_CONVERGENT intrinsic(@llvm.amdgcn.ballot), %2
         %6:_(s32) = G_SUB %4, %5
         $sgpr0 = COPY %6
         SI_RETURN_TO_EPILOG implicit $sgpr0",
    );
    let after = &code[position(&code, "SI_KILL_I1")..];
    assert!(after.contains("V_CMP_EQ") || after.contains("$exec_lo"), "{code}");
    assert!(after.contains("S_SUB"), "{code}");
}

#[test]
fn a_variable_is_followed_into_the_halves_that_hold_it() {
    let source = "%0:_(s64) = COPY $vgpr0_vgpr1
         %1:_(s64) = G_CONSTANT i64 4294967299
         %2:_(s64) = G_XOR %0, %1, debug-location !7
         DBG_VALUE %2(s64), $noreg, !8, !DIExpression(), debug-location !9
         %3:_(s64) = G_MUL %0, %0
         DBG_VALUE %3(s64), $noreg, !10, !DIExpression(), debug-location !9
         DBG_VALUE %1(s64), $noreg, !11, !DIExpression(), debug-location !9
         %4:_(s32), %5:_(s32) = G_UNMERGE_VALUES %2
         %6:_(s32) = G_ADD %4, %5
         $vgpr0 = COPY %6
         SI_RETURN implicit $vgpr0, debug-location !9";
    let code = select("gfx900", source);
    for wanted in [
        "implicit $exec, debug-location !7",
        "!8, !DIExpression(DW_OP_LLVM_fragment, 32, 32)",
        "DBG_VALUE $noreg, $noreg, !10",
        "DBG_VALUE 4294967299, $noreg, !11",
    ] {
        position(&code, wanted);
    }
    assert!(code.contains("SI_RETURN implicit $vgpr0, debug-location !9\n"), "{code}");
    assert_eq!(without_debug_information(&code), select("gfx900", &without_debug_information(source)));
}

fn without_debug_information(mir: &str) -> String {
    let without_location = |line: &str| match line.split_once(" debug-location ") {
        Some((before, after)) => {
            format!("{}{}\n", before.trim_end_matches(','), after.find(" :: ").map_or("", |at| &after[at..]))
        }
        None => format!("{line}\n"),
    };
    mir.lines().filter(|line| !line.contains("DBG_")).map(without_location).collect()
}

#[test]
#[ignore = "needs llc-22 and opt-22"]
fn debug_information_is_kept_and_changes_no_instruction() {
    for path in [files("benches/inputs", "ll"), files("tests/traps", "ll")].concat() {
        let source = fs::read_to_string(&path).unwrap();
        let annotated =
            common::run(Command::new("opt-22").args(["-S", "-passes=debugify"]), &source).succeeded();
        let generic = llc(&["-mcpu=gfx1100", "-global-isel", "-stop-after=irtranslator"], &annotated);
        let select = |mir: &str| body(&eggsel(&["select", "-", "--cpu", "gfx1100"], mir).succeeded());
        let selected = select(&generic);
        assert_eq!(selected.contains("DBG_VALUE"), generic.contains("DBG_VALUE"), "{}", path.display());
        assert_eq!(
            without_debug_information(&selected),
            select(&without_debug_information(&generic)),
            "{}",
            path.display()
        );
        assert!(
            eggsel(&["compile", "-", "--cpu", "gfx1100"], &generic).succeeded().contains(".loc"),
            "{}",
            path.display()
        );
    }
}

#[test]
#[ignore = "needs llc-22"]
fn every_feature_is_selected_and_none_runs_wrong() {
    for options in [["--selector", "greedy"], ["--effort", "default"]] {
        for path in files("tests/features", "ll") {
            let source = fs::read_to_string(&path).unwrap();
            let cpu = source.lines().find_map(|line| line.strip_prefix("; cpu: ")).unwrap();
            eggsel(&[&["compile", path.to_str().unwrap(), "--cpu", cpu], &options[..]].concat(), "")
                .succeeded();
        }
    }
    let folder = files("tests/features", "ll")[0].parent().unwrap().to_owned();
    let report = eggsel(&["check", folder.to_str().unwrap(), "--trials", "2"], "");
    assert!(report.stdout.contains(" 0 mismatch"), "{}", report.stdout);
}

#[test]
#[ignore = "needs llc-22"]
fn blocks_of_memory_and_long_vectors_run_right_on_every_processor() {
    let source = "define i32 @f(ptr addrspace(1) %to, ptr addrspace(1) %from, i8 %byte, i32 inreg %i) {
           %room = alloca [48 x i8], align 4, addrspace(5)
           call void @llvm.memset.p5.i64(ptr addrspace(5) align 4 %room, i8 %byte, i64 47, i1 false)
           call void @llvm.memcpy.p5.p1.i32(ptr addrspace(5) align 4 %room, ptr addrspace(1) align 2 %from, i32 27, i1 false)
           %later = getelementptr i8, ptr addrspace(5) %room, i32 3
           call void @llvm.memmove.p5.p5.i32(ptr addrspace(5) %later, ptr addrspace(5) %room, i32 21, i1 true)
           call void @llvm.memcpy.p1.p5.i32(ptr addrspace(1) %to, ptr addrspace(5) %room, i32 47, i1 false)
           call void @llvm.memset.p1.i32(ptr addrspace(1) %to, i8 %byte, i32 5, i1 false)
           %all = load <11 x i32>, ptr addrspace(5) %room, align 4
           %j = and i32 %i, 7
           %k = xor i32 %j, 3
           %changed = insertelement <11 x i32> %all, i32 %i, i32 %k
           store <11 x i32> %changed, ptr addrspace(1) %from, align 2
           %picked = extractelement <11 x i32> %changed, i32 %j
           ret i32 %picked
         }";
    for cpu in CPUS {
        let report = eggsel(&["check", "-", "--cpu", cpu], &format!("{HSA}{source}")).succeeded();
        assert!(report.contains("1 passed"), "{cpu}: {report}");
    }
}

#[test]
#[ignore = "needs llc-22"]
fn calls_allocas_and_rare_atomics_compile_on_every_processor() {
    let source = "declare <2 x i64> @g(<40 x i32>, ptr addrspace(5), i32 inreg)
         define amdgpu_kernel void @k(ptr addrspace(1) %p, ptr addrspace(3) %l, i32 %n) {
           %id = call i32 @llvm.amdgcn.workitem.id.x()
           %own = getelementptr ptr, ptr addrspace(1) %p, i32 %id
           %callee = load ptr, ptr addrspace(1) %own
           %room = alloca i8, i32 %id, align 64, addrspace(5)
           %wide = load <40 x i32>, ptr addrspace(1) %own
           %a = call <2 x i64> @g(<40 x i32> %wide, ptr addrspace(5) %room, i32 inreg %n)
           %b = call double %callee(<2 x i64> %a)
           %c = atomicrmw fmin ptr addrspace(3) %l, double %b monotonic
           %d = atomicrmw fadd ptr addrspace(1) %own, double %c monotonic
           %e = atomicrmw fmax ptr addrspace(1) %p, float 1.0 syncscope(\"agent\") monotonic, !amdgpu.no.fine.grained.memory !0
           %f = atomicrmw fadd ptr addrspace(3) %l, <2 x half> <half 1.0, half 2.0> monotonic
           %t = call i64 @llvm.readcyclecounter()
           %m = call i64 asm \"s_lshl_b64 $0, $1, 1\", \"={s[8:9]},s,~{scc},~{v7}\"(i64 %t)
           store i64 %m, ptr addrspace(1) %p
           ret void
         }
         !0 = !{}";
    for cpu in CPUS {
        let assembly = compile(cpu, source);
        assert_eq!(assembly.matches("s_swappc_b64").count(), 2, "{cpu}");
        assert!(assembly.contains("s_lshl_b64 s[8:9]") && assembly.contains("_f64"), "{cpu}");
    }
}

#[test]
#[ignore = "needs llc-22"]
fn fallback_is_off_unless_asked_for_and_names_each_function() {
    let source = format!(
        "{HSA}define float @untranslated(float %a, i128 %wide) {{
           call void asm sideeffect \"\", \"v\"(i128 %wide)\n %s = fadd float %a, %a\n ret float %s\n}}
         define i32 @selected(i32 %a) {{\n %s = mul i32 %a, 77\n ret i32 %s\n}}
         define i32 @refused(i32 %a, i32 %b) \"target-features\"=\"-dl-insts\" {{\n ret i32 %b\n}}"
    );
    eggsel(&["compile", "-", "--cpu", "gfx1100"], &source).failed(1, &["cannot translate", "--fallback"]);
    let run = eggsel(&["compile", "-", "--cpu", "gfx1100", "--fallback"], &source);
    let named: Vec<_> = run
        .stderr
        .lines()
        .filter(|line| line.contains("fell back"))
        .map(|line| line.split('`').nth(1))
        .collect();
    assert_eq!(named, [Some("untranslated"), Some("refused")], "{}", run.stderr);
    let assembly = run.succeeded();
    let order = ["untranslated:", "v_add_f32", "selected:", "0x4d", "refused:", "v_mov_b32_e32 v0, v1"];
    assert!(order.map(|wanted| position(&assembly, wanted)).is_sorted());

    // Handwritten MIR has no IR to select from.
    let unknown =
        function("G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn.s.monitor.sleep), 1\nSI_RETURN");
    eggsel(&["compile", "-", "--cpu", "gfx1100", "--fallback"], &unknown).failed(1, &["s.monitor.sleep"]);
}

#[test]
fn fallback_is_refused_where_llc_could_not_finish_the_job() {
    let source = "define void @f() {\n ret void\n}";
    eggsel(&["compile", "-", "--cpu", "hexagonv85", "--fallback"], source)
        .failed(2, &["none for this processor"]);
    eggsel(&["compile", "-", "--cpu", "gfx900", "--fallback", "--emit", "mir"], source)
        .failed(2, &["cannot write MIR"]);
}
