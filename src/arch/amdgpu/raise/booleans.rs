//! Booleans that llc has widened to a word, or made into lane masks, as `s1` again.

use super::{Raised, Raiser, constant, copies, intrinsic, like, unary};
use crate::error::Result;
use crate::machine::{Instr, Operand, OwnedInstr, Type};

impl<'a> Raiser<'_, 'a> {
    pub(super) fn is_boolean(&self, operand: &Operand<'_>) -> bool {
        self.type_of(operand) == Some(Type::BOOLEAN)
    }

    /// A condition or a carry in a scalar register is 0 or 1.
    pub(super) fn wide_booleans(&mut self, instr: &Instr<'a>) -> Result<Raised> {
        let (result, operand) = match instr.opcode {
            "G_ICMP" | "G_FCMP" => (Some(0), None),
            "G_SELECT" | "G_BRCOND" => (None, Some(0)),
            opcode => (Some(1), opcode.ends_with('E').then_some(2)),
        };
        let is_wide = |operand: Option<&Operand<'_>>| {
            operand
                .and_then(|operand| self.type_of(operand))
                .is_some_and(|ty| ty.elements == 1 && ty != Type::BOOLEAN)
        };
        let result = result.filter(|&index| is_wide(instr.defs().get(index)));
        let operand = operand.filter(|&index| is_wide(instr.uses().get(index)));
        if result.or(operand).is_none() {
            return Ok(None);
        }
        let (mut defs, mut uses, mut instrs) = (copies(instr.defs()), copies(instr.uses()), Vec::new());
        if let Some(index) = operand {
            uses[index] = self.define(Type::BOOLEAN, unary("G_TRUNC", &uses[index]), &mut instrs);
        }
        let mut widening = None;
        if let Some(index) = result {
            let bit = self.temporary(Type::BOOLEAN);
            widening = Some(unary("G_ZEXT", bit.as_use()).defining(self.typed(instr.def(index)?)?));
            defs[index] = bit;
        }
        instrs.extend([like(instr, defs, instr.opcode, uses)].into_iter().chain(widening));
        Ok(Some(instrs))
    }

    /// The merging of a lane mask's active bits with those of the lanes that wait.
    pub(super) fn mask_logic(&mut self, instr: &Instr<'a>) -> Result<Raised> {
        let is_exec = |operand: &Operand<'_>| matches!(operand.physical(), Some("$exec" | "$exec_lo"));
        let name = instr.opcode.trim_end_matches("_B32").trim_end_matches("_B64");
        let operation = match (name, instr.uses()) {
            ("S_ANDN2", [_, exec, ..]) if is_exec(exec) => constant(1, false),
            ("S_AND", [exec, bit, ..] | [bit, exec, ..]) if is_exec(exec) => unary("COPY", &bit.as_use()),
            ("S_OR", [one, other, ..]) => OwnedInstr::new("G_OR").with(&one.as_use()).with(&other.as_use()),
            ("S_MOV", [all]) if matches!(all.immediate(), Some(0 | -1)) => constant(1, all),
            _ => return Ok(None),
        };
        Ok(Some(vec![operation.defining(instr.def(0)?)]))
    }

    /// A scalar register holds a bit for each lane of a boolean in the bank `vcc`, and so does VCC of any boolean.
    pub(super) fn mask_copy(&mut self, instr: &Instr<'a>) -> Result<Raised> {
        let (to, from) = (instr.def(0)?, instr.operand(0)?);
        let (register, boolean) = if to.is_physical() { (to, from) } else { (from, to) };
        let Some(register) = register.physical().filter(|_| self.is_boolean(boolean)) else {
            return Ok(None);
        };
        let is_mask = register.starts_with("$vcc")
            || register.starts_with("$exec")
            || register.starts_with("$sgpr")
                && self.bank(boolean).is_some_and(|bank| bank == "vcc" || bank.starts_with("sreg"));
        if !is_mask {
            return Ok(None);
        }
        let (mask, mut instrs) = (Type::scalar(self.tables.layout.lanes), Vec::new());
        let call = |name: &str| unary("G_INTRINSIC_CONVERGENT", intrinsic(name));
        let operation = match to.is_physical() {
            true => unary("COPY", self.define(mask, call("ballot").with(from), &mut instrs)),
            false => call("inverse.ballot").with(self.define(mask, unary("COPY", from), &mut instrs)),
        };
        instrs.push(operation.defining(to));
        Ok(Some(instrs))
    }
}
