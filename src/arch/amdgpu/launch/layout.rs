//! The addresses of a function's globals and stack objects.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{LOCAL, STACK_POINTER};
use crate::llvm::mir::IrVariable;
use crate::machine::text::{find_outside, without_object_name};
use crate::select::target::Source;
use crate::verify::execute::{Memory, Place, Region};

/// The global offset table, which has a word of 64 bits for each symbol.
const OFFSET_TABLE: u64 = 0x3f00_0000_0000;
const GLOBALS: u64 = 0x4000_0000_0000;
/// Between two globals. Both words of their addresses then differ, so that a mix-up of either shows.
const GAP: u64 = 1 << 32 | 1 << 24;
/// The room for a global whose size is not known, and the same in LDS.
const OPEN_SIZE: u64 = 1 << 36;
const OPEN_LDS_SIZE: u64 = 0x1000;
/// Room for the stack arguments, so that the frame starts at one address whatever their number.
const ARGUMENT_AREA: u64 = 0x1000;
/// The frame ends before this in every function that can be laid out.
const FRAME_END: u64 = 1 << 20;

#[derive(Clone, Debug, Default)]
pub struct SymbolLayout {
    /// By their MIR names, such as `@table`. Each has its address, and that of its entry in the offset table.
    symbols: BTreeMap<String, (u64, u64)>,
    /// Bytes taken in global memory, and in LDS by what a linker places.
    taken: u64,
    lds_taken: u64,
    contents: Vec<(u64, Vec<u8>)>,
    /// By names such as `%stack.0`.
    stack: BTreeMap<String, Range<u64>>,
}

impl SymbolLayout {
    /// The scratch addresses of the function's own stack objects, which end with it.
    pub const FRAME: Range<u64> = STACK_POINTER + ARGUMENT_AREA..FRAME_END;

    pub fn new(source: Source<'_, '_>) -> Self {
        Self::default().with_function(source)
    }

    /// The layout of another form of the function. The symbols that this one has keep their addresses.
    pub fn with_function(&self, source: Source<'_, '_>) -> Self {
        let mut layout = Self { stack: stack_objects(source), ..self.clone() };
        let operands = source.body.instrs().flat_map(|instr| instr.uses());
        let names: Vec<&str> = operands.filter_map(|operand| symbol(operand.symbol().ok()?)).collect();
        for name in &names {
            if !layout.symbols.contains_key(*name) {
                layout.add_symbol(name, &names, source);
            }
        }
        layout
    }

    /// An alias gets no address, and neither does a global whose initial value cannot be read.
    fn add_symbol(&mut self, name: &str, all: &[&str], source: Source<'_, '_>) -> Option<()> {
        let module = source.module;
        let address = match module.global(name) {
            // A function.
            None => self.reserve(0, 1),
            Some(definition) => {
                let variable = IrVariable::parse(definition, module)?;
                let align = alignment(&variable);
                if variable.address_space() == Some(LOCAL) {
                    let fixed = module.attached_integers(definition, "absolute_symbol");
                    let fixed = fixed.and_then(|range| Some(*range.first()? as u64));
                    fixed.or_else(|| self.place_in_lds(&variable, all, source))?
                } else if variable.is_defined_elsewhere() {
                    self.reserve(OPEN_SIZE, align)
                } else {
                    let bytes = variable.bytes(variable.ty.as_ref()?, module)?;
                    let address = self.reserve(bytes.len() as u64, align);
                    self.contents.push((address, bytes));
                    address
                }
            }
        };
        let entry = OFFSET_TABLE + 8 * self.symbols.len() as u64;
        self.contents.push((entry, address.to_le_bytes().into()));
        self.symbols.insert(name.to_owned(), (address, entry));
        Some(())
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

    /// The address of `@global`, `%stack.0.name` or `%fixed-stack.1`, in its own address space.
    pub fn address(&self, operand: &str) -> Option<u64> {
        let symbol = self.symbols.get(operand).map(|&(address, _)| address);
        symbol.or_else(|| Some(self.stack_object(operand)?.start))
    }

    /// Where the global offset table has the address of `symbol`.
    pub fn table_entry(&self, symbol: &str) -> Option<u64> {
        self.symbols.get(symbol).map(|&(_, entry)| entry)
    }

    pub fn stack_object(&self, operand: &str) -> Option<Range<u64>> {
        self.stack.get(without_object_name(operand)).cloned()
    }

    pub fn is_in_frame(place: Place) -> bool {
        matches!(place.region, Region::Item(_)) && Self::FRAME.contains(&place.address)
    }

    /// Gives the globals their initial values.
    pub fn initialize(&self, memory: &mut Memory) {
        for (address, bytes) in &self.contents {
            memory.preset(Place::global(*address), bytes);
        }
    }
}

/// The `@name` in an operand such as `target-flags(amdgpu-rel32-lo) @name + 4`.
fn symbol(operand: &str) -> Option<&str> {
    let rest = &operand[find_outside(operand, |_, byte| byte == b'@')?..];
    Some(&rest[..find_outside(rest, |_, byte| byte == b' ').unwrap_or(rest.len())])
}

fn alignment(variable: &IrVariable<'_>) -> u64 {
    variable.stated_align().or(variable.ty.as_ref().map(|ty| ty.align())).unwrap_or(1).clamp(1, 1 << 32)
}

/// The objects follow each other as llc will place them. Once it has, it may reach one from the address of another.
fn stack_objects(source: Source<'_, '_>) -> BTreeMap<String, Range<u64>> {
    let (mut objects, mut end) = (BTreeMap::new(), SymbolLayout::FRAME.start);
    for (key, prefix) in [("fixedStack", "%fixed-stack"), ("stack", "%stack")] {
        for object in source.fields.records(key) {
            let size = object.number("size").unwrap_or(0).min(FRAME_END);
            let start = match (key, object.number("offset"), object.number("local-offset")) {
                ("fixedStack", Some(offset @ ..ARGUMENT_AREA), _) => STACK_POINTER + offset,
                ("fixedStack", ..) => continue,
                (_, _, Some(offset)) => SymbolLayout::FRAME.start + offset.min(FRAME_END),
                _ => end.next_multiple_of(object.number("alignment").unwrap_or(4).clamp(1, FRAME_END)),
            };
            end = end.max(start + size);
            if let Some(id) = object.number("id").filter(|_| start + size <= FRAME_END) {
                objects.insert(format!("{prefix}.{id}"), start..start + size);
            }
        }
    }
    objects
}
