//! Breaks the built-in rules in small, mechanical ways, and counts how many of the results are refuted.

use super::claim::Claim;
use super::{Prover, Solvers, Verdict};
use crate::rules::lang::{
    Argument, Build, Exactness, Expr, Fact, Function, Pattern, Rule, Shape, Tables, Tile, WidthTest,
};
use crate::rules::term::{Op, Traits};
use crate::verify::semantics::{Format, Semantics};

const SAMPLE: usize = 400;

enum Mutant {
    Rule(Rule),
    Tile(Tile),
}

impl Mutant {
    fn claim(&self) -> Claim<'_> {
        match self {
            Self::Rule(rule) => Claim::Rule(rule),
            Self::Tile(tile) => Claim::Tile(tile),
        }
    }
}

/// An operator is replaced by each of the others in its row.
const SIBLINGS: [&[&str]; 18] = [
    &["add", "sub", "mul"],
    &["and", "or", "xor"],
    &["shl", "lshr", "ashr"],
    &["fshl", "fshr"],
    &["smin", "smax", "umin", "umax"],
    &["eq", "ne", "ult", "ule", "slt", "sle"],
    &["zext", "sext"],
    &["umulh", "smulh"],
    &["umul.wide", "smul.wide"],
    &["addc", "subb"],
    &["carry3", "borrow3"],
    &["udiv", "urem", "sdiv", "srem"],
    &["ctlz", "cttz", "ctpop"],
    &["fneg", "fabs"],
    &["fadd", "fmul", "fsub"],
    &["foeq", "fone", "folt", "fole", "ford", "funo", "fueq", "fune", "fult", "fule"],
    &["sitofp", "uitofp"],
    &["load", "sload"],
];

fn siblings(op: Op, tables: &Tables) -> impl Iterator<Item = Op> {
    let name = tables.operators[op].name.as_str();
    let row = SIBLINGS.into_iter().find(|row| row.contains(&name)).unwrap_or_default();
    row.iter().filter(move |&&other| other != name).filter_map(|other| tables.operators.named(other))
}

fn plus_one(value: &Expr) -> Expr {
    Expr::apply(Function::Add, [value.clone(), Expr::Number(1)])
}

/// A copy of `original` with one change, and its description.
fn changed<T: Clone>(original: &T, what: String, change: impl FnOnce(&mut T)) -> (String, T) {
    let mut copy = original.clone();
    change(&mut copy);
    (what, copy)
}

/// Returns the terms inside any subpattern that `result` reuses whole and never looks into, as in `(as ?x
/// (mul ?a ?b))`. They only say where a rule is useful, so changing them leaves it true.
fn opaque_terms(pattern: &Pattern, result: &[Build]) -> Vec<usize> {
    let is_read = |term: usize| {
        let mentions =
            |expr: &Expr| expr.any(&|it| matches!(*it, Expr::Fact(_, of) if usize::from(of) == term));
        let same = Shape::Same(term as u8);
        pattern.guards.iter().any(mentions)
            || pattern.terms.iter().any(|other| other.shape == same)
            || matches!(pattern.terms[term].shape, Shape::Same(_))
            || result.iter().any(|step| match step {
                Build::Matched(matched) | Build::Part { access: matched, .. } => {
                    usize::from(*matched) == term
                }
                Build::Constant { value, .. } => mentions(value),
                Build::Apply { .. } => false,
            })
    };
    let mut opaque = Vec::new();
    for step in result {
        let Build::Matched(whole @ 1..) = *step else { continue };
        let (mut inside, mut next) = (vec![usize::from(whole)], 0);
        while let Some(&term) = inside.get(next) {
            if let Shape::Apply { first, arity, .. } = pattern.terms[term].shape {
                inside.extend(usize::from(first)..usize::from(first + arity));
            }
            next += 1;
        }
        // If the subpattern is the whole result, the rule is about its inside after all.
        if result.len() > 1 && inside.len() > 1 && !inside[1..].iter().any(|&term| is_read(term)) {
            opaque.extend(inside);
        }
    }
    opaque
}

