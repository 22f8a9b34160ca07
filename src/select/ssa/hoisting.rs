//! Moves uniform values that come from float arithmetic out of the loops in which they do not change.
//!
//! The vector unit may have to compute such a value, and a scalar instruction then reads it from the first lane. That
//! read depends on the active lanes, so no later pass would hoist it, or anything after it. The usual case is the
//! reciprocal of a divisor. Other values stay, for the later passes, which know how many registers are free.

use super::{BlockId, Cfg, Dominators, Function, Step, ValueId};
use crate::rules::lang::Tables;
use crate::rules::term::Traits;

pub fn hoist_uniform_floats(function: &mut Function<'_>, cfg: &Cfg, tables: &Tables) {
    let in_loops = || cfg.order.iter().copied().filter(|&block| cfg.loops_around(block).next().is_some());
    if in_loops().next().is_none() {
        return;
    }
    let dominators = Dominators::new(cfg);
    let mut homes = Vec::from_iter(function.values.iter().map(|value| value.block));
    let (mut invariants, mut is_moved) = (Vec::<ValueId>::new(), vec![false; homes.len()]);
    for block in in_loops() {
        for value in function.blocks[block].computed() {
            let node = function[value].node;
            let can_leave = |&header: &BlockId| {
                let is_outside = |&arg: &ValueId| {
                    !function[arg].belongs_to_wave
                        && homes[arg.index()].is_none_or(|home| !cfg.loop_holds(header, home))
                };
                node.args().iter().all(is_outside)
                    && cfg.loops_left(dominators.parent(header), header).next().is_none()
            };
            if function[value].facts.uniform
                && !tables.operators.has(node.op, Traits::ANCHORED)
                && let Some(header) = cfg.loops_around(block).take_while(can_leave).last()
                && header != BlockId(0)
            {
                homes[value.index()] = Some(dominators.parent(header));
                is_moved[value.index()] = tables.operators.has(node.op, Traits::QUIET)
                    || node.args().iter().any(|arg| is_moved[arg.index()]);
                invariants.push(value);
            }
        }
    }
    for &value in invariants.iter().rev() {
        for &arg in function[value].node.args() {
            is_moved[arg.index()] |= is_moved[value.index()] && homes[arg.index()] != function[arg].block;
        }
    }
    for block in in_loops() {
        function.blocks[block]
            .steps
            .retain(|step| !matches!(step, Step::Compute(value) if is_moved[value.index()]));
    }
    for value in invariants.into_iter().filter(|value| is_moved[value.index()]) {
        function[value].block = homes[value.index()];
        homes[value.index()]
            .into_iter()
            .for_each(|home| function.blocks[home].steps.push(Step::Compute(value)));
    }
}
