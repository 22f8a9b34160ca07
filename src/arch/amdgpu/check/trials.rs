//! The trials of one function.

use super::compare::{Difference, compare, report};
use super::expect::ExpectedRun;
use super::inputs::{InputGenerator, Inputs};
use super::launcher::Outcome;
use super::{Launcher, Signature};
use crate::arch::amdgpu::launch::Launch;
use crate::arch::amdgpu::simulator::Simulator;
use crate::error::Result;
use crate::verify::check::{BitCounts, Expectation, Tally, TrialSettings, Verdict};
use crate::verify::execute::{Memory, Stop, StopKind, first_lanes};
use crate::verify::interpret::{ContractionSearch, FloatResults, Inexact, Interpreter};

/// How often a trial starts again with fewer lanes.
const MAX_RESTARTS: u32 = 4;
/// Extra trials look for new paths. In all there are at most this many times the trials that were asked for.
const MAX_EFFORT: u32 = 8;
/// Selected code that takes this many instructions for each step of the interpreter is in an endless loop.
const MAX_EXPANSION: u64 = 1000;
/// How many ways to contract are tried where the values that the selected code computes leave several.
const MAX_CONTRACTIONS: u32 = 32;

pub struct FunctionPair<'p> {
    pub input: &'p Launcher<'p>,
    pub selected: &'p Launcher<'p>,
    pub interpreter: Interpreter<'p>,
    pub simulator: Simulator<'p>,
    pub signature: &'p Signature,
}

/// Why a trial did not pass.
enum Failure {
    /// Other inputs may do better.
    Inconclusive(String),
    Final(Verdict),
}

pub fn check(
    input: &Launcher<'_>,
    selected: &Launcher<'_>,
    expectations: &[&Expectation],
    settings: TrialSettings,
) -> Result<Verdict> {
    let signature = &Signature::of(input);
    let cases: Vec<_> = expectations
        .iter()
        .map(|expectation| ExpectedRun::new(expectation, input, signature))
        .collect::<Result<_>>()?;
    let mut pair = match (input.interpreter(), selected.simulator()) {
        (Ok(interpreter), Ok(simulator)) => {
            FunctionPair { input, selected, interpreter, simulator, signature }
        }
        (Err(stop), _) => return Ok(Verdict::NotChecked(format!("in the input, {stop}"))),
        (_, Err(stop)) if stop.kind == StopKind::Illegal => {
            return Ok(Verdict::Mismatch(format!("  in the selected code, {stop}")));
        }
        (_, Err(stop)) => return Ok(Verdict::NotChecked(format!("in the selected code, {stop}"))),
    };
    let expected: Vec<Verdict> = cases.iter().filter_map(|case| case.check(&pair).err()).collect();
    let tried = pair.trials(settings, cases.len() as u32);
    Ok(expected.into_iter().chain([tried]).reduce(Verdict::worse).expect("the trials give one"))
}

