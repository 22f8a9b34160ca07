//! Cuts the text of LLVM IR into tokens, so that a keyword is never confused with a name, a string or a comment.

use crate::machine::text::is_plain;

/// A keyword, a number, a string, a name with its sigil, a label with its colon, or one character of punctuation.
#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub text: &'a str,
    /// Its offset in the text that was cut.
    pub start: usize,
    /// How many brackets enclose it. A bracket is outside its own pair.
    pub depth: u32,
}

impl Token<'_> {
    pub fn end(self) -> usize {
        self.start + self.text.len()
    }
}

pub fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let (mut rest, mut depth) = (text, 0u32);
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        while rest.starts_with(';') {
            rest = rest.split_once('\n').map_or("", |(_, next)| next).trim_start();
        }
        let (start, token) = (text.len() - rest.len(), &rest[..token_length(rest)?]);
        rest = &rest[token.len()..];
        depth = depth.saturating_sub(matches!(token, ")" | "]" | "}" | ">").into());
        let token = Token { text: token, start, depth };
        depth += u32::from(matches!(token.text, "(" | "[" | "{" | "<"));
        Some(token)
    })
}

fn token_length(text: &str) -> Option<usize> {
    let first = text.chars().next()?;
    let sigil = usize::from(matches!(first, '%' | '@' | '!' | '#' | '$'));
    let body = &text[sigil..];
    let length = sigil
        + match body.strip_prefix('"') {
            // IR writes a quote inside a string as `\22`.
            Some(quoted) => quoted.find('"').map_or(body.len(), |end| end + 2),
            None => body.find(|letter| !is_plain(letter)).unwrap_or(body.len()),
        };
    Some(if length == 0 { first.len_utf8() } else { length + usize::from(text[length..].starts_with(':')) })
}
