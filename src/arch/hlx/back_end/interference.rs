//! Liveness, and the interference graph: which variables of one register file cannot share a register.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::code::{Block, Var, VirtualCode};
use crate::arch::hlx::isa::File;

type Set = BTreeSet<Var>;

/// Returns, for each variable of `file`, those that interfere with it.
pub fn interference(function: &VirtualCode<'_>, file: File) -> Vec<Set> {
    let is_own = |var: &Var| function.variables[*var].file == file;
    let mut neighbours = vec![Set::new(); function.variables.len()];
    let mut separate = |a: Var, b: Var| {
        if a != b {
            neighbours[a].insert(b);
            neighbours[b].insert(a);
        }
    };
    for (block, mut live) in function.blocks.iter().zip(live_outs(function, &is_own)) {
        for (group, equals) in block.groups.iter().zip(equal_values(block)).rev() {
            for def in group.defs().filter(is_own) {
                live.iter().filter(|other| !equals.contains(other)).for_each(|&other| separate(def, other));
                group.defs().filter(is_own).for_each(|other| separate(def, other));
            }
            group.defs().for_each(|def| _ = live.remove(&def));
            live.extend(group.uses().filter(is_own));
            // A load shadows its register only within its packet, so it interferes only with the packet's
            // inputs.
            for loaded in group.loaded().into_iter().filter(is_own) {
                group.uses().filter(is_own).for_each(|other| separate(loaded, other));
            }
        }
    }
    neighbours
}

/// Returns, for each group that copies a value, the variables that hold that value already. The copy's result
/// does not interfere with them.
fn equal_values(block: &Block<'_>) -> Vec<Vec<Var>> {
    let (mut classes, mut class_of) = (Vec::<Vec<Var>>::new(), FxHashMap::<Var, usize>::default());
    let mut all = Vec::new();
    for group in &block.groups {
        let moved = group.0.iter().find_map(|op| op.as_move()).filter(|_| group.loaded().is_none());
        let class = moved.map(|(_, from)| {
            *class_of.entry(from).or_insert_with(|| {
                classes.push(vec![from]);
                classes.len() - 1
            })
        });
        all.push(class.map_or(Vec::new(), |class| classes[class].clone()));
        for def in group.defs() {
            class_of.remove(&def).into_iter().for_each(|old| classes[old].retain(|&var| var != def));
            if let Some(class) = class {
                classes[class].push(def);
                class_of.insert(def, class);
            }
        }
    }
    all
}

/// Returns, for each block, the variables that are live at its end and for which `is_own` holds.
fn live_outs(function: &VirtualCode<'_>, is_own: &impl Fn(&Var) -> bool) -> Vec<Set> {
    let (mut ins, mut outs) =
        (vec![Set::new(); function.blocks.len()], vec![Set::new(); function.blocks.len()]);
    let (order, mut changed) = (function.cfg().order, true);
    while std::mem::take(&mut changed) {
        for &id in order.iter().rev() {
            let block = &function.blocks[id];
            let mut live: Set =
                block.exit.successors().iter().flat_map(|&next| &ins[next]).copied().collect();
            live.extend(block.exit.uses().into_iter().filter(is_own));
            outs[id].clone_from(&live);
            for group in block.groups.iter().rev() {
                group.defs().for_each(|def| _ = live.remove(&def));
                live.extend(group.uses().filter(is_own));
            }
            changed |= live.len() != ins[id].len();
            ins[id] = live;
        }
    }
    outs
}
