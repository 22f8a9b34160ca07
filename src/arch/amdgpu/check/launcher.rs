//! The two sides of a check, each with the calling convention and the addresses that it is launched with.

use crate::arch::amdgpu::assembly::AssemblyFile;
use crate::arch::amdgpu::dialect::AmdgpuDialect;
use crate::arch::amdgpu::launch::{Convention, Launch, SymbolLayout, run_grid};
use crate::arch::amdgpu::simulator::Simulator;
use crate::select::target::Source;
use crate::verify::check::{LoadedFunction, Reachable};
use crate::verify::execute::{Memory, Program, Registers, Stop};
use crate::verify::interpret::Interpreter;

/// A function in MIR.
pub struct Launcher<'f> {
    pub function: &'f LoadedFunction<'f>,
    reachable: Reachable<'f>,
    pub convention: Convention,
    pub layout: SymbolLayout,
    /// Whether it is the reference for final code, whose frames and group memory may be laid out in another way.
    pub is_for_final_code: bool,
}

/// Selected MIR or final code, ready to run.
pub struct Simulated<'s> {
    pub simulator: Simulator<'s>,
    pub convention: Convention,
    pub assembly: Option<&'s AssemblyFile<'s>>,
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
        Self::with_layout(function, &SymbolLayout::default(), false)
    }

    pub fn for_final_code(function: &'f LoadedFunction<'f>) -> Self {
        Self::with_layout(function, &SymbolLayout::default(), true)
    }

    /// A launcher for another form of this function. Symbols have the same addresses in both.
    pub fn for_other_form(&self, other: &'f LoadedFunction<'f>) -> Self {
        Self::with_layout(other, &self.layout, self.is_for_final_code)
    }

    fn with_layout(function: &'f LoadedFunction<'f>, known: &SymbolLayout, is_for_final_code: bool) -> Self {
        let (source, reachable) = (function.source(), function.reachable());
        let convention = Convention::new(source, function.tables.layout.lanes.into());
        let layout = known.with_symbols(&reachable.symbols, source);
        Self { function, reachable, convention, layout, is_for_final_code }
    }

    pub fn name(&self) -> &'f str {
        &self.function.name
    }

    pub fn source(&self) -> Source<'f, 'f> {
        self.function.source()
    }

    pub fn interpreter(&self) -> Result<Interpreter<'_>, Stop> {
        let dialect =
            |source| AmdgpuDialect::new(source, &self.convention, &self.layout, self.is_for_final_code);
        let mut interpreter = self.function.interpreter(dialect(self.source()))?;
        for (symbol, callee) in &self.reachable.functions {
            if let Some(address) = self.layout.address(symbol) {
                interpreter.add_callee(address, callee.source(), Box::new(dialect(callee.source())));
            }
        }
        Ok(interpreter)
    }

    /// For a function that is selected.
    pub fn simulated(&self) -> Result<Simulated<'f>, Stop> {
        let simulator = Simulator::with_layout(self.source(), &self.function.tables, self.layout.clone())?;
        Ok(Simulated { simulator, convention: self.convention.clone(), assembly: None })
    }

    pub fn run(
        &self,
        interpreter: &Interpreter<'_>,
        launch: &Launch,
        memory: &Memory,
    ) -> Result<Outcome, Stop> {
        run(interpreter, &self.convention, &self.layout, launch, memory)
    }
}

impl Simulated<'_> {
    pub fn run(&self, launch: &Launch, memory: &Memory) -> Result<Outcome, Stop> {
        run(&self.simulator, &self.convention, self.simulator.layout(), launch, memory)
    }

    /// What reports call the code.
    pub fn kind(&self) -> &'static str {
        if self.assembly.is_some() { "the assembly" } else { "the selected code" }
    }

    /// A line for a report, which quotes the assembly. Empty for MIR.
    pub fn quote(&self, number: Option<u32>) -> String {
        let mut lines =
            self.assembly.iter().flat_map(|file| &file.functions).flat_map(|function| &function.lines);
        let line = lines.find(|line| Some(line.number) == number);
        line.map_or(String::new(), |line| format!("\n  line {} of the assembly: {}", line.number, line.text))
    }
}

/// Runs on a copy of `memory`, with the globals added.
fn run(
    program: &dyn Program,
    convention: &Convention,
    layout: &SymbolLayout,
    launch: &Launch,
    memory: &Memory,
) -> Result<Outcome, Stop> {
    let (mut rest, mut memory) = (launch.clone(), memory.with_image(layout.image(launch.has_host_data)));
    convention.write_launch_data(&mut rest, &mut memory);
    let returned = run_grid(program, convention, &mut rest, &mut memory)?;
    Ok(Outcome { returned, memory, fuel_used: launch.fuel - rest.fuel })
}
