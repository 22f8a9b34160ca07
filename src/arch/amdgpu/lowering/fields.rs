//! Remedies for what llc 22 loses when it reads a machine function back.

use super::AmdgpuLowering;
use crate::error::{Error, Result};
use crate::llvm::mir::{Edits, Record};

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

/// The hardware puts these after the user SGPRs.
pub const SYSTEM_SGPRS: [&str; 5] =
    ["workGroupIDX", "workGroupIDY", "workGroupIDZ", "workGroupInfo", "privateSegmentWaveByteOffset"];

impl AmdgpuLowering<'_, '_> {
    /// On gfx1100 a kernel has padding between its user SGPRs and the work-group ids. llc forgets it, and
    /// the hardware would then put the ids in other registers than the code reads. Declaring the padding
    /// as preloaded kernel arguments restores the count.
    pub(super) fn keep_padding_sgprs(&self, edits: &mut Edits) {
        let first_system = SYSTEM_SGPRS.into_iter().flat_map(|key| self.sgprs_of(key)).min();
        let padding = first_system.map_or(0, |first| first.saturating_sub(self.user_sgprs()));
        if padding > 0 && self.is_kernel() && self.tables.has_feature("padded-user-sgprs") {
            self.declare_preloaded_sgprs(self.user_sgprs().into(), padding.into(), edits);
        }
    }

    pub(super) fn declare_preloaded_sgprs(&self, first: u64, count: u64, edits: &mut Edits) {
        let info = "machineFunctionInfo";
        edits.set(&[info, "argumentInfo", "firstKernArgPreloadReg"], format!("{{ reg: '$sgpr{first}' }}"));
        edits.set(&[info, "numKernargPreloadSGPRs"], count.to_string());
    }

    /// How many SGPRs hold the runtime's pointers and ids.
    pub(super) fn user_sgprs(&self) -> u32 {
        USER_SGPRS.into_iter().flat_map(|key| self.sgprs_of(key)).max().map_or(0, |last| last + 1)
    }

    fn sgprs_of(&self, key: &str) -> impl Iterator<Item = u32> {
        let register =
            self.arguments.records(key).next().and_then(|record| record.value("reg")).unwrap_or("");
        let numbers = register
            .split('_')
            .filter_map(|part| part.trim_start_matches('$').strip_prefix("sgpr")?.parse::<u16>().ok());
        numbers.map(u32::from)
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

    /// Only `argumentInfo` can say where an entry point finds its part of a buffer of scratch memory.
    pub(super) fn check_scratch_is_reachable(&self) -> Result<()> {
        let needs_offset = self.tables.has_feature("buffer-scratch")
            && self.has_convention(&ENTRY_POINTS)
            && self.has_scratch_pointers();
        if needs_offset && self.arguments.get("privateSegmentWaveByteOffset").is_none() {
            return Err(Error::invalid(
                "this entry point uses scratch memory, but its `argumentInfo` leads to none",
            )
            .help(
                "copy `machineFunctionInfo` from the MIR that llc writes for it, or make it a plain function",
            ));
        }
        Ok(())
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
