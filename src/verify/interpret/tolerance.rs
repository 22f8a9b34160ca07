//! Running error analysis, for code that approximates in its own way.
//!
//! A step that LLVM allows to be inexact gives the true value and a bound on the error. Each later step is tried at
//! the ends of its operands' ranges, which gives the range of its result. The bits that differ within a range are
//! open, so that comparing results needs nothing new.

use smallvec::SmallVec;

use super::code::{RuleResult, TempId};
use super::promises::Promises;
use super::value::{Arithmetic, LaneValue, SizedValue};
use super::wave::InterpretedWave;
use crate::rules::term::{MAX_ARITY, Node, Op, Width, mask};
use crate::verify::semantics::Format;

/// The error of a step that a fast-math flag lets the compiler rearrange.
const FAST_MATH_ULPS: f64 = 4.0;
/// Another compiler's expansion may be this many times worse than that of an `inexact` rule.
const SLACK: f64 = 2.0;

/// The bound of an `inexact` rule, in one lane.
#[derive(Clone, Copy)]
pub struct RuleBound {
    ulps: f64,
    /// The ulps are those of this float, where it is larger than the result.
    scale: Option<LaneValue>,
    /// Whether the operands are sure to be in the rule's domain.
    applies: bool,
    fuses: bool,
}

/// All that allows one step to be inexact.
#[derive(Clone, Copy)]
pub struct Licence {
    pub promises: Promises,
    /// From `!fpmath`.
    pub ulps: u32,
    pub rule: Option<RuleBound>,
}

impl InterpretedWave<'_> {
    pub fn bound_of(&self, rule: RuleResult, lane: usize) -> RuleBound {
        RuleBound {
            ulps: rule.ulps.into(),
            scale: rule.scale.map(|scale| self.get(scale, lane)),
            applies: rule.domain.is_none_or(|domain| self.get(domain, lane).exact() == Some(1)),
            fuses: rule.fuses,
        }
    }
}

/// The distance between neighbouring floats near `number`. Where denormals are flushed, 0 and the least normal are such.
fn ulp(format: Format, number: f64) -> f64 {
    let (bias, fraction) = (format.exponent(format.infinity()) / 2, i32::from(format.fraction_bits));
    let exponent =
        format.exponent(format.round(number)).clamp(if format.flushes { fraction + 1 } else { 1 }, 2 * bias);
    crate::verify::semantics::scale(1.0, (exponent - bias - fraction).into())
}

/// The float `bits`, give or take `error`.
fn around(format: Format, bits: u128, error: f64) -> LaneValue {
    let [low, high] = [-error, error].map(|step| format.round(format.read(bits) + step));
    let magnitude = |bits: u128| bits & !format.sign();
    if magnitude(low).max(magnitude(high)) >= format.infinity() {
        return LaneValue::undef(format.width);
    }
    let unknown = match (low ^ high) & format.sign() {
        0 => up_to_highest(low ^ bits | high ^ bits),
        _ => format.sign() | up_to_highest(magnitude(low | high)),
    };
    LaneValue { error, ..LaneValue::partly_known(bits, unknown) }
}

/// Every bit from the highest of `bits` down.
fn up_to_highest(bits: u128) -> u128 {
    u128::MAX.unbounded_shr(bits.leading_zeros())
}

/// The least and the greatest float that `value` may be, if both are finite.
fn range(format: Format, value: LaneValue) -> Option<[f64; 2]> {
    let (number, most) = (format.read(value.bits), format.read(value.most()));
    let ends = match value.unknown & format.sign() {
        _ if value.error != 0.0 => [number - value.error, number + value.error],
        0 => [format.read(value.least()), most],
        _ => [most, -most],
    };
    ends.iter().all(|end| end.is_finite()).then(|| [ends[0].min(ends[1]), ends[0].max(ends[1])])
}

