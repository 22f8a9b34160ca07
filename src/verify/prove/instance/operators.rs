//! Applies an operator to values, keeping track of poison and of unspecified bits.

use super::terms::Scope;
use super::{Bits, Built, LaneBits, ProblemBuilder, Stop, WaveValue};
use crate::rules::lang::Expr;
use crate::rules::term::{MAX_CONSTANT_WIDTH, Op, Width};
use crate::verify::prove::claim::is_well_typed;
use crate::verify::prove::lower::{self, is_nan};
use crate::verify::prove::obligation::Role;
use crate::verify::semantics::Format;

pub const ILL_TYPED: &str = "the result has widths that do not fit";
pub const NO_MEANING: Stop =
    Stop::Meaningless("the result uses an operator at a width where it has no meaning");

/// For each lane, whether the constant of an `extract` or a `sext-inreg` is in range.
pub(super) fn constant_fits<'c>(op: Op, width: Width, operands: &[WaveValue<'c>]) -> Option<Vec<Bits<'c>>> {
    let (least, most) = match op {
        Op::EXTRACT => (0, operands[0].width - width),
        Op::SEXT_INREG => (1, width),
        _ => return None,
    };
    let fits = |&LaneBits { bits, .. }: &LaneBits<'c>| {
        !bits.below(bits.number(least)) & !bits.number(most.into()).below(bits)
    };
    Some(operands[1].lanes.iter().map(fits).collect())
}

