//! Coalescing: merges the two sides of a copy into one variable wherever they do not interfere.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::code::{Var, VirtualCode};
use super::interference::interference;
use crate::arch::hlx::isa::File;
use crate::index::DisjointSets;

/// The sets of variables merged so far.
struct MergedVars<'f, 'i> {
    function: &'f mut VirtualCode<'i>,
    sets: DisjointSets,
    /// The interference graph, between the representatives of the sets.
    neighbours: Vec<BTreeSet<Var>>,
}

/// Coalesces the copies of `file`, those in the deepest loops first, and deletes them.
pub fn coalesce(function: &mut VirtualCode<'_>, file: File) {
    let mut copies = Vec::new();
    for block in &function.blocks {
        // The sort below is stable, so among equals the copies that define a block's phis stay first.
        copies.extend(block.groups.iter().filter_map(|group| Some((block.weight, group.as_copy()?))));
    }
    let is_free = |var: Var| function.variables[var].file == file && function.variables[var].fixed.is_none();
    copies.retain(|&(_, (to, from))| is_free(to) && is_free(from));
    copies.sort_by_key(|&(weight, _)| Reverse(weight));

    let count = function.variables.len();
    let (sets, neighbours) = (DisjointSets::new(count), interference(function, file));
    let mut merged = MergedVars { function, sets, neighbours };
    copies.into_iter().for_each(|(_, (to, from))| merged.join(to, from));
    let names: Vec<Var> = (0..count).map(|var| merged.find(Var::new(var))).collect();
    for block in &mut function.blocks {
        block.groups.iter_mut().for_each(|group| group.rename(|var| names[var]));
        block.groups.retain(|group| group.as_copy().is_none_or(|(to, from)| to != from));
        block.exit.uses_mut().into_iter().for_each(|var| *var = names[*var]);
    }
}

impl MergedVars<'_, '_> {
    fn find(&self, var: Var) -> Var {
        Var::new(self.sets.find(var.index()))
    }

    /// Merges `a` and `b` unless they interfere. Halves of two pairs merge only if both are low or both high,
    /// and then their partners merge too.
    fn join(&mut self, a: Var, b: Var) {
        let (a, b) = (self.find(a), self.find(b));
        let joins = match (self.function.variables[a].partner, self.function.variables[b].partner) {
            (Some((first, is_odd)), Some((second, second_is_odd))) if is_odd == second_is_odd => {
                vec![(a, b), (first, second)]
            }
            (Some(_), Some(_)) => return,
            (None, Some(_)) => vec![(b, a)],
            (_, None) => vec![(a, b)],
        };
        if a == b || joins.iter().any(|&(kept, gone)| self.neighbours[kept].contains(&gone)) {
            return;
        }
        for (kept, gone) in joins {
            self.sets.absorb(kept.index(), gone.index());
            for neighbour in std::mem::take(&mut self.neighbours[gone]) {
                self.neighbours[neighbour].remove(&gone);
                self.neighbours[neighbour].insert(kept);
                self.neighbours[kept].insert(neighbour);
            }
        }
    }
}
