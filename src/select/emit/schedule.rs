//! Emits the tasks of a block, and finds the register of each slot.
//!
//! A flag, such as SCC, is one physical bit that many instructions overwrite. Where a use finds it overwritten, it is
//! rematerialized: the instruction that sets it is repeated. That is always valid, since its operands are SSA.

use super::tasks::{Task, Work};
use super::{Emitter, Register};
use crate::error::Result;
use crate::rules::lang::Tile;
use crate::select::ssa::{BlockId, ValueId};
use crate::select::tile::Recipe;

/// Where a slot's value really is, once the tiles that only reuse a register are seen through.
enum Origin {
    /// This result of the instruction that fills this slot of the block.
    Result(u32, u8),
    Given(ValueId),
    Register(Register),
}

impl<'s> Emitter<'s> {
    pub(super) fn emit_block(&mut self, block: BlockId) -> Result<()> {
        (self.block, self.flag_holder, self.notes_written) = (block, None, 0);
        self.early_notes.clear();
        self.credited_lines.clear();
        let (tables, own) = (self.selected.tables, &self.selected.function.blocks[block]);
        let live: Vec<u32> =
            (0..self.tiling().slots.len() as u32).filter(|&slot| self.is_live(slot)).collect();
        let outlives_block =
            |&slot: &u32| self.location(slot).is_some_and(|location| !tables[location].local);
        let kept: Vec<u32> = live.iter().copied().filter(outlives_block).collect();

        let mut tasks = self.tasks_in_input_order(&live, &kept);
        if let Some(live_ranges) = &self.live_ranges {
            let (order, peak) = self.dependences(&tasks, live_ranges).order_for_pressure();
            self.pressure = self.pressure.max(live_ranges.across(block) + peak);
            tasks = order.into_iter().map(|task| tasks[task]).collect();
        }
        self.run(&tasks)?;
        self.emit_notes_before(u32::MAX);
        let exit = self.tasks_of(&own.exit, &[]);
        self.run(&exit)?;
        for slot in kept {
            let global = self.global(slot);
            self.exported[global] = Some(self.register(slot));
        }
        Ok(())
    }

    fn run(&mut self, tasks: &[Task<'s>]) -> Result<()> {
        for &Task { line, work } in tasks {
            self.output.source_line = line;
            self.emit_notes_before(line);
            match work {
                Work::Fixed(fixed) => self.emit_fixed(fixed)?,
                Work::Slot(slot) => {
                    let global = self.global(slot);
                    self.is_done[global] = true;
                    // A flag waits for the instruction that reads it.
                    if self.flag(self.location(slot)).is_none() {
                        self.emit_instruction(slot)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn origin(&self, mut slot: u32) -> Origin {
        loop {
            let candidate = self.chosen(slot);
            let first_operand = || self.tiling().args(candidate)[0].source;
            match (candidate.recipe, self.tile(slot)) {
                (_, Some(Tile { instruction: Some(_), result, .. })) => return Origin::Result(slot, *result),
                (Recipe::Tile(_), _) => slot = first_operand(),
                (Recipe::Result(result), _) => return Origin::Result(first_operand(), result),
                (Recipe::Given(value), _) => return Origin::Given(value),
                (Recipe::LiveIn(_), _) => {
                    let source =
                        self.selected.linked.problem.operands(self.selected.cover.choices[self.global(slot)])
                            [0];
                    return Origin::Register(
                        self.exported[source].expect("a definition comes before its uses"),
                    );
                }
            }
        }
    }

    pub(super) fn register(&mut self, slot: u32) -> Register {
        match self.origin(slot) {
            Origin::Register(register) => register,
            Origin::Given(value) => self.given_register(value),
            Origin::Result(maker, result) => {
                self.output.read(self.made_by[self.global(maker)].expect("operands come first"), result)
            }
        }
    }

    /// The register of `slot`, if it has been written already.
    pub(super) fn existing_register(&self, slot: u32) -> Option<Register> {
        let is_given = || matches!(self.chosen(slot).recipe, Recipe::Given(_) | Recipe::LiveIn(_));
        if !self.is_live(slot) || !self.is_done[self.global(slot)] && !is_given() {
            return None;
        }
        match self.origin(slot) {
            Origin::Register(register) => Some(register),
            Origin::Given(value) => self.given.get(&value).copied(),
            Origin::Result(maker, result) => self.output.peek(self.made_by[self.global(maker)]?, result),
        }
    }

    /// Leaves the value of `slot` in its flag, for an instruction that follows at once.
    pub(super) fn set_flag(&mut self, slot: u32) -> Result<()> {
        let Origin::Result(maker, _) = self.origin(slot) else { unreachable!("a flag never crosses blocks") };
        let global = self.global(maker);
        if self.flag_holder != Some(global) {
            self.made_by[global].into_iter().for_each(|earlier| self.output.drop_if_unread(earlier));
            self.emit_instruction(maker)?;
        }
        self.made_by[global].into_iter().for_each(|entry| self.output.read_flag(entry));
        Ok(())
    }
}
