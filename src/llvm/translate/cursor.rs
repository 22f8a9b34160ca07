//! Takes tokens from the front of one statement.

use crate::error::{Error, Result};
use crate::llvm::mir::{IrModule, IrType, Leaf};
use crate::machine::text::{find_outside, is_plain};

/// Enough of the rest of a line to show where reading stopped.
const SHOWN_CHARS: usize = 32;

/// The text that is still to be read.
#[derive(Clone, Copy, Debug)]
pub struct Cursor<'s>(pub &'s str);

impl<'s> Cursor<'s> {
    /// Returns the error that `what` should have come next.
    pub fn expected(self, what: &str) -> Error {
        match self.0.trim().chars().take(SHOWN_CHARS).collect::<String>() {
            rest if rest.is_empty() => Error::invalid(format!("expected {what}, but the line ends")),
            rest => Error::invalid(format!("expected {what}, found `{rest}`")),
        }
        .help(super::MAKE_IR)
    }

    pub fn starts_with(self, token: &str) -> bool {
        self.0.trim_start().starts_with(token)
    }

    /// Takes `token` if it comes next, and returns whether it did.
    pub fn eat(&mut self, token: &str) -> bool {
        self.0.trim_start().strip_prefix(token).map(|rest| self.0 = rest).is_some()
    }

    pub fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    /// Takes the next word. Brackets count as part of it, so `align(4, 8)` is one word.
    pub fn word(&mut self) -> &'s str {
        let rest = self.0.trim_start();
        let word;
        (word, self.0) =
            rest.split_at(find_outside(rest, |_, byte| b" \t,)]>".contains(&byte)).unwrap_or(rest.len()));
        word
    }

    pub fn peek(mut self) -> &'s str {
        self.word()
    }

    /// Takes the words that come next and are among `wanted`.
    pub fn words_among(&mut self, wanted: &[&str]) -> Vec<&'s str> {
        std::iter::from_fn(|| wanted.contains(&self.peek()).then(|| self.word())).collect()
    }

    /// Takes `sigil` and the name after it. Returns the name as it is written, with any quotes.
    pub fn name(&mut self, sigil: &str) -> Result<&'s str> {
        self.expect(sigil)?;
        let length = match self.0.strip_prefix('"') {
            Some(quoted) => quoted.find('"').map_or(0, |end| end + 2),
            None => self.0.find(|letter| !is_plain(letter)).unwrap_or(self.0.len()),
        };
        let name;
        (name, self.0) = self.0.split_at(length);
        if length == 0 { Err(self.expected("a name")) } else { Ok(name) }
    }

    pub fn ty(&mut self, module: &IrModule<'_>) -> Result<IrType> {
        let mut rest = self.0;
        let ty = IrType::parse(&mut rest, module)
            .ok_or_else(|| self.expected("a type of at most 32 levels and 16 MiB"))?;
        self.0 = rest;
        Ok(ty)
    }

    /// Like [`Self::ty`], for a value in memory. Clang keeps a long mask there as one integer, which is read as the mask.
    pub fn stored_type(&mut self, module: &IrModule<'_>) -> Result<IrType> {
        match self.peek().strip_prefix('i').and_then(|bits| bits.parse().ok()) {
            Some(bits @ (1024 | 2048 | 4096)) => {
                self.word();
                Ok(IrType::Vector(bits, Leaf::Integer(1)))
            }
            _ => self.ty(module),
        }
    }

    /// Takes the attributes and the type of a result. The type is `None` for `void`.
    pub fn result_type(&mut self, module: &IrModule<'_>) -> Result<(Option<IrType>, Vec<&'s str>)> {
        let (start, mut attributes) = (*self, Vec::new());
        loop {
            if let Ok(ty) = self.ty(module) {
                return Ok((Some(ty), attributes));
            }
            match self.word() {
                "void" => return Ok((None, attributes)),
                "" => return Err(start.expected("a type")),
                word => attributes.push(word),
            }
        }
    }

    /// Takes the words, such as `noundef align 4`, between an argument's type and its name or value.
    pub fn attributes(&mut self) -> Vec<&'s str> {
        const VALUES: [&str; 10] = [
            "true",
            "false",
            "null",
            "undef",
            "poison",
            "zeroinitializer",
            "splat",
            "getelementptr",
            "inttoptr",
            "ptrtoint",
        ];
        let mut words = Vec::new();
        loop {
            let next = self.peek();
            let is_attribute = next.starts_with(|first: char| first.is_ascii_lowercase() || first == '"');
            if words.last() != Some(&"align") && (!is_attribute || VALUES.contains(&next)) {
                return words;
            }
            words.push(self.word());
        }
    }
}

/// Returns the number after `align` among `words`, if it is a power of two.
pub fn alignment<'w>(words: impl IntoIterator<Item = &'w str>) -> Option<u64> {
    let number = words.into_iter().skip_while(|&word| word != "align").nth(1)?;
    number.parse().ok().filter(|align: &u64| align.is_power_of_two())
}
