//! Calls, and the values that arrive or leave in physical registers.

use super::{HlxLowering, Physical, isa};
use crate::error::{Error, Result};
use crate::machine::{Instr, Operand, OwnedInstr};
use crate::rules::lang::LocationId;
use crate::rules::term::{Op, Width};
use crate::select::import::Importer;
use crate::select::ssa::{Behaviour, BlockId, Fixed, held_in};

impl HlxLowering<'_> {
    /// The location of the physical `register`, which passes `value`, and the bits that it has for each lane.
    fn home_of(
        &self,
        importer: &Importer<'_, '_>,
        register: &Operand<'_>,
        value: &Operand<'_>,
    ) -> Result<(LocationId, Width)> {
        let physical = register
            .physical()
            .and_then(Physical::named)
            .filter(|physical| physical.file != isa::File::Predicate);
        let physical = physical.ok_or_else(|| {
            let help = "the input may be for another architecture; \
                        HLX passes values in $r0 and $l0 and those after them";
            Error::unsupported(format!("cannot select a copy of {}", register)).help(help)
        })?;
        let (is_vector, width) = (physical.file == isa::File::Vector, importer.width(value)?);
        let (name, held) = match (is_vector, physical.is_pair) {
            (true, false) => ("l", 16),
            (true, true) => ("ll", 32),
            (false, false) => ("r", 32),
            (false, true) => ("rr", 64),
        };
        if is_vector != importer.spans_lanes(value) || width > held || is_vector && width != held {
            return Err(Error::invalid(format!("{} cannot hold `{}`", register, value)));
        }
        Ok((self.location(name), held))
    }

    pub(super) fn read_argument(
        &mut self,
        importer: &mut Importer<'_, '_>,
        def: &Operand<'_>,
        register: &Operand<'_>,
    ) -> Result<()> {
        let ((location, held), entry) = (self.home_of(importer, register, def)?, BlockId(0));
        if importer.builder.block() != entry {
            return Err(Error::unsupported(format!(
                "cannot select a copy of {} outside the first block",
                register
            )));
        }
        let name = register.as_use().to_string();
        let known = self.arguments.iter().find(|(known, _)| *known == name).map(|(_, value)| *value);
        let value = known.unwrap_or_else(|| {
            let value = importer.builder.opaque(held, entry, 0);
            importer.builder.function[value].facts.uniform = self.tables[location].uniform;
            let behaviour = Behaviour::pure_and_uniform_if(self.tables[location].uniform);
            let copy = Fixed { behaviour, ..Fixed::new([OwnedInstr::copy_of(&register.as_use())]) };
            importer.builder.function.blocks[entry].entry.push(copy.defining(value, location).into());
            self.arguments.push((name, value));
            value
        });
        let value = importer.extract(value, 0, importer.width(def)?);
        importer.define(def, &[value])
    }

    pub(super) fn import_call(&mut self, importer: &mut Importer<'_, '_>, instr: &Instr<'_>) -> Result<()> {
        let (mut call, callee) = (instr.owned(), instr.operand(0)?);
        if instr.opcode == "J2_callr" {
            call.uses_mut()[0] = held_in(importer.slice(callee, 0, 32)?, self.location("r"));
        } else {
            callee.symbol()?;
        }
        if !instr.defs().is_empty() || !instr.uses()[1..].iter().all(Operand::is_physical) {
            return Err(Error::invalid("a call passes its arguments and its result in physical registers"));
        }
        importer.builder.push_effect([call]);
        self.last_call = Some(importer.builder.block());
        Ok(())
    }

    /// Reads what the last call has left in `register`.
    pub(super) fn read_result(
        &self,
        importer: &mut Importer<'_, '_>,
        def: &Operand<'_>,
        register: &Operand<'_>,
    ) -> Result<()> {
        let (location, held) = self.home_of(importer, register, def)?;
        let behaviour = Behaviour::pure_and_uniform_if(self.tables[location].uniform);
        let value = importer.builder.define_fixed(
            [OwnedInstr::copy_of(&register.as_use())],
            held,
            location,
            behaviour,
        );
        let value = importer.extract(value, 0, importer.width(def)?);
        importer.define(def, &[value])
    }

    pub(super) fn write_register(
        &self,
        importer: &mut Importer<'_, '_>,
        register: &Operand<'_>,
        source: &Operand<'_>,
    ) -> Result<()> {
        let (location, held) = self.home_of(importer, register, source)?;
        let value = importer.value(source)?;
        let value = importer.resize(value, held, Op::ANYEXT);
        let copy = OwnedInstr::copy_of(held_in(value, location)).defining(&register.as_use());
        importer.builder.push_effect([copy]);
        Ok(())
    }
}
