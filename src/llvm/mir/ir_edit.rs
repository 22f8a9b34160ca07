//! Rewrites the IR module of a MIR file, so that llc goes on from the file as it would have in one run.

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};

use super::declare::declaration;
use super::{IrFunction, IrModule};
use crate::machine::text::{find_outside, is_plain};

/// What one function needs changed in the IR.
#[derive(Debug, Default)]
pub struct IrEdits {
    /// String attributes that the function gains.
    pub attributes: Vec<&'static str>,
    /// Its unnamed allocas, such as `%5`, that get the name [`alloca_name`].
    pub named_allocas: Vec<String>,
    /// Globals that the module gains. Each is added once, however many functions ask for it.
    pub globals: Vec<String>,
}

/// A function that has a document in the MIR file.
pub struct MachineFunction<'f> {
    pub name: &'f str,
    pub document: &'f str,
    pub edits: &'f IrEdits,
}

/// The name, without the `%`, that the unnamed alloca `number` gets.
pub fn alloca_name(number: &str) -> String {
    format!("unnamed.slot.{}", number.trim_start_matches('%'))
}

/// The text of `module` with the edits of `functions`, or `None` if it stays as it is.
///
/// llc goes on from MIR in the order of the IR's definitions, so those are sorted with callees first. An internal
/// function that has no document, because nothing calls it, is only declared: llc would crash on it.
pub fn edit_module(module: &IrModule<'_>, functions: &[MachineFunction<'_>]) -> Option<String> {
    let functions: Vec<_> =
        functions.iter().filter_map(|function| Some((module.function(function.name)?, function))).collect();
    let has_document: FxHashSet<&str> = functions.iter().map(|(_, function)| function.name).collect();
    let mut sorted = callees_first(&functions).into_iter().map(|index| functions[index]);
    let (mut out, mut copied) = (String::new(), 0);
    for (position, (name, here)) in module.functions().enumerate() {
        let (start, old) = (start_with_remark(module, here), here.text());
        let gap = module.text.get(copied..start)?;
        let indent = &gap[gap.trim_end_matches(' ').len()..];
        out += gap;
        if position == 0 {
            let mut seen = FxHashSet::default();
            let globals = functions.iter().flat_map(|(_, function)| &function.edits.globals);
            let lines = globals.filter(|global| seen.insert(*global)).flat_map(|global| global.lines());
            lines.for_each(|line| _ = write!(out, "{line}\n{indent}"));
        }
        if has_document.contains(name) {
            let (ir, function) = sorted.next()?;
            out += &module.text[start_with_remark(module, ir)..module.offset_of(ir.header)];
            write_definition(ir, function.edits, &mut out);
        } else if here.has_keyword("internal") || here.has_keyword("private") {
            out += &declaration(here.header);
        } else {
            out += &module.text[start..module.offset_of(old) + old.len()];
        }
        copied = module.offset_of(old) + old.len();
    }
    out += &module.text[copied..];
    (out != module.text).then_some(out)
}

/// Where the definition starts, with the comment on its attributes that llc prints above it.
fn start_with_remark(module: &IrModule<'_>, function: IrFunction<'_, '_>) -> usize {
    let start = module.offset_of(function.header);
    let above =
        module.text[..start].trim_end_matches(' ').lines().next_back().unwrap_or("").trim_ascii_start();
    if above.starts_with("; Function Attrs:") { module.offset_of(above) } else { start }
}

