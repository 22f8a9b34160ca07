//! The commands. Each has its options in its own module.

use clap::{ArgAction, Parser, Subcommand};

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
    /// Run a clang command, with eggsel generating its device code
    #[cfg(unix)]
    Cc(super::cc::Arguments),
    /// Turn generic MIR into selected MIR. Runs no other program
    Select(super::select::Arguments),
    /// Compile LLVM IR, bitcode or generic MIR, with llc 22 before and after selection
    Compile(super::compile::Arguments),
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
    /// Search for cheaper code in these inputs, and write it as proved rules
    Discover(super::discover::Arguments),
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
