//! One machine function, generic or selected, with the tables and the modes that it runs under.

use std::sync::Arc;

use super::Harness;
use crate::error::Result;
use crate::llvm::mir::{Document, Fields, IrModule, Module};
use crate::machine::Body;
use crate::rules::lang::{Modes, Tables};
use crate::select::target::Source;
use crate::verify::execute::Stop;
use crate::verify::interpret::{Dialect, Interpreter};
use crate::{Selector, registry};

pub struct LoadedFunction<'a> {
    pub name: String,
    module: &'a IrModule<'a>,
    fields: Fields<'a>,
    body: Body<'a>,
    pub tables: Arc<Tables>,
    modes: Modes,
}

impl<'a> LoadedFunction<'a> {
    pub fn parse(module: &'a Module<'a>, document: &'a Document<'a>, selector: &Selector) -> Result<Self> {
        let (module, (name, fields, mut body)) = (&module.ir, document.read()?);
        let ir = module.function(&name);
        let (tables, modes) = selector.tables_for(Source { module, ir, fields: &fields, body: &body })?;
        // If raising fails the body is kept, and the interpreter reports the instruction that it does not know.
        if fields.boolean("selected") != Some(true)
            && body.register_types.iter().any(Option::is_some)
            && let Ok(Some(listing)) = registry::for_tables(&tables)
                .target
                .raise(Source { module, ir, fields: &fields, body: &body }, &tables)
        {
            body = document.raised.get_or_init(|| listing).body()?;
        }
        Ok(Self { name, module, fields, body, tables, modes })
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

    pub fn harness(&self) -> &'static dyn Harness {
        registry::for_tables(&self.tables).harness
    }

    pub fn interpreter<'f>(&'f self, dialect: impl Dialect + 'f) -> Result<Interpreter<'f>, Stop> {
        Interpreter::new(self.source(), &self.tables, self.modes, Box::new(dialect))
    }
}
