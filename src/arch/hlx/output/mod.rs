//! Writes finished functions as assembly, or as an ELF object.

mod assembly;
mod elf;
mod sections;
mod symbols;

use super::isa::Isa;
use super::{Code, Convention, Hlx, compile};
use crate::error::Result;
use crate::llvm::mir::Module;
use crate::llvm::translate::Abi;
use crate::select::target::{Assembly, BackEnd, Source, TablesFor};

use symbols::{Contents, Placed, Symbol, Symbols};

/// Compiles each function that the module defines, and calls `write` with its name in the IR, its symbol, its
/// placement and its code.
fn each_function(
    module: &Module<'_>,
    symbols: &Symbols,
    tables: TablesFor<'_>,
    mut write: impl FnMut(&str, &Symbol, Placed, &Code<'_>) -> Result<()>,
) -> Result<()> {
    for document in &module.functions {
        let (name, fields, body) = document.read()?;
        let Some(symbol @ &Symbol { contents: Contents::Code(placed), .. }) = symbols.by_name.get(&name)
        else {
            continue;
        };
        let mut finish = || {
            let source =
                Source { module: &module.ir, ir: module.ir.function(&name), fields: &fields, body: &body };
            let tables = tables(source)?;
            write(&name, symbol, placed, &compile(source, &Isa::new(&tables))?)
        };
        finish().map_err(|error| error.in_function(&name))?;
    }
    Ok(())
}

impl BackEnd for Hlx {
    fn abi(&self) -> &dyn Abi {
        &Convention
    }

    fn assembly(&self, module: &Module<'_>, tables: TablesFor<'_>) -> Result<Assembly> {
        assembly::assembly(module, tables)
    }

    fn object(&self, module: &Module<'_>, tables: TablesFor<'_>) -> Result<Vec<u8>> {
        elf::object(module, tables)
    }
}
