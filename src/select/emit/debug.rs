//! Says where the variables of the source are. This only looks at the code, and never changes it.

use super::Emitter;
use super::output::Entry;
use crate::machine::{BuiltOperand, OwnedOperand, Placeholder};
use crate::rules::term::{ClassId, Graph, Op, Width, sign_extend};
use crate::select::ssa::{BlockId, Note, ValueId};

const NOWHERE: &str = "$noreg";
const PLAIN: &str = "!DIExpression()";

/// Where the bits of one register of the input are.
#[derive(Default)]
struct Found {
    width: Width,
    /// The first bit, the number of bits, and the operand that has them.
    fragments: Vec<(Width, Width, OwnedOperand)>,
    /// Some more are computed later in this block.
    has_more_to_come: bool,
}

impl<'s> Emitter<'s> {
    /// Emits the notes of the current block that stand above `line` in the input.
    pub(super) fn emit_notes_before(&mut self, line: u32) {
        for note in std::mem::take(&mut self.early_notes) {
            let found = self.find_all(note);
            match found.iter().any(|found| found.has_more_to_come) && line < u32::MAX {
                true => self.early_notes.push(note),
                false => self.emit_note(note, &found),
            }
        }
        let notes = &self.selected.function.blocks[self.block].notes;
        while let Some(note) = notes.get(self.notes_written).filter(|note| note.line < line) {
            self.notes_written += 1;
            self.early_notes.retain(|early| early.variable != note.variable);
            let found = self.find_all(note);
            self.emit_note(note, &found);
            self.early_notes.extend(found.iter().any(|found| found.has_more_to_come).then_some(note));
        }
    }

    /// Gives the halves of a split value the debug location of the value's own line, wherever they are computed.
    pub(super) fn credit_halves(&mut self, class: ClassId) {
        for half in self.halves(self.block, class).into_iter().flatten() {
            if !self.credited_lines.contains_key(&half) {
                self.credited_lines.insert(half, self.output.source_line);
                self.credit_halves(half);
            }
        }
    }

    fn halves(&self, block: BlockId, class: ClassId) -> Option<[ClassId; 2]> {
        let nodes = self.selected.linked.blocks[block.index()].graph.nodes(class);
        nodes.iter().find(|node| node.op == Op::CONCAT).and_then(|node| node.args().try_into().ok())
    }

    /// A variable that is in no one register gets a note that says so, and then one for each fragment that is.
    fn emit_note(&mut self, note: &'s Note, found: &[Found]) {
        let whole = |found: &Found| match &found.fragments[..] {
            [(_, width, operand)] if *width == found.width => operand.clone(),
            _ => BuiltOperand::physical_register(NOWHERE),
        };
        let operands: Vec<OwnedOperand> = found.iter().map(whole).collect();
        self.push_note(note, &operands, PLAIN);
        let is_direct = matches!(note.instr.uses(), [_, indirect, _, expression]
            if indirect.borrowed().physical() == Some(NOWHERE) && expression.borrowed().literal() == PLAIN);
        if let ([only], true) = (found, is_direct && operands.iter().all(OwnedOperand::is_physical)) {
            for (first_bit, width, operand) in &only.fragments {
                let expression = format!("!DIExpression(DW_OP_LLVM_fragment, {first_bit}, {width})");
                self.push_note(note, std::slice::from_ref(operand), &expression);
            }
        }
    }

    fn push_note(&mut self, note: &'s Note, operands: &[OwnedOperand], expression: &str) {
        let filled = note.instr.fill(|Placeholder { index, .. }, _, out: &mut Vec<_>| {
            out.push(operands[index as usize].clone());
            Ok(())
        });
        let mut instr = filled.expect("a note takes no subregister");
        let plain = instr.operands_mut().iter_mut().filter(|operand| operand.borrowed().literal() == PLAIN);
        plain.for_each(|operand| *operand = BuiltOperand::text(expression.to_owned()));
        self.output.push(Entry { instr, ..Entry::default() });
    }

    fn find_all(&self, note: &Note) -> Vec<Found> {
        let find = |parts: &Vec<ValueId>| {
            let mut found = Found::default();
            for &part in parts {
                self.find_value(part, found.width, &mut found);
                found.width += self.selected.function.facts(part).width;
            }
            found
        };
        note.values.iter().map(find).collect()
    }

    fn find_value(&self, value: ValueId, first_bit: Width, found: &mut Found) {
        let (function, linked) = (self.selected.function, self.selected.linked);
        let (source, width) = (&function[value], function.facts(value).width);
        let home = source.block.unwrap_or(self.block);
        match (
            source.facts.constant().filter(|_| width <= 64),
            linked.blocks[home.index()].graph.class_of(value),
        ) {
            (Some(bits), _) => {
                found.fragments.push((first_bit, width, BuiltOperand::number(sign_extend(bits, width))))
            }
            (_, Some(class)) => self.find_class(home, class, first_bit, found),
            // Nothing needs the whole, but its halves may be there.
            _ if source.node.op == Op::CONCAT => {
                let (low, high) = (source.node.args()[0], source.node.args()[1]);
                self.find_value(low, first_bit, found);
                self.find_value(high, first_bit + function.facts(low).width, found);
            }
            _ => {}
        }
    }

    fn find_class(&self, home: BlockId, class: ClassId, first_bit: Width, found: &mut Found) {
        let (tables, linked) = (self.selected.tables, self.selected.linked);
        let tiling = &linked.blocks[home.index()];
        let plain = tables.location_ids().filter(|&location| tables[location].shows_value());
        let slots: Vec<u32> = plain.filter_map(|location| tiling.slot_at(class, location)).collect();
        let is_here = home == self.block;
        let register = |slot| {
            if is_here { self.existing_register(slot) } else { self.exported[linked.slot(home, slot)] }
        };
        if let Some(register) = slots.iter().copied().find_map(register) {
            found.fragments.push((first_bit, tiling.graph.facts(class).width, register.operand()));
        } else if is_here && slots.iter().any(|&slot| self.is_live(slot)) {
            found.has_more_to_come = true;
        } else if let Some([low, high]) = self.halves(home, class) {
            self.find_class(home, low, first_bit, found);
            self.find_class(home, high, first_bit + tiling.graph.facts(low).width, found);
        }
    }
}
