//! What llc does before selection and after it.

use std::collections::BTreeSet;

use super::files::Input;
use super::llc::Llc;
use super::sniff::header;
use crate::error::{Error, Result};
use crate::mir::{IrModule, declare_others};
use crate::{Selection, target};

/// Stopping llc before its first pass prints the module, which is how we read bitcode.
pub const PRINT_MODULE: &str = "-stop-before=pre-isel-intrinsic-lowering";

/// If it `marks`, a function that llc cannot translate gets `failedISel` and is no error.
pub fn translate(input: &Input, cpu: Option<&str>, llc: &Llc, marks: bool) -> Result<String> {
    let run = |arguments: &[&str]| {
        let output =
            llc.run(arguments, &input.bytes).map_err(|complaint| translation_error(input, &complaint))?;
        Ok::<_, Error>(String::from_utf8_lossy(&output).into_owned())
    };
    let text = if input.is_bitcode() { run(&[PRINT_MODULE])? } else { input.text()?.to_owned() };
    if text.trim().is_empty() {
        return Err(Error::invalid("the input is empty")
            .in_file(&input.name, "")
            .help("give LLVM IR, bitcode or generic MIR"));
    }
    let module = IrModule::parse(&text);
    let cpu = target::choose_processor(cpu, &module).map_err(|error| error.in_file(&input.name, ""))?;
    let machine = machine_arguments(cpu, &text)?;
    let abort = if marks { "-global-isel-abort=0" } else { "-global-isel-abort=1" };
    run(&[&as_strs(&machine)[..], &["-global-isel", abort, "-stop-after=irtranslator"]].concat())
}

pub fn machine_arguments(cpu: &str, module: &str) -> Result<Vec<String>> {
    let target = target::for_processor(cpu)?;
    let mut arguments = vec![format!("-mcpu={cpu}")];
    match IrModule::parse(module).triple {
        Some(triple) => target::check_triple(target, cpu, triple)?,
        None => {
            let triple = header(module, "triple").unwrap_or(target.default_triple());
            target::check_triple(target, cpu, triple)?;
            arguments.push(format!("-mtriple={triple}"));
        }
    }
    Ok(arguments)
}

pub fn as_strs(strings: &[String]) -> Vec<&str> {
    strings.iter().map(String::as_str).collect()
}

fn translation_error(input: &Input, complaint: &str) -> Error {
    let complaint = complaint.replace("<stdin>", &input.name);
    if !complaint.contains("unable to ") {
        return Error::invalid(format!("llc cannot read {}:\n{complaint}", input.name))
            .help("mend that line; if it is the last, the input may be cut short");
    }
    let error =
        Error::unsupported(format!("llc cannot translate {} to generic MIR:\n{complaint}", input.name));
    match memchr::memmem::find(&input.bytes, b"bfloat") {
        Some(_) => error.help(
            "LLVM 22's IR translator has no bfloat arithmetic; compute in float, and move the bits as i16",
        ),
        None => error,
    }
}

/// Has llc go on from `selection`. The error is its complaint.
pub fn resume(llc: &Llc, selection: &Selection, more: &[&str]) -> Result<Vec<u8>, String> {
    let (functions, mir) = (&selection.stats().functions, selection.mir());
    let machine = machine_arguments(&selection.stats().cpu, mir).map_err(|error| error.to_string())?;
    // SelectionDAG takes the functions that have no MIR, and skips those that are selected.
    let needs_llc = functions.iter().any(|function| function.fallback.is_some());
    let start = if needs_llc { "-start-before=amdgpu-isel" } else { "-start-before=finalize-isel" };
    // llc writes no MIR for an internal function that nothing calls, and then crashes for the want of it.
    let names: BTreeSet<&str> = functions.iter().map(|function| function.name.as_str()).collect();
    let mir = declare_others(mir, |name, function| names.contains(name) || function.is_exported());
    llc.run(
        &[&as_strs(&machine)[..], &["-x", "mir", start, "-verify-machineinstrs"], more].concat(),
        mir.as_bytes(),
    )
}
