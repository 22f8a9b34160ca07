//! The directives that lay out data.

use super::Evaluator;
use crate::error::{Error, Result};
use crate::machine::text::split_outside;
use crate::verify::execute::MAX_MEMORY_BYTES;

pub enum Datum<'a> {
    /// An expression, in so many bytes.
    Number(&'a str, usize),
    Text(Vec<u8>),
    /// A count and a byte.
    Repeated(&'a str, &'a str),
}

/// What the directive `word` with the operands `rest` lays out. Nothing, for any other kind of directive.
pub fn read<'a>(word: &str, rest: &'a str) -> Result<Vec<Datum<'a>>> {
    let bytes = match word {
        ".byte" => 1,
        ".short" | ".2byte" => 2,
        ".long" | ".int" | ".4byte" => 4,
        ".quad" | ".8byte" => 8,
        ".zero" | ".space" | ".skip" => {
            let (count, byte) = rest.split_once(',').unwrap_or((rest, "0"));
            return Ok(vec![Datum::Repeated(count, byte)]);
        }
        ".ascii" | ".asciz" | ".string" => {
            let mut text = unescaped(rest)
                .ok_or_else(|| Error::invalid(format!("`{word}` needs one string in quotes")))?;
            text.extend((word != ".ascii").then_some(0));
            return Ok(vec![Datum::Text(text)]);
        }
        _ => return Ok(Vec::new()),
    };
    Ok(split_outside(rest, b',').map(|expression| Datum::Number(expression, bytes)).collect())
}

fn unescaped(quoted: &str) -> Option<Vec<u8>> {
    let (mut bytes, mut rest) = (Vec::new(), quoted.strip_prefix('"')?.strip_suffix('"')?.as_bytes());
    while let Some((&byte, tail)) = rest.split_first() {
        let octal = tail.iter().take(3).take_while(|digit| (b'0'..=b'7').contains(digit)).count();
        let (byte, skipped) = match (byte, octal) {
            (b'\\', 1..) => (tail[..octal].iter().fold(0u8, |high, digit| high << 3 | (digit - b'0')), octal),
            (b'\\', 0) => {
                let letter = *tail.first()?;
                (
                    b"bfnrt"
                        .iter()
                        .position(|&known| known == letter)
                        .map_or(letter, |at| b"\x08\x0c\n\r\t"[at]),
                    1,
                )
            }
            _ => (byte, 0),
        };
        bytes.push(byte);
        rest = &tail[skipped..];
    }
    Some(bytes)
}

impl<'a> Datum<'a> {
    /// Its expression, if that may name a symbol.
    pub fn expression(&self) -> Option<&'a str> {
        if let Self::Number(expression, _) = self { Some(expression) } else { None }
    }

    /// Adds its bytes to `out`. `None` if a value is not known, or the object too large.
    pub fn append_to(&self, out: &mut Vec<u8>, evaluator: &Evaluator<'_, 'a>) -> Option<()> {
        match self {
            Self::Number(expression, bytes) => {
                out.extend(&evaluator.value(expression)?.to_le_bytes()[..*bytes])
            }
            Self::Text(text) => out.extend(text),
            Self::Repeated(count, byte) => {
                let length = (evaluator.value(count)? as u64).checked_add(out.len() as u64)?;
                out.resize(
                    (length <= MAX_MEMORY_BYTES).then_some(length as usize)?,
                    evaluator.value(byte)? as u8,
                );
            }
        }
        Some(())
    }
}
