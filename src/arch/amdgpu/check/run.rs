//! `eggsel run` on an AMDGPU function.

use super::launcher::{Outcome, Simulated};
use super::{Argument, Launcher, Literal, Signature};
use crate::arch::amdgpu::launch::{Convention, LOCAL, Launch, PRIVATE};
use crate::error::{Error, Result};
use crate::llvm::mir::Leaf;
use crate::verify::check::{Run, RunOptions, RunOutput, no_buffer, read_buffer, selected_stopped, show};
use crate::verify::execute::{Fill, Memory, Place, first_lanes};
use crate::verify::interpret::Inexact;

/// Steps that each wave may run; an endless loop ends after some seconds.
const FUEL_PER_WAVE: u64 = 10_000_000;
/// More work items than this would take hours.
const MAX_ITEMS: u64 = 1 << 26;

/// The buffer behind a pointer argument.
struct Buffer<'b> {
    name: &'b str,
    address: u64,
    length: u64,
}

pub fn run(run: &Run<'_, '_>) -> Result<RunOutput> {
    let input = &Launcher::new(run.input);
    let signature = &Signature::of(input);
    if !run.options.interprets {
        return run.with_selected(|selected| {
            let simulated = Launcher::new(selected).simulated().map_err(selected_stopped)?;
            simulate(input.name(), signature, &simulated, run.options)
        });
    }
    with_arguments(input.name(), signature, &input.convention, run.options, |launch, memory| {
        let interpreted = input.interpreter().and_then(|mut interpreter| {
            interpreter.inexact = Inexact::Rounded;
            input.run(&interpreter, launch, memory)
        });
        interpreted.map_err(|stop| run.interpreter_stopped(stop))
    })
}

pub fn simulate(
    name: &str,
    signature: &Signature,
    code: &Simulated<'_>,
    options: &RunOptions<'_>,
) -> Result<RunOutput> {
    with_arguments(name, signature, &code.convention, options, |launch, memory| {
        code.run(launch, memory).map_err(|stop| match code.assembly {
            Some(_) => {
                Error::unsupported(format!("the assembly stopped: {}{}", stop.reason, code.quote(stop.line)))
            }
            None => selected_stopped(stop),
        })
    })
}

/// Has `execute` run the function `name` on the user's arguments, and shows the results.
fn with_arguments(
    name: &str,
    signature: &Signature,
    convention: &Convention,
    options: &RunOptions<'_>,
    execute: impl FnOnce(&Launch, &Memory) -> Result<Outcome>,
) -> Result<RunOutput> {
    let (launch, memory, buffers) = set_up(name, signature, convention, options)?;
    let buffer =
        |&name: &&str| buffers.iter().find(|buffer| buffer.name == name).ok_or_else(|| no_buffer(name));
    let saved: Vec<_> = options.saved.iter().map(buffer).collect::<Result<_>>()?;
    let outcome = execute(&launch, &memory)?;

    let mut text = String::new();
    let (lanes, items) = (convention.lanes, launch.block.iter().product::<u32>() as usize);
    for registers in outcome.returned.iter().filter(|registers| !registers.words.is_empty()) {
        let in_lane = |lane: usize| match &signature.result {
            _ if launch.exec >> lane & 1 == 0 => "_".to_owned(),
            Some(result) => show(result.returned(registers, lane)),
            None => show(
                registers
                    .words
                    .keys()
                    .filter_map(|name| registers.word(name, lane))
                    .map(|word| (word.bits.into(), word.unknown.into())),
            ),
        };
        let values: Vec<String> = (0..items.min(lanes)).map(in_lane).collect();
        text += &if items == 1 { format!("{}\n", values[0]) } else { format!("[{}]\n", values.join(",")) };
    }
    let contents = |buffer: &Buffer<'_>| {
        (0..buffer.length).map(|at| outcome.memory.cell(Place::global(buffer.address + at)).bits).collect()
    };
    Ok(RunOutput { text, buffers: saved.into_iter().map(contents).collect() })
}

fn set_up<'s>(
    name: &str,
    signature: &'s Signature,
    convention: &Convention,
    options: &RunOptions<'_>,
) -> Result<(Launch, Memory, Vec<Buffer<'s>>)> {
    let lanes = convention.lanes;
    let values =
        options.values_of(name, signature.arguments.iter().map(|argument| argument.name.as_str()))?;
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
    let (groups, is_kernel) = (&convention.groups, convention.is_kernel);
    let default = if is_kernel { groups.nearest(1) } else { [listed_lanes, 1, 1] };
    (launch.grid, launch.block) = (options.grid, options.block.unwrap_or(default));
    let count =
        |sizes: [u32; 3]| sizes.into_iter().fold(1u64, |product, size| product.saturating_mul(size.into()));
    // The last group of a launch may be cut short. A row of work items then keeps the ids that it would have had.
    let is_row = launch.block[1..] == [1, 1];
    if let Some(required @ [x, y, z]) = groups.required.filter(|_| is_kernel)
        && launch.block != required
        && !(is_row && launch.block[0] <= x)
    {
        return Err(Error::invalid(format!("`{name}` requires groups of {x},{y},{z} work items"))
            .help("leave out --block"));
    }
    // A function that is not a kernel runs as one wave at most.
    let (least, most) = (*groups.items.start(), *groups.items.end());
    let (least, most) =
        if is_kernel { (if is_row { 1 } else { least }, most) } else { (1, most.min(lanes as u32)) };
    if !(least.into()..=most.into()).contains(&count(launch.block))
        || launch.exec & first_lanes(count(launch.block).min(lanes as u64) as usize) == 0
    {
        return Err(Error::invalid(format!(
            "`{name}` runs with {least} to {most} active work items in a group"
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
