//! Where things are in memory while an HLX function runs.

use std::collections::{BTreeMap, BTreeSet};

use crate::arch::hlx::isa::File;
use crate::arch::hlx::{BLOCK, Physical, Purpose, StackObject, globals, stack_objects};
use crate::machine::text::without_object_name;
use crate::select::target::Source;
use crate::verify::execute::{Memory, Place, Stop};

/// A function's address is that of an entry in a table here, since the interpreter cannot know where its code is.
const ENTRIES: u32 = 0x100;
const ENTRY_BYTES: u32 = 16;
const GLOBALS: u32 = 0x5000_0000;
/// From here up, memory is the function's own, and ends with it.
pub const PRIVATE: u32 = 0x7000_0000;
/// The interpreter keeps the physical registers and the stack objects in memory.
const REGISTERS: u32 = PRIVATE;
const LOCALS: u32 = 0x7100_0000;
const PAIR: u32 = 2 * BLOCK;

/// The pointer to the stack for values of `file`, on entry.
pub fn stack_pointer(file: File) -> u32 {
    if file == File::Vector { 0x7a00_0000 } else { 0x7e00_0000 }
}

/// Where the interpreter keeps the elements of `register`, in LLVM's order.
pub fn register_address(register: Physical) -> u32 {
    let row = register.file as u32 * 2 + u32::from(register.is_pair);
    REGISTERS + (row * 32 + u32::from(register.number)) * PAIR
}

/// The globals of a module and the stack objects of one function.
#[derive(Clone, Debug, Default)]
pub struct Objects {
    addresses: BTreeMap<String, u32>,
    contents: Vec<(u32, Vec<u8>)>,
    /// The addresses after the last entry of a function, and after the last local.
    entries_end: u32,
    locals_end: u32,
    /// How far the interpreter moves all the stack objects of a function that this one calls.
    pub frame_size: u32,
}

impl Objects {
    pub fn new(source: Source<'_, '_>) -> Result<Self, Stop> {
        let unplaced = |_| Stop::unsupported("a global or a stack object cannot be laid out");
        let (mut objects, mut end) = (Self { locals_end: LOCALS, ..Self::default() }, GLOBALS);
        for global in globals(source.module).map_err(unplaced)? {
            let Some(bytes) = global.bytes.filter(|_| end < PRIVATE - (1 << 26)) else { continue };
            let address = end.next_multiple_of(global.align as u32);
            end = address + bytes.len() as u32;
            objects.addresses.insert(global.operand, address);
            objects.contents.push((address, bytes));
        }
        objects.entries_end = ENTRIES;
        let functions: BTreeSet<_> = source.module.headers().map(|(name, _)| name).collect();
        functions.into_iter().for_each(|name| _ = objects.function(name));
        let on_stack = stack_objects(source).map_err(unplaced)?;
        let extent = |object: &StackObject| match object.purpose {
            Purpose::Local => object.size,
            Purpose::Incoming(offset) | Purpose::Outgoing(offset) => offset + object.size,
        };
        objects.frame_size = on_stack.iter().map(|object| extent(object).next_multiple_of(PAIR)).sum();
        for StackObject { name, file, size, purpose } in on_stack {
            let address = match purpose {
                Purpose::Local => objects.locals_end,
                Purpose::Incoming(offset) => stack_pointer(file) + offset,
                Purpose::Outgoing(offset) => stack_pointer(file) + objects.frame_size + offset,
            };
            objects.addresses.insert(name, address);
            objects.locals_end += if purpose == Purpose::Local { size.next_multiple_of(PAIR) } else { 0 };
        }
        Ok(objects)
    }

    /// The address of the function `symbol`, which gets one now if the module does not declare it.
    pub fn function(&mut self, symbol: &str) -> u32 {
        *self.addresses.entry(symbol.to_owned()).or_insert_with(|| {
            self.entries_end += ENTRY_BYTES;
            self.entries_end - ENTRY_BYTES
        })
    }

    pub fn address(&self, operand: &str) -> Result<u32, Stop> {
        let address = self.addresses.get(without_object_name(operand)).copied();
        address.ok_or_else(|| Stop::unsupported(format!("{operand} has no known address or contents")))
    }

    /// Gives the globals their initial values.
    pub fn initialize(&self, memory: &mut Memory) {
        self.contents
            .iter()
            .for_each(|(address, bytes)| memory.preset(Place::global((*address).into()), bytes));
    }
}

/// Whether the interpreter keeps local variables at `place`.
pub fn holds_locals(place: Place) -> bool {
    (LOCALS.into()..stack_pointer(File::Vector).into()).contains(&place.address)
}
