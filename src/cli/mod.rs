//! The `eggsel` command: options and printing. The work is done in `compile`, `verify` and `study`.

mod arguments;
#[cfg(unix)]
mod cc;
mod check;
mod compare;
mod compile;
mod corpus;
mod discover;
mod explain;
mod overlap;
mod prove;
mod reduce;
mod rules;
mod run;
mod select;
mod settings;

use std::io::IsTerminal;
use std::num::NonZeroUsize;
use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use tracing_subscriber::EnvFilter;
use tracing_subscriber::fmt::format::FmtSpan;

use crate::compile::{clean_up_on_signals, write_file};
use crate::error::{Error, ErrorKind, Result};

use arguments::{Cli, Command};

/// Runs the command line of this process.
pub fn main() -> ExitCode {
    clean_up_on_signals();
    #[cfg(unix)]
    if let Some(call) = crate::compile::launcher::LinkerCall::of_this_process()
        && let Command::Cc(arguments) = Cli::parse_from(&call.own_command).command
    {
        return exit_code(cc::cc(&arguments, Some(&call)));
    }
    let cli = Cli::parse();
    start_tracing(cli.verbose);
    exit_code(run(&cli.command))
}

fn exit_code(outcome: Result<u8>) -> ExitCode {
    ExitCode::from(outcome.unwrap_or_else(|error| {
        note(&error.to_string());
        if error.kind() == ErrorKind::Invalid { 2 } else { 1 }
    }))
}

/// Returns the exit status.
fn run(command: &Command) -> Result<u8> {
    let done = match command {
        #[cfg(unix)]
        Command::Cc(arguments) => return cc::cc(arguments, None),
        Command::Select(arguments) => select::select(arguments),
        Command::Compile(arguments) => compile::compile(arguments),
        Command::Run(arguments) => run::run(arguments),
        Command::Check(arguments) => check::check(arguments),
        Command::Prove(arguments) => prove::prove(arguments),
        Command::Explain(arguments) => explain::explain(arguments),
        Command::Compare(arguments) => compare::compare(arguments),
        Command::Reduce(arguments) => reduce::reduce(arguments),
        Command::Discover(arguments) => discover::discover(arguments),
        Command::Rules(arguments) => rules::rules(arguments),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Cli::command(), "eggsel", &mut script);
            print(&String::from_utf8_lossy(&script))
        }
    };
    done.map(|()| 0)
}

fn start_threads(jobs: Option<NonZeroUsize>) -> Result<()> {
    let threads =
        rayon::ThreadPoolBuilder::new().num_threads(jobs.map_or(0, usize::from)).use_current_thread();
    threads
        .build_global()
        .map_err(|error| Error::invalid(format!("cannot start threads: {error}")).help("lower --jobs"))
}

fn print(text: &str) -> Result<()> {
    write_file(Path::new("-"), text)
}

/// A line on standard error, which may be closed.
fn note(line: &str) {
    _ = std::io::Write::write_all(&mut std::io::stderr(), format!("{line}\n").as_bytes());
}

fn start_tracing(verbose: u8) {
    let filter = match verbose {
        0 if std::env::var_os(EnvFilter::DEFAULT_ENV).is_none() => return,
        0 => EnvFilter::from_default_env(),
        1 => EnvFilter::new("eggsel=debug"),
        _ => EnvFilter::new("trace"),
    };
    let subscriber =
        tracing_subscriber::fmt().with_env_filter(filter).with_span_events(FmtSpan::CLOSE).with_target(false);
    _ = subscriber
        .with_timer(tracing_subscriber::fmt::time::uptime())
        .with_ansi(std::io::stderr().is_terminal())
        .with_writer(std::io::stderr)
        .try_init();
}
