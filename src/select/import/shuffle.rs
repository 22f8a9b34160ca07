//! Instructions that only make, move or regroup bits.

use super::Importer;
use super::registers::{Parts, Shape};
use crate::error::{Error, Result};
use crate::machine::{Instr, Operand, float_bits};
use crate::rules::rewrite::Builder;
use crate::rules::term::{Facts, MAX_CONSTANT_WIDTH, Op, Width};
use crate::select::ssa::ValueId;

impl Importer<'_, '_> {
    /// Imports `instr` if it is a constant, or only moves bits. Returns false for any other opcode.
    pub(super) fn import_shuffle(&mut self, instr: &Instr<'_>) -> Result<bool> {
        let first = || instr.operand(0);
        let parts: Parts = match instr.opcode {
            "G_CONSTANT" | "G_FCONSTANT" => [self.constant_of(instr)?].into_iter().collect(),
            "G_IMPLICIT_DEF" => {
                let Shape { elements, bits } = self.shape(instr.def(0)?)?;
                (0..elements).map(|_| self.builder.undef(bits)).collect()
            }
            "COPY" | "G_BITCAST" | "G_CONSTANT_FOLD_BARRIER" | "G_ASSERT_ALIGN" => {
                self.parts(first()?)?.into()
            }
            "G_ASSERT_ZEXT" | "G_ASSERT_SEXT" => self.assert_extended(instr)?,
            "G_MERGE_VALUES" | "G_BUILD_VECTOR" | "G_CONCAT_VECTORS" => {
                let mut parts = Parts::new();
                for operand in instr.uses() {
                    parts.extend_from_slice(self.parts(operand)?);
                }
                parts
            }
            "G_UNMERGE_VALUES" => {
                let width = self.width(instr.def(0)?)?;
                for (index, def) in (0..).zip(instr.defs()) {
                    let parts = self.cut(first()?, width.saturating_mul(index), width)?;
                    self.define(def, &parts)?;
                }
                return Ok(true);
            }
            "G_TRUNC" => {
                let (to, from) = (self.shape(instr.def(0)?)?, self.shape(first()?)?);
                (0..to.elements)
                    .map(|index| self.slice(first()?, index.saturating_mul(from.bits), to.bits))
                    .collect::<Result<_>>()?
            }
            "G_EXTRACT" => self.cut(first()?, small(instr.operand(1)?)?, self.width(instr.def(0)?)?)?,
            "G_INSERT" => self.overwritten(first()?, instr.operand(1)?, small(instr.operand(2)?)?)?,
            "G_EXTRACT_VECTOR_ELT" => self.extract_element(first()?, instr.operand(1)?)?,
            "G_INSERT_VECTOR_ELT" => self.insert_element(first()?, instr.operand(1)?, instr.operand(2)?)?,
            "G_SHUFFLE_VECTOR" => self.shuffle(first()?, instr.operand(1)?, instr.operand(2)?)?,
            _ => return Ok(false),
        };
        self.define(instr.def(0)?, &parts).map(|()| true)
    }

    fn constant_of(&mut self, instr: &Instr<'_>) -> Result<ValueId> {
        let (width, operand) = (self.width(instr.def(0)?)?, instr.operand(0)?);
        let unreadable = || Error::unsupported(format!("cannot select the constant `{operand}`"));
        let bits = if instr.opcode == "G_FCONSTANT" {
            float_bits(operand.literal()).ok_or_else(unreadable)?
        } else {
            operand.integer()?
        };
        if width > MAX_CONSTANT_WIDTH && (bits as i128) < 0 && !operand.to_string().contains('-') {
            return Err(unreadable());
        }
        Ok(self.builder.constant(width, bits as i128))
    }

    /// Imports `G_ASSERT_ZEXT` or `G_ASSERT_SEXT`: the calling convention's promise about an argument's high bits.
    fn assert_extended(&mut self, instr: &Instr<'_>) -> Result<Parts> {
        let (parts, bits) = (Parts::from(self.parts(instr.operand(0)?)?), small(instr.operand(1)?)?);
        let block = self.builder.block();
        // A promise made in another block need not hold on every path from the definition.
        if let ([value], 1) = (&parts[..], self.shape(instr.operand(0)?)?.elements)
            && let value = &mut self.builder.function[*value]
            && value.node.op == Op::INPUT
            && value.block == Some(block)
            && (1..value.node.width).contains(&bits)
        {
            let width = value.node.width;
            value.facts.learn(&match instr.opcode {
                "G_ASSERT_ZEXT" => Facts::at_most(width, crate::rules::term::mask(bits)),
                _ => Facts { sign_bits: width - bits + 1, ..Facts::unknown(width) },
            });
        }
        Ok(parts)
    }

    fn overwritten(&mut self, whole: &Operand<'_>, piece: &Operand<'_>, offset: Width) -> Result<Parts> {
        let end = offset.saturating_add(self.width(piece)?);
        let mut parts = self.cut(whole, 0, offset)?;
        parts.extend_from_slice(self.parts(piece)?);
        parts.extend(self.cut(whole, end, self.width(whole)?.saturating_sub(end))?);
        Ok(parts)
    }

