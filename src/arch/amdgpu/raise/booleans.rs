//! Booleans that llc has widened to a word, or made into lane masks, as `s1` again.

use super::{Raised, Raiser, respelt, texts};
use crate::error::Result;
use crate::llvm::mir::{Instr, Operand, OperandKind, Type};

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
        let (mut defs, mut uses, mut lines) = (texts(instr.defs()), texts(instr.uses()), Vec::new());
        if let Some(index) = operand {
            uses[index] = self.define("s1", &format!("G_TRUNC {}", uses[index]), &mut lines);
        }
        let mut widening = None;
        if let Some(index) = result {
            let bit = self.temporary();
            widening = Some(format!("{} = G_ZEXT {bit}", self.typed(instr.def(index)?)?));
            defs[index] = format!("{bit}:_(s1)");
        }
        lines.extend([respelt(instr, &defs, instr.opcode, &uses)].into_iter().chain(widening));
        Ok(Some(lines))
    }

    /// The merging of a lane mask's active bits with those of the lanes that wait.
    pub(super) fn mask_logic(&mut self, instr: &Instr<'a>) -> Result<Raised> {
        let operands: Vec<&str> = instr.uses().iter().take(2).map(Operand::bare).collect();
        let is_exec = |operand: &str| matches!(operand, "$exec" | "$exec_lo");
        let name = instr.opcode.trim_end_matches("_B32").trim_end_matches("_B64");
        let operation = match (name, &operands[..]) {
            ("S_ANDN2", &[_, exec]) if is_exec(exec) => "G_CONSTANT i1 false".to_owned(),
            ("S_AND", &[exec, bit] | &[bit, exec]) if is_exec(exec) => format!("COPY {bit}"),
            ("S_OR", &[one, other]) => format!("G_OR {one}, {other}"),
            ("S_MOV", &[all @ ("0" | "-1")]) => format!("G_CONSTANT i1 {all}"),
            _ => return Ok(None),
        };
        Ok(Some(vec![format!("{} = {operation}", instr.def(0)?.text)]))
    }

    /// A scalar register holds a bit for each lane of a boolean in the bank `vcc`, and so does VCC of any boolean.
    pub(super) fn mask_copy(&mut self, instr: &Instr<'a>) -> Result<Raised> {
        let (to, from) = (instr.def(0)?, instr.operand(0)?);
        let (physical, boolean) = if to.kind == OperandKind::Physical { (to, from) } else { (from, to) };
        if physical.kind != OperandKind::Physical || !self.is_boolean(boolean) {
            return Ok(None);
        }
        let is_mask = physical.bare().starts_with("$vcc")
            || physical.bare().starts_with("$exec")
            || physical.bare().starts_with("$sgpr")
                && self.bank(boolean).is_some_and(|bank| bank == "vcc" || bank.starts_with("sreg"));
        if !is_mask {
            return Ok(None);
        }
        let (mask, mut lines) = (format!("s{}", self.tables.layout.lanes), Vec::new());
        let call = |name: &str, operand: &str| {
            format!("G_INTRINSIC_CONVERGENT intrinsic(@llvm.amdgcn.{name}), {operand}")
        };
        let operation = match to.kind {
            OperandKind::Physical => {
                format!("COPY {}", self.define(mask, &call("ballot", from.text), &mut lines))
            }
            _ => call("inverse.ballot", &self.define(mask, &format!("COPY {}", from.text), &mut lines)),
        };
        lines.push(format!("{} = {operation}", to.text));
        Ok(Some(lines))
    }
}
