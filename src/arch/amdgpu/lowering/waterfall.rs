//! Repeats an instruction for each distinct value of an operand that must be in SGPRs and differs by lane.
//!
//! Each round takes the first active lane's value, and runs the instruction in the lanes that share it.

use super::Function;
use super::draft::{Draft, Field};
use crate::error::Result;
use crate::rules::term::{Graph, Id};
use crate::select::ssa::{self, BlockId, Fixed, Step};

impl Function<'_, '_> {
    pub(super) fn add_waterfalls(&mut self, function: &mut ssa::Function<'_>) -> Result<()> {
        let mut next_block = None;
        for block in function.block_ids() {
            let needs_loop = |step: &Step| match step {
                Step::Fixed(fixed) => fixed.uses.iter().any(|&operand| self.differs(function, operand)),
                _ => false,
            };
            let steps = function.blocks[block].steps.iter().enumerate();
            let found: Vec<usize> =
                steps.filter(|(_, step)| needs_loop(step)).map(|(index, _)| index).collect();
            // Backwards, so that the positions stay valid. The first to be made thus ends the block.
            for index in found.into_iter().rev() {
                let blocks = &self.source.body.blocks;
                let first: &mut u64 = next_block.get_or_insert_with(|| {
                    blocks.iter().map(|block| u64::from(block.number) + 1).max().unwrap_or(0)
                });
                self.add_waterfall(function, block, index, *first)?;
                *first += 3;
            }
        }
        Ok(())
    }

    fn differs(
        &self,
        function: &ssa::Function<'_>,
        (value, location): (Id, crate::rules::lang::LocationId),
    ) -> bool {
        location == self.sgpr && !function.facts(value).uniform
    }

    /// Makes the blocks `first`, `first + 1` and `first + 2`: the test, the instruction, and what follows.
    fn add_waterfall(
        &mut self,
        function: &mut ssa::Function<'_>,
        block: BlockId,
        index: usize,
        first: u64,
    ) -> Result<()> {
        let Step::Fixed(old) = &mut function.blocks[block].steps[index] else { return Ok(()) };
        let old = std::mem::take(&mut **old);
        let lanes = self.tables.layout.lanes;
        let exec = if lanes == 64 { "$exec" } else { "$exec_lo" };
        let mask = self.class(self.lane_mask, 1)?.to_owned();
        let (all, round) = (self.temporary("all"), self.temporary("round"));

        let (mut draft, mut fields, mut tests) = (Draft::default(), Vec::new(), Vec::new());
        draft.line(format!("{all}:{mask} = S_MOV_B{lanes} {exec}")).line(format!("bb.{first}:"));
        for &(value, location) in &old.uses {
            fields.push(match self.differs(function, (value, location)) {
                true => Field::Text(self.test_first_lane(&mut draft, value, function, &mut tests)?),
                false => Field::Value(value, location),
            });
        }
        let mut sharing = tests.remove(0);
        for test in tests {
            let both = self.temporary("sharing");
            draft.line(format!("{both}:{mask} = S_AND_B{lanes} {sharing}, {test}, implicit-def dead $scc"));
            sharing = both;
        }
        draft.line(format!("{round}:{mask} = S_AND_SAVEEXEC_B{lanes} {sharing}"));
        draft.text(", implicit-def $exec, implicit-def dead $scc, implicit $exec");
        draft.line(format!("bb.{}:", first + 1)).line(&old.text[0]);
        fields.iter().zip(&old.text[1..]).for_each(|(field, text)| _ = draft.field(field).text(text));
        let Fixed { text, uses, .. } = draft.take();

        draft.line(format!("{exec} = S_XOR_B{lanes}_term {exec}, {round}, implicit-def dead $scc"));
        draft
            .line(format!("SI_WATERFALL_LOOP %bb.{first}, implicit $exec"))
            .line(format!("bb.{}:", first + 2));
        let own = &mut function.blocks[block];
        if own.last_part.is_none() {
            own.last_part = Some(first + 2);
            self.source.body.blocks[block].successors.map(|list| draft.line(format!("successors: {list}")));
        }
        let end = Fixed { line: old.line, ..draft.line(format!("{exec} = S_MOV_B{lanes} {all}")).take() };
        own.steps.splice(
            index..=index,
            [Fixed { text, uses, ..old }, end].map(|fixed| Step::Fixed(Box::new(fixed))),
        );
        Ok(())
    }

    /// Returns the SGPRs that hold the first lane's `value`, and adds the masks of the lanes that agree.
    fn test_first_lane(
        &mut self,
        draft: &mut Draft,
        value: Id,
        function: &ssa::Function<'_>,
        tests: &mut Vec<String>,
    ) -> Result<String> {
        let width = function.facts(value).width;
        let (word_class, pair_class) =
            (self.class(self.sgpr, 32)?.to_owned(), self.class(self.sgpr, 64)?.to_owned());
        let mask = self.class(self.lane_mask, 1)?.to_owned();
        let words: Vec<String> = (0..width / 32).map(|_| self.temporary("first")).collect();
        let joined = |words: &[String]| {
            let parts = words.iter().enumerate().map(|(index, word)| format!("{word}, %subreg.sub{index}"));
            format!("REG_SEQUENCE {}", parts.collect::<Vec<_>>().join(", "))
        };
        let part = |first: usize, count: usize| {
            let names: Vec<_> = (first..first + count).map(|index| format!("sub{index}")).collect();
            if count == words.len() { String::new() } else { format!(".{}", names.join("_")) }
        };
        for (start, chunk) in (0..).step_by(2).zip(words.chunks(2)) {
            for (index, word) in (start..).zip(chunk) {
                draft.line(format!("{word}:{word_class} = V_READFIRSTLANE_B32 ")).value(value, self.vgpr);
                draft.text(part(index, 1)).text(", implicit $exec");
            }
            let (mut scalar, test) = (chunk[0].clone(), self.temporary("same"));
            if chunk.len() == 2 {
                scalar = self.temporary("pair");
                draft.line(format!("{scalar}:{pair_class} = {}", joined(chunk)));
            }
            draft.line(format!("{test}:{mask} = V_CMP_EQ_U{}_e64 {scalar}, ", 32 * chunk.len()));
            draft.value(value, self.vgpr).text(part(start, chunk.len())).text(", implicit $exec");
            tests.push(test);
        }
        if let [word] = &words[..] {
            return Ok(word.clone());
        }
        let whole = self.temporary("scalar");
        draft.line(format!("{whole}:{} = {}", self.class(self.sgpr, width)?, joined(&words)));
        Ok(whole)
    }
}
