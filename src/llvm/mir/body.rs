//! The `body` of a machine function: labelled blocks of instructions.

use rustc_hash::FxHashMap;

use super::instr::RegisterNames;
use super::text::{Line, is_plain, lines, split_outside, without_comment};
use super::{Field, Instr, Operand, OperandKind, Type};
use crate::error::{Error, Result};

#[derive(Debug)]
pub struct Body<'a> {
    pub blocks: Vec<Block<'a>>,
    /// How each virtual register is spelt, without the `%`.
    pub register_names: Vec<&'a str>,
    /// The type of each virtual register, wherever in the body it is written.
    pub register_types: Vec<Option<Type>>,
}

#[derive(Debug)]
pub struct Block<'a> {
    /// The number in the label.
    pub number: u32,
    pub line: u32,
    /// The label line, such as `bb.1.entry:`. A block that was split off has none, nor has one whose
    /// name llc cannot read back.
    pub label: &'a str,
    /// What follows `successors:`, if the block has that line.
    pub successors: Option<&'a str>,
    pub live_ins: Vec<&'a str>,
    pub instrs: Vec<Instr<'a>>,
}

/// The text of a body that was made from another. Each line has the number of the one that it came from.
#[derive(Debug, Default)]
pub struct Listing(Vec<(u32, String)>);

impl Listing {
    pub fn push(&mut self, origin: u32, line: String) {
        self.0.push((origin, line));
    }

    pub fn body(&self) -> Result<Body<'_>> {
        Body::read(self.0.iter().map(|(number, text)| Line { number: *number, start: 0, text }))
    }
}

impl<'a> Body<'a> {
    pub fn parse(field: &Field<'a>) -> Result<Self> {
        Self::read(lines(field.text, field.line).skip(1))
    }

    pub fn instrs(&self) -> impl Iterator<Item = &Instr<'a>> + Clone {
        self.blocks.iter().flat_map(|block| &block.instrs)
    }

    /// `None` for anything but a virtual register that has a type.
    pub fn type_of(&self, operand: &Operand<'_>) -> Option<Type> {
        self.register_types[operand.register()? as usize]
    }

    /// The instruction that defines each virtual register.
    pub fn definitions(&self) -> Vec<Option<&Instr<'a>>> {
        let mut definitions = vec![None; self.register_names.len()];
        for instr in self.instrs() {
            let registers = instr.defs().iter().filter_map(Operand::register);
            registers.for_each(|register| definitions[register as usize] = Some(instr));
        }
        definitions
    }

    fn read(lines: impl Iterator<Item = Line<'a>>) -> Result<Self> {
        let mut blocks: Vec<Block<'a>> = Vec::new();
        let mut registers = RegisterNames::default();
        for line in lines {
            let text = line.text.trim_ascii_start();
            let at_line = |error: Error| error.at_line(line.number);
            if text.is_empty() || text.starts_with([';', '#']) {
                continue;
            }
            if let Some(label) = text.strip_prefix("bb.") {
                let number = label.split(['.', ':', ' ']).next().and_then(|number| number.parse().ok());
                let (number, label) = number.zip(plain_label(text)).ok_or_else(|| {
                    at_line(
                        Error::invalid("cannot read this block label")
                            .help("one reads `bb.0:` or `bb.0.name:`"),
                    )
                })?;
                let (live_ins, instrs) = (Vec::new(), Vec::new());
                blocks.push(Block { number, line: line.number, label, successors: None, live_ins, instrs });
                continue;
            }
            let block = blocks.last_mut().ok_or_else(|| {
                at_line(
                    Error::invalid("an instruction comes before the first block")
                        .help("put `bb.0:` above it"),
                )
            })?;
            if let Some(list) = text.strip_prefix("successors:") {
                block.successors = Some(without_comment(list).trim_ascii_start());
            } else if let Some(list) = text.strip_prefix("liveins:") {
                block.live_ins.extend(split_outside(without_comment(list), b','));
            } else if !defines_token(text) {
                block.instrs.push(Instr::parse(line, &mut registers).map_err(at_line)?);
            }
        }
        let register_types = register_types(&blocks, &registers.names)?;
        Ok(Self { blocks, register_names: registers.names, register_types })
    }

    /// Starts a new block after each instruction for which `ends_block` holds.
    pub fn split_after(&mut self, ends_block: impl Fn(&Instr<'a>) -> bool) {
        let Some(mut highest) = self.blocks.iter().map(|block| block.number).max() else { return };
        if !self.instrs().any(&ends_block) {
            return;
        }
        let mut last_parts = FxHashMap::default();
        for mut block in std::mem::take(&mut self.blocks) {
            let original = block.number;
            while let Some(end) = block.instrs.iter().position(&ends_block) {
                highest = highest.wrapping_add(1);
                last_parts.insert(original, highest);
                let (line, successors, instrs) =
                    (block.instrs[end].line, block.successors.take(), block.instrs.split_off(end + 1));
                let rest =
                    Block { number: highest, line, label: "", successors, live_ins: Vec::new(), instrs };
                self.blocks.push(std::mem::replace(&mut block, rest));
            }
            self.blocks.push(block);
        }
        let phis = self
            .blocks
            .iter_mut()
            .flat_map(|block| &mut block.instrs)
            .filter(|instr| instr.opcode == "G_PHI");
        for operand in phis.flat_map(Instr::uses_mut) {
            if let OperandKind::Block(from) = &mut operand.kind {
                *from = last_parts.get(from).copied().unwrap_or(*from);
            }
        }
    }
}

