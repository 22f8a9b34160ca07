//! Decodes what concerns stack objects: their lifetimes, and the arguments that come on the stack.

use crate::verify::interpret::code::Step;
use crate::verify::interpret::decode::{Decoded, Decoder, malformed, operand};
use crate::machine::{Instr, Operand};

/// A longer chain of address computations is not followed, and one in a circle must not be.
const MAX_DERIVATION: usize = 16;

impl Decoder<'_, '_> {
    pub(super) fn lifetime(&mut self, instr: &Instr<'_>) -> Decoded {
        if !self.slots.tables.has_feature("hlx") {
            let object = self
                .layout
                .stack_object(operand(instr, 0)?.symbol().unwrap_or(""))
                .ok_or_else(|| malformed(instr))?;
            self.slots.push(Step::Forget(object));
        }
        Ok(())
    }

    /// The stack object that `pointer` is derived from, if llc may let objects share their place. An access
    /// beyond its object then hits something else in the selected code than in the input.
    pub(super) fn bounds(&self, pointer: &Operand<'_>) -> Option<(u64, u64)> {
        let mut register = pointer.register().filter(|_| self.shares_stack)?;
        for _ in 0..MAX_DERIVATION {
            let instr = self.definitions[register as usize]?;
            let first = instr.uses().first()?;
            match instr.opcode {
                "G_FRAME_INDEX" => {
                    return self
                        .layout
                        .stack_object(first.symbol().ok()?)
                        .map(|object| (object.start, object.end));
                }
                "G_PTR_ADD" | "G_ADDRSPACE_CAST" | "G_PTRTOINT" | "COPY" => register = first.register()?,
                _ => return None,
            }
        }
        None
    }

    /// Whether `value` is an argument that was loaded from the stack.
    pub(super) fn is_stack_argument(&self, value: &Operand<'_>) -> bool {
        let definition = value.register().and_then(|register| self.definitions[register as usize]);
        definition
            .is_some_and(|instr| instr.opcode == "G_LOAD" && instr.memory.contains(" from %fixed-stack."))
    }
}
