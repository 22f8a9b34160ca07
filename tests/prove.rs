//! `eggsel prove`, on rules that are right and on rules that are wrong.

mod common;

use common::{Run, eggsel_command, run};

fn prove(rules: &str, with_solvers: bool) -> Run {
    let mut command = eggsel_command(&["prove", "--no-cache", "--cpu", "gfx1100", "--rules", "-"]);
    if !with_solvers {
        command.env("PATH", "");
    }
    run(&mut command, &format!("(version 1)\n{rules}"))
}

/// Each row: a rule, and what is said of it.
const WRONG: &[(&str, &str)] = &[
    // Built-in rules once said these.
    ("(rule a (mul:32 ?x #c) => (add (shl ?x (log2 #c)) ?x) (if (power-of-2 (- #c 1))))", "#c = 0x2:32"),
    ("(simplify b (zext:w (trunc:n ?x:w)) => (and ?x (mask n)))", "the two sides differ"),
    ("(rule c (fabs (fmul ?x ?y)) => (fmul (fabs ?x) (fabs ?y)))", "the two sides differ"),
    ("(simplify d (fcanonicalize ?x:32) => ?x (if (quiet ?x) (mode f32-denormals)))", "only `refines`"),
    ("(tile e (undef:1) => (in sbool (IMPLICIT_DEF.s)))", "high bits are not 0"),
    (
        "(expand f (sext-inreg:64 ?x #n) => (concat (lo ?x) (sext-inreg (hi ?x) (- #n 32))))",
        "widths that do not fit",
    ),
    // Unspecified bits, poison and modes.
    ("(rule g (anyext:32 ?x:16) => (zext ?x))", "only `refines`"),
    ("(simplify h (zext:32 ?x:16) => (anyext ?x) refines)", "the two sides differ"),
    ("(simplify i (ctlz:32 ?x) => (ctlz.nonzero ?x) refines)", "the result is poison"),
    ("(rule j (fneg (fadd:32 ?x ?y)) => (fadd (fneg ?x) (fneg ?y)))", "the two sides differ"),
    ("(simplify k (fmul:32 ?x 1.0) => ?x (if (quiet ?x)) refines)", "f32-denormals off"),
    // A guard that reads a bound as if it were exact.
    ("(simplify l (ult ?x:8 200) => 0 (if (>= (umax ?x) 200)))", "the two sides differ"),
    // Lanes.
    ("(rule m (amdgcn.readfirstlane:32 ?x) => ?x)", "active lanes"),
    ("(tile n (not:1 ?a) => (in maskz (S_NOT_B{WAVE} (in maskz ?a))))", "an inactive lane's bit is set"),
    ("(copy o ?c:1 => (in scc (S_AND_B{WAVE} (in mask ?c) (in mask ?c))))", "the two sides differ"),
    // Memory.
    (
        "(rule p (load:64 ?p ?m) => (trunc (load:128 ?p (part ?m 0 128))) (if (= (size ?m) 64)))",
        "may not be there",
    ),
    ("(rule q (store ?x:32 ?p ?m) => (store ?x (add ?p 4) ?m))", "is wrong"),
    // Bounds.
    ("(expand r (fdiv:32 ?n ?d) => (fmul ?n (amdgcn.rcp ?d)) (inexact 3))", "and the bound 3"),
    ("(expand s (fsqrt:32 ?x) => (amdgcn.sqrt ?x) inexact)", "states no bound"),
    ("(rule t (add:4 ?x #c) => ?x (if (> #c 15)))", "never applies"),
    ("(rule u (add:w ?x ?y) => ?x (if (< w 8) (> w 8)))", "never applies"),
];

#[test]
fn wrong_rules_are_refuted_without_a_solver() {
    let rules: Vec<_> = WRONG.iter().map(|row| row.0).collect();
    let outcome = prove(&rules.join("\n"), false);
    assert_eq!(outcome.status, 1, "{}", outcome.stderr);
    let errors: Vec<_> = outcome.stderr.split("\n\n").collect();
    for (line, (rule, words)) in (2..).zip(WRONG) {
        let error = errors.iter().find(|error| error.contains(&format!("<stdin>:{line}\n")));
        assert!(error.is_some_and(|error| error.contains(words)), "{rule}: {error:?}");
    }
}

const RIGHT: &str = "\
    (rule low-bit (and:32 (add ?x ?y) 1) => (and (xor ?x ?y) 1))
    (rule small (add:4 ?x ?x) => (shl ?x 1))
    (simplify no-wrap (ult (as ?sum (add:32 ?x ?y)) ?x) => 0 (if (flag nuw ?sum)) refines)
    (expand root (fsqrt:16 ?x) => (amdgcn.sqrt ?x) (inexact 1))";

#[test]
fn without_a_solver_rules_are_tested() {
    let report = prove(RIGHT, false).succeeded();
    for words in
        ["low-bit: only tested", "small: exhaustively tested", "root: inexact within", "No solver was found"]
    {
        assert!(report.contains(words), "{report}");
    }
}

#[test]
fn an_unknown_name_is_wrong_usage() {
    run(&mut eggsel_command(&["prove", "--cpu", "gfx942", "add-zer"]), "")
        .failed(2, &["did you mean `add-zero`"]);
    prove("", false).failed(2, &["no rules to prove"]);
}

#[test]
#[ignore = "needs z3 or cvc5"]
fn a_solver_proves_what_tests_cannot() {
    assert!(prove(RIGHT, true).succeeded().contains("4 rules: 2 proved, 1 exhaustively tested, 1 inexact"));

    let needle = "(rule needle (eq (mul:32 ?x 0x12345679) 0x7654321) => 0)";
    assert!(prove(needle, false).succeeded().contains("only tested"));
    assert!(prove(needle, true).stderr.contains("`needle` is wrong"));

    let never = "(rule never (add:32 ?x ?y) => ?x (if (< (umax ?x) 4) (> (umin ?x) 4)))";
    assert!(prove(never, true).stderr.contains("never applies"));
}

/// Each is a built-in rule with a fault that few values show, and that no solver finds.
#[test]
#[ignore = "needs z3 or cvc5"]
fn the_long_test_finds_rare_faults_of_division() {
    let rules = "\
        (expand flushed-remainder (fdiv:64 ?n ?d) => (quotient-64 ?n ?d) refines)
        (expand one-short (udiv:64 ?n ?d)
          => (let ((?q (umulh ?n {RECIPROCAL64})) (?r (sub ?n (mul ?q ?d))))
               (add ?q (select (ule ?d ?r) (select (ult ?d (sub ?r ?d)) 2 1) 0)))
          refines)";
    let outcome = prove(rules, true);
    assert!(outcome.stdout.contains("2 rules: 2 refuted"), "{}", outcome.stdout);
    assert_eq!(outcome.stderr.matches("the two sides differ").count(), 2, "{}", outcome.stderr);
}

#[test]
#[ignore = "needs z3 or cvc5"]
fn answers_are_cached() {
    let folder = tempfile::tempdir().unwrap();
    let prove = || run(eggsel_command(&["prove", "-v", "add-back"]).env("XDG_CACHE_HOME", folder.path()), "");
    let (first, second) = (prove(), prove());
    assert!(first.stderr.contains("solve{") && !second.stderr.contains("solve{"), "{}", second.stderr);
    assert_eq!(first.succeeded(), second.succeeded());
}
