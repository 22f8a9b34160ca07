//! How a formula reads the operands of its line, and writes the results.

use super::{Arguments, FormulaAccess, FormulaBuilder, Lanes, Leaves, Node, NodeId, Term};
use crate::arch::amdgpu::simulator::encodings::{SdwaSelect, SdwaUnused, SourceOperand};
use crate::arch::amdgpu::simulator::names::{RegisterOrConstant, SCC};
use crate::arch::amdgpu::simulator::registers::{CHUNK, RegisterField};
use crate::arch::amdgpu::simulator::syntax;
use crate::rules::lang::{Encoding, Holder};
use crate::rules::term::{Op, Width, mask};
use crate::verify::semantics::Semantics;

impl FormulaBuilder<'_, '_> {
    pub(super) fn operand(&mut self, operand: usize, width: Width) -> Option<NodeId> {
        if self.operands[operand].is_none() {
            self.operands[operand] = Some(match &self.line.sources[operand] {
                Some(source @ SourceOperand { form, .. }) => match &form.pattern {
                    // A stack object stands for its address.
                    Some(pattern) if form.holders != [Holder::Symbol] => {
                        self.term(Term { pattern, leaves: Leaves::Source(operand, source) }, 0, width)?
                    }
                    _ => self.read(operand, source, width)?,
                },
                None => {
                    syntax::location(self.tables, self.line.instruction, operand)?.flag.as_ref()?;
                    self.push(Node::Read(SCC), 1)
                }
            });
        }
        self.operands[operand].filter(|&node| self.width(node) == width)
    }

    pub(super) fn read(
        &mut self,
        operand: usize,
        source: &SourceOperand<'_>,
        width: Width,
    ) -> Option<NodeId> {
        let tables = self.tables;
        let is_mask = syntax::location(self.tables, self.line.instruction, operand)
            .is_some_and(|location| location.encoding.is_lane_mask());
        let read = if source.selection.is_some() { 32 } else { width };
        let takes_vector =
            |holder: &Holder| matches!(*holder, Holder::Location(location) if !tables[location].uniform);
        let takes_literal =
            |holder: &Holder| tables.immediate(*holder).is_some_and(|kind| kind.name == "literal");
        let value = match source.input {
            _ if !(1..=CHUNK).contains(&width) => return None,
            RegisterOrConstant::Constant(bits @ (0 | -1)) if is_mask => self.constant(bits, 1),
            RegisterOrConstant::Register(field)
                if is_mask && !field.is_vector && field.width >= tables.layout.lanes =>
            {
                self.push(Node::LaneBit(field.part(0, tables.layout.lanes)), 1)
            }
            _ if is_mask => return None,
            // A literal has 32 bits, and only signed instructions extend its sign.
            RegisterOrConstant::Constant(number @ -0x8000_0000..-16)
                if source.form.holders.iter().any(takes_literal) && !self.keeps_sign_of_literal() =>
            {
                self.constant(number & 0xffff_ffff, read)
            }
            RegisterOrConstant::Constant(number) => self.constant(number, read),
            RegisterOrConstant::Register(field)
                if field.is_vector
                    && !source.form.holders.iter().any(takes_vector)
                    && self.formula.lanes == Lanes::First =>
            {
                return None;
            }
            RegisterOrConstant::Register(field) if field.width >= read => {
                self.push(Node::Read(field.part(0, read)), read)
            }
            RegisterOrConstant::Register(_) => return None,
        };
        let Some((selection, is_signed)) = source.selection else { return Some(value) };
        let part = self.with_constant(Op::EXTRACT, selection.width, value, selection.skipped.into());
        let word = self.apply(if is_signed { Op::SEXT } else { Op::ZEXT }, 32, &[part]);
        Some(self.with_constant(Op::EXTRACT, width, word, 0))
    }

    /// A pseudo-instruction is expanded into moves of whole constants.
    fn keeps_sign_of_literal(&self) -> bool {
        let name = &self.line.instruction.name;
        name.contains("_I64") || name.starts_with("V_MOV_B64")
    }

    pub(super) fn clamp(&mut self, value: NodeId, semantics: &Semantics<'_>) -> Option<NodeId> {
        let (&Node::Apply(op, _), width) = (&self.formula.nodes[value].0, self.width(value)) else {
            return None;
        };
        let clamp = self.tables.operators.named("amdgcn.clamp")?;
        let element = semantics.unspecified_nan_width(op, width)?;
        if element == width {
            return Some(self.apply(clamp, width, &[value]));
        }
        let halves = [0, element].map(|at| {
            let half = self.with_constant(Op::EXTRACT, element, value, at.into());
            self.apply(clamp, element, &[half])
        });
        Some(self.apply(Op::CONCAT, width, &halves))
    }

    /// The word that SDWA makes of a result.
    pub(super) fn place(&mut self, value: NodeId, selection: SdwaSelect, unused: SdwaUnused) -> NodeId {
        let word = self.apply(Op::ZEXT, 32, &[value]);
        let part = self.with_constant(Op::EXTRACT, selection.width, word, 0);
        let word = self.apply(
            if matches!(unused, SdwaUnused::SignExtend) { Op::SEXT } else { Op::ZEXT },
            32,
            &[part],
        );
        let placed = self.with_constant(Op::SHL, 32, word, selection.skipped.into());
        let SdwaUnused::Preserve(old) = unused else { return placed };
        let old = self.push(Node::Read(old.part(0, old.width.min(32))), 32);
        let kept =
            self.with_constant(Op::AND, 32, old, !(mask(selection.width) << selection.skipped) as i128);
        self.apply(Op::OR, 32, &[placed, kept])
    }

    pub(super) fn output(
        &mut self,
        field: RegisterField,
        value: NodeId,
        encoding: Encoding,
        is_uniform: bool,
    ) -> Option<()> {
        let (width, is_mask) = (self.width(value), encoding.is_lane_mask());
        let needed = if is_mask { self.tables.layout.lanes } else { width };
        if field.width < needed || field.is_vector == (is_uniform || is_mask) {
            return None;
        }
        match self.formula.nodes[value].0 {
            _ if is_mask => self.formula.outputs.push((field.part(0, needed), value, encoding)),
            Node::Memory(Op::LOAD, _, whole) if width > CHUNK => {
                self.formula.nodes.pop();
                for at in (0..width).step_by(CHUNK.into()) {
                    let part =
                        FormulaAccess { bytes: u32::from(CHUNK) / 8, skipped: u64::from(at) / 8, ..whole };
                    let part = self.push(Node::Memory(Op::LOAD, Arguments::new(), part), CHUNK);
                    self.formula.outputs.push((field.part(at, CHUNK), part, encoding));
                }
            }
            _ if field.width > CHUNK => return None,
            _ if field.width > width && encoding == Encoding::LowBits => {
                let high = self.push(Node::Garbage, field.width - width);
                let whole = self.apply(Op::CONCAT, field.width, &[value, high]);
                self.formula.outputs.push((field, whole, encoding));
            }
            _ => self.formula.outputs.push((field, value, encoding)),
        }
        Some(())
    }
}
