//! The signatures that LLVM 22's IR translator gets wrong: it drops elements of a vector of bfloat.

use crate::error::{Error, Result};
use crate::select::target::Source;

/// Looks at the function's own signature, and at those of its calls.
pub fn refuse_bfloat_vectors(Source { module, ir, .. }: Source<'_, '_>) -> Result<()> {
    if module.uses_bfloat()
        && !module.had_stand_in()
        && ir.is_some_and(|ir| module.has_vector_of("bfloat", ir.passed_types()))
    {
        return Err(Error::unsupported(
            "cannot select a function that takes, passes or returns a vector of bfloat",
        )
        .help("LLVM 22's IR translator drops elements of those; give the IR itself to `eggsel compile`"));
    }
    Ok(())
}
