//! Loop-invariant code motion, followed by common subexpression elimination within each block.

use rustc_hash::FxHashMap;

use super::code::{Block, Exit, Group, Var, VirtualCode};
use crate::arch::hlx::isa::Role;
use crate::select::ssa::{BlockId, Cfg, Dominators};

/// Moves each computing instruction out of all the loops in which its operands are invariant. Also sets the
/// blocks' weights.
pub fn hoist(function: &mut VirtualCode<'_>) {
    split_edges(function);
    let cfg = function.cfg();
    function.weigh_blocks(&cfg);
    let dominators = Dominators::new(&cfg);
    let mut homes = vec![BlockId(0); function.variables.len()];
    let mut has_call = vec![false; function.blocks.len()];
    for &id in cfg.order.iter().filter(|&&id| function.blocks[id].has_call()) {
        cfg.loops_around(id).for_each(|header| has_call[header] = true);
    }
    for &id in &cfg.order {
        function.blocks[id].phis.iter().for_each(|phi| homes[phi.result] = id);
        for group in std::mem::take(&mut function.blocks[id].groups) {
            let is_invariant = |&header: &BlockId| {
                // Across a call, a vector would be spilled, and a constant would take a register that must be saved.
                let is_dear =
                    has_call[header] && (group.0[0].form.is_vector() || group.uses().next().is_none());
                group.0[0].form.role == Role::Compute
                    && !is_dear
                    && group.uses().all(|var| !cfg.loop_holds(header, homes[var]))
            };
            let home = cfg
                .loops_around(id)
                .take_while(is_invariant)
                .last()
                .map_or(id, |header| dominators.parent(header));
            group.0[0].result.iter().for_each(|&var| homes[var] = home);
            function.blocks[home].groups.push(group);
        }
    }
    remove_duplicates(function, &cfg);
}

/// Splits each critical edge that is no back edge, to make room for phi copies and hoisted code.
fn split_edges(function: &mut VirtualCode<'_>) {
    let cfg = function.cfg();
    for &from in &cfg.order {
        let Exit::Branch(predicate, mut both) = function.blocks[from].exit else { continue };
        for to in
            both.iter_mut().filter(|to| cfg.predecessors[**to].len() > 1 && !cfg.is_back_edge(from, **to))
        {
            let between = BlockId::new(function.blocks.len());
            function.blocks.push(Block::new(Exit::Jump(*to)));
            let inputs = function.blocks[*to].phis.iter_mut().flat_map(|phi| &mut phi.inputs);
            inputs.filter(|input| input.0 == from).for_each(|input| input.0 = between);
            *to = between;
        }
        function.blocks[from].exit = Exit::Branch(predicate, both);
    }
}

/// Deletes each computing instruction that repeats an earlier one of its block, and renames its uses.
fn remove_duplicates(function: &mut VirtualCode<'_>, cfg: &Cfg) {
    let mut names: Vec<Var> = (0..function.variables.len()).map(Var::new).collect();
    for &id in &cfg.order {
        let mut known = FxHashMap::default();
        function.blocks[id].groups.retain_mut(|Group(ops)| {
            let op = &mut ops[0];
            op.rename_inputs(|var| names[var]);
            if op.form.role == Role::Call {
                known.clear();
            }
            if op.form.role != Role::Compute {
                return true;
            }
            let first = known.entry((op.form.name(), op.inputs.clone())).or_insert_with(|| op.result.clone());
            op.result.iter().zip(&*first).for_each(|(&own, &first)| names[own] = first);
            *first == op.result
        });
    }
    for block in &mut function.blocks {
        let in_phis = block.phis.iter_mut().flat_map(|phi| &mut phi.inputs).map(|input| &mut input.1);
        in_phis
            .filter(|var| **var != Var::UNDEF)
            .chain(block.exit.uses_mut())
            .for_each(|var| *var = names[*var]);
    }
}
