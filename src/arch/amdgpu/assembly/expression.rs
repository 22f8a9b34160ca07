//! The assembler's expressions, with the functions and the relocations that AMDGPU adds.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;

use super::{AssemblyFile, unquoted};

/// Brackets and definitions together. A symbol that is defined by itself must not overflow the stack.
const MAX_DEPTH: u32 = 200;
/// From the loosest to the tightest, as in GNU as: `|` binds more tightly than `+`.
const OPERATORS: [&[&str]; 6] = [
    &["||"],
    &["&&"],
    &["==", "!=", "<=", ">=", "<", ">"],
    &["+", "-"],
    &["|", "&", "^"],
    &["*", "/", "%", "<<", ">>"],
];

/// Gives the address of a symbol, and that of its entry in the global offset table.
pub type Linker<'l> = &'l dyn Fn(&str) -> Option<(u64, u64)>;

pub struct Evaluator<'e, 'a> {
    file: &'e AssemblyFile<'a>,
    linker: Linker<'e>,
    /// Whether a kernel's AGPRs follow its VGPRs in one file of registers.
    shares_registers: bool,
    defined: RefCell<FxHashMap<String, Option<i64>>>,
    depth: Cell<u32>,
}

fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        text = text.trim_start();
        let is_word = |letter: char| letter.is_alphanumeric() || "_.$".contains(letter);
        let length = match text.chars().next()? {
            '"' => text[1..].find('"').map_or(text.len(), |end| end + 2),
            '@' => 1 + text[1..].find(|letter| !is_word(letter)).unwrap_or(text.len() - 1),
            first if is_word(first) => text.find(|letter| !is_word(letter)).unwrap_or(text.len()),
            first => {
                let mut operators = OPERATORS.iter().copied().flatten();
                if operators.any(|known| known.len() == 2 && text.starts_with(known)) {
                    2
                } else {
                    first.len_utf8()
                }
            }
        };
        let token;
        (token, text) = text.split_at(length);
        Some(token)
    })
}

/// The words of `text` that may be symbols.
pub fn symbols_in(text: &str) -> impl Iterator<Item = &str> {
    let is_name = |first: char| first.is_alphabetic() || "\"_.$".contains(first);
    tokens(text).filter(move |token| token.starts_with(is_name)).map(unquoted)
}

impl<'e, 'a> Evaluator<'e, 'a> {
    pub fn new(file: &'e AssemblyFile<'a>, linker: Linker<'e>, shares_registers: bool) -> Self {
        Self { file, linker, shares_registers, defined: RefCell::default(), depth: Cell::new(0) }
    }

    /// `None` if the expression cannot be read, or names an unknown symbol.
    pub fn value(&self, expression: &str) -> Option<i64> {
        self.literal(expression, 0)
    }

    /// The value of a literal that is at `address`. A relocation on one of its symbols applies to all of it.
    pub fn literal(&self, expression: &str, address: u64) -> Option<i64> {
        let all: Vec<&str> = tokens(expression).collect();
        let mut rest = &all[..];
        let whole = self.binary(&mut rest, 0).filter(|_| rest.is_empty())?;
        all.iter().filter(|token| token.starts_with('@')).try_fold(whole, |value, &kind| match kind {
            "@rel32" | "@gotpcrel32" => Some(value.wrapping_sub(address as i64)),
            "@abs32" | "@abs64" => Some(value),
            "@lo" => Some(value & 0xffff_ffff),
            "@hi" => Some(value >> 32 & 0xffff_ffff),
            _ => None,
        })
    }

