//! Checks every function of one input file.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::{Expectation, TrialSettings, Verdict, check};
use crate::compile::{Driver, GenericFile, Input};
use crate::error::{Error, ErrorKind, Result};

pub struct FileCheck<'d> {
    pub driver: &'d Driver,
    /// A file of selected MIR to check in place of eggsel's own.
    pub selected: Option<PathBuf>,
    /// Whether llc optimizes the selected code before it is checked.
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
    pub fn findings(&self, input: Input) -> Result<Vec<Finding>> {
        let expectations = Expectation::find(&input.name, input.text().unwrap_or(""));
        let check = |input: &Input| self.check_generic(&self.driver.translate(input)?, &expectations);
        match check(&input) {
            // One function that cannot be translated must not keep the others from being checked.
            Err(error) if error.kind() == ErrorKind::Unsupported => {
                let alone = input.split(self.driver).ok().filter(|alone| alone.len() > 1).ok_or(error)?;
                Ok(join_findings(alone.iter().map(check).collect()))
            }
            result => result,
        }
    }

    fn check_generic(&self, file: &GenericFile, expectations: &[Expectation]) -> Result<Vec<Finding>> {
        let check_text = |text: &str| {
            let selected = match &self.selected {
                Some(path) => Input::read(path)?.text()?.to_owned(),
                None if self.after_llc => self.driver.optimize(&file.selector.select(&file.name, text)?)?,
                None => file.selector.select(&file.name, text)?.mir().to_owned(),
            };
            let verdicts = check(&file.selector, text, &selected, expectations, self.settings)
                .map_err(|error| error.in_file(&file.name, text))?;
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
