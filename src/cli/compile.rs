//! `eggsel compile`: llc writes generic MIR, eggsel selects it, and llc finishes the job.

use std::collections::BTreeSet;
use std::path::Path;

use super::arguments::{Emit, Options};
use super::files::Input;
use super::frontend::Origin;
use super::llc::Llc;
use crate::error::{Error, Result};
use crate::mir::{IrModule, Module, declare_others};
use crate::target::{self, BackEnd, Source};
use crate::{Selection, Selector};

/// Stopping llc before its first pass prints the module, which is how we read bitcode.
pub const PRINT_MODULE: &str = "-stop-before=pre-isel-intrinsic-lowering";

pub fn compile(
    input: &Input,
    options: &Options,
    selector: &Selector,
    emit: Emit,
    llc: Option<&Path>,
) -> Result<(Vec<u8>, Selection)> {
    let is_mir = is_mir(input)?;
    if let Some(back_end) = back_end(options.cpu.as_deref(), input) {
        if selector.falls_back {
            return Err(Error::invalid(
                "--fallback needs llc's own selector, and llc has none for this processor",
            )
            .help("leave it out"));
        }
        let (name, text, origin) = match is_mir {
            true => (input.name.clone(), input.text()?.to_owned(), None),
            false => Origin::translate(input, back_end, || Llc::find(llc))?,
        };
        let selection = selector.select(&name, &text);
        let selection =
            selection.map_err(|error| origin.iter().fold(error, |error, origin| origin.trace(error)))?;
        let (module, tables) =
            (Module::parse(selection.mir())?, |source: Source<'_, '_>| Ok(selector.tables_for(source)?.0));
        let product = match emit {
            Emit::Asm => back_end.assembly(&module, &tables).map(|assembly| assembly.text.into()),
            Emit::Obj => back_end.object(&module, &tables),
            _ => Ok(selection.mir().into()),
        };
        return Ok((product.map_err(|error| error.in_file(&input.name, ""))?, selection));
    }
    if is_mir && emit == Emit::Mir {
        return selector
            .select(&input.name, input.text()?)
            .map(|selection| (selection.mir().into(), selection));
    }
    let llc = Llc::find(llc)?;
    let selection = match is_mir {
        true => selector.select(&input.name, input.text()?)?,
        false => selector.select(
            &format!("{} (as generic MIR)", input.name),
            &translate_or_mark(input, options.cpu.as_deref(), &llc, selector.falls_back)?,
        )?,
    };
    let filetype = match emit {
        Emit::Mir => return Ok((selection.mir().into(), selection)),
        Emit::Asm => "-filetype=asm",
        Emit::Obj => "-filetype=obj",
    };
    let product = resume(&llc, &selection, &[filetype]).map_err(|complaint| {
        Error::unsupported(format!("llc turned down the selected code of {}:\n{complaint}", input.name))
            .help("this may be a fault in eggsel; `--emit mir` shows what llc was given")
    })?;
    Ok((product, selection))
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

/// The back end of `cpu`, or else of the processor that `input` names, if it has one of its own.
pub fn back_end(cpu: Option<&str>, input: &Input) -> Option<&'static dyn BackEnd> {
    let named = || IrModule::parse(input.text().ok()?).processor();
    target::for_processor(cpu.or_else(named)?).ok()?.back_end()
}

pub fn is_mir(input: &Input) -> Result<bool> {
    Ok(!input.is_bitcode()
        && (input.name.ends_with(".mir")
            || input.text()?.lines().any(|line| line.starts_with("---") || line.starts_with("name: "))))
}

/// The value of a comment such as `; cpu: gfx1100` among the first lines of a file.
pub fn header<'t>(text: &'t str, key: &str) -> Option<&'t str> {
    let mut comments = text
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .map_while(|line| line.strip_prefix([';', '#']));
    comments.find_map(|comment| Some(comment.trim_start().strip_prefix(key)?.strip_prefix(':')?.trim()))
}

pub fn translate(input: &Input, cpu: Option<&str>, llc: &Llc) -> Result<String> {
    translate_or_mark(input, cpu, llc, false)
}

/// If it `marks`, a function that llc cannot translate gets `failedISel` and is no error.
fn translate_or_mark(input: &Input, cpu: Option<&str>, llc: &Llc, marks: bool) -> Result<String> {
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
