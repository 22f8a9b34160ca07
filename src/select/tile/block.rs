//! Matches tiles and copies against the classes that a block's roots can reach.

use crate::select::ssa::ValueId;
use std::ops::ControlFlow;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::operands::{Dial, OperandChoice};
use super::{Arg, BlockCandidate, BlockTiling, NO_SLOT, Recipe, SlotKey};
use crate::rules::lang::{Bindings, CopyTile, Holder, InstructionId, LocationId, Modes, Tables};
use crate::rules::rewrite::{Root, match_node, match_value};
use crate::rules::term::{ClassId, Facts, Flags, Graph, Op};
use crate::select::egraph::Snapshot;
use crate::select::ssa::{BlockId, Function, Phi, Step};

/// The cost of a uniform live-in in a per-lane location. It favours copying late, since an early copy ties up
/// a vector register for the whole live range.
const EARLY_COPY_COST: u32 = 6;

/// A block's tiling under construction, with its work list.
pub(super) struct Tiler<'t> {
    pub tables: &'t Tables,
    pub modes: Modes,
    pub tiling: BlockTiling,
    /// By class: a cache of [`Self::fits`]. The kinds of immediate that were tried and those that fit, a bit
    /// each.
    pub immediates: Vec<(u64, u64)>,
    /// The ways to supply each operand of the current match.
    pub choices: Vec<OperandChoice>,
    pub dials: Vec<Dial>,
    /// The classes that are demanded and not yet tiled.
    pending: Vec<ClassId>,
    /// The locations in which the current class has a candidate, a bit each.
    filled: u32,
    shared: Vec<SharedResult>,
}

/// A match of one result of an instruction that has several.
struct SharedResult {
    key: (InstructionId, SmallVec<[ClassId; 4]>),
    result: u8,
    candidates: std::ops::Range<usize>,
}

/// Lists the candidates of `block`, from its roots down. `exported` are the SSA values that other blocks or
/// phis may read from it.
pub fn tile_block(
    graph: Snapshot,
    function: &Function<'_>,
    block: BlockId,
    exported: &[ValueId],
    tables: &Tables,
) -> BlockTiling {
    let (classes, location_count) = (graph.class_count(), tables.locations.len());
    let (slots, candidates, args) =
        (Vec::with_capacity(classes * 3), Vec::with_capacity(classes * 6), Vec::with_capacity(classes * 16));
    // Tiles add constants.
    let room = classes + classes / 2;
    let (is_demanded, slot_numbers) = (Vec::with_capacity(room), Vec::with_capacity(room * location_count));
    let mut tiler = Tiler {
        tables,
        modes: function.modes,
        tiling: BlockTiling { graph, slots, candidates, args, is_demanded, slot_numbers, location_count },
        immediates: Vec::with_capacity(room),
        choices: Vec::new(),
        dials: Vec::new(),
        pending: Vec::new(),
        filled: 0,
        shared: Vec::new(),
    };
    tiler.make_room();

    let own = &function.blocks[block];
    // For each SSA value that a phi or a fixed instruction defines: the locations that it comes in, a bit
    // each.
    let mut given = FxHashMap::default();
    for phi in &own.phis {
        given.insert(
            phi.value,
            phi_locations(phi, function.facts(phi.value), tables)
                .fold(0, |set, location| set | 1 << location.0),
        );
    }
    let mut roots: Vec<ValueId> =
        own.phis.iter().map(|phi| phi.value).chain(exported.iter().copied()).collect();
    for step in own.all_steps() {
        match step {
            Step::Effect(value) => roots.push(*value),
            Step::Fixed(fixed) => {
                given.extend(fixed.defs.iter().map(|&(value, location)| (value, 1u32 << location.0)));
                roots.extend(fixed.uses.iter().map(|&(value, _)| value));
            }
            Step::Compute(_) | Step::Access(_) => {}
        }
    }
    for value in roots {
        if let Some(class) = tiler.tiling.graph.class_of(value) {
            tiler.demand(class);
        }
    }
    let mut matches = Vec::new();
    while let Some(class) = tiler.pending.pop() {
        tiler.tile_class(class, &given, &mut matches);
    }
    tiler.share_results();
    tiler.tiling
}

