//! The wave simulator for AMDGPU.
//!
//! A function is decoded once. Each line is matched against the `mir` clauses of the instructions,
//! and the meanings of its results become a formula over registers.

mod blocks;
mod encodings;
mod evaluate;
mod formula;
#[cfg(test)]
mod known_answers;
mod moves;
mod names;
mod registers;
mod syntax;
#[cfg(test)]
mod tests;
mod wave;

use std::cell::RefCell;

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
    code: blocks::DecodedFunction,
    semantics: Semantics<'t>,
    modes: Modes,
    tables: &'t Tables,
    /// If set, runs record here every float that they compute.
    pub float_results: RefCell<Option<FloatResults>>,
}

impl<'t> Simulator<'t> {
    #[cfg(test)]
    pub fn new(source: Source<'_, '_>, tables: &'t Tables) -> Result<Self, Stop> {
        Self::with_layout(source, tables, SymbolLayout::new(source))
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
}

impl Program for Simulator<'_> {
    fn start(&self, start: WaveStart) -> Box<dyn Wave + '_> {
        Box::new(wave::SimulatedWave::new(self, start))
    }
}
