//! The variables of a module.

use crate::error::{Error, Result};
use crate::llvm::mir::{IrModule, IrVariable};
use crate::machine::text::split_outside;

pub const MAX_ALIGN: u64 = 1 << 24;

#[derive(Debug)]
pub struct Global {
    /// As MIR writes it, with the `@`.
    pub operand: String,
    /// `None` if another file defines it.
    pub bytes: Option<Vec<u8>>,
    pub align: u64,
    pub is_constant: bool,
}

/// The module's variables, by name. Aliases are left out, and so are LLVM's own, such as `llvm.used`.
pub fn globals(module: &IrModule<'_>) -> Result<Vec<Global>> {
    let is_wanted = |name: &str| !name.starts_with("@llvm.") && is_variable(name, module);
    let mut named: Vec<_> = module.globals().filter(|(name, _)| is_wanted(name)).collect();
    named.sort_unstable();
    named.into_iter().map(|(name, definition)| global(name, definition, module)).collect()
}

/// Whether `name` is a global with memory of its own. An alias shares that of another.
pub fn is_variable(name: &str, module: &IrModule<'_>) -> bool {
    let is_alias = |definition| split_outside(definition, b' ').any(|word| word == "alias");
    name.starts_with('@') && !module.global(name).is_some_and(is_alias)
}

pub fn global(name: &str, definition: &str, module: &IrModule<'_>) -> Result<Global> {
    let lay_out = || {
        let variable =
            IrVariable::parse(definition, module).filter(|variable| !variable.has("thread_local"))?;
        let (operand, is_constant) = (name.to_owned(), variable.is_constant);
        if variable.is_defined_elsewhere() {
            return Some(Global { operand, bytes: None, align: 1, is_constant });
        }
        let ty = variable.ty.as_ref()?.with_pointers_of(32);
        let align = variable.stated_align().unwrap_or(ty.align().max(1));
        Some(Global {
            operand,
            is_constant,
            bytes: Some(variable.bytes(&ty, module)?),
            align: Some(align).filter(|&align| align.is_power_of_two() && align <= MAX_ALIGN)?,
        })
    };
    lay_out().ok_or_else(|| {
        Error::unsupported(format!("cannot lay out `{name}`"))
            .help("a global may hold numbers only, and no addresses")
    })
}
