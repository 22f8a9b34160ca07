//! What extraction is told about costs: the weight of loops, and how many uses each slot may expect.

use rustc_hash::FxHashSet;

use super::{BlockCandidate, BlockTiling, LinkedProblem, Recipe};
use crate::rules::lang::Tables;
use crate::rules::term::{ClassId, Graph};
use crate::select::extract::CandidateKind;
use crate::select::ssa::{BlockId, Cfg, Function, Step, ValueId};

/// Loops nested deeper than this add no more weight.
const MAX_WEIGHTED_DEPTH: u32 = 3;
/// A test of a counter before its step keeps the old value live beside the new, which takes a move in each turn.
const OLD_VALUE_COST: u32 = 2;
/// A candidate that costs no more than this only names parts of registers, or joins them.
pub const FREE_COST: u32 = 6;
/// A uniform value that the vector unit computes takes a vector register, and a slot that another wave could use.
const WASTED_LANES_COST: u32 = 5;
/// A tuple exists because at least two results of its instruction were matched.
const TUPLE_USES: u16 = 2;

/// Returns how often `block` is assumed to run, relative to code outside any loop.
pub fn block_weight(block: BlockId, cfg: &Cfg, tables: &Tables) -> u32 {
    tables.loop_weight.pow((cfg.loops_around(block).count() as u32).min(MAX_WEIGHTED_DEPTH))
}

impl BlockTiling {
    /// Returns the classes that hold a phi of the innermost loop around `block`.
    pub(super) fn carried_classes(
        &self,
        block: BlockId,
        cfg: &Cfg,
        function: &Function<'_>,
    ) -> FxHashSet<ClassId> {
        let phis = cfg.loops_around(block).take(1).flat_map(|header| &function.blocks[header].phis);
        phis.filter_map(|phi| self.graph.class_of(phi.value)).collect()
    }

    /// Returns the cost of `candidate` in a block of this `weight`, with these [`Self::carried_classes`].
    pub(super) fn weighted_cost(
        &self,
        candidate: &BlockCandidate,
        weight: u32,
        carried: &FxHashSet<ClassId>,
        kind: CandidateKind,
    ) -> u32 {
        let facts = self.graph.facts(self.slots[candidate.slot as usize].class);
        // Later passes hoist a constant out of its loops.
        if matches!(candidate.recipe, Recipe::Given(_) | Recipe::LiveIn(_)) || facts.constant().is_some() {
            return candidate.cost;
        }
        let mut operands =
            self.args(candidate).iter().filter_map(|arg| Some(self.slots[arg.slot()? as usize].class));
        let tests_old_value = facts.width == 1 && operands.any(|class| carried.contains(&class));
        let wastes_lanes =
            facts.uniform && kind == CandidateKind::Vector && candidate.cost > FREE_COST && facts.width > 1;
        (candidate.cost
            + OLD_VALUE_COST * u32::from(tests_old_value)
            + WASTED_LANES_COST * u32::from(wastes_lanes))
        .saturating_mul(weight)
    }
}

impl LinkedProblem<'_> {
    /// Sets each slot's expected uses to the use count of its value in the input.
    pub(super) fn estimate_uses(&mut self, function: &Function<'_>) {
        let mut uses = vec![0u16; function.values.len()];
        let mut count =
            |value: ValueId| uses[usize::from(value)] = uses[usize::from(value)].saturating_add(1);
        for block in &function.blocks {
            block.phis.iter().flat_map(|phi| &phi.inputs).for_each(|&(_, input)| count(input));
            for step in block.all_steps() {
                if let Step::Compute(value) = step {
                    function[*value].node.args().iter().copied().for_each(&mut count);
                }
                step.demands().for_each(|(value, _)| count(value));
            }
        }
        for (block, tiling) in function.block_ids().zip(self.blocks) {
            let mut by_class = vec![0u16; tiling.graph.class_count()];
            for (value, class) in tiling.graph.values().filter(|&(value, _)| function[value].block.is_some())
            {
                by_class[usize::from(class)] = by_class[usize::from(class)].max(uses[usize::from(value)]);
            }
            for (local, key) in (0..).zip(&tiling.slots) {
                let slot = self.slot(block, local);
                self.problem.expected_uses[slot] =
                    if key.location.is_some() { by_class[usize::from(key.class)].max(1) } else { TUPLE_USES };
            }
        }
    }
}
