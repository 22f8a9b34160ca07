//! What llc does before selection and after it.

use super::input::header;
use super::reference::{mark_licences, with_licence_operands};
use super::{Input, Measured};
use crate::error::{Error, Result};
use crate::llvm::llc::{Llc, LlcFailure, printed_ir};
use crate::llvm::mir::IrModule;
use crate::rules::lang::Tables;
use crate::select::target::{self, LlcRun};
use crate::{Selection, Selector, registry};

/// What the hand-off must know about llc's back end for one target.
pub struct LlcBackEnd {
    /// The text of a module, if it must change for llc to translate it right. Lines keep their numbers.
    pub prepare_ir: fn(&str) -> Option<String>,
    /// The name of the pass in which SelectionDAG selects.
    pub selection_dag_pass: &'static str,
    /// Cuts llc's assembly into functions, and measures each.
    pub measure: fn(&str, &Tables) -> Vec<Measured>,
}

impl LlcBackEnd {
    pub fn of(processor: &str) -> Result<&'static Self> {
        let back_end = registry::for_processor(processor).and_then(|entry| entry.llc.as_ref());
        back_end.ok_or_else(|| Error::invalid("llc does not know this processor"))
    }
}

/// The passes that llc runs before its translator.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Passes {
    Usual,
    /// Only those of `-O0`, which rewrite no arithmetic. A function that is not translated gets `failedISel`.
    Required,
}

/// Has llc translate IR or bitcode to generic MIR.
///
/// If `selector` falls back, a function that llc cannot translate gets `failedISel` and is no error.
pub fn translate(
    input: &Input,
    cpu: Option<&str>,
    llc: &Llc,
    selector: &Selector,
    passes: Passes,
) -> Result<String> {
    let text = if input.is_bitcode() {
        llc.print_module(&input.bytes)
            .map_err(|failure| translation_error(input, &IrModule::default(), &failure))?
    } else {
        input.text()?.to_owned()
    };
    if text.trim().is_empty() {
        return Err(Error::invalid("the input is empty")
            .in_file(&input.name, "")
            .help("give LLVM IR, bitcode or generic MIR"));
    }
    let module = IrModule::parse(&text);
    let (cpu, _) = target::choose_processor(cpu, &module).map_err(|error| error.in_file(&input.name, ""))?;
    let mut machine = machine_arguments(cpu, &text)?;
    let tables = selector.clone().with_cpu(cpu).plain_tables(&IrModule::default())?;
    machine.extend(target::for_processor(cpu)?.llc_options(LlcRun::BeforeSelection, &tables));
    machine.extend((passes == Passes::Required).then(|| "-O0".to_owned()));
    let abort = if selector.falls_back || passes == Passes::Required {
        "-global-isel-abort=0"
    } else {
        "-global-isel-abort=1"
    };
    let arguments = [&as_strs(&machine)[..], &["-global-isel", abort, "-stop-after=irtranslator"]].concat();
    let prepared = match passes {
        Passes::Usual => (LlcBackEnd::of(cpu)?.prepare_ir)(&text),
        Passes::Required if input.is_bitcode() => mark_licences(&printed_ir(&text)),
        Passes::Required => mark_licences(&text),
    };
    let generic = llc
        .run(&arguments, prepared.as_ref().map_or(&input.bytes[..], String::as_bytes))
        .map_err(|failure| translation_error(input, &module, &failure))?;
    let generic = String::from_utf8_lossy(&generic);
    Ok(if passes == Passes::Required { with_licence_operands(&generic) } else { generic.into_owned() })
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

fn translation_error(input: &Input, module: &IrModule<'_>, failure: &LlcFailure) -> Error {
    let message = failure.text.replace("<stdin>", &input.name);
    if failure.is_crash {
        return Error::unsupported(format!(
            "llc itself crashed on {}, before selection:\n{message}",
            input.name
        ))
        .help("this is a fault in LLVM; change what that pass trips over in the input");
    }
    if message.contains("LLVM ERROR") && !message.contains("unable to ") {
        return Error::unsupported(format!(
            "llc itself gave up on {}, before selection:\n{message}",
            input.name
        ))
        .help("change what it names in the input");
    }
    if !message.contains("unable to ") {
        return Error::invalid(format!("llc cannot read {}:\n{message}", input.name))
            .help("mend that line; if it is the last, the input may be cut short");
    }
    let error = Error::unsupported(format!("llc cannot translate {} to generic MIR:\n{message}", input.name));
    if !module.uses_bfloat() {
        return error;
    }
    error.help("LLVM 22's IR translator has no bfloat arithmetic; compute in float, and move the bits as i16")
}

/// Has llc go on from `selection`.
pub fn resume(llc: &Llc, selection: &Selection, more: &[&str]) -> Result<Vec<u8>, LlcFailure> {
    let machine = machine_arguments(&selection.stats().cpu, selection.mir())?;
    // SelectionDAG takes the functions that have no MIR, and skips those that are selected.
    let needs_llc = selection.stats().functions.iter().any(|function| function.fallback.is_some());
    let pass =
        if needs_llc { LlcBackEnd::of(&selection.stats().cpu)?.selection_dag_pass } else { "finalize-isel" };
    let start = format!("-start-before={pass}");
    let own = [
        &as_strs(&machine)[..],
        &as_strs(selection.llc_options()),
        &["-x", "mir", &start, "-verify-machineinstrs"],
    ];
    llc.run(&[&own.concat()[..], more].concat(), selection.mir().as_bytes())
}
