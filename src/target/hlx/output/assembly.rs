//! Assembly text.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::{CODE_ALIGN, each_function};
use crate::error::Result;
use crate::mir::{Module, unquote_name};
use crate::target::hlx::Code;
use crate::target::hlx::globals::globals;
use crate::target::hlx::isa::{Instr, Role};
use crate::target::{Assembly, FunctionSize, TablesFor};

const BYTES_IN_LINE: usize = 16;

pub fn assembly(module: &Module<'_>, tables: TablesFor<'_>) -> Result<Assembly> {
    let mut assembly = Assembly { text: "\t.text\n".into(), sizes: Vec::new() };
    each_function(module, tables, |name, is_local, code| {
        let (text, symbol) = (&mut assembly.text, quoted(name));
        write_label(&symbol, is_local, CODE_ALIGN, "function", text);
        let start = text.len();
        write_packets(code, &format!(".LBB{}_", assembly.sizes.len()), text);
        let (words, packets, listing) = (code.word_count(), code.packets.len(), start..text.len());
        let size = FunctionSize { name: name.to_owned(), words, packets, listing };
        _ = writeln!(
            text,
            "\t.size\t{symbol}, .-{symbol}\n\t// {} words in {} packets",
            size.words, size.packets
        );
        assembly.sizes.push(size);
        Ok(())
    })?;
    for global in globals(&module.ir)? {
        let (Some(bytes), text, symbol) = (&global.bytes, &mut assembly.text, quoted(&global.symbol)) else {
            continue;
        };
        *text += if global.is_constant { "\n\t.section\t.rodata\n" } else { "\n\t.data\n" };
        write_label(&symbol, global.is_local, global.align, "object", text);
        for line in bytes.chunks(BYTES_IN_LINE) {
            _ = writeln!(text, "\t.byte\t{}", line.iter().map(u8::to_string).collect::<Vec<_>>().join(","));
        }
        _ = writeln!(text, "\t.size\t{symbol}, {}", bytes.len());
    }
    Ok(assembly)
}

/// A name as the assembler reads it.
fn quoted(name: &str) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "_.$".contains(letter);
    if name.chars().all(is_plain) && name.starts_with(|first: char| !first.is_ascii_digit()) {
        return name.to_owned();
    }
    format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}

fn write_label(symbol: &str, is_local: bool, align: u64, kind: &str, text: &mut String) {
    let exported = if is_local { String::new() } else { format!("\t.globl\t{symbol}\n") };
    _ = writeln!(text, "\n{exported}\t.p2align\t{}\n\t.type\t{symbol},@{kind}\n{symbol}:", align.ilog2());
}

fn write_packets(code: &Code<'_>, label_prefix: &str, text: &mut String) {
    let jumps = code.packets.iter().flatten().filter(|instr| instr.form.role == Role::Jump);
    let targets: BTreeSet<&str> = jumps.filter_map(|jump| jump.symbol.as_deref()).collect();
    let spell = |instr: &Instr<'_>| {
        let symbol = instr.symbol.as_ref().map(|symbol| match symbol.strip_prefix('@') {
            Some(global) => quoted(&unquote_name(global)),
            None => format!("{label_prefix}{symbol}"),
        });
        Instr { symbol, ..instr.clone() }.to_string()
    };
    for (number, packet) in code.packets.iter().enumerate() {
        if targets.contains(&*number.to_string()) {
            _ = writeln!(text, "{label_prefix}{number}:");
        }
        _ = writeln!(text, "\t{{ {} }}", packet.iter().map(spell).collect::<Vec<_>>().join("; "));
    }
}
