//! Puts the chosen instructions of a block in order.
//!
//! A flag, such as SCC, is one physical bit that many instructions overwrite. Where a use finds it overwritten, it is
//! rematerialized: the instruction that sets it is repeated. That is always valid, since its operands are SSA.

use crate::select::ssa::ValueId;
use smallvec::SmallVec;

use super::{Emitter, Register};
use crate::error::Result;
use crate::rules::lang::{Holder, Tile};
use crate::rules::term::Graph;
use crate::select::extract::CandidateKind;
use crate::select::ssa::{BlockId, Step};
use crate::select::tile::{Arg, Recipe};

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
        let (own, tiling) = (&self.selected.function.blocks[block], self.tiling());
        let live: Vec<u32> = (0..tiling.slots.len() as u32).filter(|&slot| self.is_live(slot)).collect();
        let access =
            |slot: u32| tiling.args(self.chosen(slot)).iter().find(|arg| arg.holder == Holder::Access);
        let timed =
            live.iter().filter_map(|&slot| Some((tiling.graph.facts(access(slot)?.class()).ready, slot)));
        let mut accesses: Vec<(u32, u32)> = timed.collect();
        accesses.sort_by_key(|&(time, _)| time);
        let mut accesses = accesses.into_iter().peekable();

        for step in own.entry.iter().chain(&own.steps) {
            self.reach(step);
            if let Step::Access(now) = *step {
                while let Some((_, slot)) = accesses.next_if(|&(time, _)| time <= now) {
                    self.ensure(slot)?;
                }
            }
            self.emit_step(step)?;
        }
        let tables = self.selected.tables;
        let kept: Vec<u32> = live
            .into_iter()
            .filter(|&slot| self.location(slot).is_some_and(|location| !tables[location].local))
            .collect();
        kept.iter().try_for_each(|&slot| self.ensure(slot))?;
        self.emit_notes_before(u32::MAX);
        for step in &own.exit {
            self.reach(step);
            self.emit_step(step)?;
        }
        for slot in kept {
            let global = self.global(slot);
            self.exported[global] = Some(self.register(slot));
        }
        Ok(())
    }

    /// What is emitted from now on comes from the line of `step`.
    fn reach(&mut self, step: &Step) {
        self.output.source_line = step.line(self.selected.function).unwrap_or(0);
        self.emit_notes_before(self.output.source_line);
    }

    fn emit_step(&mut self, step: &'s Step) -> Result<()> {
        let tiling = self.tiling();
        for (value, location) in step.demands() {
            self.ensure(tiling.slot_of(value, location).expect("every root is covered"))?;
        }
        match step {
            Step::Compute(value) => {
                let Some(class) =
                    tiling.graph.class_of(*value).filter(|&class| tiling.graph.facts(class).width > 0)
                else {
                    return Ok(());
                };
                if !self.debug_locations.is_empty() {
                    self.credit_halves(class);
                }
                for slot in
                    self.selected.tables.location_ids().filter_map(|location| tiling.slot_at(class, location))
                {
                    if self.is_live(slot) && self.kind(slot) != CandidateKind::Copy {
                        self.ensure(slot)?;
                    }
                }
            }
            Step::Fixed(fixed) => self.emit_fixed(fixed)?,
            Step::Access(_) | Step::Effect(_) => {}
        }
        Ok(())
    }

    /// Emits `root` and whatever it still needs. A flag only gets its operands ready.
    fn ensure(&mut self, root: u32) -> Result<()> {
        let mut stack: SmallVec<[u32; 16]> = [root].into_iter().collect();
        while let Some(&slot) = stack.last() {
            let operands = self.tiling().args(self.chosen(slot)).iter().filter_map(Arg::slot);
            let missing = operands.filter(|&operand| !self.is_done[self.global(operand)]);
            // A flag comes last, so that the other operands do not overwrite it.
            if let Some(operand) = missing.min_by_key(|&operand| self.flag(self.location(operand)).is_some())
            {
                stack.push(operand);
                continue;
            }
            stack.pop();
            let global = self.global(slot);
            if !std::mem::replace(&mut self.is_done[global], true) && self.flag(self.location(slot)).is_none()
            {
                self.emit_instruction(slot)?;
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
