//! A function decoded into steps. They work on *temps*: scalar temporaries, one for each element of each register.

use std::fmt;
use std::ops::Range;

use super::contraction::Contraction;
use super::promises::Promises;
use super::value::{Arithmetic, LaneValue};
use crate::index::index_type;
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
    /// Whether a step may be approximated in some way other than contraction.
    pub may_approximate: bool,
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
        /// The error that `!fpmath` allows, in ulps, or 0.
        ulps: u32,
    },
    /// An operation on whole waves, which the target defines.
    Wave {
        results: Vec<TempId>,
        args: Vec<TempId>,
        model: WaveModel,
    },
    /// The arguments and the results are in physical registers.
    Call {
        callee: TempId,
        /// The callee takes over this function's frame, and its results are this function's.
        is_tail: bool,
    },
    /// How far the frame is from where it would be in the outermost function.
    FrameShift(TempId),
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
    /// A lane in which the condition is not true has no defined result, for this reason.
    Require(TempId, &'static str),
    Fence,
    Barrier,
}

/// The value of a step as an `inexact` rule expands it.
#[derive(Clone, Copy, Debug)]
pub struct RuleResult {
    pub value: TempId,
    /// The same if its own steps were exact, which is what its bound is about.
    pub alone: TempId,
    /// Whether the rule contracts a sum with a product.
    pub fuses: bool,
    /// The rule's bound, the float at which that is measured, and where it holds.
    pub ulps: u32,
    pub scale: Option<TempId>,
    pub domain: Option<TempId>,
}

pub struct WaveModel(pub Box<dyn Fn(&WaveOperands<'_>) -> WaveResults>);

/// Each result in each lane.
type WaveResults = Vec<Vec<LaneValue>>;

pub struct WaveOperands<'w> {
    pub exec: u64,
    pub arithmetic: &'w Arithmetic<'w>,
    /// Each argument in each lane. It is open in an inactive lane.
    pub values: Vec<Vec<LaneValue>>,
}

impl fmt::Debug for WaveModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("WaveModel")
    }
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
    /// Where this is false, a load gives 0 and a store does nothing.
    pub guard: Option<TempId>,
}

impl MemoryAccess {
    /// An access with no promise but its alignment.
    pub fn plain(address: TempId, space: u8, align: u64) -> Self {
        Self { address, space, align, is_ordered: false, is_unwritten: false, bounds: None, guard: None }
    }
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