impl Arithmetic<'_> {
    /// Whether a rule's `expanded` value keeps to its bound, and so has the special values of the `exact` function.
    pub fn is_within(&self, expanded: LaneValue, exact: LaneValue, width: Width, bound: RuleBound) -> bool {
        let format = self.semantics.format(width, self.modes).filter(|_| bound.applies && !bound.fuses);
        let is_certain =
            |value: &LaneValue| value.unknown == 0 || format.is_some_and(|format| value.is_nan(format));
        let Some(format) = format.filter(|_| [expanded, exact].iter().chain(&bound.scale).all(is_certain))
        else {
            return true;
        };
        let scale = bound.scale.map_or(0.0, |scale| format.read(scale.bits).abs());
        // Infinity counts as the number after the largest.
        let largest = format.read(format.infinity() - 1);
        let [found, truth] = [expanded, exact].map(|value| format.read(value.bits).clamp(-largest, largest));
        scale.is_infinite()
            || found.is_nan() && truth.is_nan()
            || (found - truth).abs() <= bound.ulps * ulp(format, truth.abs().max(scale))
    }

    /// As [`Self::apply`], where a float with open bits stands for a range.
    pub fn apply_to_ranges(&self, op: Op, width: Width, args: &[SizedValue]) -> LaneValue {
        let by_bits = self.apply(op, width, args);
        match op {
            _ if by_bits.is_poison && args.iter().any(|arg| arg.0.is_poison) || by_bits.unknown == 0 => {
                by_bits
            }
            Op::FNEG | Op::FABS => LaneValue { error: args[0].0.error, ..by_bits },
            Op::FCOPYSIGN if args[1].0.unknown >> (args[1].1 - 1) == 0 => {
                LaneValue { error: args[0].0.error, ..by_bits }
            }
            Op::SELECT if args[0].0.unknown != 0 => self.either(args[1], args[2].0).unwrap_or(by_bits),
            _ => self.at_corners(op, width, args).unwrap_or(by_bits),
        }
    }

    /// A range that holds two others. One of them must be known to be a float.
    fn either(&self, (one, width): SizedValue, other: LaneValue) -> Option<LaneValue> {
        let format = Format::of(width).filter(|_| one.error != 0.0 || other.error != 0.0)?;
        let ends = [range(format, one)?, range(format, other)?];
        let distances = ends.as_flattened().iter().map(|end| (end - format.read(one.bits)).abs());
        Some(around(format, one.bits, distances.fold(0.0, f64::max)))
    }

    /// Tries `op` at each combination of the ends of its operands. `None` if they are not floats with ranges.
    fn at_corners(&self, op: Op, width: Width, args: &[SizedValue]) -> Option<LaneValue> {
        let mut ranges: SmallVec<[(usize, Format, [f64; 2]); MAX_ARITY]> = SmallVec::new();
        for (index, &(value, from)) in args.iter().enumerate().filter(|(_, arg)| arg.0.unknown != 0) {
            let format = self.float_operand(op, index, from)?;
            ranges.push((index, format, range(format, value)?));
        }
        let format = self.semantics.format(width, self.modes).filter(|_| self.gives_float(op, width));
        let centre: SmallVec<[SizedValue; MAX_ARITY]> =
            args.iter().map(|&(value, from)| (LaneValue::known(value.bits), from)).collect();
        let result = self.apply(op, width, &centre).exact().filter(|_| !ranges.is_empty())?;
        let (mut corner, mut error, mut differing) = (centre.clone(), 0.0f64, 0);
        for ends in 0..1 << ranges.len() {
            for (bit, &(index, format, range)) in ranges.iter().enumerate() {
                corner[index].0 = LaneValue::known(format.round(range[ends >> bit & 1]));
            }
            let bits = self.apply(op, width, &corner).exact()?;
            differing |= bits ^ result;
            error = error.max(format.map_or(0.0, |format| (format.read(bits) - format.read(result)).abs()));
        }
        // The corners miss a pole between them, and two operands that meet.
        let ends = |index: usize| range(Format::of(args.get(index)?.1)?, args[index].0);
        let overlap = |[a, b]: [f64; 2], [c, d]: [f64; 2]| a <= d && c <= b;
        let has_zero = |index: usize| ends(index).is_some_and(|ends| overlap(ends, [0.0; 2]));
        match format {
            Some(_) if op == Op::FDIV && has_zero(1) => None,
            Some(_) if matches!(op, Op::FSIN | Op::FCOS) && args[0].0.error > 0.1 => None,
            Some(format) if error == 0.0 && matches!(op, Op::FFLOOR | Op::FCEIL | Op::FTRUNC | Op::FRINT) => {
                Some(around(format, result, 0.0))
            }
            Some(format) => Some(around(format, result, error + ulp(format, format.read(result)))),
            None if op == Op::FCLASS && has_zero(0) => None,
            None if width == 1 && ends(0).zip(ends(1)).is_some_and(|(a, b)| overlap(a, b)) => None,
            None => Some(LaneValue::partly_known(result, up_to_highest(differing))),
        }
    }

    /// `exact`, the true value of `node`, with the error that `licence` allows.
    pub fn loosened(
        &self,
        exact: LaneValue,
        node: &Node<TempId>,
        args: &[SizedValue],
        licence: Licence,
    ) -> LaneValue {
        let format =
            self.semantics.format(node.width, self.modes).filter(|_| self.gives_float(node.op, node.width));
        let Some(format) = format.filter(|_| exact.unknown != mask(node.width)) else { return exact };
        let rounds = matches!(node.op, Op::FADD | Op::FSUB | Op::FMUL | Op::FMA | Op::FDIV | Op::FSQRT);
        let is_fast = rounds && licence.promises.has(Promises::APPROXIMATE);
        let may_fuse = rounds && licence.promises.has(Promises::CONTRACT);
        let rule = licence.rule.filter(|rule| !rule.fuses);
        if !is_fast && !may_fuse && licence.ulps == 0 && rule.is_none() {
            return exact;
        }
        let number = format.read(exact.bits);
        // A sum that is rearranged, or fused, has the error of its largest term.
        let largest = match node.op {
            Op::FADD | Op::FSUB if is_fast || may_fuse => {
                format.read(args[0].0.bits).abs() + format.read(args[1].0.bits).abs()
            }
            Op::FMA if is_fast || may_fuse => number.abs() + 2.0 * format.read(args[2].0.bits).abs(),
            _ => number.abs(),
        };
        let scale = rule.and_then(|rule| rule.scale).map_or(0.0, |scale| format.read(scale.bits).abs());
        // Rearranged steps may overflow or underflow where the written ones do not, and the other way round.
        let limit = format.read(format.infinity() - 1).powf(if node.width == 16 { 1.0 } else { 0.5 });
        let is_extreme = |number: f64| number != 0.0 && !(limit.recip()..=limit).contains(&number.abs());
        let operands = args.iter().filter(|arg| arg.1 == node.width).map(|arg| format.read(arg.0.bits));
        if rule.is_some_and(|rule| !rule.applies)
            || scale.is_infinite()
            || is_fast && operands.chain([number]).any(is_extreme)
        {
            return LaneValue::undef(node.width);
        }
        // Special values are exact.
        if !number.is_finite() || exact.is_nan(format) {
            return exact;
        }
        let ulps = [
            f64::from(licence.ulps),
            rule.map_or(0.0, |rule| SLACK * rule.ulps),
            if is_fast { FAST_MATH_ULPS } else { f64::from(u8::from(may_fuse)) },
        ];
        let ulps = ulps.into_iter().fold(0.0, f64::max);
        let earlier =
            range(format, exact).map_or(f64::INFINITY, |[low, high]| (number - low).max(high - number));
        around(format, exact.bits, earlier + ulps * ulp(format, largest.max(scale)))
    }
}
