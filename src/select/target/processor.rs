//! From the name of a processor, or what a module says of itself, to a target.

use super::Target;
use crate::error::{Error, Result};
use crate::llvm::mir::IrModule;
use crate::registry;
use crate::rules::lang;

fn targets() -> impl Iterator<Item = &'static dyn Target> {
    registry::TARGETS.iter().map(|entry| entry.target)
}

/// The target whose files describe `processor`.
pub fn for_processor(processor: &str) -> Result<&'static dyn Target> {
    registry::for_processor(processor).map(|entry| entry.target).ok_or_else(|| {
        let known = processors();
        let nearest =
            known.iter().min_by_key(|name| strsim::damerau_levenshtein(&processor.to_lowercase(), name));
        Error::invalid(format!("unknown processor `{processor}`")).help(format!(
            "did you mean `{}`? eggsel knows {}",
            nearest.map_or("", String::as_str),
            known.join(", ")
        ))
    })
}

pub fn no_processor() -> Error {
    Error::invalid("the input names no processor")
        .help(format!("pass --cpu with one of {}", processors().join(", ")))
}

/// The processor that `wanted` or else the module names, and its target, if the module is for its architecture.
pub fn choose_processor<'n>(
    wanted: Option<&'n str>,
    module: &IrModule<'n>,
) -> Result<(&'n str, &'static dyn Target)> {
    if let Some(triple) =
        module.triple.filter(|triple| !targets().any(|target| accepts_triple(target, triple)))
    {
        let triples: Vec<_> = targets().map(|target| format!("`{}`", target.default_triple())).collect();
        return Err(Error::invalid(format!("the input is for another architecture, `{triple}`"))
            .help(format!("compile the source again for {}", triples.join(" or "))));
    }
    let processor = wanted.or_else(|| module.processor()).ok_or_else(no_processor)?;
    let target = for_processor(processor)?;
    module
        .triple
        .map_or(Ok(()), |triple| check_triple(target, processor, triple))
        .map(|()| (processor, target))
}

fn accepts_triple(target: &dyn Target, triple: &str) -> bool {
    triple.split('-').next() == target.default_triple().split('-').next()
}

pub fn check_triple(target: &dyn Target, processor: &str, triple: &str) -> Result<()> {
    if accepts_triple(target, triple) {
        return Ok(());
    }
    Err(Error::invalid(format!("the input is for `{triple}`, and {processor} is of another architecture"))
        .help(format!(
            "choose another processor, or compile the source again for `{}`",
            target.default_triple()
        )))
}

pub fn processors() -> Vec<String> {
    targets().flat_map(|target| lang::processors(target.name())).collect()
}
