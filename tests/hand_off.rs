//! `eggsel compile`, and what llc makes of our MIR.

mod common;

use std::fs;

use common::{eggsel, files, llc};

/// Those with waves of 32 come first.
const CPUS: [&str; 5] = ["gfx1030", "gfx1100", "gfx1200", "gfx900", "gfx942"];
const SAXPY: &str = include_str!("../examples/saxpy.ll");

fn compile(cpu: &str, source: &str) -> String {
    eggsel(&["compile", "-", "--cpu", cpu], source).succeeded()
}

fn module(text: &str) -> String {
    format!("target triple = \"amdgcn-amd-amdhsa\"\n{text}\n")
}

#[test]
#[ignore = "needs llc-22"]
fn llc_verifies_every_selector_on_every_processor() {
    for path in [files("tests/traps", "ll"), files("benches/inputs", "ll")].concat() {
        // These return a ballot of 32 lanes.
        let is_wave32 = path.to_str().unwrap().contains("ballot");
        for cpu in &CPUS[..if is_wave32 { 3 } else { 5 }] {
            for options in [["--selector", "greedy"], ["--effort", "fast"], ["--effort", "default"]] {
                let assembly =
                    eggsel(&[&["compile", path.to_str().unwrap(), "--cpu", cpu], &options[..]].concat(), "")
                        .succeeded();
                assert!(assembly.contains("codeLenInByte"), "{}", path.display());
            }
        }
    }
}

#[test]
#[ignore = "needs llc-22"]
fn kernel_descriptors_equal_those_of_a_direct_run() {
    let may_differ =
        ["next_free", "reserve_", "accum_offset", "private_segment_fixed_size", "inst_pref_size"];
    let descriptor = |assembly: &str| -> Vec<String> {
        let fields = assembly.lines().map(str::trim).filter(|line| line.starts_with(".amdhsa_"));
        fields
            .filter(|line| !may_differ.iter().any(|field| line.contains(field)))
            .map(str::to_owned)
            .collect()
    };
    let with_every_argument = SAXPY[..SAXPY.find("attributes #0").unwrap()].replace(" #0", "");
    let bundled = files("benches/inputs", "ll").into_iter().map(|path| fs::read_to_string(path).unwrap());
    for source in [SAXPY.to_owned(), with_every_argument].into_iter().chain(bundled) {
        for cpu in CPUS {
            let direct = descriptor(&llc(&[&format!("-mcpu={cpu}")], &source));
            assert!(direct.iter().any(|field| field.contains("user_sgpr_count")));
            assert_eq!(descriptor(&compile(cpu, &source)), direct);
        }
    }
}

#[test]
#[ignore = "needs llc-22"]
fn what_the_round_trip_would_break_is_mended() {
    let fence = module(
        "define void @f() {\n fence syncscope(\"workgroup\") release, !mmra !0\n ret void\n}\n!0 = !{!\"amdgpu-synchronize-as\", !\"local\"}",
    );
    assert!(compile("gfx1100", &fence).contains("s_waitcnt"));

    let lifetime = module(
        "define i32 @f(i32 %i) {
           %1 = alloca [64 x i32], addrspace(5)
           call void @llvm.lifetime.start.p5(ptr addrspace(5) %1)
           %p = getelementptr i32, ptr addrspace(5) %1, i32 %i
           %r = load volatile i32, ptr addrspace(5) %p
           call void @llvm.lifetime.end.p5(ptr addrspace(5) %1)
           ret i32 %r
         }",
    );
    assert!(compile("gfx1100", &lifetime).contains("scratch_load_b32"));

    let division = module("define float @f(float %a, float %b) {\n %q = fdiv float %a, %b\n ret float %q\n}");
    assert!(compile("gfx1100", &division).contains("v_div_fmas_f32"));

    let chain =
        "target triple = \"amdgcn-amd-amdpal\"\ndefine amdgpu_cs_chain void @f(i32 inreg %a) {\n ret void\n}";
    assert_eq!(compile("gfx1100", chain), llc(&["-mcpu=gfx1100"], chain));

    let on_stack = module("define i32 @f(<32 x i32> %a, i32 %b) {\n ret i32 %b\n}");
    let scratch =
        |assembly: String| assembly.lines().find(|line| line.contains("ScratchSize")).unwrap().to_owned();
    assert_eq!(scratch(compile("gfx1100", &on_stack)), scratch(llc(&["-mcpu=gfx1100"], &on_stack)));
}

