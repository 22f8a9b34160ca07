//! The trials of one function.

use super::compare::report;
use super::expect::ExpectedRun;
use super::inputs::{InputGenerator, Inputs};
use super::launcher::{Outcome, Simulated};
use super::reference::{Attempt, Reference, Simulation};
use super::search::Search;
use super::{Launcher, Signature};
use crate::error::Result;
use crate::verify::check::{Expectation, Tally, TrialSettings, Verdict};
use crate::verify::execute::{Stop, StopKind};

/// A function that is hard to run gets at least this many trials before it counts as not checked.
const MIN_ATTEMPTS: u32 = 12;
/// The trials that are left are not tried once so many have run out of fuel, and none has passed.
const MAX_ENDLESS: u32 = 6;
/// A kernel's loops may have fixed counts that are large, so it then gets one trial with this much fuel.
const LONG_RUN: u64 = 3_000_000;
/// For each trial that was asked for, a kernel gets this many variations of the inputs that did most, and so much fuel
/// for them.
const VARIATIONS: usize = 5;
const VARIED_FUEL: u64 = 40_000;

struct Trials<'t> {
    input: Reference<'t>,
    /// The input after llc's passes, which have expanded its approximations.
    optimized: Option<Reference<'t>>,
    code: &'t Simulated<'t>,
    signature: &'t Signature,
    settings: TrialSettings,
    tally: Tally,
    /// The trials so far, and those that have run out of fuel.
    count: u32,
    endless: u32,
    /// The inputs that entered new blocks, and stored something.
    productive: Vec<Inputs>,
}

/// `kind` is what reports call `code`.
pub fn check(
    input: &Launcher<'_>,
    optimized: Option<&Launcher<'_>>,
    code: Result<Simulated<'_>, Stop>,
    kind: &str,
    expectations: &[&Expectation],
    settings: TrialSettings,
) -> Result<Verdict> {
    let signature = &Signature::of(input);
    let cases: Vec<_> = expectations
        .iter()
        .map(|expectation| ExpectedRun::new(expectation, input, signature))
        .collect::<Result<_>>()?;
    let (reference, code) = match (Reference::new(input), &code) {
        (_, Err(stop)) if stop.kind == StopKind::Illegal => {
            return Ok(Verdict::Mismatch(format!("  in {kind}, {stop}")));
        }
        (Err(stop), _) => return Ok(Verdict::NotChecked(format!("in the input, {stop}"))),
        (_, Err(stop)) => return Ok(Verdict::NotChecked(format!("in {kind}, {stop}"))),
        (Ok(reference), Ok(code)) => (reference, code),
    };
    let optimized = optimized
        .filter(|_| reference.interpreter.may_approximate())
        .and_then(|launcher| Reference::new(launcher).ok());
    let failures = cases.iter().filter_map(|case| {
        let failure = case.check(&reference, code, signature).err()?;
        optimized
            .as_ref()
            .is_none_or(|optimized| case.check(optimized, code, signature).is_err())
            .then_some(failure)
    });
    let expected: Vec<Verdict> = failures.collect();
    let tally = Tally::new(input.source().body);
    let tried = Trials {
        input: reference,
        optimized,
        code,
        signature,
        settings,
        tally,
        count: 0,
        endless: 0,
        productive: Vec::new(),
    }
    .run(cases.len() as u32);
    Ok(expected.into_iter().chain([tried]).reduce(Verdict::worse).expect("the trials give one"))
}

