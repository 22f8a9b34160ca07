//! Vectors that span the lanes, for a target with the feature `vectors-span-lanes`.
//!
//! Each lane holds an equal run of the elements, so a vector imports as those few elements, and a scalar
//! as a uniform value. An instruction that would move data from one lane to another has no such form.

use super::registers::{Parts, Shape};
use super::{Importer, in_users_words};
use crate::error::{Error, Result};
use crate::machine::{Instr, Operand, Type};
use crate::rules::lang::Tables;
use crate::rules::term::{Graph, Op, Width};
use crate::select::ssa::ValueId;

/// More would need more registers than any machine has.
const MAX_BITS_IN_LANE: u32 = 256;

/// These treat every bit alike, so an element may lie across lanes.
const BITWISE: [&str; 11] = [
    "G_AND",
    "G_OR",
    "G_XOR",
    "G_SELECT",
    "G_FREEZE",
    "G_BITCAST",
    "G_LOAD",
    "G_STORE",
    "G_IMPLICIT_DEF",
    "COPY",
    "G_PHI",
];

/// The error for `what`, which needs data from another lane.
pub fn between_lanes(what: &str, tables: &Tables) -> Error {
    let (name, help) = in_users_words(what, tables);
    let message = format!(
        "cannot compile {name}: it moves data between lanes, and no instruction of {} does",
        tables.processor
    );
    help.into_iter().fold(Error::unsupported(message), Error::help)
}

impl Tables {
    /// The number of lanes, if vectors span them.
    pub fn span(&self) -> Option<u16> {
        self.has_feature("vectors-span-lanes").then_some(self.layout.lanes)
    }
}

impl Importer<'_, '_> {
    pub fn spans_lanes(&self, operand: &Operand<'_>) -> bool {
        self.span.is_some() && self.body.type_of(operand).is_some_and(|ty| ty.elements > 1)
    }

    /// Where an element is wider than a lane's share, the lane holds a word of it.
    pub(super) fn shape_in_lane(&self, ty: Type, bits: Width, lanes: u16) -> Result<Shape> {
        let (word, total) = (self.builder.tables.layout.word, u32::from(bits) * u32::from(ty.elements));
        let in_register = u32::from(word) * u32::from(lanes);
        match total / u32::from(lanes) <= MAX_BITS_IN_LANE {
            true if ty.elements.is_multiple_of(lanes) => Ok(Shape { elements: ty.elements / lanes, bits }),
            true if total.is_multiple_of(in_register) => {
                Ok(Shape { elements: (total / in_register) as u16, bits: word })
            }
            _ => Err(Error::unsupported(format!("cannot select {ty} for {}", self.builder.tables.processor))
                .help(format!("use vectors that fill its {lanes} lanes, such as <{lanes} x i{word}>"))),
        }
    }

    fn lies_across_lanes(&self, operand: &Operand<'_>) -> bool {
        let counts = self.body.type_of(operand).map(|ty| ty.elements).zip(self.span);
        counts.is_some_and(|(elements, lanes)| elements > 1 && !elements.is_multiple_of(lanes))
    }

    /// Imports `instr` if it builds a vector or takes one apart, and says whether it did.
    pub(super) fn import_across_lanes(&mut self, instr: &Instr<'_>) -> Result<bool> {
        let operands = || instr.defs().iter().chain(instr.uses());
        for vector in operands().filter(|operand| self.spans_lanes(operand)) {
            self.shape(vector)?;
        }
        if !operands().any(|operand| self.spans_lanes(operand)) {
            return Ok(false);
        }
        let is_split = operands().any(|operand| self.lies_across_lanes(operand));
        let parts = match instr.opcode {
            "G_SPLAT_VECTOR" | "G_BUILD_VECTOR" | "G_BUILD_VECTOR_TRUNC" => self.repeated(instr)?,
            "G_SELECT" if self.lies_across_lanes(instr.operand(0)?) => None,
            "G_BITCAST" => {
                let is_packed = |operand: &Operand<'_>| self.shape(operand).is_ok_and(|shape| shape.bits < 8);
                if operands().all(|operand| self.spans_lanes(operand) && !is_packed(operand)) {
                    return Ok(false);
                }
                None
            }
            opcode if is_split && !BITWISE.contains(&opcode) => None,
            "G_INSERT_VECTOR_ELT" => self.inserted(instr)?,
            "G_EXTRACT_VECTOR_ELT" => {
                self.only_element(instr.operand(0)?)?.map(|only| Parts::from(&[only][..]))
            }
            "G_SHUFFLE_VECTOR" => self.shuffled(instr)?,
            "G_CONCAT_VECTORS" | "G_UNMERGE_VALUES" | "G_MERGE_VALUES" | "G_EXTRACT" | "G_INSERT" => None,
            opcode if opcode.starts_with("G_VECREDUCE_") || opcode.ends_with("_SUBVECTOR") => None,
            _ if instr.name().starts_with("llvm.vector.") => None,
            _ if instr.defs().iter().all(|def| self.spans_lanes(def) || !self.has_type(def)) => {
                return Ok(false);
            }
            _ => None,
        };
        let help = match is_split {
            true => "each element of this type lies across lanes; widen from vectors of halfwords instead",
            false => {
                "each lane can use only its own elements and scalars; arrange the data in memory, and load it"
            }
        };
        let parts = parts.ok_or_else(|| between_lanes(instr.name(), self.builder.tables).help(help))?;
        self.define(instr.def(0)?, &parts).map(|()| true)
    }

