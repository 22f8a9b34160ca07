//! A function's stack objects.

use super::BLOCK;
use super::convention::STACK_ALIGN;
use super::isa::File;
use crate::error::{Error, Result};
use crate::select::target::Source;

/// Vector memory holds a few megabytes, and sums of offsets must not overflow.
const MAX_FRAME_BYTES: u64 = 1 << 24;

#[derive(Debug)]
pub struct StackObject {
    /// `%stack.0` or `%fixed-stack.1`.
    pub name: String,
    /// An object that is aligned to a block is on the stack in vector memory.
    pub file: File,
    /// A multiple of the alignment of its stack.
    pub size: u32,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Local,
    /// An argument of the function, at this offset from the stack pointer on entry.
    Incoming(u32),
    /// An argument of a call, at this offset from the stack pointer at that call.
    Outgoing(u32),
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
                (File::Scalar, STACK_ALIGN)
            };
            total = total.saturating_add(size);
            if total.max(offset) > MAX_FRAME_BYTES
                || key == "stack" && file == File::Scalar && align > STACK_ALIGN
            {
                return Err(Error::unsupported(format!(
                    "cannot place {size} bytes, aligned to {align}, on the stack"
                ))
                .help("pass a pointer to a buffer instead"));
            }
            let purpose = match record.value("stack-id") {
                _ if key == "fixedStack" => Purpose::Incoming(offset as u32),
                Some("outgoing") => Purpose::Outgoing(offset as u32),
                _ => Purpose::Local,
            };
            objects.push(StackObject {
                name: format!("{prefix}.{id}"),
                file,
                size: size.next_multiple_of(unit) as u32,
                purpose,
            });
        }
    }
    Ok(objects)
}
