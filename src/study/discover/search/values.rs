//! The values that a search starts from, each as its results on a few tests.

use fastrand::Rng;

use super::Sequence;
use crate::rules::term::{Op, Width, sign_extend};
use crate::study::discover::samples::{conforming, draw_inputs};
use crate::study::discover::term::{MAX_WIDTH, Machine, Term, ones};
use crate::study::discover::windows::Window;
use crate::verify::semantics::Format;

/// Candidates are compared on this many tests, and those that pass are confirmed on all.
pub const TESTS: usize = 16;
const ALL_TESTS: usize = 1500;
const MAX_CONSTANTS: usize = 28;

/// A number for each test.
pub type Column = [u64; TESTS];

#[derive(Clone)]
pub struct Value {
    pub width: Width,
    pub column: Column,
    pub cost: u32,
    pub is_uniform: bool,
    pub sequence: Sequence,
}

/// The inputs of a test, and the result that they must give.
pub struct Test {
    pub inputs: Vec<u64>,
    pub result: u64,
}

/// The first [`TESTS`] are plain noise, which tells most values apart, and then make each condition go both ways.
pub fn draw_tests(window: &Window, machine: &Machine<'_>) -> Option<Vec<Test>> {
    let (mut random, mut program) = (Rng::with_seed(1), machine.compile(&window.term)?);
    let hints = Vec::from_iter(window.term.constants().into_iter().map(|(bits, _)| bits));
    let draw = |number: usize| {
        let inputs = match number < TESTS / 4 {
            true => window.inputs.iter().map(|input| conforming(random.u64(..), input)).collect(),
            false => draw_inputs(&mut random, &window.inputs, &hints),
        };
        Some(Test { result: program.run(machine, &inputs)?, inputs })
    };
    let mut tests = Vec::from_iter((0..ALL_TESTS).filter_map(draw));
    let conditions =
        window.term.parts().filter(|part| part.width() == 1).flat_map(|part| [(part, 0), (part, 1)]);
    for (place, (condition, outcome)) in (TESTS / 2..TESTS).zip(conditions.cycle()) {
        let mut program = machine.compile(condition)?;
        let found =
            tests.iter().skip(place).position(|test| program.run(machine, &test.inputs) == Some(outcome));
        if let Some(distance) = found {
            tests.swap(place, place + distance);
        }
    }
    (tests.len() >= TESTS).then_some(tests)
}

/// The inputs, what an instruction can read of them at little cost, and the inner terms of the window.
pub fn known_values(window: &Window, machine: &Machine<'_>, tests: &[Test]) -> Vec<Value> {
    let (tables, mut terms) = (machine.tables, Vec::new());
    for (index, input) in window.inputs.iter().enumerate() {
        terms.push((Term::Input(index, input.width), 0));
    }
    for (index, input) in window.inputs.iter().enumerate() {
        let (term, width) = (Term::Input(index, input.width), input.width);
        let has_halves = width == 64 || width == 32 && window.term.parts().any(|part| part.width() == 16);
        if has_halves {
            terms.extend(
                [0, width / 2].map(|offset| (term.clone().extract(offset, width / 2), u32::from(offset > 0))),
            );
        }
        if width == 16 && tables.layout.word > width {
            terms.push((Term::Apply(Op::ANYEXT, tables.layout.word, vec![term.clone()]), 0));
        }
        if machine.has_floats(&window.term) && Format::of(width).is_some() {
            terms.extend([Op::FNEG, Op::FABS].map(|op| (Term::Apply(op, width, vec![term.clone()]), 1)));
        }
    }
    let is_uniform = |term: &Term| {
        term.parts().all(|part| !matches!(part, Term::Input(at, _) if !window.inputs[*at].is_uniform))
    };
    for part in window.term.parts().skip(1).filter(|part| matches!(part, Term::Apply(_, ..=MAX_WIDTH, _))) {
        let locations =
            tables.location_ids().filter(|&id| tables[id].can_hold(part.width(), is_uniform(part)));
        let price = |location| Window { term: part.clone(), location, ..window.clone() }.price(tables);
        terms.extend(locations.map(price).min().map(|cost| (part.clone(), cost)));
    }

    let mut values: Vec<Value> = Vec::new();
    for (term, cost) in terms {
        let Some(mut program) = machine.compile(&term) else { continue };
        let column = std::array::from_fn(|test| program.run(machine, &tests[test].inputs).unwrap_or(0));
        if !values.iter().any(|known| (known.width, known.column) == (term.width(), column)) {
            let (width, is_uniform) = (term.width(), is_uniform(&term));
            values.push(Value { width, column, cost, is_uniform, sequence: Sequence::Given(term) });
        }
    }
    values
}

/// Constants of `width` that are worth trying, the likeliest first.
pub fn constants(window: &Window, has_floats: bool, width: Width) -> Vec<u64> {
    let own = window.term.constants();
    let own =
        Vec::from_iter(own.into_iter().map(|(bits, from)| (bits, sign_extend(bits.into(), from) as u64)));
    let floats = Format::of(width).filter(|_| has_floats).map(|format| [format.round(1.0), format.sign()]);
    let mut all = vec![0, 1, u64::MAX];
    all.extend(own.iter().map(|&(bits, _)| bits));
    all.extend(floats.into_iter().flatten().map(|bits| bits as u64));
    all.push(u64::from(width) - 1);
    for &(bits, signed) in &own {
        match bits < 64 {
            true => all.extend([1 << bits, (1 << bits) - 1, u64::from(width).wrapping_sub(bits)]),
            false => all.extend([signed, bits >> 32]),
        }
        all.extend([bits.count_ones().into(), bits.trailing_zeros().into(), !signed, signed.wrapping_neg()]);
    }
    for (position, &(a, _)) in own.iter().enumerate() {
        all.extend(
            own[..position].iter().flat_map(|&(b, _)| [a | b, a ^ b, a.wrapping_add(b), a.abs_diff(b)]),
        );
    }
    all.extend(own.iter().flat_map(|&(_, signed)| [signed.wrapping_add(1), signed.wrapping_sub(1)]));
    all.extend([8, 16, 24, 1 << (width - 1), ones(width - 1), ones(width / 2)]);
    let mut distinct = Vec::new();
    for bits in all.into_iter().map(|bits| bits & ones(width)) {
        distinct.extend((!distinct.contains(&bits) && distinct.len() < MAX_CONSTANTS).then_some(bits));
    }
    distinct
}
