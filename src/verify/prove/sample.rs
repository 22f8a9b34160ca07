//! Tests an obligation on concrete values: on all of them, or on edge and random values.

use fastrand::Rng;

use super::circuit::GateKind;
use super::evaluation::Evaluation;
use super::obligation::{Obligation, Role, Variable};
use crate::rules::term::{Width, mask};
use crate::verify::semantics::{Format, Semantics};

/// How many of the values tried met the assumptions, or a counterexample.
pub type Tested = Result<u64, String>;

/// A walk that has not met the assumptions takes a step for the worse this often, to leave a local minimum.
const ESCAPE_INTERVAL: u64 = 200;

pub fn variable_bits(obligation: &Obligation) -> u32 {
    obligation.used_variables().map(|index| u32::from(obligation.variables[index].width)).sum()
}

/// Tries every value of the variables. The obligation must have fewer than 64 [`variable_bits`].
pub fn exhaust(obligation: &Obligation, semantics: &Semantics<'_>) -> Tested {
    let (mut run, mut values, mut met) =
        (Evaluation::new(obligation, semantics), vec![0; obligation.variables.len()], 0);
    let used: Vec<_> = obligation.used_variables().collect();
    for mut rest in 0..1u128 << variable_bits(obligation) {
        for &index in &used {
            values[index] = rest & mask(obligation.variables[index].width);
            rest >>= obligation.variables[index].width;
        }
        if run.evaluate(&values) == 0 {
            run.fault().map_or(Ok(()), Err)?;
            met += 1;
        }
    }
    Ok(met)
}

/// Tests `steps` values on a random walk from `start`. Random values seldom meet a guard, so the walk climbs
/// towards it: a step is kept only if it fails no more assumptions than the last.
pub fn walk(
    obligation: &Obligation,
    semantics: &Semantics<'_>,
    start: &[u128],
    steps: u64,
    seed: u64,
) -> Tested {
    let constant = |kind: &GateKind| if let GateKind::Constant(value) = *kind { Some(value) } else { None };
    let constants = obligation.gates.iter().filter_map(|gate| constant(&gate.kind)).chain([0]).collect();
    let mut generator = ValueGenerator::new(seed, constants);
    let used: Vec<_> = obligation.used_variables().collect();
    let initial = |(index, variable): (usize, &Variable)| {
        start.get(index).map_or(0, |bits| bits & mask(variable.width))
    };
    let mut current: Vec<_> = obligation.variables.iter().enumerate().map(initial).collect();
    let (mut run, mut next) = (Evaluation::new(obligation, semantics), current.clone());
    let (mut fewest, mut met) = (usize::MAX, 0);
    for step in 1..=if used.is_empty() { 1 } else { steps } {
        let failed = run.evaluate(&next);
        if failed == 0 {
            run.fault().map_or(Ok(()), Err)?;
            met += 1;
        }
        if failed <= fewest || fewest > 0 && step % ESCAPE_INTERVAL == 0 {
            fewest = failed;
            current.clone_from(&next);
        }
        next.clone_from(&current);
        let (surely, one_in) =
            (generator.rng.usize(..used.len().max(1)), [1, 2, 16][generator.rng.usize(..3)]);
        for (position, &index) in used.iter().enumerate() {
            if position == surely || generator.rng.u8(..one_in) == 0 {
                let other = next[used[generator.rng.usize(..used.len())]];
                next[index] = generator.draw(obligation.variables[index], other);
            }
        }
    }
    Ok(met)
}

/// Draws edge and random values.
pub struct ValueGenerator {
    rng: Rng,
    /// The constants that the obligation mentions.
    constants: Vec<u128>,
}

impl ValueGenerator {
    pub fn new(seed: u64, constants: Vec<u128>) -> Self {
        Self { rng: Rng::with_seed(seed), constants }
    }

    #[cfg(test)]
    pub fn draw_all(&mut self, variables: &[Variable]) -> Vec<u128> {
        let mut values = Vec::new();
        for &variable in variables {
            values.push(self.draw(variable, values.last().copied().unwrap_or(0)));
        }
        values
    }

    /// Returns a value for one variable. It may derive from `other`, the value of another variable, since
    /// rules often depend on how two values relate.
    fn draw(&mut self, Variable { width, role }: Variable, other: u128) -> u128 {
        let random = self.rng.u128(..);
        let constant = self.constants[self.rng.usize(..self.constants.len())];
        let (some, more) = (self.rng.u16(0..=width), self.rng.u16(0..=width));
        let base = match self.rng.u8(..17) {
            kind if role == Role::Ignorance && kind > 1 => return 0,
            kind if role == Role::Garbage && kind > 3 || width == 1 => random,
            0 => 0,
            1 | 2 => random,
            3 => random & mask(some),
            4 => random.unbounded_shl(some.into()),
            5 => 1u128.unbounded_shl(some.into()),
            6 => mask(some) ^ mask(more),
            7 => random & mask(self.rng.u16(1..8)),
            8 => constant,
            9 => other,
            10 => constant.wrapping_sub(other),
            11 => [1 << (width - 1), random << (width / 2), random & mask(width / 2)][self.rng.usize(..3)],
            // An estimate of a quotient is furthest off at a large multiple of the divisor.
            12 => (mask(width) - (random & mask(some))) / other.max(1) * other,
            _ => self.float(width).unwrap_or(mask(some)),
        };
        let varied = match self.rng.u8(..12) {
            0 => base.wrapping_add(1),
            1 => base.wrapping_sub(1),
            2 => base.wrapping_neg(),
            3 => !base,
            _ => base,
        };
        varied & mask(width)
    }

    /// Returns a float with a boundary exponent or fraction more often than chance would, if `width` has
    /// floats.
    fn float(&mut self, width: Width) -> Option<u128> {
        let format = Format::of(width)?;
        let (top, bits, random) =
            (format.exponent(format.infinity()), format.fraction_bits, self.rng.u128(..));
        let exponent = match self.rng.u8(..9) {
            0 => 0,
            1 => top,
            2 => [1, top - 1][self.rng.usize(..2)],
            3 | 4 => top / 2 + self.rng.i32(-2..8),
            5 => top / 2 + self.rng.i32(-30..70),
            // Where the rounding error of a product, or of that error, starts to be denormal.
            6 => i32::from(bits) * self.rng.i32(1..=2) + self.rng.i32(0..4),
            _ => self.rng.i32(0..top),
        };
        let few = !mask(self.rng.u16(0..bits));
        let fraction = [0, random, random, random & few, random | !few, !few][self.rng.usize(..6)];
        Some(random & format.sign() | (exponent.clamp(0, top) as u128) << bits | fraction & mask(bits))
    }
}
