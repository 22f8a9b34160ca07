//! The symbols of a module, as both assembly and objects need them: binding, visibility and section.

use std::collections::{BTreeMap, BTreeSet};

use super::sections::{Section, SectionType, Sections};
use crate::arch::hlx::declaration::{Declaration, check_line};
use crate::arch::hlx::globals::{Global, MAX_ALIGN, global};
use crate::error::{Error, Result};
use crate::llvm::mir::{IrModule, Module};
use crate::machine::text::{split_outside, unquote_name};

const CODE_ALIGN: u64 = 16;
const WEAK_LINKAGES: [&str; 5] = ["weak", "weak_odr", "linkonce", "linkonce_odr", "extern_weak"];

pub struct Symbols {
    /// By their names in the IR, without the `@` and quotes.
    pub by_name: BTreeMap<String, Symbol>,
    pub sections: Sections,
}

pub struct Symbol {
    /// What the assembler calls it.
    pub name: String,
    pub binding: Binding,
    pub visibility: Visibility,
    pub contents: Contents,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Binding {
    /// Local, and not even in the symbol table.
    Private,
    Local,
    Global,
    Weak,
}

#[derive(Clone, Copy)]
pub enum Visibility {
    Default,
    Hidden,
    Protected,
}

pub enum Contents {
    Undefined,
    /// Zeros that the linker allocates, once for all the files that declare them.
    Common {
        size: u64,
        align: u64,
    },
    Data(Placed, Vec<u8>),
    Code(Placed),
    /// Another name for this key of [`Symbols::by_name`], which is code or data.
    Alias(String),
}

/// The section and the alignment of a definition.
#[derive(Clone, Copy)]
pub struct Placed {
    /// A position in [`Symbols::sections`].
    pub section: usize,
    pub align: u64,
}

/// What a symbol holds, which decides its section unless it names one.
#[derive(Clone, Copy, PartialEq)]
enum ContentKind {
    Code,
    Constant,
    Data,
    Zeros,
}

/// One function or variable of the IR.
struct Entry<'a> {
    name: String,
    /// The name as it is written, with the `@`.
    written: &'a str,
    declaration: Declaration<'a>,
}

/// The symbols read so far from a module's IR.
struct Reader<'r, 'a> {
    ir: &'r IrModule<'a>,
    /// The names in `llvm.used`.
    retained: BTreeSet<String>,
    symbols: Symbols,
}

impl Symbol {
    pub fn undefined(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            binding: Binding::Global,
            visibility: Visibility::Default,
            contents: Contents::Undefined,
        }
    }
}

impl Symbols {
    /// Reads the symbols of `module`. Fails for one that cannot be written.
    pub fn of(module: &Module<'_>) -> Result<Self> {
        let ir = &module.ir;
        ir.assembly.map_or(Ok(()), check_line)?;
        let symbols = Self { by_name: BTreeMap::new(), sections: Sections::new() };
        let mut reader = Reader { ir, retained: retained(ir), symbols };

        let mut with_code: BTreeSet<_> =
            module.functions.iter().filter_map(|document| document.fields().function_name()).collect();
        for (written, header) in BTreeMap::from_iter(ir.headers()) {
            let entry = Entry::new(written, header)?;
            let has_code = with_code.remove(&entry.name) && !entry.declaration.has("available_externally");
            let contents = if has_code { reader.function(&entry)? } else { Contents::Undefined };
            reader.add(entry, contents)?;
        }
        // Handwritten MIR needs no IR.
        for name in with_code {
            let entry = Entry { name, written: "@", declaration: Declaration::default() };
            let contents = reader.function(&entry)?;
            reader.add(entry, contents)?;
        }
        for (written, definition) in BTreeMap::from_iter(ir.globals()) {
            let entry = Entry::new(written, definition)?;
            if !written.starts_with("@llvm.")
                && entry.declaration.argument("section") != Some("\"llvm.metadata\"")
            {
                let contents = reader.variable(&entry, definition)?;
                reader.add(entry, contents)?;
            }
        }
        reader.symbols.with_aliases_resolved()
    }

