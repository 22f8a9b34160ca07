//! Leaves SSA, and meets register constraints by copies. Phis, arguments, results, tied operands and pairs
//! each get a variable of their own, and coalescing later removes the copies that it can.

use super::code::{Arg, Exit, Group, Passing, Phi, Var, Vars, VirtualCode, VirtualInstr};
use crate::arch::hlx::convention::clobbered;
use crate::arch::hlx::isa::{Kind, Role};
use crate::select::ssa::BlockId;

/// Replaces the phis of `function` by copies, and adds those that its operands need.
pub fn constrain(function: &mut VirtualCode<'_>) {
    let cfg = function.cfg();
    // For each block: a phi of a successor, the variable that carries its input, and that input.
    let mut outgoing = vec![Vec::new(); function.blocks.len()];
    let mut incoming = vec![Vec::new(); function.blocks.len()];
    for &id in &cfg.order {
        for Phi { result, inputs } in std::mem::take(&mut function.blocks[id].phis) {
            let carrier = function.fresh(function.variables[result].file);
            incoming[id].push((result, carrier));
            inputs.into_iter().for_each(|(from, input)| outgoing[from].push((result, carrier, input)));
        }
    }
    incoming[0] = std::mem::take(&mut function.arguments);
    for &id in &cfg.order {
        let goes_back = cfg.successors[id].iter().any(|&to| cfg.is_back_edge(id, to));
        feed_phis(function, id, std::mem::take(&mut outgoing[id]), goes_back);
        let mut groups: Vec<Group<'_>> =
            incoming[id].iter().map(|&(to, from)| function.copy(to, from).into()).collect();
        for mut group in std::mem::take(&mut function.blocks[id].groups) {
            if group.0[0].passing.is_some() {
                groups.extend(bind_call(function, group.0.remove(0)).into_iter().map(Group::from));
                continue;
            }
            let copies = bind_operands(function, &mut group);
            groups.extend(copies.into_iter().map(|(to, from)| function.copy(to, from).into()).chain([group]));
        }
        // The setup of a hardware loop must be near it.
        groups.sort_by_key(|group| matches!(group.0[0].form.role, Role::Loop(_)));
        if let Exit::Return(mut results) = function.blocks[id].exit.clone() {
            results.retain(|&(_, value)| value != Var::UNDEF);
            groups.extend(results.iter().map(|&(register, value)| function.copy(register, value).into()));
            function.blocks[id].exit =
                Exit::Return(results.into_iter().map(|(register, _)| (register, register)).collect());
        }
        function.blocks[id].groups = groups;
    }
}

/// Inserts into `block` the copies for its successors' phis, each given as (phi, carrier, input).
///
/// They go at the end, or with `is_early`, for a loop, right after the last use of the phi's old value, so
/// that the two can share a register. In a delay line that in turn ends the live range of the copy's source.
fn feed_phis(
    function: &mut VirtualCode<'_>,
    block: BlockId,
    mut copies: Vec<(Var, Var, Var)>,
    is_early: bool,
) {
    while !copies.is_empty() {
        let is_unread = |&(phi, ..): &(Var, Var, Var)| {
            copies.iter().all(|&(other, _, input)| input != phi || other == phi)
        };
        let (phi, carrier, input) = copies.remove(copies.iter().position(is_unread).unwrap_or(0));
        let copy = function.copy(carrier, input).into();
        let groups = &mut function.blocks[block].groups;
        let holds_back = |group: &Group<'_>| {
            !is_early || group.uses().any(|var| var == phi) || group.defs().any(|var| var == input)
        };
        groups.insert(groups.iter().rposition(holds_back).map_or(0, |last| last + 1), copy);
    }
}

/// Returns the copies to the registers of the arguments, the call, and the copies from those of the result. The call
/// then defines every register that it may overwrite.
fn bind_call<'i>(function: &VirtualCode<'i>, mut call: VirtualInstr<'i>) -> Vec<VirtualInstr<'i>> {
    let Passing { arguments, results, has_vectors } = *call.passing.take().unwrap_or_default();
    let values = call.inputs.split_off(1).into_iter().map(|value| value.vars()[0]);
    let passed: Vec<_> =
        arguments.into_iter().zip(values).filter(|&(_, value)| value != Var::UNDEF).collect();
    call.inputs.extend(passed.iter().map(|&(register, _)| Arg::one(register)));
    let returned = std::mem::replace(&mut call.result, clobbered(has_vectors).flat_map(Var::of).collect());
    let copy = |(to, from): (Var, Var)| function.copy(to, from);
    passed.into_iter().map(copy).chain([call]).chain(returned.into_iter().zip(results).map(copy)).collect()
}

/// Renames each tied operand of `group` to its result, and gives a new pair to any two halves that are not
/// one yet. Returns the copies, as (to, from), that must come before the group.
fn bind_operands(function: &mut VirtualCode<'_>, group: &mut Group<'_>) -> Vec<(Var, Var)> {
    let mut copies = Vec::new();
    for index in 0..group.0.len() {
        let form = group.0[index].form;
        for (position, &field) in form.inputs.iter().enumerate() {
            let given: Vars = group.0[index].inputs[position].vars().into();
            let bound = match (&given[..], form.fields[field].kind) {
                _ if Some(field) == form.result => group.0[index].result.clone(),
                (&[low, _], _) if low != Var::UNDEF && function.with_partner(low) == given => continue,
                ([_, _], Kind::Register { file, .. }) => function.fresh_operand(file, true),
                _ => continue,
            };
            let mut vars = Vars::new();
            for (&to, from) in bound.iter().zip(given) {
                vars.push(if from == Var::UNDEF { from } else { to });
                if group.loaded() == Some(from) {
                    group.rename(|var| if var == from { to } else { var });
                } else if from != Var::UNDEF {
                    copies.push((to, from));
                }
            }
            group.0[index].inputs[position] = Arg::Registers(vars);
        }
    }
    copies
}
