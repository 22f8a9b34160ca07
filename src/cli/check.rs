//! `eggsel check`.

use std::collections::BTreeSet;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::corpus::{Job, jobs, progress_bar};
use super::overlap::FileUses;
use super::print;
use super::settings::DriverOptions;
use crate::compile::{Driver, Input};
use crate::error::{Error, ErrorKind, Result};
use crate::verify::check::{Evidence, FileCheck, Finding, TrialSettings, Verdict};

#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  eggsel check examples --cpu gfx1100\n  llc-22 -mcpu=gfx1100 kernel.ll -o kernel.s && eggsel check kernel.ll --selected kernel.s"
)]
pub struct Arguments {
    /// Files of generic MIR, LLVM IR or bitcode, folders of them, or - for standard input
    #[arg(value_name = "IN", required = true)]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    shared: DriverOptions,
    /// For MIR, check llc's final assembly and not the selected MIR; IR always gets that
    #[arg(long)]
    after_llc: bool,
    /// Check this assembly or selected MIR, from any compiler, in place of eggsel's; a folder if IN is one
    #[arg(long, value_name = "PATH", conflicts_with_all = ["selector", "effort", "after_llc"])]
    selected: Option<PathBuf>,
    /// Succeed even if some functions cannot be checked
    #[arg(long)]
    allow_unchecked: bool,
    /// Launches of each function; each lane gets values of its own
    #[arg(long, value_name = "N", default_value = "12")]
    trials: NonZeroU32,
    /// Chooses the values; the same seed gives the same ones
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

#[derive(Default)]
struct Totals {
    passed: usize,
    mismatched: usize,
    not_checked: usize,
    not_selected: usize,
    unreadable: usize,
    evidence: Evidence,
    approximate: usize,
    /// What was run.
    kinds: BTreeSet<&'static str>,
}

/// Files that are checked before their findings are printed.
const BATCH: usize = 64;

pub fn check(arguments: &Arguments) -> Result<()> {
    let driver = arguments.shared.start()?;
    let jobs = jobs(&arguments.inputs)?;
    let uses = FileUses::of(&arguments.shared).reads(jobs.iter().map(|job| &job.path));
    uses.reads(&arguments.selected).prints().check()?;
    if arguments.after_llc
        || !driver.is_standalone()
            && jobs.iter().any(|job| job.path.extension().is_some_and(|kind| kind == "ll" || kind == "bc"))
    {
        driver.llc()?;
    }
    let (mut totals, progress) = (Totals::default(), progress_bar(jobs.len()));
    for batch in jobs.chunks(BATCH) {
        let check_job = |job| {
            let checked = check_file(job, arguments, &driver);
            progress.inc(1);
            checked.unwrap_or_else(|error| (None, vec![Finding::Refused(error)]))
        };
        let checked: Vec<_> = batch.par_iter().with_max_len(1).map(check_job).collect();
        progress.suspend(|| {
            let mut text = String::new();
            for (job, (kind, findings)) in batch.iter().zip(checked) {
                totals.kinds.extend(kind);
                text.extend(findings.into_iter().map(|finding| totals.add(&job.path, finding)));
            }
            print(&text)
        })?;
    }
    progress.finish_and_clear();
    print(&totals.summary())?;
    totals.status(arguments.allow_unchecked)
}

/// Also returns the kind of code that was run.
fn check_file(
    job: &Job,
    arguments: &Arguments,
    driver: &Driver,
) -> Result<(Option<&'static str>, Vec<Finding>)> {
    let input = Input::read(&job.path)?;
    let selected =
        arguments.selected.as_deref().map(|path| Input::read(&selected_path(path, job))).transpose()?;
    let settings = TrialSettings {
        seed: arguments.seed,
        trials: arguments.trials.get(),
        is_foreign: selected.is_some(),
    };
    let check = FileCheck { driver, selected, after_llc: arguments.after_llc, settings };
    let kind = match check.runs_assembly(&input)? {
        true => "final assembly",
        false if driver.back_end(&input).is_some() => "encoded packets",
        false => "selected MIR",
    };
    Ok((Some(kind), check.findings(input)?))
}

/// The file that `--selected PATH` means for `job`: the one of the same name, if PATH is a folder.
fn selected_path(path: &Path, job: &Job) -> PathBuf {
    let relative = job.relative.as_deref().or(job.path.file_name().map(Path::new)).filter(|_| path.is_dir());
    relative.map_or(path.to_owned(), |relative| {
        let [mir, assembly] = ["mir", "s"].map(|kind| path.join(relative).with_extension(kind));
        if mir.exists() { mir } else { assembly }
    })
}

impl Totals {
    /// Counts `finding`, and returns its lines of the report.
    fn add(&mut self, path: &Path, finding: Finding) -> String {
        let path = path.display();
        let (count, text) = match finding {
            Finding::Function(_, Verdict::Passed(evidence)) => {
                self.evidence.expectations += evidence.expectations;
                self.evidence.reached += evidence.reached;
                self.evidence.instructions += evidence.instructions;
                self.approximate += usize::from(evidence.is_approximate);
                (&mut self.passed, String::new())
            }
            Finding::Function(name, Verdict::NotChecked(reason)) => {
                (&mut self.not_checked, format!("not checked: {path}: `{name}`: {reason}\n"))
            }
            Finding::Function(name, Verdict::Mismatch(report)) => {
                (&mut self.mismatched, format!("mismatch: {path}: `{name}`\n{report}\n"))
            }
            Finding::Refused(error) if error.kind() == ErrorKind::Invalid => {
                super::note(&error.to_string());
                (&mut self.unreadable, String::new())
            }
            Finding::Refused(error) if error.kind() == ErrorKind::Refuted => {
                (&mut self.mismatched, format!("mismatch: {path}\n{error}\n"))
            }
            Finding::Refused(error) => {
                let error = error.to_string();
                let reason = error.lines().next().unwrap_or("").trim_start_matches("error: ");
                (&mut self.not_selected, format!("not selected: {path}: {}\n", reason.trim_end_matches(':')))
            }
        };
        *count += 1;
        text
    }

