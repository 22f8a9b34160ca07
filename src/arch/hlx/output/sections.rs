//! ELF sections, and the flags that their names imply.

use std::ops::Index;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Section {
    pub name: String,
    pub kind: SectionType,
    pub is_writable: bool,
    pub is_executable: bool,
    /// The linker keeps it even if nothing refers to it.
    pub is_retained: bool,
    /// The comdat that it belongs to.
    pub group: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SectionType {
    Bits,
    /// It takes no room in the file.
    Zeros,
    Note,
    InitArray,
    FiniArray,
    PreinitArray,
}

impl Section {
    /// Returns a section with the type and the flags that an assembler forces on one of this name.
    pub fn named(name: &str) -> Self {
        let is = |families: &[&str]| is_among(name, families);
        let kind = match () {
            () if is(&[".bss", ".sbss", ".gnu.linkonce.b", ".gnu.linkonce.sb"]) => SectionType::Zeros,
            () if name.starts_with(".note") => SectionType::Note,
            () if is(&[".init_array"]) => SectionType::InitArray,
            () if is(&[".fini_array"]) => SectionType::FiniArray,
            () if is(&[".preinit_array"]) => SectionType::PreinitArray,
            () => SectionType::Bits,
        };
        Self {
            name: name.to_owned(),
            kind,
            is_writable: is(&[".data", ".data1"]) || !matches!(kind, SectionType::Bits | SectionType::Note),
            is_executable: is(&[".text"]) || [".init", ".fini"].contains(&name),
            is_retained: false,
            group: None,
        }
    }

    pub fn is_thread_local(&self) -> bool {
        is_among(&self.name, &[".tdata", ".tbss", ".gnu.linkonce.td", ".gnu.linkonce.tb"])
    }
}

/// Returns whether `name` is in one of `families`. `.bss` and `.bss.x` are in the family `.bss`; `.bssx` is
/// not.
fn is_among(name: &str, families: &[&str]) -> bool {
    let mut rests = families.iter().filter_map(|family| name.strip_prefix(family));
    rests.any(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// The sections of one file.
pub struct Sections(Vec<Section>);

impl Sections {
    /// Starts with the standard sections, as an assembler does. Their flags cannot be changed.
    pub fn new() -> Self {
        Self([".text", ".data", ".rodata", ".bss"].map(Section::named).into())
    }

    /// Returns the position of `section`, and adds it if it is new.
    pub fn add(&mut self, section: Section) -> usize {
        self.0.iter().position(|known| *known == section).unwrap_or_else(|| {
            self.0.push(section);
            self.0.len() - 1
        })
    }

    /// Returns the `unique` id that a section needs if an earlier one has the same name and group but other
    /// flags.
    pub fn unique_id(&self, position: usize) -> Option<usize> {
        let Section { name, group, .. } = &self.0[position];
        self.0[..position]
            .iter()
            .any(|other| other.name == *name && other.group == *group)
            .then_some(position)
    }
}

impl Index<usize> for Sections {
    type Output = Section;

    fn index(&self, position: usize) -> &Section {
        &self.0[position]
    }
}
