//! Writes a cover as the body of a machine function.
//!
//! Values are computed in the input's order, each just after what it needs; copies and constants wait
//! for their first use. Loads stay exactly where they were.

mod debug;
mod instruction;
mod schedule;
mod text;

use std::fmt::Write;

use rustc_hash::FxHashMap;

use crate::llvm::mir::Body;
use crate::rules::lang::{LocationId, Tables, Tile};
use crate::rules::term::{Graph, Id, Width};
use crate::select::extract::{Cover, Slot, Standing};
use crate::select::ssa::{BlockId, Cfg, Function, Note};
use crate::select::tile::{BlockTiling, Candidate, Linked, Recipe};

use text::Lines;

/// All that is known of a selected function.
#[derive(Clone, Copy)]
pub struct Selected<'s> {
    pub function: &'s Function<'s>,
    pub cfg: &'s Cfg,
    pub linked: &'s Linked<'s>,
    pub cover: &'s Cover,
    pub tables: &'s Tables,
}

/// A virtual register of the output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Register(u32);

struct Emitter<'s> {
    selected: Selected<'s>,
    block: BlockId,
    lines: Lines<'s>,
    /// By slot: whether its operands have been emitted, and it too unless it is a flag.
    is_done: Vec<bool>,
    /// By slot that an instruction fills: the line of that instruction's latest copy.
    made_by: Vec<Option<u32>>,
    /// By slot that a live-in or a phi reads: its register at the end of its block.
    exported: Vec<Option<Register>>,
    /// The slot whose instruction last set the flag, if nothing has clobbered it since.
    flag_holder: Option<Slot>,
    given: FxHashMap<Id, Register>,
    /// Of the current block.
    notes_written: usize,
    /// Those that came before their values, and are written again after them.
    early_notes: Vec<&'s Note>,
    /// By class, if there is debug information: the line of the input that it is part of.
    credited_lines: FxHashMap<Id, u32>,
}

/// Returns the text of the body, and the number of instructions in it.
pub fn emit(selected: Selected<'_>, source: &Body<'_>, entry_live_ins: &[String]) -> (String, usize) {
    emit_noting(selected, source, entry_live_ins, |_, _| {})
}

/// Like [`emit`], and tells `note` the offset of each line that defines a slot of the cover.
pub fn emit_noting(
    selected: Selected<'_>,
    source: &Body<'_>,
    entry_live_ins: &[String],
    mut note: impl FnMut(usize, Slot),
) -> (String, usize) {
    let slots = selected.cover.choices.len();
    let mut emitter = Emitter {
        selected,
        block: BlockId(0),
        lines: Lines::new(source),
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
        let start = emitter.lines.count();
        emitter.emit_block(block);
        spans[block] = start..emitter.lines.count();
    }

    let mut out = String::with_capacity(emitter.lines.bytes() * 5 / 4);
    let (mut phis, mut count) = (selected.linked.phis.iter().zip(&selected.cover.phi_options).peekable(), 0);
    for (id, block) in selected.function.block_ids().zip(&source.blocks) {
        out.extend([if id == BlockId(0) { "|\n  " } else { "  \n  " }, block.label]);
        _ = if block.label.is_empty() { writeln!(out, "bb.{}:", block.number) } else { writeln!(out) };
        let successors = block.successors.filter(|_| selected.function.blocks[id].last_part.is_none());
        let added = entry_live_ins
            .iter()
            .map(String::as_str)
            .filter(|added| id == BlockId(0) && !block.live_ins.contains(added));
        let live_ins: Vec<&str> = block.live_ins.iter().copied().chain(added).collect();
        if let Some(successors) = successors {
            _ = writeln!(out, "    successors:{}{successors}", if successors.is_empty() { "" } else { " " });
        }
        if !live_ins.is_empty() {
            _ = writeln!(out, "    liveins: {}", live_ins.join(", "));
        }
        if successors.is_some() || !live_ins.is_empty() {
            out.push_str("  \n");
        }
        while let Some(((_, index, locations), &option)) = phis.next_if(|((block, ..), _)| *block == id) {
            let value = selected.function.blocks[id].phis[*index].value;
            note(out.len(), selected.linked.slot_of(id, value, locations[usize::from(option)]));
            emitter.write_phi(id, *index, locations[usize::from(option)], source, &mut out);
        }
        count += emitter.lines.write(spans[id].clone(), &mut out, &mut note);
    }
    (out, count)
}

impl<'s> Emitter<'s> {
    fn tiling(&self) -> &'s BlockTiling {
        &self.selected.linked.blocks[self.block.index()]
    }

    fn global(&self, slot: u32) -> Slot {
        self.selected.linked.slot(self.block, slot)
    }

    fn is_live(&self, slot: u32) -> bool {
        self.selected.cover.references[self.global(slot)] > 0
    }

    fn chosen(&self, slot: u32) -> &'s Candidate {
        self.selected.linked.candidate(self.block, self.selected.cover.choices[self.global(slot)])
    }

    fn standing(&self, slot: u32) -> Standing {
        self.selected.linked.problem.candidates[self.selected.cover.choices[self.global(slot)]].standing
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
    fn given_register(&mut self, value: Id) -> Register {
        *self.given.entry(value).or_insert_with(|| self.lines.new_register())
    }

    fn write_phi(
        &mut self,
        block: BlockId,
        index: usize,
        location: LocationId,
        source: &Body<'_>,
        out: &mut String,
    ) {
        let Selected { function, linked, .. } = self.selected;
        let phi = &function.blocks[block].phis[index];
        let class = self.class(location, function.facts(phi.value).width);
        _ = write!(out, "    %{}:{class} = PHI", self.given_register(phi.value).0);
        for (position, &(from, input)) in phi.inputs.iter().enumerate() {
            let register =
                self.exported[linked.slot_of(from, input, location)].expect("the inputs of a phi are roots");
            _ = write!(
                out,
                "{} %{}, %bb.{}",
                if position == 0 { "" } else { "," },
                register.0,
                function.blocks[from].last_part.unwrap_or(source.blocks[from].number.into())
            );
        }
        out.push('\n');
    }
}
