//! A user's rule files: that they take effect, and what a mistake in one says.

mod common;

use eggsel::{ErrorKind, Selector};

const TRIPLE: &str = "
    %0:_(s32) = COPY $vgpr0
    %1:_(s32) = G_CONSTANT i32 47
    %2:_(s32) = G_MUL %0, %1
    %3:_(s32) = G_SUB %2, %0
    $vgpr0 = COPY %3
    SI_RETURN implicit $vgpr0";

fn select(rules: &str) -> Result<String, eggsel::Error> {
    let selector = Selector::new().with_cpu("gfx1100").with_rules("mine.lisp", rules);
    selector.select("input", &common::function(TRIPLE)).map(|selection| common::body(selection.mir()))
}

#[test]
fn a_rule_with_a_family_a_guard_and_a_computed_constant_applies() {
    let rules = "(version 1)\r
        ; x c - x = x (c - 1)\r
        (for w (16 32)\t(when gfx11-plus\r
          (rule one-fewer (sub:{w} (mul ?x #c) ?x) => (mul ?x (- #c 1)) (if (> #c 1)))))";
    assert!(select("(version 1)").unwrap().contains("V_SUB_U32"));
    assert!(select(rules).unwrap().contains("V_MUL_LO_U32_e64 %0, 46,"));
}

/// Each rule is true, and matches its own result.
#[test]
fn a_rule_of_any_kind_that_feeds_itself_stops_and_the_code_is_right() {
    let rules = [
        "(sub:32 ?x ?y) => (sub (add ?x ?y) (add ?y ?y))",
        "(sub:32 ?x ?y) => (add (sub ?x (and ?x ?y)) (sub (and ?x ?y) ?y))",
        "(sub:32 ?x ?y) => (sub ?x ?y)",
        // This gives what only a built-in rule makes selectable.
        "(sub:32 ?x ?y) => (sub (add ?x (ctlz ?y)) (add ?y (ctlz ?y)))",
        "(mul:32 ?x #c) => (add (mul ?x (+ #c 2)) (mul ?x -2))",
    ];
    let steps: String = (1..6).map(|at| format!("%{}:_(s32) = G_SUB %{}, %{at}\n", at + 3, at + 2)).collect();
    let input = common::function(&TRIPLE.replace("$vgpr0 = COPY %3", &format!("{steps}$vgpr0 = COPY %8")));
    let file = tempfile::NamedTempFile::new().unwrap();
    for (kind, rule) in
        ["simplify", "expand", "legalize", "rule"].iter().flat_map(|kind| rules.map(|rule| (kind, rule)))
    {
        std::fs::write(&file, format!("(version 1) ({kind} again {rule})")).unwrap();
        let arguments = ["check", "-", "--cpu=gfx1100", "--rules", file.path().to_str().unwrap()];
        let run = common::eggsel(&arguments, &input);
        assert!(run.stdout.contains("1 passed"), "{kind} {rule}: {}{}", run.stdout, run.stderr);
    }
}

#[test]
fn a_file_that_expands_beyond_reason_is_refused() {
    let times = |count: usize, link: &str| -> String {
        (0..count).map(|at| link.replace('@', &at.to_string()).replace('^', &(at + 1).to_string())).collect()
    };
    let digits = "(for i (0 1 2 3 4 5 6 7 8 9) ";
    let files = [
        (times(12, digits) + &times(12, ")"), "expand to more than"),
        (format!("(define a x) {}", times(64, "(define a {a} {a})")), "expand to more than"),
        (format!("(define a x) {}", times(64, "(define a (or {a} {a}))")), "expand to more than"),
        (format!("(define a x) {}", times(64, "(define a {a}{a})")), "4096 bytes"),
        (format!("(define a x) {}", times(9_000, "(define a (not {a}))")), "nested too deeply"),
        ("(macro (m x) (m (f {x} {x}))) (m 1)".into(), "expand to more than"),
        (format!("(rule r (sub ?x ?a0) => (let ({}) ?x))", times(9_000, "(?a^ (not ?a@))")), "2000 terms"),
        (format!("(rule r (sub ?x #c) => ?x (where (a0 #c) {}))", times(64, "(a^ (+ a@ a@))")), "2000 steps"),
        (
            format!("(rule r (sub ?x ?a0) => (let ({}) ?x))", times(64, "(?a^ (concat ?a@ ?a@))")),
            "2000 steps",
        ),
    ];
    for (text, complaint) in files {
        let error = select(&format!("(version 1)\n{text}")).unwrap_err().to_string();
        assert!(error.contains(complaint) && error.contains("mine.lisp:2"), "{complaint}: {error:.300}");
    }
    let chain = times(900, "(?a^ (bitreverse ?a@))");
    select(&format!("(version 1) (rule long (fadd:32 ?x ?a0) => (let ({chain}) (fadd ?x ?a900)))")).unwrap();
}

#[test]
fn a_mistake_gets_its_file_line_and_text() {
    let mistakes = [
        ("(rule r (addd ?x 0) => ?x)", "did you mean `add`?"),
        ("(rule r (add ?x 0) => ?y)", "unknown variable `?y`"),
        ("(rule r (add ?x) => ?x)", "`add` takes 2 operands"),
        ("(rule r (add:32 ?x:16 0) => ?x)", "has 16 bits where 32 are needed"),
        ("(rule r (add:32 ?x 0) => (zext:64 ?x))", "has 64 bits where 32 are needed"),
        ("(rule r (add:32 ?x 0) => (concat ?x ?x))", "do not make 32"),
        ("(rule r (ult ?x ?y) => (eq 1 1))", "cannot tell the width"),
        ("(rule r (add ?x #c) => ?x (if (unifrom ?x)))", "did you mean `uniform`?"),
        ("(rule r (add ?x #c) => ?x (if (< ?x 3)))", "expected a number"),
        ("(rule r (add ?x #c) => ?x (iff 1))", "unknown clause `iff`"),
        ("(rule r (add ?x #c) => ?x refines)", "state equalities"),
        ("(simplify r (add ?x #c) => ?x (if (flag nsw)))", "mark this rule `refines`"),
        ("(rule r (add ?x 0) ?x)", "PATTERN => RESULT"),
        ("(rule r (add ?x 0) => ?x", "never closed"),
        (") (rule r (add ?x 0) => ?x)", "outside any form"),
        ("(rul r (add ?x 0) => ?x)", "did you mean `rule`?"),
        ("(when gfx11plus (rule r (add ?x 0) => ?x))", "did you mean `gfx11-plus`?"),
        ("(for w (16) (rule r (add:{width} ?x 0) => ?x))", "unknown parameter `width`"),
        ("(macro (again) (again)) (again)", "expands without end"),
        ("(tile t (add:32 ?x ?y) => (V_ADD_U33 ?x ?y))", "did you mean `V_ADD_U32`?"),
        ("(tile t (add:64 ?x ?y) => (V_ADD_U32 ?x ?y))", "has 64 bits where 32 are needed"),
        ("(tile t (add:32 ?x ?y) => (V_ADD_U32 (not ?x) ?y))", "a tile is one instruction"),
        ("(instruction I (operands (?a:32 v)) (mir \"I ?a\") (cost 1))", "has no meaning"),
        ("(instruction I (result v (not:32 ?a)) (mir \"I ?b\") (cost 1))", "unknown operand `?b`"),
    ];
    for (line, complaint) in mistakes {
        let error = select(&format!("(version 1)\n; A comment (\n{line}\n")).expect_err(line);
        assert_eq!(error.kind(), ErrorKind::Invalid);
        for wanted in ["mine.lisp:3", line, complaint] {
            assert!(error.to_string().contains(wanted), "no `{wanted}` in:\n{error}");
        }
    }
}

#[test]
fn a_file_states_a_version_that_we_read() {
    assert!(select("(rule r (add ?x 0) => ?x)").unwrap_err().to_string().contains("(version 1)"));
    assert!(select("(version 2)").unwrap_err().to_string().contains("use a newer eggsel"));
}

#[test]
fn a_rule_that_is_ill_typed_at_some_width_is_named() {
    let error = select("(version 1)\n(rule too-far (sub:w ?x ?y) => (extract:w ?x 8))").unwrap_err();
    assert!(error.to_string().contains("`too-far` at mine.lisp:2"), "{error}");
}

#[test]
fn a_users_file_may_take_a_built_in_name_once() {
    let declarations = [
        "(macro (valu-named) (rule one-fewer (sub:32 (mul ?x #c) ?x) => (mul ?x (- #c 1)) (if (> #c 1))))",
        "(operand vsrc0 (?x \"?x\" v))",
        "(instruction V_MUL_LO_U32 (operands (?a:32 vsrc0) (#b:32 inline)) (result v (mul ?a #b))
           (mir \"V_MINE ?a, #b\") (cost 1))",
    ];
    let file = format!("(version 1) {} (valu-named)", declarations.join("\n"));
    assert!(select(&file).unwrap().contains("V_MINE %0, 46\n"));
    for again in declarations {
        assert!(select(&format!("{file} {again}")).unwrap_err().to_string().contains("twice"), "{again}");
    }
}

/// Version 1 lets a placeholder stand anywhere in a `mir` clause.
#[test]
fn a_placeholder_may_be_part_of_an_opcode_or_of_an_operand() {
    let file = "(version 1)
        (instruction TIMES (operands (?a:32 v) (#n:32 inline)) (result v (mul ?a #n))
          (mir \"V_TIMES_#n ?a, -#n, @table + #n\") (cost 1))";
    assert!(select(file).unwrap().contains(":vgpr_32 = V_TIMES_47 %0, -47, @table + 47\n"));
}
