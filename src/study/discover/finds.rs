//! Turns a sequence into the rule and the tiles that let the selector reach it.

use super::generalize::Find;
use super::search::{Found, Sequence};
use super::term::{Machine, Term, ones};
use super::vocabulary::Word;
use super::windows::{Input, Window, unit_cost};
use super::write::{in_words, sequence_in_words};
use crate::rules::lang::MAX_PATTERN_TERMS;
use crate::rules::term::Op;

/// An instruction on inputs and constants is a tile. Anything else is a rule, after a tile for each of its instructions
/// that the selector would not find by itself.
pub fn finds_of(
    window: &Window,
    (sequence, cost): &Found,
    machine: &Machine<'_>,
    words: &[Word],
) -> Vec<Find> {
    if let Some(tile) = as_tile(window, sequence, *cost, machine, words) {
        return vec![tile];
    }
    let width = window.term.width();
    let written = Window { term: machine.fold(&sequence.term(words, width)), ..window.clone() };
    let simplified = written
        .simplified(machine.tables)
        .filter(|term| *term != window.term && term.size() <= written.term.size());
    let template = simplified.unwrap_or(written.term);
    let missing = sequence.calls().into_iter().filter_map(|(word, operands)| {
        let constant = |operand: &Sequence| {
            if let Sequence::Given(Term::Constant(bits, _)) = operand { Some(*bits) } else { None }
        };
        missing_tile(word, &Vec::from_iter(operands.iter().map(constant)), machine, words)
    });
    let identity = identity(window, sequence, machine, words);
    let rule = Find {
        window: window.clone(),
        tile: None,
        parts: vec![template],
        whole: Term::Input(0, width),
        cost: *cost,
        identity,
    };
    missing.chain([rule]).collect()
}

/// The tiles for terms that nothing covers, though an instruction with a constant operand computes them.
pub fn tiles_for_gaps(machine: &Machine<'_>, words: &[Word]) -> Vec<Find> {
    // No special case of any operator.
    const ORDINARY: u64 = 13;
    let of_word = |(position, word): (usize, &Word)| {
        let count = word.operands.len();
        let constants = (0..count)
            .map(move |at| Vec::from_iter((0..count).map(|other| (other == at).then_some(ORDINARY))));
        constants.filter_map(move |constants| missing_tile(position, &constants, machine, words))
    };
    let finds = words.iter().enumerate().flat_map(of_word);
    finds.filter(|find| find.window.price(machine.tables) == super::price::UNSELECTABLE).collect()
}

/// The same value as `term`, with the operands of a sum or a like chain grouped otherwise.
pub fn regroupings(term: &Term) -> Vec<Term> {
    const ASSOCIATIVE: [Op; 9] =
        [Op::ADD, Op::MUL, Op::AND, Op::OR, Op::XOR, Op::SMIN, Op::SMAX, Op::UMIN, Op::UMAX];
    let Term::Apply(op, width, operands) = term else { return Vec::new() };
    let pair = |a: &Term, b: &Term| Term::Apply(*op, *width, vec![a.clone(), b.clone()]);
    match &operands[..] {
        [Term::Apply(own, _, inner), last] | [last, Term::Apply(own, _, inner)]
            if own == op && ASSOCIATIVE.contains(op) =>
        {
            vec![pair(&pair(&inner[0], last), &inner[1]), pair(&pair(&inner[1], last), &inner[0])]
        }
        [Term::Apply(test @ (Op::EQ | Op::NE), _, compared), yes, no] if *op == Op::SELECT => {
            let opposite = Term::Apply(if *test == Op::EQ { Op::NE } else { Op::EQ }, 1, compared.clone());
            vec![Term::Apply(Op::SELECT, *width, vec![opposite, no.clone(), yes.clone()])]
        }
        _ => Vec::new(),
    }
}

fn identity(window: &Window, sequence: &Sequence, machine: &Machine<'_>, words: &[Word]) -> String {
    format!(
        "{} = {}",
        in_words(&window.term, machine.tables),
        sequence_in_words(sequence, words, machine.tables)
    )
}

fn as_tile(
    window: &Window,
    sequence: &Sequence,
    cost: u32,
    machine: &Machine<'_>,
    words: &[Word],
) -> Option<Find> {
    let Sequence::Call(word, operands) = sequence else { return None };
    let plain = |operand: &Sequence| match operand {
        Sequence::Given(term @ (Term::Input(..) | Term::Constant(..))) => Some(term.clone()),
        Sequence::Given(term @ Term::Apply(Op::ANYEXT, _, narrow))
            if matches!(narrow[..], [Term::Input(..)]) =>
        {
            Some(term.clone())
        }
        _ => None,
    };
    let parts: Vec<Term> = operands.iter().map(plain).collect::<Option<_>>()?;
    let numbered =
        parts.iter().enumerate().map(|(index, part)| Sequence::Given(Term::Input(index, part.width())));
    let whole = Sequence::Call(*word, numbered.collect()).term(words, window.term.width());
    Some(Find {
        window: window.clone(),
        tile: Some(*word),
        parts,
        whole,
        cost,
        identity: identity(window, sequence, machine, words),
    })
}

/// The tile for an instruction with these `constants`, if its term costs more than it without one.
fn missing_tile(
    position: usize,
    constants: &[Option<u64>],
    machine: &Machine<'_>,
    words: &[Word],
) -> Option<Find> {
    let (word, tables, mut inputs, mut operands) = (&words[position], machine.tables, Vec::new(), Vec::new());
    for (operand, constant) in word.operands.iter().zip(constants) {
        let width = operand.width;
        operands.push(Sequence::Given(match constant {
            Some(bits) => Term::Constant(bits & ones(width), width),
            None => {
                let location = *operand.locations.first()?;
                inputs.push(Input {
                    width,
                    location,
                    is_uniform: tables[location].uniform,
                    zeros: 0,
                    sign_bits: 1,
                });
                Term::Input(inputs.len() - 1, width)
            }
        }));
    }
    let sequence = Sequence::Call(position, operands);
    let written = Window {
        term: sequence.term(words, word.width()),
        inputs,
        location: word.location,
        modes: machine.modes.on,
    };
    let window = Window { term: written.simplified(tables)?, ..written };
    let reads =
        |index: usize| window.term.parts().any(|part| matches!(part, Term::Input(own, _) if *own == index));
    let is_pattern = matches!(window.term, Term::Apply(..)) && window.term.size() <= MAX_PATTERN_TERMS;
    let is_missing = is_pattern
        && (0..window.inputs.len()).all(reads)
        && window.price(tables) > word.cost + unit_cost(tables) / 2;
    as_tile(&window, &sequence, word.cost, machine, words).filter(|_| is_missing)
}
