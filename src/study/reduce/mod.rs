//! The work of `eggsel reduce`: shrinks a function that is miscompiled, or whose code is longer than LLVM's.

mod loss;
mod mismatch;

use std::ffi::OsString;

use crate::compile::{Driver, GenericFile, Input};
use crate::error::Result;
use crate::verify::check::{Expectation, TrialSettings};

pub use loss::probe;

/// Each goal is a method. It takes a file of one function, and returns `None` if that does not meet the goal.
pub struct Reducer<'r> {
    pub driver: &'r Driver,
    pub expectations: &'r [Expectation],
    pub settings: TrialSettings,
    /// Whether llc takes the code selected from MIR on to assembly, as it does that from IR.
    pub after_llc: bool,
    /// The arguments that make this program call [`probe`], once a processor and a file are added to them.
    pub probe_arguments: Vec<OsString>,
}

pub struct Reduced {
    pub text: String,
    pub instructions: usize,
    /// What is still wrong with it, for the user.
    pub finding: String,
}

impl Reducer<'_> {
    /// The generic MIR of `input` and its processor, or the error that selecting it gives.
    fn selectable(&self, input: &Input) -> Result<(GenericFile, String)> {
        let generic = self.driver.translate(input)?;
        let cpu = generic.selector.select(&generic.name, &generic.text)?.stats().cpu.clone();
        Ok((generic, cpu))
    }
}
