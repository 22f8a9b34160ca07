//! Reorders a sum of products so that it reads a delay line from the oldest value to the newest.
//!
//! A delay line is a chain of phis, as in a filter whose loop ends with `x2 = x1; x1 = x0`. If `x2` is read
//! first, it is dead before `x1` needs its register, and each stage of the line costs only one copy.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::code::{Arg, Block, Var, VirtualCode, VirtualInstr};
use crate::arch::hlx::isa::{File, Isa};

/// Each multiply, and the multiply-accumulate of the same product.
const PRODUCTS: [[&str; 2]; 6] = [
    ["LX_mpy_w_h", "LX_mpa_wh"],
    ["LX_mpy_w_huh", "LX_mpa_whuh"],
    ["LX_mpy_uw_uh", "LX_mpa_wuh"],
    ["LX_mpyr_w_h", "LX_mpar_wh"],
    ["LX_mpyr_w_huh", "LX_mpar_whuh"],
    ["LX_mpyr_uw_uh", "LX_mpar_wuh"],
];

/// Sorts each chain of multiply-accumulates by the age of its factors, oldest first.
pub fn order_chains(function: &mut VirtualCode<'_>) {
    let (counts, ages) = (function.use_counts(), ages(function));
    for block in &mut function.blocks {
        while let Some(chain) = chains(block, &counts)
            .into_iter()
            .find(|chain| !chain.is_sorted_by_key(|&at| age(block, at, &ages)))
        {
            reorder(function.isa, block, &chain, &ages);
        }
    }
}

/// Returns the age of each vector phi: how many phis of its block its value has passed through.
fn ages(function: &VirtualCode<'_>) -> FxHashMap<Var, u32> {
    let mut ages = FxHashMap::default();
    for block in &function.blocks {
        let phis = || block.phis.iter().filter(|phi| function.variables[phi.result].file == File::Vector);
        let newer = |var: &Var| {
            let inputs = &phis().find(|phi| phi.result == *var)?.inputs;
            phis().map(|phi| phi.result).find(|&other| inputs.iter().any(|input| input.1 == other))
        };
        let age = |var: Var| std::iter::successors(Some(var), newer).take(block.phis.len()).count() as u32;
        ages.extend(phis().map(|phi| (phi.result, age(phi.result))));
    }
    ages
}

/// Returns the row of [`PRODUCTS`] that has `op`.
fn kind(op: &VirtualInstr<'_>) -> Option<[&'static str; 2]> {
    PRODUCTS.into_iter().find(|kind| kind.contains(&op.form.name()))
}

fn factors<'o>(op: &'o VirtualInstr<'_>) -> &'o [Arg] {
    &op.inputs[op.inputs.len() - 2..]
}

/// Returns the sort key of the product at position `at`: the age of its oldest factor, reversed.
fn age(block: &Block<'_>, at: usize, ages: &FxHashMap<Var, u32>) -> Reverse<Option<u32>> {
    Reverse(
        factors(&block.groups[at].0[0])
            .iter()
            .flat_map(Arg::vars)
            .filter_map(|var| ages.get(var).copied())
            .max(),
    )
}

/// Returns the positions of the products in each chain. In a chain, only the next product reads each partial
/// sum.
fn chains(block: &Block<'_>, counts: &[u32]) -> Vec<Vec<usize>> {
    let (mut chains, mut by_sum) = (Vec::<Vec<usize>>::new(), FxHashMap::<&[Var], usize>::default());
    for (at, op) in
        block.groups.iter().map(|group| &group.0[0]).enumerate().filter(|(_, op)| kind(op).is_some())
    {
        let chain = by_sum.remove(op.inputs[0].vars()).unwrap_or_else(|| {
            chains.push(Vec::new());
            chains.len() - 1
        });
        chains[chain].push(at);
        if op.result.iter().all(|half| counts[half.index()] == 1) {
            by_sum.insert(&op.result, chain);
        }
    }
    chains
}

/// Sorts the products of `chain`, and moves them all to the position of the last, where every factor is
/// defined.
fn reorder<'i>(isa: &'i Isa<'i>, block: &mut Block<'i>, chain: &[usize], ages: &FxHashMap<Var, u32>) {
    let mut sorted = chain.to_vec();
    sorted.sort_by_key(|&at| age(block, at, ages));
    let relink = |(&link, &term): (&usize, &usize)| {
        let (link, term) = (&block.groups[link].0[0], &block.groups[term].0[0]);
        let sum = &link.inputs[..link.inputs.len() - 2];
        let opcode = kind(term).expect("it is in a chain")[sum.len()];
        VirtualInstr::new(isa.form(opcode), &link.result, [sum, factors(term)].concat()).into()
    };
    let links: Vec<_> = chain.iter().zip(&sorted).map(relink).collect();
    chain.iter().rev().for_each(|&at| _ = block.groups.remove(at));
    let at = chain[chain.len() - 1] + 1 - chain.len();
    block.groups.splice(at..at, links);
}
