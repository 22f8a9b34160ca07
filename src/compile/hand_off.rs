//! What llc does before selection and after it.

use super::float_classes::flag_numbers;
use super::input::header;
use super::reference::{mark_licences, with_licence_operands};
use super::stand_in::{BfloatIntrinsic, StandIn};
use super::{Input, LlcSettings, Measured, batches};
use crate::error::{Error, Result};
use crate::llvm::llc::{Llc, LlcFailure, printed_ir};
use crate::llvm::mir::IrModule;
use crate::rules::lang::Tables;
use crate::select::target::{self, LlcRun, TargetId};
use crate::{Selection, Selector, registry};

/// What the hand-off must know about llc's back end for one target.
pub struct LlcBackEnd {
    /// The text of a module, if it must change for llc to translate it right with these arguments. Lines keep their numbers.
    pub prepare_ir: fn(&str, &[String]) -> Option<String>,
    pub bfloat_intrinsic: fn(&str) -> BfloatIntrinsic,
    /// The name of the pass in which SelectionDAG selects.
    pub selection_dag_pass: &'static str,
    /// What lld's `-m` calls this target.
    pub linker_emulation: &'static str,
    /// How the triples start of other code for these devices, which only LLVM can select.
    pub related_triples: &'static [&'static str],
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
    settings: &LlcSettings,
    passes: Passes,
) -> Result<String> {
    let text = ir_text(input, llc)?;
    if text.trim().is_empty() {
        return Err(Error::invalid("the input is empty")
            .in_file(&input.name, "")
            .help("give LLVM IR, bitcode or generic MIR"));
    }
    let module = IrModule::parse(&text);
    target::choose_processor(cpu, &module).map_err(|error| error.in_file(&input.name, ""))?;
    let cpu = cpu.or_else(|| module.processor()).ok_or_else(target::no_processor)?;
    let (mut machine, back_end) = (machine_arguments(cpu, &text)?, LlcBackEnd::of(cpu)?);
    let tables = selector.clone().with_cpu(cpu).plain_tables(&IrModule::default())?;
    let target = target::for_processor(cpu)?;
    let remedies =
        [LlcRun::BeforeSelection, LlcRun::AfterSelection].map(|run| target.llc_options(run, &tables));
    settings.check(&remedies.concat())?;
    let level = if passes == Passes::Required { Some(0) } else { settings.level };
    machine.extend(LlcSettings { level, ..settings.clone() }.early_options());
    machine.extend_from_slice(&remedies[0]);
    let abort = if selector.falls_back || passes == Passes::Required {
        "-global-isel-abort=0"
    } else {
        "-global-isel-abort=1"
    };
    let run = |stages: &[&str], ir: &[u8]| {
        let output = llc.run(&[&as_strs(&machine)[..], &["-global-isel", abort], stages].concat(), ir);
        let output = output.map_err(|failure| translation_error(input, &failure))?;
        Ok::<_, Error>(String::from_utf8_lossy(&output).into_owned())
    };
    let flagged = flag_numbers(&text);
    let text = flagged.as_deref().unwrap_or(&text);
    let prepared = match passes {
        Passes::Usual => (back_end.prepare_ir)(text, &settings.arguments),
        Passes::Required => mark_licences(text),
    };
    let prepared = prepared.or(flagged);
    let ir = prepared.as_ref().map_or(&input.bytes[..], String::as_bytes);
    let generic = match batches::is_large(&module) || StandIn::is_needed(&module) {
        true => translate_in_two_runs(&module, ir, back_end, &tables, run)?,
        false => run(&["-stop-after=irtranslator"], ir)?,
    };
    if passes == Passes::Required { with_licence_operands(&generic) } else { Ok(generic) }
}

