//! Turns definitions in the text of LLVM IR into declarations.

use super::{IrFunction, IrModule};
use crate::machine::text::find_outside;

const LINKAGES: [&str; 8] = [
    "private",
    "internal",
    "available_externally",
    "linkonce",
    "linkonce_odr",
    "weak",
    "weak_odr",
    "dso_local",
];

/// `text`, which is IR or holds it, with only those functions defined that are to be kept. Line numbers stay.
pub fn declare_others(text: &str, is_kept: impl Fn(&str, IrFunction<'_, '_>) -> bool) -> String {
    let (mut out, mut is_skipping) = (String::new(), false);
    for line in text.lines() {
        if is_skipping {
            is_skipping = line.trim() != "}";
        } else if IrModule::parse(line).functions().any(|(name, function)| !is_kept(name, function)) {
            out += &declaration(line);
            is_skipping = !line.trim_end().ends_with('}');
        } else {
            out += line;
        }
        out.push('\n');
    }
    out
}

/// The `declare` line for a `define` line. It has no attributes.
pub fn declaration(definition: &str) -> String {
    let (front, back) = definition.split_at(find_outside(definition, |_, byte| byte == b'@').unwrap_or(0));
    let open = find_outside(back, |_, byte| byte == b'(').map_or(0, |at| at + 1);
    let end = find_outside(&back[open..], |_, byte| byte == b')').map_or(back.len(), |at| open + at + 1);
    let words = front.split(' ').filter(|word| !LINKAGES.contains(word));
    words.collect::<Vec<_>>().join(" ").replacen("define", "declare", 1) + &back[..end]
}
