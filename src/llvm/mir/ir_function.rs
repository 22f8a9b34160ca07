//! A function definition in LLVM IR: its attributes, its parameters and the lines of its body.

use super::IrModule;
use super::ir_module::string_attribute;
use super::ir_token::{Token, tokens};
use crate::machine::text::{find_outside, lines, split_outside, without_comment};

#[derive(Clone, Copy, Debug)]
pub struct IrFunction<'m, 'a> {
    pub(super) module: &'m IrModule<'a>,
    /// The `define` line.
    pub header: &'a str,
}

impl<'a> IrFunction<'_, 'a> {
    /// The value of a string attribute such as `"target-cpu"`; empty if it has none.
    pub fn attribute(&self, name: &str) -> Option<&'a str> {
        let mut grouped = None;
        // If a group comes before any quote, the long list of parameters need not be read.
        let start = memchr::memchr2(b'"', b'#', self.header.as_bytes())?;
        let rest = if self.header[start..].starts_with('#') { &self.header[start..] } else { self.header };
        for word in split_outside(rest, b' ') {
            match string_attribute(word) {
                Some((own, value)) if own == name => return Some(value),
                _ if word.starts_with('#') => {
                    grouped = grouped
                        .or_else(|| self.module.attribute_group(word).iter().find(|pair| pair.0 == name));
                }
                _ => {}
            }
        }
        grouped.map(|&(_, value)| value)
    }

    /// Whether `keyword`, such as a calling convention, comes before the function's name.
    pub fn has_keyword(&self, keyword: &str) -> bool {
        self.header.split(' ').take_while(|word| !word.starts_with('@')).any(|word| word == keyword)
    }

    /// Whether llc writes code for it even if nothing calls it.
    pub fn is_exported(&self) -> bool {
        !["internal", "private", "available_externally"].into_iter().any(|linkage| self.has_keyword(linkage))
    }

    pub fn attached_integers(&self, kind: &str) -> Option<Vec<u128>> {
        self.module.attached_integers(self.header, kind)
    }

    /// Its name as the IR spells it, such as `@"a b"`.
    pub fn symbol(&self) -> &'a str {
        let rest = &self.header[self.name_start()..];
        &rest[..find_outside(rest, |_, byte| byte == b'(').unwrap_or(rest.len())]
    }

    /// The words before the name: the linkage, the calling convention and the type of the result.
    pub fn prefix(&self) -> &'a str {
        &self.header[..self.name_start()]
    }

    /// Each parameter's type, attributes and name.
    pub fn parameters(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let rest = self.header.get(self.name_start() + self.symbol().len() + 1..).unwrap_or("");
        split_outside(&rest[..find_outside(rest, |_, byte| byte == b')').unwrap_or(rest.len())], b',')
    }

    /// From `define` to the closing brace.
    pub fn text(&self) -> &'a str {
        let rest = &self.module.text[self.module.offset_of(self.header)..];
        let closes = |line: &str, is_first: bool| {
            let code = without_comment(line).trim_ascii_start();
            code == "}" || is_first && code.ends_with('}')
        };
        let last = memchr::memchr_iter(b'}', rest.as_bytes()).find_map(|at| {
            let start = rest[..at].rfind('\n').map_or(0, |before| before + 1);
            let line = lines(&rest[start..], 0).next()?.text;
            closes(line, start == 0).then_some(start + line.len())
        });
        &rest[..last.unwrap_or(rest.len())]
    }

    /// The instructions and the labels, without comments.
    pub fn body_lines(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let code = self.text().lines().skip(1).map(|line| without_comment(line).trim_ascii_start());
        code.filter(|line| !line.is_empty())
    }

    /// The types of the values that go through a calling convention: the function's own parameters and result, and
    /// those of its calls. An intrinsic is not called.
    pub fn passed_types(&self) -> Vec<&'a str> {
        let calls = self.body_lines().filter_map(|line| {
            tokens(line).find(|token| token.text == "call").map(|call| &line[call.end()..])
        });
        [self.header].into_iter().chain(calls).filter_map(signature_types).flatten().collect()
    }

    fn name_start(&self) -> usize {
        find_outside(self.header, |_, byte| byte == b'@').unwrap_or(0)
    }
}

/// The types in `RESULT CALLEE(ARGUMENTS)`. The first entry is all the text before the callee, keywords included.
///
/// An argument's attributes, such as `byval(TYPE)`, describe memory and are left out. `None` for an intrinsic.
fn signature_types(text: &str) -> Option<Vec<&str>> {
    let tokens: Vec<Token<'_>> = tokens(text).collect();
    // Inline assembly has its string of constraints in the callee's place. A named result type may come before a
    // bracket too, as in `%pair (i8, ...) @f(i8 0)`, so the last match counts.
    let is_callee = |pair: &[Token<'_>]| {
        pair[0].depth == 0 && pair[0].text.starts_with(['@', '%', '"']) && pair[1].text == "("
    };
    let at = tokens.windows(2).rposition(is_callee).filter(|&at| !tokens[at].text.starts_with("@llvm."))?;
    let list = tokens[at + 2..].split(|token| token.depth == 0).next()?;
    let type_of = |argument: &[Token<'_>]| {
        let (first, rest) = argument.split_first()?;
        let is_bracket = matches!(first.text, "<" | "[" | "{");
        let last = if is_bracket { rest.iter().find(|token| token.depth == first.depth)? } else { first };
        Some(&text[first.start..last.end()])
    };
    let arguments = list.split(|token| token.depth == 1 && token.text == ",").filter_map(type_of);
    Some([&text[..tokens[at].start]].into_iter().chain(arguments).collect())
}
