//! `; expect:` lines: arguments, and the result that they must give.

use super::{LoadedFunction, Verdict};
use crate::error::Error;
use crate::llvm::mir::IrModule;

#[derive(Clone, Debug)]
pub struct Expectation {
    /// The function that is defined next after the line, or else the one before it.
    function: Option<String>,
    file: String,
    line: u32,
    text: String,
}

impl Expectation {
    /// Finds them in the `text` of an IR or MIR file. Outside MIR's embedded IR, a comment starts with `#`.
    pub fn find(file: &str, text: &str) -> Vec<Self> {
        let (mut found, mut owned, mut last) = (Vec::<Self>::new(), 0, None);
        for (line, number) in text.lines().map(str::trim).zip(1..) {
            if let Some(text) =
                line.strip_prefix([';', '#']).and_then(|rest| rest.trim_start().strip_prefix("expect:"))
            {
                found.push(Self {
                    function: last.clone(),
                    file: file.to_owned(),
                    line: number,
                    text: text.trim().to_owned(),
                });
            } else if line.starts_with("define ") {
                last = IrModule::parse(line).functions().next().map(|(name, _)| name.to_owned());
                found[owned..].iter_mut().for_each(|expectation| expectation.function.clone_from(&last));
                owned = found.len();
            }
        }
        found
    }

    pub fn is_about(&self, function: &str) -> bool {
        self.function.as_deref().is_none_or(|own| own == function)
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The text before the `->`.
    pub fn arguments(&self) -> Option<&str> {
        Some(self.text.split_once("->")?.0)
    }

    /// The same arguments, with the result that `function` gives for them, if LLVM fixes that.
    pub fn restated(&self, function: &LoadedFunction<'_>) -> Option<Self> {
        let given = self.arguments()?;
        let result = function.harness().result_for(function, self)?;
        Some(Self { text: format!("{given}-> {}", result), ..self.clone() })
    }

    /// Gives `error` the file and the number of this line.
    pub fn locate(&self, error: Error) -> Error {
        error.at_line(self.line).in_file(&self.file, "")
    }

    pub fn mismatch(&self, detail: &str) -> Verdict {
        Verdict::Mismatch(format!("  {}:{}: expect: {}\n  {detail}", self.file, self.line, self.text))
    }
}
