//! The AMDGPU operators that no term can express. An approximation is modelled by the rounded true value.

use std::cmp::Ordering;
use std::f64::consts::TAU;

use rustc_apfloat::ieee::{Double, Quad, Single};
use rustc_apfloat::{Float, FloatConvert, Round, Status};

use super::wave::SmallFloat;
use crate::verify::semantics::{Format, LaneMove, Model, SizedBits, TargetOperators, scale};

pub const OPERATORS: TargetOperators = TargetOperators {
    model,
    lane_moves: &[
        ("amdgcn.readfirstlane", LaneMove::ReadFirst),
        ("amdgcn.readlane", LaneMove::Read),
        ("amdgcn.writelane", LaneMove::Write),
    ],
    active_mask: Some("exec"),
};

fn model(name: &str) -> Option<Model> {
    Some(match name.strip_prefix("amdgcn.")? {
        "rcp" | "rcp.iflag" => reciprocal,
        "rsq" => |format, args| estimate(format, args, |x| x.sqrt().recip()),
        "sqrt" => |format, args| estimate(format, args, f64::sqrt),
        "exp2" => |format, args| estimate(format, args, f64::exp2),
        "log2" => |format, args| estimate(format, args, f64::log2),
        "sin" => |format, args| estimate(format, args, sine_of_turns),
        "cos" => |format, args| estimate(format, args, |x| sine_of_turns(0.25 - (x - x.round()).abs())),
        "trig.preop" => trig_preop,
        "div.scale.denominator" => |format, args| Some(div_scale(format, args)?[0]),
        "div.scale.numerator" => |format, args| Some(div_scale(format, args)?[1]),
        "div.scale.flag" => |format, args| Some(div_scale(format, args)?[2]),
        "fma.unflushed" => |format, args| {
            let format = Format { flushes: false, ..format };
            Some(format.fma([0, 1, 2].map(|index| format.read(args[index].0))))
        },
        "div.fmas" => div_fmas,
        "div.fixup" => div_fixup,
        "dot4.f32.fp8.fp8" => |format, args| dot_of_bytes(format, args, ["fp8", "fp8"]),
        "dot4.f32.fp8.bf8" => |format, args| dot_of_bytes(format, args, ["fp8", "bf8"]),
        "dot4.f32.bf8.fp8" => |format, args| dot_of_bytes(format, args, ["bf8", "fp8"]),
        "dot4.f32.bf8.bf8" => |format, args| dot_of_bytes(format, args, ["bf8", "bf8"]),
        _ => return None,
    })
}

/// How it rounds is not documented. Here the sum is rounded once.
fn dot_of_bytes(format: Format, args: &[SizedBits], types: [&str; 2]) -> Option<u128> {
    let [x, y] = [SmallFloat::named(types[0], false)?, SmallFloat::named(types[1], false)?];
    let byte = |operand: usize, at: u32| (args[operand].0 >> at) as u8 as u64;
    let products = [0, 8, 16, 24].map(|at| x.read(byte(0, at)) * y.read(byte(1, at)));
    Some(format.round(products.iter().fold(format.read(args[2].0), |sum, product| sum + product)))
}

/// How far off an estimate of a double may be, in ulps.
const DOUBLE_ERROR: u128 = 1 << 29;

fn estimate(format: Format, args: &[SizedBits], function: fn(f64) -> f64) -> Option<u128> {
    let format = if format.width == 32 { Format { flushes: true, spares: None, ..format } } else { format };
    let truth = function(format.read(args[0].0));
    let nearest = format.round(truth);
    // The prover adds a bit that picks the operands for which the estimate errs.
    let errs = args.get(1).is_some_and(|bit| bit.0 != u128::from(args[0].0.count_ones() & 1));
    let rounded = format.read(nearest);
    if errs && format.width == 64 && (2..2046).contains(&format.exponent(nearest)) {
        return Some(if args[0].0 >> 40 & 1 == 0 { nearest + DOUBLE_ERROR } else { nearest - DOUBLE_ERROR });
    }
    Some(match rounded.abs().partial_cmp(&truth.abs()) {
        _ if !errs || rounded == 0.0 || !rounded.is_finite() => nearest,
        Some(Ordering::Less) => nearest + 1,
        Some(Ordering::Greater) => format.flush(nearest - 1),
        _ => nearest,
    })
}

/// Newton's method cannot repair the worse estimate where the fraction is all ones. AMD's own sequence for
/// division has no step for that case, so the hardware is taken to give the better one there.
fn reciprocal(format: Format, args: &[SizedBits]) -> Option<u128> {
    let is_all_ones = args[0].0.trailing_ones() >= format.fraction_bits.into();
    estimate(format, if is_all_ones { &args[..1] } else { args }, f64::recip)
}

/// Reduces to a quarter of a turn first, which is exact.
fn sine_of_turns(turns: f64) -> f64 {
    let near = if turns.abs() <= 0.5 { turns } else { turns - turns.round() };
    (TAU * if near.abs() > 0.25 { 0.5f64.copysign(near) - near } else { near }).sin()
}

