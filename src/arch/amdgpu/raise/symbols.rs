//! The legalizer's ways to the address of a global, as `G_GLOBAL_VALUE` again.

use super::{Raised, Raiser, unary};
use crate::error::Result;
use crate::machine::{Instr, OwnedInstr, OwnedOperand, Type};

/// For a first operand such as `target-flags(amdgpu-rel32-lo) @table`: `rel32-lo`, and `G_GLOBAL_VALUE @table`.
fn relocation<'a>(instr: &Instr<'a>) -> Option<(&'a str, OwnedInstr)> {
    let operand = instr.uses().first()?;
    let (kind, global) = (operand.target_flags?.strip_prefix("amdgpu-")?, operand.symbol().ok()?);
    let has_no_offset = global.ends_with('"') || !global.contains(' ');
    let address = || unary("G_GLOBAL_VALUE", OwnedOperand::address_of(global.to_owned()));
    (global.starts_with('@') && has_no_offset).then(|| (kind, address()))
}

impl<'a> Raiser<'_, 'a> {
    pub(super) fn address(&mut self, instr: &Instr<'a>) -> Result<Raised> {
        let mut instrs = Vec::new();
        let operation = match (instr.opcode, relocation(instr)) {
            ("SI_PC_ADD_REL_OFFSET", Some(("rel32-lo", global))) => global,
            // Only the load of the entry reads this.
            ("SI_PC_ADD_REL_OFFSET", Some(("gotprel32-lo", _))) => return Ok(Some(instrs)),
            ("S_MOV_B32", Some((half @ ("abs32-lo" | "abs32-hi"), global))) => {
                let whole = self.define(Type::pointer(4), global, &mut instrs);
                unary("G_EXTRACT", whole).with(if half == "abs32-lo" { 0 } else { 32 })
            }
            ("S_MOV_B64", None)
                if instr.operand(0)?.physical().is_some_and(|name| name.starts_with("$src_")) =>
            {
                unary("COPY", instr.operand(0)?)
            }
            _ => return Ok(None),
        };
        instrs.push(operation.defining(instr.def(0)?));
        Ok(Some(instrs))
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
        Ok(entry.and_then(relocation).map(|(_, global)| vec![global.defining(def)]))
    }
}
