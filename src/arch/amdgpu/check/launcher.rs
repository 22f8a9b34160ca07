//! A function together with the calling convention and the addresses that it is launched with.

use crate::arch::amdgpu::dialect::AmdgpuDialect;
use crate::arch::amdgpu::launch::{Convention, Launch, SymbolLayout, run_grid};
use crate::arch::amdgpu::simulator::Simulator;
use crate::select::target::Source;
use crate::verify::check::LoadedFunction;
use crate::verify::execute::{Memory, Program, Registers, Stop};
use crate::verify::interpret::Interpreter;

pub struct Launcher<'f> {
    function: &'f LoadedFunction<'f>,
    pub convention: Convention,
    layout: SymbolLayout,
}

/// What a launch left behind.
pub struct Outcome {
    /// The registers that each wave returned.
    pub returned: Vec<Registers>,
    pub memory: Memory,
    pub fuel_used: u64,
}

impl<'f> Launcher<'f> {
    pub fn new(function: &'f LoadedFunction<'f>) -> Self {
        Self::with_layout(function, SymbolLayout::new(function.source()))
    }

    /// A launcher for the `selected` form of this function. Symbols have the same addresses in both.
    pub fn for_selected(&self, selected: &'f LoadedFunction<'f>) -> Self {
        Self::with_layout(selected, self.layout.with_function(selected.source()))
    }

    fn with_layout(function: &'f LoadedFunction<'f>, layout: SymbolLayout) -> Self {
        let convention = Convention::new(function.source(), function.tables.layout.lanes.into());
        Self { function, convention, layout }
    }

    pub fn name(&self) -> &'f str {
        &self.function.name
    }

    pub fn source(&self) -> Source<'f, 'f> {
        self.function.source()
    }

    pub fn interpreter(&self) -> Result<Interpreter<'_>, Stop> {
        self.function.interpreter(AmdgpuDialect::new(self.source(), &self.convention, &self.layout))
    }

    pub fn simulator(&self) -> Result<Simulator<'f>, Stop> {
        Simulator::with_layout(self.source(), &self.function.tables, self.layout.clone())
    }

    /// Runs this function's interpreter or simulator, on a copy of `memory` with the globals added.
    pub fn run(&self, program: &dyn Program, launch: &Launch, memory: &Memory) -> Result<Outcome, Stop> {
        let (mut rest, mut memory) = (launch.clone(), memory.clone());
        self.layout.initialize(&mut memory);
        self.convention.write_launch_data(&mut rest, &mut memory);
        let returned = run_grid(program, &self.convention, &mut rest, &mut memory)?;
        Ok(Outcome { returned, memory, fuel_used: launch.fuel - rest.fuel })
    }
}
