//! Values that arrive or leave in physical registers.

use super::AmdgpuLowering;
use super::addresses::{LOCAL, PRIVATE};
use super::operands::physical;
use crate::error::{Error, Result};
use crate::machine::{Instr, Operand, OwnedInstr, OwnedOperand};
use crate::rules::lang::LocationId;
use crate::rules::rewrite::Builder;
use crate::rules::term::{Op, Width};
use crate::select::import::Importer;
use crate::select::ssa::{self, Behaviour, BlockId, Fixed, ValueId, held_in};

impl AmdgpuLowering<'_, '_> {
    /// Imports `instr` if it reads or writes a physical register. Returns false for anything else.
    pub(super) fn import_register(
        &mut self,
        importer: &mut Importer<'_, '_>,
        instr: &Instr<'_>,
    ) -> Result<bool> {
        match instr.opcode {
            "COPY" => match (instr.def(0)?.physical(), instr.operand(0)?.physical()) {
                (Some(to), _) => self.write(importer, to, instr.operand(0)?)?,
                (_, Some(from)) => self.read(importer, from, instr.def(0)?)?,
                _ => return Ok(false),
            },
            "G_READ_REGISTER" => self.read(importer, &self.named_register(instr)?, instr.def(0)?)?,
            "G_WRITE_REGISTER" => self.write(importer, &self.named_register(instr)?, instr.operand(1)?)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn named_register(&self, instr: &Instr<'_>) -> Result<String> {
        let name = self
            .source
            .module
            .metadata_string(instr.operand(0)?.literal())
            .ok_or_else(|| self.lacks(instr))?;
        Ok(format!("${}", name.replace("flat_scratch", "flat_scr")))
    }

    fn write(&mut self, importer: &mut Importer<'_, '_>, register: &str, from: &Operand<'_>) -> Result<()> {
        let (location, width) = self.physical(register)?;
        if register.starts_with("$exec") {
            return Err(
                Error::unsupported("cannot select a write of EXEC").help("leave EXEC to control flow")
            );
        }
        let mut value = importer.value(from)?;
        value = importer.resize(value, width, Op::ANYEXT);
        value = if location == self.sgpr {
            self.first_lane(importer, value)?
        } else {
            self.in_vgprs(importer, value)?
        };
        let copy = OwnedInstr::copy_of(held_in(value, location)).defining(physical(register.to_owned()));
        match &mut self.outgoing {
            Some(call) => call.push(copy),
            None => importer.builder.push_effect([copy]),
        }
        Ok(())
    }

    fn read(&mut self, importer: &mut Importer<'_, '_>, register: &str, to: &Operand<'_>) -> Result<()> {
        let (location, width) = self.physical(register)?;
        let is_argument = ["$sgpr", "$vgpr"].iter().any(|bank| register.starts_with(bank))
            && self
                .info
                .value("scratchRSrcReg")
                .is_none_or(|own| own != register || !self.tables.has_feature("buffer-scratch"))
            && self.info.value("stackPtrOffsetReg") != Some(register);
        let block = importer.builder.block();
        let mut value = match self.written.iter().find(|(name, _)| name == register) {
            Some(&(_, value)) if importer.builder.function[value].block == Some(block) => value,
            _ if matches!(register, "$src_shared_base" | "$src_private_base") => {
                let halves = [
                    importer.builder.constant(32, 0),
                    self.aperture(importer, if register.contains("shared") { LOCAL } else { PRIVATE })?,
                ];
                importer.join(&halves)
            }
            // With 32 lanes the high half is seldom used, and read apart it then costs nothing.
            _ if register == "$exec" && self.tables.layout.lanes == 32 => {
                let halves = ["$exec_lo", "$exec_hi"]
                    .map(|half| self.adopt(importer, physical(half.to_owned()), 32, location));
                importer.join(&halves)
            }
            _ if !is_argument => self.adopt(importer, physical(register.to_owned()), width, location),
            _ if block == BlockId(0) && !self.has_calls => self.preloaded(importer, register)?,
            _ => {
                return Err(Error::unsupported(format!(
                    "cannot select a read of {register} after the entry block"
                )));
            }
        };
        if importer.has_type(to) {
            value = importer.resize(value, importer.width(to)?, Op::ANYEXT);
        }
        importer.define(to, &[value])
    }

    pub(super) fn physical(&self, register: &str) -> Result<(LocationId, Width)> {
        let name = register.trim_start_matches('$');
        let is_of = |bank: &str| {
            name.split('_')
                .all(|part| part.strip_prefix(bank).is_some_and(|number| number.parse::<u16>().is_ok()))
        };
        let tuple = 32 * name.split('_').count().min(64) as Width;
        let (location, width) = match name {
            "m0" | "exec_lo" | "exec_hi" | "vcc_lo" | "vcc_hi" | "flat_scr_lo" | "flat_scr_hi" | "sp_reg" => {
                (self.sgpr, 32)
            }
            "exec" | "vcc" | "flat_scr" | "src_shared_base" | "src_private_base" => (self.sgpr, 64),
            "private_rsrc_reg" => (self.sgpr, 128),
            _ if is_of("sgpr") || is_of("ttmp") => (self.sgpr, tuple),
            _ if is_of("vgpr") || is_of("agpr") => (self.vgpr, tuple),
            _ => (self.sgpr, 0),
        };
        let refusal = |_| Error::unsupported(format!("cannot select a COPY of the register {register}"));
        self.class(location, width).map(|_| (location, width)).map_err(refusal)
    }

    /// What the input expects in `register` when the function starts.
    pub(super) fn preloaded(&mut self, importer: &mut Importer<'_, '_>, register: &str) -> Result<ValueId> {
        self.live_in(importer, &self.after_preload(register))
    }

    /// What `register` holds when the selected function starts.
    pub(super) fn live_in(&mut self, importer: &mut Importer<'_, '_>, register: &str) -> Result<ValueId> {
        let (location, width) = self.physical(register)?;
        Ok(self.read_on_entry(
            importer,
            register,
            vec![OwnedInstr::copy_of(physical(register.to_owned()))],
            width,
            location,
        ))
    }

    /// The value that `instrs` make of `register` when the function starts. Later calls give the same value.
    pub(super) fn read_on_entry(
        &mut self,
        importer: &mut Importer<'_, '_>,
        register: &str,
        instrs: Vec<OwnedInstr>,
        width: Width,
        location: LocationId,
    ) -> ValueId {
        if let Some(&(_, value)) = self.live_ins.iter().find(|(name, _)| name == register) {
            return value;
        }
        let value = importer.builder.opaque(width, BlockId(0), 0);
        let function = &mut importer.builder.function;
        function[value].facts.uniform = location == self.sgpr;
        let copy =
            Fixed { behaviour: Behaviour::pure_and_uniform_if(location == self.sgpr), ..Fixed::new(instrs) };
        // Registers are copied last to first. The low ones are then still taken, so llc cannot move a later argument
        // into one for the return, and push out what is there.
        let entry = &mut function.blocks[0].entry;
        entry.insert(
            if register.starts_with('$') { 0 } else { entry.len() },
            copy.defining(value, location).into(),
        );
        self.live_ins.push((register.to_owned(), value));
        value
    }

    /// The buffer instructions for scratch memory read `%scratch`. In a kernel, llc has yet to choose its SGPRs.
    pub(super) fn name_scratch_resource(&self, function: &mut ssa::Function<'_>) {
        if self.tables.has_feature("buffer-scratch") && self.has_scratch_pointers() {
            let register = self.info.value("scratchRSrcReg").unwrap_or("$private_rsrc_reg");
            let copy = OwnedInstr::copy_of(physical(register.to_owned()));
            let copy = copy.defining(OwnedOperand::named("scratch").with_class("sgpr_128"));
            function.blocks[0].entry.push(Fixed::new([copy]).into());
        }
    }

    pub(super) fn has_scratch_pointers(&self) -> bool {
        self.source.body.register_types.iter().flatten().any(|ty| ty.address_space() == Some(PRIVATE))
    }
}
