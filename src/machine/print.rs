//! Prints the machine IR as llc does.

use std::fmt::{self, Write};

use super::{BlockOf, InstrOf, Label, OperandKind, OperandOf, RegisterFlags};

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

/// Unlike `String::extend`, this is unrolled, so that a short constant is copied without a call.
#[inline(always)]
fn push_all<const N: usize>(out: &mut String, pieces: [&str; N]) {
    for piece in pieces {
        out.push_str(piece);
    }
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
            push_all(out, [self.flags.as_ref(), " "]);
        }
        *out += self.opcode.as_ref();
        for (position, operand) in self.uses().iter().enumerate() {
            if position > 0 {
                out.push(',');
            }
            out.push(' ');
            operand.print(out);
        }
        if !location.is_empty() {
            push_all(out, [separator(self.uses().len()), location]);
        }
        if !self.memory.as_ref().is_empty() {
            push_all(out, [" :: ", self.memory.as_ref()]);
        }
    }
}

impl<S: AsRef<str>> OperandOf<S> {
    fn print(&self, out: &mut String) {
        let mut digits = itoa::Buffer::new();
        if self.flags != RegisterFlags::NONE {
            self.flags.words().for_each(|word| push_all(out, [word, " "]));
        }
        if let Some(flags) = &self.target_flags {
            push_all(out, ["target-flags(", flags.as_ref(), ") "]);
        }
        match &self.kind {
            OperandKind::Virtual { index, name } if name.as_ref().is_empty() => {
                push_all(out, ["%", digits.format(*index)])
            }
            OperandKind::Virtual { name, .. } => push_all(out, ["%", name.as_ref()]),
            OperandKind::Physical(text) | OperandKind::Symbol(text) | OperandKind::Literal(text) => {
                *out += text.as_ref()
            }
            OperandKind::Immediate(number) => *out += digits.format(*number),
            OperandKind::Block(number) => push_all(out, ["%bb.", digits.format(*number)]),
            OperandKind::SubregisterIndex(name) => push_all(out, ["%subreg.", name.as_ref()]),
            OperandKind::Value { value, .. } => push_all(out, ["v", digits.format(*value)]),
            OperandKind::Placeholder(placeholder) => push_all(out, ["?", digits.format(placeholder.index)]),
        }
        self.subregister.iter().for_each(|name| push_all(out, [".", name.as_ref()]));
        self.class.iter().for_each(|class| push_all(out, [":", class.as_ref()]));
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
