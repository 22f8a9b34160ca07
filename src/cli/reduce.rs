//! `eggsel reduce`.

use std::num::NonZeroU32;
use std::path::PathBuf;

use clap::ValueEnum;

use super::overlap::FileUses;
use super::settings::DriverOptions;
use crate::compile::{Input, position_of, write_file};
use crate::error::{Error, ErrorKind, Result};
use crate::study::reduce::{self, Reduced, Reducer};
use crate::verify::check::{Expectation, TrialSettings};
use crate::verify::shrink::instruction_count;

#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  eggsel reduce kernel.ll --cpu gfx1100 --rules mine.lisp -o small.mir\n  \
                        eggsel reduce kernel.ll --cpu gfx1100 --goal selectiondag -o small.mir"
)]
pub struct Arguments {
    /// A file of generic MIR, LLVM IR or bitcode, or - for standard input
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// Where the small MIR goes. For a loss to SelectionDAG, a name that ends in .ll gets the IR
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// The function to shrink [default: the first that meets the goal]
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// What must stay true [default: the first that is]
    #[arg(long, value_enum)]
    goal: Option<Goal>,
    /// For MIR, check llc's final assembly and not the selected MIR; IR always gets that
    #[arg(long)]
    after_llc: bool,
    /// Launches in each check
    #[arg(long, value_name = "N", default_value = "12")]
    trials: NonZeroU32,
    /// Chooses the values of each check
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// For llvm-reduce: succeeds if this file loses to SelectionDAG
    #[arg(long, hide = true, num_args = 2, value_names = ["CPU", "FILE"])]
    probe: Vec<PathBuf>,
    #[command(flatten)]
    shared: DriverOptions,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Goal {
    /// `eggsel check` finds a mismatch
    Mismatch,
    /// The code has more instructions than SelectionDAG's; needs IR, and llvm-reduce
    Selectiondag,
    /// The code has more instructions than GlobalISel's
    Globalisel,
}

pub fn reduce(arguments: &Arguments) -> Result<()> {
    let driver = arguments.shared.start()?;
    if let [cpu, path] = &arguments.probe[..] {
        let loses = reduce::probe(&Input::read(path)?, &cpu.to_string_lossy(), &driver);
        return loses.then_some(()).ok_or_else(|| Error::unsupported("this does not lose"));
    }
    FileUses::of(&arguments.shared).reads([&arguments.input]).writes("-o", [&arguments.output]).check()?;
    let mut input = Input::read(&arguments.input)?;
    if input.is_bitcode() {
        input.bytes = driver.translate(&input)?.text.into();
    }
    let expectations = Expectation::find(&input.name, input.text()?);
    let mut names = input.function_names()?;
    if let Some(name) = &arguments.function {
        names = vec![names.swap_remove(position_of(name, &names, &input.name)?)];
    }
    if names.is_empty() {
        driver.translate(&input)?;
    }
    let own_arguments = std::env::args_os().skip(1).filter(|argument| argument != "--");
    let reducer = Reducer {
        driver: &driver,
        expectations: &expectations,
        settings: TrialSettings { seed: arguments.seed, trials: arguments.trials.get(), is_foreign: false },
        after_llc: arguments.after_llc,
        probe_arguments: own_arguments.chain(["--probe".into()]).collect(),
    };
    let wants_ir = arguments.output.extension().is_some_and(|extension| extension == "ll");
    let mut refusal = None;
    for &goal in
        Goal::value_variants().iter().filter(|&&goal| arguments.goal.is_none_or(|wanted| wanted == goal))
    {
        if goal != Goal::Mismatch && arguments.goal.is_none() && driver.llc().is_err() {
            break;
        }
        for name in &names {
            let alone = input.isolate(name)?;
            let reduced = match goal {
                Goal::Mismatch => reducer.mismatch(&alone),
                Goal::Selectiondag => reducer.loss_to_selection_dag(&alone, wants_ir),
                Goal::Globalisel => reducer.loss_to_global_isel(&alone),
            };
            match reduced {
                Ok(Some(Reduced { text, instructions, finding })) => {
                    let before = instruction_count(&driver.translate(&alone)?.text)?;
                    write_file(&arguments.output, &text)?;
                    super::note(&format!(
                        "`{name}`: from {before} instructions to {instructions}\n{}",
                        finding.trim_end()
                    ));
                    return Ok(());
                }
                Ok(None) => {}
                Err(error) if error.kind() == ErrorKind::Invalid => return Err(error),
                Err(error) => _ = refusal.get_or_insert(error),
            }
        }
    }
    let fault = match arguments.goal {
        None => "fails `check` or loses to LLVM",
        Some(Goal::Mismatch) => "fails `check`",
        Some(Goal::Selectiondag) => "loses to SelectionDAG, which takes only IR",
        Some(Goal::Globalisel) => "loses to GlobalISel",
    };
    Err(refusal.unwrap_or_else(|| {
        Error::unsupported(format!("there is nothing to reduce: no function of {} {fault}", input.name))
            .help("give the options that showed the fault, --after-llc, --seed and --trials included; an `expect:` line that the input itself breaks is no fault of the code")
    }))
}
