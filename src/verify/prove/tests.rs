use fastrand::Rng;
use quickcheck::{Arbitrary, Gen, QuickCheck};

use super::circuit::Circuit;
use super::claim::is_well_typed;
use super::fuzz::{BUILTIN_CLAIMS, TABLES};
use super::obligation::{Obligation, Role, Variable};
use super::solver::Answer;
use super::*;
use crate::rules::term::{Op, Sort, Traits, Width};
use crate::verify::semantics::Format;

/// The seed of a walk through a rule's values.
#[derive(Clone, Debug)]
struct Seed(u64);

impl Arbitrary for Seed {
    fn arbitrary(source: &mut Gen) -> Self {
        Self(u64::arbitrary(source))
    }
}

#[test]
fn each_rule_holds_on_random_values() {
    fn property(Seed(seed): Seed) -> Result<(), String> {
        let mut rng = Rng::with_seed(seed);
        // The processors share most rules, so each gets a third of its own in a round.
        for builtin in BUILTIN_CLAIMS.iter().skip(rng.usize(..3)).step_by(3) {
            let Some(obligation) = rng.choice(builtin.obligations()) else { continue };
            let steps = 10 + 10_000 / (obligation.gates.len() as u64 + 50);
            sample::walk(obligation, &builtin.semantics, &[], steps, rng.u64(..))
                .map_err(|fault| format!("{}: {fault}", builtin.describe()))?;
        }
        Ok(())
    }
    QuickCheck::new().rng(Gen::from_size_and_seed(100, 1)).tests(8).quickcheck(property as fn(_) -> _);
}

#[test]
fn the_fuzzer_takes_any_bytes() {
    let mut rng = Rng::with_seed(1);
    for length in 0..100 {
        fuzz_rule(&std::iter::repeat_with(|| rng.u8(..)).take(length).collect::<Vec<_>>());
    }
}

