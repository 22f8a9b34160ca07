//! Splits each `G_PHI` into SSA phis: one for each boolean, and otherwise one for each register's worth of bits.

use std::ops::Range;

use super::Importer;
use super::counters::Counters;
use super::registers::Shape;
use crate::error::{Error, Result};
use crate::machine::{Instr, OperandKind};
use crate::rules::rewrite::Builder;
use crate::rules::term::{Facts, Graph, Op, Width, mask};
use crate::select::ssa::{BlockId, Cfg, Phi};

/// The bits of a `G_PHI` that one SSA phi carries.
pub struct PhiPart<'i, 'a> {
    instr: &'i Instr<'a>,
    bits: Range<Width>,
}

impl<'i, 'a> Importer<'i, 'a> {
    /// Returns the parts of each block's phis, for [`Self::feed_phis`].
    pub(super) fn declare_phis(
        &mut self,
        cfg: &Cfg,
        counters: &Counters<'_>,
    ) -> Result<Vec<Vec<PhiPart<'i, 'a>>>> {
        let mut all = Vec::new();
        for block in self.builder.function.block_ids() {
            self.builder.enter(block);
            let mut parts = Vec::new();
            for instr in self.body.blocks[block].instrs.iter().filter(|instr| instr.opcode == "G_PHI") {
                if cfg.predecessors[block].is_empty() || block == BlockId(0) {
                    return Err(Error::invalid("the entry block cannot have a G_PHI")
                        .at_line(instr.line)
                        .help("put a block before it"));
                }
                self.declare_phi(instr, counters, &mut parts).map_err(|error| error.at_line(instr.line))?;
            }
            all.push(parts);
        }
        Ok(all)
    }

    fn declare_phi(
        &mut self,
        instr: &'i Instr<'a>,
        counters: &Counters<'_>,
        parts: &mut Vec<PhiPart<'i, 'a>>,
    ) -> Result<()> {
        self.builder.line = instr.line;
        let (layout, block, shape) =
            (&self.builder.tables.layout, self.builder.block(), self.shape(instr.def(0)?)?);
        let is_halved =
            shape == Shape { elements: 1, bits: 2 * layout.word } && counters.is_high_word_dead(instr);
        let (carried, word) = (if is_halved { layout.word } else { shape.width() }, layout.word);
        let stride = match shape.bits {
            1 => 1,
            _ if is_halved => word,
            bits if bits.is_multiple_of(layout.widest_phi) => layout.widest_phi,
            _ if self.span.is_some() && shape.width() > layout.word => layout.widest_phi,
            _ => layout.word,
        };
        let is_scalar = self.span.is_some() && !self.spans_lanes(instr.def(0)?);
        let mut values = Vec::new();
        for start in (0..carried).step_by(stride.into()) {
            let bits = start..shape.width().min(start + stride);
            let value = self.builder.opaque(stride, block, 0);
            self.builder.function[value].facts.uniform = is_scalar;
            self.builder.function.blocks[block].phis.push(Phi {
                value,
                inputs: Vec::new(),
                needs_uniform_location: false,
            });
            values.push(self.extract(value, 0, bits.end - bits.start));
            parts.push(PhiPart { instr, bits });
        }
        values.extend(is_halved.then(|| self.builder.constant(word, 0)));
        self.define(instr.def(0)?, &values)
    }

    /// Gives the phis of `successor` their inputs from the current block.
    pub(super) fn feed_phis(&mut self, successor: BlockId, parts: &[PhiPart<'_, '_>]) -> Result<()> {
        let from = self.builder.block();
        let label = OperandKind::Block(self.body.blocks[from].number());
        for (index, PhiPart { instr, bits }) in parts.iter().enumerate() {
            self.builder.line = instr.line;
            let pair = instr.uses().chunks_exact(2).find(|pair| pair[1].kind == label);
            let pair = pair.ok_or_else(|| {
                Error::invalid(format!("this G_PHI has no value for {}", self.label(from)))
                    .help("give it one for each predecessor")
            });
            let input = pair.and_then(|pair| self.slice(&pair[0], bits.start, bits.end - bits.start));
            let input = input.map_err(|error| error.at_line(instr.line))?;
            let width = self.builder.facts(self.builder.function.blocks[successor].phis[index].value).width;
            let input = self.resize(input, width, Op::ANYEXT);
            self.builder.function.blocks[successor].phis[index].inputs.push((from, input));
        }
        Ok(())
    }

    /// Gives the phis of `block` the facts that all their inputs share. The inputs from a loop's back edges have not been
    /// imported yet, so there only counters gain any.
    pub(super) fn learn_of_phis(
        &mut self,
        block: BlockId,
        cfg: &Cfg,
        parts: &[PhiPart<'_, '_>],
        counters: &Counters<'_>,
    ) {
        for (index, part) in parts.iter().enumerate() {
            let step =
                counters.step_of(part.instr).and_then(|step| match *self.parts(&step.amount).ok()? {
                    [amount] => Some((*self.builder.facts(amount), step.never_wraps)),
                    _ => None,
                });
            let function = &mut self.builder.function;
            let Phi { value, inputs, .. } = &function.blocks[block].phis[index];
            let common =
                inputs.iter().map(|&(_, input)| *function.facts(input)).reduce(|all, next| all.either(&next));
            let known = match (common, step) {
                (Some(common), _) if inputs.len() == cfg.predecessors[block].len() => common,
                (Some(start), Some((step, never_wraps))) if step.width == start.width => {
                    counted(&start, &step, never_wraps)
                }
                _ => continue,
            };
            let value = *value;
            // Even one uniform input need not make a uniform phi.
            function[value].facts.learn(&Facts { uniform: false, ..known });
        }
    }
}

/// The facts of `start` plus any number of steps.
fn counted(start: &Facts, step: &Facts, never_wraps: bool) -> Facts {
    let low = mask(step.zeros.trailing_ones() as Width);
    let sign = if never_wraps { start.zeros & step.zeros & start.sign_bit() } else { 0 };
    Facts { zeros: start.zeros & low | sign, ones: start.ones & low, ..Facts::unknown(start.width) }
        .completed()
}
