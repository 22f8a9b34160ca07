//! One instruction line: `DEFS = FLAGS OPCODE OPERANDS :: MEMORY`.

use std::fmt;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Type;
use super::text::{Line, find_outside, is_plain, split_outside};
use crate::error::{Error, Result};

#[derive(Clone, Debug)]
pub struct Instr<'a> {
    pub line: u32,
    /// The words before the opcode, such as `nsw nuw`.
    pub flags: &'a str,
    pub opcode: &'a str,
    operands: SmallVec<[Operand<'a>; 4]>,
    def_count: usize,
    /// What follows `::`, or nothing.
    pub memory: &'a str,
    /// Such as `debug-location !7`, or nothing.
    pub location: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Operand<'a> {
    pub text: &'a str,
    pub kind: OperandKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandKind {
    /// A virtual register, numbered densely in order of appearance, with its type if that is written here.
    Virtual(u32, Option<Type>),
    Physical,
    /// A block, by the number in its label.
    Block(u32),
    Other,
}

/// Gives each spelling of a virtual register, `%7` or `%sum`, a dense number.
#[derive(Debug, Default)]
pub struct RegisterNames<'a> {
    numbers: FxHashMap<&'a str, u32>,
    pub names: Vec<&'a str>,
}

const REGISTER_FLAGS: [&str; 10] = [
    "implicit",
    "implicit-def",
    "def",
    "dead",
    "killed",
    "undef",
    "internal",
    "early-clobber",
    "debug-use",
    "renamable",
];
const NOT_REGISTERS: [&str; 7] = ["stack", "fixed-stack", "subreg", "const", "jump-table", "ir", "ir-block"];
/// How the opcodes start that leave a function.
const LEAVING_OPCODES: [&str; 7] =
    ["S_ENDPGM", "SI_RETURN", "SI_TCRETURN", "SI_CS_CHAIN_TC", "S_SETPC_B64", "PS_jmpret", "PS_tailcall"];
/// Printed like operands, after them.
const ANNOTATIONS: [&str; 5] =
    ["debug-location ", "debug-instr-number ", "mmra ", "pcsections ", "cfi-type "];

impl<'a> Instr<'a> {
    pub(super) fn parse(line: Line<'a>, registers: &mut RegisterNames<'a>) -> Result<Self> {
        let text = line.text.trim_ascii_start();
        let (mut equals, mut colons) = (None, None);
        let comment = find_outside(text, |at, byte| {
            match byte {
                b'=' if equals.is_none() => equals = Some(at),
                b':' if colons.is_none() && text[at..].starts_with("::") => colons = Some(at),
                _ => {}
            }
            byte == b';' || byte == b'#' && text[..at].ends_with([' ', '\t'])
        });
        let text = text[..comment.unwrap_or(text.len())].trim_ascii_end();
        let (code, mut memory) = colons.map_or((text, ""), |at| (&text[..at], text[at + 2..].trim_ascii()));
        let equals = equals.filter(|&at| at < code.len());
        let (defs, rest) = equals.map_or(("", code), |at| (&code[..at], code[at + 1..].trim_ascii_start()));

        let mut tail = rest;
        let (flags, opcode) = loop {
            let (word, after) = tail.split_once([' ', '\t']).unwrap_or((tail, ""));
            let flags = rest[..rest.len() - tail.len()].trim_ascii_end();
            tail = after.trim_ascii_start();
            match word.bytes().next() {
                Some(b'a'..=b'z') => {}
                Some(b'A'..=b'Z') => break (flags, word),
                _ => {
                    return Err(Error::invalid("expected an instruction")
                        .help("one reads `%2:_(s32) = G_ADD %0, %1`"));
                }
            }
        };

        if matches!(opcode, "G_FRAME_INDEX" | "LIFETIME_START" | "LIFETIME_END")
            && let Some(object) = without_awkward_name(tail)
        {
            (tail, memory) = (object, "");
        }
        let mut operands = SmallVec::new();
        for def in split_outside(defs, b',') {
            operands.push(Operand::parse(def, registers)?);
        }
        let (def_count, mut location) = (operands.len(), "");
        for operand in split_outside(tail, b',') {
            if operand.starts_with(ANNOTATIONS[0]) {
                location = operand;
            } else if !ANNOTATIONS.iter().any(|annotation| operand.starts_with(annotation))
                && !is_token(operand)
            {
                operands.push(Operand::parse(operand, registers)?);
            }
        }
        Ok(Self { line: line.number, flags, opcode, operands, def_count, memory, location })
    }

    pub(super) fn uses_mut(&mut self) -> &mut [Operand<'a>] {
        &mut self.operands[self.def_count..]
    }

    pub fn defs(&self) -> &[Operand<'a>] {
        &self.operands[..self.def_count]
    }

    pub fn uses(&self) -> &[Operand<'a>] {
        &self.operands[self.def_count..]
    }

    /// The uses, without the name of an intrinsic.
    pub fn arguments(&self) -> &[Operand<'a>] {
        &self.uses()[usize::from(self.intrinsic().is_some())..]
    }