    fn binary(&self, rest: &mut &[&str], level: usize) -> Option<i64> {
        let Some(operators) = OPERATORS.get(level) else { return self.nested(|| self.unary(rest)) };
        let mut left = self.binary(rest, level + 1)?;
        while let Some(&operator) = rest.first().filter(|token| operators.contains(token)) {
            *rest = &rest[1..];
            let right = self.binary(rest, level + 1)?;
            // A comparison that holds gives -1.
            left = match operator {
                "||" => (left != 0 || right != 0).into(),
                "&&" => (left != 0 && right != 0).into(),
                "==" => -i64::from(left == right),
                "!=" => -i64::from(left != right),
                "<=" => -i64::from(left <= right),
                ">=" => -i64::from(left >= right),
                "<" => -i64::from(left < right),
                ">" => -i64::from(left > right),
                "+" => left.wrapping_add(right),
                "-" => left.wrapping_sub(right),
                "|" => left | right,
                "&" => left & right,
                "^" => left ^ right,
                "*" => left.wrapping_mul(right),
                "/" => left.checked_div(right)?,
                "%" => left.checked_rem(right)?,
                "<<" => left.checked_shl(right.try_into().ok()?)?,
                _ => (left as u64).checked_shr(right.try_into().ok()?)? as i64,
            };
        }
        Some(left)
    }

    fn nested(&self, evaluate: impl FnOnce() -> Option<i64>) -> Option<i64> {
        let depth = self.depth.replace(self.depth.get() + 1);
        let value = (depth < MAX_DEPTH).then(evaluate).flatten();
        self.depth.set(depth);
        value
    }

    fn unary(&self, rest: &mut &[&str]) -> Option<i64> {
        let token = *rest.split_off_first()?;
        match token {
            "-" => self.nested(|| self.unary(rest)).map(i64::wrapping_neg),
            "~" => self.nested(|| self.unary(rest)).map(|value| !value),
            "!" => self.nested(|| self.unary(rest)).map(|value| (value == 0).into()),
            "(" => self.binary(rest, 0).filter(|_| rest.split_off_first() == Some(&")")),
            _ if token.starts_with(|first: char| first.is_ascii_digit()) => {
                let (digits, radix) = match token.split_at_checked(2) {
                    Some(("0x" | "0X", digits)) => (digits, 16),
                    Some(("0b", digits)) => (digits, 2),
                    _ => (token, if token.starts_with('0') { 8 } else { 10 }),
                };
                u64::from_str_radix(digits, radix).ok().map(|number| number as i64)
            }
            _ if rest.first() == Some(&"(") => {
                let mut arguments = Vec::new();
                while *rest.split_off_first()? != ")" {
                    arguments.push(self.binary(rest, 0)?);
                }
                self.call(token, &arguments)
            }
            _ => {
                let relocations;
                (relocations, *rest) =
                    rest.split_at(rest.iter().take_while(|token| token.starts_with('@')).count());
                self.symbol(unquoted(token), relocations.contains(&"@gotpcrel32"))
            }
        }
    }

    fn call(&self, function: &str, arguments: &[i64]) -> Option<i64> {
        let aligned =
            |number: i64, to: i64| Some((number as u64).checked_next_multiple_of(to as u64)? as i64);
        match (function, arguments) {
            ("max", _) => arguments.iter().copied().max(),
            ("or", _) => arguments.iter().copied().reduce(|a, b| a | b),
            ("lit", &[number]) => Some(number),
            ("alignto", &[number, to]) => aligned(number, to),
            ("totalnumvgprs", &[agprs @ (1..), vgprs]) if self.shares_registers => {
                aligned(vgprs, 4)?.checked_add(agprs)
            }
            ("totalnumvgprs", &[agprs, vgprs]) => Some(agprs.max(vgprs)),
            // The SGPRs for VCC and its like. llc adds this to the count and takes it off again, so any number will do.
            ("extrasgprs", _) => Some(0),
            _ => None,
        }
    }

    fn symbol(&self, name: &str, wants_entry: bool) -> Option<i64> {
        let Some(definition) = self.file.definition(name) else {
            return (self.linker)(name)
                .map(|(address, entry)| if wants_entry { entry } else { address } as i64);
        };
        if wants_entry {
            return self.nested(|| self.symbol(unquoted(definition), true));
        }
        if let Some(&known) = self.defined.borrow().get(name) {
            return known;
        }
        let value = self.value(definition);
        self.defined.borrow_mut().insert(name.to_owned(), value);
        value
    }
}