impl FunctionPair<'_> {
    fn trials(&mut self, settings: TrialSettings, expectations: u32) -> Verdict {
        let generator = InputGenerator::new(self.input, self.signature);
        let body = self.input.source().body;
        let mut tally = Tally::new(body);
        for trial in 0..settings.trials.saturating_mul(MAX_EFFORT) {
            let is_extra = trial >= settings.trials;
            let lacks_evidence = tally.lacks_evidence();
            // A function that is hard to run gets more chances.
            let inputs = if !is_extra || lacks_evidence && trial / 3 < settings.trials {
                generator.inputs(settings.seed, trial)
            } else if self.input.convention.is_kernel && !lacks_evidence && !tally.has_entered_all() {
                // All lanes share a kernel's arguments, so the trials try few values of each.
                let mut inputs = generator.probe(settings.seed, trial);

                if !(self.interpret(&mut inputs).is_ok() && tally.is_new(&self.interpreter.take_entered())) {
                    continue;
                }
                inputs
            } else {
                break;
            };
            match self.trial(inputs, settings) {
                Ok(compared) => tally.pass(compared, &self.interpreter.take_entered()),
                Err(Failure::Inconclusive(reason)) => tally.inconclusive(reason),
                Err(Failure::Final(Verdict::Mismatch(report))) => {
                    return Verdict::Mismatch(format!("  trial {trial} of seed {}\n{report}", settings.seed));
                }
                Err(Failure::Final(verdict)) => return verdict,
            }
        }
        tally.verdict(body, expectations)
    }

    fn trial(&mut self, mut inputs: Inputs, settings: TrialSettings) -> Result<BitCounts, Failure> {
        let lanes = self.input.convention.lanes;
        self.interpreter.inexact = Inexact::ByRules;
        let expected = self.interpret(&mut inputs).map_err(|stop| match stop.kind {
            StopKind::Unsupported => Failure::Final(Verdict::NotChecked(format!("in the input, {stop}"))),
            _ => Failure::Inconclusive(stop.to_string()),
        })?;
        let launch = Launch { fuel: (expected.fuel_used + 100) * MAX_EXPANSION, ..inputs.launch.clone() };
        let found = self.selected.run(&self.simulator, &launch, &inputs.memory);
        let difference = match &found {
            Ok(found) => match compare(&expected, found, lanes) {
                Ok(compared) => return Ok(compared),
                Err(difference) => difference,
            },
            Err(stop) if stop.kind == StopKind::Unsupported => {
                return Err(Failure::Final(Verdict::NotChecked(format!("in the selected code, {stop}"))));
            }
            Err(stop) => {
                Difference::new(format!("the input reaches its end, but in the selected code {stop}"))
            }
        };
        if let Ok(found) = &found
            && let Some((_, compared)) = self.matching_contraction(&inputs.launch, &inputs.memory, found)
        {
            return Ok(compared);
        }
        if let Some(found) = found.as_ref().ok().filter(|_| self.interpreter.has_inexact_steps()) {
            let others = [Inexact::Unfused, Inexact::Open];
            for inexact in others.into_iter().take(if settings.is_foreign { 2 } else { 1 }) {
                self.interpreter.inexact = inexact;
                match self
                    .input
                    .run(&self.interpreter, &inputs.launch, &inputs.memory)
                    .map(|other| compare(&other, found, lanes))
                {
                    Ok(Ok(compared)) if inexact == Inexact::Unfused => return Ok(compared),
                    Ok(Ok(_)) | Err(_) if inexact == Inexact::Open => {
                        let reason = "the results differ, but may do so through inexact steps alone";
                        return Err(Failure::Final(Verdict::NotChecked(reason.into())));
                    }
                    _ => {}
                }
            }
        }
        let outcomes: Vec<&Outcome> = [&expected].into_iter().chain(&found).collect();
        Err(Failure::Final(Verdict::Mismatch(report(self.signature, &inputs, &outcomes, &difference, lanes))))
    }

    /// A run of the input that agrees with what the selected code `found`, if some allowed contraction gives one.
    pub fn matching_contraction(
        &self,
        launch: &Launch,
        memory: &Memory,
        found: &Outcome,
    ) -> Option<(Outcome, BitCounts)> {
        self.interpreter.may_contract().then_some(())?;
        self.simulator.float_results.replace(Some(FloatResults::default()));
        let again =
            self.selected.run(&self.simulator, &Launch { fuel: found.fuel_used, ..launch.clone() }, memory);
        let mut search =
            ContractionSearch::new(self.simulator.float_results.take().filter(|_| again.is_ok())?);
        for _ in 0..MAX_CONTRACTIONS {
            self.interpreter.take_entered();
            self.interpreter.search.replace(Some(search));
            let outcome = self.input.run(&self.interpreter, launch, memory);
            search = self.interpreter.search.take()?;
            if let Ok(outcome) = outcome
                && let Ok(compared) = compare(&outcome, found, self.input.convention.lanes)
            {
                return Some((outcome, compared));
            }
            search.advance().then_some(())?;
        }
        None
    }

    /// Runs the input, and retries without the lanes that meet undefined behaviour or do not end. `inputs` loses those.
    fn interpret(&self, inputs: &mut Inputs) -> Result<Outcome, Stop> {
        let items = inputs.launch.block.iter().product::<u32>().min(self.input.convention.lanes as u32);
        let mut restarts = 0;
        loop {
            self.interpreter.take_entered();
            self.interpreter.take_faulting_lanes();
            let stop = match self.input.run(&self.interpreter, &inputs.launch, &inputs.memory) {
                Ok(outcome) => return Ok(outcome),
                Err(stop) => stop,
            };
            inputs.launch.exec &= !self.interpreter.take_faulting_lanes() & first_lanes(items as usize);
            restarts += if stop.kind == StopKind::OutOfFuel { MAX_RESTARTS } else { 1 };
            if stop.kind == StopKind::Unsupported || inputs.launch.exec == 0 || restarts > MAX_RESTARTS {
                return Err(stop);
            }
        }
    }
}
