//! Flags such as `nsw` and `nnan`: a broken promise makes the result poison.

use super::value::{Arithmetic, LaneValue, SizedValue};
use crate::rules::term::{Op, Width, mask, sign_extend};
use crate::verify::semantics::Format;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Promises(u32);

/// The last two are not MIR flags. `snan-may-win` marks a minimum or a maximum whose result is open if an operand is a
/// signalling NaN. `same-aperture` marks an `inbounds` flat pointer, which must stay in the memory that it points into.
const NAMES: [&str; 16] = [
    "nuw",
    "nsw",
    "nusw",
    "exact",
    "disjoint",
    "nneg",
    "samesign",
    "nnan",
    "ninf",
    "nsz",
    "arcp",
    "contract",
    "afn",
    "reassoc",
    "snan-may-win",
    "same-aperture",
];

impl Promises {
    pub const NONE: Self = Self(0);
    const NUW: Self = Self(1);
    const NSW: Self = Self(1 << 1);
    const NUSW: Self = Self(1 << 2);
    const EXACT: Self = Self(1 << 3);
    const DISJOINT: Self = Self(1 << 4);
    const NNEG: Self = Self(1 << 5);
    const SAMESIGN: Self = Self(1 << 6);
    const NNAN: Self = Self(1 << 7);
    const NINF: Self = Self(1 << 8);
    const NSZ: Self = Self(1 << 9);
    const OF_INTEGERS: Self = Self(0x7f);
    const ARCP: Self = Self(1 << 10);
    pub const CONTRACT: Self = Self(1 << 11);
    const AFN: Self = Self(1 << 12);
    const REASSOC: Self = Self(1 << 13);
    pub const APPROXIMATE: Self = Self(Self::ARCP.0 | Self::AFN.0 | Self::REASSOC.0);
    const SNAN_MAY_WIN: Self = Self(1 << 14);
    const SAME_APERTURE: Self = Self(1 << 15);

    pub fn parse(words: &str) -> Self {
        let bits = words.split(' ').filter_map(|word| NAMES.iter().position(|&name| name == word));
        Self(bits.fold(0, |all, bit| all | 1 << bit))
    }

    pub fn contracting(self) -> Self {
        Self(self.0 | Self::CONTRACT.0)
    }

    pub fn without_infinities(self) -> Self {
        Self(self.0 | Self::NINF.0)
    }

    pub fn has(self, any: Self) -> bool {
        self.0 & any.0 != 0
    }

    /// The `result` of `op` under these flags: poison if one is broken, and with more open bits under `nsz`.
    pub fn apply(
        self,
        arithmetic: &Arithmetic<'_>,
        op: Op,
        args: &[SizedValue],
        (mut result, width): SizedValue,
    ) -> LaneValue {
        if self == Self::NONE || result.is_poison {
            return result;
        }
        if self.has(Self::OF_INTEGERS) && !self.hold_for_integers(arithmetic, op, args, result.bits, width) {
            return LaneValue::poison(width);
        }
        let moves_floats = matches!(op, Op::SELECT | Op::FNEG | Op::FABS | Op::FCOPYSIGN);
        let format = Format::of(width).filter(|_| moves_floats || arithmetic.gives_float(op, width));
        let operands = args.iter().enumerate().filter_map(|(index, &(value, from))| {
            let sign = Format::of(from).filter(|_| op == Op::FCOPYSIGN);
            Some((value, arithmetic.float_operand(op, index, from).or(sign)?))
        });
        let mut floats = operands.chain(format.map(|format| (result, format)));
        if self.has(Self(Self::NNAN.0 | Self::NINF.0)) && floats.clone().any(|float| self.forbids(float)) {
            return LaneValue::poison(width);
        }
        let Some(format) = format else { return result };
        let is_zero =
            |(value, format): (LaneValue, Format)| value.bits & !value.unknown & !format.sign() == 0;
        // The sign of a zero operand shows only in a result that is zero or infinite, or takes that sign.
        let shows_sign = op == Op::FCOPYSIGN
            || result.bits & mask(format.fraction_bits) == 0
                && format.exponent(result.bits) == format.exponent(format.infinity());
        if self.has(Self::NSZ) && (is_zero((result, format)) || shows_sign && floats.any(is_zero)) {
            result.unknown |= format.sign();
        }
        if self.has(Self::SNAN_MAY_WIN)
            && arithmetic.has_signalling_operand(op, args)
            && !result.is_nan(format)
        {
            result.unknown = mask(width);
        }
        result
    }

    fn forbids(self, (value, format): (LaneValue, Format)) -> bool {
        let (most, fraction) = (value.bits | value.unknown, mask(format.fraction_bits));
        most & format.infinity() == format.infinity()
            && (self.has(Self::NNAN) && most & fraction != 0
                || self.has(Self::NINF)
                    && !value.is_nan(format)
                    && value.bits & !value.unknown & fraction == 0)
    }

    fn hold_for_integers(
        self,
        arithmetic: &Arithmetic<'_>,
        op: Op,
        args: &[SizedValue],
        result: u128,
        width: Width,
    ) -> bool {
        if args.iter().any(|arg| arg.0.unknown != 0) {
            return false;
        }
        let (a, b, from) = (args[0].0.bits, args.get(1).map_or(0, |arg| arg.0.bits), args[0].1);
        let (signed_a, signed_b, signed) =
            (sign_extend(a, from), sign_extend(b, from), sign_extend(result, width));
        let (unsigned_fits, signed_fits) = match op {
            Op::ADD => (a.checked_add(b) == Some(result), signed_a.checked_add(signed_b) == Some(signed)),
            Op::SUB => (a >= b, signed_a.checked_sub(signed_b) == Some(signed)),
            Op::MUL => (a.checked_mul(b) == Some(result), signed_a.checked_mul(signed_b) == Some(signed)),
            Op::SHL if b < 128 => (result >> b == a, signed >> b == signed_a),
            Op::EXTRACT => (result == a, signed == signed_a),
            _ => (true, true),
        };
        let is_exact = || match op {
            Op::LSHR | Op::ASHR => u128::from(a.trailing_zeros()) >= b,
            Op::UDIV | Op::SDIV => result.wrapping_mul(b) & mask(width) == a,
            _ => true,
        };
        (!self.has(Self::NUW) || unsigned_fits)
            && (!self.has(Self::NSW) || signed_fits)
            && (!self.has(Self::NUSW) || a.checked_add_signed(signed_b) == Some(result))
            && (!self.has(Self::EXACT) || is_exact())
            && (!self.has(Self::DISJOINT) || a & b == 0)
            && (!self.has(Self::NNEG) || signed_a >= 0)
            && (!self.has(Self::SAMESIGN) || (signed_a < 0) == (signed_b < 0))
            && (!self.has(Self::SAME_APERTURE) || arithmetic.aperture(a) == arithmetic.aperture(result))
    }
}
