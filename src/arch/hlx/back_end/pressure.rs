//! Reorders the groups of a region so that fewer vectors are live at once.

use rustc_hash::FxHashMap;

use super::code::{Group, Var, VirtualCode};
use crate::arch::hlx::isa::File;

/// How many groups may be brought forward at once.
const MAX_NEEDED: usize = 6;

/// Keeps the order of `groups`, except that one which ends as many vectors as it starts goes as soon as it can.
/// `counts` are the use counts in the whole function.
pub fn lower_pressure<'i>(
    function: &VirtualCode<'i>,
    groups: Vec<Group<'i>>,
    counts: &[u32],
) -> Vec<Group<'i>> {
    let is_vector = |var: &Var| function.variables[*var].file == File::Vector;
    let definitions: FxHashMap<_, _> =
        (0..).zip(&groups).flat_map(|(at, group)| group.defs().map(move |var| (var, at))).collect();
    let places = |at: usize| groups[at].0.iter().filter_map(|op| op.place.as_ref());
    let needs = |at: usize| {
        let conflicts =
            |&before: &usize| places(at).any(|own| places(before).any(|other| own.conflicts_with(other)));
        let values = groups[at].uses().filter_map(|var| definitions.get(&var).copied());
        values.chain((0..at).filter(conflicts)).collect::<Vec<usize>>()
    };
    let needs: Vec<_> = (0..groups.len()).map(needs).collect();
    let (mut done_uses, mut is_done, mut order) =
        (FxHashMap::<Var, u32>::default(), vec![false; groups.len()], Vec::new());
    while let Some(first) = is_done.iter().position(|&is_done| !is_done) {
        // The scalars and splats that a group waits for can be computed on the spot.
        let is_light =
            |at: usize| places(at).next().is_none() && !groups[at].uses().any(|var| is_vector(&var));
        let with_needs = |at: usize| {
            let mut all = vec![at];
            for index in 0..MAX_NEEDED {
                let Some(&next) = all.get(index) else { return Some(all) };
                all.extend(needs[next].iter().filter(|&&needed| !is_done[needed]));
                all[index + 1..].iter().all(|&needed| is_light(needed)).then_some(())?;
            }
            None
        };
        let relieves = |&at: &usize| {
            let is_last = |var: &Var| {
                done_uses.get(var).unwrap_or(&0) + 1 >= counts.get(var.index()).copied().unwrap_or(1)
            };
            let ended = || groups[at].uses().filter(is_vector).filter(is_last).count();
            !is_done[at] && ended() >= groups[at].defs().filter(is_vector).count().max(1)
        };
        let mut next =
            (first..groups.len()).filter(relieves).find_map(with_needs).unwrap_or_else(|| vec![first]);
        next.sort_unstable();
        for at in next {
            if !std::mem::replace(&mut is_done[at], true) {
                groups[at].uses().for_each(|var| *done_uses.entry(var).or_default() += 1);
                order.push(at);
            }
        }
    }
    order.into_iter().map(|at| groups[at].clone()).collect()
}