/// Stops llc before its translator, which then gets stand-ins for what it cannot translate, or a large module in batches.
fn translate_in_two_runs(
    module: &IrModule<'_>,
    ir: &[u8],
    back_end: &LlcBackEnd,
    tables: &Tables,
    run: impl Fn(&[&str], &[u8]) -> Result<String> + Sync,
) -> Result<String> {
    let stopped = run(&["-stop-before=irtranslator"], ir)?;
    let real = printed_ir(&stopped);
    let stand_in = StandIn::is_needed(module).then(|| StandIn::new(&real, back_end.bfloat_intrinsic));
    let mut only = vec!["-start-before=irtranslator", "-stop-after=irtranslator"];
    // With its common subexpressions, the translator would also fold the stand-ins for constants.
    only.extend(stand_in.is_some().then_some("-enable-cse-in-irtranslator=0"));
    let translate = |ir: &str| Ok(with_invariant_loads(&run(&only, ir.as_bytes())?, tables));
    let seen = stand_in.as_ref().map_or(&real, |stand_in| &stand_in.text);
    let in_batches =
        batches::is_large(module).then(|| batches::translate(seen, &stopped, translate)).flatten();
    match (&stand_in, in_batches) {
        (Some(stand_in), generic) => Ok(stand_in.restore(&generic.map_or_else(|| translate(seen), Ok)?)),
        (None, Some(generic)) => Ok(generic),
        (None, None) => run(&["-stop-after=irtranslator"], ir),
    }
}

/// Marks the loads from read-only address spaces. The translator does that itself only if llc starts at its first pass,
/// since it otherwise lacks the target's alias analysis.
fn with_invariant_loads(generic: &str, tables: &Tables) -> String {
    let spaces = tables.layout.address_spaces.iter().filter(|space| space.read_only);
    let endings: Vec<String> = spaces.map(|space| format!(", addrspace {})\n", space.number)).collect();
    let mut marked = String::with_capacity(generic.len());
    for line in generic.split_inclusive('\n') {
        let is_read_only = endings.iter().any(|ending| line.ends_with(ending)) && line.contains(" G_LOAD ");
        let flags = is_read_only.then(|| line.split_once(" :: (")).flatten().map(|(_, operand)| {
            let earlier = ["volatile ", "non-temporal ", "dereferenceable "];
            earlier.iter().fold(operand, |rest, flag| rest.strip_prefix(flag).unwrap_or(rest))
        });
        match flags.filter(|rest| !rest.starts_with("invariant ")) {
            Some(rest) => marked.extend([&line[..line.len() - rest.len()], "invariant ", rest]),
            None => marked += line,
        }
    }
    marked
}

/// The text of `input`, which may be bitcode.
pub fn ir_text(input: &Input, llc: &Llc) -> Result<String> {
    match input.is_bitcode() {
        true => Ok(printed_ir(
            &llc.print_module(&input.bytes).map_err(|failure| translation_error(input, &failure))?,
        )),
        false => input.text().map(str::to_owned),
    }
}

/// `cpu` may be a target id.
pub fn machine_arguments(cpu: &str, module: &str) -> Result<Vec<String>> {
    let target = target::for_processor(cpu)?;
    let id = TargetId::parse(cpu);
    let mut arguments: Vec<String> =
        [format!("-mcpu={}", id.processor)].into_iter().chain(id.llc_options()).collect();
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

fn translation_error(input: &Input, failure: &LlcFailure) -> Error {
    let message = failure.text.replace("<stdin>", &input.name);
    if message.contains("Unknown command line argument") || message.contains(": for the -") {
        return Error::invalid(format!("llc does not take its options:\n{message}"))
            .help("`llc-22 --help-hidden` lists them");
    }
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
    Error::unsupported(format!("llc cannot translate {} to generic MIR:\n{message}", input.name))
        .help("`eggsel compile --fallback` leaves such a function to llc's SelectionDAG")
}

/// Has llc go on from `selection`.
pub fn resume(llc: &Llc, selection: &Selection, more: &[String]) -> Result<Vec<u8>, LlcFailure> {
    let machine = machine_arguments(&selection.stats().cpu, selection.mir())?;
    // SelectionDAG takes the functions that have no MIR, and skips those that are selected.
    let needs_llc = selection.stats().functions.iter().any(|function| function.fallback.is_some());
    let pass =
        if needs_llc { LlcBackEnd::of(&selection.stats().cpu)?.selection_dag_pass } else { "finalize-isel" };
    let start = format!("-start-before={pass}");
    let options = [&machine, more, selection.llc_options()].concat();
    llc.run(&[&as_strs(&options)[..], &["-x", "mir", &start]].concat(), selection.mir().as_bytes())
}
