//! The legalizer's ways to the address of a global, as `G_GLOBAL_VALUE` again.

use super::{Raised, Raiser};
use crate::error::Result;
use crate::llvm::mir::Instr;

/// The relocation and the global of a first operand such as `target-flags(amdgpu-rel32-lo) @table`.
fn relocation<'a>(instr: &Instr<'a>) -> Option<(&'a str, &'a str)> {
    let (kind, global) = instr.uses().first()?.text.strip_prefix("target-flags(amdgpu-")?.split_once(") ")?;
    (global.starts_with('@') && (global.ends_with('"') || !global.contains(' '))).then_some((kind, global))
}

impl<'a> Raiser<'_, 'a> {
    pub(super) fn address(&mut self, instr: &Instr<'a>) -> Result<Raised> {
        let mut lines = Vec::new();
        let operation = match (instr.opcode, relocation(instr)) {
            ("SI_PC_ADD_REL_OFFSET", Some(("rel32-lo", global))) => format!("G_GLOBAL_VALUE {global}"),
            // Only the load of the entry reads this.
            ("SI_PC_ADD_REL_OFFSET", Some(("gotprel32-lo", _))) => return Ok(Some(lines)),
            ("S_MOV_B32", Some((half @ ("abs32-lo" | "abs32-hi"), global))) => {
                let whole = self.define("p4", &format!("G_GLOBAL_VALUE {global}"), &mut lines);
                format!("G_EXTRACT {whole}, {}", if half == "abs32-lo" { 0 } else { 32 })
            }
            ("S_MOV_B64", None) if instr.operand(0)?.text.starts_with("$src_") => {
                format!("COPY {}", instr.operand(0)?.text)
            }
            _ => return Ok(None),
        };
        lines.push(format!("{} = {operation}", instr.def(0)?.text));
        Ok(Some(lines))
    }

    /// A load from the global offset table.
    pub(super) fn load_of_address(&mut self, instr: &Instr<'a>) -> Result<Raised> {
        if !instr.memory.contains(" from got") {
            return Ok(None);
        }
        let mut entry = self.definition(instr.operand(0)?);
        if let Some(copy) = entry.filter(|copy| copy.opcode == "COPY") {
            entry = self.definition(copy.operand(0)?);
        }
        let def = instr.def(0)?;
        Ok(entry
            .and_then(relocation)
            .map(|(_, global)| vec![format!("{} = G_GLOBAL_VALUE {global}", def.text)]))
    }
}
