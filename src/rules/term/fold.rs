//! Constant folding of the integer operators.

use super::{Op, Width};

/// Returns a number with the low `width` bits set.
#[inline]
pub fn mask(width: Width) -> u128 {
    // A shift of 128 bits takes a dozen instructions.
    static MASKS: [u128; 129] = {
        let (mut masks, mut width) = ([u128::MAX; 129], 0);
        while width < 128 {
            masks[width] = (1 << width) - 1;
            width += 1;
        }
        masks
    };
    MASKS[usize::from(width.min(128))]
}

pub fn sign_extend(value: u128, width: Width) -> i128 {
    let unused = 128 - width.clamp(1, 128);
    (value << unused) as i128 >> unused
}

/// Returns the bits of `value` as a float of `width` bits, rounded to nearest.
pub fn float_literal(value: f64, width: Width) -> Option<u128> {
    match width {
        16 => Some(half::f16::from_f64(value).to_bits().into()),
        32 => Some((value as f32).to_bits().into()),
        64 => Some(value.to_bits().into()),
        _ => None,
    }
}

/// Returns the amount by which a shift really shifts: `amount` modulo the power of two at or above `width`.
pub fn shift_amount(amount: u128, width: Width) -> u32 {
    amount as u32 & (u32::from(width).next_power_of_two() - 1)
}

/// Returns the result of `op` on `args`, the first of which is `from` bits wide. No width may exceed 128.
/// Returns `None` for an operator that is not integer arithmetic or, like division, can be undefined.
pub fn fold(op: Op, width: Width, from: Width, args: [u128; 3]) -> Option<u128> {
    let [a, b, c] = args;
    let (signed_a, signed_b) = (sign_extend(a, from), sign_extend(b, from));
    let (most, sign) = (mask(from), 1u128 << (from - 1));
    let saturate = |value: i128| value.clamp(sign_extend(sign, from), (most >> 1) as i128) as u128;
    let narrow = from <= 64;
    let result = match op {
        Op::ADD => a.wrapping_add(b),
        Op::SUB => a.wrapping_sub(b),
        Op::MUL | Op::UMUL_WIDE => a.wrapping_mul(b),
        Op::SMUL_WIDE => signed_a.wrapping_mul(signed_b) as u128,
        Op::UMULH if narrow => (a * b) >> width,
        Op::SMULH if narrow => ((signed_a * signed_b) >> width) as u128,
        Op::AND => a & b,
        Op::OR => a | b,
        Op::XOR => a ^ b,
        Op::SHL => a << shift_amount(b, width),
        Op::LSHR => a >> shift_amount(b, width),
        Op::ASHR => (signed_a >> shift_amount(b, width)) as u128,
        Op::FSHL | Op::FSHR => match (c % u128::from(width)) as Width {
            0 if op == Op::FSHL => a,
            0 => b,
            left if op == Op::FSHL => a << left | b >> (width - left),
            right => a << (width - right) | b >> right,
        },
        Op::SMIN => signed_a.min(signed_b) as u128,
        Op::SMAX => signed_a.max(signed_b) as u128,
        Op::UMIN => a.min(b),
        Op::UMAX => a.max(b),
        Op::ABS => signed_a.unsigned_abs(),
        Op::CARRY => (b > most - a).into(),
        Op::CARRY3 => (b > most - a || c > most - a - b).into(),
        Op::BORROW3 => (a < b || a - b < c).into(),
        Op::ADDC => a.wrapping_add(b).wrapping_add(c),
        Op::SUBB => a.wrapping_sub(b).wrapping_sub(c),
        Op::UADDSAT => a.saturating_add(b).min(most),
        Op::USUBSAT => a.saturating_sub(b),
        Op::SADDSAT => saturate(signed_a.saturating_add(signed_b)),
        Op::SSUBSAT => saturate(signed_a.saturating_sub(signed_b)),
        Op::EQ => (a == b).into(),
        Op::NE => (a != b).into(),
        Op::ULT => (a < b).into(),
        Op::ULE => (a <= b).into(),
        Op::SLT => (signed_a < signed_b).into(),
        Op::SLE => (signed_a <= signed_b).into(),
        Op::SELECT => [c, b][a as usize],
        Op::ZEXT | Op::FREEZE => a,
        // Any extension will do, and this one keeps small negative numbers small.
        Op::SEXT | Op::ANYEXT => signed_a as u128,
        Op::SEXT_INREG => sign_extend(a, b as Width) as u128,
        Op::EXTRACT => a >> b,
        Op::CONCAT => a | b << from,
        Op::CTLZ => (a.leading_zeros() - (128 - u32::from(width))).into(),
        Op::CTTZ => a.trailing_zeros().min(width.into()).into(),
        Op::CTPOP => a.count_ones().into(),
        Op::BSWAP if width.is_multiple_of(8) => a.swap_bytes() >> (128 - width),
        Op::BITREVERSE => a.reverse_bits() >> (128 - width),
        Op::FNEG => a ^ sign,
        Op::FABS => a & !sign,
        _ => return None,
    };
    Some(result & mask(width))
}
