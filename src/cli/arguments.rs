//! The commands and their options.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{ArgAction, Args, Parser, Subcommand, ValueEnum};

use super::settings::Settings;
use crate::{Effort, Strategy};

/// An e-graph instruction selector and combiner for LLVM generic MIR.
#[derive(Debug, Parser)]
#[command(
    name = "eggsel",
    version,
    after_help = "Example:\n  eggsel select examples/saxpy.mir\n\n\
                  Exit status: 0 done, 1 cannot be selected or a check failed, 2 wrong usage or unreadable input."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Show tracing spans on standard error; twice for more. RUST_LOG works too
    #[arg(short, long, global = true, action = ArgAction::Count)]
    pub verbose: u8,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Turn generic MIR into selected MIR. Runs no other program
    #[command(after_help = "Example:\n  eggsel select examples/saxpy.mir -o selected.mir")]
    Select {
        #[command(flatten)]
        options: Options,
    },
    /// Compile LLVM IR, bitcode or generic MIR, with llc 22 before and after selection
    #[command(after_help = "Example:\n  eggsel compile examples/saxpy.ll --cpu gfx942 -o saxpy.s")]
    Compile {
        #[command(flatten)]
        options: Options,
        /// What to write
        #[arg(long, value_enum, default_value_t)]
        emit: Emit,
        /// Have llc's SelectionDAG select each function that eggsel refuses, and name those
        #[arg(long)]
        fallback: bool,
        /// The llc to run [default: llc-22 or llc, from PATH]
        #[arg(long, value_name = "PATH")]
        llc: Option<PathBuf>,
    },
    /// Run the selected code, or the input, on given arguments
    Run(super::run::Arguments),
    /// Run the input and the selected code on the same values, and compare
    Check(super::check::Arguments),
    /// Prove or test every rule
    Prove(super::prove::Arguments),
    /// Say why each instruction was chosen, draw an e-graph, or export the cover problem
    Explain(super::explain::Arguments),
    /// Measure selectors side by side, and write a report
    Compare(super::compare::Arguments),
    /// Shrink a function that fails `check` or loses to LLVM, and name the rule to blame
    Reduce(super::reduce::Arguments),
    /// List the rules, and count how often each fires and is chosen
    Rules(super::rules::Arguments),
    /// Print a script that completes eggsel's commands and options in a shell
    #[command(
        after_help = "Examples:\n  eggsel completions bash > ~/.local/share/bash-completion/completions/eggsel\n  \
                            eggsel completions fish > ~/.config/fish/completions/eggsel.fish"
    )]
    Completions {
        /// The shell to write it for
        shell: clap_complete::Shell,
    },
}

#[derive(Debug, Args)]
pub struct Options {
    /// The input file, or - for standard input
    #[arg(value_name = "IN")]
    pub input: PathBuf,
    /// The output file, or - for standard output
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    pub output: PathBuf,
    /// The processor, such as gfx1100 or gfx942 [default: the input's target-cpu]
    #[arg(long)]
    pub cpu: Option<String>,
    #[command(flatten)]
    pub settings: Settings,
    /// Threads to use; the output is the same with any number [default: one for each core]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Write costs, graph sizes and the time of each stage as JSON
    #[arg(long, value_name = "FILE")]
    pub stats: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum SelectorChoice {
    /// Legalization, banks and instructions together, by cost
    #[default]
    Egraph,
    /// Legalize once, take each bank from uniformity, munch the largest pattern
    Greedy,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum EffortChoice {
    /// No optional rules, and one pass of local search
    Fast,
    /// Saturate within a budget, and search further
    #[default]
    Default,
    /// A cover that is optimal for these rules and costs, or the best found and a lower bound
    Exact,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Emit {
    /// Assembly
    #[default]
    Asm,
    /// An ELF object
    Obj,
    /// Selected MIR
    Mir,
}

impl From<SelectorChoice> for Strategy {
    fn from(choice: SelectorChoice) -> Self {
        match choice {
            SelectorChoice::Egraph => Self::Egraph,
            SelectorChoice::Greedy => Self::Greedy,
        }
    }
}

impl From<EffortChoice> for Effort {
    fn from(choice: EffortChoice) -> Self {
        match choice {
            EffortChoice::Fast => Self::Fast,
            EffortChoice::Default => Self::Default,
            EffortChoice::Exact => Self::Exact,
        }
    }
}
