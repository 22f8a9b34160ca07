//! Raising by the entries of `direct/raise.lisp`.

use super::{Raised, Raiser};
use crate::error::Result;
use crate::llvm::mir::{Instr, IrFunction};

impl<'a> Raiser<'_, 'a> {
    /// `None` if `instr` has no entry.
    pub(super) fn by_template(&mut self, instr: &Instr<'a>) -> Result<Raised> {
        let tables = crate::arch::amdgpu::lowering::direct::built_in(self.tables)?;
        let Some(template) = tables.direct.list(&format!("raise.{}", instr.name())) else { return Ok(None) };
        let (def, prefix) = (instr.def(0)?, self.temporary());
        let fill = |line: &String| {
            let line = line.replace('~', &prefix);
            let mut pieces = line.split('?');
            let mut filled = pieces.next().unwrap_or("").to_owned();
            for piece in pieces {
                let (name, rest) =
                    piece.split_at(piece.find(|c: char| !c.is_alphanumeric()).unwrap_or(piece.len()));
                filled += &match (name, name.parse()) {
                    (_, Ok(index)) => instr.operand(index)?.text.to_owned(),
                    ("type", _) => self.ty(def)?.to_string(),
                    ("memory", _) => instr.memory.to_owned(),
                    _ => self.typed(def)?,
                };
                filled += rest;
            }
            Ok(filled)
        };
        template.iter().map(fill).collect::<Result<_>>().map(Some)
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
