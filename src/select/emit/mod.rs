//! Turns a cover into machine instructions.
//!
//! Values are computed in the input's order, each just after what it needs; copies and constants wait
//! for their first use. Where the target limits occupancy by registers, a block is then reordered to need fewer.

mod blocks;
mod debug;
mod dependences;
mod instruction;
mod live_ranges;
mod output;
mod reorder;
mod schedule;
mod tasks;

use crate::error::Result;
use crate::machine::{BuiltOperand, Listing};
use crate::select::ssa::ValueId;
use rustc_hash::FxHashMap;

use crate::machine::Body;
use crate::rules::lang::{LocationId, Tables, Tile};
use crate::rules::term::{ClassId, Width};
use crate::select::extract::{CandidateKind, Cover, Slot};
use crate::select::ssa::{BlockId, Cfg, Function, Note};
use crate::select::tile::{BlockCandidate, BlockTiling, LinkedProblem, Recipe};

use live_ranges::{LiveRanges, PER_REGISTER};
use output::{EntryId, InstrBuffer};

/// What later scheduling and the alignment of tuples add to the registers that are live at once.
const ALLOCATION_LOSS_PERCENT: u32 = 10;

/// All that is known of a selected function.
#[derive(Clone, Copy)]
pub struct Selected<'s> {
    pub function: &'s Function<'s>,
    pub cfg: &'s Cfg,
    pub linked: &'s LinkedProblem<'s>,
    pub cover: &'s Cover,
    pub tables: &'s Tables,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockOrder {
    OfInput,
    /// If the target has occupancy steps.
    ForPressure,
}

/// A virtual register of the output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Register(u32);

impl Register {
    fn operand<'a>(self) -> BuiltOperand<'a> {
        BuiltOperand::numbered(self.0)
    }
}

/// The selected body of a function.
#[derive(Default)]
pub struct Emitted<'s> {
    pub code: Listing<'s>,
    /// For each instruction of all the blocks in turn, the slot of the cover that it fills.
    pub slots: Vec<Option<Slot>>,
    /// An estimate of the vector registers that it needs, if blocks were ordered for pressure.
    pub registers: u32,
}

impl Emitted<'_> {
    /// Phis and debug information do not count.
    pub fn instruction_count(&self) -> usize {
        let instrs = self.code.blocks.iter().flat_map(|block| &block.instrs);
        instrs.filter(|instr| !instr.is_phi() && !instr.is_debug()).count()
    }
}

struct Emitter<'s> {
    selected: Selected<'s>,
    block: BlockId,
    output: InstrBuffer<'s>,
    /// By line of the input, for those that have one.
    debug_locations: FxHashMap<u32, &'s str>,
    /// If blocks are ordered for pressure.
    live_ranges: Option<LiveRanges>,
    /// The highest of the blocks so far.
    pressure: u32,
    /// By slot: whether there is a task for it.
    is_listed: Vec<bool>,
    /// By slot: whether its operands have been emitted, and it too unless it is a flag.
    is_done: Vec<bool>,
    /// By slot that an instruction fills: the latest copy of that instruction.
    made_by: Vec<Option<EntryId>>,
    /// By slot that a live-in or a phi reads: its register at the end of its block.
    exported: Vec<Option<Register>>,
    /// The slot whose instruction last set the flag, if nothing has clobbered it since.
    flag_holder: Option<Slot>,
    /// The registers of the values that phis and fixed instructions define.
    given: FxHashMap<ValueId, Register>,
    /// How many of the current block's debug notes have been emitted.
    notes_written: usize,
    /// The notes that came before their values were computed, and are repeated after that.
    early_notes: Vec<&'s Note>,
    /// By class, if there is debug information: the line of the input that it is part of.
    credited_lines: FxHashMap<ClassId, u32>,
}

/// `source` is the generic body, and `live_ins` the physical registers that its entry block now reads.
///
/// This fails only if a user's `mir` clause gives no valid instruction.
pub fn emit<'s>(
    selected: Selected<'s>,
    source: &'s Body<'s>,
    live_ins: &'s [String],
    order: BlockOrder,
) -> Result<Emitted<'s>> {
    let located = source.instrs().filter(|instr| !instr.location.is_empty());
    let slots = selected.cover.choices.len();
    let heeds_pressure =
        order == BlockOrder::ForPressure && selected.tables.direct.list("occupancy-steps").is_some();
    let mut emitter = Emitter {
        selected,
        block: BlockId(0),
        output: InstrBuffer::with_capacity(
            selected.cover.use_counts.iter().filter(|&&uses| uses > 0).count(),
        ),
        debug_locations: located.map(|instr| (instr.line, instr.location)).collect(),
        live_ranges: heeds_pressure.then(|| LiveRanges::new(selected)),
        pressure: 0,
        is_listed: vec![false; slots],
        is_done: vec![false; slots],
        made_by: vec![None; slots],
        exported: vec![None; slots],
        flag_holder: None,
        given: FxHashMap::default(),
        notes_written: 0,
        early_notes: Vec::new(),
        credited_lines: FxHashMap::default(),
    };
    let mut spans = vec![0..0; source.blocks.len()];
    for &block in &selected.cfg.order {
        let start = emitter.output.entries.len();
        emitter.emit_block(block).map_err(|error| error.at_line(emitter.output.source_line))?;
        spans[block] = start..emitter.output.entries.len();
    }
    let registers = (emitter.pressure * (100 + ALLOCATION_LOSS_PERCENT) / 100).div_ceil(PER_REGISTER);
    Ok(Emitted { registers, ..emitter.arrange(source, &spans, live_ins) })
}

impl<'s> Emitter<'s> {
    fn tiling(&self) -> &'s BlockTiling {
        &self.selected.linked.blocks[self.block.index()]
    }

    fn global(&self, slot: u32) -> Slot {
        self.selected.linked.slot(self.block, slot)
    }

    fn is_live(&self, slot: u32) -> bool {
        self.selected.cover.use_counts[self.global(slot)] > 0
    }

    fn chosen(&self, slot: u32) -> &'s BlockCandidate {
        self.selected.linked.candidate(self.block, self.selected.cover.choices[self.global(slot)])
    }

    fn kind(&self, slot: u32) -> CandidateKind {
        self.selected.linked.problem.candidates[self.selected.cover.choices[self.global(slot)]].kind
    }

    fn location(&self, slot: u32) -> Option<LocationId> {
        self.tiling().slots[slot as usize].location
    }

    fn flag(&self, location: Option<LocationId>) -> Option<&'s str> {
        self.selected.tables[location?].flag.as_deref()
    }

    fn tile(&self, slot: u32) -> Option<&'s Tile> {
        if let Recipe::Tile(tile) = self.chosen(slot).recipe {
            Some(&self.selected.tables.tiles[tile as usize])
        } else {
            None
        }
    }

    fn class(&self, location: LocationId, width: Width) -> &'s str {
        self.selected.tables[location].class(width).unwrap_or("_")
    }

    /// The register of a value that a phi or a fixed instruction defines.
    fn given_register(&mut self, value: ValueId) -> Register {
        *self.given.entry(value).or_insert_with(|| self.output.new_register())
    }
}
