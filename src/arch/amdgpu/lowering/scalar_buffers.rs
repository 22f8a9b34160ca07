//! `s.buffer.load`, which the lanes must do for themselves if its address turns out to differ among them.

use super::AmdgpuLowering;
use super::direct::constant_of;
use super::operands::reg_sequence;
use crate::error::Result;
use crate::machine::{Instr, OwnedInstr, OwnedOperand};
use crate::rules::term::{Graph, Width};
use crate::select::import::Importer;
use crate::select::ssa::{self, Behaviour, Fixed, Step, ValueId, held_in};

/// A scalar load, with what it takes to do it in the lanes instead.
pub struct ScalarLoad {
    result: ValueId,
    /// The offset, if that is a constant and so no operand.
    constant: Option<ValueId>,
    opcode: String,
    policy: i128,
    no_offset: OwnedOperand,
}

impl AmdgpuLowering<'_, '_> {
    pub(super) fn scalar_buffer_load(
        &mut self,
        importer: &mut Importer<'_, '_>,
        instr: &Instr<'_>,
    ) -> Result<()> {
        let [resource, offset, policy] = instr.arguments() else { return Err(self.lacks(instr)) };
        let row = self.table(&format!("scalar-buffer.{}", importer.width(instr.def(0)?)?), instr)?;
        let [scalar, vector, bits] = &row[..] else { return Err(self.lacks(instr)) };
        let bits: Width = bits.parse().map_err(|_| self.lacks(instr))?;
        let (largest, policy) =
            (self.entry("scalar-buffer.largest-offset", instr)?, self.buffer_policy(instr, policy)?.0);
        let fitting = constant_of(importer, offset).filter(|offset| (0..=largest).contains(offset));
        let (resource, offset) = (importer.slice(resource, 0, 128)?, importer.slice(offset, 0, 32)?);
        let load =
            OwnedInstr::new(format!("{scalar}{}", if fitting.is_some() { "_IMM" } else { "_SGPR_IMM" }))
                .with(held_in(resource, self.sgpr))
                .with_all(fitting.is_none().then(|| held_in(offset, self.sgpr)))
                .with_all([fitting.unwrap_or(0), policy])
                .accessing(invariant_load(bits));
        let result = importer.builder.define_fixed([load], bits.max(32), self.sgpr, Behaviour::PURE);
        let opcode = format!("{vector}{}_OFFEN", self.entry::<String>("buffer.encoding", instr)?);
        let no_offset = self.no_scalar_offset(instr)?;
        self.scalar_loads.push(ScalarLoad {
            result,
            constant: fitting.map(|_| offset),
            opcode,
            policy,
            no_offset,
        });
        Self::define_from(importer, instr, 0, result, Width::MAX)
    }

    /// Gives the lanes each scalar load whose address has turned out to differ among them.
    pub(super) fn spread_scalar_loads(&mut self, function: &mut ssa::Function<'_>) -> Result<()> {
        for load in std::mem::take(&mut self.scalar_loads) {
            let (facts, block) = (*function.facts(load.result), function[load.result].block);
            let block = block.filter(|_| !facts.uniform);
            let defines = |step: &&mut Step| match step {
                Step::Fixed(fixed) => fixed.defs.first().is_some_and(|def| def.0 == load.result),
                _ => false,
            };
            let Some(Step::Fixed(old)) =
                block.and_then(|block| function.blocks[block].steps.iter_mut().find(defines))
            else {
                continue;
            };
            let (resource, offset) = (old.uses[0].0, load.constant.unwrap_or(old.uses[old.uses.len() - 1].0));
            let (mut instrs, mut parts) = (Vec::new(), Vec::new());
            for start in (0..facts.width).step_by(128) {
                let mut part = OwnedInstr::new(load.opcode.clone())
                    .with_all([
                        held_in(offset, self.vgpr),
                        held_in(resource, self.sgpr),
                        load.no_offset.clone(),
                    ])
                    .with_all([(start / 8).into(), load.policy, 0])
                    .reading("$exec")
                    .accessing(invariant_load(facts.width.min(128)));
                if facts.width > 128 {
                    let register = self.temporary_in("part", self.vgpr, 128)?;
                    parts.push(register.as_use());
                    part.add_def(register);
                }
                instrs.push(part);
            }
            instrs.extend((!parts.is_empty()).then(|| reg_sequence(parts, 4)));
            **old = Fixed { line: old.line, ..Fixed::new(instrs).defining(load.result, self.vgpr) };
        }
        Ok(())
    }
}

fn invariant_load(bits: Width) -> String {
    format!("(dereferenceable invariant load (s{bits}))")
}
