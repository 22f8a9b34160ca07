//! Translates a large module in batches of functions.
//!
//! For each function that llc prints as MIR, it walks all instructions of the module to number their metadata. That
//! takes quadratic time. So llc's IR passes see the whole module, and its translator a few functions at a time.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::error::Result;
use crate::llvm::mir::{IrFunction, IrModule, Module, declaration, keep_metadata_numbers, symbols};

/// The most that [`printing_work`] may be in a batch: about what it takes to start llc.
const BATCH_WORK: usize = 40_000_000;
/// Batches take two more readings of the IR, so they pay only if there are several.
const MIN_BATCHES: usize = 3;

fn printing_work(functions: usize, bytes: usize) -> usize {
    functions.saturating_mul(bytes)
}

pub fn is_large(module: &IrModule<'_>) -> bool {
    let bytes = || module.functions().map(|(_, function)| function.text().len()).sum();
    let count = module.functions().count();
    count >= MIN_BATCHES && printing_work(count, bytes()) > MIN_BATCHES.pow(2) * BATCH_WORK
}

/// The generic MIR of `ir`, which is as LLVM prints it. `stopped` is llc's output from just before its translator, and
/// `translate` runs only that.
///
/// `None` if llc turns a batch down, as it does where an alias names a function of another. The caller then translates
/// the module whole, and so gets the right message if the fault is in the input.
pub fn translate(
    ir: &str,
    stopped: &str,
    translate: impl Fn(&str) -> Result<String> + Sync,
) -> Option<String> {
    let module = IrModule::parse(ir);
    let functions: Vec<_> = module.functions().collect();
    let outputs: Vec<_> = batches(&functions)
        .into_par_iter()
        .map(|batch| Some((batch, translate(&text_of(batch, &module)).ok()?)))
        .collect::<Option<_>>()?;
    let mut documents = FxHashMap::default();
    for (batch, output) in &outputs {
        let names: FxHashSet<&str> = batch.iter().map(|&(name, _)| name).collect();
        for document in Module::parse(output).ok()?.functions {
            let name = document.fields().function_name().filter(|name| names.contains(name.as_str()));
            documents.extend(name.map(|name| (name, document.text)));
        }
    }

    // llc's order has callees first, and leaves out what nothing calls.
    let (stopped, mut generic) = (Module::parse(stopped).ok()?, String::new());
    for document in &stopped.functions {
        generic.extend([document.leader, documents.get(&document.fields().function_name()?)?]);
    }
    Some(generic + stopped.trailer)
}

type Named<'m> = (&'m str, IrFunction<'m, 'm>);

fn batches<'f, 'm>(mut functions: &'f [Named<'m>]) -> Vec<&'f [Named<'m>]> {
    let mut batches = Vec::new();
    while !functions.is_empty() {
        let mut bytes = 0;
        let fitting = (1..).zip(functions).take_while(|(count, (_, function))| {
            bytes += function.text().len();
            printing_work(*count, bytes) <= BATCH_WORK
        });
        let (batch, rest) = functions.split_at(fitting.count().max(1));
        batches.push(batch);
        functions = rest;
    }
    batches
}

/// The module with the bodies of `batch` alone. A call depends on its callee's attributes and linkage, so the functions
/// that those name keep their whole headers.
fn text_of(batch: &[Named<'_>], module: &IrModule<'_>) -> String {
    let own: FxHashSet<&str> = batch.iter().map(|&(name, _)| name).collect();
    let named: FxHashSet<&str> = batch.iter().flat_map(|(_, function)| symbols(function.text())).collect();
    let (mut text, mut copied) = (String::new(), 0);
    for (_, other) in module.functions().filter(|(name, _)| !own.contains(name)) {
        let start = module.offset_of(other.header);
        text += &module.text[copied..start];
        match named.contains(other.symbol()) {
            true => text.extend([other.header, "\n  unreachable\n}"]),
            false => text += &declaration(other.header),
        }
        copied = start + other.text().len();
    }
    text += &module.text[copied..];
    keep_metadata_numbers(&mut text, module.metadata_count());
    text
}
