//! A function in the form that is run: each element of each register has a slot of its own.

use std::ops::Range;

use super::contraction::Fusion;
use super::promises::Promises;
use super::value::Value;
use crate::rules::term::{Id, Node, Op, Width};

#[derive(Debug, Default)]
pub struct Code {
    /// In the order of the body.
    pub blocks: Vec<Block>,
    /// The width of each slot, and its value if that is a constant.
    pub slots: Vec<(Width, Option<Value>)>,
    pub has_inexact_steps: bool,
    pub may_contract: bool,
}

#[derive(Debug, Default)]
pub struct Block {
    /// Each with its line.
    pub steps: Vec<(u32, Step)>,
    pub exit: Exit,
    pub exit_line: u32,
}

#[derive(Debug)]
pub enum Step {
    Compute {
        result: Id,
        node: Node,
        promises: Promises,
        by_rule: Option<ByRule>,
        fusions: Vec<Fusion>,
    },
    /// Reads other lanes, or the lane's own number.
    CrossLane {
        result: Id,
        op: LaneOp,
        args: Vec<Id>,
    },
    /// A value that the launch gives each work item, such as its id. The [`super::Dialect`] knows the keys.
    LaunchValue {
        result: Id,
        key: &'static str,
    },
    ReadRegister {
        result: Id,
        name: String,
        is_scalar: bool,
    },
    WriteRegister {
        name: String,
        value: Id,
    },
    /// The parts are whole bytes, and follow each other in memory.
    Load {
        parts: Vec<Id>,
        access: Access,
    },
    Store {
        parts: Vec<Id>,
        access: Access,
    },
    /// Replaces what is in memory by `update`, which `steps` compute from `old`, one lane at a time.
    Atomic {
        old: Id,
        steps: Vec<(u32, Step)>,
        update: Id,
        access: Access,
    },
    /// A stack object's lifetime starts or ends, and so it has no contents.
    Forget(Range<u64>),
    /// No lane may get here.
    Unreachable,
    Fence,
    Barrier,
}

/// What an inexact rule makes of a step.
#[derive(Clone, Copy, Debug)]
pub struct ByRule {
    pub value: Id,
    /// Whether the rule joins this instruction with another.
    pub fuses: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum LaneOp {
    Number,
    Ballot,
    First,
    /// Of a value and a lane number.
    Read,
}

#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub address: Id,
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
pub enum Exit {
    #[default]
    Unreachable,
    /// With these physical registers.
    Return(Vec<String>),
    Jump(Edge),
    Branch {
        condition: Id,
        /// For false and for true.
        edges: [Edge; 2],
        /// The side whose lanes wait for the others, if the lanes may disagree.
        waiting: Option<bool>,
    },
}

#[derive(Debug)]
pub struct Edge {
    pub to: usize,
    /// Each phi's slot, and the slot that it takes.
    pub copies: Vec<(Id, Id)>,
}

pub const DIVISIONS: [Op; 4] = [Op::UDIV, Op::SDIV, Op::UREM, Op::SREM];
