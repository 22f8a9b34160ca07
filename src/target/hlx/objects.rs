//! The memory that a function names: its stack objects, and the globals.

use super::BLOCK;
use super::isa::File;
use crate::error::{Error, Result};
use crate::mir::{IrModule, IrType, split_outside, unquote_name};
use crate::target::Source;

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

#[derive(Debug)]
pub struct Global {
    /// As MIR writes it, with the `@`.
    pub operand: String,
    pub symbol: String,
    /// `None` if another file defines it.
    pub bytes: Option<Vec<u8>>,
    pub align: u64,
    pub is_constant: bool,
    pub is_local: bool,
}

impl StackObject {
    /// `operand` without the name that MIR may put after a stack object's number.
    pub fn key(operand: &str) -> &str {
        let name_start = operand.match_indices('.').nth(1).filter(|_| operand.starts_with("%stack."));
        name_start.map_or(operand, |(at, _)| &operand[..at])
    }
}

pub fn stack_objects(source: Source<'_, '_>) -> Result<Vec<StackObject>> {
    let (mut objects, mut total) = (Vec::new(), 0u64);
    for (key, prefix) in [("fixedStack", "%fixed-stack"), ("stack", "%stack")] {
        for record in source.fields.get(key).into_iter().flat_map(|field| field.records()) {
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

/// Whether the linkage among `words` keeps a symbol inside its file.
pub fn is_local(words: &str) -> bool {
    words
        .split(' ')
        .take_while(|word| !word.starts_with('@'))
        .any(|word| matches!(word, "internal" | "private"))
}

/// The module's variables, by name. LLVM's own, such as `llvm.used`, are left out.
pub fn globals(module: &IrModule<'_>) -> Result<Vec<Global>> {
    let mut named: Vec<_> = module.globals().filter(|(name, _)| !name.starts_with("@llvm.")).collect();
    named.sort_unstable();
    let read = |(name, definition): (&str, &str)| {
        global(name, definition, module).ok_or_else(|| {
            Error::unsupported(format!("cannot lay out `{name}`"))
                .help("a global may hold integers only, and no addresses")
        })
    };
    named.into_iter().map(read).collect()
}

fn global(name: &str, definition: &str, module: &IrModule<'_>) -> Option<Global> {
    let keyword = split_outside(definition, b' ').find(|word| matches!(*word, "global" | "constant"))?;
    let (linkage, mut rest) = definition.split_once(&format!("{keyword} "))?;
    let ty = IrType::parse(&mut rest, module)?.with_pointers_of(32);
    let mut bytes = (!linkage.split(' ').any(|word| matches!(word, "external" | "extern_weak")))
        .then(|| vec![0; ty.size() as usize]);
    bytes.iter_mut().try_for_each(|bytes| ty.read_constant(&mut rest, module, bytes))?;
    let align = split_outside(rest, b',').find_map(|note| note.strip_prefix("align ")?.parse().ok());
    let align = Some(align.unwrap_or(ty.align().max(1)))
        .filter(|&align| align.is_power_of_two() && align <= MAX_FRAME_BYTES)?;
    (!linkage.contains("thread_local")).then(|| Global {
        operand: name.to_owned(),
        symbol: unquote_name(&name[1..]),
        bytes,
        align,
        is_constant: keyword == "constant",
        is_local: is_local(linkage),
    })
}
