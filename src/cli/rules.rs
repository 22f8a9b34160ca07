//! `eggsel rules`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use rayon::prelude::*;

use super::corpus::{jobs, progress_bar};
use super::overlap::FileUses;
use super::print;
use super::settings::DriverOptions;
use crate::error::Result;
use crate::rules::lang::Names;
use crate::select::target;
use crate::study::compare::{Table, csv};
use crate::study::explain::Counts;
use crate::study::rule_counts;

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
    shared: DriverOptions,
}

pub fn rules(arguments: &Arguments) -> Result<()> {
    let (driver, selector) = (arguments.shared.start()?, arguments.shared.selecting.settings.selector()?);
    let jobs = jobs(&arguments.inputs)?;
    FileUses::of(&arguments.shared).reads(jobs.iter().map(|job| &job.path)).prints().check()?;
    let bar = progress_bar(jobs.len());
    let counted = jobs
        .par_iter()
        .map(|job| rule_counts::count(&job.path, &driver).unwrap_or_else(|error| vec![Err(error)]));
    let found: Vec<_> = counted.inspect(|_| bar.inc(1)).flatten_iter().collect();
    bar.finish_and_clear();
    let failures: Vec<_> = found.iter().filter_map(|result| result.as_ref().err()).collect();
    if let Some(&error) = failures.first().filter(|_| failures.len() == found.len()) {
        return Err(error.clone());
    }

    let mut processors: BTreeSet<_> = found.iter().flatten().map(|function| function.cpu.clone()).collect();
    if processors.is_empty() {
        processors.extend(
            arguments.shared.selecting.cpu.clone().map_or_else(target::distinct_processors, |cpu| vec![cpu]),
        );
    }
    let mut total = rule_counts::total(&selector, &processors, found.iter().flatten())?;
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
