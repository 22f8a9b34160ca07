//! `eggsel rules`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::corpus::{jobs, progress_bar, surviving};
use crate::compile::input::Input;
use crate::compile::driver::{Frontend, Shared};
use crate::compile::split::each_alone;
use crate::compile::output::print;
use super::overlap::FileUses;
use crate::error::{Error, Result};
use crate::llvm::mir::IrModule;
use crate::rules::lang::Names;
use crate::select::target;
use crate::study::compare::{Table, csv};
use crate::study::explain::{self, Counts, RuleName, Usage};

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  eggsel rules --cpu gfx1100\n  eggsel rules benches/inputs --csv")]
pub struct Arguments {
    /// Count how often each rule fires and is chosen in these files and folders
    #[arg(value_name = "PATH")]
    inputs: Vec<PathBuf>,
    /// Write CSV in place of a table
    #[arg(long)]
    csv: bool,
    #[command(flatten)]
    shared: Shared,
}

/// The processor of each function and what it made of the rules, or why it was not selected.
type Found = Vec<Result<(String, Usage)>>;

pub fn rules(arguments: &Arguments) -> Result<()> {
    let (frontend, selector) =
        (Frontend::new(&arguments.shared)?, arguments.shared.selecting.settings.selector()?);
    let jobs = jobs(&arguments.inputs)?;
    FileUses::of(&arguments.shared).reads(jobs.iter().map(|job| &job.path)).prints().check()?;
    let bar = progress_bar(jobs.len());
    let counted =
        jobs.par_iter().map(|job| count(&job.path, &frontend).unwrap_or_else(|error| vec![Err(error)]));
    let found: Found = counted.inspect(|_| bar.inc(1)).flatten_iter().collect();
    bar.finish_and_clear();
    let failures: Vec<_> = found.iter().filter_map(|result| result.as_ref().err()).collect();
    if let Some(&error) = failures.first().filter(|_| failures.len() == found.len()) {
        return Err(error.clone());
    }

    let mut processors: BTreeSet<_> = found.iter().flatten().map(|(cpu, _)| cpu.clone()).collect();
    if processors.is_empty() {
        processors
            .extend(arguments.shared.selecting.cpu.clone().map_or_else(target::processors, |cpu| vec![cpu]));
    }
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
    for (rule, counts) in found.iter().flatten().flat_map(|(_, usage)| usage) {
        let sum = total.entry(rule.clone()).or_default();
        (sum.fired, sum.chosen) = (sum.fired + counts.fired, sum.chosen + counts.chosen);
    }
    let disabled = Names::new(arguments.shared.selecting.settings.disable.iter().map(String::as_str))?;
    total.retain(|rule, _| !disabled.matches(&rule.name) && !disabled.matches(&rule.file));

    let columns = if jobs.is_empty() { 3 } else { 5 };
    let mut table = Table::new(["rule", "kind", "place", "fired", "chosen"].into_iter().take(columns), 3);
    for (rule, Counts { fired, chosen }) in total {
        let row = [rule.name.clone(), rule.kind.clone(), rule.place(), fired.to_string(), chosen.to_string()];
        table.rows.push(row[..columns].to_vec());
    }
    print(&if arguments.csv { csv(&table) } else { table.to_string() })?;
    if !jobs.is_empty() {
        super::note(&format!(
            "{} functions counted, {} not selected",
            found.len() - failures.len(),
            failures.len()
        ));
    }
    Ok(())
}

fn count(path: &Path, frontend: &Frontend<'_>) -> Result<Found> {
    let generic = frontend.generic(&Input::read(path)?)?;
    let count_in = |text: &str| -> Result<Found, Error> {
        let usage = |solved: crate::select::pipeline::Solved<'_, '_>| {
            Ok((solved.selected.tables.processor.clone(), explain::usage(solved.selected)))
        };
        Ok(surviving(|| generic.selector.inspect(&generic.name, text, usage))?.1)
    };
    count_in(&generic.text).or_else(|_| {
        let alone = each_alone(&generic, count_in)?.into_iter();
        Ok(alone.flat_map(|found| found.unwrap_or_else(|error| vec![Err(error)])).collect())
    })
}
