//! The sweep: many more sizes than the solvers get, each tested briefly.

use fastrand::Rng;

use super::probes::ProbeRole;
use super::{AxisKind, SizeClasses, Sizes};
use crate::rules::term::MAX_CONSTANT_WIDTH;
use crate::verify::prove::instance::MAX_WIDTH;

/// Every value up to this one is tested, and the few wide ones above it.
const EVERY_VALUE: i128 = 256;
const WIDE_VALUES: [i128; 5] = [257, 512, 1024, 4096, MAX_WIDTH as i128];
/// Attempts to find values of the other axes that suit one value of an axis.
const ATTEMPTS: usize = 200;

impl SizeClasses<'_> {
    /// Returns sizes that, with the `known` ones, have each tested value on each axis. The other axes are
    /// drawn at random until the claim applies.
    pub fn sweep(&mut self, known: &[Sizes]) -> Vec<Sizes> {
        let space = self.space;
        let is_tested = |value: &i128| {
            *value <= EVERY_VALUE
                || WIDE_VALUES.contains(value)
                || *value > MAX_WIDTH.into()
                || self.is_named(*value)
        };
        let tested: Vec<Vec<_>> =
            self.values.iter().map(|all| all.iter().copied().filter(is_tested).collect()).collect();
        let mut found: Vec<_> = known.iter().filter(|sizes| self.applies(sizes)).cloned().collect();
        let (given, mut rng) = (found.len(), Rng::with_seed(0));
        if given == 0 {
            return found;
        }
        for (position, &axis) in space.axes.iter().enumerate() {
            let had: Vec<_> =
                found.iter().filter_map(|sizes| Some(space.coordinates(sizes).nth(position)?.1)).collect();
            let mut sizes = found[0].clone();
            for &value in tested[position].iter().filter(|value| !had.contains(value)) {
                for _ in 0..if space.axes.len() == 1 { 1 } else { ATTEMPTS } {
                    let base = &found[rng.usize(..found.len())];
                    sizes.widths.clone_from(&base.widths);
                    sizes.numbers.clone_from(&base.numbers);
                    for (&other, values) in space.axes.iter().zip(&tested) {
                        // Guards often ask for two sizes to be equal.
                        let drawn = match rng.u8(..4) {
                            0 => values.binary_search(&value).ok().map(|_| value),
                            1 => rng.choice(values).copied(),
                            _ => None,
                        };
                        drawn.into_iter().for_each(|drawn| space.set(&mut sizes, other, drawn));
                    }
                    space.set(&mut sizes, axis, value);
                    if self.applies(&sizes) {
                        found.push(sizes.clone());
                        break;
                    }
                }
            }
        }
        found.split_off(given)
    }

    /// Returns whether `sizes` are worth a solver's time: no width is above 128, or the claim names a wide
    /// one.
    pub fn suits_solvers(&self, sizes: &Sizes) -> bool {
        let beyond =
            |&(kind, value): &(AxisKind, i128)| kind != AxisKind::Offset && value > MAX_CONSTANT_WIDTH.into();
        let mut wide = self.space.coordinates(sizes).filter(beyond).peekable();
        wide.peek().is_none() || wide.any(|(_, value)| self.is_named(value))
    }

    /// Returns whether `value` is near a number that the claim mentions. Such a number can bound a width
    /// indirectly: `(< 300 #n w)` first holds at 302 bits.
    fn is_named(&self, value: i128) -> bool {
        self.probes.numbers.range(value - 2..=value + 1).next().is_some()
    }

    /// Returns whether `sizes` meet every requirement.
    fn applies(&mut self, sizes: &Sizes) -> bool {
        self.evaluator.move_to(sizes);
        let mut required = self.probes.all.iter().filter(|probe| probe.role == ProbeRole::Requirement);
        required.all(|probe| self.evaluator.value(probe) != 0)
    }
}
