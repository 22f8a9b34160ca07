//! Looks for kernel arguments that lead down new paths.
//!
//! All lanes share a kernel's arguments, so a few trials try few values of each, and a real kernel does little unless its
//! sizes fit each other. So the interpreter runs a few lanes on inputs that are changed a little at a time, and those that
//! enter a new block are changed further.

use fastrand::Rng;

use super::inputs::{InputGenerator, Inputs};
use super::reference::Reference;
use crate::arch::amdgpu::launch::Launch;
use crate::verify::check::Tally;
use crate::verify::execute::{StopKind, noise};

/// Lanes with different work-item ids in each dimension.
const PROBE_LANES: u64 = 1 | 1 << 9 | 1 << 19;
/// The search ends after this many probes in a row that find nothing, and as many more for each trial that was asked for.
const PATIENCE: [u32; 2] = [60, 10];
/// All probes together may take the fuel of this many, and at most so many steps.
const FULL_RUNS: u64 = 24;
const MAX_STEPS: u64 = 3_000_000;

/// How many changes are tried on the way to one variation, and how many times longer they may make the run.
const CHANGES: usize = 12;
const MAX_GROWTH: u64 = 4;

pub struct Search<'s> {
    generator: &'s InputGenerator<'s>,
    random: Rng,
    /// The inputs that entered a new block, even if they did not reach the end.
    parents: Vec<Inputs>,
    /// By block: whether a probe has entered it, and whether one that reached the end has.
    entered: Vec<[bool; 2]>,
    patience: u32,
    fuel_used: u64,
}

impl<'s> Search<'s> {
    pub fn new(generator: &'s InputGenerator<'s>, seed: u64, trials: u32) -> Self {
        let (random, patience) = (
            Rng::with_seed(noise(seed, u64::MAX)),
            PATIENCE[0].saturating_add(PATIENCE[1].saturating_mul(trials)),
        );
        Self { generator, random, parents: Vec::new(), entered: Vec::new(), patience, fuel_used: 0 }
    }

    /// Inputs, with few active lanes, that enter a block which no trial of `tally` has.
    pub fn next(&mut self, input: &Reference<'_>, tally: &Tally) -> Option<Inputs> {
        let mut fruitless = 0;
        while fruitless < self.patience && !tally.has_entered_all() {
            // The latest parents have come furthest.
            let parent = self.parents.len().checked_sub(1 + self.random.usize(..3) * self.random.usize(..3));
            let mut inputs = match parent.filter(|_| self.random.u8(..3) > 0) {
                Some(parent) => self.generator.mutated(&self.parents[parent], &mut self.random),
                None => self.generator.probe(&mut self.random),
            };
            if self.fuel_used > MAX_STEPS.min(FULL_RUNS * inputs.launch.fuel) {
                break;
            }
            inputs.launch.exec = PROBE_LANES;
            input.interpreter.take_entered();
            let outcome = input.launcher.run(&input.interpreter, &inputs.launch, &inputs.memory);
            self.fuel_used += match &outcome {
                Ok(outcome) => outcome.fuel_used,
                Err(stop) if stop.kind == StopKind::Unsupported => return None,
                Err(stop) if stop.kind == StopKind::OutOfFuel => inputs.launch.fuel,
                Err(_) => inputs.launch.fuel / 20,
            };
            let entered = input.interpreter.take_entered();
            self.entered.resize(entered.len(), [false; 2]);
            let mut is_new = [false; 2];
            for ever in self.entered.iter_mut().zip(&entered).filter(|(_, now)| **now).map(|(ever, _)| ever) {
                for kind in 0..=usize::from(outcome.is_ok()) {
                    is_new[kind] |= !std::mem::replace(&mut ever[kind], true);
                }
            }
            fruitless = if is_new == [false; 2] { fruitless + 1 } else { 0 };
            if is_new != [false; 2] {
                self.parents.push(inputs.clone());
            }
            if is_new[1] && tally.is_new(&entered) {
                return Some(inputs);
            }
        }
        None
    }

    /// Inputs that differ from `original` in as much as they can, and still enter all of its blocks.
    /// Values that are 0 or 1 in the one, such as the group's id or a loop's count, then show a fault in the other.
    /// Also returns the fuel that they take.
    pub fn variation(&mut self, input: &Reference<'_>, original: &Inputs) -> (Inputs, u64) {
        let probe = |inputs: &Inputs, fuel: u64| {
            input.interpreter.take_entered();
            let launch = Launch { exec: PROBE_LANES, fuel, ..inputs.launch.clone() };
            let outcome = input.launcher.run(&input.interpreter, &launch, &inputs.memory).ok()?;
            Some((input.interpreter.take_entered(), outcome.fuel_used))
        };
        let mut inputs = original.clone();
        let (wanted, mut used) =
            probe(original, original.launch.fuel).unwrap_or((Vec::new(), original.launch.fuel));
        let limit = MAX_GROWTH * (used + 250);
        for _ in 0..CHANGES {
            let changed = self.generator.mutated(&inputs, &mut self.random);
            if let Some((entered, fuel)) = probe(&changed, limit.min(changed.launch.fuel))
                && wanted.iter().zip(entered).all(|(&wanted, entered)| entered || !wanted)
            {
                (inputs, used) = (changed, fuel);
            }
        }
        inputs.launch.exec = u64::MAX;
        (inputs, used)
    }
}
