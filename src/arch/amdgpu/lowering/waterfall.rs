//! Waterfall loops: repeats an instruction for each distinct value of an operand that must be in SGPRs and yet
//! differs by lane. Each round takes the first active lane's value, and runs the instruction in the lanes that share it.
//!
//! ```text
//!         all = exec
//! test:   scalar = readfirstlane(operand);  round = exec;  exec &= (operand == scalar)
//! body:   the instruction, reading `scalar`;  exec ^= round;  back to `test` while any lane is left
//! after:  exec = all
//! ```

use super::AmdgpuLowering;
use super::operands::{physical, reg_sequence, subregister};
use crate::error::{Error, Result};
use crate::machine::{Block, OwnedInstr, OwnedOperand};
use crate::rules::lang::LocationId;
use crate::rules::term::{Graph, Width};
use crate::select::ssa::{self, BlockId, Fixed, Step, ValueId, held_in};

impl AmdgpuLowering<'_, '_> {
    pub(super) fn add_waterfalls(&mut self, function: &mut ssa::Function<'_>) -> Result<()> {
        let mut highest = self.source.body.blocks.iter().map(Block::number).max().unwrap_or(0);
        for block in function.block_ids() {
            // Backwards, so that the positions of the steps still to be seen stay valid.
            for position in (0..function.blocks[block].steps.len()).rev() {
                let Step::Fixed(fixed) = &function.blocks[block].steps[position] else { continue };
                if fixed.uses.iter().any(|&used| self.is_divergent_scalar(function, used)) {
                    highest = highest.checked_add(3).ok_or_else(|| {
                        Error::invalid("no numbers are left for new blocks")
                            .help("give the blocks lower numbers")
                    })?;
                    self.add_waterfall(function, block, position, [highest - 2, highest - 1, highest])?;
                }
            }
        }
        Ok(())
    }

    fn is_divergent_scalar(
        &self,
        function: &ssa::Function<'_>,
        (value, location): (ValueId, LocationId),
    ) -> bool {
        location == self.sgpr && !function.facts(value).uniform
    }

    /// Puts the step at `position` into a loop, with three new blocks.
    fn add_waterfall(
        &mut self,
        function: &mut ssa::Function<'_>,
        block: BlockId,
        position: usize,
        [test, body, after]: [u32; 3],
    ) -> Result<()> {
        let Step::Fixed(old) = &mut function.blocks[block].steps[position] else { return Ok(()) };
        let old = std::mem::take(&mut **old);
        let lanes = self.tables.layout.lanes;
        let exec = physical(if lanes == 64 { "$exec" } else { "$exec_lo" });
        let on_masks = |name: &str, suffix: &str| OwnedInstr::new(format!("{name}_B{lanes}{suffix}"));
        let (all, round) = (self.mask_temporary("all")?, self.mask_temporary("round")?);

        let (mut instrs, mut operands, mut tests) = (Vec::new(), Vec::new(), Vec::new());
        instrs.push(on_masks("S_MOV", "").defining(&all).with(&exec));
        for &(value, location) in &old.uses {
            operands.push(match self.is_divergent_scalar(function, (value, location)) {
                true => self.test_first_lane(value, function.facts(value).width, &mut instrs, &mut tests)?,
                false => held_in(value, location),
            });
        }
        let mut sharing = tests.remove(0);
        for test in tests {
            let both = self.mask_temporary("sharing")?;
            instrs.push(on_masks("S_AND", "").defining(&both).with(sharing).with(test).clobbering("$scc"));
            sharing = both.as_use();
        }
        let narrow = on_masks("S_AND_SAVEEXEC", "").defining(&round).with(sharing);
        instrs.push(narrow.writing("$exec").clobbering("$scc").reading("$exec"));
        let block_starts = vec![(1, test), (instrs.len(), body)];
        for instr in &old.instrs {
            let filled = instr.fill(|placeholder, _, out: &mut Vec<_>| {
                out.push(operands[placeholder.index as usize].clone());
                Ok(())
            });
            instrs.push(filled?.owned());
        }
        let Fixed { instrs, uses, .. } = Fixed::new(instrs);

        // A second step, since a step's results are defined by its last instruction.
        let end = Fixed::new([
            on_masks("S_XOR", "_term").defining(&exec).with(&exec).with(round.as_use()).clobbering("$scc"),
            OwnedInstr::new("SI_WATERFALL_LOOP").with(OwnedOperand::label(test)).reading("$exec"),
            on_masks("S_MOV", "").defining(&exec).with(all.as_use()),
        ]);
        let end = Fixed { block_starts: vec![(2, after)], line: old.line, ..end };
        let own = &mut function.blocks[block];
        own.last_part.get_or_insert(after);
        own.steps
            .splice(position..=position, [Fixed { instrs, uses, block_starts, ..old }.into(), end.into()]);
        Ok(())
    }

    fn mask_temporary(&mut self, purpose: &str) -> Result<OwnedOperand> {
        self.temporary_in(purpose, self.lane_mask, 1)
    }

    /// Adds to `instrs` those that read the first lane's `value`, and returns the SGPRs that then hold it. Adds to
    /// `tests`, for each two words, the mask of the lanes that have the same.
    fn test_first_lane(
        &mut self,
        value: ValueId,
        width: Width,
        instrs: &mut Vec<OwnedInstr>,
        tests: &mut Vec<OwnedOperand>,
    ) -> Result<OwnedOperand> {
        let words =
            (0..width / 32).map(|_| self.temporary_in("first", self.sgpr, 32)).collect::<Result<Vec<_>>>()?;
        let whole = held_in(value, self.vgpr);
        let part = |first: usize, count: usize| match count == words.len() {
            true => whole.clone(),
            false => whole.clone().with_subregister(subregister(first..first + count)),
        };
        let joined = |words: &[OwnedOperand]| reg_sequence(words.iter().map(OwnedOperand::as_use), 1);
        for (start, chunk) in (0..).step_by(2).zip(words.chunks(2)) {
            for (index, word) in (start..).zip(chunk) {
                instrs.push(
                    OwnedInstr::new("V_READFIRSTLANE_B32")
                        .defining(word)
                        .with(part(index, 1))
                        .reading("$exec"),
                );
            }
            let (mut scalar, same) = (chunk[0].clone(), self.mask_temporary("same")?);
            if chunk.len() == 2 {
                scalar = self.temporary_in("pair", self.sgpr, 64)?;
                instrs.push(joined(chunk).defining(&scalar));
            }
            let compare = OwnedInstr::new(format!("V_CMP_EQ_U{}_e64", 32 * chunk.len())).defining(&same);
            instrs.push(compare.with(scalar.as_use()).with(part(start, chunk.len())).reading("$exec"));
            tests.push(same.as_use());
        }
        if let [word] = &words[..] {
            return Ok(word.as_use());
        }
        let scalar = self.temporary_in("scalar", self.sgpr, width)?;
        instrs.push(joined(&words).defining(&scalar));
        Ok(scalar.as_use())
    }
}
