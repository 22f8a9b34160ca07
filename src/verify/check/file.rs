//! Checks every function of one input file.

use std::collections::BTreeSet;

use super::{Expectation, TrialSettings, Verdict, check, check_final, read_assembly};
use crate::compile::{Driver, GenericFile, Input};
use crate::error::{Error, ErrorKind, Result};
use crate::llvm::mir::Module;

pub struct FileCheck<'d> {
    pub driver: &'d Driver,
    /// Selected MIR or assembly to check in place of eggsel's own.
    pub selected: Option<Input>,
    /// Whether llc takes the code selected from MIR on to assembly, as it does that from IR.
    pub after_llc: bool,
    pub settings: TrialSettings,
}

pub enum Finding {
    /// The name of a function, and its verdict.
    Function(String, Verdict),
    /// Why a function, or the whole file, could not be read or selected.
    Refused(Error),
}

impl FileCheck<'_> {
    /// Whether the code that is run for `input` is llc's assembly, or another compiler's.
    pub fn runs_assembly(&self, input: &Input) -> Result<bool> {
        Ok(match &self.selected {
            Some(selected) => selected.is_assembly(),
            None => self.after_llc || !input.is_mir()? && self.driver.back_end(input).is_none(),
        })
    }

    pub fn findings(&self, input: Input) -> Result<Vec<Finding>> {
        let expectations = Expectation::find(&input.name, input.text().unwrap_or(""));
        let check = |input: &Input| self.check_whole(input, &expectations);
        match check(&input) {
            // One function that cannot be translated must not keep the others from being checked.
            Err(error) if error.kind() == ErrorKind::Unsupported => {
                let alone = input.split(self.driver).ok().filter(|alone| alone.len() > 1).ok_or(error)?;
                Ok(join_findings(alone.iter().map(check).collect()))
            }
            result => result,
        }
    }

    fn check_whole(&self, input: &Input, expectations: &[Expectation]) -> Result<Vec<Finding>> {
        let (driver, runs_assembly) = (self.driver, self.runs_assembly(input)?);
        let foreign = self.selected.as_ref().filter(|_| runs_assembly);
        let foreign = foreign.map(|assembly| read_assembly(&assembly.name, assembly.text()?)).transpose()?;
        let cpu = foreign.as_ref().and_then(|code| code.processor());
        let file = driver.translate_for(input, cpu)?;
        let plain = runs_assembly.then(|| driver.translate_plainly(input, cpu)).transpose()?.flatten();
        let plain = plain.as_deref().map(Module::parse).transpose()?;
        let GenericFile { name, selector, .. } = &file;
        let check_text = |text: &str| {
            let verdicts = match (&foreign, &self.selected) {
                (Some(code), _) => {
                    check_final(selector, text, plain.as_ref(), &**code, expectations, self.settings)
                }
                (_, Some(selected)) => check(selector, text, selected.text()?, expectations, self.settings),
                _ if runs_assembly => {
                    let assembly = driver.finish(&selector.select(name, text)?)?;
                    let code = read_assembly("llc's assembly", &assembly)?;
                    check_final(selector, text, plain.as_ref(), &*code, expectations, self.settings)
                }
                _ => check(selector, text, selector.select(name, text)?.mir(), expectations, self.settings),
            };
            let verdicts = verdicts.map_err(|error| error.in_file(name, text))?;
            Ok(verdicts.into_iter().map(|(name, verdict)| Finding::Function(name, verdict)).collect())
        };
        Ok(join_findings(file.in_parts(|text| check_text(text).map_err(|error| file.trace(error)))?))
    }
}

/// A mistake outside the functions comes up in every part of a file, and is reported once.
fn join_findings(parts: Vec<Result<Vec<Finding>>>) -> Vec<Finding> {
    let mut reported = BTreeSet::new();
    let of_part = |part: Result<Vec<Finding>>| match part {
        Ok(findings) => findings,
        Err(error) if error.kind() == ErrorKind::Invalid && !reported.insert(error.to_string()) => Vec::new(),
        Err(error) => vec![Finding::Refused(error)],
    };
    parts.into_iter().flat_map(of_part).collect()
}
