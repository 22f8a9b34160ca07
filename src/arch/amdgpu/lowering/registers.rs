//! Values that arrive or leave in physical registers.

use super::Function;
use super::addresses::{LOCAL, PRIVATE};
use super::draft::{Behaviour, Draft, Field};
use crate::error::{Error, Result};
use crate::llvm::mir::{Instr, Operand, OperandKind};
use crate::rules::lang::LocationId;
use crate::rules::rewrite::Builder;
use crate::rules::term::{Id, Op, Width};
use crate::select::import::Importer;
use crate::select::ssa::{self, BlockId, Fixed, Step};

impl Function<'_, '_> {
    /// Says whether `instr` was one of these.
    pub(super) fn import_register(
        &mut self,
        importer: &mut Importer<'_, '_>,
        instr: &Instr<'_>,
    ) -> Result<bool> {
        match instr.opcode {
            "COPY" => match (instr.def(0)?, instr.operand(0)?) {
                (to, from) if to.kind == OperandKind::Physical => self.write(importer, to.bare(), from)?,
                (to, from) if from.kind == OperandKind::Physical => self.read(importer, from.bare(), to)?,
                _ => return Ok(false),
            },
            "G_READ_REGISTER" => self.read(importer, &self.named_register(instr)?, instr.def(0)?)?,
            "G_WRITE_REGISTER" => self.write(importer, &self.named_register(instr)?, instr.operand(1)?)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn named_register(&self, instr: &Instr<'_>) -> Result<String> {
        let name =
            self.source.module.metadata_string(instr.operand(0)?.text).ok_or_else(|| self.lacks(instr))?;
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
        if location == self.sgpr {
            value = self.first_lane(importer, value)?;
        } else if let Field::Value(whole, _) = self.in_vgprs(importer, value)? {
            value = whole;
        }
        match &mut self.outgoing {
            Some(call) => call.arguments.push((register.to_owned(), value, location)),
            None => {
                _ = Draft::default().line(format!("{register} = COPY ")).value(value, location).push(
                    importer,
                    &[],
                    Behaviour::EFFECT,
                )
            }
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
            _ if !is_argument => self.adopt(importer, register, width, location),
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
    pub(super) fn preloaded(&mut self, importer: &mut Importer<'_, '_>, register: &str) -> Result<Id> {
        self.live_in(importer, &self.after_preload(register))
    }

    /// What `register` holds when the selected function starts.
    pub(super) fn live_in(&mut self, importer: &mut Importer<'_, '_>, register: &str) -> Result<Id> {
        let ((location, width), mut copy) = (self.physical(register)?, Draft::default());
        copy.line(format!("COPY {register}"));
        Ok(self.read_on_entry(importer, register, copy, width, location))
    }

    /// The value that `draft` makes of `register` when the function starts. Later calls give the same value.
    pub(super) fn read_on_entry(
        &mut self,
        importer: &mut Importer<'_, '_>,
        register: &str,
        mut draft: Draft,
        width: Width,
        location: LocationId,
    ) -> Id {
        if let Some(&(_, value)) = self.live_ins.iter().find(|(name, _)| name == register) {
            return value;
        }
        let value = importer.builder.opaque(width, BlockId(0), 0);
        let function = &mut importer.builder.function;
        function[value].facts.uniform = location == self.sgpr;
        let copy = Fixed { defs: [(value, location)].into(), is_pure: true, ..draft.take() };
        function.blocks[0].entry.push(Step::Fixed(Box::new(copy)));
        self.live_ins.push((register.to_owned(), value));
        value
    }

    /// The buffer instructions for scratch memory read `%scratch`. In a kernel, llc has yet to choose its SGPRs.
    pub(super) fn name_scratch_resource(&self, function: &mut ssa::Function<'_>) {
        if self.tables.has_feature("buffer-scratch") && self.has_scratch_pointers() {
            let register = self.info.value("scratchRSrcReg").unwrap_or("$private_rsrc_reg");
            let copy = Fixed::bare(format!("%scratch:sgpr_128 = COPY {register}"));
            function.blocks[0].entry.push(Step::Fixed(Box::new(copy)));
        }
    }

    pub(super) fn has_scratch_pointers(&self) -> bool {
        self.source.body.register_types.iter().flatten().any(|ty| ty.address_space() == Some(PRIVATE))
    }
}
