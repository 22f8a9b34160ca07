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
    /// With the type and the flags that an assembler gives to a section of this name, whatever else it is told.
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

/// `.bss` and `.bss.x` are of the family `.bss`, and `.bssx` is not.
fn is_among(name: &str, families: &[&str]) -> bool {
    let mut rests = families.iter().filter_map(|family| name.strip_prefix(family));
    rests.any(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// The sections of one file.
pub struct Sections(Vec<Section>);

impl Sections {
    /// An assembler starts with the standard ones, and lets no one change their flags.
    pub fn new() -> Self {
        Self([".text", ".data", ".rodata", ".bss"].map(Section::named).into())
    }

    /// The position of `section`, which is added if it is new.
    pub fn add(&mut self, section: Section) -> usize {
        self.0.iter().position(|known| *known == section).unwrap_or_else(|| {
            self.0.push(section);
            self.0.len() - 1
        })
    }

    /// A number that tells a section from an earlier one that differs only in its flags, if there is such a one.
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
