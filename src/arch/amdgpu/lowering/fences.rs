//! Carries the scope of each fence by name.
//!
//! MIR gives a scope as a number. LLVM hands those out in the order in which it first meets the names, so llc's second
//! run, which reads the module as the first left it, may number them otherwise. The fence in the IR still has the
//! name. The module then gains a first function that mentions every scope, which fixes the numbers.

use rustc_hash::FxHashMap;

use super::AmdgpuLowering;
use crate::error::{Error, Result};
use crate::machine::{Instr, OwnedInstr};
use crate::select::import::Importer;

/// LLVM's own two scopes, whose numbers never change. The system's has no name.
const FIXED_SCOPES: [&str; 2] = ["singlethread", ""];
const SYSTEM: usize = 1;

impl AmdgpuLowering<'_, '_> {
    pub(super) fn import_fence(&mut self, importer: &mut Importer<'_, '_>, instr: &Instr<'_>) -> Result<()> {
        if self.fence_scopes.is_none() {
            self.fence_scopes = Some(self.renumber_scopes(instr)?);
        }
        let scope = self.fence_scopes.as_ref().and_then(|scopes| scopes.get(&instr.line)).unwrap_or(&SYSTEM);
        let ordering = instr.operand(0)?.integer()? as i128;
        importer.builder.push_effect([OwnedInstr::new("ATOMIC_FENCE").with(ordering).with(*scope as i128)]);
        Ok(())
    }

    /// The new number of each fence, by its line. One whose scope cannot be told gets the widest.
    fn renumber_scopes(&mut self, first: &Instr<'_>) -> Result<FxHashMap<u32, usize>> {
        let (source, own_scopes) = (self.source, self.table("sync-scopes", first)?);
        let scopes: Vec<&str> =
            FIXED_SCOPES.into_iter().chain(own_scopes.iter().map(String::as_str)).collect();
        let fences: Vec<&Instr<'_>> =
            source.body.instrs().filter(|instr| instr.opcode == "G_FENCE").collect();
        let ir_lines = source.ir.iter().flat_map(|ir| ir.body_lines());
        let in_ir: Vec<&str> = ir_lines
            .filter(|line| line.starts_with("fence "))
            .map(|line| scope_names(line).next().unwrap_or(""))
            .collect();
        // Handwritten numbers mean what they would to llc: the module's scopes come first, and then the target's.
        let mut as_read = Vec::from(FIXED_SCOPES);
        if !source.is_from_ir() {
            for name in scope_names(source.module.text).chain(scopes.iter().copied()) {
                as_read.extend(Some(name).filter(|name| !as_read.contains(name)));
            }
        }

        let mut numbers = FxHashMap::default();
        for (position, fence) in fences.iter().enumerate() {
            let written = fence
                .operand(1)
                .and_then(|scope| scope.integer())
                .map_err(|error| error.at_line(fence.line))?;
            let by_number = usize::try_from(written).ok().and_then(|number| as_read.get(number));
            let by_position = in_ir.get(position).filter(|_| in_ir.len() == fences.len());
            let name = by_number.or(by_position).copied().unwrap_or("");
            let number = scopes.iter().position(|&known| known == name).ok_or_else(|| {
                Error::unsupported(format!("cannot select a fence of the unknown scope `{name}`"))
                    .at_line(fence.line)
                    .help(format!("use one of {}", own_scopes.join(", ")))
            })?;
            numbers.insert(fence.line, number);
        }
        if numbers.values().any(|&number| number >= FIXED_SCOPES.len()) {
            let mentions: String =
                own_scopes.iter().map(|name| format!("  fence syncscope(\"{name}\") seq_cst\n")).collect();
            self.globals.push(format!(
                "define available_externally void @eggsel.sync.scopes() {{\n{mentions}  ret void\n}}"
            ));
        }
        Ok(numbers)
    }
}

fn scope_names(text: &str) -> impl Iterator<Item = &str> {
    text.split("syncscope(\"").skip(1).filter_map(|rest| rest.split('"').next())
}
