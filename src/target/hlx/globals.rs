//! The variables of a module.

use crate::error::{Error, Result};
use crate::mir::{IrModule, IrVariable, unquote_name};

/// These keep a symbol inside its file.
pub const LOCAL_LINKAGES: [&str; 2] = ["internal", "private"];
const MAX_ALIGN: u64 = 1 << 24;

#[derive(Debug)]
pub struct Global {
    /// As MIR writes it, with the `@`.
    pub operand: String,
    pub symbol: String,
    /// `None` if another file defines it.
    pub bytes: Option<Vec<u8>>,
    pub align: u64,
    pub is_constant: bool,
    pub is_local: bool,
}

/// The module's variables, by name. LLVM's own, such as `llvm.used`, are left out.
pub fn globals(module: &IrModule<'_>) -> Result<Vec<Global>> {
    let mut named: Vec<_> = module.globals().filter(|(name, _)| !name.starts_with("@llvm.")).collect();
    named.sort_unstable();
    let read = |(name, definition): (&str, &str)| {
        global(name, definition, module).ok_or_else(|| {
            Error::unsupported(format!("cannot lay out `{name}`"))
                .help("a global may hold integers only, and no addresses")
        })
    };
    named.into_iter().map(read).collect()
}

fn global(name: &str, definition: &str, module: &IrModule<'_>) -> Option<Global> {
    let variable = IrVariable::parse(definition, module).filter(|variable| !variable.has("thread_local"))?;
    let ty = variable.ty.as_ref()?.with_pointers_of(32);
    let align = variable.stated_align().unwrap_or(ty.align().max(1));
    Some(Global {
        operand: name.to_owned(),
        symbol: unquote_name(&name[1..]),
        bytes: if variable.is_defined_elsewhere() { None } else { Some(variable.bytes(&ty, module)?) },
        align: Some(align).filter(|&align| align.is_power_of_two() && align <= MAX_ALIGN)?,
        is_constant: variable.is_constant,
        is_local: LOCAL_LINKAGES.iter().any(|linkage| variable.has(linkage)),
    })
}
