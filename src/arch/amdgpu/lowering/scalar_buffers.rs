//! `s.buffer.load`, which the lanes must do for themselves if its address turns out to differ among them.

use super::Function;
use super::direct::constant_of;
use super::draft::{Behaviour, Draft, Field};
use crate::error::Result;
use crate::llvm::mir::Instr;
use crate::rules::term::{Graph, Id, Width};
use crate::select::import::Importer;
use crate::select::ssa::{self, Fixed, Step};

/// A scalar load, with what it takes to do it in the lanes instead.
pub struct ScalarLoad {
    result: Id,
    /// The offset, if that is a constant and so no operand.
    constant: Option<Id>,
    opcode: String,
    policy: i128,
    no_offset: String,
}

impl Function<'_, '_> {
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
        let mut draft = Draft::default();
        draft
            .line(scalar)
            .text(if fitting.is_some() { "_IMM " } else { "_SGPR_IMM " })
            .value(resource, self.sgpr);
        if fitting.is_none() {
            draft.text(", ").value(offset, self.sgpr);
        }
        draft.text(format!(
            ", {}, {policy} :: (dereferenceable invariant load (s{bits}))",
            fitting.unwrap_or(0)
        ));
        let result = draft.define(importer, bits.max(32), self.sgpr, Behaviour::PURE);
        let opcode = format!("{vector}{}_OFFEN", self.entry::<String>("buffer.encoding", instr)?);
        let no_offset = self.entry("buffer.no-offset", instr)?;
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
            let (mut draft, mut parts) = (Draft::default(), Vec::new());
            for start in (0..facts.width).step_by(128) {
                draft.line("");
                if facts.width > 128 {
                    let (part, word) = (self.temporary("part"), start / 32);
                    draft.text(format!("{part}:{} = ", self.class(self.vgpr, 128)?));
                    parts.push(format!(
                        "{part}, %subreg.sub{word}_sub{}_sub{}_sub{}",
                        word + 1,
                        word + 2,
                        word + 3
                    ));
                }
                draft
                    .text(&load.opcode)
                    .operands([Field::Value(offset, self.vgpr), Field::Value(resource, self.sgpr)]);
                draft.text(format!(
                    ", {}, {}, {}, 0, implicit $exec",
                    load.no_offset,
                    start / 8,
                    load.policy
                ));
                draft.text(format!(" :: (dereferenceable invariant load (s{}))", facts.width.min(128)));
            }
            if !parts.is_empty() {
                draft.line("REG_SEQUENCE ").text(parts.join(", "));
            }
            **old = Fixed { defs: [(load.result, self.vgpr)].into(), line: old.line, ..draft.take() };
        }
        Ok(())
    }
}
