//! Each processor against llc, target ids, and the settings that Triton and strict floating point need.

mod common;

use common::{eggsel, llc};

const HSA: &str = "target triple = \"amdgcn-amd-amdhsa\"\n";

/// These meet the hardware faults that depend on the processor: padded user SGPRs, the wide multiply-add, and traps.
const FUNCTIONS: &str = r#"
define amdgpu_kernel void @group(ptr addrspace(1) %p, float %x, half %h) "amdgpu-no-dispatch-ptr" "amdgpu-no-queue-ptr" {
  %id = call i32 @llvm.amdgcn.workgroup.id.y()
  %q = getelementptr float, ptr addrspace(1) %p, i32 %id
  %wide = fpext half %h to float
  %r = call float @llvm.fma(float %x, float %wide, float 3.0)
  store float %r, ptr addrspace(1) %q
  ret void
}
define i64 @wide(i32 %a, i32 %b, i64 %c) {
  %x = zext i32 %a to i64
  %y = zext i32 %b to i64
  %product = mul i64 %x, %y
  %r = add i64 %product, %c
  ret i64 %r
}
define float @stack(i32 %i, float %x, ptr addrspace(1) %p) {
  %room = alloca [8 x float], addrspace(5)
  %at = and i32 %i, 7
  %q = getelementptr float, ptr addrspace(5) %room, i32 %at
  store volatile float %x, ptr addrspace(5) %q
  %r = load volatile float, ptr addrspace(5) %q
  %old = atomicrmw fadd ptr addrspace(1) %p, float %r syncscope("agent") monotonic, !amdgpu.no.fine.grained.memory !{}, !amdgpu.ignore.denormal.mode !{}
  ret float %r
}
"#;
const TRAP: &str = "define void @trap() {\ncall void @llvm.trap()\nunreachable\n}\n";

fn processors() -> Vec<&'static str> {
    let lines = include_str!("../targets/amdgpu/target.lisp").lines();
    lines.filter_map(|line| line.strip_prefix("(processor ")?.split(' ').next()).collect()
}

fn compile(ir: &str, options: &[&str]) -> String {
    eggsel(&[&["compile", "-"], options].concat(), &format!("{HSA}{ir}")).succeeded()
}

#[track_caller]
fn passes(ir: &str, options: &[&str]) {
    let run = eggsel(&[&["check", "-", "--trials=3"], options].concat(), &format!("{HSA}{ir}"));
    assert_eq!(run.status, 0, "{options:?}\n{}{}", run.stdout, run.stderr);
}

#[test]
#[ignore = "needs llc-22"]
fn every_processor_runs_right_and_works_around_what_llc_does() {
    let workarounds = |assembly: String| {
        let starts = [".amdhsa_user_sgpr_count", "s_sendmsg_rtn", "s_trap", "v_mad_u64", "v_mad_co_u64"];
        let lines =
            assembly.lines().map(str::trim).filter(|line| starts.iter().any(|start| line.starts_with(start)));
        // With the fault, the multiply-add may not write a register that it reads.
        let short = |line: &str| {
            let reads_its_result = [", v0, v1, ", ", v1, v0, "].iter().any(|factors| line.contains(factors));
            line.starts_with("v_mad") && line.contains(" v[0:1], ") && reads_its_result
        };
        lines
            .map(|line| if line.starts_with('.') { line.to_owned() } else { short(line).to_string() })
            .collect::<Vec<_>>()
    };
    assert_eq!(processors().len(), 28);
    for cpu in processors() {
        passes(FUNCTIONS, &["--cpu", cpu]);
        let ir = format!("{FUNCTIONS}{TRAP}");
        let theirs = llc(&[&format!("-mcpu={cpu}")], &format!("{HSA}{ir}"));
        assert_eq!(workarounds(compile(&ir, &["--cpu", cpu])), workarounds(theirs), "{cpu}");
    }
}

#[test]
#[ignore = "needs llc-22"]
fn a_target_id_reaches_the_code_object() {
    assert!(compile(FUNCTIONS, &["--cpu=gfx942:sramecc+:xnack-"]).contains("--gfx942:sramecc+:xnack-\""));
    passes(FUNCTIONS, &["--cpu=gfx90a:xnack+"]);
}

