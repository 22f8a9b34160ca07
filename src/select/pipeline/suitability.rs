//! Whether a function is input for this selector at all, and whether llc could select it in eggsel's place.

use super::tuning::Processor;
use crate::error::{Error, Result};
use crate::llvm::mir::{Fields, IrFunction, IrModule};
use crate::machine::{Body, Instr, Label};

pub const ALREADY_SELECTED: &str = "the input is already selected";

/// Refuses what llc's selector could not compile either: selected code, and code for another processor.
pub fn check_is_input_for(
    processor: &Processor,
    fields: &Fields<'_>,
    ir: Option<IrFunction<'_, '_>>,
) -> Result<()> {
    if fields.boolean("selected") == Some(true) {
        return Err(already_selected());
    }
    match ir.and_then(|ir| ir.attribute("target-cpu")) {
        Some(own) if own != processor.cpu && processor.target.uses_llc() => {
            Err(Error::invalid(format!("the input was written for {own}, not {}", processor.cpu)).help(
                "its arguments, its wave size and its `target-cpu` attribute depend on that; write it again for one processor",
            ))
        }
        _ => Ok(()),
    }
}

pub fn already_selected() -> Error {
    Error::invalid(ALREADY_SELECTED).help(
        "give it to `llc-22 -start-before=finalize-isel`, or write generic MIR with `-global-isel -stop-after=irtranslator`",
    )
}

/// SelectionDAG does not set `selected:`, but it leaves no type and no generic instruction.
pub fn looks_selected(body: &Body<'_>) -> bool {
    let computes = |instr: &Instr<'_>| instr.opcode != "COPY" && !instr.defs().is_empty();
    body.register_types.iter().all(Option::is_none)
        && !body.instrs().any(|instr| instr.opcode.starts_with("G_"))
        && body.instrs().any(computes)
}

/// Whether llc made the function from the module's IR. This works on a body that cannot be read.
pub fn has_ir(fields: &Fields<'_>, module: &IrModule<'_>) -> bool {
    let lines = fields.get("body").into_iter().flat_map(|body| body.text.lines());
    let mut labels = lines.map(str::trim_ascii).filter_map(Label::read);
    fields.function_name().is_some_and(|name| module.function(&name).is_some())
        && (fields.boolean("failedISel") == Some(true) || labels.any(|label| label.is_from_ir))
}