impl Block<'_> {
    /// The label numbers on the `successors:` line.
    pub fn listed_successors(&self) -> impl Iterator<Item = u32> {
        let list = split_outside(self.successors.unwrap_or(""), b',');
        list.filter_map(|item| item.strip_prefix("%bb.")?.split(['.', '(']).next()?.parse().ok())
    }
}

/// Convergence tokens limit how the optimizer may move an instruction. eggsel moves none that has one, so the reader
/// leaves out the tokens and their uses.
fn defines_token(line: &str) -> bool {
    line.split_once("(s0) = ").is_some_and(|(_, operation)| operation.contains("CONVERGENCECTRL_"))
}

/// The label on the line `text`, if it is one. llc prints a block's name without quotes, whatever is in it.
fn plain_label(text: &str) -> Option<&str> {
    let label = without_comment(text);
    let (name, rest) = label.split_at(label.find(|letter| !is_plain(letter)).unwrap_or(label.len()));
    if rest.trim_ascii() == ":" || rest.trim_ascii().starts_with('(') && rest.ends_with("):") {
        return Some(label);
    }
    (name.matches('.').count() > 1 && (label.ends_with(':') || text.ends_with(':'))).then_some("")
}

fn register_types(blocks: &[Block<'_>], names: &[&str]) -> Result<Vec<Option<Type>>> {
    let mut types = vec![None; names.len()];
    let instrs = || blocks.iter().flat_map(|block| &block.instrs);
    for instr in instrs() {
        for operand in instr.defs().iter().chain(instr.uses()) {
            if let OperandKind::Virtual(register, Some(ty)) = operand.kind
                && let Some(earlier) = types[register as usize].replace(ty).filter(|&earlier| earlier != ty)
            {
                let name = names[register as usize];
                return Err(Error::invalid(format!("mismatched types: %{name} is both {earlier} and {ty}"))
                    .at_line(instr.line)
                    .help("a register has one type; convert it into a new one, as with G_BITCAST, G_TRUNC or G_ZEXT"));
            }
        }
    }
    // The printer leaves out the type of a result that must equal the one before it.
    for pair in instrs().flat_map(|instr| instr.defs().windows(2)) {
        if let (Some(first), Some(second)) = (pair[0].register(), pair[1].register()) {
            types[second as usize] = types[second as usize].or(types[first as usize]);
        }
    }
    Ok(types)
}
