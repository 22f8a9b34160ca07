//! Raising by the entries of `direct/raise.lisp`.

use super::{Raised, Raiser};
use crate::error::Result;
use crate::llvm::mir::IrFunction;
use crate::machine::{Instr, MirTemplate, OwnedOperand, Placeholder};

impl<'a> Raiser<'_, 'a> {
    /// `None` if `instr` has no entry.
    pub(super) fn by_template(&mut self, instr: &Instr<'a>) -> Result<Raised> {
        let tables = crate::arch::amdgpu::lowering::direct::built_in(self.tables)?;
        let Some(lines) = tables.direct.list(&format!("raise.{}", instr.name())) else { return Ok(None) };
        let (def, prefix, mut template) =
            (instr.def(0)?, format!("%{}", self.new_name()), MirTemplate::default());
        lines.iter().for_each(|line| template.add_line(&line.replace('~', &prefix)));
        let argument = |placeholder: Placeholder, _, out: &mut Vec<_>| {
            let name = &template.names[placeholder.index as usize][1..];
            out.push(match (name, name.parse()) {
                (_, Ok(index)) => instr.operand(index)?.owned(),
                ("type", _) => OwnedOperand::text(self.ty(def)?.to_string()),
                ("memory", _) => OwnedOperand::text(instr.memory.to_owned()),
                _ => self.typed(def)?,
            });
            Ok(())
        };
        template.lines.iter().map(|line| Ok(line.fill(argument)?.owned())).collect::<Result<_>>().map(Some)
    }

    /// Whether `instr` may read an argument that has its usual register, since the function names no other.
    pub(super) fn has_fixed_arguments(&self, instr: &Instr<'_>) -> bool {
        let info = || self.source.fields.nested("machineFunctionInfo");
        let is_entry = |ir: IrFunction<'_, '_>| {
            ir.header.split(' ').any(|word| word.starts_with("amdgpu_") || word == "spir_kernel")
        };
        instr.uses().len() == 1
            && info().get("argumentInfo").is_none()
            && info().boolean("isEntryFunction") != Some(true)
            && !self.source.ir.is_some_and(is_entry)
    }
}
