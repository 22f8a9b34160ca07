//! Finds the value to report when a function has no cover.

use super::LinkedProblem;
use crate::rules::lang::{LocationId, Tables};
use crate::select::extract::feasible_slots;
use crate::select::ssa::{BlockId, Cfg, Function, Step, ValueId};

/// Returns the first SSA value that is needed and cannot be computed: in any location, or in the one that a
/// step demands. Returns `None` if the fault is in a phi's input.
pub fn first_unselectable(
    linked: &LinkedProblem<'_>,
    function: &Function<'_>,
    cfg: &Cfg,
    tables: &Tables,
) -> Option<ValueId> {
    let feasible = feasible_slots(&linked.problem);
    let is_feasible = |block: BlockId, value: ValueId, location: LocationId| {
        feasible[linked.slot_of(block, value, location)]
    };
    cfg.order.iter().find_map(|&block| {
        let (own, tiling) = (&function.blocks[block], &linked.blocks[block.index()]);
        let is_stuck = |&value: &ValueId| {
            tiling.graph.class_of(value).is_some_and(|class| tiling.is_demanded[usize::from(class)])
                && !tables.location_ids().any(|location| is_feasible(block, value, location))
        };
        let culprit_in = |step: &Step| match step {
            Step::Compute(value) => Some(*value).filter(is_stuck),
            _ => step
                .demands()
                .find(|&(value, location)| !is_feasible(block, value, location))
                .map(|(value, _)| value),
        };
        own.phis.iter().map(|phi| phi.value).find(is_stuck).or_else(|| own.all_steps().find_map(culprit_in))
    })
}
