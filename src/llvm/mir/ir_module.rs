//! The little that selection needs from LLVM IR: attributes, globals and metadata.

use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::IrFunction;
use super::ir_token::tokens;
use crate::machine::text::{find_outside, lines, split_outside, unquote_name, without_comment};

const MAX_HEADER_LINES: usize = 100;

#[derive(Debug, Default)]
pub struct IrModule<'a> {
    pub text: &'a str,
    pub triple: Option<&'a str>,
    /// The first `module asm` line.
    pub assembly: Option<&'a str>,
    definitions: Vec<(String, &'a str)>,
    by_name: FxHashMap<String, usize>,
    /// The `define` or `declare` line of each `@function`.
    headers: FxHashMap<&'a str, &'a str>,
    /// What follows the `=` of each `@global`, `$comdat`, `!7` and `attributes #0`, by that name.
    entities: FxHashMap<&'a str, &'a str>,
    /// The string attributes of each group, such as `#0`. Selection asks for many, so they are cut apart once.
    attribute_groups: FxHashMap<&'a str, Vec<(&'a str, &'a str)>>,
    uses_bfloat: OnceLock<bool>,
}

impl<'a> IrModule<'a> {
    /// The named metadata of a module for which llc's translator saw a stand-in; see `compile/stand_in`.
    pub const STAND_IN: &'static str = "!eggsel.stand.in";

    pub fn parse(text: &'a str) -> Self {
        let text = text.trim_start_matches('\u{feff}');
        let mut module = Self { text, ..Self::default() };
        for whole in lines(text, 0) {
            let mut line = whole.text.trim_ascii_start();
            if line.starts_with("define ") || line.starts_with("declare ") {
                // A person may spread a definition's header over several lines.
                if line.starts_with("define ") && !line.contains('{') {
                    let rest = text[whole.start..].trim_ascii_start();
                    let length = rest.split_inclusive('\n').take(MAX_HEADER_LINES).map(str::len).sum();
                    line = rest[..length].split_once('{').map_or(line, |(header, _)| header);
                }
                let Some(rest) = line.find('@').map(|at| &line[at..]) else { continue };
                let written = &rest[..find_outside(rest, |_, byte| byte == b'(').unwrap_or(1)];
                module.headers.insert(written, line);
                if line.starts_with("define ") {
                    let name = unquote_name(&written[1..]);
                    module.by_name.insert(name.clone(), module.definitions.len());
                    module.definitions.push((name, line));
                }
            } else if line
                .strip_prefix("target ")
                .is_some_and(|rest| rest.trim_ascii_start().starts_with("triple"))
            {
                module.triple = line.split('"').nth(1).filter(|triple| !triple.is_empty());
            } else if line.starts_with("module ") {
                module.assembly.get_or_insert(line);
            } else if let Some(entity) = line.strip_prefix("attributes ").or(is_entity(line).then_some(line))
                && let Some(at) = find_outside(entity, |_, byte| byte == b'=')
            {
                let (name, definition) =
                    (entity[..at].trim(), without_comment(&entity[at + 1..]).trim_start());
                module.entities.insert(name, definition);
                if name.starts_with('#') {
                    let words = split_outside(definition.trim_matches(['{', '}']), b' ');
                    module.attribute_groups.insert(name, words.filter_map(string_attribute).collect());
                }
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

    pub(super) fn attribute_group(&self, name: &str) -> &[(&'a str, &'a str)] {
        self.attribute_groups.get(name).map_or(&[], Vec::as_slice)
    }

    /// How many metadata nodes there are, in a module that LLVM printed.
    pub fn metadata_count(&self) -> usize {
        (0..).take_while(|number| self.entity(&format!("!{number}")).is_some()).count()
    }

    /// The first `target-cpu` that a function has.
    pub fn processor(&self) -> Option<&'a str> {
        self.functions().find_map(|(_, function)| function.attribute("target-cpu"))
    }

    /// The definition of `@global`, after its `=`.
    pub fn global(&self, name: &str) -> Option<&'a str> {
        self.entities.get(name).copied()
    }

    /// Whether `@name` is a variable or a function, defined or only declared.
    pub fn has_symbol(&self, name: &str) -> bool {
        self.entities.contains_key(name) || self.headers.contains_key(name)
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

    /// The integer that `!llvm.module.flags` gives for `name`.
    pub fn flag(&self, name: &str) -> Option<u128> {
        let listed = self.entities.get("!llvm.module.flags")?.strip_prefix("!{")?.strip_suffix('}')?;
        split_outside(listed, b',').find_map(|node| {
            let mut fields =
                split_outside(self.entities.get(node)?.strip_prefix("!{")?.strip_suffix('}')?, b',').skip(1);
            (fields.next()?.strip_prefix('!')?.trim_matches('"') == name)
                .then(|| crate::machine::integer_bits(fields.next()?))?
        })
    }

    /// The name and the definition of every `@global`, in no order.
    pub fn globals(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.entities.iter().map(|(&name, &text)| (name, text)).filter(|(name, _)| name.starts_with('@'))
    }

    /// Where `part`, a slice of the module's text, starts in it.
    pub fn offset_of(&self, part: &str) -> usize {
        part.as_ptr().addr() - self.text.as_ptr().addr()
    }

    /// The name and the `define` or `declare` line of every `@function`, in no order.
    pub fn headers(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.headers.iter().map(|(&name, &header)| (name, header))
    }

    /// The `define` or `declare` line of the function that is written as `symbol`.
    pub fn header(&self, symbol: &str) -> Option<&'a str> {
        self.headers.get(symbol).copied()
    }

    /// What follows the `=` of a `$comdat` or of an attribute group such as `#0`.
    pub fn entity(&self, name: &str) -> Option<&'a str> {
        self.entities.get(name).copied()
    }

