//! Keeps `DBG_VALUE` and its relatives beside the code. Nothing is built for them, so they change nothing.

use super::Importer;
use crate::llvm::mir::{Instr, OperandKind};
use crate::select::ssa::Note;

impl Importer<'_, '_> {
    pub(super) fn import_note(&mut self, instr: &Instr<'_>) {
        let (mut text, mut values) = (vec![instr.opcode.to_owned()], Vec::new());
        for (index, operand) in instr.uses().iter().enumerate() {
            let last = text.len() - 1;
            text[last] += if index == 0 { " " } else { ", " };
            match operand.kind {
                OperandKind::Virtual(..) => {
                    values.push(self.parts(operand).map_or(Vec::new(), <[_]>::to_vec));
                    text.push(String::new());
                }
                // Selection gives the physical registers other contents.
                OperandKind::Physical => text[last] += "$noreg",
                _ => text[last] += operand.text,
            }
        }
        let variable = instr.uses().iter().map(|operand| operand.text).find(|text| text.starts_with('!'));
        let variable = variable.unwrap_or("").to_owned();
        let block = self.builder.block();
        self.builder.function.blocks[block].notes.push(Note { line: instr.line, variable, text, values });
    }
}
