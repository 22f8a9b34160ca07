//! The types of the numbers that matrix products and conversions pack into registers.

use crate::rules::lang::Tables;
use crate::verify::semantics::{Format, scale};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    Integer {
        bits: u32,
        is_signed: bool,
    },
    Float(u32),
    /// A float that keeps only 10 bits of its fraction.
    ShortenedFloat,
    Small(SmallFloat),
}

/// `bfloat`, or a float of at most 8 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SmallFloat {
    exponent_bits: u32,
    fraction_bits: u32,
    specials: Specials,
}

/// Which bits are no finite number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Specials {
    /// The largest exponent has the infinities and the NaNs.
    Ieee,
    /// The largest magnitude is a NaN.
    OneNan,
    /// What would be -0 is a NaN. The exponent's bias is one more.
    NanForZero,
    None,
}

#[derive(Clone, Copy, Debug)]
pub enum Rounding {
    NearestEven,
    /// Adds this many parts in 2^32 of the last place to the magnitude, and then rounds that down.
    Stochastic(u32),
}

impl SmallFloat {
    pub const HALF: Self = Self { exponent_bits: 5, fraction_bits: 10, specials: Specials::Ieee };
    pub const BFLOAT: Self = Self { exponent_bits: 8, fraction_bits: 7, specials: Specials::Ieee };

    /// `has_one_zero` chooses between the two encodings of 8 bits.
    pub fn named(name: &str, has_one_zero: bool) -> Option<Self> {
        let (exponent_bits, fraction_bits, specials) = match name {
            "bf16" => return Some(Self::BFLOAT),
            "fp8" => (4, 3, if has_one_zero { Specials::NanForZero } else { Specials::OneNan }),
            "bf8" => (5, 2, if has_one_zero { Specials::NanForZero } else { Specials::Ieee }),
            "fp6" => (2, 3, Specials::None),
            "bf6" => (3, 2, Specials::None),
            "fp4" => (2, 1, Specials::None),
            _ => return None,
        };
        Some(Self { exponent_bits, fraction_bits, specials })
    }

    fn sign(self) -> u64 {
        1 << (self.exponent_bits + self.fraction_bits)
    }

    /// The power of 2 that the last place of a denormal is.
    fn least_power(self) -> i128 {
        let bias = (1 << (self.exponent_bits - 1)) - i128::from(self.specials != Specials::NanForZero);
        1 - bias - i128::from(self.fraction_bits)
    }

    /// The bits of the largest finite number.
    fn largest(self) -> u64 {
        match self.specials {
            Specials::Ieee => self.sign() - (1 << self.fraction_bits) - 1,
            Specials::OneNan => self.sign() - 2,
            Specials::NanForZero | Specials::None => self.sign() - 1,
        }
    }

    pub fn read(self, raw: u64) -> f64 {
        let (magnitude, sign) = (raw % self.sign(), if raw & self.sign() == 0 { 1.0 } else { -1.0 });
        let (exponent, fraction) = (magnitude >> self.fraction_bits, magnitude % (1 << self.fraction_bits));
        match self.specials {
            Specials::NanForZero if raw == self.sign() => f64::NAN,
            Specials::Ieee if magnitude == self.largest() + 1 => sign * f64::INFINITY,
            _ if magnitude > self.largest() => f64::NAN,
            _ => {
                let mantissa = fraction | u64::from(exponent > 0) << self.fraction_bits;
                sign * scale(mantissa as f64, i128::from(exponent.max(1) - 1) + self.least_power())
            }
        }
    }

    /// Too large a number gives an infinity, or else a NaN, or else the largest number.
    pub fn round(self, number: f64, rounding: Rounding) -> u64 {
        let exponent = i128::from(number.abs().to_bits() >> 52) - 1023;
        let last_place = (exponent - i128::from(self.fraction_bits)).max(self.least_power());
        let places = scale(number.abs(), -last_place);
        let mantissa = match rounding {
            Rounding::NearestEven => places.round_ties_even(),
            Rounding::Stochastic(random) => (places + scale(random.into(), -32)).floor(),
        };
        let magnitude =
            ((last_place - self.least_power()) << self.fraction_bits) as u64 + mantissa as u32 as u64;
        let sign = if number.is_sign_negative() { self.sign() } else { 0 };
        let fits = number.is_finite() && magnitude <= self.largest();
        match self.specials {
            Specials::NanForZero if !fits => self.sign(),
            Specials::NanForZero if magnitude == 0 => 0,
            _ if fits => sign | magnitude,
            Specials::Ieee if number.is_nan() => (self.largest() + 1) | 1 << (self.fraction_bits - 1),
            Specials::None => sign | self.largest(),
            _ => sign | (self.largest() + 1),
        }
    }
}

