//! Values that arrive or leave in physical registers.

use super::{Function, Physical, isa};
use crate::error::{Error, Result};
use crate::llvm::mir::Operand;
use crate::rules::lang::LocationId;
use crate::rules::term::{Op, Width};
use crate::select::import::Importer;
use crate::select::ssa::{BlockId, Fixed, Step};

impl Function<'_> {
    /// The location of the physical `register`, which passes `value`, and the bits that it has for each lane.
    fn seat(
        &self,
        importer: &Importer<'_, '_>,
        register: &Operand<'_>,
        value: &Operand<'_>,
    ) -> Result<(LocationId, Width)> {
        let physical =
            Physical::named(register.bare()).filter(|physical| physical.file != isa::File::Predicate);
        let physical = physical.ok_or_else(|| {
            let help = "the input may be for another architecture; \
                        HLX passes values in $r0 and $l0 and those after them";
            Error::unsupported(format!("cannot select a copy of {}", register.bare())).help(help)
        })?;
        let (is_vector, width) = (physical.file == isa::File::Vector, importer.width(value)?);
        let (name, held) = match (is_vector, physical.is_pair) {
            (true, false) => ("l", 16),
            (true, true) => ("ll", 32),
            (false, false) => ("r", 32),
            (false, true) => ("rr", 64),
        };
        if is_vector != importer.spans_lanes(value) || width > held || is_vector && width != held {
            return Err(Error::invalid(format!("{} cannot hold `{}`", register.bare(), value.text)));
        }
        Ok((self.location(name), held))
    }

    pub(super) fn read_argument(
        &mut self,
        importer: &mut Importer<'_, '_>,
        def: &Operand<'_>,
        register: &Operand<'_>,
    ) -> Result<()> {
        let ((location, held), entry) = (self.seat(importer, register, def)?, BlockId(0));
        if importer.builder.block() != entry {
            return Err(Error::unsupported(format!(
                "cannot select a copy of {} outside the first block",
                register.bare()
            )));
        }
        let known = self.arguments.iter().find(|(name, _)| name == register.bare()).map(|(_, value)| *value);
        let value = known.unwrap_or_else(|| {
            let value = importer.builder.opaque(held, entry, 0);
            importer.builder.function[value].facts.uniform = self.tables[location].uniform;
            let copy = Fixed {
                defs: [(value, location)].into(),
                is_pure: true,
                ..Fixed::bare(format!("COPY {}", register.bare()))
            };
            importer.builder.function.blocks[entry].entry.push(Step::Fixed(Box::new(copy)));
            self.arguments.push((register.bare().to_owned(), value));
            value
        });
        let value = importer.extract(value, 0, importer.width(def)?);
        importer.define(def, &[value])
    }

    pub(super) fn write_result(
        &self,
        importer: &mut Importer<'_, '_>,
        register: &Operand<'_>,
        source: &Operand<'_>,
    ) -> Result<()> {
        let (location, held) = self.seat(importer, register, source)?;
        let value = importer.value(source)?;
        let value = importer.resize(value, held, Op::ANYEXT);
        let copy = Fixed::reading(format!("{} = COPY ", register.bare()), value, location, "");
        importer.builder.push_step(Step::Fixed(Box::new(copy)));
        Ok(())
    }
}