#[test]
fn a_target_id_sets_only_what_the_processor_has() {
    for (id, help) in [
        ("gfx1100:xnack-", "it has none"),
        ("gfx900:xnack", "`xnack`"),
        ("gfx942:xnack+:xnack-", "once each"),
    ] {
        eggsel(&["select", "-", "--cpu", id], "").failed(2, &["has no setting", help]);
    }
}

#[test]
#[ignore = "needs llc-22"]
fn with_fallback_another_processor_goes_to_llc_and_is_named() {
    let ir = format!("{HSA}{TRAP}");
    eggsel(&["compile", "-", "--cpu=gfx803"], &ir).failed(2, &["unknown processor", "--fallback"]);
    let run = eggsel(&["compile", "-", "--cpu=gfx1010:xnack-", "--fallback"], &ir);
    assert!(
        run.stderr.contains("`trap` fell back to llc's SelectionDAG: eggsel does not know gfx1010"),
        "{}",
        run.stderr
    );
    assert_eq!(run.succeeded(), llc(&["-mcpu=gfx1010", "-mattr=-xnack"], &ir));
    eggsel(&["compile", "-", "--cpu=gfx9999", "--fallback"], &ir).failed(1, &["unknown processor"]);
}

#[test]
#[ignore = "needs llc-22"]
fn what_triton_sets_is_honoured() {
    let ir = "define half @f(half %x, half %y, half %z) \"target-features\"=\"-real-true16\" {
                %product = fmul half %x, %y\n%r = fadd half %product, %z\nret half %r\n}";
    let fast = ["--cpu=gfx1151", "--fp-contract=fast"];
    assert!(compile(ir, &fast[..1]).contains("v_mul_f16_e32 v0, v0, v1"));
    assert!(compile(ir, &fast).contains("v_fma"));
    passes(ir, &fast);
}

#[test]
#[ignore = "needs llc-22"]
fn strict_operations_run_right_and_stay_in_order() {
    let (rounds, excepts) = ("metadata !\"round.dynamic\", ", "metadata !\"fpexcept.strict\"");
    let call = |name: &str, ty: &str, operands: &str, rounding: &str| {
        format!("call {ty} @llvm.experimental.constrained.{name}({operands}, {rounding}{excepts}) strictfp")
    };
    let mut ir = String::new();
    for (number, ty) in ["half", "<3 x half>", "float", "<2 x double>"].into_iter().enumerate() {
        let (one, two, three) =
            (format!("{ty} %x"), format!("{ty} %x, {ty} %y"), format!("{ty} %x, {ty} %y, {ty} %x"));
        for (name, operands, rounding) in
            [("fsub", &two, rounds), ("fmul", &two, rounds), ("fmuladd", &three, rounds), ("floor", &one, "")]
        {
            ir += &format!(
                "define {ty} @{name}{number}({two}) strictfp {{\n%r = {}\nret {ty} %r\n}}\n",
                call(name, ty, operands, rounding)
            );
        }
    }
    ir += &format!(
        "define half @converts(half %x, i32 %n) strictfp {{\n%a = {}\n%b = {}\n%c = {}\n%r = {}\nret half %r\n}}\n",
        call("fpext", "double", "half %x", ""),
        call("fptrunc", "float", "double %a", rounds),
        call("fptrunc", "half", "float %b", rounds),
        call("ldexp", "half", "half %c, i32 %n", rounds),
    );
    ir += &format!(
        "define i1 @to_boolean(half %x) strictfp {{\n%a = {}\n%b = {}\n%r = {}\nret i1 %r\n}}\n",
        call("log2", "half", "half %x", rounds),
        call("exp2", "half", "half %a", rounds),
        call("fptoui", "i1", "half %b", ""),
    );
    for (from, to) in [("float", "i8"), ("<2 x half>", "<2 x i16>")] {
        ir += &format!(
            "define {to} @narrow{}({from} %x) strictfp {{\n%r = {}\nret {to} %r\n}}\n",
            to.len(),
            call("fptosi", to, &format!("{from} %x"), ""),
        );
    }
    for (name, to, operands, rounding) in [
        ("pow", "float", "float %x, float %y", rounds),
        ("powi", "<2 x float>", "<2 x float> %x, i32 %n", rounds),
        ("fpext", "float", "bfloat %x", ""),
    ] {
        let call = call(name, to, operands, rounding);
        ir += &format!("define {to} @{name}({operands}) strictfp {{\n%r = {call}\nret {to} %r\n}}\n");
    }
    ["gfx942", "gfx1100", "gfx1200"].into_iter().for_each(|cpu| passes(&ir, &["--cpu", cpu]));

    let mode = "call void @llvm.amdgcn.s.setreg(i32 2049, i32 1) strictfp";
    let power = call("pow", "float", "float %x, float %y", rounds);
    let between = format!(
        "define float @f(float %x, float %y) strictfp {{\n{mode}\n%r = {power}\n{mode}\nret float %r\n}}"
    );
    let assembly = compile(&between, &["--cpu=gfx942"]);
    let has_exponential = assembly.split("s_setreg").map(|part| part.contains("v_exp_f32"));
    assert_eq!(has_exponential.collect::<Vec<_>>(), [false, true, false], "{assembly}");

    let sum = call("fadd", "float", "float %x, float 1.0", rounds);
    let ordered = format!(
        "define float @f(float %x) strictfp {{\n%unused = {sum}\ncall void @llvm.amdgcn.s.setreg(i32 2049, i32 1) strictfp\n%r = {sum}\nret float %r\n}}"
    );
    let assembly = compile(&ordered, &["--cpu=gfx942"]);
    let order: Vec<_> = assembly
        .split_whitespace()
        .filter(|word| word.starts_with("v_add") || word.starts_with("s_setreg"))
        .collect();
    assert!(
        matches!(order[..], ["v_add_f32_e32", change, "v_add_f32_e32"] if change.starts_with("s_setreg")),
        "{assembly}"
    );
}

