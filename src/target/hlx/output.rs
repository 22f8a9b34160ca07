//! Writes finished functions as assembly, or as an ELF object.

use std::collections::BTreeSet;
use std::fmt::Write;

use object::write::{Object, Relocation, StandardSection, Symbol, SymbolSection};
use object::{
    Architecture, BinaryFormat, Endianness, FileFlags, RelocationFlags, SymbolFlags, SymbolKind, SymbolScope,
    elf,
};

use super::isa::{Instr, Isa, Role};
use super::objects::{Global, globals, is_local};
use super::{Code, Convention, Hlx, Word, compile};
use crate::error::{Error, Result};
use crate::mir::{Module, unquote_name};
use crate::target::{Assembly, BackEnd, FunctionSize, Source, TablesFor};
use crate::translate::Abi;

/// The processor's version, which is written so for all the others.
const MACHINE_V85: u32 = 0x85;
/// The upper 26 bits of an address in an extender, and the other six in the 16-bit field after it.
const R_HEX_32_6_X: u32 = 17;
const R_HEX_16_X: u32 = 23;
const CODE_ALIGN: u64 = 16;
const BYTES_IN_LINE: usize = 16;

/// Calls `write` with the name of each function, whether that is local, and its code.
fn each_function(
    module: &Module<'_>,
    tables: TablesFor<'_>,
    mut write: impl FnMut(&str, bool, &Code<'_>) -> Result<()>,
) -> Result<()> {
    for document in &module.functions {
        let (name, fields, body) = document.read()?;
        let mut finish = || {
            let source =
                Source { module: &module.ir, ir: module.ir.function(&name), fields: &fields, body: &body };
            let tables = tables(source)?;
            write(
                &name,
                source.ir.is_some_and(|ir| is_local(ir.header)),
                &compile(source, &Isa::new(&tables))?,
            )
        };
        finish().map_err(|error| error.in_function(&name))?;
    }
    Ok(())
}

impl BackEnd for Hlx {
    fn abi(&self) -> &dyn Abi {
        &Convention
    }

    fn assembly(&self, module: &Module<'_>, tables: TablesFor<'_>) -> Result<Assembly> {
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
            let (Some(bytes), text, symbol) = (&global.bytes, &mut assembly.text, quoted(&global.symbol))
            else {
                continue;
            };
            *text += if global.is_constant { "\n\t.section\t.rodata\n" } else { "\n\t.data\n" };
            write_label(&symbol, global.is_local, global.align, "object", text);
            for line in bytes.chunks(BYTES_IN_LINE) {
                _ = writeln!(
                    text,
                    "\t.byte\t{}",
                    line.iter().map(u8::to_string).collect::<Vec<_>>().join(",")
                );
            }
            _ = writeln!(text, "\t.size\t{symbol}, {}", bytes.len());
        }
        Ok(assembly)
    }

    fn object(&self, module: &Module<'_>, tables: TablesFor<'_>) -> Result<Vec<u8>> {
        let mut file = Object::new(BinaryFormat::Elf, Architecture::Hexagon, Endianness::Little);
        file.flags = FileFlags::Elf {
            os_abi: elf::ELFOSABI_NONE,
            abi_version: 0,
            e_flags: elf::FileFlags(MACHINE_V85),
        };
        let (text, unwritable) = (file.section_id(StandardSection::Text), |error| {
            Error::invalid(format!("cannot write the object: {error}"))
        });
        for Global { symbol, bytes, align, is_constant, is_local, .. } in globals(&module.ir)? {
            let symbol = file.add_symbol(undefined(&symbol, SymbolKind::Data, is_local)?);
            if let Some(bytes) = bytes {
                let section = file.section_id(if is_constant {
                    StandardSection::ReadOnlyData
                } else {
                    StandardSection::Data
                });
                file.add_symbol_data(symbol, section, &bytes, align);
            }
        }
        each_function(module, tables, |name, is_local, code| {
            let mut references = Vec::new();
            let words = code.words(|global, word| {
                references.push((unquote_name(&global[1..]), 4 * word as u64));
                0
            });
            let bytes = words.iter().map(bytes_of).collect::<Result<Vec<_>>>()?.concat();
            let symbol = file.add_symbol(undefined(name, SymbolKind::Text, is_local)?);
            let start = file.add_symbol_data(symbol, text, &bytes, CODE_ALIGN);
            for (global, at) in references {
                let symbol = file
                    .symbol_id(global.as_bytes())
                    .ok_or_else(|| Error::unsupported(format!("cannot take the address of `{global}`")))?;
                for (offset, kind) in [(start + at, R_HEX_32_6_X), (start + at + 4, R_HEX_16_X)] {
                    let flags = RelocationFlags::Elf { r_type: elf::RelocationType(kind) };
                    file.add_relocation(text, Relocation { offset, symbol, addend: 0, flags })
                        .map_err(unwritable)?;
                }
            }
            Ok(())
        })?;
        file.write().map_err(unwritable)
    }
}

fn bytes_of(word: &Word<'_>) -> Result<[u8; 4]> {
    match word {
        Word::Bits(bits) => Ok(bits.to_le_bytes()),
        Word::Symbolic(instr) => Err(Error::unsupported(format!(
            "cannot write an object: the encoding of {} is unknown, and spills, vector locals and stack arguments need it",
            instr.form.name()
        ))
        .help("`--emit asm` and `eggsel run` work; with at most 16 vectors live at once no frame is needed")),
    }
}

fn undefined(name: &str, kind: SymbolKind, is_local: bool) -> Result<Symbol> {
    if name.contains('\0') {
        return Err(Error::unsupported("cannot write a symbol whose name has a NUL"));
    }
    let scope = if is_local { SymbolScope::Compilation } else { SymbolScope::Dynamic };
    let section = SymbolSection::Undefined;
    Ok(Symbol {
        name: name.into(),
        value: 0,
        size: 0,
        kind,
        scope,
        weak: false,
        section,
        flags: SymbolFlags::None,
    })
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
