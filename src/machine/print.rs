//! Prints the machine IR as llc does.

use std::fmt::{self, Write};

use super::{BlockOf, InstrOf, Label, OperandKind, OperandOf};

/// The value of a function's `body` field.
pub fn print_body<S: AsRef<str>>(blocks: &[BlockOf<S>]) -> String {
    const BYTES_PER_INSTRUCTION: usize = 96;
    let mut out = String::with_capacity(
        blocks.iter().map(|block| BYTES_PER_INSTRUCTION * (block.instrs.len() + 1)).sum(),
    );
    for (position, block) in blocks.iter().enumerate() {
        _ = writeln!(out, "{}\n  {}:", if position == 0 { "|" } else { "  " }, block.label);
        if let Some(successors) = &block.successors {
            out += "    successors:";
            for (position, successor) in successors.iter().enumerate() {
                _ = write!(out, "{}%bb.{}", separator(position), successor.block);
                successor.probability.iter().for_each(|odds| out.extend(["(", odds.as_ref(), ")"]));
            }
            out += "\n";
        }
        if !block.live_ins.is_empty() {
            out += "    liveins:";
            for (position, register) in block.live_ins.iter().enumerate() {
                out.extend([separator(position), register.as_ref()]);
            }
            out += "\n";
        }
        if block.successors.is_some() || !block.live_ins.is_empty() {
            out += "  \n";
        }
        for instr in &block.instrs {
            out += "    ";
            instr.print(instr.location.as_ref(), &mut out);
            out += "\n";
        }
    }
    out
}

/// [`print_body`] without what only YAML needs: its first line, its indentation and its blank lines.
pub fn print_blocks<S: AsRef<str>>(blocks: &[BlockOf<S>]) -> String {
    let text = print_body(blocks);
    text.lines()
        .filter_map(|line| line.strip_prefix("  ").filter(|rest| !rest.is_empty()))
        .flat_map(|line| [line, "\n"])
        .collect()
}

/// What comes before the item at `position` of a list that follows a word.
fn separator(position: usize) -> &'static str {
    if position == 0 { " " } else { ", " }
}

impl<S: AsRef<str>> InstrOf<S> {
    fn print(&self, location: &str, out: &mut String) {
        for (position, def) in self.defs().iter().enumerate() {
            def.print(out);
            *out += if position + 1 == self.defs().len() { " = " } else { ", " };
        }
        if !self.flags.as_ref().is_empty() {
            out.extend([self.flags.as_ref(), " "]);
        }
        *out += self.opcode.as_ref();
        for (position, operand) in self.uses().iter().enumerate() {
            *out += separator(position);
            operand.print(out);
        }
        if !location.is_empty() {
            out.extend([separator(self.uses().len()), location]);
        }
        if !self.memory.as_ref().is_empty() {
            out.extend([" :: ", self.memory.as_ref()]);
        }
    }
}

impl<S: AsRef<str>> OperandOf<S> {
    fn print(&self, out: &mut String) {
        let mut digits = itoa::Buffer::new();
        self.flags.words().for_each(|word| out.extend([word, " "]));
        if let Some(flags) = &self.target_flags {
            out.extend(["target-flags(", flags.as_ref(), ") "]);
        }
        match &self.kind {
            OperandKind::Virtual { index, name } if name.as_ref().is_empty() => {
                out.extend(["%", digits.format(*index)])
            }
            OperandKind::Virtual { name, .. } => out.extend(["%", name.as_ref()]),
            OperandKind::Physical(text) | OperandKind::Symbol(text) | OperandKind::Literal(text) => {
                *out += text.as_ref()
            }
            OperandKind::Immediate(number) => *out += digits.format(*number),
            OperandKind::Block(number) => out.extend(["%bb.", digits.format(*number)]),
            OperandKind::SubregisterIndex(name) => out.extend(["%subreg.", name.as_ref()]),
            OperandKind::Value { value, .. } => out.extend(["v", digits.format(*value)]),
            OperandKind::Placeholder(placeholder) => out.extend(["?", digits.format(placeholder.index)]),
        }
        self.subregister.iter().for_each(|name| out.extend([".", name.as_ref()]));
        self.class.iter().for_each(|class| out.extend([":", class.as_ref()]));
        self.tied_to.iter().for_each(|position| _ = write!(out, "(tied-def {position})"));
        self.ty.iter().for_each(|ty| _ = write!(out, "({ty})"));
    }
}

/// Without its debug location.
impl<S: AsRef<str>> fmt::Display for InstrOf<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.print("", &mut text);
        f.write_str(&text)
    }
}

impl<S: AsRef<str>> fmt::Display for OperandOf<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.print(&mut text);
        f.write_str(&text)
    }
}

/// Without its colon.
impl<S: AsRef<str>> fmt::Display for Label<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "bb.{}", self.number)?;
        self.name.iter().try_for_each(|name| write!(f, ".{}", name.as_ref()))?;
        self.attributes.iter().try_for_each(|list| write!(f, " ({})", list.as_ref()))
    }
}