    /// Points each alias straight at the code or data at the end of its chain, or fails if there is none.
    fn with_aliases_resolved(mut self) -> Result<Self> {
        let contents = |name: &str| self.by_name.get(name).map(|symbol| &symbol.contents);
        let target =
            |name: &&String| if let Contents::Alias(target) = contents(name)? { Some(target) } else { None };
        let mut resolved = Vec::new();
        for name in self.by_name.keys().filter(|name| target(name).is_some()) {
            let end =
                std::iter::successors(Some(name), target).take(self.by_name.len()).last().unwrap_or(name);
            if !matches!(contents(end), Some(Contents::Code(_) | Contents::Data(..))) {
                return Err(Error::invalid(format!(
                    "`@{name}` is an alias of nothing that this file places"
                ))
                .help(
                    "make it an alias of a function or a variable that is defined here, and not `common`",
                ));
            }
            resolved.push((name.clone(), end.clone()));
        }
        for (name, end) in resolved {
            self.by_name.entry(name).and_modify(|symbol| symbol.contents = Contents::Alias(end));
        }
        Ok(self)
    }
}

/// Returns the names in `llvm.used`.
fn retained(ir: &IrModule<'_>) -> BTreeSet<String> {
    let lists = split_outside(ir.global("@llvm.used").unwrap_or(""), b' ');
    let lists = lists.filter_map(|word| word.trim_end_matches(',').strip_prefix('[')?.strip_suffix(']'));
    let items = lists.flat_map(|list| split_outside(list, b','));
    items.filter_map(|item| item.strip_prefix("ptr @")).map(unquote_name).collect()
}

impl<'a> Entry<'a> {
    fn new(written: &'a str, text: &'a str) -> Result<Self> {
        let declaration = Declaration::parse(text);
        declaration.check(written)?;
        Ok(Self { name: unquote_name(written.trim_start_matches('@')), written, declaration })
    }

    fn refusal(&self, what: &str) -> Error {
        Error::unsupported(format!("cannot write `@{}`, which {what}", self.name))
    }
}

