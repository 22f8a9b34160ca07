//! Proves or tests each rule, copy and tile. `docs/soundness.md` says what the verdicts mean.
//!
//! | Module | Job |
//! |---|---|
//! | `claim` | a rule or a tile, whose widths may be open |
//! | `sizes` | chooses the widths at which to check it |
//! | `instance`, `circuit`, `obligation` | state it at fixed widths and modes, as a *obligation* on bit vectors |
//! | `sample`, `evaluation` | test an obligation on concrete values |
//! | `lower`, `abstraction`, `smt`, `solver`, `cache` | put an obligation to an SMT solver |
//! | `cases`, `judge`, `coverage` | divide the work among a claim's obligations, and sum up the results |
//!
//! A solver's counterexample is believed only if evaluating it confirms the fault.

mod abstraction;
mod cache;
mod cases;
mod circuit;
mod claim;
mod coverage;
mod evaluation;
#[cfg(any(test, feature = "fuzzing"))]
mod fuzz;
mod instance;
mod judge;
mod lower;
#[cfg(test)]
mod mutants;
mod obligation;
mod sample;
mod sizes;
mod smt;
mod solver;
#[cfg(test)]
mod tests;

use rayon::prelude::*;

use crate::error::Result;
use crate::rules::lang::{self, SourceFile, Tables};
use crate::select::target;
use crate::verify::semantics::Semantics;

pub use cache::Cache;
pub use coverage::Coverage;
#[cfg(any(test, feature = "fuzzing"))]
pub use fuzz::fuzz_rule;
pub use judge::{Prover, Verdict};
pub use solver::Solvers;

use claim::Claim;

/// The verdict on one rule, which is the worst for any processor that has it.
#[derive(Debug)]
pub struct Finding {
    pub name: String,
    pub file: String,
    pub line: u32,
    pub verdict: Verdict,
    pub coverage: Coverage,
}

/// Loads the tables of each of `processors`: once plain, and once for each variant that turns on a feature.
pub fn configurations(processors: &[String], extra: &[SourceFile]) -> Result<Vec<Tables>> {
    let mut all = Vec::new();
    for processor in processors {
        let target = target::for_processor(processor)?.name();
        let plain = lang::load(target, processor, &[], extra)?;
        for variant in &plain.variants {
            // Another variant may lack the macros that the extra files use.
            if lang::load(target, processor, &[variant], &[])?.features.len() > plain.features.len() + 1 {
                all.push(lang::load(target, processor, &[variant], extra)?);
            }
        }
        all.push(plain);
    }
    Ok(all)
}

/// Checks the claims for whose name and file `wanted` holds. Returns the findings, sorted by file and line.
pub fn prove(configurations: &[Tables], judge: &Prover, wanted: impl Fn(&str, &str) -> bool) -> Vec<Finding> {
    let semantics: Vec<_> = configurations.iter().map(Semantics::new).collect();
    let mut rules = std::collections::BTreeMap::<_, Vec<_>>::new();
    for (tables, semantics) in configurations.iter().zip(&semantics) {
        // One line can declare a whole family; its members are told apart by their order.
        let mut members = rustc_hash::FxHashMap::<_, usize>::default();
        for claim in Claim::all(tables) {
            let (name, place, _) = claim.parts();
            let key = (&tables.files[place.file as usize], place.line, name);
            if wanted(name, key.0) {
                let member = *members.entry(key).and_modify(|count| *count += 1).or_default();
                rules.entry((key, member)).or_default().push((claim, tables, semantics));
            }
        }
    }
    let rules: Vec<_> = rules.into_iter().collect();
    let findings = rules.into_par_iter().with_max_len(1).map(|(((file, line, name), _), forms)| {
        let _span = tracing::debug_span!("prove", name, line).entered();
        let (verdict, coverage) = judge.verdict(&forms);
        tracing::debug!(?verdict);
        Finding { name: name.to_owned(), file: file.clone(), line, verdict, coverage }
    });
    findings.collect()
}

/// Returns the name of each claim in the files that are `wanted`.
pub fn names(configurations: &[Tables], wanted: impl Fn(&str) -> bool) -> Vec<&str> {
    let claims =
        configurations.iter().flat_map(|tables| Claim::all(tables).map(move |claim| (claim.parts(), tables)));
    claims
        .filter(|((_, place, _), tables)| wanted(&tables.files[place.file as usize]))
        .map(|((name, ..), _)| name)
        .collect()
}
