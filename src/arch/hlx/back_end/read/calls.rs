//! Reads calls, and the instructions that stand for calls of the run-time library.

use super::{Reader, malformed};
use crate::arch::hlx::Physical;
use crate::arch::hlx::back_end::code::{Arg, Passing, Var, VirtualInstr};
use crate::arch::hlx::back_end::place::MemoryAccess;
use crate::arch::hlx::convention::library_registers;
use crate::arch::hlx::isa::{File, Symbol};
use crate::error::Result;
use crate::machine::Instr;
use crate::select::ssa::BlockId;

impl<'i> Reader<'_, '_, 'i> {
    pub(super) fn call(&mut self, block: BlockId, instr: &Instr<'_>) -> Result<()> {
        let callee = match instr.operand(0)? {
            address if instr.opcode == "J2_callr" => {
                Arg::one(self.operand(instr, address, File::Scalar, false)?[0])
            }
            symbol if symbol.symbol()?.starts_with('@') => {
                Arg::Symbol(Symbol::Global(symbol.symbol()?.to_owned()))
            }
            _ => return Err(malformed(instr)),
        };
        let named =
            instr.uses().iter().filter_map(|it| Some((Physical::named(it.physical()?)?, it.is_output())));
        let (mut op, mut passing) = (self.function.op(instr.opcode, &[], [callee]), Passing::default());
        for (register, is_result) in named {
            passing.has_vectors |= register.file == File::Vector;
            if is_result {
                passing.results.extend(Var::of(register));
                op.result.extend(self.function.fresh_operand(register.file, register.is_pair));
            }
        }
        for (register, value) in self.outgoing.drain(..) {
            passing.arguments.push(register);
            op.inputs.push(Arg::one(value));
        }
        self.returned = Some(passing.results.iter().copied().zip(op.result.iter().copied()).collect());
        let op = VirtualInstr { place: Some(MemoryAccess::ANY), passing: Some(Box::new(passing)), ..op };
        self.function.blocks[block].groups.push(op.into());
        Ok(())
    }

    /// Turns `op` into a call of its function, which touches no memory of the program's.
    pub(super) fn library_call(&self, op: VirtualInstr<'i>) -> VirtualInstr<'i> {
        let (arguments, result) = library_registers(op.form);
        let (arguments, results) =
            (arguments.into_iter().flat_map(Var::of).collect(), Var::of(result).collect());
        let callee = Arg::Symbol(Symbol::Global(format!("@{}", op.form.function())));
        let values = op.inputs.iter().flat_map(Arg::vars).copied().map(Arg::one);
        let call =
            self.function.op("J2_call", &op.result, [callee].into_iter().chain(values).collect::<Vec<_>>());
        VirtualInstr { passing: Some(Box::new(Passing { arguments, results, has_vectors: false })), ..call }
    }
}
