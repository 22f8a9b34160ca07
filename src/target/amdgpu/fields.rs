//! Remedies for what llc 22 loses when it reads a machine function back.

use super::Function;
use crate::mir::{Edits, Record};

const ENTRY_POINTS: [&str; 9] = [
    "amdgpu_kernel",
    "spir_kernel",
    "amdgpu_ps",
    "amdgpu_vs",
    "amdgpu_gs",
    "amdgpu_hs",
    "amdgpu_es",
    "amdgpu_ls",
    "amdgpu_cs",
];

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

    /// llc would count the scratch descriptor of a function for graphics as four user SGPRs, in the metadata of the
    /// whole pipeline.
    pub(super) fn drop_callee_arguments(&self, edits: &mut Edits) {
        if self.has_convention(&["amdgpu_gfx", "amdgpu_cs_chain", "amdgpu_cs_chain_preserve"]) {
            edits.set(&["machineFunctionInfo", "argumentInfo"], "{}");
        }
    }

    /// Handwritten MIR seldom says where the stack's registers are. llc chooses them only for an entry point, and
    /// crashes on the stand-ins in any other function.
    pub(super) fn name_stack_registers(&self, edits: &mut Edits) {
        let is_entry = self.has_convention(&ENTRY_POINTS);
        let has_stack = self.has_scratch_pointers() || self.has_calls;
        if is_entry && has_stack && self.info.get("isEntryFunction").is_none() {
            edits.set(&["machineFunctionInfo", "isEntryFunction"], "true");
        }
        if is_entry || !has_stack || self.info.boolean("isEntryFunction") == Some(true) {
            return;
        }
        let resource = ("scratchRSrcReg", "'$sgpr0_sgpr1_sgpr2_sgpr3'");
        let pointers = [("frameOffsetReg", "'$sgpr33'"), ("stackPtrOffsetReg", "'$sgpr32'")];
        for (key, register) in
            self.tables.has_feature("buffer-scratch").then_some(resource).into_iter().chain(pointers)
        {
            if self.info.get(key).is_none() {
                edits.set(&["machineFunctionInfo", key], register);
            }
        }
    }

    /// With this field set, llc folds a doubling into whatever makes its operand, even an instruction of another
    /// width or one that keeps the high half.
    pub(super) fn forbid_output_modifiers(&self, edits: &mut Edits) {
        if self.info.boolean("noSignedZerosFPMath") == Some(true) {
            edits.set(&["machineFunctionInfo", "noSignedZerosFPMath"], "false");
        }
    }

    fn has_convention(&self, conventions: &[&str]) -> bool {
        self.source.ir.is_some_and(|ir| conventions.iter().any(|convention| ir.has_keyword(convention)))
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
