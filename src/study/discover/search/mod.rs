//! Searches for a cheaper sequence of up to three instructions.
//!
//! It works back from the result. For a last instruction with one operand left open, the tests say what that operand
//! must be, bit by bit. That is a new *goal*: for a constant, for a value in the *bank* of all that one instruction
//! makes of the inputs, or for one more instruction.

mod solve;
mod values;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::samples::{agrees, float_format};
use super::term::{Machine, Term, ones};
use super::vocabulary::{Inversion, Word};
use super::windows::{Window, unit_cost};
use crate::rules::term::Width;
use crate::verify::semantics::Format;
use values::{Column, TESTS, Test, Value};

const MAX_INSTRUCTIONS: usize = 3;
/// How many of the likeliest constants stand beside an open operand, and in the bank.
const NEAR_CONSTANTS: usize = 8;
/// Looking at this many values of the bank is one step of work.
const SCANS_PER_STEP: u64 = 16;

/// A sequence, and its cost.
pub type Found = (Sequence, u32);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Sequence {
    /// A term over the inputs, left to the rules that there are.
    Given(Term),
    /// A position in the vocabulary, and the operands. The result may be wider than is needed.
    Call(usize, Vec<Sequence>),
}

/// The bits that a value must have in each test, where `care` has a 1.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Goal {
    width: Width,
    must_be_uniform: bool,
    bits: Column,
    care: Column,
}

#[derive(Clone, Copy, PartialEq)]
enum Argument {
    /// A position in [`Search::values`].
    Value(usize),
    Constant(u64),
    Open,
}

/// An instruction and its operands.
#[derive(Clone)]
struct Call {
    word: usize,
    arguments: smallvec::SmallVec<[Argument; 3]>,
}

struct Search<'s> {
    machine: &'s Machine<'s>,
    words: Vec<Word>,
    /// The positions of the words that suit the window.
    usable: Vec<usize>,
    tests: Vec<Test>,
    /// The known values, and after them the bank.
    values: Vec<Value>,
    known: usize,
    /// The first test's result of each value, which is quicker to scan.
    firsts: Vec<u64>,
    constants: FxHashMap<Width, Vec<u64>>,
    unit_cost: u32,
    /// The window's, sorted.
    term: Term,
    floats: Option<Format>,
    /// A sequence must cost less.
    bound: u32,
    best: Option<Sequence>,
    /// Counts the operators that are evaluated.
    work: u64,
    limit: u64,
}

impl Sequence {
    /// Its term, cut to `width`.
    pub fn term(&self, words: &[Word], width: Width) -> Term {
        let term = match self {
            Self::Given(term) => term.clone(),
            Self::Call(word, operands) => {
                let typed = operands.iter().zip(&words[*word].operands);
                words[*word]
                    .meaning
                    .with_inputs(&Vec::from_iter(typed.map(|(given, it)| given.term(words, it.width))))
            }
        };
        if term.width() > width { term.extract(0, width) } else { term }
    }

    /// Itself and its operands, theirs first.
    pub fn calls(&self) -> Vec<(usize, &[Self])> {
        let Self::Call(word, operands) = self else { return Vec::new() };
        operands.iter().flat_map(Self::calls).chain([(*word, &operands[..])]).collect()
    }
}

