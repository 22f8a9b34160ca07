//! What LLVM leaves to the selector about floats, and what it does not.

use crate::common::eggsel;
use crate::{HSA, check_against, passes, select, selectiondag};

/// A function of `%a` to `%d`, in which `T` stands for `ty`.
fn of_four(name: &str, ty: &str, bank: &str, lines: &str) -> String {
    format!(
        "define T @{name}(T {bank} %a, T {bank} %b, T {bank} %c, T {bank} %d) {{\n{lines}\nret T %r\n}}\n"
    )
    .replace('T', ty)
}

const PRODUCTS: &str = "%p = fmul contract T %a, %b\n%q = fmul contract T %c, %d\n";

#[test]
#[ignore = "needs llc-22"]
fn every_allowed_contraction_passes() {
    let sums = [
        "%r = fadd contract T %p, %q",
        "%r = fadd contract T %q, %p",
        "%r = fsub contract T %q, %p",
        "%n = fneg T %p\n%r = fadd contract T %n, %q",
        "%s = fadd contract T %q, %p\n%t = fsub contract T %p, %q\n%u = fmul T %s, %t\n%r = fadd T %u, %p",
    ];
    let (mut ir, mut count) = (HSA.to_owned(), 0);
    for ty in ["half", "float", "double", "<2 x half>", "<2 x float>"] {
        for (sum, bank) in sums.iter().flat_map(|sum| [(sum, ""), (sum, "inreg")]) {
            count += 1;
            ir += &of_four(&format!("f{count}"), ty, bank, &format!("{PRODUCTS}{sum}"));
        }
    }
    // Far too many sums to try each combination.
    let round = |at: u32| {
        let ((x, y), next) = (if at.is_multiple_of(2) { ("p", "q") } else { ("q", "p") }, at + 1);
        format!(
            "%p{at} = fmul contract T %x{at}, %b\n%q{at} = fmul contract T %x{at}, %d\n%x{next} = fsub contract T %{x}{at}, %{y}{at}\n"
        )
    };
    let chain = format!("%x0 = fneg T %a\n{}%r = fneg T %x24", (0..24).map(round).collect::<String>());
    ir += &of_four("chain", "float", "", &chain);
    for cpu in ["gfx942", "gfx1200"] {
        passes(&ir, cpu);
    }
    let printed = check_against(&ir, "gfx1100", &selectiondag(&ir, "gfx1100"));
    assert!(printed.starts_with(&format!("{} passed", count + 1)), "{printed}");
}

#[test]
#[ignore = "needs llc-22"]
fn a_contraction_that_is_not_allowed_is_found() {
    let function = |p: &str, q: &str| {
        let lines = format!("%p = fmul {p} T %a, %b\n%q = fmul {q} T %c, %d\n%r = fadd contract T %q, %p");
        HSA.to_owned() + &of_four("f", "float", "", &lines)
    };
    let (first, second) = (function("contract", ""), function("", "contract"));
    for alone in [&first, &second] {
        let printed = check_against(&function("contract", "contract"), "gfx1100", &select(alone, "gfx1100"));
        assert!(printed.starts_with("1 passed"), "{printed}");
    }
    assert!(!check_against(&first, "gfx1100", &select(&second, "gfx1100")).contains("1 passed"));
    let rules = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&rules, "(version 1) (simplify wrong (fma ?x ?y ?z) => (fadd (fmul ?x ?z) ?y))").unwrap();
    let run = crate::check(
        &function("contract", "contract"),
        "gfx1100",
        &["--rules", rules.path().to_str().unwrap()],
    );
    assert!(run.stdout.starts_with("mismatch"), "{}", run.stdout);
}

fn product_in_mode(mode: &str) -> String {
    format!(
        "{HSA}define float @f(float %x, float %y) \"denormal-fp-math-f32\"=\"{mode}\" {{\n%r = fmul float %x, %y\nret float %r\n}}\n"
    )
}

#[test]
#[ignore = "needs llc-22"]
fn operands_and_results_are_flushed_separately() {
    // A denormal times 2, and the least normal number times 0.5.
    let given = ["run", "-", "--cpu=gfx1100", "--arg=x=[0x400000,0x800000]", "--arg=y=[2.0,0.5]"];
    for (mode, by_llvm, by_hardware) in [
        ("ieee,preserve-sign", "[0x0,0x400000]\n", "[0x0,0x400000]\n"),
        ("preserve-sign,ieee", "[0x800000,0x?00000]\n", "[0x800000,0x0]\n"),
    ] {
        let ir = product_in_mode(mode);
        assert_eq!(eggsel(&[&given[..], &["--generic"]].concat(), &ir).succeeded(), by_llvm);
        assert_eq!(eggsel(&given, &ir).succeeded(), by_hardware);
        passes(&ir, "gfx1100");
    }
}

#[test]
#[ignore = "needs llc-22"]
fn a_dynamic_mode_is_tried_both_ways() {
    let dynamic = product_in_mode("dynamic,dynamic").replace("fmul", "fdiv");
    for cpu in ["gfx900", "gfx1100"] {
        let printed = check_against(&dynamic, cpu, &selectiondag(&dynamic, cpu));
        assert!(printed.starts_with("1 passed"), "{printed}");
    }
    // The two tests for zero agree only while denormals are kept.
    let by_value = "%r = fcmp oeq float %x, 0.0";
    let by_bits =
        "%bits = bitcast float %x to i32\n%magnitude = shl i32 %bits, 1\n%r = icmp eq i32 %magnitude, 0";
    for (mode, verdict) in [("ieee", "1 passed"), ("dynamic", "mismatch")] {
        let [input, other] = [by_value, by_bits].map(|test| {
            format!("{HSA}define i1 @f(float %x) \"denormal-fp-math\"=\"{mode}\" {{\n{test}\nret i1 %r\n}}\n")
        });
        let printed = check_against(&input, "gfx1100", &select(&other, "gfx1100"));
        assert!(printed.starts_with(verdict), "{mode}: {printed}");
    }
}

#[test]
#[ignore = "needs llc-22"]
fn the_sign_of_a_quad_is_its_top_bit() {
    let ir = format!(
        "{HSA}define fp128 @f(fp128 %x) {{
           %m = call fp128 @llvm.fabs(fp128 %x)
           %n = fneg fp128 %m
           %r = call fp128 @llvm.copysign(fp128 0xL00000000000000053FFF000000000000, fp128 %n)
           ret fp128 %r
         }}\n"
    );
    let run = eggsel(&["run", "-", "--cpu=gfx1100", "--generic", "--arg=x=[1,-1]"], &ir);
    assert_eq!(run.succeeded(), format!("[{0},{0}]\n", "0xbfff0000000000000000000000000005"));
}
