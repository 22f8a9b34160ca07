//! One reference against the simulator, on one set of inputs.

use super::Launcher;
use super::compare::{Difference, Observed, compare};
use super::inputs::Inputs;
use super::launcher::{Outcome, Simulated};
use crate::arch::amdgpu::launch::Launch;
use crate::verify::check::BitCounts;
use crate::verify::execute::{Memory, Stop, StopKind, first_lanes};
use crate::verify::interpret::{ContractionSearch, FloatResults, Inexact, Interpreter};

/// How often a trial starts again with fewer lanes, and with more bytes known to be raced for.
const MAX_RESTARTS: u32 = 4;
/// Code that takes this many steps for each of the interpreter's is in an endless loop.
const MAX_EXPANSION: u64 = 1000;
/// How many ways to contract are tried where the values that the selected code computes leave several.
const MAX_CONTRACTIONS: u32 = 32;

pub struct Reference<'r> {
    pub launcher: &'r Launcher<'r>,
    pub interpreter: Interpreter<'r>,
}

/// The simulator's run for the lanes that were active last, which several attempts may share.
pub struct Simulation<'s> {
    pub code: &'s Simulated<'s>,
    last: Option<(u64, Result<Outcome, Stop>)>,
}

pub enum Attempt {
    Agrees(BitCounts),
    Differs(Box<(Outcome, Difference)>),
    /// The input has no result here.
    Undefined(Stop),
    /// One side has no model of something. It is the input if the flag is set.
    Unsupported(Stop, bool),
}

impl<'s> Simulation<'s> {
    pub fn new(code: &'s Simulated<'s>) -> Self {
        Self { code, last: None }
    }

    fn run(&mut self, inputs: &Inputs, expected: &Outcome) -> &Result<Outcome, Stop> {
        self.last.take_if(|(exec, _)| *exec != inputs.launch.exec);
        let launch = Launch { fuel: (expected.fuel_used + 100) * MAX_EXPANSION, ..inputs.launch.clone() };
        &self.last.get_or_insert_with(|| (launch.exec, self.code.run(&launch, &inputs.memory))).1
    }

    pub fn lacks_wait(&self) -> bool {
        matches!(&self.last, Some((_, Err(stop))) if stop.kind == StopKind::Unawaited)
    }

    pub fn outcome(&self) -> Option<&Outcome> {
        self.last.as_ref()?.1.as_ref().ok()
    }
}

impl<'r> Reference<'r> {
    pub fn new(launcher: &'r Launcher<'r>) -> Result<Self, Stop> {
        Ok(Self { launcher, interpreter: launcher.interpreter()? })
    }

    /// Set up for runs that look only at which blocks are entered.
    pub fn for_probes(&mut self) -> &Self {
        (self.interpreter.is_cautious, self.interpreter.inexact) = (false, Inexact::ByRules);
        self
    }

    fn observed(&self) -> Observed {
        let convention = &self.launcher.convention;
        Observed {
            lanes: convention.lanes,
            is_kernel: convention.is_kernel,
            is_cautious: self.interpreter.is_cautious,
        }
    }

    /// Every bit must be the same, for some way to contract. The order of waves is taken to be the same at first.
    pub fn exactly(&mut self, inputs: &mut Inputs, simulation: &mut Simulation<'_>) -> Attempt {
        self.interpreter.is_cautious = false;
        match self.in_some_contraction(inputs, simulation) {
            Attempt::Differs(_) if self.launcher.is_for_final_code && !simulation.lacks_wait() => {
                self.interpreter.is_cautious = true;
                self.in_some_contraction(inputs, simulation)
            }
            attempt => attempt,
        }
    }

    /// The bits must be the same that no allowed error can change.
    pub fn within_bounds(&mut self, inputs: &mut Inputs, simulation: &mut Simulation<'_>) -> Attempt {
        self.interpreter.is_cautious = self.launcher.is_for_final_code;
        self.attempt(Inexact::Bounded, inputs, simulation)
    }

