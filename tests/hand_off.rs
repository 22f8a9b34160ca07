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
fn bitcode_gets_the_same_remedies_as_text() {
    let bitcode = tempfile::NamedTempFile::new().unwrap();
    let ir = include_str!("faults/fraction_of_infinity.ll");
    common::run(std::process::Command::new("llvm-as-22").arg("-o").arg(bitcode.path()), ir).succeeded();
    assert!(
        !eggsel(&["compile", bitcode.path().to_str().unwrap(), "--cpu=gfx1100"], "")
            .succeeded()
            .contains("v_fract")
    );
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

#[test]
#[ignore = "needs llc-22"]
fn llcs_own_translation_of_a_bfloat_vector_is_refused_wherever_a_signature_hides_it() {
    let types = "%inner = type { i32, <2 x bfloat> }\n%outer = type { [2 x %inner] }\ndeclare void @g(%outer)\ndeclare %inner @h()";
    for function in [
        "define void @f(%outer %a) {\n ret void\n}",
        "define %inner @f() {\n ret %inner zeroinitializer\n}",
        "define void @f(ptr %p) {\n %v = load %outer, ptr %p\n call void @g(%outer %v)\n ret void\n}",
        "define void @f(ptr %p) {\n %v = call %inner @h()\n store %inner %v, ptr %p\n ret void\n}",
        "define void @f(ptr %p) {\n %v = call %inner %p()\n store %inner %v, ptr %p\n ret void\n}",
    ] {
        let ir = module(&format!("{types}\n{function}"));
        let generic =
            llc(&["-mcpu=gfx942", "-global-isel", "-global-isel-abort=0", "-stop-after=irtranslator"], &ir);
        eggsel(&["select", "-"], &generic).failed(1, &[]);
        compile("gfx942", &ir);
    }
    let in_memory = "define void @f(ptr addrspace(5) byval(%outer) %inner) {\n ret void\n}";
    assert!(compile("gfx942", &module(&format!("{types}\n{in_memory}"))).contains("s_setpc"));
}

#[test]
#[ignore = "needs llc-22"]
fn a_feature_or_a_mode_that_is_not_modelled_is_refused_by_name() {
    let with = |cpu: &str, attribute: &str| {
        let function =
            format!("define float @f(float %x) {attribute} {{\n %y = fmul float %x, %x\n ret float %y\n}}");
        eggsel(&["compile", "-", "--cpu", cpu], &module(&function))
    };
    for (cpu, feature) in [
        ("gfx942", "-dl-insts"),
        ("gfx942", "+architected-sgprs"),
        ("gfx1200", "+real-true16"),
        ("gfx1030", "-sdwa"),
    ] {
        with(cpu, &format!("\"target-features\"=\"+xnack,{feature}\""))
            .failed(1, &[&format!("with `{feature}`")]);
    }
    with("gfx900", "\"denormal-fp-math\"=\"positive-zero\"").failed(1, &["G_FMUL", "`positive-zero`"]);
    for features in ["+architected-sgprs,+cumode,+gfx10-insts,-mai-insts", "-dl-insts,+dl-insts"] {
        assert!(
            with("gfx1200", &format!("\"target-features\"=\"{features}\"")).succeeded().contains("v_mul_f32")
        );
    }
}

/// The commands of the manual, with the module in bitcode, which numbers the scopes in its own way.
#[test]
#[ignore = "needs llc-22 and llvm-as-22"]
fn the_three_commands_keep_the_scope_of_a_fence() {
    let source = module(
        "define void @f(ptr addrspace(1) %p) {
           store i32 1, ptr addrspace(1) %p
           fence syncscope(\"agent\") release
           store atomic i32 2, ptr addrspace(1) %p syncscope(\"workgroup\") monotonic, align 4
           fence syncscope(\"wavefront\") release
           ret void
         }",
    );
    let bitcode = tempfile::NamedTempFile::new().unwrap();
    let unused_first = source.replace(
        "define",
        "define internal void @unused() {\n fence syncscope(\"workgroup\") seq_cst\n ret void\n}\ndefine",
    );
    common::run(std::process::Command::new("llvm-as-22").arg("-o").arg(bitcode.path()), &unused_first)
        .succeeded();
    let generic = llc(
        &["-mcpu=gfx942", "-global-isel", "-stop-after=irtranslator", bitcode.path().to_str().unwrap()],
        "",
    );
    let selected = eggsel(&["select", "-"], &generic).succeeded();
    let assembly = llc(&["-mcpu=gfx942", "-x=mir", "-start-before=finalize-isel"], &selected);
    assert_eq!(assembly.matches("buffer_wbl2").count(), 1);
    assert!(assembly.contains("buffer_wbl2 sc1"));
}

#[test]
#[ignore = "needs llc-22"]
fn fallback_takes_what_cannot_be_read_and_what_llc_rejects() {
    let function = |name: &str, operator: &str| {
        format!("define i32 @{name}(i32 %a, i32 %b) {{\n %r = {operator} i32 %a, %b\n ret i32 %r\n}}\n")
    };
    let source =
        module(&[function("first", "add"), function("second", "xor"), function("third", "sub")].concat());
    let fell_back = |run: common::Run| {
        assert_eq!(
            (run.stdout.matches("s_setpc_b64").count(), run.stderr.lines().count()),
            (3, 1),
            "{}",
            run.stderr
        );
        assert!(run.stderr.contains("`second` fell back"), "{}", run.stderr);
    };

    let generic = llc(&["-mcpu=gfx1100", "-global-isel", "-stop-after=irtranslator"], &source);
    let unreadable = generic.replace("G_XOR %0, %1", "G_XOR %0(novel), %1");
    eggsel(&["compile", "-"], &unreadable).failed(2, &["cannot read the type"]);
    fell_back(eggsel(&["compile", "-", "--fallback"], &unreadable));

    let rules = tempfile::NamedTempFile::new().unwrap();
    let illegal = "(version 1) (instruction ILLEGAL (operands (?a:32 v) (?b:32 v)) (result v (xor ?a ?b)) (mir \"S_XOR_B32 ?a, ?b, implicit-def $scc\") (cost 1))";
    fs::write(&rules, illegal).unwrap();
    let command = ["compile", "-", "--cpu", "gfx1100", "--rules", rules.path().to_str().unwrap()];
    eggsel(&command, &source).failed(1, &["llc turned down the selected code"]);
    fell_back(eggsel(&[&command[..], &["--fallback"]].concat(), &source));
}

#[test]
#[cfg(unix)]
fn a_crash_of_llc_is_called_one() {
    use std::os::unix::fs::PermissionsExt;

    let folder = tempfile::tempdir().unwrap();
    let stand_in = folder.path().join("llc");
    fs::write(&stand_in, "#!/bin/sh\n[ \"$1\" = --version ] && echo LLVM version 22.1.8 || kill -SEGV $$\n")
        .unwrap();
    fs::set_permissions(&stand_in, fs::Permissions::from_mode(0o755)).unwrap();
    let command = ["compile", "-", "--cpu", "gfx1100", "--llc", stand_in.to_str().unwrap()];
    eggsel(&command, SAXPY).failed(1, &["llc itself crashed on <stdin>"]);
    eggsel(&command, include_str!("../examples/saxpy.mir")).failed(1, &["llc crashed on the selected code"]);
}
