//! Lists the ways to put each value in each location, and joins the blocks' lists into one cover problem.
//!
//! Each candidate is legal by itself: operand locations, source modifiers and limits such as a constant
//! bus are settled here, so the extractor knows nothing of any target.

mod blame;
mod block;
mod booleans;
mod link;
mod operands;

use std::ops::Range;

use crate::rules::lang::{Holder, LocationId};
use crate::rules::term::Id;
use crate::select::egraph::Snapshot;

pub use blame::blame;
pub use block::tile_block;
pub use link::Linked;

/// The candidates of one block.
#[derive(Debug, Default)]
pub struct BlockTiling {
    pub graph: Snapshot,
    pub slots: Vec<SlotKey>,
    pub candidates: Vec<Candidate>,
    args: Vec<Arg>,
    /// By class: whether a root or a candidate needs it.
    is_demanded: Vec<bool>,
    /// By class, then location.
    slot_numbers: Vec<u32>,
    location_count: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SlotKey {
    pub class: Id,
    /// `None` for the tuple of all results of one instruction, the first of which is `class`.
    pub location: Option<LocationId>,
}

#[derive(Clone, Debug)]
pub struct Candidate {
    /// An index into [`BlockTiling::slots`].
    pub slot: u32,
    pub cost: u32,
    pub recipe: Recipe,
    /// Operators covered.
    pub size: u8,
    args: Range<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recipe {
    /// An index into [`crate::rules::lang::Tables::tiles`].
    Tile(u32),
    /// This result of the tuple that is its argument.
    Result(u8),
    /// A phi or a fixed instruction of this block defines this value of the function.
    Given(Id),
    /// Another block defines this value of the function.
    LiveIn(Id),
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Arg {
    pub holder: Holder,
    /// An index into [`crate::rules::lang::Tables::forms`].
    pub form: u16,
    /// A slot of the block if the holder is a location, and otherwise a class.
    pub source: u32,
}

const NO_SLOT: u32 = u32::MAX;

impl Arg {
    pub fn slot(&self) -> Option<u32> {
        matches!(self.holder, Holder::Location(_)).then_some(self.source)
    }

    pub fn class(&self) -> Id {
        Id::from(self.source as usize)
    }
}

impl BlockTiling {
    pub fn args(&self, candidate: &Candidate) -> &[Arg] {
        &self.args[candidate.args.start as usize..candidate.args.end as usize]
    }

    pub fn slot_at(&self, class: Id, location: LocationId) -> Option<u32> {
        let number =
            self.slot_numbers.get(usize::from(class) * self.location_count + usize::from(location.0));
        number.copied().filter(|&number| number != NO_SLOT)
    }

    /// The slot of one of the function's values.
    pub fn slot_of(&self, value: Id, location: LocationId) -> Option<u32> {
        self.slot_at(self.graph.class_of(value)?, location)
    }
}
