//! The integer operators, including those that constant folding leaves alone.

use super::SizedBits;
use crate::rules::term::{Op, Width, fold, mask, sign_extend};

pub fn evaluate(op: Op, width: Width, args: &[SizedBits]) -> Option<u128> {
    let from = args[0].1;
    let operands = std::array::from_fn(|index| args.get(index).map_or(0, |arg| arg.0));
    if let Some(value) = fold(op, width, from, operands) {
        return Some(value);
    }
    let [a, b, _] = operands;
    let (signed_a, signed_b) = (sign_extend(a, from), sign_extend(b, from));
    let overflows =
        |exact: Option<i128>| u128::from(exact.is_none_or(|exact| sign_extend(exact as u128, from) != exact));
    let result = match op {
        Op::UDIV => a.checked_div(b)?,
        Op::UREM => a.checked_rem(b)?,
        Op::SDIV | Op::SREM if overflows(signed_a.checked_div(signed_b)) != 0 => return None,
        Op::SDIV => (signed_a / signed_b) as u128,
        Op::SREM => (signed_a % signed_b) as u128,
        Op::SADDO => overflows(signed_a.checked_add(signed_b)),
        Op::SSUBO => overflows(signed_a.checked_sub(signed_b)),
        Op::SMULO => overflows(signed_a.checked_mul(signed_b)),
        Op::UMULO => a.checked_mul(b).is_none_or(|product| product > mask(from)).into(),
        Op::UMULH => high_product(a, b, width),
        Op::SMULH => {
            let correction = |negative: i128, other: u128| if negative < 0 { other } else { 0 };
            high_product(a, b, width)
                .wrapping_sub(correction(signed_a, b))
                .wrapping_sub(correction(signed_b, a))
        }
        Op::CTLZ_NONZERO if a != 0 => fold(Op::CTLZ, width, from, operands)?,
        Op::CTTZ_NONZERO if a != 0 => fold(Op::CTTZ, width, from, operands)?,
        Op::FCOPYSIGN if args[1].1 <= 128 => a & mask(width - 1) | b >> (args[1].1 - 1) << (width - 1),
        _ => return None,
    };
    Some(result & mask(width))
}

/// `a * b >> width`, though the product may need 256 bits.
fn high_product(a: u128, b: u128, width: Width) -> u128 {
    let halves = |value: u128| (value & mask(64), value >> 64);
    let ((a_low, a_high), (b_low, b_high)) = (halves(a), halves(b));
    let first = a_high * b_low + ((a_low * b_low) >> 64);
    let second = a_low * b_high + (first & mask(64));
    let high = a_high * b_high + (first >> 64) + (second >> 64);
    high << (128 - width) | a.wrapping_mul(b).unbounded_shr(width.into())
}
