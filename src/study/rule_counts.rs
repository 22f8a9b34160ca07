//! How often each rule fires and is chosen, over many files: the work of `eggsel rules`.

use std::collections::BTreeSet;
use std::path::Path;

use super::catching_panics;
use super::explain::{self, Counts, RuleName, Usage};
use crate::Selector;
use crate::compile::{Driver, Input};
use crate::error::Result;
use crate::llvm::mir::IrModule;
use crate::select::pipeline::Solved;

/// The rules that one function used.
pub struct FunctionUsage {
    pub cpu: String,
    usage: Usage,
}

/// The counts for each function of a file, or why it was not selected.
pub fn count(path: &Path, driver: &Driver) -> Result<Vec<Result<FunctionUsage>>> {
    let generic = driver.translate(&Input::read(path)?)?;
    let count_in = |text: &str| -> Result<Vec<Result<FunctionUsage>>> {
        let usage = |solved: Solved<'_, '_>| {
            let cpu = solved.selected.tables.processor.clone();
            Ok(FunctionUsage { cpu, usage: explain::usage(solved.selected) })
        };
        Ok(catching_panics(|| generic.selector.inspect(&generic.name, text, usage))?.1)
    };
    count_in(&generic.text).or_else(|_| {
        let alone = generic.each_alone(count_in)?.into_iter();
        Ok(alone.flat_map(|found| found.unwrap_or_else(|error| vec![Err(error)])).collect())
    })
}

/// Every rule that `selector` has for one of the `processors`, with its counts summed over `functions`.
pub fn total<'f>(
    selector: &Selector,
    processors: &BTreeSet<String>,
    functions: impl Iterator<Item = &'f FunctionUsage>,
) -> Result<Usage> {
    // A user's rules may suit only one target.
    let load = |cpu: &String| selector.clone().with_cpu(cpu).plain_tables(&IrModule::default());
    let loaded: Vec<_> = processors.iter().map(load).collect();
    if let Some(Err(error)) = loaded.first().filter(|_| loaded.iter().all(Result::is_err)) {
        return Err(error.clone());
    }
    let mut total = Usage::new();
    for tables in loaded.iter().flatten() {
        total.extend(
            tables.catalogue().into_iter().map(|entry| (RuleName::new(entry, tables), Counts::default())),
        );
    }
    for (rule, counts) in functions.flat_map(|function| &function.usage) {
        let sum = total.entry(rule.clone()).or_default();
        (sum.fired, sum.chosen) = (sum.fired + counts.fired, sum.chosen + counts.chosen);
    }
    Ok(total)
}
