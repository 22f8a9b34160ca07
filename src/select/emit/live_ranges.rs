//! Estimates which values are live from one block to another, and how many registers they take.
//!
//! A value counts as live in every block between its definition and its last use, in reverse postorder, and to the end
//! of any loop that only uses it.

use rustc_hash::FxHashMap;

use super::Selected;
use crate::rules::lang::Encoding;
use crate::rules::term::Graph;
use crate::select::extract::Slot;
use crate::select::ssa::BlockId;
use crate::select::tile::{BlockTiling, Recipe, SlotKey};

/// Pressure is counted in parts of a vector register. A half takes two, and a scalar register counts as one.
pub const PER_REGISTER: u32 = 4;

pub struct LiveRanges {
    /// By live-in: the slot that defines it.
    homes: FxHashMap<Slot, Slot>,
    /// By defining slot: the rank of the first block that it does not outlive.
    ends: FxHashMap<Slot, u32>,
    /// By block: the pressure of the vector values that are live all through it.
    across: Vec<u32>,
    ranks: Vec<u32>,
}

impl LiveRanges {
    pub fn new(selected: Selected<'_>) -> Self {
        let Selected { function, cfg, linked, cover, .. } = selected;
        let mut loop_ends = vec![0; cfg.order.len()];
        for &block in &cfg.order {
            cfg.loops_around(block).for_each(|header| loop_ends[header] = cfg.rank[block] + 1);
        }
        let (mut homes, mut ends) = (FxHashMap::default(), FxHashMap::default());
        for block in function.block_ids() {
            let slots =
                (0..linked.blocks[block.index()].slots.len() as u32).map(|local| linked.slot(block, local));
            for slot in slots.filter(|&slot| cover.use_counts[slot] > 0) {
                let Recipe::LiveIn(value) = linked.candidate(block, cover.choices[slot]).recipe else {
                    continue;
                };
                let (home, defined) =
                    (linked.problem.operands(cover.choices[slot])[0], function[value].block);
                let outermost = defined.and_then(|defined| cfg.loops_left(block, defined).last());
                let end: &mut u32 = ends.entry(home).or_default();
                *end = outermost.map_or(cfg.rank[block], |header| loop_ends[header]).max(*end);
                homes.insert(slot, home);
            }
        }
        let mut changes = vec![0i64; cfg.order.len() + 1];
        for (&home, &end) in &ends {
            let Some((block, _)) = linked.key(home) else { continue };
            let (start, pressure) = (cfg.rank[block] + 1, selected.pressure_of(home).vector);
            changes[start as usize] += i64::from(pressure);
            changes[end.max(start) as usize] -= i64::from(pressure);
        }
        let (mut across, mut total) = (vec![0; cfg.order.len()], 0);
        for (&block, change) in cfg.order.iter().zip(changes) {
            total += change;
            across[block] = total as u32;
        }
        Self { homes, ends, across, ranks: cfg.rank.clone() }
    }

    pub fn across(&self, block: BlockId) -> u32 {
        self.across[block]
    }

    /// Whether the `live_in` of `block` is among the values that [`Self::across`] counts.
    pub fn outlives(&self, live_in: Slot, block: BlockId) -> bool {
        self.homes.get(&live_in).is_some_and(|home| self.ends[home] > self.ranks[block])
    }
}

/// What a value takes of each kind of register.
#[derive(Clone, Copy, Default)]
pub struct Pressure {
    pub vector: u32,
    pub scalar: u32,
}

impl Selected<'_> {
    pub fn vector_registers_of(&self, slot: Slot) -> u32 {
        self.pressure_of(slot).vector.div_ceil(PER_REGISTER)
    }

    fn pressure_of(&self, slot: Slot) -> Pressure {
        let Some((block, key)) = self.linked.key(slot) else { return Pressure::default() };
        self.pressure_in(&self.linked.blocks[block.index()], key)
    }

    pub(super) fn pressure_in(&self, tiling: &BlockTiling, key: SlotKey) -> Pressure {
        let Some(location) = key.location.map(|location| &self.tables[location]) else {
            return Pressure::default();
        };
        let width = u32::from(tiling.graph.facts(key.class).width);
        let word = u32::from(self.tables.layout.word);
        match !location.uniform && !matches!(location.encoding, Encoding::LaneBit | Encoding::ActiveLaneBit) {
            _ if location.flag.is_some() => Pressure::default(),
            true if width == word / 2 && location.class(2 * width as u16).is_none() => {
                Pressure { vector: PER_REGISTER / 2, scalar: 0 }
            }
            true => Pressure { vector: PER_REGISTER * width.div_ceil(word), scalar: 0 },
            false => Pressure { vector: 0, scalar: width.div_ceil(word) },
        }
    }
}
