//! `eggsel prove`.

use std::fmt::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use super::overlap::FileUses;
use super::print;
use crate::compile::Input;
use crate::error::{Error, Result};
use crate::rules::lang::SourceFile;
use crate::verify::prove::{self, Cache, Finding, Prover, Solvers, Verdict};

#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  eggsel prove\n  eggsel prove split-add\n  eggsel prove --rules mine.lisp\n\n\
                        z3 and cvc5 are found on the PATH. Without them, rules are only tested."
)]
pub struct Arguments {
    /// Only the rules with these names
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Prove the rules in this file, not the built-in ones; may be repeated
    #[arg(long, value_name = "FILE")]
    rules: Vec<PathBuf>,
    /// The processor, such as gfx1100 or gfx942 [default: all]
    #[arg(long)]
    cpu: Option<String>,
    /// Rules to work on at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    solvers: SolverOptions,
}

#[derive(Debug, clap::Args)]
pub struct SolverOptions {
    /// The processor time that each solver may take over one question
    #[arg(long, value_name = "SECONDS", default_value_t = 2, value_parser = clap::value_parser!(u32).range(1..))]
    time_limit: u32,
    /// Neither read nor write the solvers' answers in $XDG_CACHE_HOME/eggsel
    #[arg(long)]
    no_cache: bool,
}

impl SolverOptions {
    pub fn prover(&self) -> Prover {
        let cache = cache_path().filter(|_| !self.no_cache).map(|path| {
            Cache::open(&path).unwrap_or_else(|error| {
                super::note(&format!("warning: cannot use the cache {}: {error}", path.display()));
                Cache::default()
            })
        });
        Prover {
            solvers: Solvers::find(Duration::from_secs(self.time_limit.into())),
            cache: cache.unwrap_or_default(),
        }
    }
}

pub fn prove(arguments: &Arguments) -> Result<()> {
    FileUses::default().reads(&arguments.rules).prints().check()?;
    super::start_threads(arguments.jobs)?;
    let read = |path: &PathBuf| {
        let input = Input::read(path)?;
        Ok(SourceFile { text: input.text()?.to_owned().into(), name: input.name })
    };
    let sources = arguments.rules.iter().map(read).collect::<Result<Vec<_>>>()?;
    let processors =
        arguments.cpu.clone().map_or_else(crate::select::target::distinct_processors, |cpu| vec![cpu]);
    let configurations = prove::configurations(&processors, &sources)?;
    let is_chosen = |file: &str| sources.is_empty() || sources.iter().any(|source| source.name == file);
    let known = prove::names(&configurations, is_chosen);
    if let Some(name) = arguments.names.iter().find(|name| !known.contains(&name.as_str())) {
        let error = Error::invalid(format!("there is no rule called `{name}`")).suggest(name, known);
        return Err(error.help("to prove a file, pass it with --rules"));
    }
    if known.is_empty() {
        return Err(
            Error::invalid("there are no rules to prove").help("a file needs a rule, a tile or a copy")
        );
    }

    let judge = arguments.solvers.prover();
    let is_named =
        |name: &str| arguments.names.is_empty() || arguments.names.iter().any(|wanted| wanted == name);
    let findings = prove::prove(&configurations, &judge, |name, file| is_named(name) && is_chosen(file));
    print(&report(&findings, &judge.solvers))?;
    Error::join(findings.iter().filter_map(|finding| failure(finding, &sources))).map_or(Ok(()), Err)
}

fn cache_path() -> Option<PathBuf> {
    let folder = |name: &str| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    Some(folder("XDG_CACHE_HOME").or_else(|| Some(folder("HOME")?.join(".cache")))?.join("eggsel/proofs"))
}

const LABELS: [&str; 7] = [
    "proved",
    "exhaustively tested",
    "only tested",
    "inexact within a tested bound",
    "not checked",
    "never applies",
    "refuted",
];

fn label(verdict: &Verdict) -> &'static str {
    LABELS[match verdict {
        Verdict::Proved => 0,
        Verdict::Exhausted => 1,
        Verdict::Tested => 2,
        Verdict::Inexact => 3,
        Verdict::Unchecked(_) => 4,
        Verdict::NeverApplies => 5,
        Verdict::Refuted(_) => 6,
    }]
}

fn report(findings: &[Finding], solvers: &Solvers) -> String {
    let mut text = String::new();
    for Finding { name, file, line, verdict, coverage } in findings {
        _ = writeln!(text, "{file}:{line}: {name}: {}{coverage}", label(verdict));
    }
    let count = |wanted: &str| findings.iter().filter(|finding| label(&finding.verdict) == wanted).count();
    let counts =
        LABELS.iter().filter(|label| count(label) > 0).map(|label| format!("{} {label}", count(label)));
    let noun = if findings.len() == 1 { "rule" } else { "rules" };
    _ = writeln!(text, "\n{} {noun}: {}", findings.len(), counts.collect::<Vec<_>>().join(", "));
    let versions: Vec<_> = solvers.found.iter().map(|(name, version)| format!("{name} {version}")).collect();
    match versions.is_empty() {
        true => {
            text + "No solver was found, so rules were only simplified and tested. Install z3 or cvc5 to prove them.\n"
        }
        false => text + "Solvers: " + &versions.join(", ") + "\n",
    }
}

fn failure(Finding { name, file, line, verdict, .. }: &Finding, sources: &[SourceFile]) -> Option<Error> {
    let error = match verdict {
        Verdict::Refuted(counterexample) => {
            Error::refuted(format!("`{name}` is wrong: {counterexample}")).help("correct it, or add a guard")
        }
        Verdict::NeverApplies => Error::refuted(format!("`{name}` never applies: its guard cannot hold"))
            .help("correct the guard; if the rule is for an unusual width, write that width"),
        Verdict::Unchecked(reason) => Error::refuted(format!("`{name}` was not checked: {reason}")),
        _ => return None,
    };
    let builtin = SourceFile::builtin(file);
    let source = sources.iter().find(|source| source.name == *file).or(builtin.as_ref());
    Some(error.at_line(*line).in_file(file, source.map_or("", |source| &source.text)))
}
