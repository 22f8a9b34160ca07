//! Takes `bfloat` and strict floating point through LLVM 22's IR translator, which refuses them or loses elements.
//!
//! llc's IR passes see the real module, and the translator sees a *stand-in* that it can translate. An instruction
//! that stands in for another carries a mark through the translator, as `!pcsections`, and is then renamed: a marked
//! `G_FADD` of halves becomes `G_FADD_BF16`. The generic MIR gets the real module back.

mod bfloat;
mod instruction;
mod strict;
#[cfg(test)]
mod tests;

use std::fmt::Write;

use crate::llvm::mir::{IrModule, keep_metadata_numbers, tokens};
pub use bfloat::BfloatIntrinsic;
use bfloat::{Arithmetic, with_halves};
use instruction::Instruction;

pub struct StandIn<'m> {
    real: &'m str,
    pub text: String,
    marks: Marks,
}

/// What an instruction stands in for.
#[derive(PartialEq)]
enum Mark {
    /// The same operation on `bfloat`.
    Bfloat,
    /// The same operation, constrained.
    Strict,
    /// The intrinsic of this name.
    Intrinsic(String),
}

/// Each mark is a new metadata node.
struct Marks {
    first_node: usize,
    list: Vec<Mark>,
}

impl Marks {
    fn node(&mut self, mark: Mark) -> usize {
        let position = self.list.iter().take_while(|&known| *known != mark).count();
        if position == self.list.len() {
            self.list.push(mark);
        }
        self.first_node + position
    }
}

impl<'m> StandIn<'m> {
    pub fn is_needed(module: &IrModule<'_>) -> bool {
        let is_constrained = || {
            tokens(module.text)
                .any(|token| token.text.get(1..).is_some_and(|name| name.starts_with(strict::PREFIX)))
        };
        module.uses_bfloat() || module.text.contains(strict::PREFIX) && is_constrained()
    }

    /// `real` is a module as LLVM prints it, with one instruction to a line.
    pub fn new(real: &'m str, classify: fn(&str) -> BfloatIntrinsic) -> Self {
        let module = IrModule::parse(real);
        let first_node = module.metadata_count();
        let mut marks = Marks { first_node, list: Vec::new() };
        let (mut functions, mut arithmetic, mut text) =
            (module.functions(), Arithmetic::default(), String::new());
        for (number, line) in real.lines().enumerate() {
            if let Some((_, function)) = line.starts_with("define ").then(|| functions.next()).flatten() {
                arithmetic = Arithmetic::of(function);
            }
            let has_bfloat = tokens(line).any(|token| token.text == "bfloat");
            match (Instruction::read(line, number), has_bfloat) {
                (Some(instruction), true) => {
                    let lines = instruction
                        .replaced(&mut marks, |lines| instruction.on_bfloats(lines, arithmetic, classify));
                    text += &with_halves(&lines.unwrap_or_else(|| instruction.without_flags()));
                }
                (Some(instruction), false) => {
                    text += instruction
                        .replaced(&mut marks, |lines| instruction.constrained(lines))
                        .as_deref()
                        .unwrap_or(line);
                }
                // The parser declares each intrinsic that is called, under the name that fits its types.
                (None, true) if line.starts_with("declare ") && line.contains(" @llvm.") => {}
                (None, _) => text += &with_halves(line),
            }
            text.push('\n');
        }

        let nodes = first_node..first_node + marks.list.len();
        nodes.clone().for_each(|number| _ = writeln!(text, "!{number} = distinct !{{}}"));
        keep_metadata_numbers(&mut text, nodes.end);
        Self { real, text, marks }
    }

    /// The generic MIR of the real module, from that of the stand-in.
    pub fn restore(&self, generic: &str) -> String {
        let mut restored = String::from("--- |\n");
        self.real.lines().for_each(|line| _ = writeln!(restored, "  {line}"));
        _ = writeln!(restored, "  {} = !{{}}", IrModule::STAND_IN);
        for line in generic.split_inclusive('\n').skip_while(|line| line.trim_end() != "...") {
            restored += self.renamed(line).as_deref().unwrap_or(line);
        }
        restored
    }

    /// `None` for a line without a mark.
    fn renamed(&self, line: &str) -> Option<String> {
        let (code, rest) = line.split_once(", pcsections !")?;
        let (node, rest) = rest.split_at(rest.find(|digit: char| !digit.is_ascii_digit())?);
        let mark = self.marks.list.get(node.parse::<usize>().ok()?.checked_sub(self.marks.first_node)?)?;
        let intrinsic = code.split_once("intrinsic(@").and_then(|(_, inside)| inside.split(')').next());
        let (old, new) = match (mark, intrinsic, code.split(' ').find(|word| word.starts_with("G_"))) {
            (Mark::Intrinsic(real), Some(name), _) => (name, real.clone()),
            (_, Some(name), _) => (name, format!("{name}.bf16")),
            (Mark::Strict, _, Some(opcode)) => (opcode, opcode.replacen("G_", "G_STRICT_", 1)),
            (_, _, Some(opcode)) => (opcode, format!("{opcode}_BF16")),
            _ => return Some([code, rest].concat()),
        };
        Some(code.replacen(old, &new, 1) + rest)
    }
}