/// Returns the locations that `phi` may take. The one that its uniformity suggests comes first.
pub(super) fn phi_locations<'t>(
    phi: &Phi,
    facts: &Facts,
    tables: &'t Tables,
) -> impl Iterator<Item = LocationId> + use<'t> {
    let (width, uniform, only_uniform) =
        (facts.width, facts.uniform, facts.uniform && phi.needs_uniform_location);
    let of_kind = move |kind: bool| {
        tables.location_ids().filter(move |&id| {
            tables[id].phi && tables[id].uniform == kind && tables[id].can_hold(width, uniform)
        })
    };
    of_kind(true).chain(of_kind(false).filter(move |_| !only_uniform))
}

impl Tiler<'_> {
    /// Grows the tables that are indexed by class, since a tile can add a constant to the graph.
    pub fn make_room(&mut self) {
        let classes = self.tiling.graph.class_count();
        if classes == self.immediates.len() {
            return;
        }
        self.tiling.is_demanded.resize(classes, false);
        self.immediates.resize(classes, (0, 0));
        self.tiling.slot_numbers.resize(classes * self.tiling.location_count, NO_SLOT);
    }

    /// Queues `class` to be tiled, unless it has been already.
    fn demand(&mut self, class: ClassId) {
        if !std::mem::replace(&mut self.tiling.is_demanded[usize::from(class)], true) {
            self.pending.push(class);
        }
    }

    /// Returns the slot of `class` in `location`. Creating one demands the class.
    #[inline]
    pub fn slot(&mut self, class: ClassId, location: LocationId) -> u32 {
        let at = usize::from(class) * self.tiling.location_count + usize::from(location.0);
        if self.tiling.slot_numbers[at] == NO_SLOT {
            self.tiling.slot_numbers[at] = self.tiling.slots.len() as u32;
            self.tiling.slots.push(SlotKey { class, location: Some(location) });
            self.demand(class);
        }
        self.tiling.slot_numbers[at]
    }

    /// Adds a candidate whose arguments are those from `first_arg` on.
    #[inline]
    pub fn add(
        &mut self,
        class: ClassId,
        location: LocationId,
        recipe: Recipe,
        cost: u32,
        size: u8,
        first_arg: usize,
    ) {
        let (slot, args) = (self.slot(class, location), first_arg as u32..self.tiling.args.len() as u32);
        self.tiling.candidates.push(BlockCandidate { slot, cost, recipe, size, args });
        self.filled |= 1 << location.0;
    }

    /// Adds all candidates for `class`. `matches` is scratch space.
    fn tile_class(
        &mut self,
        class: ClassId,
        given: &FxHashMap<ValueId, u32>,
        matches: &mut Vec<(usize, Bindings)>,
    ) {
        let (tables, facts) = (self.tables, *self.tiling.graph.facts(class));
        let possible = tables.locations_for(&facts);
        self.filled = 0;
        for index in 0..self.tiling.graph.nodes(class).len() {
            let node = self.tiling.graph.nodes(class)[index];
            if node.op == Op::INPUT {
                let value = ValueId::from(node.payload() as u32 as usize);
                self.add_input(class, value, given.get(&value).copied());
                continue;
            }
            let pattern = |number: usize| {
                let tile = &tables.tiles[number];
                possible.contains(tile.location).then_some(&tile.pattern)
            };
            let root = Root { node: &node, value: Some(class), flags: Flags::NONE, modes: self.modes };
            _ = match_node(&tables.tile_index, pattern, &self.tiling.graph, &root, |number, bindings| {
                matches.push((number, *bindings));
                ControlFlow::Continue(())
            });
        }
        matches.iter().for_each(|(number, bindings)| self.add_match(class, *number, bindings));
        matches.clear();
        self.add_copies(class, &facts);
    }

    /// Adds the candidates of an SSA value that no node of this block computes: a phi or a fixed result in
    /// the `given` locations, or else a live-in.
    fn add_input(&mut self, class: ClassId, value: ValueId, given: Option<u32>) {
        let (tables, facts) = (self.tables, *self.tiling.graph.facts(class));
        for location in tables.location_ids() {
            let first_arg = self.tiling.args.len();
            match given {
                Some(set) if set >> location.0 & 1 != 0 => {
                    self.add(class, location, Recipe::Given(value), 0, 0, first_arg)
                }
                None if !tables[location].local && tables[location].can_hold(facts.width, facts.uniform) => {
                    let cost = EARLY_COPY_COST * u32::from(facts.uniform && !tables[location].uniform);
                    self.add(class, location, Recipe::LiveIn(value), cost, 0, first_arg);
                }
                _ => {}
            }
        }
    }

    /// Adds the candidates of one match of the tile `number`, and notes them for [`Self::share_results`] if
    /// its instruction has several results.
    fn add_match(&mut self, class: ClassId, number: usize, bindings: &Bindings) {
        let (tile, first) = (&self.tables.tiles[number], self.tiling.candidates.len());
        let operands = self.add_tile(class, number, bindings);
        if let Some(instruction) = tile.instruction
            && tile.restates_meaning
            && self.tables.instructions[instruction].results.len() > 1
            && self.tiling.candidates.len() > first
        {
            let candidates = first..self.tiling.candidates.len();
            self.shared.push(SharedResult { key: (instruction, operands), result: tile.result, candidates });
        }
    }

    /// Adds the copies from each location in which `class` has a candidate, then from those that they reach.
    fn add_copies(&mut self, class: ClassId, facts: &Facts) {
        let tables = self.tables;
        let (possible, mut done) = (tables.locations_for(facts), 0);
        // If all the others are copies of one location, a copy back to it would be a cycle.
        let origin = if self.filled.is_power_of_two() { self.filled } else { 0 };
        let sources = tables.locations_for(&Facts { uniform: true, ..*facts });
        while self.filled != done {
            let fresh = self.filled & !std::mem::replace(&mut done, self.filled);
            let applies =
                |copy: &&CopyTile| (fresh >> copy.source.0 & !origin >> copy.destination.0) & 1 != 0;
            for &CopyTile { number, source, .. } in tables.copies_of(facts.width).iter().filter(applies) {
                let copy = &*tables.tiles[number as usize];
                let mut matched = None;
                if possible.contains(copy.location) && sources.contains(source) {
                    _ = match_value(&copy.pattern, &self.tiling.graph, class, self.modes, |bindings| {
                        matched = Some(*bindings);
                        ControlFlow::Break(())
                    });
                }
                if let Some(bindings) = matched {
                    self.add_tile(class, number as usize, &bindings);
                }
            }
        }
    }

    /// Where several results of one instruction were matched on the same operands, such as a sum and its
    /// carry, gives the instruction a tuple slot. It is then paid for once, and each result is read from it
    /// for free.
    fn share_results(&mut self) {
        let mut shared = std::mem::take(&mut self.shared);
        shared.sort_by(|a, b| (&a.key, a.result).cmp(&(&b.key, b.result)));
        for group in shared
            .chunk_by(|a, b| a.key == b.key)
            .filter(|group| group[0].result != group[group.len() - 1].result)
        {
            let tiling = &mut self.tiling;
            let tuple = tiling.slots.len() as u32;
            let class = tiling.slots[tiling.candidates[group[0].candidates.start].slot as usize].class;
            tiling.slots.push(SlotKey { class, location: None });
            let argument = tiling.args.len() as u32;
            tiling.args.push(Arg { holder: Holder::Location(LocationId::EFFECT), form: 0, source: tuple });
            for member in group {
                let BlockCandidate { slot, size, .. } = tiling.candidates[member.candidates.start];
                tiling.candidates.push(BlockCandidate {
                    slot,
                    cost: 0,
                    recipe: Recipe::Result(member.result),
                    size,
                    args: argument..argument + 1,
                });
                // The first member's candidates now make the tuple; the others' would only repeat them.
                let owner = if member.candidates == group[0].candidates { tuple } else { NO_SLOT };
                tiling.candidates[member.candidates.clone()]
                    .iter_mut()
                    .for_each(|candidate| candidate.slot = owner);
            }
        }
        self.tiling.candidates.retain(|candidate| candidate.slot != NO_SLOT);
    }
}
