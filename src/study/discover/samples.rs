//! Test values. They are drawn from a fixed seed, so a search always gives the same result.

use fastrand::Rng;

use super::term::{Machine, Term, ones};
use super::windows::Input;
use crate::rules::term::{Width, sign_extend};
use crate::verify::semantics::Format;

/// A value of `width` bits. Many lie at an edge, or beside one of the `hints`.
pub fn draw(random: &mut Rng, width: Width, hints: &[u64]) -> u64 {
    let (noise, bit) = (random.u64(..), 1 << random.u16(..width));
    let near = |bits: u64| bits.wrapping_add(noise % 3).wrapping_sub(1);
    let bits = match (random.u8(..12), Format::of(width)) {
        (0, _) => random.i64(-2..=i64::from(width) + 1) as u64,
        (1, _) => near([0, 1 << (width - 1), bit][random.usize(..3)]),
        (2, _) => (noise as i64 >> random.u8(..64)) as u64,
        (3, _) => (noise & ones(width)) >> random.u16(..width),
        (4 | 5, _) if !hints.is_empty() => {
            let hint = hints[random.usize(..hints.len())];
            near([hint, hint, hint.wrapping_neg(), 1 << (hint % 64)][random.usize(..4)])
        }
        (6, Some(format)) => {
            let special = [0, format.infinity(), format.nan(), format.infinity() | 1, format.round(1.0), 1];
            (special[random.usize(..special.len())] | if random.bool() { format.sign() } else { 0 }) as u64
        }
        (7, Some(format)) => {
            format.round(f64::from(random.i32(-4000..4000)) / [1.0, 8.0, 1000.0][random.usize(..3)]) as u64
        }
        (8, _) if width >= 16 => {
            draw(random, width / 2, hints) | draw(random, width / 2, hints) << (width / 2)
        }
        _ => noise,
    };
    bits & ones(width)
}

/// `bits`, changed to have the facts of `input`.
pub fn conforming(bits: u64, input: &Input) -> u64 {
    sign_extend(bits.into(), input.width + 1 - input.sign_bits) as u64 & ones(input.width) & !input.zeros
}

/// A value for each input.
pub fn draw_inputs(random: &mut Rng, inputs: &[Input], hints: &[u64]) -> Vec<u64> {
    let mut hints = hints.to_vec();
    let first = hints.len();
    for input in inputs {
        hints.push(conforming(draw(random, input.width, &hints), input));
    }
    hints.split_off(first)
}

/// The format of the result, if it is a float. Its NaNs may differ in their bits; the prover knows where they may not.
pub fn float_format(term: &Term, machine: &Machine<'_>) -> Option<Format> {
    Format::of(term.width()).filter(|_| machine.has_floats(term))
}

pub fn agrees(found: Option<u64>, wanted: u64, floats: Option<Format>) -> bool {
    let is_nan = |bits: u64| floats.is_some_and(|format| format.is_nan(bits.into()));
    found.is_some_and(|found| found == wanted || is_nan(found) && is_nan(wanted))
}
