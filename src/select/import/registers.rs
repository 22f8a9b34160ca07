//! The contents of virtual registers, as runs of values that are cut and joined only on demand.
//!
//! So a bitcast costs nothing, and a vector that is loaded and then stored is never taken apart.

use crate::select::ssa::ValueId;
use std::ops::Range;

use smallvec::SmallVec;

use super::Importer;
use crate::error::{Error, Result};
use crate::machine::{Body, Operand};
use crate::rules::rewrite::Builder;
use crate::rules::term::{Graph, Op, Width};

/// Values that lie side by side, lowest bits first.
pub type Parts = SmallVec<[ValueId; 4]>;

/// Far above any register tuple, and low enough that sums of widths cannot overflow.
const MAX_TYPE_BITS: u32 = 16_384;

#[derive(Debug)]
pub struct Registers {
    contents: Vec<Option<Range<u32>>>,
    pool: Vec<ValueId>,
    is_read: Vec<bool>,
}

/// A type as a number of elements and their width, whether those are integers or pointers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub elements: u16,
    pub bits: Width,
}

impl Shape {
    pub fn width(self) -> Width {
        self.elements * self.bits
    }
}

impl Registers {
    pub fn new(body: &Body<'_>) -> Self {
        let mut is_read = vec![false; body.register_names.len()];
        let instrs = body.instrs().filter(|instr| !instr.opcode.starts_with("DBG_"));
        for register in instrs.flat_map(|instr| instr.uses()).filter_map(Operand::register) {
            is_read[register as usize] = true;
        }
        Self { contents: vec![None; is_read.len()], pool: Vec::new(), is_read }
    }
}

fn register_of(operand: &Operand<'_>) -> Result<usize> {
    let register = operand.register().map(|register| register as usize);
    register.ok_or_else(|| Error::invalid(format!("expected a virtual register, found `{operand}`")))
}

impl Importer<'_, '_> {
    pub fn is_read(&self, operand: &Operand<'_>) -> Result<bool> {
        Ok(self.registers.is_read[register_of(operand)?])
    }

    pub fn has_type(&self, operand: &Operand<'_>) -> bool {
        self.body.type_of(operand).is_some()
    }

    pub fn shape(&self, operand: &Operand<'_>) -> Result<Shape> {
        let register = register_of(operand)?;
        let name = self.body.register_names[register];
        let Some(ty) = self.body.register_types[register] else {
            // A register that has a class instead of a type is as wide as what was copied into it.
            return self
                .parts(operand)
                .map(|parts| Shape { elements: 1, bits: self.total_width(parts) })
                .map_err(|_| {
                    Error::invalid(format!("%{name} has no type"))
                        .help(format!("define it as in `%{name}:_(s32) = ...`"))
                });
        };
        let bits = ty.element_bits(|space| self.builder.tables.layout.pointer_bits(space));
        let bits = bits.ok_or_else(|| Error::unsupported(format!("cannot select pointers of type {ty}")))?;
        if let Some(lanes) = self.span.filter(|_| ty.elements > 1) {
            return self.shape_in_lane(ty, bits, lanes);
        }
        if u32::from(bits) * u32::from(ty.elements) > MAX_TYPE_BITS {
            return Err(Error::unsupported(format!(
                "cannot select {ty}, which has more than {MAX_TYPE_BITS} bits"
            ))
            .help("that is the limit on a type; split the value"));
        }
        Ok(Shape { elements: ty.elements, bits })
    }

    pub fn width(&self, operand: &Operand<'_>) -> Result<Width> {
        self.shape(operand).map(Shape::width)
    }

    pub(super) fn parts(&self, operand: &Operand<'_>) -> Result<&[ValueId]> {
        let register = register_of(operand)?;
        let range = self.registers.contents[register].clone().ok_or_else(|| {
            Error::invalid(format!("%{} is read before it is defined", self.body.register_names[register]))
        })?;
        Ok(&self.registers.pool[range.start as usize..range.end as usize])
    }

    fn total_width(&self, parts: &[ValueId]) -> Width {
        parts.iter().fold(0, |total, &part| total.saturating_add(self.builder.facts(part).width))
    }

    pub fn define(&mut self, operand: &Operand<'_>, parts: &[ValueId]) -> Result<()> {
        let register = register_of(operand)?;
        let (name, given) = (self.body.register_names[register], self.total_width(parts));
        if self.has_type(operand) && self.width(operand)? != given {
            return Err(Error::invalid(format!(
                "mismatched types: %{name} has {} bits, but is given {given}",
                self.width(operand)?
            )));
        }
        let start = self.registers.pool.len() as u32;
        self.registers.pool.extend(parts);
        self.registers.contents[register] = Some(start..self.registers.pool.len() as u32);
        Ok(())
    }

    /// The parts that hold `width` bits of a register, from bit `offset` on.
    pub(super) fn cut(&mut self, operand: &Operand<'_>, offset: Width, width: Width) -> Result<Parts> {
        let (mut pieces, mut start) = (SmallVec::<[(ValueId, Width, Width); 4]>::new(), 0);
        let end = offset.saturating_add(width);
        for &part in self.parts(operand)? {
            let next = start + self.builder.facts(part).width;
            if next.min(end) > start.max(offset) {
                pieces.push((part, start.max(offset) - start, next.min(end) - start.max(offset)));
            }
            start = next;
        }
        if end > start {
            return Err(Error::invalid(format!(
                "`{}` has {start} bits, and bit {} is read",
                operand,
                end - 1
            )));
        }
        Ok(pieces.into_iter().map(|(part, offset, width)| self.extract(part, offset, width)).collect())
    }

    pub fn slice(&mut self, operand: &Operand<'_>, offset: Width, width: Width) -> Result<ValueId> {
        let parts = self.cut(operand, offset, width)?;
        Ok(self.join(&parts))
    }

    /// A whole register as one value.
    pub fn value(&mut self, operand: &Operand<'_>) -> Result<ValueId> {
        self.slice(operand, 0, self.width(operand)?)
    }

    /// Element `index` of a vector. A scalar stands for every element.
    pub fn element(&mut self, operand: &Operand<'_>, index: u16) -> Result<ValueId> {
        let Shape { elements, bits } = self.shape(operand)?;
        self.slice(operand, if elements == 1 { 0 } else { index.saturating_mul(bits) }, bits)
    }

    pub fn extract(&mut self, value: ValueId, offset: Width, width: Width) -> ValueId {
        if width == self.builder.facts(value).width {
            return value;
        }
        let offset = self.builder.constant(32, offset.into());
        self.builder.apply(Op::EXTRACT, width, &[value, offset])
    }

    /// Truncates `value`, or extends it with `extension`.
    pub fn resize(&mut self, value: ValueId, width: Width, extension: Op) -> ValueId {
        if width > self.builder.facts(value).width {
            self.builder.apply(extension, width, &[value])
        } else {
            self.extract(value, 0, width)
        }
    }

    /// Concatenates `parts`, lowest first. The tree splits at powers of two, so that register pairs and quads stay aligned.
    pub fn join(&mut self, parts: &[ValueId]) -> ValueId {
        if let [only] = parts {
            return *only;
        }
        let width = self.total_width(parts);
        let (wanted, mut split, mut below) = (width.next_power_of_two() / 2, 0, 0);
        while below < wanted && split + 1 < parts.len() {
            below += self.builder.facts(parts[split]).width;
            split += 1;
        }
        let halves = [self.join(&parts[..split]), self.join(&parts[split..])];
        self.builder.apply(Op::CONCAT, width, &halves)
    }
}
