//! Deletes the phis and the computing instructions that nothing needs.

use super::code::{Var, VirtualCode};
use crate::arch::hlx::isa::Role;

/// `function` is still in SSA form, with one instruction in each group.
pub fn remove_dead_code(function: &mut VirtualCode<'_>) {
    let (mut needs, mut pending) = (vec![Vec::new(); function.variables.len()], Vec::new());
    for block in &function.blocks {
        block.phis.iter().for_each(|phi| needs[phi.result].extend(phi.inputs.iter().map(|input| input.1)));
        for op in block.groups.iter().map(|group| &group.0[0]) {
            match op.form.role {
                Role::Compute => op.result.iter().for_each(|&var| needs[var].extend(op.read())),
                _ => pending.extend(op.read()),
            }
        }
        pending.extend(block.exit.uses());
    }
    let mut is_live = vec![false; function.variables.len()];
    while let Some(var) = pending.pop() {
        if var != Var::UNDEF && !std::mem::replace(&mut is_live[var], true) {
            pending.append(&mut needs[var]);
        }
    }
    for block in &mut function.blocks {
        block.phis.retain(|phi| is_live[phi.result]);
        block.groups.retain(|group| {
            group.0[0].form.role != Role::Compute || group.0[0].result.iter().any(|&var| is_live[var])
        });
    }
}
