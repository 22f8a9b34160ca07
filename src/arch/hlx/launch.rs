//! Where things are in memory while an HLX function runs.

use std::collections::BTreeMap;

use crate::arch::hlx::isa::File;
use crate::arch::hlx::{BLOCK, Physical, StackObject, globals, stack_objects};
use crate::machine::text::without_object_name;
use crate::select::target::Source;
use crate::verify::execute::{Memory, Place, Stop};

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
#[derive(Debug, Default)]
pub struct Objects {
    addresses: BTreeMap<String, u32>,
    contents: Vec<(u32, Vec<u8>)>,
    locals_end: u32,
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
        for StackObject { name, file, size, incoming } in stack_objects(source).map_err(unplaced)? {
            objects
                .addresses
                .insert(name, incoming.map_or(objects.locals_end, |offset| stack_pointer(file) + offset));
            objects.locals_end += if incoming.is_none() { size.next_multiple_of(PAIR) } else { 0 };
        }
        Ok(objects)
    }

    pub fn address(&self, operand: &str) -> Result<u32, Stop> {
        let address = self.addresses.get(without_object_name(operand)).copied();
        address.ok_or_else(|| Stop::unsupported(format!("{operand} has no known address or contents")))
    }

    /// Gives the globals their initial values, and makes the interpreter's stack objects `undef`.
    pub fn initialize(&self, memory: &mut Memory) {
        self.contents
            .iter()
            .for_each(|(address, bytes)| memory.preset(Place::global((*address).into()), bytes));
        (LOCALS..self.locals_end)
            .for_each(|address| memory.cell_mut(Place::global(address.into())).unknown = u8::MAX);
    }
}
