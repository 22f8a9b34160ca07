//! What an older llc meant, said so that llc 22 understands it.

use crate::arch::amdgpu::lowering::is_kernel;
use crate::rules::lang::Tables;
use crate::select::target::Source;

/// llc builds a kernel's descriptor from its attributes, and not from `argumentInfo`. LLVM 19 left out two user SGPRs
/// without saying so; LLVM 22 would have the hardware load them, and move the others away from where the code reads.
pub fn missing_attributes(source: Source<'_, '_>, tables: &Tables) -> Vec<&'static str> {
    if !source.ir.is_some_and(is_kernel) {
        return Vec::new();
    }
    let arguments = source.fields.nested("machineFunctionInfo").nested("argumentInfo");
    let is_hsa = source.runs_on("amdhsa") || source.runs_on("mesa3d");
    let implied = [
        ("queuePtr", "amdgpu-no-queue-ptr", true),
        ("flatScratchInit", "amdgpu-no-flat-scratch-init", is_hsa && tables.has_feature("buffer-scratch")),
    ];
    let is_missing = |&(key, attribute, is_implied): &(&str, &str, bool)| {
        is_implied
            && !arguments.list.is_empty()
            && arguments.get(key).is_none()
            && source.attribute(attribute).is_none()
    };
    implied.into_iter().filter(is_missing).map(|(_, attribute, _)| attribute).collect()
}
