//! Writes a selected function: its new body, and the YAML fields that must change with it.

use crate::llvm::mir::{Edits, Fields};
use crate::select::import::Lowering;
use crate::select::target::Source;

pub fn write_function(source: Source<'_, '_>, lowering: &dyn Lowering, body: String) -> String {
    let (mut edits, mut out) = (Edits::default(), String::with_capacity(body.len() + 4096));
    ["legalized", "regBankSelected", "selected"].into_iter().for_each(|key| edits.set(&[key], "true"));
    // Only the entry block's: llc takes any other live-in for used, and may reserve flat scratch for it.
    let (listed, read) = (&source.body.blocks[0].live_ins, lowering.live_ins());
    let added = read.iter().map(String::as_str).filter(|register| !listed.contains(register));
    edits.forget_registers(listed.iter().filter_map(|live_in| live_in.split(':').next()).chain(added));
    update_old_fields(source.fields, &mut edits);
    lowering.edit_fields(&mut edits);
    edits.set(&["body"], body);
    edits.apply(source.fields, &mut out);
    out
}

/// llc 22 no longer reads these as LLVM 19 writes them.
fn update_old_fields(fields: &Fields<'_>, edits: &mut Edits) {
    if fields.get("hasEHCatchret").is_some() {
        edits.remove("hasEHCatchret");
        let frame = fields.nested("frameInfo");
        let points = ["savePoint", "restorePoint"].into_iter().filter(|key| frame.get(key).is_some());
        points.for_each(|key| edits.set(&["frameInfo", key], "[]"));
    }
}
