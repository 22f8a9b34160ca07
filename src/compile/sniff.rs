//! What the text of an input says of itself: its kind, and its processor.

use crate::compile::input::Input;
use crate::error::Result;
use crate::llvm::mir::IrModule;
use crate::select::target::{self, BackEnd};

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

/// The processor that a file of MIR or IR names.
pub fn processor_of(text: &str) -> Option<&str> {
    header(text, "cpu").or_else(|| IrModule::parse(text).processor())
}
