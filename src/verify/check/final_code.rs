//! Checks assembly against the input that it was made from.

use rayon::prelude::*;

use super::{Expectation, LoadedFunction, RunOptions, RunOutput, TrialSettings, Verdict};
use crate::error::{Error, Result};
use crate::llvm::mir::{Document, Module};
use crate::{Selector, registry};

/// A file of assembly that its target has read.
pub trait FinalCode: Sync {
    /// The processor that it names.
    fn processor(&self) -> Option<&str>;

    /// As [`super::Harness::check`], for the function of the same name.
    fn check(
        &self,
        references: References<'_, '_>,
        expectations: &[&Expectation],
        settings: TrialSettings,
    ) -> Result<Verdict>;

    /// Runs the function that has the name and the arguments of `input`.
    fn run(&self, input: &LoadedFunction<'_>, options: &RunOptions<'_>) -> Result<RunOutput>;

    /// Runs a function with only what the assembly says of it.
    fn run_alone(&self, selector: &Selector, options: &RunOptions<'_>) -> Result<RunOutput>;
}

/// One function in generic MIR.
#[derive(Clone, Copy)]
pub struct References<'r, 'a> {
    /// What the selector takes.
    pub optimized: &'r LoadedFunction<'a>,
    /// For IR, its translation with none of llc's optional passes.
    pub plain: Option<&'r LoadedFunction<'a>>,
}

/// `name` is what errors call the file.
pub fn read_assembly<'t>(name: &str, text: &'t str) -> Result<Box<dyn FinalCode + 't>> {
    let code = registry::TARGETS.iter().find_map(|entry| entry.harness.read_assembly(text));
    code.unwrap_or_else(|| Err(Error::invalid("no target reads assembly")))
        .map_err(|error| error.in_file(name, text))
}

/// The name and the verdict of each function of `generic`. `plain` has the same functions, and maybe more.
pub fn check_final(
    selector: &Selector,
    generic: &str,
    plain: Option<&Module<'_>>,
    code: &dyn FinalCode,
    expectations: &[Expectation],
    settings: TrialSettings,
) -> Result<Vec<(String, Verdict)>> {
    let generic = Module::parse(generic)?;
    let documents = plain.iter().flat_map(|module| &module.functions);
    let plain_documents: rustc_hash::FxHashMap<_, _> =
        documents.filter_map(|document| Some((document.fields().function_name()?, document))).collect();
    let check_one = |document: &Document<'_>| {
        let optimized = &LoadedFunction::parse(&generic, document, selector)?;
        let name = optimized.name.clone();
        let _span = tracing::info_span!("check", name).entered();
        if let Some(other) = code.processor().filter(|&other| other != optimized.tables.processor) {
            return Err(Error::invalid(format!(
                "the assembly is for {other}, and the input for {}",
                optimized.tables.processor
            ))
            .help(format!("add --cpu {other}")));
        }
        let translated = plain_documents
            .get(&name)
            .filter(|document| document.fields().boolean("failedISel") != Some(true));
        let plain = match (plain, translated) {
            (Some(module), Some(document)) => Some(LoadedFunction::parse(module, document, selector)?),
            (Some(_), None) => {
                return Ok((name, Verdict::NotChecked("llc cannot translate it without optimizing".into())));
            }
            (None, _) => None,
        };
        let own: Vec<_> = expectations.iter().filter(|line| line.is_about(&name)).collect();
        let verdict = code.check(References { optimized, plain: plain.as_ref() }, &own, settings)?;
        Ok((name, verdict))
    };
    let results: Vec<Result<_>> = generic.functions.par_iter().map(check_one).collect();
    results.into_iter().collect()
}