/// The first 1,200 bits of the fraction of 2 / pi, in hexadecimal.
const TWO_OVER_PI: &[u8] = b"\
    a2f9836e4e441529fc2757d1f534ddc0db6295993c439041fe5163abdebbc561b7246e3a424dd2e006492eea09d1921cfe1d\
    eb1cb129a73ee88235f52ebb4484e99c7026b45f7e413991d639835339f49c845f8bbdf9283b1ff897ffde05980fef2f118b\
    5a0a6d1f6d367ecf27cb09b74f463f669e5fea2d7527bac7ebe5f17b3d0739f78a5292ea6bfb5fb11f8d5d0856033046fc7b";

/// The n-th run of 53 bits of 2 / pi, not counting those that only add whole turns to a product with x.
fn trig_preop(format: Format, args: &[SizedBits]) -> Option<u128> {
    let exponent = format.exponent(args[0].0);
    let skipped = (args[1].0 as usize & 31) * 53 + (exponent - 1077).max(0) as usize;
    let bit = |index: usize| {
        let digit = TWO_OVER_PI.get(index / 4).and_then(|&digit| char::from(digit).to_digit(16));
        u64::from(digit.unwrap_or(0) >> (3 - index % 4) & 1)
    };
    let run = (skipped..skipped + 53).fold(0, |run, index| run << 1 | bit(index));
    Some(format.round(scale(run as f64, if exponent >= 1968 { 128 } else { 0 } - 53 - skipped as i128)))
}

/// The exponent by which a division scales its operands.
fn division_step(format: Format) -> Option<i32> {
    match format.width {
        32 => Some(64),
        64 => Some(128),
        _ => None,
    }
}

/// The scaled denominator, the scaled numerator, and whether the quotient must be scaled back.
fn div_scale(format: Format, args: &[SizedBits]) -> Option<[u128; 3]> {
    let step = division_step(format)?;
    let (far, huge, tiny) = if format.width == 32 { (96, 253, 24) } else { (768, 2045, 53) };
    let (denominator, numerator) = (format.read(args[0].0), format.read(args[1].0));
    if denominator == 0.0 || numerator == 0.0 {
        return Some([format.nan(), format.nan(), 0]);
    }
    let (below, above) = (format.exponent(args[0].0), format.exponent(args[1].0));
    let (for_denominator, for_numerator) = match above - below {
        gap if gap >= far => (step, 0),
        _ if below == 0 => (step, step),
        gap if below >= huge && gap <= -far => (-step, 0),
        _ if below >= huge => (-step, -step),
        gap if gap <= -far => (0, step),
        _ if above <= tiny => (step, step),
        _ => (0, 0),
    };
    Some([
        format.round(scale(denominator, for_denominator.into())),
        format.round(scale(numerator, for_numerator.into())),
        (for_denominator != for_numerator).into(),
    ])
}

/// An fma that scales its result before it rounds. Rounding to odd in a wider format keeps that one rounding.
fn div_fmas(format: Format, args: &[SizedBits]) -> Option<u128> {
    let step = division_step(format)?;
    let operands = [0, 1, 2].map(|index| Format { flushes: false, ..format }.read(args[index].0));
    let [a, b, c]: [Quad; 3] =
        operands.map(|value| Double::from_bits(value.to_bits().into()).convert(&mut false).value);
    let sum = a.mul_add_r(b, c, Round::TowardZero);
    let odd = Quad::from_bits(sum.value.to_bits() | u128::from(sum.status.contains(Status::INEXACT)));
    let scaled = odd.scalbn(args[3].0 as i32 * if operands[2].abs() >= 2.0 { step } else { -step });
    Some(format.flush(match format.width {
        _ if scaled.is_nan() => format.nan(),
        32 => FloatConvert::<Single>::convert(scaled, &mut false).value.to_bits(),
        _ => FloatConvert::<Double>::convert(scaled, &mut false).value.to_bits(),
    }))
}

/// Handles the special cases of a division, and otherwise gives the quotient its sign.
fn div_fixup(format: Format, args: &[SizedBits]) -> Option<u128> {
    let [quotient, denominator, numerator] = [0, 1, 2].map(|index| format.read(args[index].0));
    if [denominator, numerator].iter().any(|operand| *operand == 0.0 || !operand.is_finite()) {
        return Some(format.round(numerator / denominator));
    }
    let vanishing = -format.exponent(format.infinity()) / 2 - i32::from(format.fraction_bits);
    let magnitude = match quotient {
        _ if format.exponent(args[2].0) - format.exponent(args[1].0) < vanishing => 0.0,
        _ if quotient.is_nan() => f64::INFINITY,
        _ => quotient,
    };
    Some(format.round(magnitude.copysign(numerator.signum() * denominator.signum())))
}