    /// What `%name` stands for.
    pub fn named_type(&self, name: &str) -> Option<&'a str> {
        self.entities.get(name)?.strip_prefix("type ")
    }

    /// Whether the type `bfloat` occurs anywhere in the module.
    pub fn uses_bfloat(&self) -> bool {
        // Few modules have these letters at all, and a search for them is much faster than reading every token.
        *self.uses_bfloat.get_or_init(|| {
            memchr::memmem::find(self.text.as_bytes(), b"bfloat").is_some()
                && tokens(self.text).any(|token| token.text == "bfloat")
        })
    }

    pub fn had_stand_in(&self) -> bool {
        self.entities.contains_key(Self::STAND_IN)
    }

    /// Whether one of `types` is a vector of the scalar type `element`, or has one inside at any depth.
    ///
    /// This reads any type, also one that [`super::IrType`] cannot lay out.
    pub fn has_vector_of(&self, element: &str, mut types: Vec<&'a str>) -> bool {
        let mut expanded = FxHashSet::default();
        while let Some(ty) = types.pop() {
            let words: Vec<&str> = tokens(ty).map(|token| token.text).collect();
            if words.windows(3).any(|three| three == ["x", element, ">"]) {
                return true;
            }
            let names = words.into_iter().filter(|word| word.starts_with('%') && expanded.insert(*word));
            types.extend(names.filter_map(|name| self.named_type(name)));
        }
        false
    }

    /// The integers of the metadata that `line` attaches under `kind`, as in `!range !7`.
    pub fn attached_integers(&self, line: &str, kind: &str) -> Option<Vec<u128>> {
        let mut words = line.split(' ').skip_while(|word| word.strip_prefix('!') != Some(kind));
        let node = self.entities.get(words.nth(1)?.trim_end_matches([',', ')']))?;
        split_outside(node.strip_prefix("!{")?.strip_suffix('}')?, b',')
            .map(crate::machine::integer_bits)
            .collect()
    }
}

/// The name and the value of `"name"="value"`. The value of a bare `"name"` is empty.
pub(super) fn string_attribute(word: &str) -> Option<(&str, &str)> {
    let (name, rest) = word.strip_prefix('"')?.split_once('"')?;
    Some((name, rest.trim_start_matches('=').trim_matches('"')))
}

fn is_entity(line: &str) -> bool {
    line.starts_with(['@', '$', '!']) || line.starts_with('%') && line.contains(" = type ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_type_counts_as_a_use_of_bfloat() {
        for other in [
            "; <2 x bfloat>",
            "@\"<2 x bfloat>\" = global i8 0",
            "@text = constant [8 x i8] c\" bfloat \"",
            "define i8 @bfloat(i8 %bfloat) {\nbfloat:\n ret i8 %bfloat, !bfloat !0\n}",
        ] {
            assert!(!IrModule::parse(other).uses_bfloat(), "{other}");
            assert!(
                IrModule::parse(&format!("{other}\n@\";\" = global bfloat 0.0")).uses_bfloat(),
                "{other}"
            );
        }
    }

    fn passes_bfloat_vector(header: &str, line: &str) -> bool {
        let text = format!(
            "%wide = type {{ fp128, i256, <2 x bfloat> }}\n%\"a b\" = type {{ [2 x %wide] }}\n\
             %endless = type {{ %endless, [2 x bfloat] }}\ndefine {header} {{\n{line}\n}}"
        );
        let module = IrModule::parse(&text);
        module.has_vector_of("bfloat", module.function("f").unwrap().passed_types())
    }

    #[test]
    fn a_vector_is_found_in_any_type_that_is_passed() {
        for (header, line) in [
            ("void @f(i8 %a, <2 x bfloat> %b)", ""),
            ("void @f(<{ <2 x i8>, <2  x  bfloat > }> %a)", ""),
            ("{ i256, <2 x bfloat> } @f()", ""),
            ("void @f(%\"a b\" %a)", ""),
            ("void @f()", "%v = tail call %wide %pointer()"),
            ("void @f()", "call void (i8, ...) @g(i8 0, %wide poison) [ \"deopt\"(i8 0) ]"),
            ("void @f()", "call void asm \"\", \"v\"(<2 x bfloat> poison)"),
        ] {
            assert!(passes_bfloat_vector(header, line), "{header} {line}");
        }
    }

    #[test]
    fn a_vector_that_is_not_passed_is_not_found() {
        for (header, line) in [
            ("void @f(bfloat %wide, %endless %b, ptr byval(%wide) %c)", ""),
            ("void @f(i8 %\"<2 x bfloat>\")", "; call void @g(<2 x bfloat> poison)"),
            ("void @f()", "%call = load <2 x bfloat>, ptr null"),
            ("void @f()", "%wide = call i8 %wide(i8 %wide)"),
            ("void @f()", "call void asm \"; <2 x bfloat>\", \"\"()"),
            ("void @f()", "%v = call <2 x bfloat> @llvm.fabs.v2bf16(<2 x bfloat> poison)"),
        ] {
            assert!(!passes_bfloat_vector(header, line), "{header} {line}");
        }
    }
}