#[test]
#[ignore = "needs llc-22"]
fn whole_wave_functions_and_return_addresses_are_selected() {
    let ir = "define amdgpu_gfx_whole_wave i32 @whole(i1 %active, i32 %a) {\n%r = select i1 %active, i32 %a, i32 5\nret i32 %r\n}
        define amdgpu_gfx_whole_wave i32 @jumps(i1 %active, i32 %a) {\n%r = tail call amdgpu_gfx i32 @caller(i32 %a)\nret i32 %r\n}
        define amdgpu_gfx i32 @caller(i32 %a) {
          %r = call i32(ptr, ...) @llvm.amdgcn.call.whole.wave(ptr @whole, i32 %a)\n%s = add i32 %r, 1\nret i32 %s\n}
        define ptr @own() {\n%r = call ptr @llvm.returnaddress(i32 0)\nret ptr %r\n}
        define ptr @callers() {\n%r = call ptr @llvm.returnaddress(i32 1)\nret ptr %r\n}";
    let assembly = compile(ir, &["--cpu=gfx1200"]);
    let body = |name: &str| {
        assembly.split_once(&format!("\n{name}:")).unwrap().1.split(".Lfunc_end").next().unwrap()
    };
    assert!(
        body("whole").contains("s_xor_saveexec_b32") && body("whole").contains("v_cndmask_b32_e32 v0, 5, v0")
    );
    assert!(body("jumps").contains("s_xor_saveexec_b32") && !body("jumps").contains("s_swappc"));
    assert!(body("own").contains("v0, s30") && body("callers").contains("v0, 0"));
}

#[test]
#[ignore = "needs llc-22"]
fn a_generic_processor_needs_version_6_of_the_code_object() {
    let module = |version: u32| {
        let flags = format!(
            "!llvm.module.flags = !{{!0}}\n!0 = !{{i32 1, !\"amdhsa_code_object_version\", i32 {version}}}\n"
        );
        include_str!("../examples/saxpy.ll").to_owned() + &flags
    };
    eggsel(&["compile", "-", "--cpu=gfx11-generic"], &module(500)).failed(1, &["-mcode-object-version=6"]);
    eggsel(&["compile", "-", "--cpu=gfx11-generic"], &module(600)).succeeded();
    eggsel(&["compile", "-", "--cpu=gfx1100"], &module(500)).succeeded();
}
