//! Remedies for what llc 22 loses when it reads a machine function back.

use super::Function;
use crate::mir::{Edits, IrFunction, Record};

const USER_SGPRS: [&str; 9] = [
    "privateSegmentBuffer",
    "dispatchPtr",
    "queuePtr",
    "kernargSegmentPtr",
    "dispatchID",
    "flatScratchInit",
    "privateSegmentSize",
    "implicitBufferPtr",
    "LDSKernelId",
];

impl Function<'_, '_> {
    /// On gfx1100 a kernel has padding between its user SGPRs and the work-group ids. llc forgets it, and
    /// the hardware would then put the ids in other registers than the code reads. Declaring the padding
    /// as preloaded kernel arguments restores the count.
    pub(super) fn keep_padding_sgprs(&self, edits: &mut Edits) {
        let numbers = |key: &str| {
            let register = self.arguments.records(key).next().and_then(|record| record.value("reg"));
            register
                .unwrap_or("")
                .split('_')
                .filter_map(|part| part.trim_start_matches('$').strip_prefix("sgpr")?.parse::<u16>().ok())
        };
        let first_free = USER_SGPRS.into_iter().flat_map(numbers).max().map_or(0, |last| u32::from(last) + 1);
        let first_id = ["workGroupIDX", "workGroupIDY", "workGroupIDZ", "workGroupInfo"]
            .into_iter()
            .flat_map(numbers)
            .min();
        let padding = first_id.map_or(0, |first| u32::from(first).saturating_sub(first_free));
        if padding > 0 && self.is_kernel() && self.tables.has_feature("padded-user-sgprs") {
            let info = "machineFunctionInfo";
            edits.set(
                &[info, "argumentInfo", "firstKernArgPreloadReg"],
                format!("{{ reg: '$sgpr{first_free}' }}"),
            );
            edits.set(&[info, "numKernargPreloadSGPRs"], padding.to_string());
        }
    }

    /// llc would count a chain function's scratch descriptor as four user SGPRs.
    pub(super) fn drop_chain_arguments(&self, edits: &mut Edits) {
        let is_chain = |ir: IrFunction<'_, '_>| {
            ir.has_keyword("amdgpu_cs_chain") || ir.has_keyword("amdgpu_cs_chain_preserve")
        };
        if self.source.ir.is_some_and(is_chain) {
            edits.set(&["machineFunctionInfo", "argumentInfo"], "{}");
        }
    }

    /// On reading, llc raises the frame's alignment to that of each stack argument, and the frame grows.
    pub(super) fn cap_fixed_stack_alignment(&self, edits: &mut Edits) {
        let most = self.source.fields.nested("frameInfo").number("maxAlignment").unwrap_or(1).max(1);
        let Some(objects) = self.source.fields.get("fixedStack") else { return };
        let excess = |record: Record<'_>| record.number("alignment").filter(|&alignment| alignment > most);
        if objects.records().any(|record| excess(record).is_some()) {
            let capped = objects.records().map(|record| match excess(record) {
                Some(old) => format!(
                    "\n  - {{{}}}",
                    record.0.replace(&format!("alignment: {old}"), &format!("alignment: {most}"))
                ),
                None => format!("\n  - {{{}}}", record.0),
            });
            edits.set(&["fixedStack"], capped.collect::<String>());
        }
    }
}