fn of_pattern(pattern: &Pattern, opaque: &[usize], tables: &Tables) -> Vec<(String, Pattern)> {
    let mut mutants = Vec::new();
    for (at, term) in pattern.terms.iter().enumerate().filter(|(at, _)| !opaque.contains(at)) {
        let mut add = |what: &str, shape: Shape| {
            mutants.push(changed(pattern, format!("pattern term {at}: {what}"), |it| {
                it.terms[at].shape = shape
            }));
        };
        match term.shape {
            Shape::Literal(number) => add("one bit changed", Shape::Literal(number ^ 1)),
            Shape::Apply { op, first, arity, swaps } => {
                for other in siblings(op, tables) {
                    let what = format!("{} for {}", tables.operators[other].name, tables.operators[op].name);
                    add(&what, Shape::Apply { op: other, first, arity, swaps });
                }
            }
            _ => {}
        }
    }
    // A guard on widths, uniformity or constness says where a rule is useful, not where it is true.
    let is_about_values = |expr: &Expr| matches!(expr, Expr::Fact(fact, _) if !matches!(fact, Fact::Width | Fact::Uniform | Fact::IsConstant));
    for (at, _) in pattern.guards.iter().enumerate().filter(|(_, guard)| guard.any(&is_about_values)) {
        mutants.push(changed(pattern, format!("guard {at} dropped"), |it| _ = it.guards.remove(at)));
    }
    mutants
}

/// Returns another variable of the same width as `term`, to use in its place.
fn another_variable(pattern: &Pattern, term: u8) -> Option<u8> {
    let width = |term: u8| match pattern.terms[usize::from(term)].width {
        WidthTest::Any => WidthTest::Like(term),
        known => known,
    };
    (0..pattern.terms.len() as u8).find(|&other| {
        other != term && pattern.terms[usize::from(other)].shape == Shape::Any && width(other) == width(term)
    })
}

/// Returns whether two steps are the same value, so that swapping them would change nothing.
fn is_same(steps: &[Build], one: u16, other: u16) -> bool {
    let [one_step, other_step] = [one, other].map(|step| &steps[usize::from(step)]);
    one == other || matches!((one_step, other_step), (Build::Matched(a), Build::Matched(b)) if a == b)
}

fn of_rule(rule: &Rule, tables: &Tables) -> Vec<(String, Rule)> {
    let with_pattern = |(what, pattern)| (what, Rule { pattern, ..rule.clone() });
    let opaque = opaque_terms(&rule.pattern, &rule.template.steps);
    let mut mutants: Vec<_> =
        of_pattern(&rule.pattern, &opaque, tables).into_iter().map(with_pattern).collect();
    for (at, step) in rule.template.steps.iter().enumerate() {
        let mut add = |what: &str, step: Build| {
            mutants
                .push(changed(rule, format!("result step {at}: {what}"), |it| it.template.steps[at] = step));
        };
        match step.clone() {
            // An inexact rule may tolerate a change in a float's last bit, so flip the fraction's top bit.
            Build::Constant { width, value } if rule.exactness == Exactness::Inexact => {
                let format = width.number().and_then(|width| Format::of(width as u16));
                let bit = Expr::Number(format.map_or(1, Format::quiet_bit) as i128);
                add(
                    "one bit changed",
                    Build::Constant { width, value: Expr::apply(Function::BitXor, [value, bit]) },
                )
            }
            Build::Matched(term) => {
                if let Some(other) = another_variable(&rule.pattern, term) {
                    add("another operand", Build::Matched(other));
                }
            }
            Build::Constant { width, value } => {
                add("plus 1", Build::Constant { width, value: plus_one(&value) })
            }
            Build::Apply { op, width, mut operands } => {
                let operator = &tables.operators[op];
                for other in siblings(op, tables) {
                    let what = format!("{} for {}", tables.operators[other].name, operator.name);
                    add(&what, Build::Apply { op: other, width: width.clone(), operands: operands.clone() });
                }
                let first = usize::from(op == Op::SELECT);
                let sorts = operator.operands.get(first..first + 2);
                if sorts.is_some_and(|sorts| sorts[0] == sorts[1] && op != Op::SEQ || op == Op::CONCAT)
                    && !operator.traits.has(Traits::COMMUTATIVE)
                    && !is_same(&rule.template.steps, operands[first], operands[first + 1])
                {
                    operands.swap(first, first + 1);
                    add(
                        &format!("operands of {} swapped", operator.name),
                        Build::Apply { op, width, operands },
                    );
                }
            }
            Build::Part { .. } => {}
        }
    }
    mutants
}