/// The cheapest sequence found within `limit` steps of work that passes the tests, and saves half an instruction or more.
pub fn search(window: &Window, machine: &Machine<'_>, words: &[Word], limit: u64) -> Option<Found> {
    let (tables, tests) = (machine.tables, values::draw_tests(window, machine)?);
    let (has_floats, width) = (machine.has_floats(&window.term), window.term.width());
    let must_be_uniform = tables[window.location].uniform;
    let has_uniform_input = window.inputs.iter().any(|input| input.is_uniform);
    let suits = |word: &Word| {
        (has_floats || !word.has_floats) && if word.is_uniform { has_uniform_input } else { !must_be_uniform }
    };
    let widths = words.iter().flat_map(|word| &word.operands).map(|operand| operand.width);
    let known = values::known_values(window, machine, &tests);
    let bits: Column = std::array::from_fn(|test| tests[test].result);
    let floats = float_format(&window.term, machine);
    let is_nan = |bits: u64| floats.is_some_and(|format| format.is_nan(bits.into()));
    let care = bits.map(|bits| if is_nan(bits) { 0 } else { ones(width) });
    let mut search = Search {
        machine,
        words: words.to_vec(),
        usable: (0..words.len()).filter(|&word| suits(&words[word])).collect(),
        tests,
        known: known.len(),
        firsts: known.iter().map(|value| value.column[0]).collect(),
        values: known,
        constants: FxHashSet::from_iter(widths)
            .into_iter()
            .map(|width| (width, values::constants(window, has_floats, width)))
            .collect(),
        unit_cost: unit_cost(tables),
        bound: window.price(tables).saturating_sub(unit_cost(tables) / 2),
        term: window.term.sorted(tables),
        floats,
        best: None,
        work: 0,
        limit,
    };
    search.run(&Goal { width, must_be_uniform, bits, care });
    search.best.map(|sequence| (sequence, search.bound))
}

