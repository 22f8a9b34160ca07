//! Decodes constants, and the instructions that only move elements about.

use super::code::{Step, TempId};
use super::decode::{Decoded, Decoder, immediate, malformed, operand};
use crate::machine::{Instr, Operand, float_bits};
use crate::rules::term::{Graph, Op, Width};

impl<'a> Decoder<'_, 'a> {
    /// Decodes `instr` if it is a constant, a move or a no-op. Returns false for any other opcode.
    pub(super) fn moves(&mut self, instr: &Instr<'a>) -> Decoded<bool> {
        let is_virtual = |operand: &Operand<'_>| operand.register().is_some();
        let parts = match instr.opcode {
            "DBG_VALUE" | "DBG_VALUE_LIST" | "DBG_LABEL" | "G_PREFETCH" | "G_DEBUGTRAP" | "FAKE_USE" => {
                return Ok(true);
            }
            _ if matches!(instr.name(), "llvm.donothing" | "llvm.sideeffect") => return Ok(true),
            "G_TRAP" | "G_UBSANTRAP" => {
                self.temps.push(Step::Unreachable);
                return Ok(true);
            }
            "G_CONSTANT" => return self.define_number(instr, immediate(instr, 0)?).map(|()| true),
            "G_FCONSTANT" => {
                let text = operand(instr, 0)?.literal();
                // LLVM writes the low half of an fp128 first.
                let quad = text.strip_prefix("fp128 0xL").and_then(|hex| u128::from_str_radix(hex, 16).ok());
                let bits = quad.map(|bits| bits.rotate_left(64)).or_else(|| float_bits(text));
                let bits = bits.ok_or_else(|| malformed(instr))?;
                return self.define_number(instr, bits).map(|()| true);
            }
            "G_IMPLICIT_DEF" => {
                let (count, width) = self.shape(instr, 0)?;
                let is_poison = instr.uses().first().is_some_and(|word| word.literal() == "poison");
                vec![self.unspecified(width, is_poison); count]
            }
            "COPY"
            | "G_BITCAST"
            | "G_MERGE_VALUES"
            | "G_BUILD_VECTOR"
            | "G_CONCAT_VECTORS"
            | "G_CONSTANT_FOLD_BARRIER" => {
                let sources = instr.uses().iter().filter(|operand| is_virtual(operand));
                sources.map(|source| self.elements_of(source)).collect::<Decoded<Vec<_>>>()?.concat()
            }
            "G_EXTRACT" => {
                let (count, width) = self.shape(instr, 0)?;
                let start = immediate(instr, 1)?;
                self.bits(instr, 0, start..start.saturating_add(count as u128 * u128::from(width)))?
            }
            "G_INSERT" => {
                let (piece, start) = (self.elements(instr, 1)?, immediate(instr, 2)?);
                let width: u128 = piece.iter().map(|&part| u128::from(self.temps.width(part))).sum();
                [
                    self.bits(instr, 0, 0..start)?,
                    piece,
                    self.bits(instr, 0, start.saturating_add(width)..u128::MAX)?,
                ]
                .concat()
            }
            "G_BUILD_VECTOR_TRUNC" => {
                let width = self.shape(instr, 0)?.1;
                let cut = |index| self.scalar(instr, index).map(|whole| self.temps.extract(whole, 0, width));
                (0..instr.uses().len()).map(cut).collect::<Decoded<_>>()?
            }
            "G_UNMERGE_VALUES" => {
                let ((count, width), whole) = (self.shape(instr, 0)?, self.elements(instr, 0)?);
                let parts = self.temps.regroup(&whole, count * instr.defs().len(), width);
                let mut results = parts.chunks(count).enumerate();
                return results
                    .try_for_each(|(result, parts)| self.define(instr, result, parts))
                    .map(|()| true);
            }
            "G_SHUFFLE_VECTOR" => {
                let both = [self.elements(instr, 0)?, self.elements(instr, 1)?].concat();
                let picks = operand(instr, 2)?.argument_of("shufflemask").ok_or_else(|| malformed(instr))?;
                let unpicked = self.unspecified(self.temps.width(both[0]), picks.contains("poison"));
                let pick = |index: &str| both.get(index.trim().parse::<usize>().ok()?).copied();
                picks.split(',').map(|index| pick(index).unwrap_or(unpicked)).collect()
            }
            "G_EXTRACT_VECTOR_ELT" => {
                vec![self.extract_element(&self.elements(instr, 0)?, self.scalar(instr, 1)?)]
            }
            "G_INSERT_VECTOR_ELT" => {
                self.insert_element(self.elements(instr, 0)?, self.scalar(instr, 1)?, self.scalar(instr, 2)?)
            }
            _ => return Ok(false),
        };
        self.define(instr, 0, &parts).map(|()| true)
    }

    /// Only a reference tells `poison` from `undef`; see `compile/reference.rs`.
    fn unspecified(&mut self, width: Width, is_poison: bool) -> TempId {
        if is_poison { self.temps.poison(width) } else { self.temps.undef(width) }
    }

    /// The parts of an operand that lie in a range of its bits.
    fn bits(
        &mut self,
        instr: &Instr<'_>,
        index: usize,
        range: std::ops::Range<u128>,
    ) -> Decoded<Vec<TempId>> {
        let (mut parts, mut start) = (Vec::new(), 0);
        for element in self.elements(instr, index)? {
            let end = start + u128::from(self.temps.width(element));
            let (from, to) = (range.start.max(start), range.end.min(end));
            parts.extend(
                (from < to)
                    .then(|| self.temps.extract(element, (from - start) as Width, (to - from) as Width)),
            );
            start = end;
        }
        Ok(parts)
    }

    /// The element that `index` names, if it is a constant and in range.
    fn fixed_index(&self, index: TempId, count: usize) -> Option<usize> {
        self.temps.facts(index).constant().filter(|&index| index < count as u128).map(|index| index as usize)
    }

    fn extract_element(&mut self, vector: &[TempId], index: TempId) -> TempId {
        if let Some(index) = self.fixed_index(index, vector.len()) {
            return vector[index];
        }
        let width = self.temps.width(vector[0]);
        let out_of_range = self.temps.poison(width);
        vector.iter().zip(0..).fold(out_of_range, |otherwise, (&element, position)| {
            let is_here = self.temps.compare(Op::EQ, index, position);
            self.temps.apply(Op::SELECT, width, &[is_here, element, otherwise])
        })
    }

    fn insert_element(&mut self, mut vector: Vec<TempId>, new: TempId, index: TempId) -> Vec<TempId> {
        if let Some(index) = self.fixed_index(index, vector.len()) {
            vector[index] = new;
            return vector;
        }
        let in_range = self.temps.compare(Op::ULT, index, vector.len() as u128);
        for (element, position) in vector.iter_mut().zip(0..) {
            let is_here = self.temps.compare(Op::EQ, index, position);
            let chosen = self.temps.apply(Op::SELECT, self.temps.width(new), &[is_here, new, *element]);
            *element = self.temps.only_if(in_range, chosen);
        }
        vector
    }
}
