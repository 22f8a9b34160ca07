//! Assembly that compilers made: what is wrong is found, and what LLVM allows is not.

use super::common::{eggsel, files, llc};
use super::{assert_mismatch, check_against};

fn float_function(body: &str) -> String {
    format!(
        "target triple = \"amdgcn-amd-amdhsa\"\ndefine float @f(float %x, float %y) {{\n{body}\nret float %r\n}}\n!0 = !{{float 2.5}}\n"
    )
}

/// Each file in `wrong/` is what eggsel 4a22cb9 made of the file of that name in `tests/faults/`.
#[test]
#[ignore = "needs llc-22"]
fn the_wrong_code_of_an_earlier_release_is_found() {
    for path in files("tests/final_code/wrong", "s") {
        let ir = std::fs::read_to_string(format!("tests/faults/{}.ll", path.file_stem().unwrap().display()))
            .unwrap();
        let without_answers: String =
            ir.split_inclusive('\n').filter(|line| !line.contains("expect:")).collect();
        assert_mismatch(
            check_against(&without_answers, &std::fs::read_to_string(&path).unwrap(), &[]),
            &["of the assembly: "],
        );
    }
}

/// These arise before the selector, or in it, so a reference from llc's usual passes would hide some.
#[test]
#[ignore = "needs llc-22"]
fn the_faults_of_llvm_that_the_manual_lists_are_found() {
    let negative_zero = "define half @f(half %x, float %y) {
        %wide = fpext half %x to float\n%product = fmul float %wide, %y\n%r = fptrunc float %product to half\nret half %r\n}";
    let merged_comparisons = "; expect: x=0x40000000 y=0x7f800001 z=0x0 limit=0x0 -> 0x1
        define i1 @f(float %x, float %y, float %z, float %limit) {
        %a = fcmp ogt float %x, %limit\n%b = fcmp ogt float %y, %limit\n%c = fcmp ogt float %z, %limit
        %either = or i1 %a, %b\n%r = or i1 %either, %c\nret i1 %r\n}";
    let written = [negative_zero, merged_comparisons]
        .map(|text| format!("target triple = \"amdgcn-amd-amdhsa\"\n{text}"));
    let named = ["fraction_of_infinity", "widened_quotient_needs_33_bits", "power_of_negative_base"];
    let files = named.map(|name| std::fs::read_to_string(format!("tests/faults/{name}.ll")).unwrap());
    for ir in files.into_iter().chain(written) {
        assert_mismatch(check_against(&ir, &llc(&["-mcpu=gfx1100"], &ir), &["--cpu=gfx1100"]), &[]);
        eggsel(&["check", "-", "--cpu=gfx1100"], &ir).succeeded();
    }
}

#[test]
#[ignore = "needs llc-22"]
fn another_compiler_may_approximate_only_as_far_as_the_input_allows() {
    let (bounded, exact) =
        (float_function("%r = fdiv float %x, %y, !fpmath !0"), float_function("%r = fdiv float %x, %y"));
    let (approximate, rounded) = (llc(&["-mcpu=gfx1100"], &bounded), llc(&["-mcpu=gfx1100"], &exact));
    assert!(!check_against(&bounded, &approximate, &[]).succeeded().contains("only within"));
    assert_mismatch(check_against(&exact, &approximate, &[]), &[]);
    // Adding to the bits of a finite, normal quotient moves it by so many ulps.
    let moved = |ulps: u32| {
        let nudge = format!(
            "v_cmp_class_f32 s4, v0, 0x108\nv_add_nc_u32 v1, {ulps}, v0\nv_cndmask_b32 v0, v0, v1, s4\ns_setpc_b64"
        );
        check_against(&bounded, &rounded.replace("s_setpc_b64", &nudge), &["--trials=1"])
    };
    assert!(moved(1).succeeded().contains("1 of those agree only within the error"));
    assert_mismatch(moved(64), &[]);

    let either = float_function("%r = call float @llvm.fmuladd.f32(float %x, float %y, float %x)");
    for body in [
        "%r = call float @llvm.fma.f32(float %x, float %y, float %x)",
        "%p = fmul float %x, %y\n%r = fadd float %p, %x",
    ] {
        check_against(&either, &llc(&["-mcpu=gfx1100"], &float_function(body)), &[]).succeeded();
    }
}

#[test]
#[ignore = "needs llc-22"]
fn an_inexact_rule_is_held_to_its_bound_and_to_the_special_values() {
    let folder = tempfile::tempdir().unwrap();
    let rules = folder.path().join("wrong.lisp");
    let rule = "(version 1) (simplify of-magnitude (fexp2:32 ?x) => (amdgcn.exp2 (fabs ?x)) (inexact 1))";
    std::fs::write(&rules, rule).unwrap();
    let ir = float_function("%r = call float @llvm.exp2.f32(float %x)");
    eggsel(&["check", "-", "--cpu=gfx1100"], &ir).succeeded();
    assert_mismatch(eggsel(&["check", "-", "--cpu=gfx1100", "--rules", rules.to_str().unwrap()], &ir), &[]);
}

