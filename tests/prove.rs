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
    assert_refuted(WRONG, false);
}

#[track_caller]
fn assert_refuted(rows: &[(&str, &str)], with_solvers: bool) {
    let rules: Vec<_> = rows.iter().map(|row| row.0).collect();
    let outcome = prove(&rules.join("\n"), with_solvers);
    assert_eq!(outcome.status, 1, "{}", outcome.stderr);
    let errors: Vec<_> = outcome.stderr.split("\n\n").collect();
    for (line, (rule, words)) in (2..).zip(rows) {
        let error = errors.iter().find(|error| error.contains(&format!("<stdin>:{line}\n")));
        assert!(error.is_some_and(|error| error.contains(words)), "{rule}: {error:?}");
    }
}

/// Each is right at all the usual sizes. The words show a size at which it is not.
const WRONG_AT_RARE_SIZES: &[(&str, &str)] = &[
    // One width.
    ("(simplify a (xor:w ?x ?y) => (xor (xor ?x ?y) (const:w (< 8 w 16))))", ":9,"),
    ("(simplify b (xor:w ?x ?y) => (xor (xor ?x ?y) (const:w (= (% w 701) 700))))", ":700,"),
    ("(simplify c (and:w ?x ?x) => (add ?x n) (where (n (/ w 9000))))", ":9000,"),
    ("(simplify d (or:w ?x ?y) => ?x (if (= (popcount w) 13)))", ":8191,"),
    ("(simplify e (and:w ?x ?x) => (add ?x (- (min w 5000) w)))", ":5001,"),
    // A literal or an amount that matters only from some width on.
    ("(simplify f (and:w ?x 0x1000) => 0 (if (< w 16)))", "?x = 0x1000:"),
    ("(simplify g (lshr:w ?x #n) => 0 (if (< 300 #n w)))", "is wrong"),
    ("(simplify p (ctpop:w ?x) => (zext (trunc:14 (ctpop ?x))) (if (>= w 14)))", "0x4000:16384"),
    // Several widths.
    ("(simplify h (zext:w ?x:n) => (xor (zext ?x) (const:w (= (+ (* 3 n) w) 1001))))", "is wrong"),
    ("(simplify i (sext:w ?x:n) => (zext ?x) (if (= (* w 2) 1400) (= (% n 100) 33)))", ":33,"),
    ("(simplify j (concat:w ?low:l ?high:h) => (zext ?low) (if (= (* l h) 391)))", ":392,"),
    // An offset, and the size, the alignment and the width of an access.
    (
        "(simplify k (extract:8 ?x:64 #at) => (trunc:8 (extract:n ?x (+ #at (= #at 13)))) \
           (where (n (+ 8 (% #at 2)))) (if (< #at 50)))",
        "#at = 0xd:",
    ),
    (
        "(simplify o (and:32 ?x #m) => (zext (trunc:n ?x)) (where (n (popcount #m))) (if (= #m 0xff 0xff00ff)))",
        "#m = 0xff00ff:",
    ),
    ("(simplify l (load:64 ?p ?m) => (sload ?p ?m) (if (> (size ?m) 48)))", "an access of 56 bits"),
    ("(simplify m (load:32 ?p ?m) => (add (load ?p ?m) (> (align ?m) 32768)))", "is wrong"),
    ("(simplify n (zext:w ?x:n) => (sext ?x) (if (< 126 n 128)))", ":127,"),
];

#[test]
fn rules_that_are_wrong_only_at_rare_sizes_are_refuted() {
    assert_refuted(WRONG_AT_RARE_SIZES, false);
}

#[test]
fn the_meaning_of_an_operator_tells_widths_apart_too() {
    let rules = "(operator odd-one (a) a)
        (meaning odd-one (odd-one:w ?x) => (add ?x (const:w (= (* w 3) 2100))))
        (simplify same (odd-one ?x) => ?x)";
    let outcome = prove(rules, false);
    assert!(
        outcome.stderr.contains("`same` is wrong") && outcome.stderr.contains(":700,"),
        "{}",
        outcome.stderr
    );
}

#[test]
fn a_verdict_says_which_sizes_it_covers() {
    let rules = "(simplify few (xor:w ?x ?x) => 0 (if (< 8 w 14)))
        (simplify any (xor ?x ?x) => 0)
        (simplify one (xor:32 ?x ?x) => 0)
        (simplify zero (add ?x 0) => ?x)
        (simplify huge (xor:w ?x ?x) => 0 (if (= w 16384)))";
    let report = prove(rules, false).succeeded();
    for words in [
        "few: exhaustively tested at widths 9-13\n",
        "any: only tested at widths 1-257, 512, 1024, 4096, 16384\n",
        "zero: proved at widths 1-128\n",
        "one: proved\n",
        "huge: only tested at width 16384\n",
    ] {
        assert!(report.contains(words), "no `{words}` in {report}");
    }
}

#[test]
fn a_class_that_is_too_large_to_build_is_not_checked() {
    let outcome = prove("(simplify wide (umulh:w ?x ?y) => (hi (umul.wide ?x ?y)) (if (> w 9000)))", false);
    assert!(outcome.status == 1 && outcome.stdout.contains("wide: not checked"), "{}", outcome.stdout);
}

/// Only one value of `?x` shows each fault.
#[test]
#[ignore = "needs z3 or cvc5"]
fn solvers_find_rare_values_at_rare_widths() {
    let needle = "(eq (mul:w ?x 0x12345679) 0x7654321)";
    let by_guard = format!("(simplify a {needle} => (and {needle} (const:1 (!= (% w 100) 41))))");
    // No expression tells these widths apart: the two literals differ from 41 bits on.
    let by_literal = format!("(simplify b {needle} => (eq (mul ?x 0x12345679) 0x10007654321) (if (< w 48)))");
    assert_refuted(&[(&by_guard, ":41,"), (&by_literal, "is wrong")], true);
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

    let report = prove("(simplify any (xor ?x ?x) => 0)", true).succeeded();
    let covered = "any: proved at widths 1-128, 192, 256; tested at widths 1-257, 512, 1024, 4096, 16384\n";
    assert!(report.contains(covered), "{report}");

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
