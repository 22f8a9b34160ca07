//! Branches.

use super::successors::{all_successors, named_block, next_block};
use super::{Importer, Lowering};
use crate::error::{Error, Result};
use crate::machine::{Instr, Operand, OwnedOperand};
use crate::rules::rewrite::Builder;
use crate::rules::term::Op;
use crate::select::ssa::{BlockId, Cfg, Defect, Fixed, FunctionBuilder, Sides, Step, Value};

/// A `G_BRCOND`, with the block that follows if it is not taken.
pub struct Branch<'b, 'a> {
    pub condition: &'b Operand<'a>,
    pub taken: BlockId,
    pub not_taken: BlockId,
}

/// A plain branch takes the whole wave one way. If its condition is uniform only by the input's promise, it now
/// tests whether any lane's is true.
pub fn make_branches_uniform(builder: &mut FunctionBuilder<'_, '_>, lowering: &dyn Lowering) -> Result<()> {
    let mut is_promised = None;
    for block in builder.function.block_ids() {
        let function = &builder.function;
        let Some(&Step::Effect(branch)) = function.blocks[block].exit.first() else { continue };
        let Value { node, facts, line, .. } = function[branch];
        if facts.uniform {
            continue;
        }
        if !*is_promised.get_or_insert_with(|| lowering.has_uniform_branches()) {
            return Err(Error::unsupported(
                "cannot select unstructured divergent control flow: lanes may disagree on this G_BRCOND",
            )
            .at_line(line)
            .help("let llc write the MIR from IR; it structures divergent branches first. Or make the condition uniform"));
        }
        builder.function.blocks[block]
            .steps
            .retain(|step| !matches!(*step, Step::Compute(value) if value == branch));
        builder.enter(block);
        builder.line = line;
        let lanes = builder.tables.layout.lanes;
        let args = [builder.apply(Op::BALLOT, lanes, &node.args()[..1]), builder.constant(lanes, 0)];
        let any_lane = builder.apply(Op::NE, 1, &args);
        builder.function.blocks[block].exit[0] =
            Step::Effect(builder.apply(Op::BRANCH, 0, &[any_lane, node.args()[1]]));
    }
    Ok(())
}

impl<'a> Importer<'_, 'a> {
    pub fn label(&self, block: BlockId) -> OwnedOperand {
        OwnedOperand::label(self.body.blocks[block].number())
    }

    pub fn push_exit(&mut self, fixed: Fixed) {
        let block = self.builder.block();
        self.builder.function.blocks[block].exit.push(Fixed { line: self.builder.line, ..fixed }.into());
    }

    pub(super) fn control_flow(&self) -> Result<Cfg> {
        Cfg::new(all_successors(self.body, &self.blocks_by_number)?).map_err(|defect| {
            let (block, problem) = match defect {
                Defect::Unreachable(block) => (&self.body.blocks[block], "cannot be reached"),
                Defect::Irreducible(block) => {
                    (&self.body.blocks[block], "heads an irreducible loop: one that has another way in")
                }
            };
            Error::unsupported(format!("cannot select bb.{}, which {problem}", block.number()))
                .at_line(block.line)
                .help("let llc write the MIR from IR; it repairs such control flow first")
        })
    }

    fn named_block(&self, operand: &Operand<'_>) -> Result<BlockId> {
        named_block(operand, &self.blocks_by_number)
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
            [conditional] => (Some(conditional), next_block(self.body, block)?),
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
            let own = &mut self.builder.function.blocks[block];
            own.exit.push(Step::Effect(effect));
            own.sides = Sides { if_true: Some(branch.taken), if_false: Some(next) };
        }
        self.push_exit(lowering.jump(self.label(next)));
        Ok(())
    }
}
