//! The wave simulator for AMDGPU.
//!
//! Selected MIR (`blocks`) and final assembly (`assembled`) are decoded once, into the same steps. Each line is matched
//! against the `mir` clauses of the instructions, and the meanings of its results become a formula over registers.

mod access;
mod across;
mod assembled;
mod blocks;
mod calls;
mod counters;
mod direct;
mod encodings;
mod evaluate;
mod formula;
#[cfg(test)]
mod known_answers;
mod moves;
mod names;
mod registers;
mod steps;
mod syntax;
#[cfg(test)]
mod tests;
mod wave;

use std::cell::RefCell;

pub use assembled::Entry;

use crate::arch::amdgpu::launch::SymbolLayout;
use crate::error::Error;
use crate::rules::lang::{Modes, Tables};
use crate::select::target::{self, Source};
use crate::verify::execute::{Program, Stop, Wave, WaveStart};
use crate::verify::interpret::FloatResults;
use crate::verify::semantics::Semantics;

/// The variant of the target's files that adds the instructions that only LLVM selects.
const VARIANT: &str = "simulation";

/// A selected function, decoded.
pub struct Simulator<'t> {
    code: steps::Code,
    semantics: Semantics<'t>,
    modes: Modes,
    tables: &'t Tables,
    /// If set, runs record here every float that they compute.
    pub float_results: RefCell<Option<FloatResults>>,
}

impl<'t> Simulator<'t> {
    #[cfg(test)]
    pub fn new(source: Source<'_, '_>, tables: &'t Tables) -> Result<Self, Stop> {
        Self::with_layout(source, tables, SymbolLayout::default())
    }

    /// `tables` are those that the selector has for this function.
    pub fn with_layout(
        source: Source<'_, '_>,
        tables: &'t Tables,
        layout: SymbolLayout,
    ) -> Result<Self, Stop> {
        let unsupported = |error: Error| Stop::unsupported(error.to_string());
        let target = target::for_processor(&tables.processor).map_err(unsupported)?;
        let modes = target.lowering(source, tables).map_err(unsupported)?.modes();
        let built_in = tables.built_in_with(VARIANT).map_err(unsupported)?;
        let semantics = Semantics::new(tables);
        let code = blocks::decode(source, layout, &built_in, tables, &semantics)?;
        Ok(Self { code, semantics, modes, tables, float_results: RefCell::default() })
    }

    /// Decodes the function at `entry` and all that it reaches. Their symbols are added to `layout`.
    pub fn of_assembly(
        entry: &Entry<'_, '_>,
        tables: &'t Tables,
        modes: Modes,
        layout: SymbolLayout,
    ) -> Result<Self, Stop> {
        let built_in = tables.built_in_with(VARIANT).map_err(|error| Stop::unsupported(error.to_string()))?;
        let semantics = Semantics::new(tables);
        let code = assembled::decode(entry, layout, [&built_in, tables], &semantics)?;
        Ok(Self { code, semantics, modes, tables, float_results: RefCell::default() })
    }

    pub fn layout(&self) -> &SymbolLayout {
        &self.code.names.layout
    }
}

impl Program for Simulator<'_> {
    fn start(&self, start: WaveStart) -> Box<dyn Wave + '_> {
        Box::new(wave::SimulatedWave::new(self, start))
    }
}