impl<'a> Reader<'_, 'a> {
    fn add(&mut self, entry: Entry<'a>, contents: Contents) -> Result<()> {
        if entry.name.is_empty() || entry.name.contains('\0') {
            return Err(entry.refusal("has an empty name, or a NUL in it").help("rename it"));
        }
        let (has, is_defined) =
            (|word| entry.declaration.has(word), !matches!(contents, Contents::Undefined));
        let binding = match () {
            () if WEAK_LINKAGES.into_iter().any(has) => Binding::Weak,
            () if has("private") && is_defined => Binding::Private,
            () if has("internal") && is_defined => Binding::Local,
            () => Binding::Global,
        };
        let visibility = match () {
            () if has("hidden") => Visibility::Hidden,
            () if has("protected") => Visibility::Protected,
            () => Visibility::Default,
        };
        // A name that starts with the byte 1 asks to be written without any prefix.
        let name = match entry.name.strip_prefix('\x01') {
            Some(verbatim) => verbatim.to_owned(),
            None if binding == Binding::Private => format!(".L{}", entry.name),
            None => entry.name.clone(),
        };
        self.symbols.by_name.insert(entry.name, Symbol { name, binding, visibility, contents });
        Ok(())
    }

    fn function(&mut self, entry: &Entry<'a>) -> Result<Contents> {
        for name in ["patchable-function-entry", "patchable-function-prefix"] {
            if entry.declaration.attribute(name, self.ir).is_some_and(|count| count != "0") {
                return Err(entry.refusal(&format!("has `{name}`")).help("leave that out"));
            }
        }
        // An `align` before the name is that of a returned pointer.
        let stated =
            entry.declaration.after_name().argument("align").map_or(Some(1), |text| text.parse().ok());
        let align = stated.filter(|&align: &u64| align.is_power_of_two() && align <= MAX_ALIGN);
        let align = align
            .ok_or_else(|| entry.refusal("has a bad alignment").help("give a power of two up to 16 MiB"))?;
        Ok(Contents::Code(Placed {
            section: self.section(entry, ContentKind::Code, false)?,
            align: align.max(CODE_ALIGN),
        }))
    }

    fn variable(&mut self, entry: &Entry<'a>, definition: &str) -> Result<Contents> {
        let has = |word| entry.declaration.has(word);
        if let Some(target) = entry.declaration.aliasee().filter(|_| has("alias")) {
            return Ok(Contents::Alias(target));
        }
        if has("available_externally") {
            return Ok(Contents::Undefined);
        }
        let Global { bytes: Some(bytes), align, is_constant, .. } =
            global(entry.written, definition, self.ir)?
        else {
            return Ok(Contents::Undefined);
        };
        let is_zero = bytes.iter().all(|&byte| byte == 0);
        let content_kind = match () {
            () if is_constant => ContentKind::Constant,
            () if is_zero => ContentKind::Zeros,
            () => ContentKind::Data,
        };
        if has("common") {
            if content_kind != ContentKind::Zeros || has("section") || has("comdat") {
                let error = entry.refusal("is `common`, but has a value, a section or a comdat");
                return Err(error.help("make it `weak`"));
            }
            return Ok(Contents::Common { size: bytes.len().max(1) as u64, align });
        }
        Ok(Contents::Data(Placed { section: self.section(entry, content_kind, is_zero)?, align }, bytes))
    }

    /// Returns the position of the section for `entry`, and adds that section if it is new.
    fn section(&mut self, entry: &Entry<'a>, content_kind: ContentKind, is_zero: bool) -> Result<usize> {
        // `#pragma clang section` gives a name for each class, as an attribute.
        let (standard, pragma) = match content_kind {
            ContentKind::Code => (".text", "implicit-section-name"),
            ContentKind::Constant => (".rodata", "rodata-section"),
            ContentKind::Data => (".data", "data-section"),
            ContentKind::Zeros => (".bss", "bss-section"),
        };
        let (group, is_retained) = (self.group(entry)?, self.retained.contains(&entry.name));
        let stated = entry.declaration.argument("section").map(unquote_name).filter(|name| !name.is_empty());
        let by_pragma = entry.declaration.attribute(pragma, self.ir).filter(|name| !name.is_empty());
        let mut section = match (stated, by_pragma) {
            (Some(name), _) => Section::named(&name),
            (None, Some(name)) if content_kind == ContentKind::Zeros => {
                Section { kind: SectionType::Zeros, ..Section::named(&name) }
            }
            (None, Some(name)) => Section::named(&name),
            // The linker keeps and drops whole sections, so these need one of their own.
            (None, None) if group.is_some() || is_retained => {
                Section::named(&format!("{standard}.{}", entry.name))
            }
            (None, None) => Section::named(standard),
        };
        section.is_writable |= matches!(content_kind, ContentKind::Data | ContentKind::Zeros);
        section.is_executable |= content_kind == ContentKind::Code;
        let fault = match () {
            () if section.name.contains('\0') => "whose name has a NUL",
            () if section.is_thread_local() => "which is for `thread_local` variables",
            () if section.kind == SectionType::Zeros && !is_zero => "which holds only zeros",
            () => return Ok(self.symbols.sections.add(Section { group, is_retained, ..section })),
        };
        let message = format!("cannot put `@{}` in the section `{}`, {fault}", entry.name, section.name);
        Err(Error::unsupported(message).help("name another section"))
    }

    /// Returns the name of the comdat that `entry` is in.
    fn group(&self, entry: &Entry<'a>) -> Result<Option<String>> {
        let Some(written) = entry.declaration.comdat(&entry.written[1..]) else { return Ok(None) };
        let name = unquote_name(written);
        match self
            .ir
            .entity(&format!("${written}"))
            .and_then(|text| text.strip_prefix("comdat "))
            .map(str::trim)
        {
            Some("any") if !name.is_empty() && !name.contains('\0') => Ok(Some(name)),
            Some(kind) => {
                Err(entry.refusal(&format!("is in a `comdat {kind}`")).help("use a named `comdat any`"))
            }
            None => Err(Error::invalid(format!("`${written}` is never defined"))
                .help(format!("add `${written} = comdat any`"))),
        }
    }
}
