//! The value of each operator that is a function of one lane's operands.
//!
//! The generic operators are defined here. A target's operator has a `meaning` in its files, or, where no
//! term can say what it does, a model in Rust: see [`TargetOperators`].

mod float;
mod integer;
#[cfg(test)]
mod tests;

use smallvec::SmallVec;

use crate::registry;
use crate::rules::lang::{Build, Modes, Tables};
use crate::rules::term::{MAX_ARITY, MAX_CONSTANT_WIDTH, Op, Traits, Width, mask};

pub use float::{Format, Side, scale};
pub use integer::evaluate as evaluate_integer;

/// A bit pattern and its width.
pub type SizedBits = (u128, Width);

/// Computes an operator from its operands, given the format of the first.
pub type Model = fn(Format, &[SizedBits]) -> Option<u128>;

/// What a target's files cannot say about its operators.
pub struct TargetOperators {
    /// The model of the operator with this name.
    pub model: fn(&str) -> Option<Model>,
    /// The operators that move a value between lanes, by name.
    pub lane_moves: &'static [(&'static str, LaneMove)],
    /// The register that holds the mask of the active lanes.
    pub active_mask: Option<&'static str>,
}

impl TargetOperators {
    pub const NONE: Self = Self { model: |_| None, lane_moves: &[], active_mask: None };
}

#[derive(Clone, Copy, Debug)]
pub enum LaneMove {
    /// `(value)`: every lane gets the value of the first active lane.
    ReadFirst,
    /// `(value lane)`: every lane gets the value of that lane.
    Read,
    /// `(value lane old)`: that lane gets the value, and the others keep `old`.
    Write,
}

#[derive(Clone, Debug)]
pub struct Semantics<'t> {
    tables: &'t Tables,
    /// By operator.
    models: Vec<Option<Model>>,
    /// For each width of float that is flushed on one side only: the side that keeps its denormals.
    pub spared: Vec<(Width, Side)>,
}

impl<'t> Semantics<'t> {
    pub fn new(tables: &'t Tables) -> Self {
        let models = tables.operators.names().map(registry::for_tables(tables).operators.model).collect();
        Self { tables, models, spared: Vec::new() }
    }

    /// The result of `op`, which is `width` bits wide. `anyext` extends by the sign, and a NaN whose
    /// payload is unspecified is [`Format::nan`].
    ///
    /// `None` for poison, for an operator that needs memory or other lanes, and beyond 128 bits.
    pub fn evaluate(&self, op: Op, width: Width, args: &[SizedBits], modes: Modes) -> Option<u128> {
        let from = args.first()?.1;
        if !(1..=MAX_CONSTANT_WIDTH).contains(&width) || !(1..=MAX_CONSTANT_WIDTH).contains(&from) {
            return None;
        }
        if op.is_builtin() {
            return integer::evaluate(op, width, args)
                .or_else(|| float::evaluate(op, width, args, |width| self.format(width, modes)));
        }
        if let Some(model) = self.models[op.index()] {
            return model(self.format(from, modes)?, args);
        }
        let widths: SmallVec<[Width; MAX_ARITY]> = args.iter().map(|arg| arg.1).collect();
        let (meaning, operands) = self.tables.meaning(op, width, &widths, modes)?;
        let mut values: SmallVec<[SizedBits; 32]> = SmallVec::new();
        for step in &meaning.template.steps {
            values.push(match step {
                Build::Matched(term) => args[usize::from(*term) - 1],
                Build::Constant { width, value } => {
                    let width = operands.width(width)?;
                    (operands.number(value) as u128 & mask(width), width)
                }
                Build::Apply { op, width, operands: steps } => {
                    let args: SmallVec<[SizedBits; MAX_ARITY]> =
                        steps.iter().map(|&step| values[usize::from(step)]).collect();
                    let width = operands.width(width)?;
                    (self.evaluate(*op, width, &args, modes)?, width)
                }
                Build::Part { .. } => return None,
            });
        }
        values.last().map(|value| value.0)
    }

    /// Whether `op` has a model instead of a meaning. A model with one operand is an approximation.
    /// An extra operand of 1 asks it for the worse of the two floats around the true value.
    pub fn is_modelled(&self, op: Op) -> bool {
        self.models[op.index()].is_some()
    }

    /// If the result of `op` is made of floats whose NaNs have an unspecified sign and payload, the width
    /// of each: `width`, or a part of it for a packed operator.
    pub fn unspecified_nan_width(&self, op: Op, width: Width) -> Option<Width> {
        let declared = self.tables.float_results.iter().find(|(declared, _)| *declared == op);
        let single = self.tables.operators.has(op, Traits::QUIET) || float::MAY_PASS_NANS.contains(&op);
        declared.map(|(_, count)| width / count).or(single.then_some(width))
    }

    /// `modes`, changed to keep the denormals of this width.
    pub fn keeping_denormals(&self, width: Width, modes: Modes) -> Modes {
        let governing = self.tables.denormal_modes.iter().filter(|(governed, _)| *governed == width);
        governing.fold(modes, |modes, (_, mode)| Modes::known(modes.on | 1 << mode))
    }

    /// How floats of this width behave in these modes.
    pub fn format(&self, width: Width, modes: Modes) -> Option<Format> {
        let mode = self.tables.denormal_modes.iter().find(|(governed, _)| *governed == width);
        let format = Format::of(width)?;
        let spares = self.spared.iter().find(|(spared, _)| *spared == width).map(|&(_, side)| side);
        Some(Format { flushes: mode.is_some_and(|(_, mode)| modes.on >> mode & 1 == 0), spares, ..format })
    }
}