    fn in_some_contraction(&mut self, inputs: &mut Inputs, simulation: &mut Simulation<'_>) -> Attempt {
        let first = self.attempt(Inexact::ByRules, inputs, simulation);
        let Some(found) = simulation
            .outcome()
            .filter(|_| matches!(first, Attempt::Differs(_)) && self.interpreter.may_contract())
        else {
            return first;
        };
        if let Some((_, compared)) =
            self.matching_contraction(simulation.code, &inputs.launch, &inputs.memory, found)
        {
            return Attempt::Agrees(compared);
        }
        match self.attempt(Inexact::Unfused, &mut inputs.clone(), &mut Simulation::new(simulation.code)) {
            agreement @ Attempt::Agrees(_) => agreement,
            _ => first,
        }
    }

    fn attempt(&mut self, inexact: Inexact, inputs: &mut Inputs, simulation: &mut Simulation<'_>) -> Attempt {
        self.interpreter.inexact = inexact;
        let expected = match self.interpret(inputs) {
            Ok(expected) => expected,
            Err(stop) if stop.kind == StopKind::Unsupported => return Attempt::Unsupported(stop, true),
            Err(stop) => return Attempt::Undefined(stop),
        };
        let kind = simulation.code.kind();
        let difference = match simulation.run(inputs, &expected) {
            Ok(found) => match compare(&expected, found, self.observed()) {
                Ok(compared) => return Attempt::Agrees(compared),
                Err(difference) => difference,
            },
            Err(stop) if stop.kind == StopKind::Unsupported => {
                return Attempt::Unsupported(stop.clone(), false);
            }
            Err(stop) => {
                Difference::new(format!("the input reaches its end, but in {kind} {stop}"), stop.line)
            }
        };
        Attempt::Differs(Box::new((expected, difference)))
    }

    /// A run of the input that agrees with what the selected code `found`, if some allowed contraction gives one.
    pub fn matching_contraction(
        &self,
        code: &Simulated<'_>,
        launch: &Launch,
        memory: &Memory,
        found: &Outcome,
    ) -> Option<(Outcome, BitCounts)> {
        self.interpreter.may_contract().then_some(())?;
        code.simulator.float_results.replace(Some(FloatResults::default()));
        let again = code.run(&Launch { fuel: found.fuel_used, ..launch.clone() }, memory);
        let mut search =
            ContractionSearch::new(code.simulator.float_results.take().filter(|_| again.is_ok())?);
        // Where other steps are approximated too, the hints soon stop fitting, and a long search is in vain.
        for _ in 0..if self.interpreter.may_approximate() && code.assembly.is_some() {
            2
        } else {
            MAX_CONTRACTIONS
        } {
            self.interpreter.take_entered();
            self.interpreter.search.replace(Some(search));
            let outcome = self.launcher.run(&self.interpreter, launch, memory);
            self.interpreter.count_races();
            search = self.interpreter.search.take()?;
            if let Ok(outcome) = outcome
                && let Ok(compared) = compare(&outcome, found, self.observed())
            {
                return Some((outcome, compared));
            }
            search.advance().then_some(())?;
        }
        None
    }

    /// Runs the input, and retries without the lanes that meet undefined behaviour or do not end. `inputs` loses those.
    pub fn interpret(&self, inputs: &mut Inputs) -> Result<Outcome, Stop> {
        let items = inputs.launch.block.iter().product::<u32>().min(self.launcher.convention.lanes as u32);
        let (mut restarts, mut races) = (0, 0);
        self.interpreter.forget_races();
        loop {
            self.interpreter.take_entered();
            self.interpreter.take_faulting_lanes();
            let outcome = self.launcher.run(&self.interpreter, &inputs.launch, &inputs.memory);
            let has_new_races = std::mem::replace(&mut races, self.interpreter.count_races()) != races;
            let stop = match outcome {
                Ok(_) if has_new_races => Stop::undefined("work items race for memory"),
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
