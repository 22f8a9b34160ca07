//! The place in the user's source that a statement of the IR came from, by its debug information.

use crate::llvm::mir::IrModule;

/// Returns `file:line:column`, if `statement` has a debug location.
pub fn source_place(statement: &str, module: &IrModule<'_>) -> Option<String> {
    fn after<'t>(text: &'t str, key: &str) -> Option<&'t str> {
        text.split_once(key)?.1.split([',', ')', ' ']).next()
    }
    let location = module.entity(after(statement, "!dbg ")?)?;
    let file = module.entity(after(module.entity(after(location, "scope: ")?)?, "file: ")?)?;
    let (name, _) = file.split_once("filename: \"")?.1.split_once('"')?;
    let line = after(location, "line: ").filter(|&line| line != "0")?;
    Some(format!("{name}:{line}:{}", after(location, "column: ").unwrap_or("1")))
}
