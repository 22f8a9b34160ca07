//! `eggsel run` on an HLX function.

use std::path::PathBuf;

use crate::cli::run::{Arguments, input_stopped, on_selected, read_buffer, stopped};
use crate::arch::hlx::check::{Outcome, Passed, Signature};
use crate::compile::driver::Generic;
use crate::error::{Error, Result};
use crate::verify::check::{Function, show};
use crate::verify::execute::{Cell, Fill, Memory, Place};

/// An endless loop ends after some minutes at worst.
const PACKETS: u64 = 1_000_000;
/// The interpreter takes a step for each element.
const STEPS: u64 = 1_000_000_000;
/// Each buffer starts at a multiple of this, and they all end before the globals.
const SPACING: u64 = 1 << 24;
const BUFFERS_END: u64 = 0x5000_0000;

/// The files to write, and what goes in each. `input` is the function at `position`.
pub fn run(
    arguments: &Arguments,
    generic: &Generic,
    input: &Function<'_>,
    position: usize,
) -> Result<Vec<(PathBuf, Vec<u8>)>> {
    if arguments.grid != [1; 3] || arguments.block.is_some() {
        return Err(Error::invalid("--grid and --block are for a GPU").help("an HLX function is called once"));
    }
    let signature = Signature::of(input)?;
    let names = || signature.arguments.iter().map(|argument| argument.name.as_str());
    let fuel = if arguments.generic { STEPS } else { PACKETS };
    let mut call = input.hlx_call(Memory::new(0, Fill::Zero), fuel).map_err(input_stopped)?;
    // The name, the address and the length of each.
    let mut buffers: Vec<(&str, u64, u64)> = Vec::new();
    for (argument, text) in signature.arguments.iter().zip(arguments.values_of(&input.name, names())?) {
        let bytes = match (text.strip_prefix('@'), buffers.iter().find(|buffer| buffer.0 == text)) {
            (Some(path), _) if argument.is_pointer() => {
                let contents = read_buffer(path)?;
                let address = buffers.last().map_or(SPACING, |(_, address, length)| {
                    (address + length).next_multiple_of(SPACING) + SPACING
                });
                if address + contents.len() as u64 > BUFFERS_END {
                    return Err(Error::invalid("the buffers do not fit in the address space"));
                }
                call.memory.preset(Place::global(address), &contents);
                buffers.push((&argument.name, address, contents.len() as u64));
                argument.bytes(|| address.into())
            }
            (Some(path), _) => vector_from(argument, path)?,
            (None, Some(&(_, address, length))) if argument.is_pointer() => {
                buffers.push((&argument.name, address, length));
                buffers.sort_by_key(|buffer| buffer.1);
                argument.bytes(|| address.into())
            }
            (None, _) => argument.parse(text)?,
        };
        call.arguments.push(bytes);
    }
    let buffer = |name: &str| buffers.iter().find(|buffer| buffer.0 == name);
    let is_result = |name: &str| name == "result" && signature.result.is_some();
    if let Some((name, _)) =
        arguments.save.iter().find(|(name, _)| buffer(name).is_none() && !is_result(name))
    {
        return Err(crate::cli::run::no_buffer(name));
    }

    let simulate = |function: &Function<'_>| {
        signature.simulate(&function.packets(&function.isa())?, &call).map_err(stopped)
    };
    let Outcome { result, memory, .. } = if arguments.generic {
        let interpreted =
            input.interpreter().and_then(|interpreter| signature.interpret(&interpreter, &call));
        interpreted.map_err(|stop| input_stopped(stop).in_file(&generic.name, &generic.text))
    } else {
        on_selected(generic, input, position, simulate)
    }?;

    let contents = |name: &str| match buffer(name) {
        Some(&(_, address, length)) => {
            (0..length).map(|at| memory.cell(Place::global(address + at)).bits).collect()
        }
        None => result.iter().map(|cell| cell.bits).collect(),
    };
    let printed =
        signature.result.as_ref().map_or(String::new(), |passed| show_result(passed, &result) + "\n");
    Ok(arguments
        .save
        .iter()
        .map(|(name, path)| (path.into(), contents(name)))
        .chain([("-".into(), printed.into())])
        .collect())
}

fn vector_from(argument: &Passed, path: &str) -> Result<Vec<u8>> {
    let (bytes, length) = (read_buffer(path)?, argument.ty.size());
    match argument.shape().0 {
        1 => Err(Error::invalid(format!(
            "`{}` is no pointer and no vector, so it takes no file",
            argument.name
        ))
        .help("give it a number")),
        _ if bytes.len() as u64 != length => Err(Error::invalid(format!(
            "`{}` has {length} bytes, and {path} has {}",
            argument.name,
            bytes.len()
        ))),
        _ => Ok(bytes),
    }
}

/// A vector whose elements are all alike is shown as one of them.
fn show_result(result: &Passed, cells: &[Cell]) -> String {
    let number = |cells: &[Cell]| {
        cells.iter().rev().fold((0, 0), |(bits, open), cell| {
            (bits << 8 | u128::from(cell.bits), open << 8 | u128::from(cell.unknown))
        })
    };
    let (count, bits) = result.shape();
    let cut = |(value, open): (u128, u128)| {
        (value & crate::rules::term::mask(bits), open & crate::rules::term::mask(bits))
    };
    let elements: Vec<_> = cells.chunks(cells.len() / count).map(number).map(cut).collect();
    let is_splat = elements.iter().all(|element| *element == elements[0]);
    show(elements.into_iter().take(if is_splat { 1 } else { count }))
}
