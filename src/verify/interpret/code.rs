//! A function decoded into steps. They work on *temps*: scalar temporaries, one for each element of each register.

use crate::index::index_type;
use std::ops::Range;

use super::contraction::Contraction;
use super::promises::Promises;
use super::value::LaneValue;
use crate::rules::term::{Node, Op, Width};

index_type! {
    /// A temp: the place of one element of one value.
    TempId
}

#[derive(Debug, Default)]
pub struct DecodedFunction {
    /// In the order of the body.
    pub blocks: Vec<DecodedBlock>,
    /// The width of each temp, and its value if that is a constant.
    pub temps: Vec<(Width, Option<LaneValue>)>,
    pub has_inexact_steps: bool,
    pub may_contract: bool,
}

#[derive(Debug, Default)]
pub struct DecodedBlock {
    /// Each with its line.
    pub steps: Vec<(u32, Step)>,
    pub exit: Terminator,
    pub exit_line: u32,
}

#[derive(Debug)]
pub enum Step {
    Compute {
        result: TempId,
        node: Node<TempId>,
        promises: Promises,
        by_rule: Option<RuleResult>,
        contractions: Vec<Contraction>,
    },
    /// Reads other lanes, or gives each lane its own number.
    CrossLane {
        result: TempId,
        op: LaneOp,
        args: Vec<TempId>,
    },
    /// A value that the launch gives each work item, such as its id. The [`super::Dialect`] knows the keys.
    LaunchValue {
        result: TempId,
        key: &'static str,
    },
    ReadRegister {
        result: TempId,
        name: String,
        is_scalar: bool,
    },
    WriteRegister {
        name: String,
        value: TempId,
    },
    /// The parts are whole bytes, and follow each other in memory.
    Load {
        parts: Vec<TempId>,
        access: MemoryAccess,
    },
    Store {
        parts: Vec<TempId>,
        access: MemoryAccess,
    },
    /// Replaces what is in memory by `update`, which `steps` compute from `old`, one lane at a time.
    Atomic {
        old: TempId,
        steps: Vec<(u32, Step)>,
        update: TempId,
        access: MemoryAccess,
    },
    /// A lifetime marker: the stack object at these addresses becomes `undef`.
    Forget(Range<u64>),
    /// No lane may get here.
    Unreachable,
    Fence,
    Barrier,
}

/// The value of a step as an `inexact` rule expands it.
#[derive(Clone, Copy, Debug)]
pub struct RuleResult {
    pub value: TempId,
    /// Whether the rule joins this instruction with another.
    pub fuses: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum LaneOp {
    Number,
    Ballot,
    First,
    /// Reads a value from the lane that the second argument names.
    Read,
}

#[derive(Clone, Copy, Debug)]
pub struct MemoryAccess {
    pub address: TempId,
    pub space: u8,
    pub align: u64,
    /// Volatile or atomic, so that it does not race.
    pub is_ordered: bool,
    /// The function promises that it has not written this memory.
    pub is_unwritten: bool,
    /// The start and the end of the stack object that it must stay in.
    pub bounds: Option<(u64, u64)>,
}

#[derive(Debug, Default)]
pub enum Terminator {
    #[default]
    Unreachable,
    /// Returns these physical registers.
    Return(Vec<String>),
    Jump(BranchEdge),
    Branch {
        condition: TempId,
        /// For false and for true.
        edges: [BranchEdge; 2],
        /// For a divergent branch: the edge whose lanes wait while the others run.
        waiting: Option<bool>,
    },
}

#[derive(Debug)]
pub struct BranchEdge {
    pub to: usize,
    /// Each phi's temp, and the temp that it takes.
    pub copies: Vec<(TempId, TempId)>,
}

pub const DIVISIONS: [Op; 4] = [Op::UDIV, Op::SDIV, Op::UREM, Op::SREM];
