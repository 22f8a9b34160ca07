//! Greedy graph colouring: gives each variable of one register file a register, or finds the ones to spill.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::code::{Var, VirtualCode};
use super::interference::interference;
use super::spill::rematerializable;
use crate::arch::hlx::convention::PRESERVED_SCALARS;
use crate::arch::hlx::isa::File;

/// r28 to r31 are reserved: the two frame pointers, the caller's frame and the return address.
const FREE_SCALARS: u8 = 28;

/// A variable, or a pair by its lower half.
type Node = Var;

/// The interference graph of one file, with costs, and the registers assigned so far.
struct Colouring<'f, 'i> {
    function: &'f VirtualCode<'i>,
    /// How many registers there are to assign.
    count: u8,
    neighbours: Vec<BTreeSet<Var>>,
    /// By variable: those that it is copied to or from, each with the copy's execution count.
    copies: Vec<Vec<(Var, u64)>>,
    /// By variable: the words that spilling it would add, weighted by loops.
    spill_costs: Vec<u64>,
    registers: &'f mut Vec<Option<u8>>,
}

/// Assigns `registers` to the variables of `file`. Returns those that must be spilled, or `None` if spilling
/// cannot help.
pub fn colour(function: &VirtualCode<'_>, file: File, registers: &mut Vec<Option<u8>>) -> Option<Vec<Var>> {
    let size = function.variables.len();
    let count = if file == File::Scalar { FREE_SCALARS } else { file.count() };
    registers.extend(function.variables[registers.len()..].iter().map(|variable| variable.fixed));
    let (neighbours, copies, spill_costs) =
        (interference(function, file), vec![Vec::new(); size], vec![0; size]);
    let mut colouring = Colouring { function, count, neighbours, copies, spill_costs, registers };
    let mut nodes = colouring.survey(file);

    // Arguments and results choose first, so that they can stay in their registers. Then program order.
    nodes.sort_by_key(|&node| !colouring.has_fixed_copy(node));
    if colouring.assign(&nodes, true).is_some_and(|evicted| evicted.is_empty()) {
        return Some(Vec::new());
    }
    // Registers are short. Try again with pairs before single variables, and pack them tightly.
    nodes.sort_by_key(|&node| (!colouring.has_fixed_copy(node), function.variables[node].partner.is_none()));
    colouring.assign(&nodes, false)
}

impl Colouring<'_, '_> {
    /// Records the copies and the spill costs. Returns the nodes of `file` in order of first appearance.
    fn survey(&mut self, file: File) -> Vec<Node> {
        let function = self.function;
        let (rematerializable, mut nodes, mut seen) =
            (rematerializable(function), Vec::new(), BTreeSet::new());
        for block in function.cfg().order.into_iter().map(|id| &function.blocks[id]) {
            for group in &block.groups {
                if let Some((to, from)) = group.as_copy() {
                    self.copies[to].push((from, block.weight));
                    self.copies[from].push((to, block.weight));
                }
                // A mux whose result has the register of an operand can be a conditional transfer.
                if let [mux] = &group.0[..]
                    && mux.form.name().starts_with("C2_mux")
                {
                    for operand in mux.read().skip(1) {
                        self.copies[mux.result[0]].push((operand, 1));
                        self.copies[operand].push((mux.result[0], 1));
                    }
                }
            }
            let in_groups =
                block.groups.iter().flat_map(|group| group.uses().chain(group.loaded()).chain(group.defs()));
            for var in in_groups.chain(block.exit.uses()) {
                let (variable, node) = (&function.variables[var], function.with_partner(var)[0]);
                self.spill_costs[var] += block.weight * if rematerializable[var].is_some() { 1 } else { 2 };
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

    /// Returns the nodes that interfere with `node` and hold a register that it needs if it starts at
    /// `first`.
    fn blockers(&self, node: Node, first: u8) -> BTreeSet<Node> {
        let of_half = |(register, var): (u8, Var)| {
            self.neighbours[var].iter().filter(move |&&other| self.registers[other] == Some(register))
        };
        let all = (first..).zip(self.function.with_partner(node)).flat_map(of_half);
        all.map(|&other| self.function.with_partner(other)[0]).collect()
    }

    /// Returns the weight of the copies that vanish if `node` starts at the register `first`.
    fn gain(&self, node: Node, first: u8) -> u64 {
        let of_half = |(register, var): (u8, Var)| {
            self.copies[var].iter().filter(move |&&(other, _)| self.registers[other] == Some(register))
        };
        (first..).zip(self.function.with_partner(node)).flat_map(of_half).map(|&(_, weight)| weight).sum()
    }

    /// Returns the cost of spilling `node` divided by its degree, or `None` if it cannot be spilled.
    fn spill_weight(&self, node: Node) -> Option<u64> {
        let (variable, vars) = (&self.function.variables[node], self.function.with_partner(node));
        let total = vars.iter().map(|&var| self.spill_costs[var]).sum::<u64>();
        let relieved = vars.iter().map(|&var| self.neighbours[var].len() as u64).sum::<u64>();
        (variable.fixed.is_none() && !variable.is_temporary).then(|| (total << 16) / (relieved + 1))
    }

    /// Colours `nodes` in order. Where no register is free, it evicts the node or its blockers, whichever is
    /// cheaper. Returns the evicted variables, or `None` if neither can be spilled.
    ///
    /// With `spreads` it takes the least recently assigned register, which leaves fewer false dependences for
    /// packing.
    fn assign(&mut self, nodes: &[Node], spreads: bool) -> Option<Vec<Var>> {
        nodes.iter().for_each(|&node| self.set(node, None));
        let (mut last_taken, mut evicted) = (vec![0; self.count.into()], Vec::new());
        for (time, &node) in (1..).zip(nodes) {
            let size = self.function.with_partner(node).len();
            let choices: Vec<_> =
                (0..self.count).step_by(size).map(|first| (first, self.blockers(node, first))).collect();
            let free = choices.iter().filter(|(_, blockers)| blockers.is_empty()).map(|&(first, _)| first);
            let rank = |&first: &u8| {
                let last_assigned =
                    if spreads { last_taken[first.into()..][..size].iter().max().copied() } else { None };
                // The prologue saves these by pairs.
                let needs_saving = self.count == FREE_SCALARS
                    && PRESERVED_SCALARS.contains(&first)
                    && last_taken[usize::from(first & !1)..][..2] == [0, 0];
                (Reverse(self.gain(node, first)), needs_saving, last_assigned)
            };
            let first = match free.min_by_key(rank) {
                Some(first) => first,
                None => {
                    let priced = choices.iter().filter_map(|(first, blockers)| {
                        Some((
                            blockers.iter().map(|&other| self.spill_weight(other)).sum::<Option<u64>>()?,
                            Some((*first, blockers)),
                        ))
                    });
                    let own = self.spill_weight(node).map(|spill_weight| (spill_weight, None));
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
