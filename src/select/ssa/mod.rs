//! A function between import and the e-graphs: SSA over [`Node`]s, with its effects in order.
//!
//! The passes here need the whole control-flow graph. They make divergence explicit, so that afterwards each block can
//! be selected by itself, without asking which lanes were active where an operand was defined.

mod builder;
mod cfg;
mod dead_code;
mod decisions;
mod divergence;
mod dominators;
mod fixed;
mod hoisting;
mod lane_mask;
mod print;
mod ranges;
mod uniformity;
mod used_loads;
mod validate;

use crate::machine::{OwnedInstr, OwnedOperand};
use rustc_hash::FxHashMap;

use crate::index::index_type;
use crate::machine::MemoryOperand;
use crate::rules::lang::{LocationId, Modes};
use crate::rules::rewrite::Firing;
use crate::rules::term::{Facts, Flags, Graph, Node};

pub use builder::FunctionBuilder;
pub use cfg::{Cfg, Defect};
pub use dead_code::remove_dead_code;
pub use decisions::{Sides, record_decisions, with_decided};
pub use divergence::lower_divergence;
pub use dominators::Dominators;
pub use fixed::{Behaviour, Fixed, held_in};
pub use hoisting::hoist_uniform_floats;
pub use uniformity::find_uniform_values;
pub use used_loads::mark_wholly_used_loads;

index_type! {
    /// A block, by its position in the input.
    BlockId
}

index_type! {
    /// An SSA value, by its position in [`Function::values`].
    ValueId
}

#[derive(Debug, Default)]
pub struct Function<'a> {
    pub values: Vec<Value>,
    pub blocks: Vec<Block>,
    /// The memory operand of each access, by its [`crate::rules::term::Access::time`].
    pub accesses: FxHashMap<u32, MemoryOperand<'a>>,
    /// The operand for each symbol leaf, by its payload: a global, a stack object or a block.
    pub symbols: Vec<OwnedOperand>,
    pub modes: Modes,
    /// The rules that import applied, if they are being recorded.
    pub history: Option<Vec<Firing<ValueId>>>,
}

#[derive(Clone, Debug)]
pub struct Value {
    pub node: Node<ValueId>,
    pub facts: Facts,
    pub flags: Flags,
    /// `None` for a constant or another leaf that any block can make for itself.
    pub block: Option<BlockId>,
    /// The line of the input that it came from.
    pub line: u32,
    /// See [`crate::rules::term::Traits::WAVE`].
    pub belongs_to_wave: bool,
}

/// Only the steps in `entry` and `exit` may change which lanes are active.
#[derive(Debug, Default)]
pub struct Block {
    pub phis: Vec<Phi>,
    pub entry: Vec<Step>,
    pub steps: Vec<Step>,
    pub exit: Vec<Step>,
    /// If lanes may part at the end of this block: where they meet again.
    pub rejoin: Option<BlockId>,
    pub sides: Sides,
    /// What the branches on the way here have shown of values of other blocks. It holds in the active lanes.
    pub decided: Vec<(ValueId, Facts)>,
    /// If fixed instructions start blocks of their own inside this one: the number of the last.
    pub last_part: Option<u32>,
    pub notes: Vec<Note>,
    /// Neighbouring elements of a vector that one instruction might compute together. They may be dead.
    pub pairs: Vec<[ValueId; 2]>,
}

/// A line of debug information.
#[derive(Debug)]
pub struct Note {
    pub line: u32,
    /// The source variable, such as `!8`. A later note on the same variable outdates this one.
    pub variable: String,
    /// With a placeholder for each of `values`.
    pub instr: OwnedInstr,
    /// The parts of each register that it names. They may be dead.
    pub values: Vec<Vec<ValueId>>,
}

#[derive(Debug)]
pub struct Phi {
    pub value: ValueId,
    pub inputs: Vec<(BlockId, ValueId)>,
    /// If the phi is uniform, it must be in a scalar register: in a vector one, lanes that came by a path with no
    /// value would read garbage.
    pub needs_uniform_location: bool,
}

#[derive(Debug)]
pub enum Step {
    /// Where the input computed this value. The order is only a hint.
    Compute(ValueId),
    /// Where the loads with this [`crate::rules::term::Access::time`] happen.
    Access(u32),
    /// A value of no width, which must be computed here.
    Effect(ValueId),
    Fixed(Box<Fixed>),
}

impl Block {
    pub fn all_steps(&self) -> impl Iterator<Item = &Step> {
        self.entry.iter().chain(&self.steps).chain(&self.exit)
    }

    /// The values of the [`Step::Compute`]s.
    pub fn computed(&self) -> impl Iterator<Item = ValueId> {
        self.steps.iter().filter_map(|step| if let Step::Compute(value) = step { Some(*value) } else { None })
    }
}

impl Step {
    /// The line of the input that it came from.
    pub fn line(&self, function: &Function<'_>) -> Option<u32> {
        match self {
            Self::Compute(value) | Self::Effect(value) => Some(function[*value].line),
            Self::Access(time) => function.values.get(*time as usize).map(|access| access.line),
            Self::Fixed(fixed) => Some(fixed.line),
        }
    }

    /// The values that this step needs, and where.
    pub fn demands(&self) -> impl Iterator<Item = (ValueId, LocationId)> {
        let (effect, uses) = match self {
            Self::Effect(value) => (Some((*value, LocationId::EFFECT)), &[][..]),
            Self::Fixed(fixed) => (None, &fixed.uses[..]),
            Self::Compute(_) | Self::Access(_) => (None, &[][..]),
        };
        effect.into_iter().chain(uses.iter().copied())
    }
}

impl Function<'_> {
    pub fn block_ids(&self) -> impl Iterator<Item = BlockId> + use<> {
        (0..self.blocks.len()).map(BlockId::new)
    }
}

impl std::ops::Index<ValueId> for Function<'_> {
    type Output = Value;

    fn index(&self, value: ValueId) -> &Value {
        &self.values[value.index()]
    }
}

impl std::ops::IndexMut<ValueId> for Function<'_> {
    fn index_mut(&mut self, value: ValueId) -> &mut Value {
        &mut self.values[value.index()]
    }
}

impl Graph<ValueId> for Function<'_> {
    fn nodes(&self, value: ValueId) -> &[Node<ValueId>] {
        std::slice::from_ref(&self[value].node)
    }

    fn facts(&self, value: ValueId) -> &Facts {
        &self[value].facts
    }
}
