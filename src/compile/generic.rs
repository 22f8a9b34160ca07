//! Generic MIR from eggsel's own translator, and the way back to the lines of its IR.

use crate::compile::input::Input;
use crate::compile::hand_off::PRINT_MODULE;
use crate::llvm::llc::Llc;
use crate::error::{Error, Result};
use crate::llvm::translate::{self, Translation};
use crate::select::target::BackEnd;

/// The IR that eggsel's own translator made generic MIR from.
pub struct Origin {
    name: String,
    text: String,
    translation: Translation,
}

/// What errors call the generic MIR of the file `name`.
pub fn generic_name(name: &str) -> String {
    format!("{name} (as generic MIR)")
}

impl Origin {
    /// The name and the text of the generic MIR, and its origin. Only bitcode needs `llc`.
    pub fn translate(
        input: &Input,
        back_end: &dyn BackEnd,
        llc: impl FnOnce() -> Result<Llc>,
    ) -> Result<(String, String, Option<Self>)> {
        let text = if input.is_bitcode() {
            let unreadable =
                |complaint| Error::invalid(format!("llc cannot read {}:\n{complaint}", input.name));
            let printed = llc()?.run(&[PRINT_MODULE], &input.bytes).map_err(unreadable)?;
            String::from_utf8_lossy(&printed)
                .lines()
                .take_while(|&line| line != "...")
                .filter_map(|line| line.strip_prefix("  "))
                .flat_map(|line| [line, "\n"])
                .collect()
        } else {
            input.text()?.to_owned()
        };
        let mut translation =
            translate::translate(&text, back_end.abi()).map_err(|error| error.in_file(&input.name, &text))?;
        let mir = std::mem::take(&mut translation.mir);
        Ok((generic_name(&input.name), mir, Some(Self { name: input.name.clone(), text, translation })))
    }

    /// `error`, with the lines of the IR in place of those of the MIR.
    pub fn trace(&self, error: Error) -> Error {
        error.traced_back(&generic_name(&self.name), &self.name, &self.text, |line| {
            self.translation.origin(line)
        })
    }
}
