//! A function definition in LLVM IR: its attributes, its parameters and the lines of its body.

use super::IrModule;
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
        let words = split_outside(self.header, b' ');
        let groups = words.filter_map(|word| self.module.entity(word).filter(|_| word.starts_with('#')));
        let grouped = groups.flat_map(|group| split_outside(group.trim_matches(['{', '}']), b' '));
        split_outside(self.header, b' ').chain(grouped).find_map(|word| {
            let rest = word.strip_prefix('"')?.strip_prefix(name)?.strip_prefix('"')?;
            Some(rest.trim_start_matches('=').trim_matches('"'))
        })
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
        let last = lines(rest, 0).find(|line| closes(line.text, line.number == 0));
        &rest[..last.map_or(rest.len(), |line| line.start + line.text.len())]
    }

    /// The instructions and the labels, without comments.
    pub fn body_lines(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let code = self.text().lines().skip(1).map(|line| without_comment(line).trim_ascii_start());
        code.filter(|line| !line.is_empty())
    }

    fn name_start(&self) -> usize {
        find_outside(self.header, |_, byte| byte == b'@').unwrap_or(0)
    }
}
