//! Instructions with placeholders, such as `V_ADD_U32_e64 ?a, ?b, 0, implicit $exec`, and how to fill them.

use std::borrow::Cow;
use std::fmt::Write;

use serde::{Deserialize, Serialize};

use super::{
    BuiltInstr, BuiltOperand, Instr, InstrOf, OperandKind, OperandOf, OwnedInstr, OwnedOperand, Placeholder,
};
use crate::error::{Error, Result};

/// A placeholder is one of these, then letters and digits.
const SIGILS: [char; 2] = ['?', '#'];
/// While a line is read, the placeholder 3 passes for the virtual register `%?3`.
const STAND_IN: &str = "%?";
/// Makes a list of operands into a line that the reader takes.
const ANY_OPCODE: &str = "OPERANDS ";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct MirTemplate {
    pub lines: Vec<TemplateLine>,
    /// The name of each placeholder, with its sigil.
    pub names: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum TemplateLine {
    Typed(OwnedInstr),
    /// Here a placeholder is no operand, but part of an opcode, a type or a memory operand. Such a line can be
    /// read only once it is filled. It is kept as its pieces of text, each with the placeholder after it.
    Spliced(Vec<(String, Option<Placeholder>)>),
}

impl MirTemplate {
    /// A template with no lines, whose first placeholders are `names`.
    pub fn with_names(names: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { lines: Vec::new(), names: names.into_iter().map(Into::into).collect() }
    }

    /// Reads one more line. A placeholder that is new joins the names.
    pub fn add_line(&mut self, text: &str) {
        self.lines.push(TemplateLine::read(text, &mut self.names));
    }
}

impl TemplateLine {
    /// Reads a list of operands, with no opcode. [`Self::fill_operands`] fills it.
    pub fn read_operands(text: &str, names: &mut Vec<String>) -> Self {
        Self::read(&format!("{ANY_OPCODE}{text}"), names)
    }

    fn read(text: &str, names: &mut Vec<String>) -> Self {
        let pieces = cut_at_placeholders(text, names);
        let mut with_stand_ins = String::new();
        for (text, placeholder) in &pieces {
            with_stand_ins += text;
            if let Some(Placeholder { index, is_field, .. }) = placeholder {
                _ = write!(with_stand_ins, "{STAND_IN}{index}{}", if *is_field { "!" } else { "" });
            }
        }
        let typed = Instr::read(&with_stand_ins).ok().map(|instr| {
            let mut instr = instr.owned();
            instr.operands.iter_mut().for_each(restore_placeholder);
            instr
        });
        let is_whole =
            |instr: &OwnedInstr| instr.location.is_empty() && !instr.to_string().contains(STAND_IN);
        typed.filter(is_whole).map_or(Self::Spliced(pieces), Self::Typed)
    }

    pub fn typed(&self) -> Option<&OwnedInstr> {
        if let Self::Typed(instr) = self { Some(instr) } else { None }
    }

    /// See [`InstrOf::fill`].
    pub fn fill<'a>(&'a self, arguments: impl Arguments<'a>) -> Result<BuiltInstr<'a>> {
        self.fill_defining([], arguments)
    }

    /// Like [`Self::fill`], with `results` after its own.
    pub fn fill_defining<'a>(
        &'a self,
        results: impl IntoIterator<Item = BuiltOperand<'a>>,
        mut arguments: impl Arguments<'a>,
    ) -> Result<BuiltInstr<'a>> {
        let pieces = match self {
            Self::Typed(instr) => return instr.fill_defining(results, arguments),
            Self::Spliced(pieces) => pieces,
        };
        let mut line = String::new();
        for (position, (text, placeholder)) in pieces.iter().enumerate() {
            let mut operands = Vec::new();
            if let Some(placeholder) = *placeholder {
                let has_class = pieces.get(position + 1).is_some_and(|(next, _)| next.starts_with(':'));
                arguments(placeholder, has_class, &mut operands)?;
            }
            line.extend([
                text.as_str(),
                &Vec::from_iter(operands.iter().map(ToString::to_string)).join(", "),
            ]);
        }
        let unreadable =
            |error: Error| Error::invalid(format!("a `mir` clause gives `{line}`: {}", error.reason()));
        let instr: BuiltInstr<'a> = Instr::read(&line).map_err(unreadable)?.owned();
        Ok(results.into_iter().fold(instr, BuiltInstr::defining))
    }

    /// Like [`Self::fill`], and adds the operands to `out`.
    pub fn fill_operands<'a>(
        &'a self,
        mut arguments: impl Arguments<'a>,
        out: &mut Vec<BuiltOperand<'a>>,
    ) -> Result<()> {
        match self {
            Self::Typed(instr) => {
                instr.operands.iter().try_for_each(|operand| operand.fill(&mut arguments, out))
            }
            Self::Spliced(_) => self.fill(arguments).map(|instr| out.extend(instr.operands)),
        }
    }
}

