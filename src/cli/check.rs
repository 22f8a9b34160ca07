//! `eggsel check`.

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::corpus::{Job, jobs};
use super::overlap::FileUses;
use super::print;
use super::settings::DriverOptions;
use crate::compile::{Driver, Input};
use crate::error::{Error, ErrorKind, Result};
use crate::verify::check::{Evidence, FileCheck, Finding, TrialSettings, Verdict};

#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  eggsel check examples --cpu gfx1100 --after-llc")]
pub struct Arguments {
    /// Files of generic MIR, LLVM IR or bitcode, folders of them, or - for standard input
    #[arg(value_name = "IN", required = true)]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    shared: DriverOptions,
    /// Check the code as it stands after llc's own machine optimizations
    #[arg(long)]
    after_llc: bool,
    /// Check this selected MIR, such as llc's own, in place of eggsel's; a folder if IN is one
    #[arg(long, value_name = "PATH", conflicts_with_all = ["selector", "effort", "after_llc"])]
    selected: Option<PathBuf>,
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
    let mut totals = Totals::default();
    for batch in jobs.chunks(BATCH) {
        let check_job =
            |job| check_file(job, arguments, &driver).unwrap_or_else(|error| vec![Finding::Refused(error)]);
        let findings: Vec<_> = batch.par_iter().with_max_len(1).map(check_job).collect();
        let lines = batch
            .iter()
            .zip(findings)
            .flat_map(|(job, findings)| findings.into_iter().map(move |finding| (job, finding)));
        print(&lines.map(|(job, finding)| totals.add(&job.path, finding)).collect::<String>())?;
    }
    print(&totals.summary())?;
    totals.status()
}

fn check_file(job: &Job, arguments: &Arguments, driver: &Driver) -> Result<Vec<Finding>> {
    let selected = arguments.selected.as_deref().map(|path| selected_path(path, job));
    let settings = TrialSettings {
        seed: arguments.seed,
        trials: arguments.trials.get(),
        is_foreign: selected.is_some(),
    };
    FileCheck { driver, selected, after_llc: arguments.after_llc, settings }.findings(Input::read(&job.path)?)
}

/// The file that `--selected PATH` means for `job`: the one of the same name, if PATH is a folder.
fn selected_path(path: &Path, job: &Job) -> PathBuf {
    let relative = job.relative.as_deref().or(job.path.file_name().map(Path::new)).filter(|_| path.is_dir());
    relative.map_or(path.to_owned(), |relative| path.join(relative).with_extension("mir"))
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
        text
    }

    fn status(&self) -> Result<()> {
        Err(match self {
            Self { unreadable: 1.., .. } => Error::invalid("some input cannot be read"),
            Self { mismatched: 1.., .. } => Error::refuted("the check found a mismatch"),
            Self { not_selected: 1.., .. } => Error::unsupported("some functions cannot be selected")
                .help("`eggsel compile` on the file says more"),
            Self { passed: 0, .. } => Error::unsupported("no function was checked"),
            _ => return Ok(()),
        })
    }
}
