//! Evaluates an obligation on concrete values.

use std::fmt::Write;

use num_bigint::BigUint;
use smallvec::SmallVec;

use super::circuit::{Gate, GateKind, Wire};
use super::obligation::{Obligation, Tolerance};
use crate::rules::term::{MAX_ARITY, MAX_CONSTANT_WIDTH, Op, Width, mask, sign_extend};
use crate::verify::semantics::{Format, Semantics, SizedBits};

/// The value of each gate, for one value of each variable.
pub struct Evaluation<'p> {
    obligation: &'p Obligation,
    semantics: &'p Semantics<'p>,
    /// By gate: its value, or 0 if that does not fit.
    narrow: Vec<u128>,
    /// By gate: its value, if it or its first operand has more than 128 bits.
    wide: Vec<BigUint>,
}

impl<'p> Evaluation<'p> {
    pub fn new(obligation: &'p Obligation, semantics: &'p Semantics<'p>) -> Self {
        let count = obligation.gates.len();
        Self { obligation, semantics, narrow: vec![0; count], wide: vec![BigUint::ZERO; count] }
    }

    /// Computes every gate from `variables`. Returns how many of the assumptions fail.
    pub fn evaluate(&mut self, variables: &[u128]) -> usize {
        let gates = &self.obligation.gates;
        for (wire, &Gate { width, ref kind }) in gates.iter().enumerate() {
            let value = match *kind {
                GateKind::Variable(index) => variables[index],
                GateKind::Constant(value) => value,
                // A lowered `ctpop` or `bitreverse` extracts every bit, so avoid a copy of the wide value for
                // each.
                GateKind::Apply(Op::EXTRACT, ref args) if width == 1 && self.narrow[args[0]] == 0 => {
                    self.wide[args[0]].bit(self.narrow[args[1]] as u64).into()
                }
                GateKind::Apply(op, ref args) if width.max(gates[args[0]].width) > MAX_CONSTANT_WIDTH => {
                    self.wide[wire] = self.evaluate_wide(op, width, args);
                    self.narrow[wire] = u128::try_from(&self.wide[wire]).unwrap_or(0);
                    continue;
                }
                GateKind::Apply(op, ref args) => {
                    let args: SmallVec<[SizedBits; MAX_ARITY]> =
                        args.iter().map(|&arg| (self.narrow[arg], gates[arg].width)).collect();
                    self.semantics.evaluate(op, width, &args, self.obligation.modes()).unwrap_or(0)
                }
            };
            self.narrow[wire] = value;
        }
        self.obligation.assumptions.iter().filter(|&&wire| self.narrow[wire] == 0).count()
    }

    /// Returns the value of `wire`, whatever its width.
    pub fn big(&self, wire: Wire) -> BigUint {
        if self.narrow[wire] == 0 { self.wide[wire].clone() } else { self.narrow[wire].into() }
    }

    /// Computes a gate of more than 128 bits. Those are lowered as they are built, so few operators occur.
    fn evaluate_wide(&self, op: Op, width: Width, args: &[Wire]) -> BigUint {
        let from = self.obligation.gates[args[0]].width;
        let (a, b) = (self.big(args[0]), self.big(args[args.len().min(2) - 1]));
        let power = |bits: Width| BigUint::from(1u8) << bits;
        let extended =
            |to: Width| if a.bit((from - 1).into()) { &a + power(to) - power(from) } else { a.clone() };
        let amount = || u32::try_from(&b).unwrap_or(0) & (u32::from(width).next_power_of_two() - 1);
        let value = match op {
            Op::ADD => a + b,
            Op::SUB => a + power(width) - b,
            Op::MUL => a * b,
            Op::UDIV | Op::UREM if b == BigUint::ZERO => b,
            Op::UDIV => a / b,
            Op::UREM => a % b,
            Op::AND => a & b,
            Op::OR => a | b,
            Op::XOR => a ^ b,
            Op::SHL => &a << amount(),
            Op::LSHR => &a >> amount(),
            Op::ASHR => extended(3 * width) >> amount(),
            Op::EQ => (a == b).into(),
            Op::ULT => (a < b).into(),
            Op::SLT => ((a ^ power(from - 1)) < (b ^ power(from - 1))).into(),
            Op::SELECT => self.big(args[2 - self.narrow[args[0]] as usize]),
            Op::ZEXT => a,
            Op::SEXT => extended(width),
            Op::EXTRACT => a >> self.narrow[args[1]],
            Op::CONCAT => a | b << from,
            _ => unreachable!("{op:?} has no wide form"),
        };
        value & (power(width) - 1u8)
    }

    /// Returns the counterexample in words, if the last evaluation failed a goal or exceeded the tolerance.
    pub fn fault(&self) -> Option<String> {
        let failed = self.obligation.goals.iter().find(|(wire, _)| self.narrow[*wire] == 0);
        let mut text = failed.map(|goal| goal.1.to_owned()).or_else(|| {
            let tolerance = self.obligation.tolerance?;
            let error = self.error(tolerance)?;
            (error > tolerance.ulps.into())
                .then(|| format!("the error is {error:.3e} ulps, and the bound {}", tolerance.ulps))
        })?;
        for (index, &(wire, ref name)) in self.obligation.shown.iter().enumerate() {
            let (separator, width) =
                (if index == 0 { ": " } else { ", " }, self.obligation.gates[wire].width);
            _ = write!(text, "{separator}{name} = {:#x}:{width}", self.big(wire));
        }
        Some(text + &self.obligation.setting)
    }

    /// Returns the distance between the two sides in ulps, or `None` if both are NaN or the scale is
    /// infinite.
    fn error(&self, Tolerance { left, right, scale, .. }: Tolerance) -> Option<f64> {
        let format = self.semantics.format(self.obligation.gates[left].width, self.obligation.modes())?;
        let is_scaled = scale != left;
        let [left, right, scale] = [left, right, scale].map(|wire| self.narrow[wire]);
        if is_scaled && format.read(scale).is_infinite() || format.is_nan(left) && format.is_nan(right) {
            return None;
        }
        if format.is_nan(left) || format.is_nan(right) {
            return Some(f64::INFINITY);
        }
        // Where denormals are flushed, 0 and the least normal number are neighbours.
        let finest = if format.flushes { i32::from(format.fraction_bits) + 1 } else { 1 };
        let unit = format.exponent(left).max(format.exponent(scale)).max(finest);
        Some((in_units(format, left, unit) - in_units(format, right, unit)).abs())
    }
}

/// Returns the float `bits` in ulps of a number whose exponent is `unit`. Infinity counts as the next number
/// after the largest.
fn in_units(format: Format, bits: u128, unit: i32) -> f64 {
    let exponent = format.exponent(bits);
    let mantissa = bits & mask(format.fraction_bits) | u128::from(exponent > 0) << format.fraction_bits;
    let magnitude = mantissa as f64 * 2f64.powi((exponent.max(1) - unit).min(900));
    if sign_extend(bits, format.width) < 0 { -magnitude } else { magnitude }
}
