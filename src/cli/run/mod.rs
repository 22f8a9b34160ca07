//! `eggsel run`.

mod saving;

use std::path::PathBuf;

use crate::compile::input::{self, Input};
use crate::compile::driver::{Frontend, Generic, Shared};
use crate::compile::split::{only_function, position_of};
use crate::compile::output::Outputs;
use crate::error::{Error, Result};
use crate::llvm::mir::Module;
use crate::verify::check::Function;
use crate::verify::execute::{MAX_MEMORY_BYTES, Stop};

#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  eggsel run examples/saxpy.ll --cpu gfx1100 --block 64 --arg n=64 --arg a=2.0 \\\n    --arg x=@x.bin --arg y=@y.bin --save y=out.bin"
)]
pub struct Arguments {
    /// Generic or selected MIR, LLVM IR or bitcode, or - for standard input
    #[arg(value_name = "IN")]
    input: PathBuf,
    #[command(flatten)]
    shared: Shared,
    /// The function to run [default: the only one]
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Interpret the input, and select nothing
    #[arg(long)]
    generic: bool,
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
    saving::check_files(arguments)?;
    let generic = Frontend::new(&arguments.shared)?.generic(&Input::read(&arguments.input)?)?;
    let files = run_generic(arguments, &generic).map_err(|error| generic.trace(error))?;
    let mut outputs = Outputs::default();
    files.iter().try_for_each(|(path, bytes)| outputs.add(path, bytes))?;
    outputs.commit()
}

/// The files to write, and what goes in each.
fn run_generic(arguments: &Arguments, generic: &Generic) -> Result<Vec<(PathBuf, Vec<u8>)>> {
    let in_file = |error: Error| error.in_file(&generic.name, &generic.text);
    let module = Module::parse(&generic.text).map_err(in_file)?;
    let position = choose(&module, arguments.function.as_deref())?;
    let input = Function::parse(&module, &module.functions[position], &generic.selector).map_err(in_file)?;
    let run = if input.is_hlx() { hlx::run } else { amdgpu::run };
    run(arguments, generic, &input, position)
}

/// Gives `simulate` the function at `position`, selected first if it is generic.
fn on_selected<T>(
    generic: &Generic,
    input: &Function<'_>,
    position: usize,
    simulate: impl Fn(&Function<'_>) -> Result<T>,
) -> Result<T> {
    if input.is_selected() {
        return simulate(input);
    }
    let selection = generic.selector.select(&generic.name, &only_function(generic, position)?)?;
    let selected = Module::parse(selection.mir())?;
    simulate(&Function::parse(&selected, &selected.functions[0], &generic.selector)?)
}

fn read_buffer(path: &str) -> Result<Vec<u8>> {
    files::read(path.as_ref(), MAX_MEMORY_BYTES)
}

fn no_buffer(name: &str) -> Error {
    Error::invalid(format!("`{name}` has no buffer to save"))
        .help(format!("give it one with --arg {name}=@FILE"))
}

fn input_stopped(stop: Stop) -> Error {
    let error = Error::unsupported(format!("the input stopped: {}", stop.reason));
    stop.line.into_iter().fold(error, Error::at_line)
}

impl Arguments {
    /// What was given for each of the arguments of `function`, which have these `names`.
    fn values_of<'n>(&self, function: &str, names: impl Iterator<Item = &'n str>) -> Result<Vec<&str>> {
        let names: Vec<&str> = names.collect();
        let listed = format!("give each of these with --arg NAME=VALUE: {}", names.join(", "));
        if let Some((name, _)) = self.values.iter().find(|(name, _)| !names.contains(&name.as_str())) {
            return Err(Error::invalid(format!("`{function}` has no argument `{name}`")).help(listed));
        }
        let value = |wanted: &&str| {
            let given = self.values.iter().rfind(|(name, _)| name == wanted).map(|(_, text)| text.as_str());
            given.ok_or_else(|| Error::invalid(format!("the argument `{wanted}` has no value")).help(&listed))
        };
        names.iter().map(value).collect()
    }
}

fn stopped(stop: Stop) -> Error {
    Error::unsupported(format!("the selected code stopped: {stop}"))
        .help("`--generic` says whether the input has undefined behaviour")
}

/// The position of the function to run.
fn choose(module: &Module<'_>, wanted: Option<&str>) -> Result<usize> {
    let names: Vec<String> = module
        .functions
        .iter()
        .map(|document| document.fields().function_name().unwrap_or_default())
        .collect();
    match (wanted, names.len()) {
        (_, 0) => Err(Error::invalid("the input defines no function")),
        (None, 1) => Ok(0),
        (None, _) => Err(Error::invalid("the input has several functions")
            .help(format!("choose with --function from: {}", names.join(", ")))),
        (Some(wanted), _) => position_of(wanted, &names, "the input"),
    }
}
