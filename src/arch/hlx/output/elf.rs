//! Writes a module as an ELF object.

use std::collections::BTreeMap;

use object::write::{self, Comdat, Object, Relocation, SectionId, SymbolId, SymbolSection};
use object::{
    Architecture, BinaryFormat, ComdatKind, Endianness, FileFlags, RelocationFlags, SectionFlags,
    SectionKind, SymbolFlags, SymbolKind, SymbolScope, elf,
};

use super::each_function;
use super::sections::SectionType;
use super::symbols::{Binding, Contents, Placed, Symbol, Symbols, Visibility};
use crate::arch::hlx::{Reference, Word};
use crate::error::{Error, Result};
use crate::llvm::mir::Module;
use crate::machine::text::unquote_name;
use crate::select::target::TablesFor;

/// `e_flags` for this processor, by analogy with the earlier Hexagon versions.
const MACHINE_V85: u32 = 0x85;
/// The relocation for the upper 26 bits of an address, in a constant extender.
const R_HEX_32_6_X: u32 = 17;
/// The relocation for the other six, in the 16-bit field of the instruction after it.
const R_HEX_16_X: u32 = 23;
/// The relocation for the distance of a call.
const R_HEX_B22_PCREL: u32 = 1;

/// Where a global is referred to.
struct Site {
    global: String,
    section: SectionId,
    at: u64,
    /// For a call: the bytes before it in its packet. The linker measures from the word, and the machine from the packet.
    in_packet: Option<i64>,
}

struct ObjectWriter<'w> {
    symbols: &'w Symbols,
    file: Object<'static>,
    /// The sections in use, by their position in [`Symbols::sections`].
    sections: BTreeMap<usize, SectionId>,
    /// By the names in the IR.
    extents: BTreeMap<String, Extent>,
    ids: BTreeMap<String, SymbolId>,
}

/// Where the bytes of a function or a variable are.
#[derive(Clone, Copy)]
struct Extent {
    section: SectionId,
    offset: u64,
    size: u64,
    kind: elf::SymbolType,
}

pub fn object(module: &Module<'_>, tables: TablesFor<'_>) -> Result<Vec<u8>> {
    let symbols = &Symbols::of(module)?;
    let file = Object::new(BinaryFormat::Elf, Architecture::Hexagon, Endianness::Little);
    let (sections, extents, ids) = Default::default();
    let mut writer = ObjectWriter { symbols, file, sections, extents, ids };

    let mut references = Vec::new();
    each_function(module, symbols, tables, |name, _, placed, code| {
        let mut own = Vec::new();
        let words = code.words(|Reference { global, at, packet, is_call }| {
            own.push((unquote_name(&global[1..]), u64::from(at), is_call.then_some((at - packet).into())));
            0
        });
        let bytes = words.iter().map(bytes_of).collect::<Result<Vec<_>>>()?.concat();
        let Extent { section, offset, .. } = writer.append(name, placed, &bytes, elf::STT_FUNC);
        references.extend(own.into_iter().map(|(global, at, in_packet)| Site {
            global,
            section,
            at: offset + at,
            in_packet,
        }));
        Ok(())
    })?;
    for (name, symbol) in &symbols.by_name {
        if let Contents::Data(placed, bytes) = &symbol.contents {
            writer.append(name, *placed, bytes, elf::STT_OBJECT);
        }
    }
    for (name, symbol) in &symbols.by_name {
        // An ordinary declaration leaves no trace unless code refers to it.
        let is_ordinary = matches!(
            (&symbol.contents, symbol.binding, symbol.visibility),
            (Contents::Undefined, Binding::Global, Visibility::Default)
        );
        if !is_ordinary && symbol.binding != Binding::Private {
            writer.symbol(name, symbol);
        }
    }
    references.into_iter().try_for_each(|site| writer.relocate(site))?;
    writer.finish()
}

