//! Calls, tail calls and inline assembly: instructions that arrive chosen, with operands of their own.

use super::AmdgpuLowering;
use super::operands::physical;
use crate::arch::amdgpu::register_class::RegisterClass;
use crate::error::{Error, Result};
use crate::machine::{Block, Instr, Operand, OwnedInstr, OwnedOperand, RegisterFlags};
use crate::rules::lang::LocationId;
use crate::rules::term::{Graph, Op, Width};
use crate::select::import::Importer;
use crate::select::ssa::{Behaviour, Fixed, ValueId, held_in};

impl AmdgpuLowering<'_, '_> {
    /// Imports `instr` if it is part of a call, or inline assembly. Returns false for anything else.
    pub(super) fn import_call(&mut self, importer: &mut Importer<'_, '_>, instr: &Instr<'_>) -> Result<bool> {
        match instr.opcode {
            "ADJCALLSTACKUP" => self.outgoing = Some(vec![instr.owned()]),
            "G_SI_CALL" => self.call(importer, instr)?,
            // A call has ended its own sequence; a tail call comes after its end.
            "ADJCALLSTACKDOWN" => {
                if let Some(mut sequence) = self.outgoing.take() {
                    sequence.push(instr.owned());
                    importer.builder.push_effect(sequence);
                }
            }
            "INLINEASM" => self.inline_assembly(importer, instr)?,
            "G_AMDGPU_WHOLE_WAVE_FUNC_RETURN" | "SI_TCRETURN_GFX_WholeWave" => {
                let active = held_in(importer.value(instr.operand(0)?)?, self.lane_mask);
                let mut instrs = Vec::new();
                let rest =
                    instr.uses()[1..].iter().map(|operand| self.passed(importer, &mut instrs, operand));
                let exit = OwnedInstr::new(instr.opcode.replace("G_AMDGPU", "SI")).with(active);
                let exit = exit.with_all(rest.collect::<Result<Vec<_>>>()?);
                instrs.push(exit);
                importer.push_exit(Fixed::new(instrs));
            }
            opcode if opcode.starts_with("SI_TCRETURN") || opcode.starts_with("SI_CS_CHAIN_TC") => {
                let mut instrs = Vec::new();
                let operands = instr.uses().iter().map(|operand| self.passed(importer, &mut instrs, operand));
                let jump = OwnedInstr::new(opcode.to_owned()).with_all(operands.collect::<Result<Vec<_>>>()?);
                instrs.push(jump);
                importer.push_exit(Fixed::new(instrs));
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn call(&mut self, importer: &mut Importer<'_, '_>, instr: &Instr<'_>) -> Result<()> {
        let block = &importer.body.blocks[importer.builder.block()];
        let end =
            block.instrs.iter().find(|other| other.line > instr.line && other.opcode == "ADJCALLSTACKDOWN");
        let (Some(mut sequence), Some(end)) = (self.outgoing.take(), end) else {
            return Err(Error::invalid("a call must stand between ADJCALLSTACKUP and ADJCALLSTACKDOWN"));
        };
        let callee = importer.slice(instr.operand(0)?, 0, 64)?;
        let call = OwnedInstr::new("SI_CALL").defining(instr.def(0)?).with(held_in(callee, self.sgpr));
        sequence.push(call.with_all(&instr.uses()[1..]));
        let mut results = Vec::new();
        for register in written_registers(instr) {
            let width = self.physical(register)?.1;
            let temporary = self.temporary_in("returned", self.vgpr, width)?;
            results.push((register, width, temporary.as_use()));
            sequence.push(OwnedInstr::copy_of(physical(register.to_owned())).defining(temporary));
        }
        sequence.push(end.owned());
        importer.builder.push_effect(sequence);
        self.has_calls = true;
        self.written.clear();
        for (register, width, temporary) in results {
            let value = self.adopt(importer, temporary, width, self.vgpr);
            self.written.push((register.to_owned(), value));
        }
        Ok(())
    }

    fn inline_assembly(&mut self, importer: &mut Importer<'_, '_>, instr: &Instr<'_>) -> Result<()> {
        let (mut instrs, mut operands, mut results) = (Vec::new(), Vec::new(), Vec::new());
        for operand in instr.uses() {
            if operand.register().is_some() && operand.is_output() {
                let (class, location, width) = self.class_of(importer, operand)?;
                let temporary = self.temporary("output", class);
                results.push((operand, temporary.as_use(), width, location));
                operands.push(temporary.with_flags(operand.flags));
            } else {
                operands.push(self.passed(importer, &mut instrs, operand)?);
            }
        }
        instrs.push(OwnedInstr::new("INLINEASM").with_all(operands));
        importer.builder.push_effect(instrs);
        self.written.clear();
        // The others are clobbers.
        let block = &importer.body.blocks[importer.builder.block()];
        for register in written_registers(instr).filter(|&register| is_copied_later(block, instr, register)) {
            let (location, width) = self.physical(register)?;
            let value = self.adopt(importer, physical(register.to_owned()), width, location);
            self.written.push((register.to_owned(), value));
        }
        for (operand, temporary, width, location) in results {
            let value = self.adopt(importer, temporary, width, location);
            importer.define(operand, &[value])?;
        }
        Ok(())
    }

    /// Makes a value of what an earlier instruction left in `register`.
    pub(super) fn adopt(
        &self,
        importer: &mut Importer<'_, '_>,
        register: OwnedOperand,
        width: Width,
        location: LocationId,
    ) -> ValueId {
        let behaviour = Behaviour::pure_and_uniform_if(location == self.sgpr);
        importer.builder.define_fixed([OwnedInstr::copy_of(register)], width, location, behaviour)
    }

    /// The operand to pass for `operand`. A virtual register is first copied into the class that the input gives it.
    fn passed(
        &mut self,
        importer: &mut Importer<'_, '_>,
        copies: &mut Vec<OwnedInstr>,
        operand: &Operand<'_>,
    ) -> Result<OwnedOperand> {
        if operand.register().is_none() {
            return Ok(operand.owned());
        }
        let (class, location, width) = self.class_of(importer, operand)?;
        let value = importer.value(operand)?;
        let value = importer.resize(value, width, Op::ANYEXT);
        let value = match location {
            _ if location == self.sgpr => self.first_lane(importer, value)?,
            _ if location == self.vgpr => self.in_vgprs(importer, value)?,
            _ => value,
        };
        let temporary = self.temporary("input", class);
        copies.push(OwnedInstr::copy_of(held_in(value, location)).defining(&temporary));
        Ok(OwnedOperand { tied_to: operand.tied_to, ..temporary.as_use() })
    }

    /// The class that the input gives a virtual register, with its location and width.
    fn class_of(
        &self,
        importer: &mut Importer<'_, '_>,
        operand: &Operand<'_>,
    ) -> Result<(String, LocationId, Width)> {
        let mut defs = self
            .source
            .body
            .instrs()
            .flat_map(Instr::defs)
            .filter(|def| def.register() == operand.register());
        let inline = defs.find_map(|def| def.class).or(operand.class);
        let Some(class) = inline.or_else(|| self.source.listed_class(operand)).filter(|&class| class != "_")
        else {
            let value = importer.value(operand)?;
            let width = importer.builder.facts(value).width.next_multiple_of(32);
            return Ok((self.class(self.vgpr, width)?.to_owned(), self.vgpr, width));
        };
        let held = RegisterClass::named(class).and_then(|RegisterClass { is_vector, width }| {
            let location = match (is_vector, width) {
                (false, _) => self.sgpr,
                (true, 16) => self.tables.location_named("h")?,
                (true, _) => self.vgpr,
            };
            self.class(location, width).ok().map(|_| (class.to_owned(), location, width))
        });
        held.ok_or_else(|| Error::unsupported(format!("cannot select an operand of the class {class}")))
    }
}

fn written_registers<'a>(instr: &Instr<'a>) -> impl Iterator<Item = &'a str> {
    instr
        .uses()
        .iter()
        .filter(|operand| operand.flags.has_any(RegisterFlags::IMPLICIT_DEF))
        .filter_map(Operand::physical)
}

fn is_copied_later(block: &Block<'_>, instr: &Instr<'_>, register: &str) -> bool {
    let mut later = block.instrs.iter().filter(|other| other.line > instr.line && other.opcode == "COPY");
    later.any(|copy| copy.uses().first().is_some_and(|from| from.physical() == Some(register)))
}
