//! One IR instruction as LLVM prints it, and the lines that stand in for it.

use super::{Mark, Marks};
use crate::llvm::mir::{Token, tokens};

const FAST_MATH_FLAGS: [&str; 8] = ["fast", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc"];
pub struct Instruction<'l> {
    line: &'l str,
    /// Makes the names of its temporaries unique.
    number: usize,
    /// `%name = `, or nothing.
    result: &'l str,
    pub opcode: &'l str,
    /// Without fast-math flags, which on a `half` would promise something else.
    operands: Vec<Token<'l>>,
    /// `, !dbg !7`, or nothing. The other attachments mean nothing for arithmetic.
    location: &'l str,
}

/// The lines that stand in for one instruction.
pub struct Lines<'b> {
    text: String,
    number: usize,
    marks: &'b mut Marks,
}

/// A call of an intrinsic.
pub struct Call<'i, 'l> {
    pub result_type: &'l str,
    /// Without the `@`.
    pub callee: &'l str,
    /// The type and the value of each.
    pub arguments: Vec<(&'l str, &'i [Token<'l>])>,
}

impl Lines<'_> {
    /// Adds `operation`, and returns the name of its result.
    pub fn define(&mut self, operation: &str) -> String {
        let name = format!("%eggsel.{}.{}", self.number, self.text.len());
        self.text += &format!("  {name} = {operation}\n");
        name
    }

    pub fn marked(&mut self, operation: &str, mark: Mark) -> String {
        format!("{operation}, !pcsections !{}", self.marks.node(mark))
    }
}

impl<'l> Instruction<'l> {
    /// `None` if `line` is not an instruction.
    pub fn read(line: &'l str, number: usize) -> Option<Self> {
        let all: Vec<Token<'l>> = tokens(line.starts_with("  ").then_some(line)?).collect();
        let first = if all.get(1)?.text == "=" { 2 } else { 0 };
        let is_prefix = |token: &&Token<'_>| matches!(token.text, "tail" | "musttail" | "notail");
        let at = first + all[first..].iter().take_while(is_prefix).count();
        let operands = all.get(at + 1..)?.iter().filter(|token| !FAST_MATH_FLAGS.contains(&token.text));
        let location = all.windows(3).find(|three| three[1].text == "!dbg");
        Some(Self {
            line,
            number,
            result: &line[..all[first].start],
            opcode: all[at].text,
            operands: operands.copied().collect(),
            location: location.map_or("", |three| &line[three[0].start..three[2].end()]),
        })
    }

    pub fn text(&self, tokens: &[Token<'_>]) -> &'l str {
        tokens.first().zip(tokens.last()).map_or("", |(first, last)| &self.line[first.start..last.end()])
    }

    /// The operands before the attachments.
    pub fn proper_operands(&self) -> &[Token<'l>] {
        let attached = self.operands.iter().position(|token| token.depth == 0 && token.text.starts_with('!'));
        &self.operands[..attached.map_or(self.operands.len(), |at| at.saturating_sub(1))]
    }

    /// The type that starts `tokens`, and what follows its attributes.
    pub fn typed<'t>(&self, tokens: &'t [Token<'l>]) -> (&'l str, &'t [Token<'l>]) {
        let (ty, mut rest) = tokens.split_at(group_length(tokens));
        while let Some((attribute, after)) = rest.split_first() {
            rest = match attribute.text {
                "noundef" | "inreg" => after,
                "nofpclass" => &after[group_length(after)..],
                _ => break,
            };
        }
        (self.text(ty), rest)
    }

    pub fn without_flags(&self) -> String {
        let (mut edited, mut copied) = (String::new(), 0);
        for flag in tokens(self.line).filter(|token| FAST_MATH_FLAGS.contains(&token.text)) {
            edited += &self.line[copied..flag.start];
            copied = flag.end();
        }
        edited + &self.line[copied..]
    }

    pub fn intrinsic_call(&self) -> Option<Call<'_, 'l>> {
        let operands = self.proper_operands();
        let is_callee = |token: &Token<'_>| token.depth == 0 && token.text.starts_with("@llvm.");
        let at = operands.iter().position(is_callee).filter(|_| self.opcode == "call")?;
        let start = (0..at).find(|&start| start + group_length(&operands[start..]) == at)?;
        let list = operands.get(at + 2..at + group_length(&operands[at + 1..]))?;
        let arguments = list.split(|token| token.depth == 1 && token.text == ",");
        Some(Call {
            result_type: self.text(&operands[start..at]),
            callee: &operands[at].text[1..],
            arguments: arguments.map(|argument| self.typed(argument)).collect(),
        })
    }

    /// `write` adds the lines before the last, and returns the operation that gives the result.
    pub fn replaced(
        &self,
        marks: &mut Marks,
        write: impl FnOnce(&mut Lines<'_>) -> Option<String>,
    ) -> Option<String> {
        let mut lines = Lines { text: String::new(), number: self.number, marks };
        let last = write(&mut lines)?;
        Some(format!("{}{}{last}{}", lines.text, self.result, self.location))
    }
}

/// How many of `tokens` make up the first word, or the first pair of brackets with all that is inside.
fn group_length(tokens: &[Token<'_>]) -> usize {
    match tokens.split_first() {
        Some((first, rest)) if matches!(first.text, "(" | "<" | "{" | "[") => {
            (2 + rest.iter().take_while(|token| token.depth > first.depth).count()).min(tokens.len())
        }
        first => usize::from(first.is_some()),
    }
}