impl ObjectWriter<'_> {
    fn append(&mut self, name: &str, placed: Placed, bytes: &[u8], kind: elf::SymbolType) -> Extent {
        let (section, size) = (self.section(placed.section), bytes.len() as u64);
        let offset = match self.file.section(section).is_bss() {
            true => self.file.append_section_bss(section, size, placed.align),
            false => self.file.append_section_data(section, bytes, placed.align),
        };
        let extent = Extent { section, offset, size, kind };
        self.extents.insert(name.to_owned(), extent);
        extent
    }

    fn section(&mut self, position: usize) -> SectionId {
        let section = &self.symbols.sections[position];
        let sh_type = match section.kind {
            SectionType::Bits => elf::SHT_PROGBITS,
            SectionType::Zeros => elf::SHT_NOBITS,
            SectionType::Note => elf::SHT_NOTE,
            SectionType::InitArray => elf::SHT_INIT_ARRAY,
            SectionType::FiniArray => elf::SHT_FINI_ARRAY,
            SectionType::PreinitArray => elf::SHT_PREINIT_ARRAY,
        };
        let flags = [
            (section.is_writable, elf::SHF_WRITE),
            (section.is_executable, elf::SHF_EXECINSTR),
            (section.group.is_some(), elf::SHF_GROUP),
            (section.is_retained, elf::SHF_GNU_RETAIN),
        ];
        let sh_flags = flags.into_iter().filter(|flag| flag.0).fold(elf::SHF_ALLOC, |all, flag| all | flag.1);
        *self.sections.entry(position).or_insert_with(|| {
            let is_zeros = section.kind == SectionType::Zeros;
            let kind = if is_zeros { SectionKind::UninitializedData } else { SectionKind::Data };
            let id = self.file.add_section(Vec::new(), section.name.clone().into(), kind);
            self.file.section_mut(id).flags = SectionFlags::Elf { sh_type, sh_flags };
            id
        })
    }

    fn extent(&self, name: &str, symbol: &Symbol) -> Option<Extent> {
        let name = if let Contents::Alias(target) = &symbol.contents { target } else { name };
        self.extents.get(name).copied()
    }

    /// Returns the id of `symbol`, and adds it to the symbol table if it is new.
    fn symbol(&mut self, name: &str, symbol: &Symbol) -> SymbolId {
        let (section, value, size, kind) = match (self.extent(name, symbol), &symbol.contents) {
            (Some(it), _) => (SymbolSection::Section(it.section), it.offset, it.size, it.kind),
            (None, &Contents::Common { size, align }) => {
                (SymbolSection::Common, align, size, elf::STT_OBJECT)
            }
            (None, _) => (SymbolSection::Undefined, 0, 0, elf::STT_NOTYPE),
        };
        let (binding, scope) = match symbol.binding {
            Binding::Private | Binding::Local => (elf::STB_LOCAL, SymbolScope::Compilation),
            Binding::Global => (elf::STB_GLOBAL, SymbolScope::Dynamic),
            Binding::Weak => (elf::STB_WEAK, SymbolScope::Dynamic),
        };
        let visibility = match symbol.visibility {
            Visibility::Default => elf::STV_DEFAULT,
            Visibility::Hidden => elf::STV_HIDDEN,
            Visibility::Protected => elf::STV_PROTECTED,
        };
        let flags = SymbolFlags::Elf { st_info: binding | kind, st_other: visibility.into() };
        let entry = write::Symbol { value, size, scope, flags, ..local(&symbol.name, section) };
        *self.ids.entry(name.to_owned()).or_insert_with(|| self.file.add_symbol(entry))
    }

    /// Adds the relocation of a call, or the two that put an address in an extender and the word after it.
    fn relocate(&mut self, Site { global, section, at, in_packet }: Site) -> Result<()> {
        // The IR does not declare the functions of the run-time library.
        let library = in_packet.map(|_| Symbol::undefined(&global));
        let unknown =
            || Error::unsupported(format!("cannot take the address of `{global}`")).help("declare it");
        let target = self.symbols.by_name.get(&global).or(library.as_ref()).ok_or_else(unknown)?;
        let (symbol, offset) =
            match self.extent(&global, target).filter(|_| target.binding == Binding::Private) {
                Some(extent) => (self.file.section_symbol(extent.section), extent.offset as i64),
                None => (self.symbol(&global, target), 0),
            };
        let addend = offset + in_packet.unwrap_or(0);
        let kinds = if in_packet.is_some() { &[R_HEX_B22_PCREL][..] } else { &[R_HEX_32_6_X, R_HEX_16_X] };
        (at..).step_by(4).zip(kinds).try_for_each(|(offset, &kind)| {
            let flags = RelocationFlags::Elf { r_type: elf::RelocationType(kind) };
            self.file
                .add_relocation(section, Relocation { offset, symbol, addend, flags })
                .map_err(unwritable)
        })
    }

    fn finish(mut self) -> Result<Vec<u8>> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (&position, &id) in &self.sections {
            if let Some(group) = &self.symbols.sections[position].group {
                groups.entry(group).or_default().push(id);
            }
        }
        for (name, sections) in groups {
            // A group takes its name from a symbol.
            let symbol = self.file.symbol_id(name.as_bytes());
            let symbol = symbol
                .unwrap_or_else(|| self.file.add_symbol(local(name, SymbolSection::Section(sections[0]))));
            self.file.add_comdat(Comdat { kind: ComdatKind::Any, symbol, sections });
        }
        // GNU ld ignores `SHF_GNU_RETAIN` in a file of another ABI.
        let retains = self.sections.keys().any(|&position| self.symbols.sections[position].is_retained);
        let os_abi = if retains { elf::ELFOSABI_GNU } else { elf::ELFOSABI_NONE };
        self.file.flags = FileFlags::Elf { os_abi, abi_version: 0, e_flags: elf::FileFlags(MACHINE_V85) };
        self.file.write().map_err(unwritable)
    }
}

fn local(name: &str, section: SymbolSection) -> write::Symbol {
    let (kind, scope, flags) = (SymbolKind::Data, SymbolScope::Compilation, SymbolFlags::None);
    write::Symbol { name: name.into(), value: 0, size: 0, kind, scope, weak: false, section, flags }
}

fn unwritable(error: write::Error) -> Error {
    Error::invalid(format!("cannot write the object: {error}"))
}

fn bytes_of(word: &Word<'_>) -> Result<[u8; 4]> {
    match word {
        Word::Bits(bits) => Ok(bits.to_le_bytes()),
        Word::Symbolic(instr) => Err(Error::unsupported(format!(
            "cannot write an object: the encoding of {} is unknown, and vector spills, locals and stack arguments need it",
            instr.form.name()
        ))
        .help("`--emit asm` and `eggsel run` work; no frame is needed with at most 16 vectors live at once, and none across a call")),
    }
}
