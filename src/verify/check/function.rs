//! One machine function, generic or selected, with the tables and the modes that it runs under.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use super::Harness;
use crate::error::Result;
use crate::llvm::mir::{Document, Fields, Module, tokens};
use crate::machine::Body;
use crate::machine::text::unquote_name;
use crate::rules::lang::{Modes, Tables};
use crate::select::target::Source;
use crate::verify::execute::Stop;
use crate::verify::interpret::{Dialect, Interpreter};
use crate::{Selector, registry};

pub struct LoadedFunction<'a> {
    pub name: String,
    module: &'a Module<'a>,
    selector: &'a Selector,
    fields: Fields<'a>,
    body: Body<'a>,
    pub tables: Arc<Tables>,
    pub modes: Modes,
}

/// What a function names, and what that names in turn.
#[derive(Default)]
pub struct Reachable<'a> {
    /// Such as `@table`.
    pub symbols: Vec<&'a str>,
    /// Those of them that are functions with MIR.
    pub functions: Vec<(&'a str, LoadedFunction<'a>)>,
}

fn symbols_in(text: &str) -> impl Iterator<Item = &str> {
    tokens(text).map(|token| token.text).filter(|token| token.starts_with('@'))
}

impl<'a> LoadedFunction<'a> {
    pub fn parse(file: &'a Module<'a>, document: &'a Document<'a>, selector: &'a Selector) -> Result<Self> {
        let (module, (name, fields, mut body)) = (&file.ir, document.read()?);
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
        Ok(Self { name, module: file, selector, fields, body, tables, modes })
    }

    pub fn source(&self) -> Source<'_, 'a> {
        Source {
            module: &self.module.ir,
            ir: self.module.ir.function(&self.name),
            fields: &self.fields,
            body: &self.body,
        }
    }

    pub fn reachable(&self) -> Reachable<'a> {
        let (mut found, mut seen) = (Reachable::default(), BTreeSet::new());
        let mut pending: VecDeque<&'a str> = self.named_symbols().collect();
        while let Some(symbol) = pending.pop_front() {
            if !seen.insert(symbol) {
                continue;
            }
            found.symbols.push(symbol);
            if let Some(definition) = self.module.ir.global(symbol) {
                pending.extend(symbols_in(definition));
                continue;
            }
            let name = Some(unquote_name(&symbol[1..]));
            let document =
                self.module.functions.iter().find(|document| document.fields().function_name() == name);
            if let Some(Ok(function)) =
                document.map(|document| Self::parse(self.module, document, self.selector))
            {
                pending.extend(function.named_symbols());
                found.functions.push((symbol, function));
            }
        }
        found
    }

    fn named_symbols(&self) -> impl Iterator<Item = &'a str> {
        self.body
            .instrs()
            .flat_map(|instr| instr.uses())
            .filter_map(|operand| operand.symbol().ok())
            .flat_map(symbols_in)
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
