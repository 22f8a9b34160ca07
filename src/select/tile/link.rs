//! Joins the blocks' candidates into one [`Problem`], through their live-ins and phis.

use super::block::phi_locations;
use super::{BlockTiling, Candidate, Recipe, SlotKey};
use crate::rules::lang::{LocationId, Shape, Tables};
use crate::rules::term::{Graph, Id};
use crate::select::extract::{CandidateId, PhiOption, Problem, Slot, Standing};
use crate::select::ssa::{BlockId, Cfg, Function, Step};

/// Deeper loops weigh no more than this one.
const MAX_WEIGHTED_DEPTH: u32 = 3;

/// The slot that has no candidates: it stands for whatever no tile offers.
const MISSING: Slot = Slot(0);

pub struct Linked<'l> {
    pub blocks: &'l [BlockTiling],
    pub problem: Problem,
    /// For each of the problem's phis: its block, its place there, and the location of each option.
    pub phis: Vec<(BlockId, usize, Vec<LocationId>)>,
    first_slots: Vec<u32>,
    first_candidates: Vec<u32>,
}

impl<'l> Linked<'l> {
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
            let weight =
                tables.loop_weight.pow((cfg.loops_around(block).count() as u32).min(MAX_WEIGHTED_DEPTH));
            linked.add_candidates(block, weight, function, tables);
            linked.add_roots(block, function, tables);
        }
        linked.estimate_uses(function);
        linked
    }

    pub fn slot(&self, block: BlockId, local: u32) -> Slot {
        Slot(self.first_slots[block] + local)
    }

    /// Where `block` has one of the function's values.
    pub fn slot_of(&self, block: BlockId, value: Id, location: LocationId) -> Slot {
        self.blocks[block.index()].slot_of(value, location).map_or(MISSING, |local| self.slot(block, local))
    }

    /// The block that a slot belongs to, and what it holds there.
    pub fn key(&self, slot: Slot) -> Option<(BlockId, SlotKey)> {
        let block = self.first_slots.partition_point(|&first| first <= slot.0).checked_sub(1)?;
        Some((BlockId::new(block), self.blocks[block].slots[(slot.0 - self.first_slots[block]) as usize]))
    }

    pub fn candidate(&self, block: BlockId, id: CandidateId) -> &'l Candidate {
        &self.blocks[block.index()].candidates[(id.0 - self.first_candidates[block]) as usize]
    }

    fn add_candidates(&mut self, block: BlockId, weight: u32, function: &Function<'_>, tables: &Tables) {
        let (tiling, first) = (&self.blocks[block.index()], self.first_slots[block]);
        for candidate in &tiling.candidates {
            let SlotKey { location, class } = tiling.slots[candidate.slot as usize];
            let is_uniform = |location: LocationId| tables[location].uniform;
            let (standing, live_in) = match (candidate.recipe, location) {
                (Recipe::LiveIn(value), Some(location)) => {
                    (Standing::Given, function[value].block.map(|home| self.slot_of(home, value, location)))
                }
                (Recipe::Given(_) | Recipe::LiveIn(_), _) => (Standing::Given, None),
                (Recipe::Tile(tile), _)
                    if tables.tiles[tile as usize].pattern.terms[0].shape == Shape::Any =>
                {
                    (Standing::Copy, None)
                }
                _ if location.is_some_and(is_uniform) => (Standing::Scalar, None),
                _ => (Standing::Vector, None),
            };
            let operands = tiling
                .args(candidate)
                .iter()
                .filter_map(|arg| Some(Slot(first + arg.slot()?)))
                .chain(live_in);
            // What comes after selection hoists a constant out of its loops.
            let is_constant = tiling.graph.facts(class).constant().is_some();
            let cost = if standing == Standing::Given || is_constant {
                candidate.cost
            } else {
                candidate.cost.saturating_mul(weight)
            };
            self.problem.add(Slot(first + candidate.slot), cost, standing, candidate.size, operands);
        }
    }

    fn add_roots(&mut self, block: BlockId, function: &Function<'_>, tables: &Tables) {
        let (own, tiling) = (&function.blocks[block], &self.blocks[block.index()]);
        for step in own.all_steps() {
            for (value, location) in step.demands() {
                self.problem.roots.push(self.slot_of(block, value, location));
            }
        }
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
        let given: rustc_hash::FxHashMap<_, _> = given.collect();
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

    /// A value is expected to have as many users in the cover as it has in the input.
    fn estimate_uses(&mut self, function: &Function<'_>) {
        let mut uses = vec![0u16; function.values.len()];
        let mut count = |value: Id| uses[usize::from(value)] = uses[usize::from(value)].saturating_add(1);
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
                    if key.location.is_some() { by_class[usize::from(key.class)].max(1) } else { 2 };
            }
        }
    }
}