impl<'c> ProblemBuilder<'c> {
    pub(super) fn apply(&mut self, op: Op, width: Width, operands: &[WaveValue<'c>]) -> Built<WaveValue<'c>> {
        let widths: Vec<_> = operands.iter().map(|operand| operand.width).collect();
        if !is_well_typed(op, width, &widths, self.tables) {
            return Err(Stop::Meaningless(ILL_TYPED));
        }
        if op == Op::UNDEF {
            let bits = self.variable(width, Role::Garbage);
            return Ok(WaveValue::new(
                width,
                vec![LaneBits { loose: bits.number(-1), ..LaneBits::exact(bits) }; self.active.len()],
            ));
        }
        if !self.tables.meanings.index.entries(op).is_empty() {
            return self.apply_meaning(op, width, operands, &widths);
        }
        if let Some(value) = self.across_lanes(op, width, operands)? {
            return Ok(value);
        }
        let lanes = (0..self.active.len()).map(|lane| {
            let args: Vec<_> = operands.iter().map(|operand| operand.lanes[lane]).collect();
            let mut result = match self.with_memory(op, width, operands, &args)? {
                Some(result) => result,
                None => self.in_lane(op, width, &args)?,
            };
            result.defined = match op {
                Op::FREEZE => result.defined,
                Op::SELECT => args[0].defined & args[0].bits.select(args[1].defined, args[2].defined),
                _ => args.iter().fold(result.defined, |all, arg| all & arg.defined),
            };
            Ok(result)
        });
        Ok(WaveValue::new(width, lanes.collect::<Built<_>>()?))
    }

    fn apply_meaning(
        &mut self,
        op: Op,
        width: Width,
        operands: &[WaveValue<'c>],
        widths: &[Width],
    ) -> Built<WaveValue<'c>> {
        let meanings = &self.tables.meanings;
        for mode in 0..self.tables.modes.len() as u8 {
            let patterns = meanings
                .index
                .entries(op)
                .iter()
                .map(|entry| &meanings.rules[entry.pattern as usize].pattern);
            if patterns
                .flat_map(|pattern| &pattern.guards)
                .any(|guard| guard.any(&|expr| *expr == Expr::Mode(mode)))
            {
                self.mode(mode)?;
            }
        }
        let (meaning, _) =
            self.tables.meaning(op, width, widths, self.obligation.modes()).ok_or(NO_MEANING)?;
        let terms = [WaveValue::new(width, Vec::new())].into_iter().chain(operands.iter().cloned()).collect();
        let value = self.template(&meaning.template, &Scope { terms, knows_all: true })?;
        if value.width == width { Ok(value) } else { Err(NO_MEANING) }
    }

    /// A gate that a test can evaluate, however wide it is.
    pub(super) fn gate(&self, op: Op, width: Width, args: &[Bits<'c>]) -> Bits<'c> {
        let lowered =
            (width.max(args[0].width) > MAX_CONSTANT_WIDTH).then(|| lower::integer(op, width, args));
        lowered.flatten().unwrap_or_else(|| self.circuit.apply(op, width, args))
    }

    pub(super) fn any_extension(&mut self, lane: LaneBits<'c>, width: Width) -> LaneBits<'c> {
        if width == lane.bits.width {
            return lane;
        }
        let high = self.attached(lane.bits, "high bits", width - lane.bits.width, Role::Garbage);
        LaneBits { bits: lane.bits.concat(high), loose: lane.loose.concat(high.number(-1)), ..lane }
    }

    fn in_lane(&mut self, op: Op, width: Width, args: &[LaneBits<'c>]) -> Built<LaneBits<'c>> {
        let bits: Vec<_> = args.iter().map(|arg| arg.bits).collect();
        let (first, a, b) = (args[0], bits[0], bits[bits.len().min(2) - 1]);
        let value = |op: Op| LaneBits::exact(self.gate(op, width, &bits));
        Ok(match op {
            Op::ANYEXT => self.any_extension(first, width),
            Op::FREEZE => {
                let garbage = self.attached(a, "frozen", width, Role::Garbage);
                let loose = first.defined.select(first.loose, a.number(-1));
                LaneBits { loose, ..LaneBits::exact(first.defined.select(a, garbage)) }
            }
            Op::EXTRACT => {
                let cut = |whole: Bits<'c>| match b.value() {
                    Some(at) if at + u128::from(width) <= a.width.into() => whole.extract(at as Width, width),
                    _ => whole.shift(Op::LSHR, b).resize(width),
                };
                LaneBits { loose: cut(first.loose), ..LaneBits::exact(cut(a)) }
            }
            // Both halves share their unspecified bits, which therefore cannot vary independently.
            Op::CONCAT if a.wire == b.wire => value(op),
            Op::CONCAT => LaneBits { loose: first.loose.concat(args[1].loose), ..value(op) },
            Op::ZEXT => LaneBits { loose: first.loose.resize(width), ..value(op) },
            Op::SELECT => LaneBits { loose: a.select(args[1].loose, args[2].loose), ..value(op) },
            Op::FNEG => LaneBits { loose: first.loose, ..value(op) },
            Op::FABS => LaneBits { loose: first.loose & !a.least_signed(), ..value(op) },
            Op::UDIV | Op::UREM => LaneBits { defined: !b.is(0), ..value(op) },
            Op::SDIV | Op::SREM => {
                LaneBits { defined: !b.is(0) & !(a.equals(a.least_signed()) & b.is(-1)), ..value(op) }
            }
            Op::CTLZ_NONZERO => LaneBits { defined: !a.is(0), ..value(Op::CTLZ) },
            Op::CTTZ_NONZERO => LaneBits { defined: !a.is(0), ..value(Op::CTTZ) },
            _ if op.is_float() || self.semantics.is_modelled(op) => self.float(op, width, bits)?,
            _ if op.is_builtin() => value(op),
            _ => return Err(Stop::Unsupported("it uses an operator that has no `meaning`")),
        })
    }

    /// The float format of this width. This chooses its denormal mode, if that is not chosen yet.
    pub(super) fn format(&mut self, width: Width) -> Built<Format> {
        let format = Format::of(width).ok_or(NO_MEANING)?;
        let mode = self.tables.denormal_modes.iter().find(|(governed, _)| *governed == width);
        Ok(Format { flushes: !mode.map_or(Ok(true), |&(_, mode)| self.mode(mode))?, ..format })
    }

    fn float(&mut self, op: Op, width: Width, mut args: Vec<Bits<'c>>) -> Built<LaneBits<'c>> {
        if args.iter().any(|arg| arg.width.max(width) > MAX_CONSTANT_WIDTH) {
            return Err(NO_MEANING);
        }
        let x = args[0];
        if !matches!(op, Op::SITOFP | Op::UITOFP) {
            self.format(x.width)?;
        }
        if let Op::FPTOSI | Op::FPTOUI = op {
            let (signed, format) = (op == Op::FPTOSI, Format::of(x.width).ok_or(NO_MEANING)?);
            let (whole, limit) = (x.unary(Op::FTRUNC), 2f64.powi(i32::from(width) - i32::from(signed)));
            let bound = |value: f64| x.number(format.round(value) as i128);
            let defined = bound(if signed { -limit } else { 0.0 }).test(Op::FOLE, whole)
                & whole.test(Op::FOLT, bound(limit))
                & !x.equals(bound(f64::NEG_INFINITY));
            let saturating = if signed { Op::FPTOSI_SAT } else { Op::FPTOUI_SAT };
            return Ok(LaneBits { defined, ..LaneBits::exact(self.circuit.apply(saturating, width, &args)) });
        }
        if self.semantics.is_modelled(op) && args.len() == 1 {
            // One bit serves all estimates, since the hardware gives one operand one result.
            args.push(self.attached(x.number(0), "rounding", 1, Role::Garbage));
        }
        if self.tables.operators.has(op, crate::rules::term::Traits::COMMUTATIVE) {
            args[..2].sort_by_key(|arg| arg.wire);
        }
        let result = self.circuit.apply(op, width, &args);
        if self.semantics.unspecified_nan_width(op, width).is_none() {
            return Ok(LaneBits::exact(result));
        }
        let format = self.format(width)?;
        let loose = is_nan(result, format).select(result.number(!format.nan() as i128), result.number(0));
        let garbage = self.attached(result, "payload", width, Role::Garbage);
        Ok(LaneBits { loose, ..LaneBits::exact(result | garbage & loose) })
    }
}