    /// The element that `index` names, if it is a constant. One out of range gives poison, so any element will do.
    fn known_index(&self, index: ValueId, shape: Shape) -> Option<u16> {
        self.builder.function[index]
            .facts
            .constant()
            .map(|index| index.min(u128::from(shape.elements) - 1) as u16)
    }

    fn is_index(&mut self, index: ValueId, wanted: u16) -> ValueId {
        let (index, wanted) = (self.resize(index, 32, Op::ZEXT), self.builder.constant(32, wanted.into()));
        self.builder.apply(Op::EQ, 1, &[index, wanted])
    }

    fn extract_element(&mut self, vector: &Operand<'_>, index: &Operand<'_>) -> Result<Parts> {
        let (shape, index) = (self.shape(vector)?, self.value(index)?);
        if let Some(index) = self.known_index(index, shape) {
            return self.cut(vector, index * shape.bits, shape.bits);
        }
        let word = self.builder.tables.layout.word;
        let is_narrow =
            self.span.is_none() && (8..word).contains(&shape.bits) && shape.bits.is_power_of_two();
        if !is_narrow && shape.elements <= 4 {
            // An insertion at the same index shares these comparisons.
            let mut chosen = self.element(vector, 0)?;
            for position in 1..shape.elements {
                let args = [self.is_index(index, position), self.element(vector, position)?, chosen];
                chosen = self.builder.apply(Op::SELECT, shape.bits, &args);
            }
            return Ok([chosen].into_iter().collect());
        }
        // Narrow elements are shifted out of two words. Each higher bit of the index halves what is left.
        let stride =
            if is_narrow { shape.width().next_power_of_two().clamp(word, 2 * word) } else { shape.bits };
        let (index, mut bit) = (self.resize(index, 32, Op::ZEXT), (stride / shape.bits).ilog2() as Width);
        let mut left = Parts::new();
        for start in (0..shape.width()).step_by(stride.into()) {
            let piece = self.slice(vector, start, stride.min(shape.width() - start))?;
            left.push(self.resize(piece, stride, Op::ANYEXT));
        }
        while left.len() > 1 {
            let is_odd = self.extract(index, bit, 1);
            let choose = |two: &[ValueId]| match *two {
                [even, odd] => self.builder.apply(Op::SELECT, stride, &[is_odd, odd, even]),
                _ => two[0],
            };
            (left, bit) = (left.chunks(2).map(choose).collect(), bit + 1);
        }
        if is_narrow {
            let scale = self.builder.constant(32, shape.bits.ilog2().into());
            let offset = self.builder.apply(Op::SHL, 32, &[index, scale]);
            let moved = self.builder.apply(Op::LSHR, stride, &[left[0], offset]);
            left[0] = self.extract(moved, 0, shape.bits);
        }
        Ok(left)
    }

    fn insert_element(
        &mut self,
        vector: &Operand<'_>,
        element: &Operand<'_>,
        index: &Operand<'_>,
    ) -> Result<Parts> {
        let (shape, index) = (self.shape(vector)?, self.value(index)?);
        if let Some(index) = self.known_index(index, shape) {
            return self.overwritten(vector, element, index * shape.bits);
        }
        let new = self.slice(element, 0, shape.bits)?;
        let chosen = |position| {
            let args = [self.is_index(index, position), new, self.element(vector, position)?];
            Ok(self.builder.apply(Op::SELECT, shape.bits, &args))
        };
        (0..shape.elements).map(chosen).collect()
    }

    fn shuffle(&mut self, first: &Operand<'_>, second: &Operand<'_>, mask: &Operand<'_>) -> Result<Parts> {
        let malformed =
            || Error::invalid(format!("expected a mask such as `shufflemask(0, undef)`, found `{mask}`"));
        let Shape { elements, bits } = self.shape(first)?;
        let index = |written: &str| match written.trim() {
            "undef" => Ok(None),
            number => number.parse::<u16>().map(Some).map_err(|_| malformed()),
        };
        let indices = mask.argument_of("shufflemask").ok_or_else(malformed)?.split(',').map(index);
        let (word, mut parts) = (self.builder.tables.layout.word, Parts::new());
        let per_word =
            if word.is_multiple_of(bits) && elements.is_multiple_of(word / bits) { word / bits } else { 1 };
        for group in indices.collect::<Result<Vec<_>>>()?.chunks(per_word.into()) {
            // Elements that fill a word and move together are not taken apart.
            let is_run = |first: u16| {
                first.is_multiple_of(per_word)
                    && (0..).zip(group).all(|(step, &index)| index == first.checked_add(step))
            };
            let run = if group[0].is_some_and(is_run) { group.len() } else { 1 };
            let width = run as Width * bits;
            for &index in group.iter().step_by(run) {
                match index {
                    Some(index) if index < elements => parts.extend(self.cut(first, index * bits, width)?),
                    Some(index) => {
                        parts.extend(self.cut(second, (index - elements).saturating_mul(bits), width)?)
                    }
                    None => parts.push(self.builder.undef(bits)),
                }
            }
        }
        Ok(parts)
    }
}

/// An immediate that counts bits.
fn small(operand: &Operand<'_>) -> Result<Width> {
    operand.integer()?.try_into().map_err(|_| Error::invalid(format!("`{operand}` is out of range")))
}
