//! The physical registers of a wave, where a function starts and where it returns.

use std::collections::BTreeMap;

use super::{named_noise, noise};

/// 32 bits of one lane.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegisterWord {
    pub bits: u32,
    /// The bits that LLVM leaves open. Only the interpreter sets any.
    pub unknown: u32,
}

/// Registers by their MIR names without the `$`, one name a word, such as `sgpr4`.
#[derive(Clone, Debug, Default)]
pub struct Registers {
    /// Each has one word for the whole wave, or one for each lane.
    pub words: BTreeMap<String, Vec<RegisterWord>>,
    /// Seeds the garbage in the registers that are not set.
    pub seed: u64,
    /// In what a simulator returns: the line that last wrote each register, or 0, and the line that it ended on.
    pub lines: BTreeMap<String, u32>,
    pub end_line: u32,
}

impl Registers {
    /// The words of a register operand, lowest first: `$sgpr0_sgpr1` has two.
    pub fn parts(operand: &str) -> impl Iterator<Item = &str> {
        operand.trim_start_matches('$').split('_')
    }

    /// `lanes` holds one value for a scalar register, and one for each lane otherwise.
    pub fn set(&mut self, name: &str, lanes: impl IntoIterator<Item = u32>) {
        self.words.insert(
            name.to_owned(),
            lanes.into_iter().map(|bits| RegisterWord { bits, unknown: 0 }).collect(),
        );
    }

    /// Gives each word of a scalar register operand its part of `value`.
    pub fn set_scalar(&mut self, operand: &str, value: u64) {
        for (index, part) in Self::parts(operand).take(2).enumerate() {
            self.set(part, [(value >> (32 * index)) as u32]);
        }
    }

    /// `None` if the register was not set.
    pub fn word(&self, name: &str, lane: usize) -> Option<RegisterWord> {
        let words = self.words.get(name)?;
        words.get(if words.len() == 1 { 0 } else { lane }).copied()
    }

    /// Garbage if the register was not set; ask for lane 0 of a scalar register.
    pub fn get(&self, name: &str, lane: usize) -> u32 {
        let garbage = || noise(named_noise(self.seed, name), lane as u64) as u32;
        self.word(name, lane).map_or_else(garbage, |word| word.bits)
    }
}
