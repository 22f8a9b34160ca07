//! `eggsel discover`.

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;

use indicatif::{ProgressBar, ProgressStyle};

use super::corpus::jobs;
use super::overlap::FileUses;
use super::prove::SolverOptions;
use super::settings::DriverOptions;
use crate::compile::{Destination, write_file};
use crate::error::{Error, Result};
use crate::study::compare::Shard;
use crate::study::discover::{Discoverer, Journal, Progress};

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  eggsel discover kernels --cpu gfx1100 -o found.lisp\n  \
    eggsel discover --meanings --cpu gfx942 -o found.lisp\n  \
    eggsel compile kernel.ll --cpu gfx1100 --rules found.lisp\n\n\
    It needs z3 or cvc5 on the PATH. Run the same command again to go on after an interruption.")]
pub struct Arguments {
    /// Files of LLVM IR, bitcode or generic MIR, and folders of them
    #[arg(value_name = "PATH", required_unless_present = "meanings")]
    inputs: Vec<PathBuf>,
    /// The rule file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Also start from the meanings of the processor's instructions, and of pairs of them; needs LLVM's opt
    #[arg(long, requires = "cpu")]
    meanings: bool,
    /// How many of the commonest windows to search
    #[arg(long, value_name = "N", default_value = "1000")]
    windows: NonZeroUsize,
    /// The work on one window, in millions of operators evaluated
    #[arg(long, value_name = "N", default_value = "20")]
    limit: NonZeroU64,
    /// Search the Ith of N parts of those windows, counting from 1
    #[arg(long, value_name = "I/N", value_parser = Shard::parse)]
    shard: Option<Shard>,
    #[command(flatten)]
    solvers: SolverOptions,
    #[command(flatten)]
    shared: DriverOptions,
}

impl Progress for ProgressBar {
    fn start(&self, stage: &str, steps: usize) {
        self.reset();
        self.set_length(steps as u64);
        self.set_message(stage.to_owned());
    }

    fn advance(&self, steps: usize) {
        self.inc(steps as u64);
    }
}

pub fn discover(arguments: &Arguments) -> Result<()> {
    let (driver, selector) = (arguments.shared.start()?, arguments.shared.selecting.settings.selector()?);
    let paths = Vec::from_iter(jobs(&arguments.inputs)?.into_iter().map(|job| job.path));
    let is_file = matches!(Destination::of(&arguments.output), Destination::File(_));
    let journal_path = is_file.then(|| {
        let mut name = arguments.output.clone().into_os_string();
        name.push(".journal");
        PathBuf::from(name)
    });
    let uses = FileUses::of(&arguments.shared).reads(&paths).writes("-o", [&arguments.output]);
    uses.writes("the journal", &journal_path).prints().check()?;
    let prover = arguments.solvers.prover();
    if prover.solvers.found.is_empty() {
        return Err(Error::invalid(
            "no solver was found, so no rule could be proved, and nothing is written",
        )
        .help("install z3 or cvc5, and put it on the PATH"));
    }

    let journal = journal_path.as_deref().map_or(Ok(Journal::default()), Journal::open)?;
    if !journal.known.is_empty() {
        super::note(&format!("going on after {} searches", journal.known.len()));
    }
    let style =
        ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}, {eta} left").expect("a valid template");
    let bar = ProgressBar::new(0).with_style(style);
    let discoverer = Discoverer {
        driver: &driver,
        selector: &selector,
        prover: &prover,
        journal: &journal,
        progress: &bar,
        windows: arguments.windows.get(),
        limit: arguments.limit.get(),
        shard: arguments.shard,
    };
    let outcome =
        discoverer.discover(&paths, arguments.shared.selecting.cpu.as_deref().filter(|_| arguments.meanings));
    bar.finish_and_clear();
    if outcome.is_ok() || journal.is_empty() {
        outcome.as_ref().map_or(Ok(()), |outcome| write_file(&arguments.output, &outcome.rule_file()))?;
        journal.remove()?;
    }
    let report = outcome?.report();
    if Destination::of(&arguments.output) == Destination::STDOUT {
        super::note(report.trim_end());
        return Ok(());
    }
    super::print(&report)
}
