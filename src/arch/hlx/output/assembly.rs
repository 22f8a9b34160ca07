//! Writes a module as assembly text.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::each_function;
use super::sections::{Section, SectionType};
use super::symbols::{Binding, Contents, Placed, Symbol, Symbols, Visibility};
use crate::arch::hlx::Code;
use crate::arch::hlx::isa::{self, Instr};
use crate::error::Result;
use crate::llvm::mir::Module;
use crate::machine::text::unquote_name;
use crate::select::target::{Assembly, FunctionSize, TablesFor};

const BYTES_IN_LINE: usize = 16;

struct AssemblyWriter<'w> {
    symbols: &'w Symbols,
    text: String,
    /// The directive that opened the current section.
    section: String,
}

pub fn assembly(module: &Module<'_>, tables: TablesFor<'_>) -> Result<Assembly> {
    let (symbols, mut sizes) = (&Symbols::of(module)?, Vec::new());
    let mut writer = AssemblyWriter { symbols, text: "\t.text\n".into(), section: ".text".into() };
    each_function(module, symbols, tables, |name, symbol, placed, code| {
        writer.label(symbol, placed, "function");
        let (text, label) = (&mut writer.text, quoted(&symbol.name));
        let start = text.len();
        write_packets(code, &format!(".LBB{}_", sizes.len()), symbols, text);
        let (words, packets, listing) = (code.word_count(), code.packets.len(), start..text.len());
        _ = writeln!(text, "\t.size\t{label}, .-{label}\n\t// {words} words in {packets} packets");
        code.loop_packets
            .into_iter()
            .for_each(|count| _ = writeln!(text, "\t// packets in the innermost loop: {count}"));
        sizes.push(FunctionSize {
            name: name.to_owned(),
            words,
            packets,
            loop_packets: code.loop_packets,
            listing,
        });
        Ok(())
    })?;
    for symbol in symbols.by_name.values() {
        let name = quoted(&symbol.name);
        match &symbol.contents {
            Contents::Code(_) => {}
            Contents::Data(placed, bytes) => writer.variable(symbol, *placed, bytes),
            Contents::Undefined => writer.linkage(symbol),
            Contents::Common { size, align } => {
                writer.linkage(symbol);
                _ = writeln!(writer.text, "\t.type\t{name},@object\n\t.comm\t{name},{size},{align}");
            }
            Contents::Alias(target) => {
                writer.linkage(symbol);
                _ = writeln!(writer.text, "\t.set\t{name}, {}", quoted(&symbols.by_name[target].name));
            }
        }
    }
    Ok(Assembly { text: writer.text, sizes })
}

impl AssemblyWriter<'_> {
    fn variable(&mut self, symbol: &Symbol, placed: Placed, bytes: &[u8]) {
        self.label(symbol, placed, "object");
        if bytes.iter().all(|&byte| byte == 0) {
            _ = writeln!(self.text, "\t.space\t{}", bytes.len());
        } else {
            for line in bytes.chunks(BYTES_IN_LINE) {
                let numbers: Vec<_> = line.iter().map(u8::to_string).collect();
                _ = writeln!(self.text, "\t.byte\t{}", numbers.join(","));
            }
        }
        _ = writeln!(self.text, "\t.size\t{}, {}", quoted(&symbol.name), bytes.len());
    }

    /// Starts a definition: switches section if necessary, and writes its linkage, alignment, type and label.
    fn label(&mut self, symbol: &Symbol, placed: Placed, kind: &str) {
        let sections = &self.symbols.sections;
        let directive = section_directive(&sections[placed.section], sections.unique_id(placed.section));
        self.text.push('\n');
        if directive != self.section {
            _ = writeln!(self.text, "\t{directive}");
            self.section = directive;
        }
        self.linkage(symbol);
        let name = quoted(&symbol.name);
        _ = writeln!(self.text, "\t.p2align\t{}\n\t.type\t{name},@{kind}\n{name}:", placed.align.ilog2());
    }

    fn linkage(&mut self, symbol: &Symbol) {
        let binding = match (symbol.binding, &symbol.contents) {
            (Binding::Weak, _) => Some(".weak"),
            (Binding::Private | Binding::Local, _) => None,
            // The assembler makes these global by itself.
            (Binding::Global, Contents::Undefined | Contents::Common { .. }) => None,
            (Binding::Global, _) => Some(".globl"),
        };
        let visibility = match symbol.visibility {
            Visibility::Default => None,
            Visibility::Hidden => Some(".hidden"),
            Visibility::Protected => Some(".protected"),
        };
        for directive in binding.into_iter().chain(visibility) {
            _ = writeln!(self.text, "\t{directive}\t{}", quoted(&symbol.name));
        }
    }
}

fn section_directive(section: &Section, unique_id: Option<usize>) -> String {
    if [".text", ".data"].into_iter().any(|name| *section == Section::named(name)) {
        return section.name.clone();
    }
    let flags = [
        (true, 'a'),
        (section.is_writable, 'w'),
        (section.is_executable, 'x'),
        (section.group.is_some(), 'G'),
        (section.is_retained, 'R'),
    ];
    let flags: String = flags.into_iter().filter_map(|(is_set, letter)| is_set.then_some(letter)).collect();
    let kind = match section.kind {
        SectionType::Bits => "progbits",
        SectionType::Zeros => "nobits",
        SectionType::Note => "note",
        SectionType::InitArray => "init_array",
        SectionType::FiniArray => "fini_array",
        SectionType::PreinitArray => "preinit_array",
    };
    let group = section.group.as_ref().map_or(String::new(), |group| format!(",{},comdat", quoted(group)));
    let unique = unique_id.map_or(String::new(), |id| format!(",unique,{id}"));
    format!(".section\t{},\"{flags}\",@{kind}{group}{unique}", quoted(&section.name))
}

/// Returns `name`, in quotes if the assembler needs them.
fn quoted(name: &str) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "_.$".contains(letter);
    if name.chars().all(is_plain) && name.starts_with(|first: char| !first.is_ascii_digit()) {
        return name.to_owned();
    }
    format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}

fn write_packets(code: &Code<'_>, label_prefix: &str, symbols: &Symbols, text: &mut String) {
    let labels =
        code.packets.iter().flat_map(|packet| &packet.instrs).filter_map(|instr| match instr.symbol {
            Some(isa::Symbol::Label(number)) => Some(number),
            _ => None,
        });
    let labels: BTreeSet<usize> = labels.collect();
    let spell = |instr: &Instr<'_>| {
        let spelling = instr.symbol.as_ref().map(|symbol| match symbol {
            isa::Symbol::Global(global) => {
                let name = unquote_name(&global[1..]);
                quoted(symbols.by_name.get(&name).map_or(&name, |symbol| &symbol.name))
            }
            isa::Symbol::Label(number) => format!("{label_prefix}{number}"),
        });
        Instr { symbol: spelling.map(isa::Symbol::Global), ..instr.clone() }.to_string()
    };
    for (number, packet) in code.packets.iter().enumerate() {
        if labels.contains(&number) {
            _ = writeln!(text, "{label_prefix}{number}:");
        }
        let end = packet.ends_loop.map_or(String::new(), |level| format!(":endloop{level}"));
        _ = writeln!(text, "\t{{ {} }}{end}", packet.instrs.iter().map(spell).collect::<Vec<_>>().join("; "));
    }
}
