//! Adds up a chain of products from the oldest value of a delay line to the newest.
//!
//! Each value is then done with before the next needs its register, so the line moves by one copy a stage.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::code::{Arg, Block, Function, Op, Var};
use crate::arch::hlx::isa::{File, Isa};

/// Each multiplication, and the one that adds the same product.
const PRODUCTS: [[&str; 2]; 6] = [
    ["LX_mpy_w_h", "LX_mpa_wh"],
    ["LX_mpy_w_huh", "LX_mpa_whuh"],
    ["LX_mpy_uw_uh", "LX_mpa_wuh"],
    ["LX_mpyr_w_h", "LX_mpar_wh"],
    ["LX_mpyr_w_huh", "LX_mpar_whuh"],
    ["LX_mpyr_uw_uh", "LX_mpar_wuh"],
];

pub fn order_chains(function: &mut Function<'_>) {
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

/// For each vector phi, the number of phis that its value has come through.
fn ages(function: &Function<'_>) -> FxHashMap<Var, u32> {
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

fn kind(op: &Op<'_>) -> Option<[&'static str; 2]> {
    PRODUCTS.into_iter().find(|kind| kind.contains(&op.form.name()))
}

fn factors<'o>(op: &'o Op<'_>) -> &'o [Arg] {
    &op.inputs[op.inputs.len() - 2..]
}

fn age(block: &Block<'_>, at: usize, ages: &FxHashMap<Var, u32>) -> Reverse<Option<u32>> {
    Reverse(
        factors(&block.groups[at].0[0])
            .iter()
            .flat_map(Arg::vars)
            .filter_map(|var| ages.get(var).copied())
            .max(),
    )
}

/// The positions of the products whose sums only the next of them reads.
fn chains(block: &Block<'_>, counts: &[u32]) -> Vec<Vec<usize>> {
    let mut chains: Vec<Vec<usize>> = Vec::new();
    for (at, op) in
        block.groups.iter().map(|group| &group.0[0]).enumerate().filter(|(_, op)| kind(op).is_some())
    {
        let is_continued = |chain: &&mut Vec<usize>| {
            let sum = &block.groups[chain[chain.len() - 1]].0[0].result;
            op.inputs[0].vars() == &sum[..] && sum.iter().all(|half| counts[half.index()] == 1)
        };
        match chains.iter_mut().find(is_continued) {
            Some(chain) => chain.push(at),
            None => chains.push(vec![at]),
        }
    }
    chains
}

/// The whole chain moves to its last place, where every factor is ready.
fn reorder<'i>(isa: &'i Isa<'i>, block: &mut Block<'i>, chain: &[usize], ages: &FxHashMap<Var, u32>) {
    let mut sorted = chain.to_vec();
    sorted.sort_by_key(|&at| age(block, at, ages));
    let relink = |(&link, &term): (&usize, &usize)| {
        let (link, term) = (&block.groups[link].0[0], &block.groups[term].0[0]);
        let sum = &link.inputs[..link.inputs.len() - 2];
        let opcode = kind(term).expect("it is in a chain")[sum.len()];
        Op::new(isa.form(opcode), &link.result, [sum, factors(term)].concat()).into()
    };
    let links: Vec<_> = chain.iter().zip(&sorted).map(relink).collect();
    chain.iter().rev().for_each(|&at| _ = block.groups.remove(at));
    let at = chain[chain.len() - 1] + 1 - chain.len();
    block.groups.splice(at..at, links);
}