#[test]
#[ignore = "needs llc-22"]
fn a_double_constant_is_not_folded_into_an_accumulating_fma() {
    let polynomial = module(
        "define double @f(double %x) {\n %y = call double @llvm.fma.f64(double %x, double 0.1, double 0.3)\n ret double %y\n}",
    );
    assert!(compile("gfx942", &polynomial).contains("_f64"));
}

#[test]
#[ignore = "needs llc-22"]
fn a_scalar_counter_is_not_read_after_its_divergent_loop() {
    let counting = common::function(
        "liveins: $vgpr0
         %0:_(s32) = COPY $vgpr0
         %1:_(s32) = G_CONSTANT i32 0
         %2:_(s32) = G_CONSTANT i32 3
         %3:_(s32) = G_AND %0, %2
         G_BR %bb.1
         bb.1:
         %4:_(s32) = G_PHI %1, %bb.0, %8, %bb.1
         %5:_(s32) = G_PHI %1, %bb.0, %6, %bb.1
         %6:_(s32) = G_ADD %5, %2
         %7:_(s1) = G_ICMP intpred(uge), %5, %3
         %8:_(s32) = G_INTRINSIC intrinsic(@llvm.amdgcn.if.break), %7, %4
         %9:_(s1) = G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn.loop), %8
         G_BRCOND %9, %bb.2
         G_BR %bb.1
         bb.2:
         G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn.end.cf), %8
         %10:_(s32) = G_ADD %5, %0
         $vgpr0 = COPY %10
         SI_RETURN implicit $vgpr0",
    );
    for selector in ["greedy", "egraph"] {
        let report =
            eggsel(&["check", "-", "--cpu", "gfx1100", "--after-llc", "--selector", selector], &counting);
        assert!(report.succeeded().contains("1 passed"));
    }
}

#[test]
#[ignore = "needs llc-22"]
fn llc_leaves_scratch_in_a_buffer_in_words() {
    let copy = module(
        "define <2 x i32> @f(ptr addrspace(5) %from, ptr addrspace(5) %to, <2 x i32> %pair) {
           %old = load <2 x i32>, ptr addrspace(5) %from
           store <2 x i32> %pair, ptr addrspace(5) %to
           ret <2 x i32> %old
         }",
    );
    for cpu in ["gfx900", "gfx1030"] {
        let assembly = compile(cpu, &copy);
        let accesses: Vec<_> =
            assembly.split_whitespace().filter(|word| word.starts_with("buffer_")).collect();
        assert_eq!(accesses, [["buffer_load_dword"; 2], ["buffer_store_dword"; 2]].concat());
        assert!(eggsel(&["check", "-", "--cpu", cpu, "--after-llc"], &copy).succeeded().contains("1 passed"));
    }
}

#[test]
#[ignore = "needs llc-22"]
fn bfloat_that_llc_would_lose_is_refused() {
    let vector = module("define <2 x bfloat> @f(<2 x bfloat> %a) {\n ret <2 x bfloat> %a\n}");
    eggsel(&["compile", "-", "--cpu", "gfx1100"], &vector).failed(1, &["bfloat", "drops elements"]);
    let sum = module("define bfloat @f(bfloat %a) {\n %s = fadd bfloat %a, %a\n ret bfloat %s\n}");
    eggsel(&["compile", "-", "--cpu", "gfx1100"], &sum).failed(1, &["no bfloat arithmetic"]);
}

#[test]
#[ignore = "needs llc-22 and llvm-as-22"]
fn compile_takes_ir_bitcode_and_mir_and_writes_each_product() {
    let folder = tempfile::tempdir().unwrap();
    let bitcode = folder.path().join("saxpy.bc");
    let named = SAXPY.replace("attributes #0 = {", "attributes #0 = { \"target-cpu\"=\"gfx1100\"");
    common::run(std::process::Command::new("llvm-as-22").arg("-o").arg(&bitcode), &named).succeeded();

    let code =
        |assembly: String| assembly.lines().filter(|line| line.starts_with("\tv_")).collect::<String>();
    let expected = code(compile("gfx1100", SAXPY));
    assert!(expected.contains("v_fmac_f32"));
    assert_eq!(code(eggsel(&["compile", bitcode.to_str().unwrap()], "").succeeded()), expected);
    assert_eq!(code(eggsel(&["compile", "-"], include_str!("../examples/saxpy.mir")).succeeded()), expected);
    assert!(eggsel(&["compile", "-", "--emit", "obj"], &named).succeeded().starts_with("\x7fELF"));
    assert!(eggsel(&["compile", "-", "--emit", "mir"], &named).succeeded().contains("selected:        true"));
    eggsel(&["compile", "-", "--cpu", "gfx1100"], "define void @f( {")
        .failed(2, &["llc cannot read", "<stdin>:1"]);
}
