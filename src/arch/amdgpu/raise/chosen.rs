//! The instructions that llc selects ahead of the others.

use super::{Raised, Raiser, mistakes, respelt, texts};
use crate::error::Result;
use crate::llvm::mir::Instr;

impl<'a> Raiser<'_, 'a> {
    pub(super) fn chosen(&mut self, instr: &Instr<'a>) -> Result<Raised> {
        let is_typed = instr.defs().first().is_some_and(|def| self.type_of(def).is_some());
        let explicit = || instr.uses().iter().filter(|operand| !operand.text.starts_with("implicit"));
        let as_opcode = |opcode: &str| {
            let uses: Vec<String> = explicit().map(|operand| operand.text.to_owned()).collect();
            Some(vec![respelt(instr, &texts(instr.defs()), opcode, &uses)])
        };
        Ok(match (instr.opcode, explicit().map(|operand| operand.text).collect::<Vec<_>>().as_slice()) {
            ("S_SETREG_IMM32_B32" | "S_SETREG_IMM32_B32_mode", &[bits @ ("3" | "0"), "2305"]) => {
                self.set_denormals(bits == "3", None)?
            }
            ("S_DENORM_MODE", &[bits @ ("15" | "12" | "3" | "0")]) => {
                self.set_denormals(matches!(bits, "15" | "3"), Some(matches!(bits, "15" | "12")))?
            }
            ("S_TRAP", ["2"]) => Some(vec!["G_TRAP".into()]),
            ("S_TRAP", ["3"]) => Some(vec!["G_DEBUGTRAP".into()]),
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
