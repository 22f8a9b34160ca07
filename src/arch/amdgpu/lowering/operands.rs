//! Brings the operands of fixed instructions into shape: whole words, tuples of registers, and scalars.

use crate::select::ssa::ValueId;
use std::borrow::Cow;
use std::ops::Range;

use super::AmdgpuLowering;
use crate::error::{Error, Result};
use crate::machine::{Instr, OwnedInstr, OwnedOperand};
use crate::rules::lang::LocationId;
use crate::rules::term::{Graph, Op, Width};
use crate::select::import::Importer;
use crate::select::ssa::{Behaviour, held_in};

/// The tuples that tiles can join and copy. Any other is put together here, from words.
const TILED_WIDTHS: [Width; 6] = [32, 64, 96, 128, 256, 512];

pub fn physical(register: impl Into<Cow<'static, str>>) -> OwnedOperand {
    OwnedOperand::physical_register(register)
}

/// The name of the subregister that has these words of a tuple, such as `sub2_sub3`.
pub fn subregister(words: Range<usize>) -> String {
    Vec::from_iter(words.map(|word| format!("sub{word}"))).join("_")
}

/// Joins `parts` of `words` each.
pub fn reg_sequence(parts: impl IntoIterator<Item = OwnedOperand>, words: usize) -> OwnedInstr {
    let indices =
        (0..).step_by(words).map(|first| OwnedOperand::subregister_index(subregister(first..first + words)));
    OwnedInstr::new("REG_SEQUENCE").with_all(parts.into_iter().zip(indices).flat_map(<[_; 2]>::from))
}

impl AmdgpuLowering<'_, '_> {
    /// A new virtual register, for one fixed instruction to pass a value to the next. This mention defines it.
    pub(super) fn temporary(&mut self, purpose: &str, class: impl Into<String>) -> OwnedOperand {
        self.temporaries += 1;
        OwnedOperand::named(format!("{purpose}_{}", self.temporaries)).with_class(class.into())
    }

    /// [`Self::temporary`], in the class that `location` has for `width`.
    pub(super) fn temporary_in(
        &mut self,
        purpose: &str,
        location: LocationId,
        width: Width,
    ) -> Result<OwnedOperand> {
        let class = self.class(location, width)?.to_owned();
        Ok(self.temporary(purpose, class))
    }

    pub(super) fn class(&self, location: LocationId, width: Width) -> Result<&str> {
        self.tables[location]
            .class(width)
            .ok_or_else(|| Error::unsupported(format!("cannot select a register of {width} bits")))
    }

    /// `value` in words, the last of them padded. A boolean becomes 0 or 1.
    pub(super) fn words(importer: &mut Importer<'_, '_>, value: ValueId) -> Vec<ValueId> {
        let width = importer.builder.facts(value).width;
        let word = |start: Width| {
            let part = importer.extract(value, start, 32.min(width - start));
            importer.resize(part, 32, if width == 1 { Op::ZEXT } else { Op::ANYEXT })
        };
        (0..width).step_by(32).map(word).collect()
    }

    /// `words` as one value that can be had in VGPRs.
    pub(super) fn tuple(&self, importer: &mut Importer<'_, '_>, words: &[ValueId]) -> Result<ValueId> {
        self.tuple_in(importer, words, self.vgpr)
    }

    fn tuple_in(
        &self,
        importer: &mut Importer<'_, '_>,
        words: &[ValueId],
        location: LocationId,
    ) -> Result<ValueId> {
        let width = 32 * words.len().min(64) as Width;
        if TILED_WIDTHS.contains(&width) {
            return Ok(importer.join(words));
        }
        self.class(location, width)?;
        let parts = words.iter().map(|&word| held_in(word, location));
        Ok(importer.builder.define_fixed([reg_sequence(parts, 1)], width, location, Behaviour::PURE))
    }

    /// `value`, padded to whole VGPRs.
    pub(super) fn in_vgprs(&self, importer: &mut Importer<'_, '_>, value: ValueId) -> Result<ValueId> {
        self.in_tuple(importer, value, self.vgpr)
    }

    /// `value`, padded to whole registers of `location`.
    pub(super) fn in_tuple(
        &self,
        importer: &mut Importer<'_, '_>,
        value: ValueId,
        location: LocationId,
    ) -> Result<ValueId> {
        if TILED_WIDTHS.contains(&importer.builder.facts(value).width) {
            return Ok(value);
        }
        let words = Self::words(importer, value);
        self.tuple_in(importer, &words, location)
    }

    /// What the first active lane has, in whole words: for an operand that the program promises is uniform.
    pub(super) fn first_lane(&self, importer: &mut Importer<'_, '_>, value: ValueId) -> Result<ValueId> {
        let facts = *importer.builder.facts(value);
        if facts.constant().is_some() && TILED_WIDTHS.contains(&facts.width) {
            return Ok(value);
        }
        let read = self.operator("amdgcn.readfirstlane")?;
        // Even a value that is uniform so far may turn out to come from a loop that lanes left one by one.
        let words = Self::words(importer, value).into_iter();
        let words: Vec<ValueId> = words.map(|word| importer.builder.apply(read, 32, &[word])).collect();
        self.tuple_in(importer, &words, self.sgpr)
    }

    pub(super) fn operator(&self, name: &str) -> Result<Op> {
        self.tables.operators.named(name).ok_or_else(|| Error::invalid(format!("the target has no `{name}`")))
    }

    /// Defines result `index` of `instr` as the first `available` bits of `value`, and nothing beyond them.
    pub(super) fn define_from(
        importer: &mut Importer<'_, '_>,
        instr: &Instr<'_>,
        index: usize,
        value: ValueId,
        available: Width,
    ) -> Result<()> {
        let def = instr.def(index)?;
        let width = importer.width(def)?;
        let mut parts = vec![importer.extract(value, 0, width.min(available))];
        parts.extend((width > available).then(|| importer.builder.undef(width - available)));
        importer.define(def, &parts)
    }
}
