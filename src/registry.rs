//! The list of targets. Every other folder reaches the code in `arch` through this file.

use crate::arch::{amdgpu, hlx};
use crate::compile::LlcBackEnd;
use crate::rules::lang::{self, Tables};
use crate::select::target::{Target, TargetId};
use crate::verify::check::Harness;
use crate::verify::semantics::TargetOperators;

/// What one target gives each part of eggsel.
pub struct Registration {
    /// For selection.
    pub target: &'static dyn Target,
    /// For the hand-off. `None` if the target has a back end of its own.
    pub llc: Option<LlcBackEnd>,
    /// For the prover, the interpreter and the simulator.
    pub operators: TargetOperators,
    /// For `check`, `run` and `reduce`.
    pub harness: &'static dyn Harness,
}

pub static TARGETS: [Registration; 2] = [
    Registration {
        target: &amdgpu::Amdgpu,
        llc: Some(amdgpu::LLC_BACK_END),
        operators: amdgpu::OPERATORS,
        harness: &amdgpu::Amdgpu,
    },
    Registration { target: &hlx::Hlx, llc: None, operators: TargetOperators::NONE, harness: &hlx::Hlx },
];

/// The target whose files describe `processor`, which may be a target id.
pub fn for_processor(processor: &str) -> Option<&'static Registration> {
    let name = TargetId::parse(processor).processor;
    TARGETS.iter().find(|entry| lang::first_alike(entry.target.name(), name).is_some())
}

pub fn llc_back_ends() -> impl Iterator<Item = &'static LlcBackEnd> {
    TARGETS.iter().filter_map(|entry| entry.llc.as_ref())
}

/// The target that `tables` were loaded for.
pub fn for_tables(tables: &Tables) -> &'static Registration {
    let entry = TARGETS.iter().find(|entry| entry.target.name() == tables.target);
    entry.expect("tables are loaded only for a listed target")
}
