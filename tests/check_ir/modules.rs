//! Modules in which one function fails.

use std::process::Command;

use crate::common::{self, eggsel};
use crate::{HSA, check};

/// The internal one has no caller but the function that is refused.
fn module(refused: &str) -> String {
    format!(
        "{HSA}; expect: x=2 -> 6
         define i32 @before(i32 %x) {{\n%r = mul i32 %x, 3\nret i32 %r\n}}
         define internal i32 @callee(i32 %x) {{\n%r = call i32 @llvm.umax(i32 %x, i32 9)\nret i32 %r\n}}
         define void @refused(ptr %p, i32 %x) {{\n%y = call i32 @callee(i32 %x)\n{refused}\nret void\n}}
         define amdgpu_kernel void @after(ptr addrspace(1) %p) {{\nstore i32 1, ptr addrspace(1) %p\nret void\n}}\n"
    )
}

#[test]
#[ignore = "needs llc-22"]
fn one_refused_function_leaves_the_others_checked() {
    // eggsel refuses the first, and llc cannot translate the second.
    let by_eggsel = module("%a = load fp128, ptr %p\n%b = fdiv fp128 %a, %a\nstore fp128 %b, ptr %p");
    let by_llc = module("%wide = load i128, ptr %p\ncall void asm sideeffect \"\", \"v\"(i128 %wide)");
    let bitcode = tempfile::NamedTempFile::new().unwrap();
    common::run(Command::new("llvm-as-22").arg("-o").arg(bitcode.path()), &by_llc).succeeded();
    for options in [&[][..], &["--after-llc"]] {
        let of_bitcode =
            eggsel(&[&["check", bitcode.path().to_str().unwrap(), "--cpu=gfx1100"], options].concat(), "");
        for run in [check(&by_eggsel, "gfx1100", options), check(&by_llc, "gfx1100", options), of_bitcode] {
            let totals = "3 passed, 0 mismatched, 0 not checked, 1 not selected";
            assert!(
                run.status == 1 && run.stdout.contains(totals),
                "{options:?}\n{}{}",
                run.stdout,
                run.stderr
            );
        }
    }
}

#[test]
#[ignore = "needs llc-22"]
fn reduce_shrinks_what_fails_only_after_llc() {
    // The instruction has an operand too many. The simulator takes the file's word for that, and llc does not.
    let rules = tempfile::NamedTempFile::new().unwrap();
    let wrong = "(version 1) (instruction wrong (operands (?x:32 v) (?y:32 v)) (result v (umax ?x ?y))
                   (mir \"V_MAX_U32_e64 ?x, ?y, 0, implicit $exec\") (cost 1))";
    std::fs::write(&rules, wrong).unwrap();
    let ir = format!(
        "{HSA}define i32 @f(i32 %x, i32 %y) {{
           %a = mul i32 %x, %y\n%b = xor i32 %a, 5\n%c = call i32 @llvm.umax(i32 %b, i32 %y)\n%r = sub i32 %c, %x\nret i32 %r\n}}\n"
    );
    let options = ["-", "--cpu=gfx1100", "--rules", rules.path().to_str().unwrap()];
    let generic = common::llc(&["-mcpu=gfx1100", "-global-isel", "-stop-after=irtranslator"], &ir);
    eggsel(&[&["reduce", "--goal=mismatch"], &options[..]].concat(), &generic)
        .failed(1, &["nothing to reduce"]);
    let reduced = eggsel(&[&["reduce", "--after-llc"], &options[..]].concat(), &ir);
    assert!(reduced.stderr.contains("fails only after llc's passes"), "{}", reduced.stderr);
    let small = reduced.succeeded();
    assert_eq!(common::body(&small).matches(" G_").count(), 1, "{small}");
    assert!(
        eggsel(&[&["check", "--after-llc"], &options[..]].concat(), &small).stdout.contains("1 mismatched")
    );
}
