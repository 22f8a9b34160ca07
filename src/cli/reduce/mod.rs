//! `eggsel reduce`.


use std::num::NonZeroU32;
use std::path::PathBuf;

use clap::ValueEnum;

use crate::compile::input::Input;
use crate::compile::driver::{Frontend, Shared};
use crate::compile::split::{function_names, isolate, position_of};
use crate::compile::measure::Rival;
use crate::compile::output::write;
use super::overlap::FileUses;
use crate::error::{Error, ErrorKind, Result};
use crate::verify::check::{Expectation, Settings, Verdict};
use crate::verify::reduce::{self, instruction_count};

use crate::study::reduce::mismatch::Checker;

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
    /// Check the code as it stands after llc's own machine optimizations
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
    shared: Shared,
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

struct Reduced {
    text: String,
    instructions: usize,
    /// What is true of it.
    finding: String,
}

pub fn reduce(arguments: &Arguments) -> Result<()> {
    let frontend = Frontend::new(&arguments.shared)?;
    if let [cpu, path] = &arguments.probe[..] {
        let attempt = loss::for_processor("the attempt", &Input::read(path)?.bytes, &cpu.to_string_lossy());
        let loses = loss::loses(&attempt, Rival::SelectionDag, &frontend);
        return loses.then_some(()).ok_or_else(|| Error::unsupported("this does not lose"));
    }
    FileUses::of(&arguments.shared).reads([&arguments.input]).writes("-o", [&arguments.output]).check()?;
    let mut input = Input::read(&arguments.input)?;
    if input.is_bitcode() {
        input.bytes = frontend.generic(&input)?.text.into();
    }
    let expectations = Expectation::find(&input.name, input.text()?);
    let mut names = function_names(&input)?;
    if let Some(name) = &arguments.function {
        names = vec![names.swap_remove(position_of(name, &names, &input.name)?)];
    }
    if names.is_empty() {
        frontend.generic(&input)?;
    }
    let mut refusal = None;
    for &goal in
        Goal::value_variants().iter().filter(|&&goal| arguments.goal.is_none_or(|wanted| wanted == goal))
    {
        if goal != Goal::Mismatch && arguments.goal.is_none() && frontend.llc().is_err() {
            break;
        }
        for name in &names {
            let alone = isolate(&input, name)?;
            match attempt(&alone, goal, &expectations, arguments, &frontend) {
                Ok(Some(Reduced { text, instructions, finding })) => {
                    let before = instruction_count(&frontend.generic(&alone)?.text)?;
                    write(&arguments.output, &text)?;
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

/// `None` if the only function of `input` does not meet `goal`.
fn attempt(
    input: &Input,
    goal: Goal,
    expectations: &[Expectation],
    arguments: &Arguments,
    frontend: &Frontend<'_>,
) -> Result<Option<Reduced>> {
    let generic = frontend.generic(input)?;
    // Without its `; cpu:` line, an attempt might name no processor.
    let cpu = generic.selector.select(&generic.name, &generic.text)?.stats().cpu.clone();
    let as_mir =
        |text: &str| Input { name: "reduced.mir".into(), bytes: format!("# cpu: {cpu}\n{text}").into() };
    let compared = |input: &Input, rival: Rival| {
        let (ours, theirs) = loss::counts(input, rival, frontend)?.unwrap_or_default();
        Ok::<_, Error>(format!("its code has {ours} instructions, and that of {} has {theirs}", rival.name()))
    };
    Ok(Some(match goal {
        Goal::Mismatch => {
            let settings =
                Settings { seed: arguments.seed, trials: arguments.trials.get(), is_foreign: false };
            let after_llc = arguments.after_llc.then_some(frontend);
            let checker = Checker { selector: &generic.selector, settings, after_llc, expectations };
            let symptom = match checker.symptom(&generic.text) {
                Ok(Some(symptom)) => symptom,
                Err(error) if arguments.after_llc && error.kind() == ErrorKind::Invalid => return Err(error),
                _ => return Ok(None),
            };
            let cure = checker.cure(&generic.text)?;
            let holds = |text: &str| {
                checker.symptom(text).is_ok_and(|now| now.as_ref() == Some(&symptom))
                    && cure.iter().all(|cure| checker.passes_without(cure, text))
            };
            let (text, instructions) = reduce::reduce(&generic.text, &holds)?;
            let mut finding = checker.blame(&text)?;
            if after_llc.is_some()
                && (Checker { after_llc: None, ..checker }).passes_without(checker.selector, &text)
            {
                finding += "the code passes as it is selected, and fails only after llc's passes\n";
            }
            if let Verdict::Mismatch(report) = checker.verdict(checker.selector, &text)? {
                finding += &format!("the mismatch:\n{report}");
            }
            let lines = checker
                .expectations_of(&text)?
                .into_iter()
                .map(|line| format!("# expect: {}\n", line.text()));
            let others = text.split_inclusive('\n').filter(|line| Expectation::find("", line).is_empty());
            Reduced { text: lines.chain(others.map(str::to_owned)).collect(), instructions, finding }
        }
        Goal::Globalisel if loss::loses(&as_mir(&generic.text), Rival::GlobalIsel, frontend) => {
            let holds = |text: &str| loss::loses(&as_mir(text), Rival::GlobalIsel, frontend);
            let (text, instructions) = reduce::reduce(&generic.text, &holds)?;
            Reduced { finding: compared(&as_mir(&text), Rival::GlobalIsel)?, text, instructions }
        }
        Goal::Selectiondag if loss::loses(input, Rival::SelectionDag, frontend) => {
            let small = loss::reduce_ir(input, &cpu)?;
            let mir = frontend.generic(&small)?.text;
            let (instructions, finding) = (instruction_count(&mir)?, compared(&small, Rival::SelectionDag)?);
            let wants_ir = arguments.output.extension().is_some_and(|extension| extension == "ll");
            Reduced { text: if wants_ir { small.text()?.to_owned() } else { mir }, instructions, finding }
        }
        _ => return Ok(None),
    }))
}
