//! Links the blocks' tilings into one [`Problem`], through their live-ins and phis.

use crate::select::ssa::ValueId;
use rustc_hash::FxHashMap;

use super::block::phi_locations;
use super::cost::block_weight;
use super::{BlockCandidate, BlockTiling, Recipe, SlotKey};
use crate::rules::lang::{LocationId, Tables};
use crate::rules::term::Graph;
use crate::select::extract::{CandidateId, PhiOption, Problem, Slot};
use crate::select::ssa::{BlockId, Cfg, Function};

/// A slot with no candidates. It stands for any value in a location that its block's tiling lacks.
pub(super) const MISSING: Slot = Slot(0);

/// The cover problem of a function, and the way back from its slots and candidates to those of each block.
pub struct LinkedProblem<'l> {
    pub blocks: &'l [BlockTiling],
    pub problem: Problem,
    /// For each of the problem's phis: its block, its position there, and the location of each option.
    pub phis: Vec<(BlockId, usize, Vec<LocationId>)>,
    /// By block, with one more for the end: where its slots start in the problem. Likewise its candidates.
    first_slots: Vec<u32>,
    first_candidates: Vec<u32>,
}

impl<'l> LinkedProblem<'l> {
    pub fn new(blocks: &'l [BlockTiling], function: &Function<'_>, cfg: &Cfg, tables: &Tables) -> Self {
        let starts = |first: u32, count: fn(&BlockTiling) -> usize| {
            let ends = blocks.iter().scan(first, move |end, block| {
                *end += count(block) as u32;
                Some(*end)
            });
            [first].into_iter().chain(ends).collect::<Vec<_>>()
        };
        let (first_slots, first_candidates) =
            (starts(1, |block| block.slots.len()), starts(0, |block| block.candidates.len()));
        let problem =
            Problem::new(first_slots[blocks.len()] as usize, first_candidates[blocks.len()] as usize);
        let mut linked = Self { blocks, problem, phis: Vec::new(), first_slots, first_candidates };
        for block in function.block_ids() {
            linked.add_candidates(block, cfg, function, tables);
            linked.add_roots(block, function);
            linked.add_phis(block, function, tables);
        }
        linked.estimate_uses(function);
        linked
    }

    /// Returns the problem's number for the slot `local` of `block`.
    pub fn slot(&self, block: BlockId, local: u32) -> Slot {
        Slot(self.first_slots[block] + local)
    }

    /// Returns the slot in which `block` has an SSA value in `location`, or one that nothing can fill.
    pub fn slot_of(&self, block: BlockId, value: ValueId, location: LocationId) -> Slot {
        self.blocks[block.index()].slot_of(value, location).map_or(MISSING, |local| self.slot(block, local))
    }

    /// Returns the block that `slot` belongs to, and what it holds there. Only the empty slot has none.
    pub fn key(&self, slot: Slot) -> Option<(BlockId, SlotKey)> {
        let block = self.first_slots.partition_point(|&first| first <= slot.0).checked_sub(1)?;
        Some((BlockId::new(block), self.blocks[block].slots[(slot.0 - self.first_slots[block]) as usize]))
    }

    /// Returns what the problem's candidate `id` is in `block`, which must be its own.
    pub fn candidate(&self, block: BlockId, id: CandidateId) -> &'l BlockCandidate {
        &self.blocks[block.index()].candidates[(id.0 - self.first_candidates[block]) as usize]
    }

    fn add_candidates(&mut self, block: BlockId, cfg: &Cfg, function: &Function<'_>, tables: &Tables) {
        let (tiling, first) = (&self.blocks[block.index()], self.first_slots[block]);
        let (weight, carried) =
            (block_weight(block, cfg, tables), tiling.carried_classes(block, cfg, function));
        for candidate in &tiling.candidates {
            // A live-in reads the slot that its defining block has for the same value and location.
            let live_in = match (candidate.recipe, tiling.slots[candidate.slot as usize].location) {
                (Recipe::LiveIn(value), Some(location)) => {
                    function[value].block.map(|home| self.slot_of(home, value, location))
                }
                _ => None,
            };
            let operands = tiling
                .args(candidate)
                .iter()
                .filter_map(|arg| Some(Slot(first + arg.slot()?)))
                .chain(live_in);
            let kind = tiling.kind_of(candidate, tables);
            let cost = tiling.weighted_cost(candidate, weight, &carried, kind);
            self.problem.add(Slot(first + candidate.slot), cost, kind, candidate.size, operands);
        }
    }

    fn add_roots(&mut self, block: BlockId, function: &Function<'_>) {
        for step in function.blocks[block].all_steps() {
            for (value, location) in step.demands() {
                self.problem.roots.push(self.slot_of(block, value, location));
            }
        }
    }

    /// Gives each phi of `block` an option for every location that it may take.
    fn add_phis(&mut self, block: BlockId, function: &Function<'_>, tables: &Tables) {
        let (own, tiling) = (&function.blocks[block], &self.blocks[block.index()]);
        if own.phis.is_empty() {
            return;
        }
        let given = (self.first_candidates[block]..).zip(&tiling.candidates).filter_map(|(id, candidate)| {
            match candidate.recipe {
                Recipe::Given(value) => {
                    Some(((value, tiling.slots[candidate.slot as usize].location?), CandidateId(id)))
                }
                _ => None,
            }
        });
        let given: FxHashMap<_, _> = given.collect();
        for (index, phi) in own.phis.iter().enumerate() {
            let option = |location: LocationId| {
                let inputs =
                    phi.inputs.iter().map(|&(from, input)| self.slot_of(from, input, location)).collect();
                Some((PhiOption { candidate: *given.get(&(phi.value, location))?, inputs }, location))
            };
            let (options, locations): (Vec<_>, _) =
                phi_locations(phi, function.facts(phi.value), tables).filter_map(option).unzip();
            // A phi that turned out to be a constant has no candidates, and is not needed.
            if !options.is_empty() {
                self.problem.phis.push(options);
                self.phis.push((block, index, locations));
            }
        }
    }
}