fn of_tile(tile: &Tile, tables: &Tables) -> Vec<(String, Tile)> {
    let with_pattern = |(what, pattern)| (what, Tile { pattern, ..tile.clone() });
    let mut mutants: Vec<_> = of_pattern(&tile.pattern, &[], tables).into_iter().map(with_pattern).collect();
    for (at, argument) in tile.arguments.iter().enumerate() {
        if let Argument::Value(Build::Constant { width, value }, forms) = argument.clone() {
            let argument = Argument::Value(Build::Constant { width, value: plus_one(&value) }, forms);
            mutants.push(changed(tile, format!("argument {at} plus 1"), |it| it.arguments[at] = argument));
        }
        if let Argument::Value(Build::Matched(term), forms) = argument.clone()
            && let Some(other) = another_variable(&tile.pattern, term)
        {
            let argument = Argument::Value(Build::Matched(other), forms);
            mutants.push(changed(tile, format!("argument {at} another"), |it| it.arguments[at] = argument));
        }
    }
    mutants
}

#[test]
#[ignore = "needs z3 or cvc5"]
fn mutants_are_refuted() {
    let tables = &crate::rules::lang::load("amdgpu", "gfx1100", &[], &[]).unwrap();
    let mut mutants = Vec::new();
    // The memory tiles come from a few macros, so they would swamp the sample. One tile of each line will do.
    let mut lines = rustc_hash::FxHashSet::default();
    for claim in Claim::all(tables) {
        match claim {
            Claim::Rule(rule) => {
                mutants.extend(of_rule(rule, tables).into_iter().map(|(what, it)| (what, Mutant::Rule(it))))
            }
            Claim::Tile(tile) if lines.insert((tile.place.file, tile.place.line)) => {
                mutants.extend(of_tile(tile, tables).into_iter().map(|(what, it)| (what, Mutant::Tile(it))));
            }
            Claim::Tile(_) => {}
        }
    }
    // Changing an operator can turn one member of a family into another, which is no new rule.
    let known: rustc_hash::FxHashSet<_> = Claim::all(tables).map(Claim::statement).collect();
    mutants.retain(|(_, mutant)| !known.contains(&mutant.claim().statement()));
    fastrand::Rng::with_seed(1).shuffle(&mut mutants);

    let judge = Prover { solvers: Solvers::find(std::time::Duration::from_secs(2)), ..Prover::default() };
    assert!(!judge.solvers.found.is_empty(), "no solver is installed");
    let semantics = Semantics::new(tables);
    let sample = if std::env::var_os("EGGSEL_ALL_MUTANTS").is_some() { mutants.len() } else { SAMPLE };
    let (mut refuted, mut equivalent, mut open) = (0, 0, 0);
    for (what, mutant) in &mutants {
        let claim = mutant.claim();
        let (verdict, _) = judge.verdict(&[(claim, tables, &semantics)]);
        match verdict {
            Verdict::Refuted(_) => refuted += 1,
            Verdict::Proved | Verdict::Exhausted => equivalent += 1,
            Verdict::Tested | Verdict::Inexact => open += 1,
            // `prove` turns these down too, but without a counterexample.
            Verdict::NeverApplies | Verdict::Unchecked(_) => continue,
        }
        if !matches!(verdict, Verdict::Refuted(_)) {
            let (name, place, _) = claim.parts();
            println!("{}: {name}, {what}: {verdict:?}", tables.describe(place));
        }
        if refuted + equivalent + open == sample {
            break;
        }
    }
    let judged = refuted + equivalent + open;
    println!(
        "{judged} of {} mutants: {refuted} refuted, {equivalent} proved right, {open} open",
        mutants.len()
    );
    assert!(judged >= SAMPLE);
    assert!(refuted * 100 >= (judged - equivalent) * 95);
}
