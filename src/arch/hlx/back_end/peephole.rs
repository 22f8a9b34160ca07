//! The instructions that can be chosen only once the registers are known.

use rustc_hash::FxHashMap;

use super::bundle::Bundle;
use crate::arch::hlx::isa::{File, Instr, Isa, Role};

/// Returns the bundles of one block, with pair copies, conditional transfers and post-increments.
pub fn improve<'i>(isa: &'i Isa<'i>, bundles: Vec<Bundle<'i>>) -> Vec<Bundle<'i>> {
    // By register: the last of `out` that reads or writes it.
    let (mut out, mut last_uses) = (Vec::<Bundle<'i>>::new(), FxHashMap::<(File, u8), usize>::default());
    for mut bundle in bundles {
        if let [only] = &mut bundle.instrs[..] {
            if let Some(Bundle { instrs, .. }) = out.last_mut()
                && let Some(joined) = pair_copy(isa, instrs, only)
            {
                *instrs = vec![joined];
                continue;
            }
            if let ("A2_addi", &[to, from, step]) = (only.form.name(), &only.values[..])
                && let Some(&last) = last_uses.get(&(File::Scalar, to as u8)).filter(|_| to == from)
                && let Some(advancing) = post_increment(isa, &out[last], to, step)
            {
                out[last].instrs = vec![advancing];
                continue;
            }
            if let Some(transfer) = conditional_transfer(isa, only) {
                *only = transfer;
            }
            // A call reads and writes more than it names.
            if only.form.role == Role::Call {
                last_uses.clear();
            }
        }
        last_uses.extend(bundle.reads().chain(bundle.writes()).map(|register| (register, out.len())));
        out.push(bundle);
    }
    out
}

/// One instruction for two copies that fill a vector pair.
fn pair_copy<'i>(isa: &'i Isa<'i>, first: &[Instr<'_>], second: &Instr<'_>) -> Option<Instr<'i>> {
    let copy =
        |instr: &Instr<'_>| (instr.form.name() == "LX_assign").then(|| [instr.values[0], instr.values[1]]);
    let [first] = first else { return None };
    let (first @ [to, _], second @ [next, from]) = (copy(first)?, copy(second)?);
    let ([even, low], [_, high]) = if to < next { (first, second) } else { (second, first) };
    (to ^ next == 1 && from != to).then(|| match low % 2 == 0 && high == low + 1 {
        true => isa.instr("LX_assign_w", &[even, low]),
        false => isa.instr("LX_combine_w", &[even, high, low]),
    })
}

/// The access of `bundle` with a post-increment by `step`, if it uses `pointer` as its whole address and for no more.
fn post_increment<'i>(isa: &'i Isa<'i>, bundle: &Bundle<'i>, pointer: i32, step: i32) -> Option<Instr<'i>> {
    let ([access], [place]) = (&bundle.instrs[..], &bundle.places[..]) else { return None };
    let [base, offset] = access.form.base_and_offset()?.map(|position| access.form.inputs[position]);
    let mentions =
        access.reads().chain(access.writes()).filter(|&it| it == (File::Scalar, pointer as u8)).count();
    // The two forms have their fields in the same order.
    let mut advancing = Instr { form: isa.variant(access.form, "advancing")?, ..access.clone() };
    advancing.values[offset] = step;
    let is_plain = (access.values[base], access.values[offset], mentions) == (pointer, 0, 1);
    (is_plain && advancing.fits() && (!access.form.is_predicated() || place.owns_pointer))
        .then_some(advancing)
}

/// A transfer in place of a mux, if the result has the register of one operand.
fn conditional_transfer<'i>(isa: &'i Isa<'i>, mux: &Instr<'_>) -> Option<Instr<'i>> {
    let &[result, predicate, yes, no] = &mux.values[..] else { return None };
    Some(match mux.form.name() {
        "C2_mux" if result == no => isa.instr("A2_paddit", &[predicate, result, yes, 0]),
        "C2_mux" if result == yes => isa.instr("A2_paddif", &[predicate, result, no, 0]),
        "C2_muxri" if result == no => isa.instr("C2_cmoveit", &[predicate, result, yes]),
        "C2_muxir" if result == yes => isa.instr("C2_cmoveif", &[predicate, result, no]),
        _ => return None,
    })
}
