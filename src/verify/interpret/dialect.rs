//! What the interpreter must be told by a target.

use std::ops::Range;

use super::code::MemoryAccess;
use super::decode::{Decoded, Decoder};
use crate::machine::{Instr, MemoryOperand, Operand};
use crate::rules::term::Op;
use crate::verify::execute::{Place, WaveStart};

/// A target's part of generic MIR, for one function: its physical registers, intrinsics, symbols and address spaces.
///
/// An implementation must not use the target's `Lowering`, or `check` would not test that. The defaults describe one
/// flat memory.
pub trait Dialect {
    /// Decodes `instr` if its meaning depends on the target. Returns false to leave it to the generic decoder.
    ///
    /// Only the target decodes `G_GLOBAL_VALUE`, `G_FRAME_INDEX`, lifetime markers and copies of physical registers.
    fn decode(&self, decoder: &mut Decoder<'_, '_>, instr: &Instr<'_>) -> Decoded<bool>;

    fn is_return(&self, instr: &Instr<'_>) -> bool;

    /// The generic operator that an intrinsic is another name for.
    fn generic_operator(&self, _intrinsic: &str) -> Option<Op> {
        None
    }

    /// Adds to `access` what the target's flags on its memory operand say, or refuses its address space.
    fn amend_access(&self, _access: &mut MemoryAccess, _operand: &MemoryOperand<'_>) -> Decoded {
        Ok(())
    }

    /// The start and the end of the stack object that accesses through `pointer` must stay in, if that is checked.
    fn stack_bounds(&self, _decoder: &Decoder<'_, '_>, _pointer: &Operand<'_>) -> Option<(u64, u64)> {
        None
    }

    /// The addresses of the function's own stack objects.
    fn stack_objects(&self) -> Vec<Range<u64>> {
        Vec::new()
    }

    /// How far the frame of a function that this one calls is from its own.
    fn frame_size(&self) -> u64 {
        0
    }

    /// The bases of the 4 GiB windows through which pointers of address space 0 reach other memories.
    fn apertures(&self) -> &'static [u64] {
        &[]
    }

    /// The byte that `lane` reaches through `address`. `None` if that is beyond the end of its memory.
    fn place(&self, _start: &WaveStart, _space: u8, address: u64, _lane: usize) -> Option<Place> {
        Some(Place::global(address))
    }

    /// Whether `place` is `undef` until the function stores to it, as its own stack objects are.
    fn starts_undefined(&self, _place: Place) -> bool {
        false
    }

    /// Whether the function is the first to use the memory of its group, as a kernel is.
    fn owns_group_memory(&self) -> bool {
        false
    }

    /// The value in `lane` of a [`super::Step::LaunchValue`] that `decode` made.
    fn launch_value(&self, _start: &WaveStart, _key: &str, _lane: usize) -> Option<u64> {
        None
    }
}
