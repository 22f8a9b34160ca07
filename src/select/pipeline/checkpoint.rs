//! What happens after each stage: a debug build validates its result, and `--print-after` prints it.

use super::stats::Stage;
use crate::error::{Error, Result};

/// The stage whose result is wanted, and what shows the text.
pub type PrintAfter = Option<(Stage, fn(&str))>;

#[derive(Clone, Copy)]
pub struct Checkpoint<'c> {
    pub function_name: &'c str,
    pub print_after: PrintAfter,
}

impl Checkpoint<'_> {
    /// Printing comes first, so that a result that is not valid can be looked at.
    pub fn after(
        self,
        stage: Stage,
        print: impl FnOnce() -> String,
        validate: impl FnOnce() -> Result<(), String>,
    ) -> Result<()> {
        if let Some((_, show)) = self.print_after.filter(|&(wanted, _)| wanted == stage) {
            show(&format!("# `{}` after {}\n{}", self.function_name, stage.name(), print().trim_end()));
        }
        let fault = if cfg!(debug_assertions) { validate().err() } else { None };
        fault.map_or(Ok(()), |fault| {
            Err(Error::unsupported(format!("the stage `{}` gave an invalid result: {fault}", stage.name()))
                .help(format!(
                    "this is a fault in eggsel or in a rule file; `--print-after {}` shows the result",
                    stage.name()
                )))
        })
    }
}
