//! What happens when llc rejects the selected code: an error, or with `--fallback` a search for the functions to blame.

use super::GenericFile;
use crate::error::{Error, Result};
use crate::llvm::llc::LlcFailure;
use crate::{Selection, Selector};

const NOT_YET_TRIED: &str = "not yet tried";

/// Runs `resume`, which is llc, on `selection`. If llc rejects that and the selector falls back, `selection` is
/// replaced by one that leaves the rejected functions to llc.
pub fn resume_or_fall_back(
    generic: &GenericFile,
    selection: &mut Selection,
    file: &str,
    resume: impl Fn(&Selection) -> Result<Vec<u8>, LlcFailure>,
) -> Result<Vec<u8>> {
    let failure = match resume(selection) {
        Ok(product) => return Ok(product),
        Err(failure) => failure,
    };
    let rejection = || {
        let verb = if failure.is_crash { "crashed on" } else { "turned down" };
        Error::unsupported(format!("llc {verb} the selected code of {file}:\n{failure}")).help(
            "if llc fails on the input by itself too, the fault is not eggsel's; `--emit mir` shows what it was given, and `--fallback` leaves such a function to llc",
        )
    };
    if !generic.selector.falls_back {
        return Err(rejection());
    }

    // Start with every function left to llc, and bisect to take back as many as it accepts.
    let selected = selection.stats().functions.iter().filter(|function| function.fallback.is_none());
    let names: Vec<String> = selected.map(|function| function.name.clone()).collect();
    let mut selector = Selector::clone(&generic.selector);
    selector.rejected = names.iter().map(|name| (name.clone(), NOT_YET_TRIED.to_owned())).collect();
    let select = |selector: &Selector| selector.select(&generic.name, &generic.text);
    let mut product = resume(&select(&selector).map_err(|_| rejection())?).map_err(|own| {
        let verb = if own.is_crash { "crashes" } else { "fails" };
        Error::unsupported(format!("llc itself {verb} on {file}, also with its own selector:\n{own}"))
            .help("change what it names in the input")
    })?;
    let mut pending = vec![&names[..]];
    while let Some(group) = pending.pop() {
        let mut trial = selector.clone();
        group.iter().for_each(|name| _ = trial.rejected.remove(name));
        match (resume(&select(&trial)?), group) {
            (Ok(better), _) => (product, selector) = (better, trial),
            (Err(failure), [name]) => {
                let reason =
                    format!("llc rejected the selected code: {}", failure.text.lines().next().unwrap_or(""));
                selector.rejected.insert(name.clone(), reason);
            }
            (Err(_), _) => pending.extend(group.chunks(group.len().div_ceil(2).max(1)).rev()),
        }
    }
    *selection = select(&selector)?;
    Ok(product)
}
