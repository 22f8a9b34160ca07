//! One machine function, generic or selected, with all that running it needs.

use std::sync::Arc;

use crate::Selector;
use crate::arch::amdgpu::launch::Convention;
use crate::arch::amdgpu::simulator::Simulator;
use crate::error::Result;
use crate::llvm::mir::{Document, Fields, IrModule, Module};
use crate::machine::Body;
use crate::rules::lang::{Modes, Tables};
use crate::select::target::Source;
use crate::verify::execute::{self, Launch, Layout, Memory, Program, Registers, Stop};
use crate::verify::interpret::Interpreter;

pub struct Function<'a> {
    pub name: String,
    pub convention: Convention,
    module: &'a IrModule<'a>,
    fields: Fields<'a>,
    body: Body<'a>,
    layout: Layout,
    pub tables: Arc<Tables>,
    modes: Modes,
}

/// What a launch left behind.
pub struct Outcome {
    /// By wave.
    pub returned: Vec<Registers>,
    pub memory: Memory,
    pub fuel_used: u64,
}

impl<'a> Function<'a> {
    pub fn parse(module: &'a Module<'a>, document: &'a Document<'a>, selector: &Selector) -> Result<Self> {
        let (module, (name, fields, mut body)) = (&module.ir, document.read()?);
        let ir = module.function(&name);
        let (tables, modes) = selector.tables_for(Source { module, ir, fields: &fields, body: &body })?;
        // What cannot be raised stays as it is, for the interpreter to name.
        if fields.boolean("selected") != Some(true)
            && body.register_types.iter().any(Option::is_some)
            && let Ok(Some(listing)) = crate::select::target::for_processor(&tables.processor)?
                .raise(Source { module, ir, fields: &fields, body: &body }, &tables)
        {
            body = document.raised.get_or_init(|| listing).body()?;
        }
        let source = Source { module, ir, fields: &fields, body: &body };
        let (convention, layout) = (Convention::new(source, tables.layout.lanes.into()), Layout::new(source));
        Ok(Self { name, convention, module, fields, body, layout, tables, modes })
    }

    /// Gives the symbols the addresses that they have in `input`, which is another form of this function.
    pub fn placed_like(mut self, input: &Function<'_>) -> Self {
        self.layout = input.layout.with_function(self.source());
        self
    }

    pub fn source(&self) -> Source<'_, 'a> {
        Source {
            module: self.module,
            ir: self.module.function(&self.name),
            fields: &self.fields,
            body: &self.body,
        }
    }

    pub fn is_selected(&self) -> bool {
        self.fields.boolean("selected") == Some(true)
    }

    pub fn interpreter(&self) -> Result<Interpreter<'_>, Stop> {
        Interpreter::new(self.source(), &self.tables, self.modes)
    }

    pub fn simulator(&self) -> Result<Simulator<'_>, Stop> {
        Simulator::with_layout(self.source(), &self.tables, self.layout.clone())
    }

    /// Runs `program`, which is this function's, on a copy of `memory` with the globals added.
    pub fn run(&self, program: &dyn Program, launch: &Launch, memory: &Memory) -> Result<Outcome, Stop> {
        let (mut rest, mut memory) = (launch.clone(), memory.clone());
        self.layout.initialize(&mut memory);
        self.convention.describe(&mut rest, &mut memory);
        let returned = execute::run(program, &self.convention, &mut rest, &mut memory)?;
        Ok(Outcome { returned, memory, fuel_used: launch.fuel - rest.fuel })
    }
}
