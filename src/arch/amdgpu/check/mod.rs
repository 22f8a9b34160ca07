//! Launches an AMDGPU function: as generic MIR in the interpreter, or as selected MIR in the simulator.
//!
//! The interpreter goes first. Lanes in which it meets undefined behaviour are switched off and the
//! trial starts again, so one bad lane does not waste the others.

mod case;
mod compare;
mod inputs;
mod launcher;
mod literal;
mod run;
mod signature;
mod trials;

use super::Amdgpu;
use crate::error::Result;
use crate::verify::check::{Expectation, Function, Harness, Run, RunOutput, Settings, Verdict};

pub use launcher::Launcher;
use literal::Literal;
use signature::{Argument, Signature};

impl Harness for Amdgpu {
    fn check(
        &self,
        input: &Function<'_>,
        selected: &Function<'_>,
        expectations: &[&Expectation],
        settings: Settings,
    ) -> Result<Verdict> {
        let input = Launcher::new(input);
        trials::check(&input, &input.for_selected(selected), expectations, settings)
    }

    fn result_for(&self, input: &Function<'_>, line: &Expectation) -> Option<String> {
        case::result_for(line, &Launcher::new(input))
    }

    fn run(&self, run: &Run<'_, '_>) -> Result<RunOutput> {
        run::run(run)
    }
}
