//! Says where the variables of the source are. This only looks at the code, and never changes it.

use std::fmt::Write;

use super::Emitter;
use crate::ir::Note;
use crate::term::{Graph, Id, Op, Width, sign_extend};

const NOWHERE: &str = "$noreg";
const PLAIN: &str = "!DIExpression()";

/// Some bits of a variable, and the operand that has them.
struct Fragment {
    first_bit: Width,
    width: Width,
    operand: String,
}

impl Emitter<'_> {
    /// Writes the notes of the current block that stand above `line` in the input.
    pub(super) fn write_notes_before(&mut self, line: u32) {
        let notes = &self.selected.function.blocks[self.block].notes;
        while let Some(note) = notes.get(self.notes_written).filter(|note| note.line < line) {
            self.notes_written += 1;
            self.write_note(note);
        }
    }

    fn write_note(&mut self, note: &Note) {
        let found: Vec<_> = note.values.iter().map(|parts| self.fragments(parts)).collect();
        let whole = |(fragments, width): &(Vec<Fragment>, Width)| match &fragments[..] {
            [only] if only.width == *width => Some(only.operand.clone()),
            _ => None,
        };
        let operands: Vec<_> = found.iter().map(whole).collect();
        self.write_note_line(
            note,
            operands.iter().map(|operand| operand.as_deref().unwrap_or(NOWHERE)),
            PLAIN,
        );
        if let ([None], [(fragments, _)]) = (&operands[..], &found[..])
            && note.text.last().is_some_and(|text| text.starts_with(", $noreg, ") && text.contains(PLAIN))
        {
            for Fragment { first_bit, width, operand } in fragments {
                let expression = format!("!DIExpression(DW_OP_LLVM_fragment, {first_bit}, {width})");
                self.write_note_line(note, [operand.as_str()].into_iter(), &expression);
            }
        }
    }

    fn write_note_line<'o>(
        &mut self,
        note: &Note,
        operands: impl Iterator<Item = &'o str>,
        expression: &str,
    ) {
        self.lines.start_note(note.line);
        for (text, operand) in note.text.iter().zip(operands.chain([""])) {
            _ = write!(self.lines.text(), "{}{operand}", text.replace(PLAIN, expression));
        }
    }

    /// What can be found of `parts`, and their whole width.
    fn fragments(&mut self, parts: &[Id]) -> (Vec<Fragment>, Width) {
        let (mut fragments, mut first_bit) = (Vec::new(), 0);
        for &part in parts {
            self.find_value(part, first_bit, &mut fragments);
            first_bit += self.selected.function.facts(part).width;
        }
        (fragments, first_bit)
    }

    fn find_value(&mut self, value: Id, first_bit: Width, fragments: &mut Vec<Fragment>) {
        let (function, linked) = (self.selected.function, self.selected.linked);
        let (source, width) = (&function[value], function.facts(value).width);
        let home = source.block.unwrap_or(self.block);
        match (
            source.facts.constant().filter(|_| width <= 64),
            linked.blocks[home.index()].graph.class_of(value),
        ) {
            (Some(bits), _) => {
                fragments.push(Fragment { first_bit, width, operand: sign_extend(bits, width).to_string() })
            }
            (_, Some(class)) => self.find_class(home, class, first_bit, fragments),
            // Nothing needs the whole, but its halves may be there.
            _ if source.node.op == Op::CONCAT => {
                let (low, high) = (source.node.args()[0], source.node.args()[1]);
                self.find_value(low, first_bit, fragments);
                self.find_value(high, first_bit + function.facts(low).width, fragments);
            }
            _ => {}
        }
    }

    fn find_class(
        &mut self,
        home: crate::ir::BlockId,
        class: Id,
        first_bit: Width,
        fragments: &mut Vec<Fragment>,
    ) {
        let (tables, tiling) = (self.selected.tables, &self.selected.linked.blocks[home.index()]);
        let width = tiling.graph.facts(class).width;
        let mut plain = tables.location_ids().filter(|&location| tables[location].shows_value());
        let register = plain.find_map(|location| {
            let slot = tiling.slot_at(class, location)?;
            match home == self.block {
                true => self.existing_register(slot),
                false => self.exported[self.selected.linked.slot(home, slot)],
            }
        });
        if let Some(register) = register {
            return fragments.push(Fragment { first_bit, width, operand: format!("%{}", register.0) });
        }
        if let Some(joined) = tiling.graph.nodes(class).iter().find(|node| node.op == Op::CONCAT) {
            let (low, high) = (joined.args()[0], joined.args()[1]);
            self.find_class(home, low, first_bit, fragments);
            self.find_class(home, high, first_bit + tiling.graph.facts(low).width, fragments);
        }
    }
}