impl Search<'_> {
    fn run(&mut self, goal: &Goal) {
        if goal.bits.iter().all(|&bits| bits == goal.bits[0]) {
            self.offer((Sequence::Given(Term::Constant(goal.bits[0], goal.width)), self.unit_cost), None);
        }
        self.among_values(goal, None);
        self.by_one_instruction(goal, None);
        if self.bound <= 2 * self.unit_cost {
            return;
        }
        self.fill_bank();
        let (mut subgoals, mut seen, mut uninvertible) = (Vec::new(), FxHashSet::default(), Vec::new());
        for (call, open) in self.open_calls(goal) {
            if !matches!(
                self.words[call.word].operands[open].inversion,
                Inversion::Unique | Inversion::Partial
            ) {
                uninvertible.push((call, open));
            } else if let Some(subgoal) = self.deduce(goal, &call, open).filter(|subgoal| subgoal != goal)
                && seen.insert((subgoal.clone(), self.cost_of(&call)))
            {
                self.among_values(&subgoal, Some(&call));
                subgoals.push((subgoal, call));
            }
        }
        // Each of the two slow ways gets half of the work that is left.
        let limit = self.limit;
        self.limit -= limit.saturating_sub(self.work) / 2;
        subgoals.sort_by_cached_key(|(subgoal, _)| subgoal.varying_bits());
        subgoals.iter().for_each(|(subgoal, call)| self.by_one_instruction(subgoal, Some(call)));
        self.limit = limit;
        uninvertible.iter().for_each(|(call, open)| self.by_trying_the_bank(goal, call, *open));
    }

    fn has_time(&self) -> bool {
        self.work < self.limit
    }

    fn evaluate(&mut self, call: &Call, test: usize, open: u64) -> Option<u64> {
        let mut args = [0; 3];
        for (arg, argument) in args.iter_mut().zip(&call.arguments) {
            *arg = match *argument {
                Argument::Value(value) => self.values[value].column[test],
                Argument::Constant(bits) => bits,
                Argument::Open => open,
            };
        }
        let program = &mut self.words[call.word].program;
        self.work += program.length();
        program.run(self.machine, &args)
    }

    fn gives(&mut self, goal: &Goal, call: &Call, test: usize, open: u64) -> bool {
        self.evaluate(call, test, open).is_some_and(|bits| (bits ^ goal.bits[test]) & goal.care[test] == 0)
    }

    /// Without what its constants add.
    fn cost_of(&self, call: &Call) -> u32 {
        let of_operand = |argument: &Argument| {
            if let Argument::Value(value) = argument { self.values[*value].cost } else { 0 }
        };
        self.words[call.word].cost + call.arguments.iter().map(of_operand).sum::<u32>()
    }

    /// `call` as a sequence, with its whole cost. `open` stands in for the open operand.
    fn finished(&self, call: &Call, open: Option<&Found>) -> Option<Found> {
        let (mut cost, mut operands, mut literal) = (self.cost_of(call), Vec::new(), None);
        for (argument, operand) in call.arguments.iter().zip(&self.words[call.word].operands) {
            let (sequence, more) = match *argument {
                Argument::Value(value) => (self.values[value].sequence.clone(), 0),
                Argument::Constant(bits) => {
                    // An encoding has room for one constant that is not free. Another takes a move.
                    let immediate = operand.cost_as_immediate(bits, self.machine);
                    let immediate =
                        immediate.filter(|&cost| cost == 0 || *literal.get_or_insert(bits) == bits);
                    let moved = (!operand.locations.is_empty()).then_some(self.unit_cost);
                    (Sequence::Given(Term::Constant(bits, operand.width)), immediate.or(moved)?)
                }
                Argument::Open => open?.clone(),
            };
            operands.push(sequence);
            cost += more;
        }
        Some((Sequence::Call(call.word, operands), cost))
    }

    /// Keeps `found`, inside `outer` if there is one, if that is the cheapest so far and passes all tests.
    fn offer(&mut self, found: Found, outer: Option<&Call>) {
        let whole = outer.map_or(Some(found.clone()), |outer| self.finished(outer, Some(&found)));
        let Some((sequence, cost)) =
            whole.filter(|(it, cost)| *cost < self.bound && it.calls().len() <= MAX_INSTRUCTIONS)
        else {
            return;
        };
        // The selector has seen the window's own term, and knows better what it costs.
        let term = sequence.term(&self.words, self.term.width());
        let is_new = term.sorted(self.machine.tables) != self.term;
        let Some(mut program) = self.machine.compile(&term).filter(|_| is_new) else { return };
        let failure = self.tests[TESTS..]
            .iter()
            .position(|test| !agrees(program.run(self.machine, &test.inputs), test.result, self.floats));
        self.work += program.length() * (failure.unwrap_or(self.tests.len()) as u64 + 50);
        match failure {
            // The next wrong candidate is likely to fail on it too.
            Some(distance) => self.tests[TESTS..=TESTS + distance].rotate_right(1),
            None => (self.best, self.bound) = (Some(sequence), cost),
        }
    }

    /// What the value for the open operand of `outer` must cost less than.
    fn allowance(&self, outer: Option<&Call>) -> u32 {
        self.bound.saturating_sub(outer.map_or(0, |outer| self.cost_of(outer)))
    }

    fn among_values(&mut self, goal: &Goal, outer: Option<&Call>) {
        self.work += self.firsts.len() as u64 / SCANS_PER_STEP;
        let (allowance, first) = (self.allowance(outer), goal.bits[0] & goal.care[0]);
        let candidates =
            self.firsts.iter().zip(&self.values).filter(|(bits, _)| **bits & goal.care[0] == first);
        let fitting = candidates
            .map(|(_, value)| value)
            .filter(|value| value.cost < allowance && goal.is_met_by(value));
        let cheapest =
            fitting.min_by_key(|value| value.cost).map(|value| (value.sequence.clone(), value.cost));
        if let Some(found) = cheapest {
            self.offer(found, outer);
        }
    }

    /// The words that can give `goal`. A narrow value may be the low part of a word.
    fn words_for(&self, goal: &Goal) -> Vec<usize> {
        let fits = |word: &Word| {
            let is_wide_enough = word.width() == goal.width
                || (goal.width, word.width()) == (16, self.machine.tables.layout.word);
            is_wide_enough && (word.is_uniform || !goal.must_be_uniform)
        };
        self.usable.iter().copied().filter(|&word| fits(&self.words[word])).collect()
    }

    /// Each way to give `word` known values that cost less than `allowance` in all, and any of the `others`.
    fn calls(&self, word: usize, allowance: u32, others: impl Fn(usize) -> Vec<Argument>) -> Vec<Call> {
        let mut calls = vec![Call { word, arguments: smallvec::SmallVec::new() }];
        for (position, operand) in self.words[word].operands.iter().enumerate() {
            let fits = |&value: &usize| {
                let Value { width, is_uniform, .. } = self.values[value];
                width == operand.width
                    && !operand.locations.is_empty()
                    && (is_uniform || !operand.must_be_uniform)
            };
            let choices =
                Vec::from_iter((0..self.known).filter(fits).map(Argument::Value).chain(others(position)));
            let longer = calls.iter().flat_map(|call| {
                choices.iter().map(|&choice| Call {
                    word,
                    arguments: call.arguments.iter().copied().chain([choice]).collect(),
                })
            });
            calls = longer.filter(|call| self.cost_of(call) < allowance).collect();
        }
        calls
    }

    fn near_constants(&self, word: usize, position: usize) -> Vec<Argument> {
        let constants = &self.constants[&self.words[word].operands[position].width];
        constants.iter().take(NEAR_CONSTANTS).map(|&bits| Argument::Constant(bits)).collect()
    }

    /// The last instructions with one open operand, and its position.
    fn open_calls(&self, goal: &Goal) -> Vec<(Call, usize)> {
        let mut found = Vec::new();
        for word in self.words_for(goal) {
            let others =
                |position: usize| [self.near_constants(word, position), vec![Argument::Open]].concat();
            for call in self.calls(word, self.bound.saturating_sub(self.unit_cost), others) {
                if let [open] = call.open_positions()[..]
                    && !self.words[word].operands[open].locations.is_empty()
                {
                    found.push((call, open));
                }
            }
        }
        found
    }

    fn fill_bank(&mut self) {
        let mut seen = FxHashSet::from_iter(
            self.values.iter().map(|value| (value.width, value.is_uniform, value.column)),
        );
        for word in self.usable.clone() {
            let allowance = self.bound.saturating_sub(self.unit_cost);
            let calls = self.calls(word, allowance, |position| self.near_constants(word, position));
            // No instruction may spend the share of the others.
            let limit = (self.limit / 2).min(self.work + self.limit / 64);
            for call in calls.into_iter().filter(Call::reads_a_value) {
                if self.work > limit {
                    break;
                }
                let column: Column = std::array::from_fn(|test| self.evaluate(&call, test, 0).unwrap_or(0));
                let Word { is_uniform, .. } = self.words[word];
                let width = self.words[word].width();
                if column.iter().any(|&bits| bits != column[0])
                    && seen.insert((width, is_uniform, column))
                    && let Some((sequence, cost)) = self.finished(&call, None)
                {
                    self.firsts.push(column[0]);
                    self.values.push(Value { width, column, cost, is_uniform, sequence });
                }
            }
        }
    }

    fn by_trying_the_bank(&mut self, goal: &Goal, call: &Call, open: usize) {
        let (operand, mut allowance) =
            (self.words[call.word].operands[open].clone(), self.allowance(Some(call)));
        for index in self.known..self.values.len() {
            let Value { width, cost, is_uniform, .. } = self.values[index];
            if !self.has_time() {
                return;
            }
            if width == operand.width
                && cost < allowance
                && (is_uniform || !operand.must_be_uniform)
                && (0..TESTS).all(|test| self.gives(goal, call, test, self.values[index].column[test]))
            {
                self.offer((self.values[index].sequence.clone(), cost), Some(call));
                allowance = self.allowance(Some(call));
            }
        }
    }
}

impl Call {
    fn open_positions(&self) -> Vec<usize> {
        (0..self.arguments.len()).filter(|&position| self.arguments[position] == Argument::Open).collect()
    }

    fn reads_a_value(&self) -> bool {
        self.arguments.iter().any(|argument| matches!(argument, Argument::Value(_)))
    }

    /// With a constant for the open operand at `position`.
    fn with_constant(&self, position: usize, bits: u64) -> Self {
        let mut call = self.clone();
        call.arguments[position] = Argument::Constant(bits);
        call
    }
}

impl Goal {
    fn is_met_by(&self, value: &Value) -> bool {
        value.width == self.width
            && (value.is_uniform || !self.must_be_uniform)
            && (0..TESTS).all(|test| (value.column[test] ^ self.bits[test]) & self.care[test] == 0)
    }

    /// The fewer there are, the more the last instruction has explained.
    fn varying_bits(&self) -> u32 {
        (1..TESTS)
            .map(|test| {
                ((self.bits[test] ^ self.bits[test - 1]) & self.care[test] & self.care[test - 1]).count_ones()
            })
            .sum()
    }
}
