//! Writes finished functions as assembly, or as an ELF object.

mod assembly;
mod elf;

use super::globals::LOCAL_LINKAGES;
use super::isa::Isa;
use super::{Code, Convention, Hlx, compile};
use crate::error::Result;
use crate::mir::Module;
use crate::target::{Assembly, BackEnd, Source, TablesFor};
use crate::translate::Abi;

const CODE_ALIGN: u64 = 16;

/// Calls `write` with the name of each function, whether that is local, and its code.
fn each_function(
    module: &Module<'_>,
    tables: TablesFor<'_>,
    mut write: impl FnMut(&str, bool, &Code<'_>) -> Result<()>,
) -> Result<()> {
    for document in &module.functions {
        let (name, fields, body) = document.read()?;
        let mut finish = || {
            let source =
                Source { module: &module.ir, ir: module.ir.function(&name), fields: &fields, body: &body };
            let tables = tables(source)?;
            write(
                &name,
                source.ir.is_some_and(|ir| LOCAL_LINKAGES.iter().any(|linkage| ir.has_keyword(linkage))),
                &compile(source, &Isa::new(&tables))?,
            )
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
