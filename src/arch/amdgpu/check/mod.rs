//! Launches an AMDGPU function: as generic MIR in the interpreter, or as selected MIR or assembly in the simulator.
//!
//! The interpreter goes first. Lanes in which it meets undefined behaviour are switched off and the
//! trial starts again, so one bad lane does not waste the others.

mod compare;
mod expect;
mod final_code;
mod inputs;
mod launcher;
mod literal;
mod reference;
mod run;
mod search;
mod signature;
mod trials;

use super::Amdgpu;
use super::assembly::AssemblyFile;
use crate::error::Result;
use crate::verify::check::{
    Expectation, FinalCode, Harness, LoadedFunction, Run, RunOutput, TrialSettings, Verdict,
};

pub use launcher::Launcher;
use literal::Literal;
use signature::{Argument, Signature};

impl Harness for Amdgpu {
    fn check(
        &self,
        input: &LoadedFunction<'_>,
        selected: &LoadedFunction<'_>,
        expectations: &[&Expectation],
        settings: TrialSettings,
    ) -> Result<Verdict> {
        let input = Launcher::new(input);
        let selected = input.for_other_form(selected);
        trials::check(&input, None, selected.simulated(), "the selected code", expectations, settings)
    }

    fn result_for(&self, input: &LoadedFunction<'_>, line: &Expectation) -> Option<String> {
        expect::result_for(line, &Launcher::new(input))
    }

    fn read_assembly<'t>(&self, text: &'t str) -> Option<Result<Box<dyn FinalCode + 't>>> {
        Some(AssemblyFile::parse(text).map(|file| Box::new(file) as _))
    }

    fn run(&self, run: &Run<'_, '_>) -> Result<RunOutput> {
        run::run(run)
    }
}
