//! The little that selection needs from LLVM IR: attributes, globals and metadata.

use rustc_hash::FxHashMap;

use super::text::{find_outside, lines, split_outside, unquote_name};

#[derive(Debug, Default)]
pub struct IrModule<'a> {
    pub triple: Option<&'a str>,
    definitions: Vec<(String, &'a str)>,
    by_name: FxHashMap<String, usize>,
    /// The `define` or `declare` line of each `@function`.
    headers: FxHashMap<&'a str, &'a str>,
    /// What follows the `=` of each `@global`, `!7` and `attributes #0`, by that name.
    entities: FxHashMap<&'a str, &'a str>,
}

/// The `define` line of a function.
#[derive(Clone, Copy, Debug)]
pub struct IrFunction<'m, 'a> {
    module: &'m IrModule<'a>,
    pub header: &'a str,
}

impl<'a> IrModule<'a> {
    pub fn parse(text: &'a str) -> Self {
        let mut module = Self::default();
        for line in lines(text, 0).map(|line| line.text.trim_ascii_start()) {
            if line.starts_with("define ") || line.starts_with("declare ") {
                let Some(rest) = line.find('@').map(|at| &line[at..]) else { continue };
                let written = &rest[..find_outside(rest, |_, byte| byte == b'(').unwrap_or(1)];
                module.headers.insert(written, line);
                if line.starts_with("define ") {
                    let name = unquote_name(&written[1..]);
                    module.by_name.insert(name.clone(), module.definitions.len());
                    module.definitions.push((name, line));
                }
            } else if let Some(triple) = line.strip_prefix("target triple = ") {
                module.triple = Some(triple.trim_matches('"'));
            } else if let Some(entity) = line.strip_prefix("attributes ").or(is_entity(line).then_some(line))
                && let Some(at) = find_outside(entity, |_, byte| byte == b'=')
            {
                module.entities.insert(entity[..at].trim_end(), entity[at + 1..].trim_start());
            }
        }
        module
    }

    pub fn function(&self, name: &str) -> Option<IrFunction<'_, 'a>> {
        self.by_name.get(name).map(|&index| IrFunction { module: self, header: self.definitions[index].1 })
    }

    pub fn functions(&self) -> impl Iterator<Item = (&str, IrFunction<'_, 'a>)> {
        self.definitions.iter().map(|(name, header)| (name.as_str(), IrFunction { module: self, header }))
    }

    /// The definition of `@global`, after its `=`.
    pub fn global(&self, name: &str) -> Option<&'a str> {
        self.entities.get(name).copied()
    }

    /// Whether `@name`, a variable or a function, is sure to end up in the same object as the code.
    pub fn is_local(&self, name: &str) -> bool {
        let text = self.global(name).or_else(|| self.headers.get(name).copied()).unwrap_or("");
        let words: Vec<&str> = text.split(' ').take(5).collect();
        let is_local =
            |word: &&str| matches!(*word, "internal" | "private" | "dso_local" | "hidden" | "protected");
        words.iter().any(is_local) && !words.contains(&"extern_weak")
    }

    /// The text of a node such as `!3 = !{!"exec"}`, which may also be written in place.
    pub fn metadata_string(&self, node: &'a str) -> Option<&'a str> {
        self.entities.get(node).unwrap_or(&node).strip_prefix("!{!\"")?.strip_suffix("\"}")
    }

    /// The name and the definition of every `@global`, in no order.
    pub fn globals(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.entities.iter().map(|(&name, &text)| (name, text)).filter(|(name, _)| name.starts_with('@'))
    }

    /// What `%name` stands for.
    pub fn named_type(&self, name: &str) -> Option<&'a str> {
        self.entities.get(name)?.strip_prefix("type ")
    }

    /// The integers of the metadata that `line` attaches under `kind`, as in `!range !7`.
    pub fn attached_integers(&self, line: &str, kind: &str) -> Option<Vec<u128>> {
        let mut words = line.split(' ').skip_while(|word| word.strip_prefix('!') != Some(kind));
        let node = self.entities.get(words.nth(1)?.trim_end_matches([',', ')']))?;
        split_outside(node.strip_prefix("!{")?.strip_suffix('}')?, b',').map(super::integer_bits).collect()
    }
}

fn is_entity(line: &str) -> bool {
    line.starts_with(['@', '!']) || line.starts_with('%') && line.contains(" = type ")
}

impl<'a> IrFunction<'_, 'a> {
    /// The value of a string attribute such as `"target-cpu"`; empty if it has none.
    pub fn attribute(&self, name: &str) -> Option<&'a str> {
        let words = split_outside(self.header, b' ');
        let groups =
            words.filter_map(|word| self.module.entities.get(word).filter(|_| word.starts_with('#')));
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

    pub fn attached_integers(&self, kind: &str) -> Option<Vec<u128>> {
        self.module.attached_integers(self.header, kind)
    }
}
