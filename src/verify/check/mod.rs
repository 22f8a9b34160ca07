//! Runs generic and selected code on the same inputs, and compares what they return and store.
//!
//! The simulator must agree with the interpreter on every bit that LLVM does not leave open. That is
//! testing, not proof: it finds only the faults that the inputs reach.

mod expect;
mod file;
mod final_code;
mod function;
mod run;
mod show;
mod tally;

use rayon::prelude::*;

pub use expect::Expectation;
pub use file::{FileCheck, Finding};
pub use final_code::{FinalCode, References, check_final, read_assembly};
pub use function::{LoadedFunction, Reachable};
pub use run::{
    Run, RunOptions, RunOutput, final_code_of, input_stopped, no_buffer, read_buffer, run, run_assembly,
    selected_stopped,
};
pub use show::{first_difference, show};
pub use tally::{BitCounts, Tally};

use crate::Selector;
use crate::error::{Error, Result};
use crate::llvm::mir::{Document, Module};

/// Runs the functions of one target: generic MIR in the interpreter, and selected MIR in the target's simulator.
///
/// The calling convention, the choice of inputs and the shape of a launch are all the harness's.
pub trait Harness: Sync {
    /// Runs both forms of a function on its `expect:` lines and on random inputs, and compares them.
    ///
    /// An error is a mistake in the input, such as a malformed `expect:` line.
    fn check(
        &self,
        input: &LoadedFunction<'_>,
        selected: &LoadedFunction<'_>,
        expectations: &[&Expectation],
        settings: TrialSettings,
    ) -> Result<Verdict>;

    /// What `input` returns for the arguments of `line`, written as in an `expect:` line. `None` if it is undefined.
    fn result_for(&self, input: &LoadedFunction<'_>, line: &Expectation) -> Option<String>;

    /// `None` if the target has no reader of assembly.
    fn read_assembly<'t>(&self, _text: &'t str) -> Option<Result<Box<dyn FinalCode + 't>>> {
        None
    }

    /// The names by which a user gives `function` its arguments, if they may pick it out among those of its file.
    fn argument_names(&self, _function: &LoadedFunction<'_>) -> Option<Vec<String>> {
        None
    }

    /// Runs one function on the user's arguments.
    fn run(&self, run: &Run<'_, '_>) -> Result<RunOutput>;
}

#[derive(Clone, Copy, Debug)]
pub struct TrialSettings {
    pub seed: u64,
    /// Launches of each function; each lane of a launch has values of its own.
    pub trials: u32,
    /// Another compiler selected the code, so it may approximate differently from eggsel's `inexact` rules.
    pub is_foreign: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    Passed(Evidence),
    /// With the reason.
    NotChecked(String),
    /// With the inputs, both results and the first value that differs.
    Mismatch(String),
}

impl Verdict {
    /// A mismatch is worse than no check, which is worse than a pass. On a tie this returns `self`.
    pub fn worse(self, other: Self) -> Self {
        match (&self, &other) {
            (Self::Mismatch(_), _) | (_, Self::Passed(_)) | (Self::NotChecked(_), Self::NotChecked(_)) => {
                self
            }
            _ => other,
        }
    }
}

/// How thoroughly a function that passed was tested.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Evidence {
    /// The trials that both sides ran to the end.
    pub trials: u32,
    pub expectations: u32,
    /// How many generic instructions those trials reached, out of `instructions`.
    pub reached: usize,
    pub instructions: usize,
    /// Whether some trial agreed only within the error that the input allows, and not bit for bit.
    pub is_approximate: bool,
}

/// Selects the MIR file `generic` and checks the result. The verdict is the worst of any function.
#[cfg(any(test, feature = "fuzzing"))]
pub fn select_and_check(selector: &Selector, generic: &str, seed: u64, trials: u32) -> Result<Verdict> {
    let selection = selector.select("the input", generic)?;
    let verdicts =
        check(selector, generic, selection.mir(), &[], TrialSettings { seed, trials, is_foreign: false })?;
    let worst = verdicts.into_iter().map(|(_, verdict)| verdict).reduce(Verdict::worse);
    Ok(worst.unwrap_or_else(|| Verdict::NotChecked("there is no function".into())))
}

/// The name and the verdict of each function of `generic`. `selector` supplies the tables, and selects nothing.
pub fn check(
    selector: &Selector,
    generic: &str,
    selected: &str,
    expectations: &[Expectation],
    settings: TrialSettings,
) -> Result<Vec<(String, Verdict)>> {
    let (generic, selected) = (Module::parse(generic)?, Module::parse(selected)?);
    let names: Vec<_> = selected.functions.iter().map(|document| document.fields().function_name()).collect();
    let check_one = |document: &Document<'_>| {
        let input = LoadedFunction::parse(&generic, document, selector)?;
        let _span = tracing::info_span!("check", name = input.name).entered();
        let Some(position) = names.iter().position(|name| name.as_ref() == Some(&input.name)) else {
            return Ok((input.name, Verdict::NotChecked("the selected code has no such function".into())));
        };
        let output =
            LoadedFunction::parse(&selected, &selected.functions[position], selector).map_err(|error| {
                Error::invalid(format!("cannot read the selected code:\n{error}")).in_function(&input.name)
            })?;
        let own: Vec<_> = expectations.iter().filter(|line| line.is_about(&input.name)).collect();
        let verdict = input.harness().check(&input, &output, &own, settings)?;
        Ok((input.name, verdict))
    };
    let results: Vec<Result<_>> = generic.functions.par_iter().map(check_one).collect();
    results.into_iter().collect()
}
