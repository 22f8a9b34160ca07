//! Builds the instructions that are not chosen by cost, and brings their operands into shape.

use std::fmt::Display;

use super::Function;
use crate::error::{Error, Result};
use crate::llvm::mir::Instr;
use crate::rules::lang::LocationId;
use crate::rules::term::{Graph, Id, Op, Width};
use crate::select::import::Importer;
use crate::select::ssa::{Fixed, Step};

/// The tuples that tiles can join and copy. Any other is put together here, from words.
const TILED_WIDTHS: [Width; 6] = [32, 64, 96, 128, 256, 512];

/// Lines of MIR around the values that they read.
#[derive(Default)]
pub struct Draft(Fixed);

#[derive(Clone)]
pub enum Field {
    Text(String),
    Value(Id, LocationId),
}

impl Field {
    pub fn text(text: impl Display) -> Self {
        Self::Text(text.to_string())
    }
}

impl Draft {
    pub fn text(&mut self, text: impl Display) -> &mut Self {
        if self.0.text.is_empty() {
            self.0.text.push(String::new());
        }
        let last = self.0.text.len() - 1;
        self.0.text[last] += &text.to_string();
        self
    }

    /// Starts a line.
    pub fn line(&mut self, text: impl Display) -> &mut Self {
        if !self.0.text.is_empty() {
            self.text("\n");
        }
        self.text(text)
    }

    pub fn value(&mut self, value: Id, location: LocationId) -> &mut Self {
        self.text("");
        self.0.uses.push((value, location));
        self.0.text.push(String::new());
        self
    }

    pub fn field(&mut self, field: &Field) -> &mut Self {
        match field {
            Field::Text(text) => self.text(text),
            Field::Value(value, location) => self.value(*value, *location),
        }
    }

    pub fn operands(&mut self, fields: impl IntoIterator<Item = Field>) -> &mut Self {
        for (index, field) in fields.into_iter().enumerate() {
            self.text(if index == 0 { " " } else { ", " }).field(&field);
        }
        self
    }

    pub fn memory_of(&mut self, instr: &Instr<'_>) -> &mut Self {
        if instr.memory.is_empty() { self } else { self.text(" :: ").text(instr.memory) }
    }

    pub fn take(&mut self) -> Fixed {
        std::mem::take(&mut self.0)
    }

    /// Adds the lines to the block, and returns the results, which the last line defines.
    pub fn push(
        &mut self,
        importer: &mut Importer<'_, '_>,
        results: &[(Width, LocationId)],
        behaviour: Behaviour,
    ) -> Vec<Id> {
        let (mut fixed, builder) = (self.take(), &mut importer.builder);
        let operands_agree = fixed.uses.iter().all(|&(value, _)| builder.facts(value).uniform);
        let time = builder.now();
        for &(width, location) in results {
            let value = builder.opaque(width, builder.block(), time);
            builder.function[value].facts.uniform = behaviour.uniform.unwrap_or(operands_agree);
            fixed.defs.push((value, location));
        }
        (fixed.is_pure, fixed.follows_operands) = (behaviour.is_pure, behaviour.uniform.is_none());
        let values = fixed.defs.iter().map(|&(value, _)| value).collect();
        builder.push_step(Step::Fixed(Box::new(fixed)));
        values
    }

    /// The same, for one result.
    pub fn define(
        &mut self,
        importer: &mut Importer<'_, '_>,
        width: Width,
        location: LocationId,
        behaviour: Behaviour,
    ) -> Id {
        self.push(importer, &[(width, location)], behaviour)[0]
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Behaviour {
    /// May be dropped if nothing reads the results.
    pub is_pure: bool,
    /// Whether the results are uniform, if that does not follow from the operands.
    pub uniform: Option<bool>,
}

impl Behaviour {
    pub const PURE: Self = Self { is_pure: true, uniform: None };
    pub const EFFECT: Self = Self { is_pure: false, uniform: Some(false) };

    pub fn of_load(instr: &Instr<'_>) -> Self {
        Self { is_pure: !instr.memory.contains("(volatile "), uniform: None }
    }
}

impl Function<'_, '_> {
    /// The name of a virtual register that only drafts use.
    pub(super) fn temporary(&mut self, purpose: &str) -> String {
        self.temporaries += 1;
        format!("%{purpose}_{}", self.temporaries)
    }

    pub(super) fn class(&self, location: LocationId, width: Width) -> Result<&str> {
        self.tables[location]
            .class(width)
            .ok_or_else(|| Error::unsupported(format!("cannot select a register of {width} bits")))
    }

    /// `value` in words, the last of them padded. A boolean becomes 0 or 1.
    pub(super) fn words(importer: &mut Importer<'_, '_>, value: Id) -> Vec<Id> {
        let width = importer.builder.facts(value).width;
        let word = |start: Width| {
            let part = importer.extract(value, start, 32.min(width - start));
            importer.resize(part, 32, if width == 1 { Op::ZEXT } else { Op::ANYEXT })
        };
        (0..width).step_by(32).map(word).collect()
    }

    /// `words` as one value that can be had in VGPRs.
    pub(super) fn tuple(&self, importer: &mut Importer<'_, '_>, words: &[Id]) -> Result<Id> {
        self.tuple_in(importer, words, self.vgpr)
    }

    fn tuple_in(&self, importer: &mut Importer<'_, '_>, words: &[Id], location: LocationId) -> Result<Id> {
        let width = 32 * words.len().min(64) as Width;
        if TILED_WIDTHS.contains(&width) {
            return Ok(importer.join(words));
        }
        self.class(location, width)?;
        let part =
            |(index, &word)| [Field::Value(word, location), Field::Text(format!("%subreg.sub{index}"))];
        let parts = words.iter().enumerate().flat_map(part);
        Ok(Draft::default().line("REG_SEQUENCE").operands(parts).define(
            importer,
            width,
            location,
            Behaviour::PURE,
        ))
    }

    /// `value`, padded to whole VGPRs.
    pub(super) fn in_vgprs(&self, importer: &mut Importer<'_, '_>, mut value: Id) -> Result<Field> {
        if !TILED_WIDTHS.contains(&importer.builder.facts(value).width) {
            let words = Self::words(importer, value);
            value = self.tuple(importer, &words)?;
        }
        Ok(Field::Value(value, self.vgpr))
    }

    /// What the first active lane has, in whole words: for an operand that the program promises is uniform.
    pub(super) fn first_lane(&self, importer: &mut Importer<'_, '_>, value: Id) -> Result<Id> {
        let facts = *importer.builder.facts(value);
        if facts.constant().is_some() && TILED_WIDTHS.contains(&facts.width) {
            return Ok(value);
        }
        let read = self.operator("amdgcn.readfirstlane")?;
        // Even a value that is uniform so far may turn out to come from a loop that lanes left one by one.
        let words = Self::words(importer, value).into_iter();
        let words: Vec<Id> = words.map(|word| importer.builder.apply(read, 32, &[word])).collect();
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
        value: Id,
        available: Width,
    ) -> Result<()> {
        let def = instr.def(index)?;
        let width = importer.width(def)?;
        let mut parts = vec![importer.extract(value, 0, width.min(available))];
        parts.extend((width > available).then(|| importer.builder.undef(width - available)));
        importer.define(def, &parts)
    }
}