    fn is_undef(&self, value: ValueId) -> bool {
        self.builder.function[value].node.op == Op::UNDEF
    }

    /// The elements of one lane, if `choices` repeats them for every lane. A `None` there is undefined, and matches anything.
    fn same_in_each_lane(&mut self, shape: Shape, choices: &[Option<ValueId>]) -> Option<Parts> {
        let mut run = vec![None; shape.elements.into()];
        for (position, &choice) in choices.iter().enumerate() {
            if let Some(value) = choice.filter(|&value| !self.is_undef(value))
                && *run[position % usize::from(shape.elements)].get_or_insert(value) != value
            {
                return None;
            }
        }
        Some(run.into_iter().map(|value| value.unwrap_or_else(|| self.builder.undef(shape.bits))).collect())
    }

    fn repeated(&mut self, instr: &Instr<'_>) -> Result<Option<Parts>> {
        let (def, shape) = (instr.def(0)?, self.shape(instr.def(0)?)?);
        let count = self.body.type_of(def).map_or(0, |ty| usize::from(ty.elements));
        let is_splat = instr.opcode == "G_SPLAT_VECTOR";
        if instr.uses().len() != if is_splat { 1 } else { count }
            || instr.uses().iter().any(|it| self.spans_lanes(it))
        {
            return Err(Error::invalid(format!("{} has the wrong operands for its type", instr.opcode)));
        }
        let mut choices = Vec::new();
        for operand in instr.uses() {
            let width = if self.lies_across_lanes(def) { self.width(operand)? } else { shape.bits };
            for start in (0..width).step_by(shape.bits.into()) {
                choices.push(Some(self.slice(operand, start, shape.bits)?));
            }
        }
        Ok(self.same_in_each_lane(shape, &choices.repeat(if is_splat { shape.elements.into() } else { 1 })))
    }

    /// The value of a splat: of all the defined elements of `vector`, if those are the same.
    fn only_element(&mut self, vector: &Operand<'_>) -> Result<Option<ValueId>> {
        let shape = self.shape(vector)?;
        let run = (0..shape.elements)
            .map(|index| self.element(vector, index).map(Some))
            .collect::<Result<Vec<_>>>()?;
        let only = self.same_in_each_lane(Shape { elements: 1, ..shape }, &run).map(|only| only[0]);
        Ok(only.filter(|&only| self.builder.facts(only).uniform))
    }

    /// Imports an insertion into `undef`, the first step of a splat. The undefined elements may as well be the new one.
    fn inserted(&mut self, instr: &Instr<'_>) -> Result<Option<Parts>> {
        let (vector, shape) = (instr.operand(0)?, self.shape(instr.def(0)?)?);
        let new = self.slice(instr.operand(1)?, 0, shape.bits)?;
        let old = self.only_element(vector)?.filter(|&old| old == new || self.is_undef(old));
        Ok(old.map(|_| Parts::from_elem(new, shape.elements.into())))
    }

    fn shuffled(&mut self, instr: &Instr<'_>) -> Result<Option<Parts>> {
        let (to, from) = (self.shape(instr.def(0)?)?, self.shape(instr.operand(0)?)?);
        let count =
            |operand: &Operand<'_>| self.body.type_of(operand).map_or(1, |ty| usize::from(ty.elements));
        let (results, sources) = (count(instr.def(0)?), count(instr.operand(0)?));
        let mask = instr.operand(2)?.argument_of("shufflemask").unwrap_or("");
        let picks = mask.split(',').map(|pick| match pick.trim() {
            "undef" => Some(None),
            pick => pick.parse().ok().filter(|&pick: &usize| pick < 2 * sources).map(Some),
        });
        let picks = picks
            .collect::<Option<Vec<_>>>()
            .filter(|picks| picks.len() == results && self.spans_lanes(&instr.defs()[0]));
        let picks = picks.ok_or_else(|| Error::invalid("the `shufflemask` does not suit the types"))?;
        let mut choices = Vec::new();
        for (position, pick) in picks.into_iter().enumerate() {
            let Some(pick) = pick else {
                choices.push(None);
                continue;
            };
            let (index, run) = (pick % sources, usize::from(from.elements));
            let value = self.element(instr.operand(pick / sources)?, (index % run) as u16)?;
            if index / run != position / usize::from(to.elements) && !self.builder.facts(value).uniform {
                return Ok(None);
            }
            choices.push(Some(value));
        }
        Ok(self.same_in_each_lane(to, &choices))
    }
}
