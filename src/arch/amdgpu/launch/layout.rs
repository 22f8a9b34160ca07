//! The addresses and the initial values of the symbols that a function reaches.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::LOCAL;
use crate::llvm::mir::IrVariable;
use crate::machine::text::unquote_name;
use crate::select::target::Source;
use crate::verify::execute::Image;

/// The global offset table, which has a word of 64 bits for each symbol.
const OFFSET_TABLE: u64 = 0x3f00_0000_0000;
const GLOBALS: u64 = 0x4000_0000_0000;
/// Between two globals. Both words of their addresses then differ, so that a mix-up of either shows.
const GAP: u64 = 1 << 32 | 1 << 24;
/// The room for a global whose size is not known, and the same in LDS.
const OPEN_SIZE: u64 = 1 << 36;
const OPEN_LDS_SIZE: u64 = 0x1000;

#[derive(Clone, Debug, Default)]
pub struct SymbolLayout {
    /// By their names without `@` and quotes. Each has its address, and that of its entry in the offset table.
    symbols: BTreeMap<String, (u64, u64)>,
    /// Bytes taken in global memory, and in LDS by what a linker places.
    taken: u64,
    lds_taken: u64,
    image: Arc<Image>,
    /// The addresses of the globals that the host may write before a launch.
    host_data: Vec<u64>,
}

/// The key of `@name` or `@"name"`.
fn plain(symbol: &str) -> String {
    unquote_name(symbol.trim_start_matches('@'))
}

impl SymbolLayout {
    /// Adds the symbols `names`, which the function `source` reaches. Those that are there keep their addresses.
    ///
    /// An alias gets no address, and neither does a global whose initial value cannot be read.
    pub fn with_symbols(&self, names: &[&str], source: Source<'_, '_>) -> Self {
        let (mut layout, module, mut defined) = (self.clone(), source.module, Vec::new());
        for &name in names.iter().filter(|name| self.address(name).is_none()) {
            let Some(definition) = module.global(name) else {
                layout.add(&plain(name), 0);
                continue;
            };
            let Some(variable) = IrVariable::parse(definition, module) else { continue };
            let address = if variable.address_space() == Some(LOCAL) {
                let fixed = module.attached_integers(definition, "absolute_symbol");
                let fixed = fixed.and_then(|range| Some(*range.first()? as u64));
                fixed.or_else(|| layout.place_in_lds(&variable, names, source))
            } else if variable.is_defined_elsewhere() {
                Some(layout.reserve(OPEN_SIZE, alignment(&variable)))
            } else {
                let address = variable.ty.as_ref().map(|ty| layout.reserve(ty.size(), alignment(&variable)));
                defined.extend(address.map(|address| (name, address, variable)));
                address
            };
            address.into_iter().for_each(|address| layout.define(&plain(name), address));
        }
        for (name, address, variable) in defined {
            layout.host_data.extend(variable.has("externally_initialized").then_some(address));
            match variable
                .ty
                .as_ref()
                .and_then(|ty| variable.linked_bytes(ty, module, &|name| layout.address(name)))
            {
                Some(bytes) => layout.fill(address, bytes),
                None => _ = layout.symbols.remove(&plain(name)),
            }
        }
        layout
    }

    /// The address of the symbol with this plain `name`. If it is new, it gets room for `size` bytes.
    pub fn add(&mut self, name: &str, size: u64) -> u64 {
        if !self.symbols.contains_key(name) {
            let address = self.reserve(size, 1);
            self.define(name, address);
        }
        self.symbols[name].0
    }

    fn define(&mut self, name: &str, address: u64) {
        let table = Arc::make_mut(&mut self.image).entry(OFFSET_TABLE).or_default();
        self.symbols.insert(name.to_owned(), (address, OFFSET_TABLE + table.len() as u64));
        table.extend(address.to_le_bytes());
    }

    /// The initial values. With `has_host_data`, those that the host may write are left out, and so hold noise.
    pub fn image(&self, has_host_data: bool) -> Arc<Image> {
        let mut image = Arc::clone(&self.image);
        for address in self.host_data.iter().filter(|_| has_host_data) {
            Arc::make_mut(&mut image).remove(address);
        }
        image
    }

    /// Sets the initial value of the symbol at `address`.
    pub fn fill(&mut self, address: u64, bytes: Vec<u8>) {
        Arc::make_mut(&mut self.image).insert(address, bytes);
    }

    fn reserve(&mut self, size: u64, align: u64) -> u64 {
        let start = (self.taken + GAP).next_multiple_of(align.max(1 << 24));
        self.taken = start + size;
        GLOBALS + start
    }

    /// `None` where the selector chooses the address, since the input cannot know its choice.
    fn place_in_lds(
        &mut self,
        variable: &IrVariable<'_>,
        all: &[&str],
        source: Source<'_, '_>,
    ) -> Option<u64> {
        let info = source.fields.nested("machineFunctionInfo");
        let fixed_size = info.number("ldsSize").unwrap_or(0).min(u32::MAX.into());
        if variable.has("external") && !source.runs_on("amdhsa") && !source.runs_on("amdpal") {
            // A linker places it, anywhere. Address 0 would hide a relocation that was left out.
            let start = (self.lds_taken.max(fixed_size) + 16).next_multiple_of(alignment(variable));
            let size = variable.ty.as_ref()?.size();
            self.lds_taken = start + if size == 0 { OPEN_LDS_SIZE } else { size };
            return Some(start);
        }
        // The arrays whose size the launch decides all start where the fixed variables end.
        let definitions = all.iter().filter_map(|name| source.module.global(name));
        let unplaced = definitions
            .filter(|definition| source.module.attached_integers(definition, "absolute_symbol").is_none())
            .filter_map(|definition| IrVariable::parse(definition, source.module))
            .filter(|other| other.address_space() == Some(LOCAL));
        let mut align = 1;
        for other in unplaced {
            other.ty.as_ref().filter(|ty| ty.size() == 0)?;
            align = align.max(alignment(&other));
        }
        (info.boolean("isEntryFunction") == Some(true)).then(|| fixed_size.next_multiple_of(align))
    }

    /// The address of `@global`, in its own address space.
    pub fn address(&self, symbol: &str) -> Option<u64> {
        self.linked(&plain(symbol)).map(|(address, _)| address)
    }

    /// Where the global offset table has the address of `@global`.
    pub fn table_entry(&self, symbol: &str) -> Option<u64> {
        self.linked(&plain(symbol)).map(|(_, entry)| entry)
    }

    /// Both of those, by the plain name.
    pub fn linked(&self, name: &str) -> Option<(u64, u64)> {
        self.symbols.get(name).copied()
    }
}

fn alignment(variable: &IrVariable<'_>) -> u64 {
    variable.stated_align().or(variable.ty.as_ref().map(|ty| ty.align())).unwrap_or(1).clamp(1, 1 << 32)
}