impl Trials<'_> {
    fn run(mut self, expectations: u32) -> Verdict {
        self.all()
            .err()
            .unwrap_or_else(|| self.tally.verdict(self.input.launcher.source().body, expectations))
    }

    fn all(&mut self) -> Result<(), Verdict> {
        let (launcher, TrialSettings { seed, trials, .. }) = (self.input.launcher, self.settings);
        let generator = InputGenerator::new(launcher, self.signature, self.input.interpreter.step_count());
        for trial in 0..trials.saturating_mul(3).max(MIN_ATTEMPTS) {
            let is_hopeless =
                self.tally.lacks_evidence() && self.endless >= MAX_ENDLESS && launcher.convention.is_kernel;
            if !is_hopeless && (trial < trials || self.tally.lacks_evidence()) {
                self.trial(generator.inputs(seed, trial))?;
            }
        }
        if !launcher.convention.is_kernel {
            return Ok(());
        }
        if self.tally.lacks_evidence() && self.endless > 0 {
            let mut inputs = generator.inputs(seed, 0);
            (inputs.launch.only_groups, inputs.launch.fuel) =
                (Some([0].into()), inputs.launch.fuel.max(LONG_RUN));
            self.trial(inputs)?;
        }
        let mut search = Search::new(&generator, seed, trials);
        while let Some(probe) = search.next(self.input.for_probes(), &self.tally) {
            // Lanes that work together need all their neighbours.
            let mut whole = probe.clone();
            whole.launch.exec = u64::MAX;
            if !self.trial(whole)? {
                self.trial(probe)?;
            }
        }
        let productive = std::mem::take(&mut self.productive);
        let mut fuel = u64::from(trials) * VARIED_FUEL;
        for original in productive.iter().rev().cycle().take(VARIATIONS * trials as usize) {
            let (variation, used) = search.variation(self.input.for_probes(), original);
            let Some(left) = fuel.checked_sub(used) else { break };
            fuel = left;
            self.trial(variation)?;
        }
        Ok(())
    }

    /// Whether the trial passed. An error ends the check.
    fn trial(&mut self, mut inputs: Inputs) -> Result<bool, Verdict> {
        self.count += 1;
        let simulation = &mut Simulation::new(self.code);
        let mut attempt = self.input.exactly(&mut inputs, simulation);
        let mut entered = self.input.interpreter.take_entered();
        let may_differ = self.input.interpreter.may_approximate()
            && (self.settings.is_foreign || self.optimized.is_some());
        if matches!(attempt, Attempt::Differs(_)) && may_differ && !simulation.lacks_wait() {
            attempt = self.approximately(&mut inputs, simulation, &mut entered);
        }
        match attempt {
            Attempt::Agrees(compared) => {
                if compared.fixed > 0 && (self.productive.is_empty() || self.tally.is_new(&entered)) {
                    self.productive.push(inputs);
                }
                self.tally.pass(compared, &entered);
                Ok(true)
            }
            Attempt::Undefined(stop) => {
                self.endless += u32::from(stop.kind == StopKind::OutOfFuel);
                self.tally.inconclusive(stop.to_string());
                Ok(false)
            }
            Attempt::Unsupported(stop, is_input) => {
                let side = if is_input { "the input" } else { self.code.kind() };
                Err(Verdict::NotChecked(format!("in {side}, {stop}")))
            }
            Attempt::Differs(found) => {
                let (expected, difference) = *found;
                let outcomes: Vec<&Outcome> = [&expected].into_iter().chain(simulation.outcome()).collect();
                let text =
                    report(self.signature, &inputs, &outcomes, &difference, self.code.convention.lanes);
                let (trial, seed, line) =
                    (self.count - 1, self.settings.seed, self.code.quote(difference.line));
                Err(Verdict::Mismatch(format!("  trial {trial} of seed {seed}\n{text}{line}")))
            }
        }
    }

    /// The code must keep to the error that the input allows. eggsel's own must also be just what llc's passes made of
    /// the input; for another compiler's that is only more evidence.
    fn approximately(
        &mut self,
        inputs: &mut Inputs,
        simulation: &mut Simulation<'_>,
        entered: &mut Vec<bool>,
    ) -> Attempt {
        let all_lanes = inputs.launch.exec;
        let bounded = self.input.within_bounds(inputs, simulation);
        if matches!(bounded, Attempt::Differs(_) | Attempt::Unsupported(..)) {
            return bounded;
        }
        inputs.launch.exec = all_lanes;
        match self.optimized.as_mut().map(|optimized| optimized.exactly(inputs, simulation)) {
            Some(exact @ Attempt::Agrees(_)) => exact,
            Some(exact @ Attempt::Differs(_)) if !self.settings.is_foreign => exact,
            _ => {
                self.tally.is_approximate |= matches!(bounded, Attempt::Agrees(_));
                *entered = self.input.interpreter.take_entered();
                bounded
            }
        }
    }
}