/// Random arguments do not get into the loop.
#[test]
#[ignore = "needs llc-22"]
fn the_trials_find_the_arguments_that_a_kernel_needs() {
    let ir = "target triple = \"amdgcn-amd-amdhsa\"
        define amdgpu_kernel void @f(ptr addrspace(1) %out, ptr addrspace(1) %optional, i32 %width) {
          %absent = icmp eq ptr addrspace(1) %optional, null
          br i1 %absent, label %sized, label %done
        sized:
          %large = icmp sge i32 %width, 256
          br i1 %large, label %store, label %done
        store:
          store i32 77, ptr addrspace(1) %out
          br label %done
        done:
          ret void
        }";
    assert_mismatch(
        check_against(ir, &llc(&["-mcpu=gfx942"], ir).replace("0x4d", "0x4e"), &["--trials=2"]),
        &["0x4e"],
    );
}

#[test]
#[ignore = "needs llc-22"]
fn a_median_may_take_a_signalling_nan_for_a_quiet_one() {
    let median = float_function(
        "%bits = bitcast float %x to i32\n%odd = or i32 %bits, 1\n%low = and i32 %odd, -4194305\n%nan = bitcast i32 %low to float
        %r = call float @llvm.amdgcn.fmed3.f32(float %nan, float 0.0, float 1.0)",
    );
    let clamped = llc(&["-mcpu=gfx1100"], &median);
    assert!(clamped.contains("clamp"), "{clamped}");
    check_against(&median, &clamped, &[]).succeeded();
}

/// llc sinks the store out of the loop, so lanes that share an address store in another order.
#[test]
#[ignore = "needs llc-22"]
fn a_race_stays_open_when_one_lane_stores_again() {
    let counts = "target triple = \"amdgcn-amd-amdhsa\"
        define i32 @f(i32 %n, ptr addrspace(1) %p) {
        entry:\n%last = and i32 %n, 3\nbr label %loop
        loop:\n%i = phi i32 [0, %entry], [%next, %loop]\nstore i32 %i, ptr addrspace(1) %p
        %next = add i32 %i, 1\n%more = icmp ult i32 %i, %last\nbr i1 %more, label %loop, label %done
        done:\nret i32 %i\n}";
    eggsel(&["check", "-", "--cpu=gfx1100"], counts).succeeded();
}

#[test]
#[ignore = "needs llc-22"]
fn a_folded_identity_may_keep_a_denormal_and_vcc_may_be_negated() {
    let identities = [
        "%r = fsub float %x, 0.0",
        "%r = call float @llvm.maxnum(float %x, float %x)",
        "%wide = fpext float %x to double\n%r = fptrunc double %wide to float",
    ]
    .map(|body| float_function(body).replace("%y) {", "%y) \"denormal-fp-math\"=\"preserve-sign\" {"));
    let negated_mask = float_function(
        "%less = fcmp olt float %x, %y\n%lanes = call i64 @llvm.amdgcn.ballot.i64(i1 %less)\n%low = trunc i64 %lanes to i32
        %bits = bitcast i32 %low to float\n%negated = fneg float %bits\n%r = call float @llvm.fma.f32(float %negated, float %x, float %y)",
    );
    assert!(eggsel(&["compile", "-", "--cpu=gfx900"], &negated_mask).succeeded().contains("-vcc_lo"));
    for ir in identities.into_iter().chain([negated_mask]) {
        eggsel(&["check", "-", "--cpu=gfx900"], &ir).succeeded();
    }
}

#[test]
#[ignore = "needs llc-22"]
fn arithmetic_on_the_constant_poison_may_give_anything_but_its_neighbours_may_not() {
    let function = |body: &str| {
        format!(
            "target triple = \"amdgcn-amd-amdhsa\"\ndefine i32 @f(i16 %x, i32 %y, i1 %c) {{\nentry:\n{body}\nret i32 %r\n}}\n"
        )
    };
    let zero = llc(&["-mcpu=gfx1100"], &function("%r = add i32 0, 0"));
    let pair = "%v = insertelement <2 x i16> poison, i16 %x, i32 0";
    let second = "%e = extractelement <2 x i16> %v, i32 1\n%p = zext i16 %e to i32";
    let sources = [
        format!("{pair}\n{second}"),
        format!(
            "%u = bitcast i32 %y to <2 x i16>\n%v = shufflevector <2 x i16> %u, <2 x i16> %u, <2 x i32> <i32 0, i32 poison>\n{second}"
        ),
        "br label %next\nnext:\n%p = phi i32 [poison, %entry]".to_owned(),
        "%p = select i1 poison, i32 %y, i32 %y".to_owned(),
    ];
    for source in sources {
        let ir = function(&format!("{source}\n%o = or i32 %p, 1\n%r = select i1 %c, i32 %o, i32 0"));
        check_against(&ir, &zero, &[]).succeeded();
        eggsel(&["check", "-", "--cpu=gfx1100"], &ir).succeeded();
    }
    let defined = [
        "%r = or i32 undef, 1".to_owned(),
        format!("{pair}\n%r = bitcast <2 x i16> %v to i32"),
        "%r = call i32 @llvm.amdgcn.update.dpp(i32 poison, i32 %y, i32 273, i32 15, i32 15, i1 false)"
            .to_owned(),
    ];
    for body in defined {
        assert_mismatch(check_against(&function(&body), &zero, &[]), &[]);
    }
}
