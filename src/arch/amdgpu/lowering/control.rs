//! Structured control flow: `amdgcn.if`, `else` and `loop` join with the branch that follows them.

use super::AmdgpuLowering;
use crate::error::{Error, Result};
use crate::machine::{Instr, Operand, OwnedInstr};
use crate::rules::lang::LocationId;
use crate::rules::term::{Op, Traits};
use crate::select::import::{Branch, Importer, Lowering};
use crate::select::ssa::{Fixed, Step, ValueId, held_in};

/// A pseudo-instruction of structured control flow, which llc expands to changes of EXEC.
fn changing_exec(instr: OwnedInstr) -> Fixed {
    Fixed::new([instr.clobbering("$exec").clobbering("$scc").reading("$exec")])
}

/// A control-flow intrinsic that waits for the branch on its result.
pub struct Pending {
    /// The virtual register that the branch must test.
    condition: Option<u32>,
    opcode: &'static str,
    operand: (ValueId, LocationId),
    /// The lanes to bring back later.
    saved: Option<ValueId>,
}

impl AmdgpuLowering<'_, '_> {
    /// Imports `instr` if it calls an intrinsic of structured control flow. Returns false for anything else.
    pub(super) fn import_control(
        &mut self,
        importer: &mut Importer<'_, '_>,
        instr: &Instr<'_>,
    ) -> Result<bool> {
        let (opcode, operand) = match instr.name() {
            "llvm.amdgcn.if" => ("SI_IF", (importer.slice(instr.operand(1)?, 0, 1)?, self.lane_mask)),
            "llvm.amdgcn.else" => ("SI_ELSE", (self.mask(importer, instr.operand(1)?)?, self.sgpr)),
            // `branches/loop_masks.rs` puts the condition of this turn in place of the mask.
            "llvm.amdgcn.loop" if importer.width(instr.operand(1)?)? == 1 => {
                ("SI_LOOP", (importer.value(instr.operand(1)?)?, self.lane_mask))
            }
            "llvm.amdgcn.loop" => ("SI_LOOP", (self.mask(importer, instr.operand(1)?)?, self.sgpr)),
            "llvm.amdgcn.end.cf" => return self.import_end(importer, instr).map(|()| true),
            _ => return Ok(false),
        };
        let mut saved = None;
        if opcode != "SI_LOOP" {
            self.check_wave_size(importer, instr.def(1)?)?;
            let builder = &mut importer.builder;
            let mask =
                *saved.insert(builder.opaque(self.tables.layout.lanes, builder.block(), builder.now()));
            (builder.function[mask].belongs_to_wave, builder.function[mask].facts.uniform) = (true, true);
            importer.define(instr.def(1)?, &[mask])?;
        }
        let condition = instr.def(0)?.register();
        let block = &importer.body.blocks[importer.builder.block()];
        let is_tested = |other: &Instr<'_>| {
            other.opcode == "G_BRCOND" && other.uses().first().and_then(Operand::register) == condition
        };
        if !block.instrs.iter().any(is_tested) {
            return Err(Error::unsupported(format!(
                "cannot select {} unless its block ends by branching on it",
                instr.name()
            )));
        }
        self.pending = Some(Pending { condition, opcode, operand, saved });
        Ok(true)
    }

    /// Imports `branch` if it tests the result of `amdgcn.if`, `else` or `loop`. Their pseudo-instructions go on to the
    /// taken side, and jump to the other only when no lane is left for the taken one.
    pub(super) fn import_branch(
        &mut self,
        importer: &mut Importer<'_, '_>,
        branch: &Branch<'_, '_>,
    ) -> Result<bool> {
        let pending = self.pending.take().filter(|pending| pending.condition == branch.condition.register());
        let Some(Pending { opcode, operand: (value, location), saved, .. }) = pending else {
            return Ok(false);
        };
        let pseudo =
            OwnedInstr::new(opcode).with(held_in(value, location)).with(importer.label(branch.not_taken));
        let defs = saved.map(|saved| (saved, self.sgpr)).into_iter().collect();
        importer.push_exit(Fixed { defs, ..changing_exec(pseudo) });
        importer.push_exit(self.jump(importer.label(branch.taken)));
        let block = importer.builder.block();
        let own = &mut importer.builder.function.blocks[block];
        own.rejoin = Some(if opcode == "SI_LOOP" { branch.taken } else { branch.not_taken });
        own.sides.if_true = (opcode == "SI_IF").then_some(branch.taken);
        Ok(true)
    }

    /// `end.cf` re-enables the waiting lanes, and is moved to the start of its block. That is harmless if only pure
    /// values come before it: they are just computed in more lanes.
    fn import_end(&mut self, importer: &mut Importer<'_, '_>, instr: &Instr<'_>) -> Result<()> {
        let mask = self.mask(importer, instr.operand(1)?)?;
        let (block, operators) = (importer.builder.block(), &self.tables.operators);
        let function = &mut importer.builder.function;
        let is_pure = |step: &Step| match step {
            Step::Compute(value) => !operators.has(function[*value].node.op, Traits::ANCHORED),
            _ => false,
        };
        if !function.blocks[block].steps.iter().all(is_pure)
            || function[mask].node.op != Op::INPUT && function[mask].block == Some(block)
        {
            return Err(Error::unsupported("cannot select llvm.amdgcn.end.cf after other work in its block")
                .help("split the block before it"));
        }
        function.blocks[block]
            .entry
            .push(changing_exec(OwnedInstr::new("SI_END_CF").with(held_in(mask, self.sgpr))).into());
        Ok(())
    }

    fn mask(&self, importer: &mut Importer<'_, '_>, operand: &Operand<'_>) -> Result<ValueId> {
        self.check_wave_size(importer, operand)?;
        importer.value(operand)
    }

    fn check_wave_size(&self, importer: &Importer<'_, '_>, mask: &Operand<'_>) -> Result<()> {
        let (written, lanes) = (importer.width(mask)?, self.tables.layout.lanes);
        if written == lanes {
            return Ok(());
        }
        Err(Error::invalid(format!(
            "this is code for waves of {written} lanes, and {} has {lanes} here",
            self.tables.processor
        ))
        .help("select for the processor and the `target-features` that the MIR was written for"))
    }
}
