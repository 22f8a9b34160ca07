//! `eggsel reduce`.

mod common;

use std::fs;

use common::{body, eggsel};

fn instructions(mir: &str) -> usize {
    body(mir)
        .lines()
        .filter(|line| !["bb.", "successors:", "liveins:"].iter().any(|word| line.starts_with(word)))
        .count()
}

#[test]
fn a_miscompiled_function_gets_small_and_the_wrong_rule_is_named() {
    // The first has loops and branches. In the second, a sound rule makes the fault possible.
    let cases = [
        ("escape", "\n(simplify wrong (fmul ?x ?x) => ?x)"),
        (
            "hash",
            "(rule sound (xor ?x ?y) => (sub (or ?x ?y) (and ?x ?y)))\n(rule wrong (sub (or ?x ?y) (and ?x ?y)) => ?x)",
        ),
    ];
    for (name, rules) in cases {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, format!("(version 1)\n{rules}")).unwrap();
        let (input, rules) = (format!("benches/inputs/{name}.mir"), file.path().to_str().unwrap());
        let reduced = eggsel(&["reduce", &input, "--rules", rules], "");
        let findings = reduced.stderr.clone();
        assert!(
            findings.contains(&format!("to blame: `wrong` at {rules}:3")) && !findings.contains("`sound`"),
            "{findings}"
        );
        let small = reduced.succeeded();
        assert!(instructions(&small) <= 10, "{small}");
        assert!(eggsel(&["check", "-", "--rules", rules], &small).stdout.contains("1 mismatched"));
        assert!(eggsel(&["check", "-"], &small).succeeded().starts_with("1 passed"));
    }
}

#[test]
fn a_fault_that_only_an_expect_line_reaches_is_reduced() {
    let rules = tempfile::NamedTempFile::new().unwrap();
    let wrong = "(version 1)\n(simplify wrong (udiv:32 ?x ?y) => (select (eq ?x 0x13572468) 0 (lshr ?x 1)) (if (= (umax ?y) 2)))";
    fs::write(&rules, wrong).unwrap();
    let rules = rules.path().to_str().unwrap();
    let input = include_str!("../examples/carry_save.mir")
        .replace("G_CONSTANT i32 1", "G_CONSTANT i32 2")
        .replace("G_SHL %11,", "G_UDIV %0,");
    assert!(eggsel(&["check", "-", "--rules", rules], &input).succeeded().starts_with("1 passed"));
    let input = format!("# expect: x=0x13572468 y=0x13572468 -> 0x9ab9234\n{input}");
    let reduced = eggsel(&["reduce", "-", "--rules", rules, "--goal", "mismatch"], &input);
    assert!(reduced.stderr.contains("`wrong`"), "{}", reduced.stderr);
    let small = reduced.succeeded();
    assert!(instructions(&small) < instructions(&input), "{small}");
    assert!(eggsel(&["check", "-", "--rules", rules], &small).stdout.contains("1 mismatched"));
    assert!(eggsel(&["check", "-"], &small).succeeded().contains("lines that hold: 1"));
}

#[test]
fn a_function_with_no_fault_is_left_alone() {
    eggsel(&["reduce", "examples/saxpy.mir", "--goal", "mismatch"], "").failed(1, &["nothing to reduce"]);
    eggsel(&["reduce", "examples/saxpy.mir", "--function", "saxby"], "").failed(2, &["did you mean `saxpy`"]);
}

#[test]
#[ignore = "needs llc and llvm-reduce"]
fn a_loss_to_either_of_llvms_selectors_gets_small() {
    for goal in ["globalisel", "selectiondag"] {
        let reduced = eggsel(
            &[
                "reduce",
                "examples/carry_save.ll",
                "--disable",
                "V_*_ADD_*",
                "--disable",
                "V_XAD_*",
                "--disable",
                "V_MAD_*",
                "--goal",
                goal,
            ],
            "",
        );
        assert!(
            reduced.stderr.contains(&format!("has 2 instructions, and that of {goal} has 1")),
            "{}",
            reduced.stderr
        );
        assert!(
            instructions(&reduced.succeeded()) < instructions(include_str!("../examples/carry_save.mir"))
        );
    }
}
