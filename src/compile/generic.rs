//! An input in the form of generic MIR, and the way back from its lines to those of the user's file.

use std::sync::Arc;

use super::Input;
use crate::Selector;
use crate::error::{Error, Result};
use crate::llvm::llc::{Llc, printed_ir};
use crate::llvm::mir::IrModule;
use crate::llvm::translate::{self, Translation};
use crate::select::target::BackEnd;

pub struct GenericFile {
    /// What errors call it.
    pub name: String,
    pub text: String,
    /// Set up for this file's processor.
    pub selector: Arc<Selector>,
    pub(super) origin: Option<Origin>,
}

/// The IR from which eggsel's own translator made a [`GenericFile`].
pub struct Origin {
    name: String,
    text: String,
    translation: Translation,
}

/// What errors call the generic MIR of the file `name`.
pub fn generic_name(name: &str) -> String {
    format!("{name} (as generic MIR)")
}

impl GenericFile {
    /// Moves `error` from a line of the generic MIR to the line of the IR that it came from, if that is known.
    pub fn trace(&self, error: Error) -> Error {
        let Some(Origin { name, text, translation }) = &self.origin else { return error };
        with_source_places(error.traced_back(&self.name, name, text, |line| translation.origin(line)), text)
    }
}

fn with_source_places(error: Error, ir: &str) -> Error {
    let module = IrModule::parse(ir);
    error.compiled_from(|line| {
        translate::source_place(ir.lines().nth((line as usize).checked_sub(1)?)?, &module)
    })
}

/// Translates IR with eggsel's own translator. Only bitcode needs `llc`.
pub fn translate_without_llc<'l>(
    input: &Input,
    back_end: &dyn BackEnd,
    llc: impl FnOnce() -> Result<&'l Llc>,
) -> Result<(String, Origin)> {
    let text = if input.is_bitcode() {
        let unreadable = |failure| Error::invalid(format!("llc cannot read {}:\n{failure}", input.name));
        printed_ir(&llc()?.print_module(&input.bytes).map_err(unreadable)?)
    } else {
        input.text()?.to_owned()
    };
    let mut translation = translate::translate(&text, back_end.abi())
        .map_err(|error| with_source_places(error.in_file(&input.name, &text), &text))?;
    let mir = std::mem::take(&mut translation.mir);
    Ok((mir, Origin { name: input.name.clone(), text, translation }))
}
