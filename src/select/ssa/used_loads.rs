//! Marks the loads of which every bit is used, so that rules need not try to narrow them.

use rustc_hash::FxHashMap;

use super::{Function, Step, ValueId};
use crate::rules::term::{Access, Facts, Graph, Op, Operators, Width};

/// Run it after dead code is removed.
pub fn mark_wholly_used_loads(function: &mut Function<'_>, operators: &Operators) {
    // By load: the ranges of bits that are read.
    let mut reads: FxHashMap<ValueId, Vec<(Width, Width)>> = FxHashMap::default();
    let mut read = |value: ValueId, part: Option<(Width, Width)>| {
        let node = &function[value].node;
        if node.op == Op::LOAD {
            reads.entry(value).or_default().push(part.unwrap_or((0, node.width)));
        }
    };
    for block in &function.blocks {
        block.phis.iter().flat_map(|phi| &phi.inputs).for_each(|&(_, input)| read(input, None));
        for step in block.all_steps() {
            step.demands().for_each(|(value, _)| read(value, None));
            let (Step::Compute(value) | Step::Effect(value)) = step else { continue };
            match (&function[*value].node, function[*value].node.args()) {
                (node, &[whole, offset]) if node.op == Op::EXTRACT => {
                    let start = function.facts(offset).ones as Width;
                    read(whole, Some((start, start + node.width)));
                }
                (_, operands) => operands.iter().for_each(|&operand| read(operand, None)),
            }
        }
    }
    for (load, mut ranges) in reads {
        ranges.sort_unstable();
        let covered = ranges
            .iter()
            .fold(0, |covered, &(start, end)| if start <= covered { end.max(covered) } else { covered });
        let leaf = function[load].node.args()[1];
        if let Some(access) = function.facts(leaf).access().filter(|access| covered >= access.bits) {
            let node = Access { wholly_used: true, ..access }.node();
            (function[leaf].node, function[leaf].facts) = (node, Facts::of_node(&node, function, operators));
        }
    }
}
