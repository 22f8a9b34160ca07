//! Gives each variable of one file a register, or finds the ones to spill.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::code::{Function, Var};
use super::interference::interference;
use super::spill::recipes;
use crate::arch::hlx::isa::File;

/// r28 to r31 point to the two frames, to the caller's, and to the return address.
const FREE_SCALARS: u8 = 28;

/// A variable, or a pair by its lower half.
type Node = Var;

struct Painter<'f, 'i> {
    function: &'f Function<'i>,
    count: u8,
    neighbours: Vec<BTreeSet<Var>>,
    /// By variable: what it is copied to or from, and how often.
    copies: Vec<Vec<(Var, u64)>>,
    /// By variable: the words that spilling it would add.
    prices: Vec<u64>,
    registers: &'f mut Vec<Option<u8>>,
}

/// Sets `registers`, and returns the variables that got none. `None` if spilling cannot help.
pub fn colour(function: &Function<'_>, file: File, registers: &mut Vec<Option<u8>>) -> Option<Vec<Var>> {
    let size = function.variables.len();
    let count = if file == File::Scalar { FREE_SCALARS } else { file.count() };
    registers.extend(function.variables[registers.len()..].iter().map(|variable| variable.fixed));
    let (neighbours, copies, prices) = (interference(function, file), vec![Vec::new(); size], vec![0; size]);
    let mut painter = Painter { function, count, neighbours, copies, prices, registers };
    let mut nodes = painter.survey(file);

    // First come those that arrive in a register or leave in one, and then the order of the program.
    nodes.sort_by_key(|&node| !painter.has_fixed_copy(node));
    if painter.paint(&nodes, true).is_some_and(|evicted| evicted.is_empty()) {
        return Some(Vec::new());
    }
    nodes.sort_by_key(|&node| (!painter.has_fixed_copy(node), function.variables[node].partner.is_none()));
    painter.paint(&nodes, false)
}

impl Painter<'_, '_> {
    /// Counts copies and uses, and returns the nodes in the order that they appear.
    fn survey(&mut self, file: File) -> Vec<Node> {
        let function = self.function;
        let (recipes, mut nodes, mut seen) = (recipes(function), Vec::new(), BTreeSet::new());
        for block in function.cfg().order.into_iter().map(|id| &function.blocks[id]) {
            for group in &block.groups {
                if let Some((to, from)) = group.as_copy() {
                    self.copies[to].push((from, block.weight));
                    self.copies[from].push((to, block.weight));
                }
            }
            let in_groups =
                block.groups.iter().flat_map(|group| group.uses().chain(group.loaded()).chain(group.defs()));
            for var in in_groups.chain(block.exit.uses()) {
                let (variable, node) = (&function.variables[var], function.with_partner(var)[0]);
                self.prices[var] += block.weight * if recipes[var].is_some() { 1 } else { 2 };
                if variable.file == file && variable.fixed.is_none() && seen.insert(node) {
                    nodes.push(node);
                }
            }
        }
        nodes
    }

    fn has_fixed_copy(&self, node: Node) -> bool {
        let is_fixed = |&(other, _): &(Var, u64)| self.function.variables[other].fixed.is_some();
        self.function.with_partner(node).iter().any(|&var| self.copies[var].iter().any(is_fixed))
    }

    fn set(&mut self, node: Node, first: Option<u8>) {
        for (half, var) in (0..).zip(self.function.with_partner(node)) {
            self.registers[var] = first.map(|first| first + half);
        }
    }

    /// The nodes that are in the way of `node` at the register `first`.
    fn blockers(&self, node: Node, first: u8) -> BTreeSet<Node> {
        let of_half = |(register, var): (u8, Var)| {
            self.neighbours[var].iter().filter(move |&&other| self.registers[other] == Some(register))
        };
        let all = (first..).zip(self.function.with_partner(node)).flat_map(of_half);
        all.map(|&other| self.function.with_partner(other)[0]).collect()
    }

    /// The copies that vanish if `node` starts at `first`.
    fn gain(&self, node: Node, first: u8) -> u64 {
        let of_half = |(register, var): (u8, Var)| {
            self.copies[var].iter().filter(move |&&(other, _)| self.registers[other] == Some(register))
        };
        (first..).zip(self.function.with_partner(node)).flat_map(of_half).map(|&(_, weight)| weight).sum()
    }

    /// What spilling `node` costs, for each variable that it makes way for.
    fn price(&self, node: Node) -> Option<u64> {
        let (variable, vars) = (&self.function.variables[node], self.function.with_partner(node));
        let total = vars.iter().map(|&var| self.prices[var]).sum::<u64>();
        let relieved = vars.iter().map(|&var| self.neighbours[var].len() as u64).sum::<u64>();
        (variable.fixed.is_none() && !variable.is_temporary).then(|| (total << 16) / (relieved + 1))
    }

    /// With `spreads`, takes the register that has rested longest, which leaves packets the most freedom.
    fn paint(&mut self, nodes: &[Node], spreads: bool) -> Option<Vec<Var>> {
        nodes.iter().for_each(|&node| self.set(node, None));
        let (mut last_taken, mut evicted) = (vec![0; self.count.into()], Vec::new());
        for (time, &node) in (1..).zip(nodes) {
            let size = self.function.with_partner(node).len();
            let choices: Vec<_> =
                (0..self.count).step_by(size).map(|first| (first, self.blockers(node, first))).collect();
            let free = choices.iter().filter(|(_, blockers)| blockers.is_empty()).map(|&(first, _)| first);
            let rank = |&first: &u8| {
                let rested =
                    if spreads { last_taken[first.into()..][..size].iter().max().copied() } else { None };
                (Reverse(self.gain(node, first)), rested)
            };
            let first = match free.min_by_key(rank) {
                Some(first) => first,
                None => {
                    let priced = choices.iter().filter_map(|(first, blockers)| {
                        Some((
                            blockers.iter().map(|&other| self.price(other)).sum::<Option<u64>>()?,
                            Some((*first, blockers)),
                        ))
                    });
                    let own = self.price(node).map(|price| (price, None));
                    let Some((first, blockers)) =
                        own.into_iter().chain(priced).min_by_key(|choice| choice.0)?.1
                    else {
                        evicted.push(node);
                        continue;
                    };
                    blockers.iter().for_each(|&other| self.set(other, None));
                    evicted.extend(blockers);
                    first
                }
            };
            self.set(node, Some(first));
            last_taken[first.into()..][..size].fill(time);
        }
        Some(evicted.into_iter().flat_map(|node| self.function.with_partner(node)).collect())
    }
}
