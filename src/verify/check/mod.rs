//! Runs generic and selected code on the same inputs, and compares what they return and store.
//!
//! The simulator must agree with the interpreter on every bit that LLVM does not leave open. That is
//! testing, not proof: it finds only the faults that the inputs reach.

mod expect;
pub mod function;
pub mod show;

pub mod tally;

use rayon::prelude::*;

pub use expect::Expectation;
pub use function::Function;
pub use show::show;

use crate::Selector;
use crate::error::{Error, Result};
use crate::llvm::mir::{Document, Module};

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub seed: u64,
    /// Launches of each function; each lane of a launch has values of its own.
    pub trials: u32,
    /// The selected code is not eggsel's, so its inexact steps need not be those of the rules.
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
    /// Of two of a kind, the first.
    pub fn worse(self, other: Self) -> Self {
        match (&self, &other) {
            (Self::Mismatch(_), _) | (_, Self::Passed(_)) | (Self::NotChecked(_), Self::NotChecked(_)) => {
                self
            }
            _ => other,
        }
    }
}

/// How much a pass says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Evidence {
    /// The trials that both sides ran to the end.
    pub trials: u32,
    pub expectations: u32,
    /// The generic instructions that those reached, and how many there are.
    pub reached: usize,
    pub instructions: usize,
}

/// Selects the MIR file `generic` and checks the result. The verdict is the worst of any function.
#[cfg(any(test, feature = "fuzzing"))]
pub fn select_and_check(selector: &Selector, generic: &str, seed: u64, trials: u32) -> Result<Verdict> {
    let selection = selector.select("the input", generic)?;
    let verdicts =
        check(selector, generic, selection.mir(), &[], Settings { seed, trials, is_foreign: false })?;
    let worst = verdicts.into_iter().map(|(_, verdict)| verdict).reduce(Verdict::worse);
    Ok(worst.unwrap_or_else(|| Verdict::NotChecked("there is no function".into())))
}

/// The name and the verdict of each function of `generic`. The `selector` only lends its tables.
pub fn check(
    selector: &Selector,
    generic: &str,
    selected: &str,
    expectations: &[Expectation],
    settings: Settings,
) -> Result<Vec<(String, Verdict)>> {
    let (generic, selected) = (Module::parse(generic)?, Module::parse(selected)?);
    let names: Vec<_> = selected.functions.iter().map(|document| document.fields().function_name()).collect();
    let check_one = |document: &Document<'_>| {
        let input = Function::parse(&generic, document, selector)?;
        let _span = tracing::info_span!("check", name = input.name).entered();
        let Some(position) = names.iter().position(|name| name.as_ref() == Some(&input.name)) else {
            return Ok((input.name, Verdict::NotChecked("the selected code has no such function".into())));
        };
        let output =
            Function::parse(&selected, &selected.functions[position], selector).map_err(|error| {
                Error::invalid(format!("cannot read the selected code:\n{error}")).in_function(&input.name)
            })?;
        let output = output.placed_like(&input);
        let own = expectations.iter().filter(|expectation| expectation.is_about(&input.name));
        let verdict = match input.is_hlx() {
            true => crate::arch::hlx::check::judge(&input, &output, own, settings)?,
            false => crate::arch::amdgpu::check::judge(&input, &output, own, settings)?,
        };
        Ok((input.name, verdict))
    };
    let results: Vec<Result<_>> = generic.functions.par_iter().map(check_one).collect();
    results.into_iter().collect()
}