impl Element {
    pub fn named(name: &str, tables: &Tables) -> Option<Self> {
        Some(match name {
            "f16" | "f32" | "f64" => Self::Float(name[1..].parse().ok()?),
            "xf32" => Self::ShortenedFloat,
            "i8" | "i32" => Self::Integer { bits: name[1..].parse().ok()?, is_signed: true },
            "iu4" | "iu8" => Self::Integer { bits: name[2..].parse().ok()?, is_signed: false },
            _ => Self::Small(SmallFloat::named(name, tables.has_feature("fp8-fnuz"))?),
        })
    }

    pub fn bits(self) -> usize {
        match self {
            Self::Integer { bits, .. } | Self::Float(bits) => bits as usize,
            Self::ShortenedFloat => 32,
            Self::Small(format) => format.sign().ilog2() as usize + 1,
        }
    }

    pub fn read(self, raw: u64) -> f64 {
        match self {
            Self::Integer { bits, is_signed: true } => ((raw << (64 - bits)) as i64 >> (64 - bits)) as f64,
            Self::Integer { .. } => raw as f64,
            Self::Float(bits) => Format::of(bits as u16).map_or(f64::NAN, |format| format.read(raw.into())),
            Self::ShortenedFloat => f32::from_bits(raw as u32 & !0x1fff).into(),
            Self::Small(format) => format.read(raw),
        }
    }

    /// `saturates` is for integers.
    pub fn round(self, number: f64, saturates: bool) -> u64 {
        match self {
            Self::Float(bits) => Format::of(bits as u16).map_or(0, |format| format.round(number) as u64),
            Self::Small(format) => format.round(number, Rounding::NearestEven),
            _ if saturates => (number as i32 as u32).into(),
            _ => (number as i64 as u32).into(),
        }
    }
}

/// The power of 2 that a scale's 8 bits of exponent stand for.
pub fn power_of_scale(exponent: u64) -> f64 {
    if exponent == 255 { f64::NAN } else { scale(1.0, i128::from(exponent) - 127) }
}

#[cfg(test)]
mod tests {
    use rustc_apfloat::ieee::{BFloat, Double, Float8E4M3FN, Float8E5M2, Half};
    use rustc_apfloat::{Float, FloatConvert};

    use super::*;

    /// Every number, the halves and the quarters between them, and some beyond the largest.
    fn agrees_with_llvm<T: Float + FloatConvert<Double>>(format: SmallFloat)
    where
        Double: FloatConvert<T>,
    {
        for raw in 0..2 * format.sign() {
            let wide: Double = T::from_bits(raw.into()).convert(&mut false).value;
            let (expected, found) = (f64::from_bits(wide.to_bits() as u64), format.read(raw));
            assert!(found.to_bits() == expected.to_bits() || found.is_nan() && expected.is_nan(), "{raw:#x}");
            let step = if raw % format.sign() == 0 { 0.0 } else { found - format.read(raw - 1) };
            for number in
                (0..4).map(|quarters| found + step * f64::from(quarters) / 4.0).filter(|it| it.is_finite())
            {
                let narrow: T = Double::from_bits(number.to_bits().into()).convert(&mut false).value;
                assert_eq!(
                    u128::from(format.round(number, Rounding::NearestEven)),
                    narrow.to_bits(),
                    "{number}"
                );
            }
        }
    }

    #[test]
    fn formats_agree_with_llvms() {
        agrees_with_llvm::<Half>(SmallFloat::HALF);
        agrees_with_llvm::<BFloat>(SmallFloat::BFLOAT);
        agrees_with_llvm::<Float8E4M3FN>(SmallFloat::named("fp8", false).unwrap());
        agrees_with_llvm::<Float8E5M2>(SmallFloat::named("bf8", false).unwrap());
    }

    /// From AMD's CDNA 3 manual, and the Open Compute Project's MX specification.
    #[test]
    fn the_other_formats_have_their_published_ranges() {
        for (name, least, largest, overflow) in [
            ("fp8", 2f64.powi(-10), 240.0, 0x80),
            ("bf8", 2f64.powi(-17), 57344.0, 0x80),
            ("fp6", 0.125, 7.5, 0x1f),
            ("bf6", 0.0625, 28.0, 0x1f),
            ("fp4", 0.5, 6.0, 0x7),
        ] {
            let format = SmallFloat::named(name, true).unwrap();
            assert_eq!([format.read(1), format.read(format.sign() - 1)], [least, largest], "{name}");
            assert_eq!(format.round(2.0 * largest, Rounding::NearestEven), overflow, "{name}");
            for raw in (0..2 * format.sign()).filter(|&raw| !format.read(raw).is_nan()) {
                assert_eq!(format.round(format.read(raw), Rounding::Stochastic(u32::MAX)), raw, "{name}");
            }
        }
    }
}
