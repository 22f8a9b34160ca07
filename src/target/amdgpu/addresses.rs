//! Addresses of globals and stack objects, and casts between address spaces.

use super::Function;
use crate::error::{Error, Result};
use crate::import::{Importer, cannot_select};
use crate::mir::Instr;
use crate::rewrite::Builder;
use crate::term::{Facts, Flags, Id, Node, Op};

const FLAT: u8 = 0;
const GLOBAL: u8 = 1;
const LOCAL: u8 = 3;
const CONSTANT: u8 = 4;
const PRIVATE: u8 = 5;

/// A wave's scratch memory is smaller than this on every processor.
const MAX_FRAME_ADDRESS: u128 = (1 << 24) - 1;

impl Function<'_, '_> {
    /// Says whether `instr` was one of these.
    pub(super) fn import_address(
        &mut self,
        importer: &mut Importer<'_, '_>,
        instr: &Instr<'_>,
    ) -> Result<bool> {
        let value = match instr.name() {
            "G_GLOBAL_VALUE" => self.global_address(importer, instr)?,
            "G_FRAME_INDEX" => {
                let object = importer.builder.symbol(instr.operand(0)?.text);
                let address = importer.builder.apply(Op::FRAME, 32, &[object]);
                importer.builder.function[address].facts.learn(&Facts::at_most(32, MAX_FRAME_ADDRESS));
                address
            }
            "G_ADDRSPACE_CAST" => self.cast(importer, instr)?,
            name @ ("llvm.amdgcn.is.shared" | "llvm.amdgcn.is.private") => {
                let aperture =
                    self.aperture(importer, if name.ends_with("shared") { LOCAL } else { PRIVATE })?;
                let high = importer.slice(instr.operand(1)?, 32, 32)?;
                importer.builder.apply(Op::EQ, 1, &[high, aperture])
            }
            _ => return Ok(false),
        };
        importer.define(instr.def(0)?, &[value]).map(|()| true)
    }

    fn global_address(&self, importer: &mut Importer<'_, '_>, instr: &Instr<'_>) -> Result<Id> {
        let (name, module) = (instr.operand(0)?.text, self.source.module);
        let definition = module.global(name).unwrap_or("");
        let is_local =
            |word: &str| matches!(word, "internal" | "private" | "dso_local" | "hidden" | "protected");
        match importer.address_space(instr.def(0)?)? {
            LOCAL => match module.attached_integers(definition, "absolute_symbol").as_deref() {
                Some(&[address, end]) if end == address.wrapping_add(1) => {
                    Ok(importer.builder.constant(32, address as i128))
                }
                _ => Err(cannot_select(
                    &format!("G_GLOBAL_VALUE of {name}, an LDS variable with no fixed address,"),
                    self.tables,
                )),
            },
            GLOBAL | CONSTANT if self.is_hsa() && definition.split(' ').take(4).any(is_local) => {
                let symbol = importer.builder.symbol(name);
                Ok(importer.builder.apply(Op::ADDRESS, 64, &[symbol]))
            }
            _ => Err(cannot_select(
                &format!("G_GLOBAL_VALUE of {name}, which is not relative to the code,"),
                self.tables,
            )),
        }
    }

    fn cast(&mut self, importer: &mut Importer<'_, '_>, instr: &Instr<'_>) -> Result<Id> {
        let pointer = importer.value(instr.operand(0)?)?;
        let (name, width, args) =
            match (importer.address_space(instr.operand(0)?)?, importer.address_space(instr.def(0)?)?) {
                (FLAT | GLOBAL | CONSTANT, FLAT | GLOBAL | CONSTANT) => return Ok(pointer),
                (FLAT, LOCAL | PRIVATE) => ("amdgcn.flat-to-segment", 32, vec![pointer]),
                (from @ (LOCAL | PRIVATE), FLAT) => {
                    ("amdgcn.segment-to-flat", 64, vec![pointer, self.aperture(importer, from)?])
                }
                (from, to) => {
                    return Err(cannot_select(
                        &format!("G_ADDRSPACE_CAST from p{from} to p{to}"),
                        self.tables,
                    ));
                }
            };
        let op = self
            .tables
            .operators
            .named(name)
            .ok_or_else(|| Error::invalid(format!("the target has no `{name}`")))?;
        importer.checked(instr, Node::new(op, width, &args), Flags::NONE)
    }

    /// The high word of the flat addresses that reach `space`.
    fn aperture(&mut self, importer: &mut Importer<'_, '_>, space: u8) -> Result<Id> {
        let base =
            self.preloaded(importer, if space == LOCAL { "$src_shared_base" } else { "$src_private_base" })?;
        Ok(importer.extract(base, 32, 32))
    }
}
