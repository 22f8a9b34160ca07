//! IEEE 754 arithmetic, rounded to nearest even.
//!
//! Narrow floats are computed as doubles. Those have more than twice the precision, so for a sum, a
//! product, a quotient or a root, rounding twice gives what rounding once does.

use half::f16;
use rustc_apfloat::ieee::{BFloat, Double, Half};
use rustc_apfloat::{Float, FloatConvert};

use super::SizedBits;
use crate::rules::term::{Op, Width, fraction_bits, mask, sign_extend};

/// The float operators that are not [`crate::rules::term::Traits::QUIET`], yet leave a NaN's payload unspecified.
pub const MAY_PASS_NANS: [Op; 14] = [
    Op::FMINNUM,
    Op::FMAXNUM,
    Op::FMINIMUM,
    Op::FMAXIMUM,
    Op::FREXP_MANT,
    Op::FEXP,
    Op::FEXP2,
    Op::FEXP10,
    Op::FPOW,
    Op::FLOG,
    Op::FLOG2,
    Op::FLOG10,
    Op::FSIN,
    Op::FCOS,
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub width: Width,
    pub fraction_bits: Width,
    /// Arithmetic reads and writes a denormal as a zero of the same sign.
    pub flushes: bool,
    /// With `flushes`: the side on which denormals are kept all the same.
    pub spares: Option<Side>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Operands,
    Results,
}

impl Format {
    pub const BFLOAT: Self = Self { width: 16, fraction_bits: 7, flushes: false, spares: None };

    /// The format of this width, with denormals.
    pub fn of(width: Width) -> Option<Self> {
        Some(Self { width, fraction_bits: fraction_bits(width)?, flushes: false, spares: None })
    }

    pub fn sign(self) -> u128 {
        1 << (self.width - 1)
    }

    pub fn infinity(self) -> u128 {
        mask(self.width - 1) & !mask(self.fraction_bits)
    }

    pub fn quiet_bit(self) -> u128 {
        1 << (self.fraction_bits - 1)
    }

    /// The quiet NaN that represents a NaN with an unspecified payload.
    pub fn nan(self) -> u128 {
        self.infinity() | self.quiet_bit()
    }

    pub fn is_nan(self, bits: u128) -> bool {
        bits & !self.sign() > self.infinity()
    }

    /// The biased exponent.
    pub fn exponent(self, bits: u128) -> i32 {
        ((bits & self.infinity()) >> self.fraction_bits) as i32
    }

    pub fn flush(self, bits: u128) -> u128 {
        self.flush_on(Side::Results, bits)
    }

    fn flush_on(self, side: Side, bits: u128) -> u128 {
        let is_flushed = self.flushes && self.spares != Some(side) && bits & self.infinity() == 0;
        if is_flushed { bits & self.sign() } else { bits }
    }

    pub fn read(self, bits: u128) -> f64 {
        let bits = self.flush_on(Side::Operands, bits);
        match self.width {
            16 if self == Self::BFLOAT => f32::from_bits((bits as u32) << 16).into(),
            16 => f16::from_bits(bits as u16).to_f64(),
            32 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits as u64),
        }
    }

    pub fn round(self, value: f64) -> u128 {
        self.flush(match self.width {
            _ if value.is_nan() => self.nan(),
            16 if self == Self::BFLOAT => narrowed::<BFloat>(value),
            // `f16::from_f64` rounds twice.
            16 => narrowed::<Half>(value),
            32 => (value as f32).to_bits().into(),
            _ => value.to_bits().into(),
        })
    }

    /// The bit that stands for the class of `bits` in the mask of `fclass`.
    fn class(self, bits: u128) -> u32 {
        let magnitude = bits & !self.sign();
        let from_zero = match magnitude {
            _ if self.is_nan(bits) => return (bits & self.quiet_bit() != 0).into(),
            0 => 0,
            _ if magnitude == self.infinity() => 3,
            _ if self.exponent(bits) == 0 => 1,
            _ => 2,
        };
        if bits == magnitude { 6 + from_zero } else { 5 - from_zero }
    }

    pub fn fma(self, [a, b, c]: [f64; 3]) -> u128 {
        self.round(match self.width {
            16 => {
                let [a, b, c] = [a, b, c].map(|value| Half::from_bits(f16::from_f64(value).to_bits().into()));
                f16::from_bits(a.mul_add(b, c).value.to_bits() as u16).to_f64()
            }
            32 => (a as f32).mul_add(b as f32, c as f32).into(),
            _ => a.mul_add(b, c),
        })
    }
}

fn narrowed<Narrow: Float>(value: f64) -> u128
where
    Double: FloatConvert<Narrow>,
{
    Double::from_bits(value.to_bits().into()).convert(&mut false).value.to_bits()
}

