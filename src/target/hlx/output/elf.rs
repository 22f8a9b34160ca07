//! An ELF object.

use object::write::{Object, Relocation, StandardSection, Symbol, SymbolSection};
use object::{
    Architecture, BinaryFormat, Endianness, FileFlags, RelocationFlags, SymbolFlags, SymbolKind, SymbolScope,
    elf,
};

use super::{CODE_ALIGN, each_function};
use crate::error::{Error, Result};
use crate::mir::{Module, unquote_name};
use crate::target::TablesFor;
use crate::target::hlx::Word;
use crate::target::hlx::globals::{Global, globals};

/// The processor's version, which is written so for all the others.
const MACHINE_V85: u32 = 0x85;
/// The upper 26 bits of an address in an extender, and the other six in the 16-bit field after it.
const R_HEX_32_6_X: u32 = 17;
const R_HEX_16_X: u32 = 23;

pub fn object(module: &Module<'_>, tables: TablesFor<'_>) -> Result<Vec<u8>> {
    let mut file = Object::new(BinaryFormat::Elf, Architecture::Hexagon, Endianness::Little);
    file.flags =
        FileFlags::Elf { os_abi: elf::ELFOSABI_NONE, abi_version: 0, e_flags: elf::FileFlags(MACHINE_V85) };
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
