//! Tiling: lists the ways to compute each e-class in each location, block by block, and links those lists
//! into one cover problem.
//!
//! Each candidate is legal by itself. Operand locations, source modifiers and limits such as the constant bus
//! are all decided here, so extraction needs to know nothing of the target.

mod block;
mod cost;
mod greedy;
mod link;
mod operands;
mod print;
#[cfg(test)]
mod tests;
mod unselectable;
mod validate;

use crate::select::ssa::ValueId;
use std::ops::Range;

use crate::rules::lang::{Holder, LocationId};
use crate::rules::term::ClassId;
use crate::select::egraph::Snapshot;

pub use block::tile_block;
pub use cost::{FREE_COST, block_weight};
pub use link::LinkedProblem;
pub use unselectable::first_unselectable;

/// The slots and candidates of one block. Here a slot is a plain index into `slots`; [`LinkedProblem`] numbers them
/// across the function.
#[derive(Debug, Default)]
pub struct BlockTiling {
    pub graph: Snapshot,
    pub slots: Vec<SlotKey>,
    pub candidates: Vec<BlockCandidate>,
    /// The arguments of all candidates, each of which has a range of them.
    args: Vec<Arg>,
    /// By class: whether a root or a candidate needs it.
    is_demanded: Vec<bool>,
    /// By class, then location: the slot, or [`NO_SLOT`].
    slot_numbers: Vec<u32>,
    location_count: usize,
}

/// What a slot holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SlotKey {
    pub class: ClassId,
    /// `None` for a *tuple*: all results of one instruction, such as a sum and its carry. `class` is the
    /// first.
    pub location: Option<LocationId>,
}

/// One way to fill a slot of a block.
#[derive(Clone, Debug)]
pub struct BlockCandidate {
    /// An index into [`BlockTiling::slots`].
    pub slot: u32,
    /// Not yet weighted by the loops around the block.
    pub cost: u32,
    pub recipe: Recipe,
    /// How many operators its pattern covers.
    pub size: u8,
    args: Range<u32>,
}

/// How a candidate gets its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recipe {
    /// By a tile or a copy: an index into [`crate::rules::lang::Tables::tiles`].
    Tile(u32),
    /// As this result of the tuple that is its only argument.
    Result(u8),
    /// A phi or a fixed instruction of this block defines this SSA value.
    Given(ValueId),
    /// Another block defines this SSA value.
    LiveIn(ValueId),
}

/// One operand of a candidate: where it is held, and with which source modifier.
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
    /// Returns the slot that it reads, if it is held in a location.
    pub fn slot(&self) -> Option<u32> {
        matches!(self.holder, Holder::Location(_)).then_some(self.source)
    }

    /// Returns the class of an immediate, a symbol or an access. For a location, use [`Self::slot`].
    pub fn class(&self) -> ClassId {
        ClassId::from(self.source as usize)
    }
}

impl BlockTiling {
    pub fn args(&self, candidate: &BlockCandidate) -> &[Arg] {
        &self.args[candidate.args.start as usize..candidate.args.end as usize]
    }

    /// Returns the slot of `class` in `location`, if any candidate fills or reads it.
    pub fn slot_at(&self, class: ClassId, location: LocationId) -> Option<u32> {
        let number =
            self.slot_numbers.get(usize::from(class) * self.location_count + usize::from(location.0));
        number.copied().filter(|&number| number != NO_SLOT)
    }

    /// Like [`Self::slot_at`], for an SSA value.
    pub fn slot_of(&self, value: ValueId, location: LocationId) -> Option<u32> {
        self.slot_at(self.graph.class_of(value)?, location)
    }
}
