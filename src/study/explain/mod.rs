//! Says why a function's cover is what it is: in words, as a drawing, and as counts of rules.

mod dot;
mod export;
mod text;
mod trace;
mod usage;

use crate::rules::lang::{Holder, Tile};
use crate::rules::term::{Graph, sign_extend};
use crate::select::emit::Selected;
use crate::select::extract::{CandidateId, Slot};
use crate::select::ssa::BlockId;
use crate::select::tile::{Arg, BlockCandidate, BlockTiling, Recipe, SlotKey};

pub use dot::draw;
pub use export::export;
pub use text::explain;
pub use usage::{Counts, RuleName, Usage, usage};

/// One candidate of the cover problem, with all that describes it.
#[derive(Clone, Copy)]
struct Choice<'s> {
    selected: Selected<'s>,
    id: CandidateId,
    block: BlockId,
    key: SlotKey,
    tiling: &'s BlockTiling,
    candidate: &'s BlockCandidate,
}

impl<'s> Choice<'s> {
    fn new(selected: Selected<'s>, id: CandidateId) -> Self {
        let linked = selected.linked;
        let (block, key) = linked.key(linked.problem.candidates[id].slot).expect("a candidate has a slot");
        let (tiling, candidate) = (&linked.blocks[block.index()], linked.candidate(block, id));
        Self { selected, id, block, key, tiling, candidate }
    }

    /// What the cover has in `slot`.
    fn of(selected: Selected<'s>, slot: Slot) -> Self {
        Self::new(selected, selected.cover.choices[slot])
    }

    /// The choice of each slot that the cover needs.
    fn all(selected: Selected<'s>) -> impl Iterator<Item = Self> {
        let slots = (0..).map(Slot).zip(&selected.cover.use_counts);
        slots.filter(|(_, references)| **references > 0).map(move |(slot, _)| Self::of(selected, slot))
    }

    fn slot(&self) -> Slot {
        self.selected.linked.problem.candidates[self.id].slot
    }

    /// Its cost, multiplied by the weight of the loops around it.
    fn cost(&self) -> u32 {
        self.selected.linked.problem.candidates[self.id].cost
    }

    fn operands(&self) -> &'s [Slot] {
        self.selected.linked.problem.operands(self.id)
    }

    fn tile(&self) -> Option<&'s Tile> {
        let Recipe::Tile(tile) = self.candidate.recipe else { return None };
        Some(&self.selected.tables.tiles[tile as usize])
    }

    /// Whether its tile emits no instruction, and only reuses an operand's register.
    fn only_reuses(&self) -> bool {
        self.tile().is_some_and(|tile| tile.instruction.is_none())
    }

    fn location_name(&self) -> &'s str {
        self.key.location.map_or("all results", |location| &self.selected.tables[location].name)
    }

    /// Its instruction, or what it does in place of one.
    fn name(&self) -> &'s str {
        match (self.candidate.recipe, self.tile()) {
            (_, Some(tile)) => {
                tile.instruction.map_or(&tile.name, |id| &self.selected.tables.instructions[id].name)
            }
            (Recipe::Result(_), _) => "a result",
            (Recipe::LiveIn(_), _) => "a live-in",
            _ => "given",
        }
    }

    /// Its name, and where each operand is.
    fn describe(&self) -> String {
        let tables = self.selected.tables;
        let operand = |arg: &Arg| match arg.holder {
            Holder::Location(location) => {
                let modifier = if tables.forms[usize::from(arg.form)].pattern.is_some() { "*" } else { "" };
                Some(format!("{}{modifier}", tables[location].name))
            }
            Holder::Immediate(_) => {
                let facts = self.tiling.graph.facts(arg.class());
                Some(sign_extend(facts.ones, facts.width).to_string())
            }
            Holder::Register(register) => Some(tables.registers[usize::from(register)].0.clone()),
            Holder::Symbol | Holder::Access => None,
        };
        let operands: Vec<_> = self.tiling.args(self.candidate).iter().filter_map(operand).collect();
        match self.tile() {
            Some(_) => format!("{}({})", self.name(), operands.join(", ")),
            None => self.name().to_owned(),
        }
    }
}