/// Adds to the list the operands that a placeholder stands for. It is also told whether the placeholder is written
/// with a class, as the definition of a new register is.
pub trait Arguments<'a>: FnMut(Placeholder, bool, &mut Vec<BuiltOperand<'a>>) -> Result<()> {}

impl<'a, F: FnMut(Placeholder, bool, &mut Vec<BuiltOperand<'a>>) -> Result<()>> Arguments<'a> for F {}

impl<S: AsRef<str>> InstrOf<S> {
    /// The instruction with each placeholder replaced by its `arguments`. One may stand for several operands, such as
    /// a source's modifiers and its register. Flags before it then go to the first, and what follows it to the last.
    pub fn fill<'a>(&'a self, arguments: impl Arguments<'a>) -> Result<BuiltInstr<'a>> {
        self.fill_defining([], arguments)
    }

    fn fill_defining<'a>(
        &'a self,
        results: impl IntoIterator<Item = BuiltOperand<'a>>,
        mut arguments: impl Arguments<'a>,
    ) -> Result<BuiltInstr<'a>> {
        /// For a result, and the modifiers of three sources.
        const SPARE_OPERANDS: usize = 4;
        let mut operands = Vec::with_capacity(self.operands.len() + SPARE_OPERANDS);
        self.defs().iter().try_for_each(|def| def.fill(&mut arguments, &mut operands))?;
        operands.extend(results);
        let def_count = operands.len() as u32;
        self.uses().iter().try_for_each(|operand| operand.fill(&mut arguments, &mut operands))?;
        let [flags, opcode, memory, location] = [&self.flags, &self.opcode, &self.memory, &self.location]
            .map(|text| Cow::Borrowed(text.as_ref()));
        Ok(InstrOf { line: self.line, flags, opcode, operands, def_count, memory, location })
    }
}

impl<S: AsRef<str>> OperandOf<S> {
    fn fill<'a>(&'a self, arguments: &mut impl Arguments<'a>, out: &mut Vec<BuiltOperand<'a>>) -> Result<()> {
        let borrow = |text: &'a S| Cow::Borrowed(text.as_ref());
        let Some(placeholder) = self.placeholder() else {
            out.push(self.reborrowed());
            return Ok(());
        };
        let start = out.len();
        arguments(placeholder, self.class.is_some(), out)?;
        let mut subregister = self.subregister.as_ref().map(borrow);
        if let Some(index) = placeholder.subregister {
            let end = out.len();
            arguments(Placeholder::new(index as usize), false, out)?;
            subregister = out.drain(end..).next().map(|name| match name.kind {
                OperandKind::Literal(name) => name,
                _ => name.to_string().into(),
            });
        }
        if let Some(first) = out.get_mut(start) {
            first.flags = first.flags | self.flags;
            self.target_flags.iter().for_each(|flags| first.target_flags = Some(borrow(flags)));
        }
        let Some(last) = out[start..].last_mut() else { return Ok(()) };
        if let Some(name) = subregister {
            let is_register = matches!(last.kind, OperandKind::Virtual { .. } | OperandKind::Value { .. });
            if !is_register || last.subregister.is_some() {
                return Err(Error::invalid(format!(
                    "a `mir` clause takes the subregister {name} of `{last}`"
                ))
                .help("give that operand a kind that is always a whole virtual register"));
            }
            last.subregister = Some(name);
        }
        self.class.iter().for_each(|class| last.class = Some(borrow(class)));
        (last.tied_to, last.ty) = (self.tied_to.or(last.tied_to), self.ty.or(last.ty));
        Ok(())
    }
}

fn cut_at_placeholders(mut text: &str, names: &mut Vec<String>) -> Vec<(String, Option<Placeholder>)> {
    let mut pieces = Vec::new();
    while let Some(start) = text.find(SIGILS) {
        let rest = text[start + 1..].trim_start_matches(|letter: char| letter.is_ascii_alphanumeric());
        let name = &text[start..text.len() - rest.len()];
        let index = names.iter().position(|known| known == name).unwrap_or_else(|| {
            names.push(name.to_owned());
            names.len() - 1
        });
        let placeholder = Placeholder { is_field: rest.starts_with('!'), ..Placeholder::new(index) };
        pieces.push((text[..start].to_owned(), Some(placeholder)));
        text = rest.strip_prefix('!').unwrap_or(rest);
    }
    pieces.push((text.to_owned(), None));
    pieces
}

/// Turns a stand-in back into its placeholder.
fn restore_placeholder(operand: &mut OwnedOperand) {
    let OperandKind::Virtual { name, .. } = &operand.kind else { return };
    let Some(index) = name.strip_prefix('?') else { return };
    let (is_field, Ok(index)) = (index.ends_with('!'), index.trim_end_matches('!').parse()) else { return };
    let subregister = operand.subregister.as_ref().and_then(|name| name.strip_prefix(STAND_IN)?.parse().ok());
    operand.subregister.take_if(|_| subregister.is_some());
    operand.kind = OperandKind::Placeholder(Placeholder { index, is_field, subregister });
}