/// The positions of `functions` in the order to compile them. That is their order in the file, except that
/// each comes after the internal functions that it names.
///
/// An internal function may skip saving registers. Only a caller that is compiled later learns of that.
fn callees_first(functions: &[(IrFunction<'_, '_>, &MachineFunction<'_>)]) -> Vec<usize> {
    let internal = functions.iter().enumerate().filter(|(_, (ir, _))| !ir.is_exported());
    let internal: FxHashMap<&str, usize> = internal.map(|(index, (ir, _))| (ir.symbol(), index)).collect();
    if internal.is_empty() {
        return (0..functions.len()).collect();
    }
    let callees = |index: usize| {
        let (ir, function) = functions[index];
        symbols(function.document)
            .chain(symbols(ir.text()))
            .filter_map(|symbol| internal.get(symbol).copied())
    };
    let (mut order, mut is_seen, mut path) = (Vec::new(), vec![false; functions.len()], Vec::new());
    for root in 0..functions.len() {
        if !std::mem::replace(&mut is_seen[root], true) {
            path.push((root, callees(root)));
        }
        while let Some((caller, rest)) = path.last_mut() {
            match rest.find(|&callee| !std::mem::replace(&mut is_seen[callee], true)) {
                Some(callee) => path.push((callee, callees(callee))),
                None => {
                    order.push(*caller);
                    path.pop();
                }
            }
        }
    }
    order
}

/// Has LLVM print the first `count` metadata nodes of `module` with the numbers that they have, which is how MIR refers
/// to them. It does so for a list of them that comes ahead of all other lists.
pub fn keep_metadata_numbers(module: &mut String, count: usize) {
    let nodes: Vec<String> = (0..count).map(|number| format!("!{number}")).collect();
    let start = module.find("\n!").map_or(module.len(), |at| at + 1);
    module.insert_str(start, &format!("!eggsel.order = !{{{}}}\n", nodes.join(", ")));
}

/// Each `@name` in `text`.
pub fn symbols(text: &str) -> impl Iterator<Item = &str> {
    memchr::memchr_iter(b'@', text.as_bytes()).filter_map(|at| {
        let name = &text[at + 1..];
        let length = match name.strip_prefix('"') {
            Some(quoted) => quoted.find('"')? + 2,
            None => name.find(|letter| !is_plain(letter)).unwrap_or(name.len()),
        };
        Some(&text[at..=at + length])
    })
}

fn write_definition(function: IrFunction<'_, '_>, edits: &IrEdits, out: &mut String) {
    let (front, rest) = function.text().split_at(attributes_end(function));
    *out += front;
    edits.attributes.iter().for_each(|attribute| _ = write!(out, " \"{attribute}\""));
    if edits.named_allocas.is_empty() {
        return *out += rest;
    }
    for line in rest.split_inclusive('\n') {
        let code = line.trim_ascii_start();
        let indent = &line[..line.len() - code.len()];
        let to_name = |value: &str| edits.named_allocas.iter().find(|alloca| *alloca == value);
        let allocated = code.split_once(" = alloca ").and_then(|(value, _)| to_name(value));
        let marked =
            || to_name(code.split_once("@llvm.lifetime.")?.1.rsplit_once(')')?.0.rsplit(' ').next()?);
        if let Some(number) = allocated {
            // MIR refers to unnamed values by their position, so a cast takes the alloca's number.
            let space = code.rsplit_once(", addrspace(").and_then(|(_, rest)| rest.split(')').next());
            let (name, ty) = (alloca_name(number), format!("ptr addrspace({})", space.unwrap_or("0")));
            _ = write!(out, "{indent}%{name}{}", &code[number.len()..]);
            _ = writeln!(out, "{indent}{number} = bitcast {ty} %{name} to {ty}");
        } else if let Some(number) = marked() {
            *out += &line.replace(&format!("{number})"), &format!("%{})", alloca_name(number)));
        } else {
            *out += line;
        }
    }
}

/// Where in the header another attribute may go.
fn attributes_end(function: IrFunction<'_, '_>) -> usize {
    let (header, name_start) = (function.header, function.prefix().len());
    let followers = [" #", " section ", " comdat", " align ", " !", " {"];
    let is_end = |at: usize, _| {
        at > name_start
            && header.get(at..).is_some_and(|rest| followers.iter().any(|word| rest.starts_with(word)))
    };
    find_outside(header, is_end).unwrap_or(header.len())
}
