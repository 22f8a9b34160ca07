//! The addresses of a function's stack objects, in MIR.

use std::collections::BTreeMap;
use std::ops::Range;

use super::STACK_POINTER;
use crate::machine::text::without_object_name;
use crate::select::target::Source;
use crate::verify::execute::{Place, Region};

/// Room for the stack arguments, so that the objects start at one address whatever their number.
const ARGUMENT_AREA: u64 = 0x1000;
const FRAME_START: u64 = STACK_POINTER + ARGUMENT_AREA;
/// The frame ends before this in every function that can be laid out.
const FRAME_END: u64 = 1 << 20;

/// The objects by names such as `%stack.0`.
#[derive(Clone, Debug, Default)]
pub struct Frame(BTreeMap<String, Range<u64>>);

impl Frame {
    /// The scratch addresses of the objects, which end with the function.
    pub const ADDRESSES: Range<u64> = FRAME_START..FRAME_END;

    /// The objects follow each other as llc will place them. Once it has, it may reach one from the address of another.
    pub fn of(source: Source<'_, '_>) -> Self {
        let (mut objects, mut end) = (BTreeMap::new(), FRAME_START);
        for (key, prefix) in [("fixedStack", "%fixed-stack"), ("stack", "%stack")] {
            for object in source.fields.records(key) {
                let size = object.number("size").unwrap_or(0).min(FRAME_END);
                let start = match (key, object.number("offset"), object.number("local-offset")) {
                    ("fixedStack", Some(offset @ ..ARGUMENT_AREA), _) => STACK_POINTER + offset,
                    ("fixedStack", ..) => continue,
                    (_, _, Some(offset)) => FRAME_START + offset.min(FRAME_END),
                    _ => end.next_multiple_of(object.number("alignment").unwrap_or(4).clamp(1, FRAME_END)),
                };
                end = end.max(start + size);
                if let Some(id) = object.number("id").filter(|_| start + size <= FRAME_END) {
                    objects.insert(format!("{prefix}.{id}"), start..start + size);
                }
            }
        }
        Self(objects)
    }

    /// The addresses of `%stack.0.name` or `%fixed-stack.1`.
    pub fn object(&self, operand: &str) -> Option<Range<u64>> {
        self.0.get(without_object_name(operand)).cloned()
    }

    /// Those that are no arguments.
    pub fn own_objects(&self) -> impl Iterator<Item = Range<u64>> {
        self.0.values().filter(|object| object.start >= FRAME_START).cloned()
    }

    /// From this function's stack arguments to those of a function that it calls.
    pub fn size(&self) -> u64 {
        let end = self.own_objects().map(|object| object.end).max().unwrap_or(FRAME_START);
        (end - STACK_POINTER).next_multiple_of(ARGUMENT_AREA)
    }

    pub fn holds(place: Place) -> bool {
        matches!(place.region, Region::Item(_)) && Self::ADDRESSES.contains(&place.address)
    }
}
