//! Blocks, branches and phis.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Importer, Lowering};
use crate::error::{Error, Result};
use crate::ir::{BlockId, Cfg, Defect, Fixed, Function, Phi, Step};
use crate::mir::{Body, Instr, Operand, OperandKind};
use crate::term::{Graph, Op, Width};

/// A `G_BRCOND`, with the block that follows if it is not taken.
pub struct Branch<'b, 'a> {
    pub condition: &'b Operand<'a>,
    pub taken: BlockId,
    pub not_taken: BlockId,
}

/// The bits of a `G_PHI` that one of our phis carries.
pub struct PhiPart<'i, 'a> {
    instr: &'i Instr<'a>,
    bits: Range<Width>,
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

impl<'i, 'a> Importer<'i, 'a> {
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

    /// Makes our phis for each `G_PHI`: one for each boolean, and otherwise one for each register's worth.
    pub(super) fn declare_phis(&mut self, cfg: &Cfg) -> Result<Vec<Vec<PhiPart<'i, 'a>>>> {
        let mut all = Vec::new();
        for block in self.builder.function.block_ids() {
            self.builder.enter(block);
            let mut parts = Vec::new();
            for instr in self.body.blocks[block].instrs.iter().filter(|instr| instr.opcode == "G_PHI") {
                if cfg.predecessors[block].is_empty() || block == BlockId(0) {
                    return Err(Error::invalid("the entry block cannot have a G_PHI")
                        .at_line(instr.line)
                        .help("put a block before it"));
                }
                self.declare_phi(instr, &mut parts).map_err(|error| error.at_line(instr.line))?;
            }
            all.push(parts);
        }
        Ok(all)
    }

    fn declare_phi(&mut self, instr: &'i Instr<'a>, parts: &mut Vec<PhiPart<'i, 'a>>) -> Result<()> {
        self.builder.line = instr.line;
        let (layout, block, shape) =
            (&self.builder.tables.layout, self.builder.block(), self.shape(instr.def(0)?)?);
        let stride = match shape.bits {
            1 => 1,
            bits if bits.is_multiple_of(layout.widest_phi) => layout.widest_phi,
            _ if self.span.is_some() && shape.width() > layout.word => layout.widest_phi,
            _ => layout.word,
        };
        let is_scalar = self.span.is_some() && !self.spans_lanes(instr.def(0)?);
        let mut values = Vec::new();
        for start in (0..shape.width()).step_by(stride.into()) {
            let bits = start..shape.width().min(start + stride);
            let value = self.builder.opaque(stride, block, 0);
            self.builder.function[value].facts.uniform = is_scalar;
            self.builder.function.blocks[block].phis.push(Phi {
                value,
                inputs: Vec::new(),
                needs_uniform_location: false,
            });
            values.push(self.extract(value, 0, bits.end - bits.start));
            parts.push(PhiPart { instr, bits });
        }
        self.define(instr.def(0)?, &values)
    }

    /// Gives the phis of `successor` their inputs from the current block.
    pub(super) fn feed_phis(&mut self, successor: BlockId, parts: &[PhiPart<'_, '_>]) -> Result<()> {
        let from = self.builder.block();
        let label = OperandKind::Block(self.body.blocks[from].number);
        for (index, PhiPart { instr, bits }) in parts.iter().enumerate() {
            self.builder.line = instr.line;
            let pair = instr.uses().chunks_exact(2).find(|pair| pair[1].kind == label);
            let pair = pair.ok_or_else(|| {
                Error::invalid(format!("this G_PHI has no value for {}", self.label(from)))
                    .help("give it one for each predecessor")
            });
            let input = pair.and_then(|pair| self.slice(&pair[0], bits.start, bits.end - bits.start));
            let input = input.map_err(|error| error.at_line(instr.line))?;
            let width = self.builder.facts(self.builder.function.blocks[successor].phis[index].value).width;
            let input = self.resize(input, width, Op::ANYEXT);
            self.builder.function.blocks[successor].phis[index].inputs.push((from, input));
        }
        Ok(())
    }

    /// Outside a loop header all inputs are imported by now, and what holds of each holds of the phi.
    pub(super) fn learn_of_phis(&mut self, block: BlockId, cfg: &Cfg) {
        let function = &mut self.builder.function;
        for index in 0..function.blocks[block].phis.len() {
            let Phi { value, inputs, .. } = &function.blocks[block].phis[index];
            let common =
                inputs.iter().map(|&(_, input)| *function.facts(input)).reduce(|all, next| all.either(&next));
            if let (Some(common), true) = (common, inputs.len() == cfg.predecessors[block].len()) {
                let value = *value;
                function[value].facts.learn(&common.either(&common));
            }
        }
    }
}
