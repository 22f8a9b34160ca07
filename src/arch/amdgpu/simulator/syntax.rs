//! How an instruction is written, as its `mir` clause says: what a line of code must match to be that instruction.

use crate::machine::{OperandKind, OwnedInstr, OwnedOperand};
use crate::rules::lang::{Holder, Instruction, Location, OperandForm, Tables};

pub struct Syntax<'t> {
    pub instruction: &'t Instruction,
    /// The last line of the clause.
    pub line: &'t OwnedInstr,
    /// The operands that an earlier line copies to a physical register, and that register.
    pub preloaded: Vec<(usize, &'t str)>,
}

impl<'t> Syntax<'t> {
    /// `None` for a sequence of several instructions, each of which has a declaration of its own. `None` for SDWA too,
    /// which is derived from the `_e64` form, so that running it tests its declaration.
    pub fn of(instruction: &'t Instruction) -> Option<Self> {
        let is_whole_operand = |operand: &OwnedOperand| {
            operand.placeholder().is_none_or(|placeholder| {
                (placeholder.index as usize) < instruction.operands.len()
                    && !placeholder.is_field
                    && placeholder.subregister.is_none()
                    && operand.subregister.is_none()
            })
        };
        let mut lines = instruction
            .mir
            .lines
            .iter()
            .map(|line| line.typed().filter(|line| line.uses().iter().all(is_whole_operand)));
        let line = lines.next_back()??;
        let preload = |copy: &'t OwnedInstr| match (&*copy.opcode, copy.defs(), copy.uses()) {
            ("COPY", [to], [from]) => Some((from.placeholder()?.index as usize, to.borrowed().physical()?)),
            _ => None,
        };
        let preloaded = lines.map(|line| preload(line?)).collect::<Option<_>>()?;
        let has_meaning = instruction.results.first()?.meaning.is_some();
        has_meaning.then_some(Self { instruction, line, preloaded })
    }

    /// The ways to write `opcode`, the last declared first.
    pub fn all(tables: &'t Tables, opcode: &str) -> impl Iterator<Item = Self> + use<'t> {
        tables.instructions_with_opcode(opcode).filter_map(Self::of)
    }
}

/// The ways to supply an operand. Those for constants that MIR shows as another number are left out, since the form
/// for a register says what the hardware makes of that number.
pub fn forms<'t>(
    tables: &'t Tables,
    instruction: &Instruction,
    operand: usize,
) -> impl Iterator<Item = &'t OperandForm> + use<'t> {
    let range = &instruction.operands[operand].forms;
    let is_rewritten =
        move |holder: &Holder| tables.immediate(*holder).is_some_and(|kind| kind.written.is_some());
    let forms = &tables.forms[usize::from(range.start)..usize::from(range.end)];
    forms.iter().filter(move |form| !form.holders.iter().all(is_rewritten))
}

/// The first location that the operand may be in.
pub fn location<'t>(tables: &'t Tables, instruction: &Instruction, operand: usize) -> Option<&'t Location> {
    forms(tables, instruction, operand).flat_map(|form| &form.holders).find_map(|holder| match *holder {
        Holder::Location(location) => Some(&tables[location]),
        _ => None,
    })
}

/// The source modifiers that this form puts before the operand, if it has any.
pub fn modifiers(form: &OperandForm) -> Option<i64> {
    let [modifiers, _] = form.mir.as_ref()?.typed()?.uses() else { return None };
    modifiers.immediate()
}

/// Whether `found` is the fixed operand `expected` of a `mir` clause.
pub fn is_same(expected: &OwnedOperand, found: &crate::machine::Operand<'_>) -> bool {
    match (expected.borrowed().kind, found.kind) {
        (OperandKind::Virtual { name, .. }, OperandKind::Virtual { name: other, .. }) => name == other,
        (expected, found) => expected == found,
    }
}
