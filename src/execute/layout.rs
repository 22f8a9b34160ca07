//! The addresses of a function's globals and stack objects.

use std::collections::BTreeMap;
use std::ops::Range;

use super::amdgpu::{LOCAL, STACK_POINTER};
use super::{Memory, Place, Region, named_noise};
use crate::mir::{IrModule, IrVariable, without_object_name};
use crate::target::Source;

const GLOBALS: u64 = 0x7c00_0000_0000;
/// Room for the stack arguments, so that the frame starts at one address whatever their number.
const ARGUMENT_AREA: u64 = 0x1000;
/// The frame ends before this in every function that can be laid out.
const FRAME_END: u64 = 1 << 20;

#[derive(Clone, Debug, Default)]
pub struct Layout {
    /// By their MIR names, such as `@table` and `%stack.0`.
    addresses: BTreeMap<String, u64>,
    contents: Vec<(u64, Vec<u8>)>,
}

impl Layout {
    /// The scratch addresses of the function's own stack objects, which end with it.
    pub const FRAME: Range<u64> = STACK_POINTER + ARGUMENT_AREA..FRAME_END;

    /// An address depends only on the object's name and on the objects before it, so the generic and the
    /// selected form of a function agree.
    pub fn new(source: Source<'_, '_>) -> Self {
        let mut layout = Self::default();
        let body = source.fields.get("body").map_or("", |field| field.text);
        for (name, definition) in source.module.globals().filter(|(name, _)| body.contains(name)) {
            layout.add_global(name, definition, source.module);
        }
        let objects = |key: &str| source.fields.records(key);
        for object in objects("fixedStack") {
            if let (Some(id), Some(offset @ ..ARGUMENT_AREA)) = (object.number("id"), object.number("offset"))
            {
                layout.addresses.insert(format!("%fixed-stack.{id}"), STACK_POINTER + offset);
            }
        }
        let mut end = Self::FRAME.start;
        for object in objects("stack") {
            let address = end.next_multiple_of(object.number("alignment").unwrap_or(4).clamp(4, FRAME_END));
            end = address + object.number("size").unwrap_or(0).min(FRAME_END);
            if let Some(id) = object.number("id").filter(|_| end <= FRAME_END) {
                layout.addresses.insert(format!("%stack.{id}"), address);
            }
        }
        layout
    }

    /// A global whose initial value cannot be read gets no address.
    fn add_global(&mut self, name: &str, definition: &str, module: &IrModule<'_>) -> Option<()> {
        let variable = IrVariable::parse(definition, module)?;
        let mut address = GLOBALS + (named_noise(0, name) >> 48 << 24);
        if variable.address_space() == Some(LOCAL) {
            address = *module.attached_integers(definition, "absolute_symbol")?.first()? as u64;
        } else if !variable.is_defined_elsewhere() {
            self.contents.push((address, variable.bytes(variable.ty.as_ref()?, module)?));
        }
        self.addresses.insert(name.to_owned(), address);
        Some(())
    }

    /// The address of `@global`, `%stack.0.name` or `%fixed-stack.1`, in its own address space.
    pub fn address(&self, operand: &str) -> Option<u64> {
        self.addresses.get(without_object_name(operand)).copied()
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