    /// The use at `index`, which the opcode must have.
    pub fn operand(&self, index: usize) -> Result<&Operand<'a>> {
        self.uses().get(index).ok_or_else(|| Error::invalid(format!("{} has too few operands", self.opcode)))
    }

    /// The definition at `index`, which the opcode must have.
    pub fn def(&self, index: usize) -> Result<&Operand<'a>> {
        self.defs().get(index).ok_or_else(|| Error::invalid(format!("{} has too few results", self.opcode)))
    }

    /// The name of the intrinsic that this calls, without the `@`.
    pub fn intrinsic(&self) -> Option<&'a str> {
        self.uses().first()?.argument_of("intrinsic")?.strip_prefix('@')
    }

    /// Whether this is a return, a tail call or the end of the program.
    pub fn leaves_function(&self) -> bool {
        LEAVING_OPCODES.iter().any(|start| self.opcode.starts_with(start))
    }

    /// The intrinsic's name, or else the opcode.
    pub fn name(&self) -> &'a str {
        self.intrinsic().unwrap_or(self.opcode)
    }
}

/// Prints the instruction without its debug location and other annotations.
impl fmt::Display for Instr<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, def) in self.defs().iter().enumerate() {
            write!(f, "{}{}", def.text, if index + 1 == self.def_count { " = " } else { ", " })?;
        }
        write!(f, "{}{}{}", self.flags, if self.flags.is_empty() { "" } else { " " }, self.opcode)?;
        for (index, operand) in self.uses().iter().enumerate() {
            write!(f, "{}{}", if index == 0 { " " } else { ", " }, operand.text)?;
        }
        if self.memory.is_empty() { Ok(()) } else { write!(f, " :: {}", self.memory) }
    }
}

impl<'a> Operand<'a> {
    fn parse(text: &'a str, registers: &mut RegisterNames<'a>) -> Result<Self> {
        let bare = without_flags(text);
        let kind = match bare.as_bytes().first() {
            Some(b'$') => OperandKind::Physical,
            Some(b'%') => parse_reference(&bare[1..], registers)?,
            _ => OperandKind::Other,
        };
        Ok(Self { text, kind })
    }

    /// The operand without `implicit`, `killed` and the like.
    pub fn bare(&self) -> &'a str {
        without_flags(self.text)
    }

    /// The `eq` of `intpred(eq)`, given `intpred`.
    pub fn argument_of(&self, function: &str) -> Option<&'a str> {
        self.text.strip_prefix(function)?.strip_prefix('(')?.strip_suffix(')')
    }

    pub fn register(&self) -> Option<u32> {
        match self.kind {
            OperandKind::Virtual(register, _) => Some(register),
            _ => None,
        }
    }

    /// The bank or the class that is written after a virtual register.
    pub fn class(&self) -> Option<&'a str> {
        self.register().and(self.text.split_once(':'))?.1.split('(').next()
    }

    pub fn integer(&self) -> Result<u128> {
        super::integer_bits(self.text).ok_or_else(|| {
            Error::invalid(format!("expected an integer of at most 128 bits, found `{}`", self.text))
        })
    }
}

/// `%stack.0`, if the name after it is one that llc prints without quotes and cannot read back.
fn without_awkward_name(operands: &str) -> Option<&str> {
    let name_start = operands.match_indices('.').nth(1)?.0;
    let rest = operands[name_start..].trim_start_matches(is_plain);
    (!rest.is_empty() && !rest.starts_with(", debug-location ")).then(|| &operands[..name_start])
}

fn is_token(operand: &str) -> bool {
    operand.starts_with("implicit ") && operand.ends_with("(s0)")
}

fn without_flags(mut text: &str) -> &str {
    while text.starts_with(|first: char| first.is_ascii_lowercase())
        && let Some((word, rest)) = text.split_once(' ')
        && REGISTER_FLAGS.contains(&word)
    {
        text = rest.trim_ascii_start();
    }
    text
}

/// Reads what follows a `%`.
fn parse_reference<'a>(text: &'a str, registers: &mut RegisterNames<'a>) -> Result<OperandKind> {
    let end = text.bytes().position(|byte| matches!(byte, b'.' | b':' | b'(' | b' ')).unwrap_or(text.len());
    let (name, rest) = text.split_at(end);
    if let Some(after_dot) = rest.strip_prefix('.') {
        if name == "bb" {
            let number = after_dot.split(['.', '(']).next().and_then(|number| number.parse().ok());
            return number.map(OperandKind::Block).ok_or_else(|| {
                Error::invalid(format!("`%{text}` is not a block")).help("one reads `%bb.2`")
            });
        }
        if NOT_REGISTERS.contains(&name) {
            return Ok(OperandKind::Other);
        }
    }
    let ty = match rest.split_once('(') {
        Some((_, inside)) if !inside.starts_with("tied-def") => {
            let ty = inside.split_once(')').and_then(|(ty, _)| Type::parse(ty));
            Some(ty.ok_or_else(|| {
                Error::invalid(format!("cannot read the type of `%{text}`"))
                    .help("types read `s32`, `p1` or `<4 x s16>`, and have at most 16384 bits")
            })?)
        }
        _ => None,
    };
    let number = *registers.numbers.entry(name).or_insert_with(|| {
        registers.names.push(name);
        registers.names.len() as u32 - 1
    });
    Ok(OperandKind::Virtual(number, ty))
}
