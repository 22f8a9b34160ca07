//! Gives the two sides of a copy one name, wherever they can have one register.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::code::{Function, Var};
use super::interference::interference;
use crate::arch::hlx::isa::File;
use crate::index::DisjointSets;

struct Classes<'f, 'i> {
    function: &'f mut Function<'i>,
    sets: DisjointSets,
    /// Between the names of classes.
    neighbours: Vec<BTreeSet<Var>>,
}

pub fn coalesce(function: &mut Function<'_>, file: File) {
    let mut copies = Vec::new();
    for block in &function.blocks {
        // In program order, which has the copies that start a block, and so define its phis, first.
        copies.extend(block.groups.iter().filter_map(|group| Some((block.weight, group.as_copy()?))));
    }
    let is_free = |var: Var| function.variables[var].file == file && function.variables[var].fixed.is_none();
    copies.retain(|&(_, (to, from))| is_free(to) && is_free(from));
    copies.sort_by_key(|&(weight, _)| Reverse(weight));

    let count = function.variables.len();
    let (sets, neighbours) = (DisjointSets::new(count), interference(function, file));
    let mut classes = Classes { function, sets, neighbours };
    copies.into_iter().for_each(|(_, (to, from))| classes.join(to, from));
    let names: Vec<Var> = (0..count).map(|var| classes.find(Var::new(var))).collect();
    for block in &mut function.blocks {
        block.groups.iter_mut().for_each(|group| group.rename(|var| names[var]));
        block.groups.retain(|group| group.as_copy().is_none_or(|(to, from)| to != from));
        block.exit.uses_mut().into_iter().for_each(|var| *var = names[*var]);
    }
}

impl Classes<'_, '_> {
    fn find(&self, var: Var) -> Var {
        Var::new(self.sets.find(var.index()))
    }

    /// Two halves of pairs join only if they are the same half, and then their partners do too.
    fn join(&mut self, a: Var, b: Var) {
        let (a, b) = (self.find(a), self.find(b));
        let joins = match (self.function.variables[a].partner, self.function.variables[b].partner) {
            (Some((first, is_odd)), Some((second, is_also))) if is_odd == is_also => {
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
