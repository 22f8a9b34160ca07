//! The floats that selected code computed, from which the interpreter learns how it was contracted.

use rustc_hash::FxHashSet;

use crate::rules::term::{Width, mask};

#[derive(Debug, Default)]
pub struct FloatResults(FxHashSet<(u32, Width, u64)>);

impl FloatResults {
    /// The sign is left out, since a negation may move into an instruction or out of it.
    fn key(item: u32, bits: u128, width: Width) -> (u32, Width, u64) {
        (item, width, (bits & mask(width - 1)) as u64)
    }

    pub fn insert(&mut self, item: u32, bits: u128, width: Width) {
        self.0.insert(Self::key(item, bits, width));
    }

    /// Whether some instruction gave the work item this float, or its negation.
    pub fn contains(&self, item: u32, bits: u128, width: Width) -> bool {
        self.0.contains(&Self::key(item, bits, width))
    }
}
