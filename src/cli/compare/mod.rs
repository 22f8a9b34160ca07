//! `eggsel compare`.

mod variant;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::corpus::{jobs, progress_bar};
use super::overlap::{FileUses, is_same_file};
use super::settings::DriverOptions;
use super::{note, print};
use crate::error::{Error, Result};
use crate::study::compare::{
    self, Comparison, FileRows, Journal, ResultsFolder, Row, Shard, choose_files, measure_file,
};

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  eggsel compare benches/inputs --out results\n  \
    eggsel compare corpus --cpu gfx1100 --out results --variant 'exact=--effort exact' --variant 'mine=--rules mine.lisp'\n  \
    eggsel compare corpus --cpu gfx1100 --out results --shard 2/8\n  \
    eggsel compare --merge results --out results\n\n\
    Run the same command again to go on after an interruption.")]
pub struct Arguments {
    /// Files of LLVM IR, bitcode or generic MIR, and folders of them
    #[arg(value_name = "PATH", required = true)]
    inputs: Vec<PathBuf>,
    /// The folder for results.jsonl, results.csv and report.html
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// One more selector to run: a name, and options that say how to select; may be repeated
    #[arg(long, value_name = "NAME=OPTIONS")]
    variant: Vec<String>,
    /// The variant that ratios are to [default: selectiondag where it runs, else greedy]
    #[arg(long, value_name = "NAME")]
    baseline: Option<String>,
    /// Leave out GlobalISel and SelectionDAG
    #[arg(long)]
    no_llvm: bool,
    /// Use only this many of the files, always the same
    #[arg(long, value_name = "N")]
    sample: Option<NonZeroUsize>,
    /// Do the Ith of N parts, counting from 1, in DIR/shard-I-of-N
    #[arg(long, value_name = "I/N", value_parser = Shard::parse)]
    shard: Option<Shard>,
    /// Measure nothing: each PATH holds results or shards, to be joined
    #[arg(long, conflicts_with_all = ["variant", "no_llvm", "sample", "shard", "Settings"])]
    merge: bool,
    #[command(flatten)]
    shared: DriverOptions,
}

pub fn compare(arguments: &Arguments) -> Result<()> {
    let folder = ResultsFolder::new(&arguments.out, arguments.shard);
    let rows = if arguments.merge { merge(arguments, &folder)? } else { run(arguments, &folder)? };
    let comparisons = Comparison::all(&rows, arguments.baseline.as_deref());
    folder.write(&rows, &comparisons)?;
    let tables = comparisons.iter().map(|each| format!("{}\n{}\n", each.means(), each.ratios()));
    let [.., report] = folder.files();
    print(&format!("{}report: {}\n", tables.collect::<String>(), report.display()))?;
    match rows.first() {
        Some(Row { file, error: Some(why), .. }) if rows.iter().all(|row| row.error.is_some()) => {
            Err(Error::unsupported(format!("no function was measured; in {file}: {why}")))
        }
        _ => Ok(()),
    }
}

fn merge(arguments: &Arguments, folder: &ResultsFolder) -> Result<Vec<Row>> {
    let (rows, mut inputs) = compare::merge(&arguments.inputs)?;
    // The merged rows include those of each input, so they may replace one.
    let [journal, ..] = folder.files();
    inputs.retain(|input| !is_same_file(input, &journal));
    prepare(folder, FileUses::default().reads(inputs))?;
    check_baseline(arguments, rows.iter().map(|row| &*row.variant))?;
    Ok(rows)
}

/// Makes the folder, and refuses if a file that goes in it is one of the `inputs`.
fn prepare(folder: &ResultsFolder, inputs: FileUses) -> Result<()> {
    folder.create()?;
    inputs.writes("--out", folder.files()).prints().check()
}

fn run(arguments: &Arguments, folder: &ResultsFolder) -> Result<Vec<Row>> {
    let driver = arguments.shared.start()?;
    let all_paths: Vec<_> = jobs(&arguments.inputs)?.into_iter().map(|job| job.path).collect();
    if let Err(missing) = driver.llc() {
        if arguments.shared.llc.is_some() {
            return Err(missing);
        }
        note(
            "llc 22 was not found: LLVM's selectors are left out, and code that needs llc is measured by cost alone",
        );
    }
    let with_llvm = !arguments.no_llvm && driver.llc().is_ok();
    let variants = variant::variants(&arguments.shared.selecting.settings, &arguments.variant, with_llvm)?;
    check_baseline(arguments, variants.iter().map(|variant| &*variant.name))?;
    // The files that other shards and samples read are inputs too.
    let uses = FileUses::of(&arguments.shared).reads(&all_paths);
    prepare(folder, uses.reads(variants.iter().flat_map(|variant| &variant.files)))?;

    let paths = choose_files(all_paths, arguments.sample, arguments.shard);
    let (journal, bar) = (Journal::open(folder)?, progress_bar(paths.len()));
    let (resumed, failed) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let measure = |path: &PathBuf| {
        let FileRows { rows, resumed: kept } = measure_file(path, &variants, &driver, &journal)?;
        resumed.fetch_add(kept, Ordering::Relaxed);
        let failures = rows.iter().filter(|row| row.error.is_some()).count();
        bar.set_message(format!("({} failures)", failed.fetch_add(failures, Ordering::Relaxed) + failures));
        bar.inc(1);
        Ok(rows)
    };
    let rows: Result<Vec<Vec<Row>>> = paths.par_iter().with_max_len(1).map(measure).collect();
    bar.finish_and_clear();
    if let resumed @ 1.. = resumed.into_inner() {
        note(&format!("{resumed} results were kept from an earlier run"));
    }
    Ok(rows?.concat())
}

fn check_baseline<'n>(arguments: &Arguments, names: impl Iterator<Item = &'n str>) -> Result<()> {
    let names: std::collections::BTreeSet<_> = names.collect();
    match arguments.baseline.as_deref().filter(|baseline| !names.contains(baseline)) {
        Some(baseline) => Err(Error::invalid(format!("there is no variant called `{baseline}`"))
            .help(format!("the variants are {}", Vec::from_iter(names).join(", ")))),
        None => Ok(()),
    }
}
