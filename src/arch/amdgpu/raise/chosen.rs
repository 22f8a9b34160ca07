//! The instructions that llc selects ahead of the others.

use super::{Raised, Raiser, copies, like, mistakes};
use crate::error::Result;
use crate::machine::{Instr, Operand, OwnedInstr};

/// How `S_SETREG` names bits 4 and 5 of MODE, which say whether floats keep their denormals.
const F32_DENORMAL_FIELD: i64 = 2305;

impl<'a> Raiser<'_, 'a> {
    pub(super) fn chosen(&mut self, instr: &Instr<'a>) -> Result<Raised> {
        let is_typed = instr.defs().first().is_some_and(|def| self.type_of(def).is_some());
        let as_opcode = |opcode: &str| {
            Some(vec![like(
                instr,
                copies(instr.defs()),
                opcode,
                instr.explicit_uses().map(Operand::owned).collect(),
            )])
        };
        let immediates: Option<Vec<i64>> = instr.explicit_uses().map(Operand::immediate).collect();
        Ok(match (instr.opcode, &immediates.unwrap_or_default()[..]) {
            ("S_SETREG_IMM32_B32" | "S_SETREG_IMM32_B32_mode", &[bits @ (3 | 0), F32_DENORMAL_FIELD]) => {
                self.set_denormals(bits == 3, None)?
            }
            ("S_DENORM_MODE", &[bits @ (15 | 12 | 3 | 0)]) => {
                self.set_denormals(bits & 3 != 0, Some(bits & 12 != 0))?
            }
            ("S_TRAP", [2]) => Some(vec![OwnedInstr::new("G_TRAP")]),
            ("S_TRAP", [3]) => Some(vec![OwnedInstr::new("G_DEBUGTRAP")]),
            (opcode, _) if opcode.starts_with("S_CBRANCH") || opcode == "S_SETHALT" => {
                return Err(mistakes::too_late(instr));
            }
            _ if !is_typed => None,
            ("PHI", _) => as_opcode("G_PHI"),
            ("IMPLICIT_DEF", _) => as_opcode("G_IMPLICIT_DEF"),
            ("V_READFIRSTLANE_B32", _) => self.by_template(instr)?,
            (opcode, _) if self.tables.operators.importing(opcode).is_some() => as_opcode(opcode),
            _ if self.is_boolean(&instr.defs()[0]) => self.mask_logic(instr)?,
            _ => self.address(instr)?,
        })
    }

    /// Only the switch around a division is known: floats keep their denormals for a while, and the rest are as they were.
    fn set_denormals(&mut self, of_floats: bool, of_the_rest: Option<bool>) -> Result<Raised> {
        let mode = self.source.fields.nested("machineFunctionInfo").nested("mode");
        let keeps =
            |floats: &str, side: &str| mode.boolean(&format!("{floats}-{side}-denormals")).unwrap_or(true);
        let is_known = ["input", "output"].into_iter().all(|side| {
            !keeps("fp32", side) && of_the_rest.is_none_or(|kept| kept == keeps("fp64-fp16", side))
        });
        self.keeps_denormals = of_floats;
        if is_known { Ok(Some(Vec::new())) } else { Err(mistakes::mode_change()) }
    }
}
