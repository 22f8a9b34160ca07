//! `eggsel run`.

mod hlx;

use std::path::PathBuf;

use super::corpus::{only_function, position_of};
use super::files::{self, Input};
use super::frontend::{Frontend, Generic, Shared};
use super::output::Outputs;
use crate::check::{Argument, Function, Literal, Signature};
use crate::error::{Error, Result};
use crate::execute::amdgpu::{LOCAL, MAX_GROUP_SIZE, PRIVATE, largest_group};
use crate::execute::{Fill, Launch, Leaf, MAX_MEMORY_BYTES, Memory, Place, Stop};
use crate::interpret::Inexact;
use crate::mir::Module;

/// Instructions that each wave may run; an endless loop ends after some seconds.
const FUEL_PER_WAVE: u64 = 5_000_000;
/// More work items than this would take hours.
const MAX_ITEMS: u64 = 1 << 26;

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
    /// Work items in each dimension of a group [default: 1, or as many as a list of lanes has]
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = dimensions)]
    block: Option<[u32; 3]>,
}

/// The buffer behind a pointer argument.
struct Buffer<'b> {
    name: &'b str,
    address: u64,
    length: u64,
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
    if input.is_hlx() {
        return hlx::run(arguments, generic, &input, position);
    }
    let signature = Signature::of(&input);
    let (launch, memory, buffers) = set_up(arguments, &input, &signature)?;
    let saved = arguments.save.iter().map(|(name, path)| {
        let missing = || no_buffer(name);
        Ok((buffers.iter().find(|buffer| buffer.name == name).ok_or_else(missing)?, PathBuf::from(path)))
    });
    let saved: Vec<_> = saved.collect::<Result<_>>()?;

    let simulate = |function: &Function<'_>| function.run(&function.simulator()?, &launch, &memory);
    let outcome = if arguments.generic {
        let interpreted = input.interpreter().and_then(|mut interpreter| {
            interpreter.inexact = Inexact::Rounded;
            input.run(&interpreter, &launch, &memory)
        });
        interpreted.map_err(|stop| in_file(input_stopped(stop)))
    } else if input.is_selected() {
        simulate(&input).map_err(stopped)
    } else {
        let selection = generic.selector.select(&generic.name, &only_function(generic, position)?)?;
        let selected = Module::parse(selection.mir())?;
        simulate(&Function::parse(&selected, &selected.functions[0], &generic.selector)?).map_err(stopped)
    }?;

    let mut text = String::new();
    let (lanes, items) = (input.convention.lanes, launch.block.iter().product::<u32>() as usize);
    for registers in outcome.returned.iter().filter(|registers| !registers.words.is_empty()) {
        let show = |lane: usize| match &signature.result {
            _ if launch.exec >> lane & 1 == 0 => "_".to_owned(),
            Some(result) => Literal::show(result.returned(registers, lane)),
            None => Literal::show(
                registers
                    .words
                    .keys()
                    .filter_map(|name| registers.word(name, lane))
                    .map(|word| (word.bits.into(), word.unknown.into())),
            ),
        };
        let values: Vec<String> = (0..items.min(lanes)).map(show).collect();
        text += &if items == 1 { format!("{}\n", values[0]) } else { format!("[{}]\n", values.join(",")) };
    }
    let contents = |buffer: &Buffer<'_>| {
        (0..buffer.length).map(|at| outcome.memory.cell(Place::global(buffer.address + at)).bits).collect()
    };
    let mut files: Vec<(PathBuf, Vec<u8>)> =
        saved.into_iter().map(|(buffer, path)| (path, contents(buffer))).collect();
    files.push(("-".into(), text.into()));
    Ok(files)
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

fn set_up<'s>(
    arguments: &Arguments,
    function: &Function<'_>,
    signature: &'s Signature,
) -> Result<(Launch, Memory, Vec<Buffer<'s>>)> {
    let lanes = function.convention.lanes;
    let values = arguments
        .values_of(&function.name, signature.arguments.iter().map(|argument| argument.name.as_str()))?;
    let (mut launch, mut memory, mut buffers) =
        (Launch::one_wave(lanes, 0), Memory::new(0, Fill::Zero), Vec::new());
    let mut listed_lanes = 1;
    for (argument, text) in signature.arguments.iter().zip(values) {
        let literal = match text.strip_prefix('@') {
            Some(path) => {
                let buffer = load_buffer(argument, path, buffers.len(), &mut memory)?;
                let address = buffer.address.into();
                buffers.push(buffer);
                Literal::Uniform(vec![address])
            }
            None => Literal::parse(text, argument)?,
        };
        if let Literal::Lanes(list) = &literal {
            listed_lanes = listed_lanes.max(list.len() as u32);
        }
        launch.exec &= literal.exec();
        argument.pass(&literal.for_lanes(argument, lanes), &mut launch, &mut memory);
    }
    (launch.grid, launch.block) = (arguments.grid, arguments.block.unwrap_or([listed_lanes, 1, 1]));
    let count =
        |sizes: [u32; 3]| sizes.into_iter().fold(1u64, |product, size| product.saturating_mul(size.into()));
    let most = if function.convention.is_kernel { MAX_GROUP_SIZE } else { lanes as u32 }
        .min(largest_group(function.source()));
    if count(launch.block) > most.into()
        || launch.exec & u64::MAX >> (64 - count(launch.block).min(lanes as u64)) == 0
    {
        return Err(Error::invalid(format!(
            "`{}` runs with 1 to {most} active work items in a group",
            function.name
        )));
    }
    if count(launch.grid).saturating_mul(count(launch.block).next_multiple_of(64)) > MAX_ITEMS {
        return Err(Error::invalid(format!("the launch has more than {MAX_ITEMS} lanes"))
            .help("--grid counts work-groups, not work items"));
    }
    launch.fuel = FUEL_PER_WAVE * count(launch.block).div_ceil(lanes as u64);
    Ok((launch, memory, buffers))
}

fn load_buffer<'s>(
    argument: &'s Argument,
    path: &str,
    number: usize,
    memory: &mut Memory,
) -> Result<Buffer<'s>> {
    if !matches!(argument.leaves[..], [(Leaf::Pointer(space), _)] if space != LOCAL && space != PRIVATE) {
        return Err(Error::invalid(format!(
            "`{}` does not point to global memory, so it takes no file",
            argument.name
        ))
        .help("give it a number; for a pointer into LDS or scratch memory that is the address"));
    }
    let (bytes, address) = (read_buffer(path)?, (number as u64 + 1) << 36);
    memory.preset(Place::global(address), &bytes);
    Ok(Buffer { name: &argument.name, address, length: bytes.len() as u64 })
}
