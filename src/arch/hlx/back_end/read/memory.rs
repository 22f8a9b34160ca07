//! Reads the stack objects, and what is known of each access.

use super::Reader;
use crate::arch::hlx::back_end::code::{Arg, Var, VirtualInstr};
use crate::arch::hlx::back_end::place::{MemoryAccess, Object};
use crate::arch::hlx::globals::is_variable;
use crate::arch::hlx::isa::{File, Form, Role};
use crate::arch::hlx::{BLOCK, Purpose, StackObject, memory_operand, stack_objects};
use crate::error::{Error, Result};
use crate::machine::text::without_object_name;
use crate::machine::{Instr, MemoryOperand};

impl<'i> Reader<'_, '_, 'i> {
    pub(super) fn place_objects(&mut self) -> Result<()> {
        let mut objects = stack_objects(self.source)?;
        objects.sort_by_key(|object| object.purpose == Purpose::Local);
        for StackObject { name, file, size, purpose } in objects {
            let frame = self.function.frames.of(file);
            let (offset, end) = match purpose {
                Purpose::Local => (Arg::Number(*frame), *frame + size as i32),
                Purpose::Outgoing(offset) => {
                    (Arg::Number(offset as i32), (offset + size).next_multiple_of(8) as i32)
                }
                Purpose::Incoming(offset) => (Arg::AboveFrame(file, offset as i32), 0),
            };
            *frame = end.max(*frame);
            self.objects.insert(name, (file, offset));
        }
        Ok(())
    }

    /// Lets an access of a scalar stack object take its address straight from the stack pointer.
    pub(super) fn fold_frame_offset(&self, op: &mut VirtualInstr<'i>) -> Option<()> {
        let [base, offset] =
            op.form.base_and_offset().filter(|it| op.form.fields[op.form.inputs[it[1]]].letter == 'i')?;
        op.inputs[offset] = match (self.frame_offsets.get(&op.inputs[base].vars()[0])?, &op.inputs[offset]) {
            (Arg::Number(own), Arg::Number(more)) => Arg::Number(own.wrapping_add(*more)),
            (Arg::AboveFrame(file, own), Arg::Number(more)) => {
                Arg::AboveFrame(*file, own.wrapping_add(*more))
            }
            _ => return None,
        };
        op.inputs[base] = Arg::one(Var::frame_pointer(File::Scalar));
        Some(())
    }

    pub(super) fn frame_address(&mut self, instr: &Instr<'_>) -> Result<VirtualInstr<'i>> {
        let object = self.objects.get(without_object_name(instr.operand(0)?.symbol()?)).cloned();
        let (file, offset) = object.ok_or_else(|| Error::invalid("the function has no such stack object"))?;
        let address = self.function.fresh(File::Scalar);
        self.frame_offsets.extend((file == File::Scalar).then(|| (address, offset.clone())));
        Ok(self.function.op("A2_addi", &[address], [Arg::one(Var::frame_pointer(file)), offset]))
    }

    pub(super) fn place(&self, instr: &Instr<'_>, form: &Form<'_>, inputs: &[Arg]) -> Option<MemoryAccess> {
        let (Role::Load(bytes) | Role::Store(bytes)) = form.role else { return None };
        let (address, operand) = (inputs[0].vars()[0], memory_operand(instr.memory));
        let (base, offset) = self.sums.get(&address).copied().unwrap_or((address, 0));
        let more = if let Some(Arg::Number(more)) = inputs.get(1) { *more } else { 0 };
        let operand = operand.and_then(Result::ok);
        let named =
            operand.as_ref().and_then(MemoryOperand::object).map(without_object_name).and_then(|name| {
                let argument = self
                    .pointers
                    .iter()
                    .find(|(known, _)| known == name)
                    .map(|(_, is_exclusive)| *is_exclusive);
                let is_exclusive = argument
                    .or(self.objects.contains_key(name).then_some(true))
                    .or(is_variable(name, self.source.module).then_some(false))?;
                Some(Object::Named { name: name.to_owned(), is_exclusive })
            });
        Some(MemoryAccess {
            object: named.unwrap_or(Object::Unknown),
            base: Some(base).filter(|_| bytes == BLOCK || form.base_and_offset().is_some()),
            offset: offset.wrapping_add(more),
            bytes,
            is_store: form.role == Role::Store(bytes),
            is_volatile: operand.is_some_and(|operand| operand.has("volatile")),
            owns_pointer: false,
        })
    }
}
