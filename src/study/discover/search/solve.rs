//! Solves for an open operand: what it must be in each test, or which constant it is.

use super::values::TESTS;
use super::{Argument, Call, Goal, Search};
use crate::study::discover::term::ones;
use crate::study::discover::vocabulary::{Inversion, guesses};

const EACH_BYTE: u64 = 0x0101_0101_0101_0101;

impl Search<'_> {
    /// Tries each instruction on known values and constants.
    pub(super) fn by_one_instruction(&mut self, goal: &Goal, outer: Option<&Call>) {
        for word in self.words_for(goal) {
            if !self.has_time() {
                return;
            }
            let calls = self.calls(word, self.allowance(outer), |_| vec![Argument::Open]);
            self.work += calls.len() as u64;
            for call in calls.into_iter().filter(Call::reads_a_value) {
                for solved in self.with_constants(goal, &call, outer.is_none()) {
                    if let Some(found) = self.finished(&solved, None) {
                        self.offer(found, outer);
                    }
                }
            }
        }
    }

    /// Ways to put constants in the open operands of `call` so that it gives `goal`.
    fn with_constants(&mut self, goal: &Goal, call: &Call, is_thorough: bool) -> Vec<Call> {
        let open = call.open_positions();
        let Some(&first) = open.first() else {
            return Vec::from_iter(
                (0..TESTS).all(|test| self.gives(goal, call, test, 0)).then(|| call.clone()),
            );
        };
        let operand = &self.words[call.word].operands[first];
        let (inversion, width) = (operand.inversion, operand.width);
        let mut constants = self.constants[&width].clone();
        if open.len() > 1 {
            constants.truncate(if is_thorough { constants.len() } else { super::NEAR_CONSTANTS });
            let partly = constants.into_iter().map(|bits| call.with_constant(first, bits));
            return partly.flat_map(|call| self.with_constants(goal, &call, false)).collect();
        }
        match inversion {
            Inversion::Unique | Inversion::Partial => constants = self.deduced_constants(goal, call, first),
            Inversion::ByByte => constants = Vec::from_iter(self.constant_by_bytes(goal, call, width)),
            // One operand may hold two numbers, such as the offset and the width of a field.
            Inversion::None if is_thorough && operand.locations.is_empty() => {
                let small = Vec::from_iter(constants.iter().copied().filter(|&bits| bits <= width.into()));
                constants.extend(
                    small.iter().flat_map(|low| small.iter().map(move |high| low | high << (width / 2))),
                );
            }
            Inversion::None => {}
        }
        constants.retain(|&bits| (0..TESTS).all(|test| self.gives(goal, call, test, bits)));
        constants.into_iter().take(2).map(|bits| call.with_constant(first, bits)).collect()
    }

    /// A value of the open operand that gives `goal` in `test`, and which of its bits matter.
    fn deduce_in_test(&mut self, goal: &Goal, call: &Call, open: usize, test: usize) -> Option<(u64, u64)> {
        let (bits, operand) = (self.guess(goal, call, open, test)?, &self.words[call.word].operands[open]);
        let width = operand.width;
        if operand.inversion == Inversion::Unique && goal.care[test] == ones(self.words[call.word].width()) {
            return Some((bits, ones(width)));
        }
        let matters = |bit: &u64| !self.gives(goal, call, test, bits ^ bit);
        let care: u64 = (0..width).map(|bit| 1 << bit).filter(matters).sum();
        Some((bits & care, care))
    }

    fn guess(&mut self, goal: &Goal, call: &Call, open: usize, test: usize) -> Option<u64> {
        let (at_zero, width) = (self.evaluate(call, test, 0)?, self.words[call.word].operands[open].width);
        let guesses = guesses(goal.bits[test], at_zero).map(|guess| guess & ones(width));
        guesses.into_iter().find(|&guess| self.gives(goal, call, test, guess))
    }

    /// The goal for the open operand of `call`, if some value gives `goal` in each test.
    pub(super) fn deduce(&mut self, goal: &Goal, call: &Call, open: usize) -> Option<Goal> {
        if !self.has_time() || !(0..TESTS).all(|test| self.guess(goal, call, open, test).is_some()) {
            return None;
        }
        let operand = &self.words[call.word].operands[open];
        let (width, must_be_uniform) = (operand.width, operand.must_be_uniform);
        let mut subgoal = Goal { width, must_be_uniform, bits: [0; TESTS], care: [0; TESTS] };
        for test in 0..TESTS {
            (subgoal.bits[test], subgoal.care[test]) = self.deduce_in_test(goal, call, open, test)?;
        }
        Some(subgoal)
    }

    /// The constant that all tests agree on, with its free bits clear, and with them set.
    fn deduced_constants(&mut self, goal: &Goal, call: &Call, open: usize) -> Vec<u64> {
        let mut agree = || {
            (0..TESTS / 4).try_for_each(|test| self.guess(goal, call, open, test).map(drop))?;
            (0..TESTS).try_fold((0, 0), |(known_bits, known), test| {
                let (bits, care) = self.deduce_in_test(goal, call, open, test)?;
                ((bits ^ known_bits) & care & known == 0).then_some((known_bits | bits, known | care))
            })
        };
        let agreed = agree();
        let all = ones(self.words[call.word].operands[open].width);
        agreed.map_or(Vec::new(), |(bits, known)| vec![bits, bits | all & !known])
    }

    fn constant_by_bytes(&mut self, goal: &Goal, call: &Call, width: u16) -> Option<u64> {
        let (mut constant, mut missing) = (0, ones(width));
        // Selectors are small numbers.
        for byte in (0..16).chain([0xff]) {
            let mut fitting = missing;
            for test in 0..TESTS {
                let wrong =
                    (self.evaluate(call, test, byte * EACH_BYTE)? ^ goal.bits[test]) & goal.care[test];
                fitting &=
                    !(0..64).step_by(8).map(|at| 0xff << at).filter(|place| wrong & place != 0).sum::<u64>();
                if fitting == 0 {
                    break;
                }
            }
            (constant, missing) = (constant | (byte * EACH_BYTE) & fitting, missing & !fitting);
        }
        (missing == 0).then_some(constant)
    }
}
