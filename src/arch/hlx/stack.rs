//! A function's stack objects.

use super::BLOCK;
use super::isa::File;
use crate::error::{Error, Result};
use crate::select::target::Source;

/// Vector memory holds a few megabytes, and sums of offsets must not overflow.
const MAX_FRAME_BYTES: u64 = 1 << 24;
const SCALAR_ALIGN: u64 = 8;

#[derive(Debug)]
pub struct StackObject {
    /// `%stack.0` or `%fixed-stack.1`.
    pub name: String,
    /// An object that is aligned to a block is on the stack in vector memory.
    pub file: File,
    /// A multiple of the alignment of its stack.
    pub size: u32,
    /// For an argument: its offset from the stack pointer on entry.
    pub incoming: Option<u32>,
}

pub fn stack_objects(source: Source<'_, '_>) -> Result<Vec<StackObject>> {
    let (mut objects, mut total) = (Vec::new(), 0u64);
    for (key, prefix) in [("fixedStack", "%fixed-stack"), ("stack", "%stack")] {
        for record in source.fields.records(key) {
            let [id, size, align, offset] =
                ["id", "size", "alignment", "offset"].map(|key| record.number(key).unwrap_or(0));
            let (file, unit) = if align >= BLOCK.into() {
                (File::Vector, BLOCK.into())
            } else {
                (File::Scalar, SCALAR_ALIGN)
            };
            total = total.saturating_add(size);
            if total.max(offset) > MAX_FRAME_BYTES
                || key == "stack" && file == File::Scalar && align > SCALAR_ALIGN
            {
                return Err(Error::unsupported(format!(
                    "cannot place {size} bytes, aligned to {align}, on the stack"
                ))
                .help("pass a pointer to a buffer instead"));
            }
            let incoming = (key == "fixedStack").then_some(offset as u32);
            objects.push(StackObject {
                name: format!("{prefix}.{id}"),
                file,
                size: size.next_multiple_of(unit) as u32,
                incoming,
            });
        }
    }
    Ok(objects)
}