    fn summary(&self) -> String {
        let Self { passed, mismatched, not_checked, not_selected, evidence, .. } = self;
        let mut text = format!(
            "{passed} passed, {mismatched} mismatched, {not_checked} not checked, {not_selected} not selected\n"
        );
        if let Some(share) = (100 * evidence.reached).checked_div(evidence.instructions) {
            text += &format!("the trials reached {share}% of the instructions of those that passed");
            text += &if evidence.expectations > 0 {
                format!("; `expect:` lines that hold: {}\n", evidence.expectations)
            } else {
                "\n".into()
            };
        }
        if self.approximate > 0 {
            text +=
                &format!("{} of those agree only within the error that the input allows\n", self.approximate);
        }
        if !self.kinds.is_empty() {
            text += &format!(
                "the code that was run: {}\n",
                Vec::from_iter(self.kinds.iter().copied()).join(", ")
            );
        }
        text
    }

    fn status(&self, allows_unchecked: bool) -> Result<()> {
        Err(match self {
            Self { unreadable: 1.., .. } => Error::invalid("some input cannot be read"),
            Self { mismatched: 1.., .. } => Error::refuted("the check found a mismatch"),
            Self { not_selected: 1.., .. } => Error::unsupported("some functions cannot be selected")
                .help("`eggsel compile` on the file says more"),
            Self { passed: 0, not_checked: 0, .. } => Error::unsupported("no function was checked"),
            Self { not_checked: 1.., .. } if !allows_unchecked => {
                Error::unsupported("some functions were not checked").help("--allow-unchecked lets that pass")
            }
            _ => return Ok(()),
        })
    }
}
