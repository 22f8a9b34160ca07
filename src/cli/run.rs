//! `eggsel run`.

use std::path::{Path, PathBuf};

use super::overlap::{FileUses, is_same_file};
use super::settings::DriverOptions;
use crate::compile::{Input, Outputs};
use crate::error::Result;
use crate::verify::check::{self, RunOptions, RunOutput};

#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  eggsel run examples/saxpy.ll --cpu gfx1100 --block 64 --arg n=64 --arg a=2.0 \\\n    --arg x=@x.bin --arg y=@y.bin --save y=out.bin"
)]
pub struct Arguments {
    /// Generic or selected MIR, LLVM IR, bitcode or AMDGPU assembly, or - for standard input
    #[arg(value_name = "IN")]
    input: PathBuf,
    #[command(flatten)]
    shared: DriverOptions,
    /// The function to run [default: the only one]
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Interpret the input, and select nothing
    #[arg(long)]
    generic: bool,
    /// For MIR, run llc's final assembly and not the selected MIR; IR always gets that
    #[arg(long, conflicts_with = "generic")]
    after_llc: bool,
    /// Run this assembly, from any compiler, with the arguments that IN declares
    #[arg(long, value_name = "FILE", conflicts_with_all = ["generic", "after_llc"])]
    selected: Option<PathBuf>,
    /// An argument: 7, 1.5, 0xff, (1,2) for a vector, [1,2] by lane, or @FILE for a pointer to a buffer
    #[arg(long = "arg", value_name = "NAME=VALUE", value_parser = assignment)]
    values: Vec<(String, String)>,
    /// Write the buffer of a pointer argument to a file afterwards
    #[arg(long, value_name = "NAME=FILE", value_parser = assignment)]
    save: Vec<(String, String)>,
    /// Work-groups in each dimension
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = dimensions, default_value = "1")]
    grid: [u32; 3],
    /// Work items in each dimension of a group [default: the fewest that a kernel allows, or as many as a list of lanes has]
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = dimensions)]
    block: Option<[u32; 3]>,
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("it needs a name, `=` and a value")?;
    Ok((name.trim_start_matches(['%', '$']).to_owned(), value.to_owned()))
}

fn dimensions(text: &str) -> Result<[u32; 3], &'static str> {
    let sizes: Option<Vec<u32>> =
        text.split(',').map(|size| size.trim().parse().ok().filter(|&size| size > 0)).collect();
    let sizes = sizes
        .filter(|sizes| sizes.len() <= 3)
        .ok_or("give one to three positive numbers, with commas between them")?;
    Ok(std::array::from_fn(|axis| sizes.get(axis).copied().unwrap_or(1)))
}

pub fn run(arguments: &Arguments) -> Result<()> {
    check_files(arguments)?;
    let options = RunOptions {
        function: arguments.function.as_deref(),
        interprets: arguments.generic,
        values: &arguments.values,
        saved: arguments.save.iter().map(|(name, _)| name.as_str()).collect(),
        grid: arguments.grid,
        block: arguments.block,
    };
    let RunOutput { text, buffers } = run_input(arguments, &options)?;
    let mut outputs = Outputs::default();
    for ((_, path), bytes) in arguments.save.iter().zip(&buffers) {
        outputs.add(Path::new(path), bytes)?;
    }
    outputs.add(Path::new("-"), text.as_bytes())?;
    outputs.commit()
}

fn run_input(arguments: &Arguments, options: &RunOptions<'_>) -> Result<RunOutput> {
    let (driver, input) = (arguments.shared.start()?, Input::read(&arguments.input)?);
    if input.is_assembly() && !arguments.generic && arguments.selected.is_none() {
        return check::run_assembly(&driver, &input, options);
    }
    let given = arguments.selected.as_deref().map(Input::read).transpose()?;
    let code = given.as_ref().map(|given| check::read_assembly(&given.name, given.text()?)).transpose()?;
    let generic = driver.translate_for(&input, code.as_ref().and_then(|code| code.processor()))?;
    let is_ir = !input.is_mir()? && driver.back_end(&input).is_none();
    let own = match given.is_none() && (arguments.after_llc || is_ir && !arguments.generic) {
        true => Some(check::final_code_of(&driver, &generic, options)?),
        false => None,
    };
    check::run(&generic, given.as_ref().or(own.as_ref()), options).map_err(|error| generic.trace(error))
}

/// A buffer may be saved to the file that it came from, but to no other input.
fn check_files(arguments: &Arguments) -> Result<()> {
    let is_saved_back = |file: &Path| {
        arguments.save.iter().any(|(name, saved)| {
            let saved = Path::new(saved);
            is_same_file(file, saved) && source(arguments, name).is_some_and(|own| is_same_file(own, saved))
        })
    };
    let buffers = arguments.values.iter().filter_map(|(_, value)| value.strip_prefix('@')).map(Path::new);
    let uses = FileUses::of(&arguments.shared).reads([&arguments.input]).reads(&arguments.selected).prints();
    let uses = uses.reads(buffers.filter(|file| !is_saved_back(file)));
    let saves = arguments.save.iter();
    saves.fold(uses, |uses, (name, file)| uses.writes(&format!("--save {name}"), [file])).check()
}

/// The file that the buffer of the argument `name` is read from. `--arg out=x` shares the buffer of `x`.
fn source<'a>(arguments: &'a Arguments, name: &'a str) -> Option<&'a Path> {
    let value = |name: &&str| arguments.values.iter().rfind(|given| given.0 == *name).map(|given| &*given.1);
    let mut chain = std::iter::successors(value(&name), value).take(arguments.values.len());
    chain.find_map(|value| value.strip_prefix('@')).map(Path::new)
}
