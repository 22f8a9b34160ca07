//! Blocks and branches.

use rustc_hash::FxHashMap;

use super::{Importer, Lowering};
use crate::error::{Error, Result};
use crate::ir::{BlockId, Cfg, Defect, Fixed, Function, Step};
use crate::mir::{Body, Instr, Operand, OperandKind};
use crate::term::Op;

/// A `G_BRCOND`, with the block that follows if it is not taken.
pub struct Branch<'b, 'a> {
    pub condition: &'b Operand<'a>,
    pub taken: BlockId,
    pub not_taken: BlockId,
}

pub fn number_blocks(body: &Body<'_>) -> Result<FxHashMap<u32, BlockId>> {
    let mut numbers = FxHashMap::default();
    for (index, block) in body.blocks.iter().enumerate() {
        if numbers.insert(block.number, BlockId::new(index)).is_some() {
            return Err(Error::invalid(format!("two blocks are called bb.{}", block.number))
                .at_line(block.line)
                .help("give each a number of its own"));
        }
    }
    if numbers.is_empty() {
        Err(Error::invalid("the body has no blocks").help("the input may be cut short"))
    } else {
        Ok(numbers)
    }
}

/// A plain branch takes the whole wave one way.
pub fn check_branches_are_uniform(function: &Function<'_>) -> Result<()> {
    let is_divergent = |step: &Step| match *step {
        Step::Effect(branch) if !function[branch].facts.uniform => Some(function[branch].line),
        _ => None,
    };
    match function.blocks.iter().flat_map(|block| &block.exit).find_map(is_divergent) {
        None => Ok(()),
        Some(line) => Err(Error::unsupported(
            "cannot select unstructured divergent control flow: lanes may disagree on this G_BRCOND",
        )
        .at_line(line)
        .help("let llc write the MIR from IR; it structures divergent branches first. Or make the condition uniform")),
    }
}

impl<'a> Importer<'_, 'a> {
    pub fn label(&self, block: BlockId) -> String {
        format!("%bb.{}", self.body.blocks[block].number)
    }

    pub fn push_exit(&mut self, fixed: Fixed) {
        let block = self.builder.block();
        self.builder.function.blocks[block]
            .exit
            .push(Step::Fixed(Box::new(Fixed { line: self.builder.line, ..fixed })));
    }

    fn numbered_block(&self, number: u32) -> Result<BlockId> {
        self.blocks_by_number.get(&number).copied().ok_or_else(|| {
            Error::invalid(format!("there is no block bb.{number}"))
                .help("add it, or name another; the input may also be cut short")
        })
    }

    fn named_block(&self, operand: &Operand<'_>) -> Result<BlockId> {
        match operand.kind {
            OperandKind::Block(number) => self.numbered_block(number),
            _ => Err(Error::invalid(format!("expected a block, found `{}`", operand.text))),
        }
    }

    fn next_block(&self, block: BlockId) -> Result<BlockId> {
        let next = Some(BlockId(block.0 + 1)).filter(|next| next.index() < self.body.blocks.len());
        next.ok_or_else(|| {
            Error::invalid("the last block falls through to nothing").help("the input may be cut short")
        })
    }

    fn successors(&self, id: BlockId) -> Result<Vec<BlockId>> {
        let block = &self.body.blocks[id];
        let mut successors = Vec::new();
        for instr in block.instrs.iter().filter(|instr| matches!(instr.opcode, "G_BR" | "G_BRCOND")) {
            let target = instr
                .operand(usize::from(instr.opcode == "G_BRCOND"))
                .and_then(|target| self.named_block(target));
            successors.push(target.map_err(|error| error.at_line(instr.line))?);
        }
        // Without a `successors:` line, LLVM has a block fall through unless it ends in a jump or a return.
        let falls_through = match block.instrs.last().map(|last| last.opcode) {
            Some("G_BR") => false,
            Some("G_BRCOND") => true,
            _ if block.successors.is_some() => block.listed_successors().next().is_some(),
            last => {
                self.next_block(id).is_ok()
                    && last.is_none_or(|opcode| opcode.starts_with("G_") || opcode == "COPY")
            }
        };
        successors.extend(falls_through.then(|| self.next_block(id)).transpose()?);
        successors.dedup();
        Ok(successors)
    }

    pub(super) fn control_flow(&self) -> Result<Cfg> {
        let blocks = &self.body.blocks;
        // A jump table would otherwise pass for a set of unreachable blocks.
        if let Some(jump) = blocks
            .iter()
            .flat_map(|block| block.instrs.last())
            .find(|last| matches!(last.opcode, "G_BRJT" | "G_BRINDIRECT"))
        {
            return Err(super::cannot_select(jump.opcode, self.builder.tables).at_line(jump.line));
        }
        let successors = self
            .builder
            .function
            .block_ids()
            .map(|id| self.successors(id).map_err(|error| error.at_line(blocks[id].line)));
        Cfg::new(successors.collect::<Result<_>>()?).map_err(|defect| {
            let (block, problem) = match defect {
                Defect::Unreachable(block) => (block, "cannot be reached"),
                Defect::Irreducible(block) => {
                    (block, "heads an irreducible loop: one that has another way in")
                }
            };
            Error::unsupported(format!("cannot select bb.{}, which {problem}", blocks[block].number))
                .at_line(blocks[block].line)
                .help("let llc write the MIR from IR; it repairs such control flow first")
        })
    }

    /// `branches` are the last instructions of the block.
    pub(super) fn import_branches(
        &mut self,
        branches: &[Instr<'a>],
        lowering: &mut dyn Lowering,
    ) -> Result<()> {
        let block = self.builder.block();
        let (conditional, next) = match branches {
            [jump] if jump.opcode == "G_BR" => (None, self.named_block(jump.operand(0)?)?),
            [conditional] => (Some(conditional), self.next_block(block)?),
            [conditional, jump] if (conditional.opcode, jump.opcode) == ("G_BRCOND", "G_BR") => {
                (Some(conditional), self.named_block(jump.operand(0)?)?)
            }
            _ => return Err(Error::invalid("a branch must end its block").help("start a new block after it")),
        };
        if let Some(instr) = conditional {
            let branch = Branch {
                condition: instr.operand(0)?,
                taken: self.named_block(instr.operand(1)?)?,
                not_taken: next,
            };
            if lowering.divergent_branch(self, &branch)? {
                return Ok(());
            }
            if self.spans_lanes(branch.condition) {
                return Err(Error::invalid("a G_BRCOND cannot test a vector"));
            }
            let args = [self.slice(branch.condition, 0, 1)?, self.builder.symbol(self.label(branch.taken))];
            let effect = self.builder.apply(Op::BRANCH, 0, &args);
            self.builder.function.blocks[block].exit.push(Step::Effect(effect));
        }
        self.push_exit(lowering.jump(&self.label(next)));
        Ok(())
    }
}
