//! `eggsel run` on an HLX function.

use super::{Argument, Call, Outcome, Packets, Signature};
use crate::arch::hlx::dialect::interpreter;
use crate::arch::hlx::isa::Isa;
use crate::error::{Error, Result};
use crate::rules::term::mask;
use crate::verify::check::{
    LoadedFunction, Run, RunOutput, input_stopped, no_buffer, read_buffer, selected_stopped, show,
};
use crate::verify::execute::{Fill, Memory, MemoryByte, Place};

/// An endless loop ends after some minutes at worst.
const PACKETS: u64 = 1_000_000;
/// The interpreter takes a step for each element.
const STEPS: u64 = 1_000_000_000;
/// Each buffer starts at a multiple of this, and they all end before the globals.
const SPACING: u64 = 1 << 24;
const BUFFERS_END: u64 = 0x5000_0000;

pub fn run(run: &Run<'_, '_>) -> Result<RunOutput> {
    let Run { options, input, .. } = *run;
    if options.grid != [1; 3] || options.block.is_some() {
        return Err(Error::invalid("--grid and --block are for a GPU").help("an HLX function is called once"));
    }
    let signature = Signature::of(input)?;
    let names = || signature.arguments.iter().map(|argument| argument.name.as_str());
    let fuel = if options.interprets { STEPS } else { PACKETS };
    let mut call = Call::new(input, Memory::new(0, Fill::Zero), fuel).map_err(input_stopped)?;
    // The name, the address and the length of each.
    let mut buffers: Vec<(&str, u64, u64)> = Vec::new();
    for (argument, text) in signature.arguments.iter().zip(run.options.values_of(&run.input.name, names())?) {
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
    if let Some(name) = options.saved.iter().find(|name| buffer(name).is_none() && !is_result(name)) {
        return Err(no_buffer(name));
    }

    let simulate = |function: &LoadedFunction<'_>| {
        signature
            .simulate(&Packets::of(function, &Isa::new(&function.tables))?, &call)
            .map_err(selected_stopped)
    };
    let Outcome { result, memory, .. } = if options.interprets {
        let interpreted = interpreter(input).and_then(|interpreter| signature.interpret(&interpreter, &call));
        interpreted.map_err(|stop| run.interpreter_stopped(stop))
    } else {
        run.with_selected(simulate)
    }?;

    let contents = |name: &str| match buffer(name) {
        Some(&(_, address, length)) => {
            (0..length).map(|at| memory.cell(Place::global(address + at)).bits).collect()
        }
        None => result.iter().map(|cell| cell.bits).collect(),
    };
    let text = signature.result.as_ref().map_or(String::new(), |passed| show_result(passed, &result) + "\n");
    Ok(RunOutput { text, buffers: options.saved.iter().copied().map(contents).collect() })
}

fn vector_from(argument: &Argument, path: &str) -> Result<Vec<u8>> {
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
fn show_result(result: &Argument, cells: &[MemoryByte]) -> String {
    let number = |cells: &[MemoryByte]| {
        cells.iter().rev().fold((0, 0), |(bits, open), cell| {
            (bits << 8 | u128::from(cell.bits), open << 8 | u128::from(cell.unknown))
        })
    };
    let (count, bits) = result.shape();
    let cut = |(value, open): (u128, u128)| (value & mask(bits), open & mask(bits));
    let elements: Vec<_> = cells.chunks(cells.len() / count).map(number).map(cut).collect();
    let is_splat = elements.iter().all(|element| *element == elements[0]);
    show(elements.into_iter().take(if is_splat { 1 } else { count }))
}
