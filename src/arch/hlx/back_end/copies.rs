//! Takes scalar copies off the critical path, once the registers are known.

use rustc_hash::FxHashMap;

use super::bundle::Bundle;
use crate::arch::hlx::isa::{File, Instr, Kind, Role};

/// How far back the instruction that feeds a copy is looked for.
const MAX_DISTANCE: usize = 16;

/// The destination and the source.
fn as_copy(bundle: &Bundle<'_>) -> Option<[u8; 2]> {
    let [only] = &bundle.instrs[..] else { return None };
    (only.form.name() == "A2_tfr").then(|| [only.values[0] as u8, only.values[1] as u8])
}

/// The fields of `instr` that it only reads, and that are one scalar register.
fn plain_inputs<'i>(instr: &Instr<'i>) -> impl Iterator<Item = usize> + use<'i> {
    let form = instr.form;
    form.inputs.iter().copied().filter(move |&field| {
        form.fields[field].kind == Kind::Register { file: File::Scalar, is_pair: false }
            && ![form.result, form.advanced].contains(&Some(field))
    })
}

/// Lets the readers of a copy read its source, while that still has the value.
pub fn read_sources(bundles: &mut [Bundle<'_>]) {
    let mut sources = FxHashMap::<u8, u8>::default();
    for bundle in bundles {
        for instr in &mut bundle.instrs {
            for field in plain_inputs(instr) {
                sources
                    .get(&(instr.values[field] as u8))
                    .into_iter()
                    .for_each(|&it| instr.values[field] = it.into());
            }
        }
        let is_call = bundle.instrs[0].form.role == Role::Call;
        let is_written = |number: u8| is_call || bundle.writes().any(|it| it == (File::Scalar, number));
        sources.retain(|&copy, &mut source| !is_written(copy) && !is_written(source));
        // The stack pointer and the registers above it change in ways of their own.
        sources.extend(
            as_copy(bundle).filter(|&[to, from]| to != from && from < 28).map(|[to, from]| (to, from)),
        );
    }
}

/// In a block that ends with a return: computes each result straight into its register, where a copy was its only use.
pub fn compute_results_in_place(bundles: &mut Vec<Bundle<'_>>) {
    for at in (bundles.len().saturating_sub(MAX_DISTANCE)..bundles.len()).rev() {
        // Above r1 a register is not the result, and below r16 it need not be preserved.
        let Some([to @ ..=1, from @ 2..16]) = as_copy(&bundles[at]) else { continue };
        let touches = |bundle: &Bundle<'_>, number: u8| {
            bundle.is_closing && bundle.instrs[0].form.role == Role::Call
                || bundle.reads().chain(bundle.writes()).any(|it| it == (File::Scalar, number))
        };
        let is_read_later = bundles[at + 1..].iter().any(|bundle| touches(bundle, from));
        let last = (0..at)
            .rev()
            .take(MAX_DISTANCE)
            .find(|&it| touches(&bundles[it], from) || touches(&bundles[it], to));
        if let Some([maker]) = last.filter(|_| !is_read_later).map(|last| &mut bundles[last].instrs[..])
            && let Some(field) = maker.form.result.filter(|field| !maker.form.inputs.contains(field))
            && maker.writes().eq([(File::Scalar, from)])
            && !maker.form.is_predicated()
        {
            maker.values[field] = to.into();
            bundles.remove(at);
        }
    }
}
