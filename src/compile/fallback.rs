//! What `--fallback` does when eggsel does not know the processor, and when llc rejects the selected code.

use super::hand_off::{as_strs, ir_text};
use super::{Driver, GenericFile, Input, Product};
use crate::error::{Error, Result};
use crate::llvm::llc::LlcFailure;
use crate::llvm::mir::IrModule;
use crate::select::target::TargetId;
use crate::{Selection, Selector, registry};

const NOT_YET_TRIED: &str = "not yet tried";

/// A line for each function that llc selected.
pub fn fallback_notes(selection: &Selection) -> impl Iterator<Item = String> {
    selection
        .fallbacks()
        .map(|(name, reason)| format!("note: `{name}` fell back to llc's SelectionDAG: {reason}"))
}

impl Driver {
    /// llc's own code for all of `input`, if that is IR for a processor which llc knows and eggsel does not.
    pub(super) fn left_to_llc(
        &self,
        input: &Input,
        product: Product,
    ) -> Result<Option<(Vec<u8>, Selection)>> {
        let is_known = |cpu: &str| registry::for_processor(cpu).is_some();
        if input.is_assembly() || input.is_mir()? || self.cpu_for(input).is_some_and(is_known) {
            return Ok(None);
        }
        let (llc, text) = (self.llc()?, ir_text(input, self.llc()?)?);
        let module = IrModule::parse(&text);
        let Some(cpu) = self.cpu_for(input).or_else(|| module.processor()).filter(|cpu| !is_known(cpu))
        else {
            return Ok(None);
        };
        let id = TargetId::parse(cpu);
        let mut triples = registry::TARGETS
            .iter()
            .filter(|entry| entry.llc.is_some())
            .map(|entry| entry.target.default_triple());
        let Some(triple) = triples.find(|triple| llc.knows_processor(triple, id.processor)) else {
            return Ok(None);
        };
        let machine =
            [format!("-mtriple={}", module.triple.unwrap_or(triple)), format!("-mcpu={}", id.processor)];
        let machine: Vec<String> =
            machine.into_iter().chain(id.llc_options()).chain(self.llc_options(product)).collect();
        let bytes = llc.run(&as_strs(&machine), &input.bytes).map_err(|failure| {
            Error::unsupported(format!("llc itself fails on {}, for {cpu}:\n{failure}", input.name))
                .help("change what it names in the input")
        })?;
        let (names, reason) =
            (module.functions().map(|(name, _)| name), format!("eggsel does not know {}", id.processor));
        Ok(Some((bytes, self.selector_for(None).leaving(id.processor, names, &reason))))
    }
}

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
