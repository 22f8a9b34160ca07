//! The `mir` clauses of a target's instructions, cut into fields and indexed by opcode.

use rustc_hash::FxHashMap;

use crate::rules::lang::{Holder, Instruction, Location, OperandForm, Piece, Tables};

#[derive(Clone, Copy)]
pub struct Templates<'t> {
    pub tables: &'t Tables,
    pub index: &'t TemplateIndex,
}

#[derive(Debug, Default)]
pub struct TemplateIndex(FxHashMap<String, Vec<Template>>);

/// How one instruction is written.
#[derive(Debug)]
pub struct Template {
    pub instruction: usize,
    /// The explicit operands of the last line.
    pub slots: Vec<Slot>,
    /// The operands that an earlier line copies to a physical register, and that register.
    pub preloaded: Vec<(usize, String)>,
}

#[derive(Debug)]
pub enum Slot {
    Literal(String),
    /// The text before the operand, and its number.
    Operand(String, usize),
}

/// Stands for an operand while a line is cut at its commas.
const MARK: char = '\0';

impl TemplateIndex {
    pub fn new(tables: &Tables) -> Self {
        let mut index = Self::default();
        for (number, instruction) in tables.instructions.iter().enumerate().rev() {
            if let Some((opcode, template)) = Template::new(number, instruction) {
                index.0.entry(opcode).or_default().push(template);
            }
        }
        index
    }

    /// The ways to write `opcode`, the last declared first.
    pub fn get(&self, opcode: &str) -> &[Template] {
        self.0.get(opcode).map_or(&[], Vec::as_slice)
    }

    #[cfg(test)]
    pub fn opcodes(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }
}

impl Template {
    /// `None` for a sequence of several instructions; each of those has a template of its own. `None` for SDWA too,
    /// which is derived from the `_e64` form, so that running it tests its declaration.
    fn new(number: usize, instruction: &Instruction) -> Option<(String, Self)> {
        let text = |line: &Vec<Piece>| -> Option<String> {
            let piece = |piece: &Piece| match piece {
                Piece::Text(text) => Some(text.clone()),
                Piece::Operand(operand) => Some(format!("{MARK}{operand}")),
                Piece::Temporary(_) | Piece::Field(_) => None,
            };
            line.iter().map(piece).collect()
        };
        let (last, earlier) = instruction.lines.split_last()?;
        let copy = |line| {
            let line = text(line)?;
            let (register, operand) = line.split_once(" = COPY ")?;
            Some((operand.strip_prefix(MARK)?.parse().ok()?, register.to_owned()))
        };
        let preloaded = earlier.iter().map(copy).collect::<Option<_>>()?;
        let last = text(last)?;
        let last = &last[last.find(|first: char| first.is_ascii_uppercase())?..];
        let (opcode, fields) = last.split_once(' ').unwrap_or((last, ""));
        let slot = |field: &str| match field.split_once(MARK) {
            Some((before, operand)) => Some(Slot::Operand(before.to_owned(), operand.parse().ok()?)),
            None => Some(Slot::Literal(field.to_owned())),
        };
        let explicit = fields.split(',').map(str::trim).filter(|field| is_explicit(field));
        let slots = explicit.map(slot).collect::<Option<_>>()?;
        Some((opcode.to_owned(), Self { instruction: number, slots, preloaded }))
    }
}

pub fn is_explicit(field: &str) -> bool {
    !field.is_empty() && !field.starts_with("implicit")
}

impl<'t> Templates<'t> {
    /// The ways to supply an operand. Those for constants that MIR shows as another number are left
    /// out, since the form for a register says what the hardware makes of that number.
    pub fn forms(
        self,
        instruction: &Instruction,
        operand: usize,
    ) -> impl Iterator<Item = &'t OperandForm> + use<'t> {
        let range = &instruction.operands[operand].forms;
        let is_rewritten =
            move |holder: &Holder| self.tables.immediate(*holder).is_some_and(|kind| kind.written.is_some());
        let forms = &self.tables.forms[usize::from(range.start)..usize::from(range.end)];
        forms.iter().filter(move |form| !form.holders.iter().all(is_rewritten))
    }

    /// The first location that the operand may be in.
    pub fn location(self, instruction: &Instruction, operand: usize) -> Option<&'t Location> {
        self.forms(instruction, operand).flat_map(|form| &form.holders).find_map(|holder| match *holder {
            Holder::Location(location) => Some(&self.tables[location]),
            _ => None,
        })
    }
}

/// The field of modifiers that this form puts before the operand, if it has one.
pub fn modifiers(form: &OperandForm) -> Option<&str> {
    form.prefix.strip_suffix(", ")
}
