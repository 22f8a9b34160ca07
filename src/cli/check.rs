//! `eggsel check`.

use std::collections::BTreeSet;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::corpus::{Job, jobs};
use crate::compile::input::Input;
use crate::compile::driver::{Frontend, Generic, Shared};
use crate::compile::split::{function_names, in_parts, isolate};
use crate::compile::hand_off::PRINT_MODULE;
use crate::compile::output::print;
use super::overlap::FileUses;
use crate::error::{Error, ErrorKind, Result};
use crate::verify::check::{self, Evidence, Expectation, Settings, Verdict};

#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  eggsel check examples --cpu gfx1100 --after-llc")]
pub struct Arguments {
    /// Files of generic MIR, LLVM IR or bitcode, folders of them, or - for standard input
    #[arg(value_name = "IN", required = true)]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    shared: Shared,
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

enum Finding {
    Function(String, Verdict),
    Refused(Error),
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
    let frontend = Frontend::new(&arguments.shared)?;
    let jobs = jobs(&arguments.inputs)?;
    let uses = FileUses::of(&arguments.shared).reads(jobs.iter().map(|job| &job.path));
    uses.reads(&arguments.selected).prints().check()?;
    if arguments.after_llc
        || !frontend.is_standalone()
            && jobs.iter().any(|job| job.path.extension().is_some_and(|kind| kind == "ll" || kind == "bc"))
    {
        frontend.llc()?;
    }
    let mut totals = Totals::default();
    for batch in jobs.chunks(BATCH) {
        let check_job =
            |job| check_file(job, arguments, &frontend).unwrap_or_else(|error| vec![Finding::Refused(error)]);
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

fn check_file(job: &Job, arguments: &Arguments, frontend: &Frontend<'_>) -> Result<Vec<Finding>> {
    let input = Input::read(&job.path)?;
    let expectations = Expectation::find(&input.name, input.text().unwrap_or(""));
    let check =
        |input: &Input| check_module(&frontend.generic(input)?, &expectations, job, arguments, frontend);
    match check(&input) {
        // One function that cannot be translated to generic MIR must not keep the others from being checked.
        Err(error) if error.kind() == ErrorKind::Unsupported => {
            let alone = functions_of(input, frontend).ok().filter(|alone| alone.len() > 1).ok_or(error)?;
            Ok(findings(alone.iter().map(check).collect()))
        }
        result => result,
    }
}

/// A file for each function of `input`.
fn functions_of(mut input: Input, frontend: &Frontend<'_>) -> Result<Vec<Input>> {
    if input.is_bitcode() {
        // llc prints the IR as the first, indented document of a MIR file.
        let printed = frontend
            .llc()?
            .run(&[PRINT_MODULE], &input.bytes)
            .map_err(|complaint| Error::invalid(complaint.text))?;
        let lines = printed.split_inclusive(|&byte| byte == b'\n').skip(1);
        input.bytes = lines.take_while(|line| !line.starts_with(b"...")).flatten().copied().collect();
    }
    function_names(&input)?.iter().map(|name| isolate(&input, name)).collect()
}

fn check_module(
    generic: &Generic,
    expectations: &[Expectation],
    job: &Job,
    arguments: &Arguments,
    frontend: &Frontend<'_>,
) -> Result<Vec<Finding>> {
    let settings = Settings {
        seed: arguments.seed,
        trials: arguments.trials.get(),
        is_foreign: arguments.selected.is_some(),
    };
    let check_text = |text: &str| {
        let selected = match &arguments.selected {
            Some(path) => given_code(path, job)?,
            None if arguments.after_llc => {
                frontend.optimize(&generic.selector.select(&generic.name, text)?)?
            }
            None => generic.selector.select(&generic.name, text)?.mir().to_owned(),
        };
        let verdicts = check::check(&generic.selector, text, &selected, expectations, settings);
        let verdicts = verdicts.map_err(|error| error.in_file(&generic.name, text))?;
        Ok::<Vec<_>, Error>(
            verdicts.into_iter().map(|(name, verdict)| Finding::Function(name, verdict)).collect(),
        )
    };
    Ok(findings(in_parts(generic, |text| check_text(text).map_err(|error| generic.trace(error)))?))
}

/// A mistake that is in no one function comes up in each part of a file, and is told once.
fn findings(parts: Vec<Result<Vec<Finding>>>) -> Vec<Finding> {
    let mut told = BTreeSet::new();
    let of_part = |part: Result<Vec<Finding>>| match part {
        Ok(findings) => findings,
        Err(error) if error.kind() == ErrorKind::Invalid && !told.insert(error.to_string()) => Vec::new(),
        Err(error) => vec![Finding::Refused(error)],
    };
    parts.into_iter().flat_map(of_part).collect()
}

fn given_code(path: &Path, job: &Job) -> Result<String> {
    let relative = job.relative.as_deref().or(job.path.file_name().map(Path::new)).filter(|_| path.is_dir());
    let path = relative.map_or(path.to_owned(), |relative| path.join(relative).with_extension("mir"));
    Ok(Input::read(&path)?.text()?.to_owned())
}

impl Totals {
    /// Returns what to print of it.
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