/// `value` times 2 to the `exponent`, rounded once.
pub fn scale(value: f64, exponent: i128) -> f64 {
    let scaled = Double::from_bits(value.to_bits().into()).scalbn(exponent.clamp(-4096, 4096) as i32);
    f64::from_bits(scaled.to_bits() as u64)
}

/// The exponent that leaves a mantissa from 0.5 up to 1; 0 for a zero, an infinity or a NaN.
fn frexp_exponent(value: f64) -> i128 {
    let double = Double::from_bits(value.to_bits().into());
    if double.is_finite_non_zero() { i128::from(double.ilogb()) + 1 } else { 0 }
}

pub fn evaluate(
    op: Op,
    width: Width,
    args: &[SizedBits],
    format: impl Fn(Width) -> Option<Format>,
) -> Option<u128> {
    let (bits, from) = args[0];
    if matches!(op, Op::SITOFP | Op::UITOFP) {
        let negative = op == Op::SITOFP && sign_extend(bits, from) < 0;
        let magnitude = if negative { sign_extend(bits, from).unsigned_abs() } else { bits };
        let rounded = if width == 32 { f64::from(magnitude as f32) } else { magnitude as f64 };
        return Some(format(width)?.round(if negative { -rounded } else { rounded }));
    }
    let source = format(from)?;
    let operand = |index: usize| args.get(index).map_or(0.0, |arg| source.read(arg.0));
    let (a, b) = (operand(0), operand(1));
    let unordered = a.is_nan() || b.is_nan();
    let (least, most) = if a.total_cmp(&b).is_le() { (a, b) } else { (b, a) };
    let value = match op {
        Op::FADD => a + b,
        Op::FSUB => a - b,
        Op::FMUL => a * b,
        Op::FDIV => a / b,
        Op::FMA => return Some(source.fma([a, b, operand(2)])),
        Op::FSQRT => a.sqrt(),
        Op::FPEXT | Op::FPTRUNC | Op::FCANONICALIZE => a,
        Op::FMINNUM | Op::FMAXNUM if a.is_nan() => b,
        Op::FMINNUM | Op::FMAXNUM if b.is_nan() => a,
        Op::FMINIMUM | Op::FMAXIMUM if unordered => f64::NAN,
        Op::FMINNUM | Op::FMINIMUM => least,
        Op::FMAXNUM | Op::FMAXIMUM => most,
        Op::FFLOOR => a.floor(),
        Op::FCEIL => a.ceil(),
        Op::FTRUNC => a.trunc(),
        Op::FRINT => a.round_ties_even(),
        Op::FROUND => a.round(),
        Op::FLDEXP => scale(a, sign_extend(args[1].0, args[1].1)),
        Op::FREXP_MANT => scale(a, -frexp_exponent(a)),
        Op::FREXP_EXP => return Some(frexp_exponent(a) as u128 & mask(width)),
        Op::FEXP => a.exp(),
        Op::FEXP2 => a.exp2(),
        Op::FEXP10 => 10f64.powf(a),
        Op::FPOW => a.powf(b),
        Op::FLOG => a.ln(),
        Op::FLOG2 => a.log2(),
        Op::FLOG10 => a.log10(),
        Op::FSIN => a.sin(),
        Op::FCOS => a.cos(),
        Op::FPTOSI | Op::FPTOUI | Op::FPTOSI_SAT | Op::FPTOUI_SAT => return to_integer(op, a.trunc(), width),
        Op::FCLASS => return Some(args[1].0 >> source.class(bits) & 1),
        Op::FOEQ => return Some((a == b).into()),
        Op::FONE => return Some((a != b && !unordered).into()),
        Op::FOLT => return Some((a < b).into()),
        Op::FOLE => return Some((a <= b).into()),
        Op::FORD => return Some((!unordered).into()),
        Op::FUNO => return Some(unordered.into()),
        Op::FUEQ => return Some((a == b || unordered).into()),
        Op::FUNE => return Some((a != b).into()),
        Op::FULT => return Some((a < b || unordered).into()),
        Op::FULE => return Some((a <= b || unordered).into()),
        _ => return None,
    };
    Some(format(width)?.round(value))
}

fn to_integer(op: Op, whole: f64, width: Width) -> Option<u128> {
    let (fits, saturated) = if matches!(op, Op::FPTOSI | Op::FPTOSI_SAT) {
        let (bound, most) = (2f64.powi(i32::from(width) - 1), mask(width - 1) as i128);
        ((-bound..bound).contains(&whole), (whole as i128).clamp(!most, most) as u128 & mask(width))
    } else {
        ((0.0..2f64.powi(width.into())).contains(&whole), (whole as u128).min(mask(width)))
    };
    (fits || matches!(op, Op::FPTOSI_SAT | Op::FPTOUI_SAT)).then_some(saturated)
}
