//! The ways in which LLVM's tests keep a value alive, as a return of physical registers.
//!
//! A test ends in `S_ENDPGM 0, implicit %2`, has an `S_NOP 0, implicit %2`, or just stops after `$vgpr0 = COPY %2`.

use super::{Raised, Raiser, copies, intrinsic, like, unary, vector};
use crate::arch::amdgpu::register_class::RegisterClass;
use crate::error::Result;
use crate::machine::{Instr, Operand, OperandKind, OwnedInstr, OwnedOperand, RegisterFlags};

/// Scalar tuples start at a multiple of this, which suits the vector ones too.
const TUPLE_ALIGNMENT: u32 = 4;
/// How many copies are followed back to the return address. A mistaken input may have a cycle of them.
const MAX_COPIES: usize = 8;

#[derive(Default)]
pub struct Outputs {
    /// The number of the next free SGPR and VGPR, once one has been asked for.
    free: Option<[u32; 2]>,
    /// The physical registers that the next return must read.
    waiting: Vec<String>,
}

impl<'r, 'a> Raiser<'r, 'a> {
    pub(super) fn implicit_outputs(&mut self, instr: &Instr<'a>) -> Result<Raised> {
        let (values, others): (Vec<&Operand<'_>>, Vec<_>) =
            instr.uses().iter().partition(|used| used.register().is_some());
        if values.is_empty() && (instr.opcode == "S_NOP" || self.outputs.waiting.is_empty()) {
            return Ok(None);
        }
        let mut instrs = Vec::new();
        for value in values {
            let bank = self.bank(value).unwrap_or("_");
            let is_scalar = bank.starts_with('s') && !self.is_boolean(value)
                || bank == "_" && self.is_plainly_uniform(value);
            let is_mask = bank == "vcc";
            let bits = match self.type_of(value) {
                _ if is_mask => self.tables.layout.lanes.into(),
                None => RegisterClass::named(bank).map_or(32, |class| class.width.into()),
                Some(_) => self.bits(value)?,
            };
            let register = self.free_registers(is_scalar || is_mask, bits.div_ceil(32).min(64));
            let mut source = value.as_use().owned();
            if is_mask {
                let ballot = unary("G_INTRINSIC_CONVERGENT", intrinsic("ballot")).with(source);
                source = self.define(vector(1, bits)?, ballot, &mut instrs);
            }
            instrs.push(unary("COPY", source).defining(OwnedOperand::physical_register(register.clone())));
            self.outputs.waiting.push(register);
        }
        if instr.opcode != "S_NOP" {
            let uses =
                others.into_iter().map(Operand::owned).chain(self.outputs.waiting.drain(..).map(implicit));
            instrs.push(like(instr, Vec::new(), instr.opcode, uses.collect()));
        }
        Ok(Some(instrs))
    }

    /// Older tests return by a jump to the caller's address.
    pub(super) fn old_return(&mut self, instr: &Instr<'a>) -> Result<Raised> {
        let copied = |operand: &&'r Operand<'a>| {
            self.definition(operand).filter(|copy| copy.opcode == "COPY")?.uses().first()
        };
        let (target, is_caller) =
            (instr.operand(0)?, |operand: &Operand<'_>| operand.physical() == Some("$sgpr30_sgpr31"));
        let sources =
            std::iter::successors(self.definition(target).and_then(|copy| copy.uses().first()), copied);
        let is_return = is_caller(target) || sources.take(MAX_COPIES).any(is_caller);
        Ok(is_return.then(|| vec![like(instr, Vec::new(), "SI_RETURN", copies(&instr.uses()[1..]))]))
    }

    /// For a handwritten function that just stops, a return of all the registers that its last block wrote.
    pub(super) fn missing_return(&mut self) -> Option<OwnedInstr> {
        let block = self.source.body.blocks.last()?;
        let last = block.instrs.last()?;
        let goes_on = last.opcode.starts_with("G_") && !last.opcode.starts_with("G_BR")
            || matches!(last.opcode, "COPY" | "S_NOP");
        if !goes_on || self.source.is_from_ir() || block.listed_successors().next().is_some() {
            return None;
        }
        let mut registers = std::mem::take(&mut self.outputs.waiting);
        for register in block.instrs.iter().filter_map(written_register).map(str::to_owned) {
            registers.extend((!registers.contains(&register)).then_some(register));
        }
        let is_entry =
            self.source.fields.nested("machineFunctionInfo").boolean("isEntryFunction") == Some(true);
        let mut ending =
            if is_entry { OwnedInstr::new("S_ENDPGM").with(0) } else { OwnedInstr::new("SI_RETURN") };
        ending.line = last.line;
        Some(ending.with_all(registers.into_iter().map(implicit)))
    }

    /// A tuple above all the registers that the function writes itself.
    fn free_registers(&mut self, is_scalar: bool, words: u32) -> String {
        let body = self.source.body;
        let first_free = |bank: &str| {
            let parts =
                body.instrs().filter_map(written_register).flat_map(|register| register[1..].split('_'));
            let numbers = parts.filter_map(|part| part.strip_prefix(bank)?.parse::<u8>().ok());
            numbers.max().map_or(0, |last| u32::from(last) + 1)
        };
        let free = &mut self.outputs.free.get_or_insert_with(|| ["sgpr", "vgpr"].map(first_free))
            [usize::from(!is_scalar)];
        let first = free.next_multiple_of(words.next_power_of_two().min(TUPLE_ALIGNMENT));
        *free = first + words;
        let names: Vec<_> = (first..*free)
            .map(|number| format!("{}gpr{number}", if is_scalar { 's' } else { 'v' }))
            .collect();
        format!("${}", names.join("_"))
    }

    /// Whether plain arithmetic makes `value` from constants and scalar registers alone.
    fn is_plainly_uniform(&self, value: &Operand<'a>) -> bool {
        let (mut pending, mut is_seen) = (vec![*value], vec![false; self.source.body.register_names.len()]);
        while let Some(operand) = pending.pop() {
            match (operand.kind, self.definition(&operand)) {
                (OperandKind::Physical(name), _) if !name.starts_with("$sgpr") => return false,
                (OperandKind::Virtual { index: register, .. }, Some(instr)) => {
                    let is_plain = instr.opcode == "COPY"
                        || instr.opcode.starts_with("G_")
                            && instr.opcode != "G_PHI"
                            && instr.memory.is_empty();
                    if !is_plain || instr.intrinsic().is_some() {
                        return false;
                    }
                    if !std::mem::replace(&mut is_seen[register as usize], true) {
                        pending.extend(instr.uses());
                    }
                }
                _ => {}
            }
        }
        true
    }
}

fn written_register<'a>(instr: &Instr<'a>) -> Option<&'a str> {
    instr.defs().first().filter(|_| instr.opcode == "COPY")?.physical()
}

fn implicit(register: String) -> OwnedOperand {
    OwnedOperand::physical_register(register).with_flags(RegisterFlags::IMPLICIT)
}
