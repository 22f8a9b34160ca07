//! The signatures that LLVM 22's IR translator gets wrong: it drops elements of a vector of bfloat.

use rustc_hash::FxHashSet;

use crate::error::{Error, Result};
use crate::llvm::mir::IrModule;
use crate::machine::text::{find_outside, split_outside};
use crate::select::target::Source;

/// Looks at the function's own signature, and at those of its calls.
pub fn refuse_bfloat_vectors(source: Source<'_, '_>) -> Result<()> {
    let Some(ir) = source.ir.filter(|_| source.module.has_bfloat_vectors) else { return Ok(()) };
    let mut types = vec![ir.prefix()];
    types.extend(ir.parameters().map(type_of));
    for call in ir.body_lines().filter_map(|line| Some(line.split_once("call ")?.1)) {
        // The arguments are in the first brackets that follow a name or the constraints of inline assembly.
        let Some(callee) =
            split_outside(call, b' ').find(|word| word.starts_with(['@', '%', '"']) && word.contains('('))
        else {
            continue;
        };
        if !callee.starts_with("@llvm.") {
            let arguments =
                &callee[find_outside(callee, |_, byte| byte == b'(').map_or(0, |open| open + 1)..];
            types.extend(call.split(callee).next());
            types.extend(split_outside(arguments, b',').map(type_of));
        }
    }
    let mut seen = FxHashSet::default();
    if types.into_iter().any(|ty| has_bfloat_vector(ty, source.module, &mut seen)) {
        return Err(Error::unsupported(
            "cannot select a function that takes, passes or returns a vector of bfloat",
        )
        .help("LLVM 22's IR translator drops elements of those; pass a vector of i16 and bitcast it"));
    }
    Ok(())
}

/// The type at the front of a parameter or an argument. Its attributes, such as `byval(TYPE)`, speak of memory.
fn type_of(parameter: &str) -> &str {
    let is_vector = parameter.starts_with('<');
    let end = find_outside(parameter, |_, byte| byte == if is_vector { b'>' } else { b' ' });
    &parameter[..end.map_or(parameter.len(), |end| end + 1)]
}

fn has_bfloat_vector<'a>(ty: &'a str, module: &IrModule<'a>, seen: &mut FxHashSet<&'a str>) -> bool {
    let mut pending = vec![ty];
    while let Some(ty) = pending.pop() {
        if ty.contains(" x bfloat>") {
            return true;
        }
        let names = ty.match_indices('%').map(|(at, _)| {
            let rest = &ty[at..];
            &rest[..find_outside(rest, |_, byte| b" ,]})>".contains(&byte)).unwrap_or(rest.len())]
        });
        pending.extend(names.filter(|&name| seen.insert(name)).filter_map(|name| module.named_type(name)));
    }
    false
}
