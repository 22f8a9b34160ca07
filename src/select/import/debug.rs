//! Keeps `DBG_VALUE` and its relatives beside the code. Nothing is built for them, so they change nothing.

use super::Importer;
use crate::machine::{Instr, Operand, OperandKind, OwnedOperand, Placeholder};
use crate::select::ssa::Note;

impl Importer<'_, '_> {
    pub(super) fn import_note(&mut self, instr: &Instr<'_>) {
        let (mut note, mut values) = (instr.owned(), Vec::new());
        for (own, operand) in note.operands_mut().iter_mut().zip(instr.operands()) {
            if operand.register().is_some() {
                *own = OperandKind::Placeholder(Placeholder::new(values.len())).into();
                values.push(self.parts(operand).map_or(Vec::new(), <[_]>::to_vec));
            } else if operand.is_physical() {
                // Selection gives the physical registers other contents.
                *own = OwnedOperand::physical_register("$noreg");
            }
        }
        let variable = instr.uses().iter().map(Operand::literal).find(|text| text.starts_with('!'));
        let variable = variable.unwrap_or("").to_owned();
        let block = self.builder.block();
        self.builder.function.blocks[block].notes.push(Note {
            line: instr.line,
            variable,
            instr: note,
            values,
        });
    }
}
