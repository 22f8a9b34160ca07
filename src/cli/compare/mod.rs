//! `eggsel compare`.

mod variant;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use sha2::{Digest, Sha256};

use super::corpus::{jobs, progress_bar};
use crate::compile::driver::{Frontend, Shared};
use super::note;
use crate::compile::output::print;
use super::overlap::FileUses;
use crate::error::{Error, Result};
use crate::study::compare::{Comparison, Row};

use crate::study::compare::file::File;
use crate::study::compare::store::{Journal, Shard};
use variant::Variant;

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
    shared: Shared,
}

pub fn compare(arguments: &Arguments) -> Result<()> {
    let folder = arguments.shard.map_or(arguments.out.clone(), |shard| arguments.out.join(shard.folder()));
    let rows =
        if arguments.merge { store::merge(&arguments.inputs, &folder)? } else { run(arguments, &folder)? };
    if arguments.merge {
        check_baseline(arguments, rows.iter().map(|row| &*row.variant))?;
    }
    let comparisons = Comparison::all(&rows, arguments.baseline.as_deref());
    store::write(&folder, &rows, &comparisons)?;
    let tables = comparisons.iter().map(|each| format!("{}\n{}\n", each.means(), each.ratios()));
    print(&format!("{}report: {}\n", tables.collect::<String>(), folder.join(store::REPORT).display()))?;
    match rows.first() {
        Some(Row { file, error: Some(why), .. }) if rows.iter().all(|row| row.error.is_some()) => {
            Err(Error::unsupported(format!("no function was measured; in {file}: {why}")))
        }
        _ => Ok(()),
    }
}

fn run(arguments: &Arguments, folder: &Path) -> Result<Vec<Row>> {
    let frontend = Frontend::new(&arguments.shared)?;
    let paths = paths(arguments)?;
    if let Err(missing) = frontend.llc() {
        if arguments.shared.llc.is_some() {
            return Err(missing);
        }
        note(
            "llc 22 was not found: LLVM's selectors are left out, and code that needs llc is measured by cost alone",
        );
    }
    let with_llvm = !arguments.no_llvm && frontend.llc().is_ok();
    let variants = variant::variants(&arguments.shared.selecting.settings, &arguments.variant, with_llvm)?;
    check_baseline(arguments, variants.iter().map(|variant| &*variant.name))?;
    // The files that other shards and samples read are inputs too.
    let uses = FileUses::of(&arguments.shared).reads(jobs(&arguments.inputs)?.iter().map(|job| &job.path));
    store::prepare(folder, uses.reads(variants.iter().flat_map(|variant| &variant.files)))?;

    let (journal, bar) = (Journal::open(folder)?, progress_bar(paths.len()));
    let (resumed, failed) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let measure = |path: &PathBuf| {
        let (file, mut rows) =
            (File::new(path, arguments.shared.selecting.cpu.as_deref(), &frontend), Vec::new());
        let keyed = |variant| Ok((variant, file.key(variant)?));
        let keys: Vec<(&Variant, _)> =
            variants.iter().filter(|each| file.suits(each)).map(keyed).collect::<Result<_>>()?;
        for (variant, key) in keys {
            let first = rows.len();
            rows.extend(journal.known.get(&key).cloned().unwrap_or_else(|| file.rows(variant, &key)));
            match journal.known.contains_key(&key) {
                true => _ = resumed.fetch_add(rows.len() - first, Ordering::Relaxed),
                false => journal.append(&rows[first..])?,
            }
        }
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

/// In the order of their names.
fn paths(arguments: &Arguments) -> Result<Vec<PathBuf>> {
    let mut paths: Vec<_> = jobs(&arguments.inputs)?.into_iter().map(|job| job.path).collect();
    let in_order = |paths: &mut Vec<PathBuf>| paths.sort_by_cached_key(|path| path.display().to_string());
    in_order(&mut paths);
    paths.dedup();
    if let Some(sample) = arguments.sample {
        let digest = |path: &PathBuf| Sha256::digest(path.file_name().unwrap_or_default().as_encoded_bytes());
        paths.sort_by_cached_key(|path| digest(path).to_vec());
        paths.truncate(sample.get());
        in_order(&mut paths);
    }
    let Shard { count, number } = arguments.shard.unwrap_or(Shard { count: 1, number: 1 });
    Ok(paths.into_iter().skip(number - 1).step_by(count).collect())
}

fn check_baseline<'n>(arguments: &Arguments, names: impl Iterator<Item = &'n str>) -> Result<()> {
    let names: std::collections::BTreeSet<_> = names.collect();
    match arguments.baseline.as_deref().filter(|baseline| !names.contains(baseline)) {
        Some(baseline) => Err(Error::invalid(format!("there is no variant called `{baseline}`"))
            .help(format!("the variants are {}", Vec::from_iter(names).join(", ")))),
        None => Ok(()),
    }
}