/// For each generic operator at some widths, an obligation whose goal is its value.
fn each_operator(mut visit: impl FnMut(&str, &Obligation, &Semantics<'_>)) {
    let tables = &TABLES[0];
    let (operators, semantics) = (&tables.operators, Semantics::new(tables));
    for name in operators.names() {
        let op = operators.named(name).unwrap();
        for (from, to, modes_off) in [
            (1, 1, 0),
            (5, 10, 0),
            (16, 32, 0),
            (32, 16, !0),
            (32, 64, 0),
            (64, 32, 0),
            (64, 64, !0),
            (128, 128, 0),
        ] {
            let width_of = |sort: Sort| match sort {
                Sort::Fixed(width) => width,
                Sort::Letter(b'a') => from,
                Sort::Letter(_) => to,
                Sort::Amount => from.min(32),
            };
            let widths: Vec<Width> = operators[op].operands.iter().copied().map(width_of).collect();
            let width = width_of(operators[op].result);
            let ones: Vec<_> = widths.iter().map(|&width| (1, width)).collect();
            // The instances replace these, or give them constants.
            let is_replaced = [Op::EXTRACT, Op::ANYEXT, Op::FREEZE, Op::CTLZ_NONZERO, Op::CTTZ_NONZERO];
            if !op.is_builtin()
                || is_replaced.contains(&op)
                || !is_well_typed(op, width, &widths, tables)
                || semantics.evaluate(op, width, &ones, lang::Modes::known(0)).is_none()
            {
                continue;
            }
            let circuit = Circuit::default();
            let mut args: Vec<_> =
                widths.iter().enumerate().map(|(index, &width)| circuit.variable(width, index)).collect();
            if op == Op::SEXT_INREG {
                args[1] = args[1].binary(Op::UREM, args[1].number(width.into())) + args[1].number(1);
            }
            let variables = widths.iter().map(|&width| Variable { width, role: Role::Input }).collect();
            let goals = vec![(circuit.apply(op, width, &args).wire, "")];
            visit(
                name,
                &Obligation { variables, goals, modes_off, ..Obligation::default() }.with_gates(&circuit),
                &semantics,
            );
        }
    }
}

fn value(obligation: &Obligation, semantics: &Semantics<'_>, values: &[u128]) -> u128 {
    let mut run = evaluation::Evaluation::new(obligation, semantics);
    run.evaluate(values);
    obligation.goals.first().map_or(1, |goal| run.big(goal.0).try_into().unwrap())
}

#[test]
fn lowering_keeps_the_value_of_each_operator() {
    let (mut source, mut count) = (sample::ValueGenerator::new(1, vec![0]), 0);
    each_operator(|name, obligation, semantics| {
        let lowered = obligation.lowered(semantics);
        if smt::query(&lowered, false).is_none() {
            return;
        }
        for _ in 0..300 {
            let values = source.draw_all(&obligation.variables);
            assert_eq!(
                value(&lowered, semantics, &values),
                value(obligation, semantics, &values),
                "{name} {values:x?}"
            );
        }
        count += 1;
    });
    assert!(count > 400, "{count}");
}

#[test]
#[ignore = "needs z3 or cvc5"]
fn solvers_compute_each_operator_as_we_do() {
    let (solvers, mut source) =
        (Solvers::find(std::time::Duration::from_secs(60)), sample::ValueGenerator::new(1, vec![0]));
    each_operator(|name, obligation, semantics| {
        let lowered = obligation.lowered(semantics);
        let Some(&(result, _)) = lowered.goals.first() else { return };
        // Only an operator that is still there after lowering has an encoding to test.
        if !matches!((&lowered.gates[result].kind, &obligation.gates[obligation.goals[0].0].kind),
            (circuit::GateKind::Apply(new, _), circuit::GateKind::Apply(old, _)) if new == old)
        {
            return;
        }
        let Some(mut query) = smt::query(&lowered, false) else { return };
        let open = query.text.clone();
        for _ in 0..6 {
            let values = source.draw_all(&obligation.variables);
            let given = query.variables.iter().map(|&index| {
                format!("(= v{index} (_ bv{} {})) ", values[index], obligation.variables[index].width)
            });
            let expected =
                format!("(_ bv{} {})", value(obligation, semantics, &values), lowered.gates[result].width);
            let conditions = format!("(and {} (distinct g{result} {expected})", given.collect::<String>());
            query.text = open.replace("(and true true", &conditions);
            assert_eq!(solvers.ask(&query, solver::Patience::Full), Answer::Unsat, "{name} {values:x?}");
        }
    });
}

/// The matcher and the analyses rely on these traits, and no rule states them.
#[test]
fn operators_are_as_commutative_and_quiet_as_they_say() {
    let (tables, mut source, mut count) = (&TABLES[0], sample::ValueGenerator::new(1, vec![0]), 0);
    let (operators, semantics) = (&tables.operators, Semantics::new(tables));
    for (op, open) in
        operators.names().filter_map(|name| operators.named(name)).flat_map(|op| [(op, 32), (op, 64)])
    {
        let width_of = |sort: Sort| if let Sort::Fixed(width @ 1..) = sort { width } else { open };
        let variables: Vec<_> = operators[op]
            .operands
            .iter()
            .map(|&sort| Variable { width: width_of(sort), role: Role::Input })
            .collect();
        let (name, width) = (&operators[op].name, width_of(operators[op].result));
        for round in (0..200).filter(|_| operators.has(op, Traits::COMMUTATIVE.with(Traits::QUIET))) {
            let values = source.draw_all(&variables);
            let mut args: Vec<_> = values.into_iter().zip(variables.iter().map(|it| it.width)).collect();
            let Some(result) = semantics.evaluate(op, width, &args, lang::Modes::known(round)) else {
                continue;
            };
            if let Some(format) = Format::of(width).filter(|_| operators.has(op, Traits::QUIET)) {
                assert!(!format.is_nan(result) || result & format.quiet_bit() != 0, "{name} {args:x?}");
            }
            if operators.has(op, Traits::COMMUTATIVE) {
                args.swap(0, 1);
                assert_eq!(
                    semantics.evaluate(op, width, &args, lang::Modes::known(round)),
                    Some(result),
                    "{name} {args:x?}"
                );
            }
            count += 1;
        }
    }
    assert!(count > 20_000, "{count}");
}
