//! Which blocks lie on every path to another.

use super::{BlockId, Cfg};

/// The dominator tree, numbered in preorder: a block dominates the `size` blocks from its number `first` on.
pub struct Dominators {
    parents: Vec<BlockId>,
    first: Vec<u32>,
    size: Vec<u32>,
}

impl Dominators {
    /// The graph is reducible, so back edges do not matter and one pass is enough.
    pub fn new(cfg: &Cfg) -> Self {
        let count = cfg.order.len();
        let (mut parents, mut first, mut size) = (vec![BlockId(0); count], vec![0; count], vec![1; count]);
        for &block in &cfg.order[1..] {
            let mut sources = cfg.predecessors[block].clone();
            sources.retain(|&from| !cfg.is_back_edge(from, block));
            // From the deepest up, a chain of early exits is walked only once.
            sources.sort_unstable_by_key(|&from| std::cmp::Reverse(cfg.rank[from]));
            let common = sources.into_iter().reduce(|mut one, mut other| {
                while one != other {
                    let deeper = if cfg.rank[one] > cfg.rank[other] { &mut one } else { &mut other };
                    *deeper = parents[*deeper];
                }
                one
            });
            parents[block] = common.unwrap_or(BlockId(0));
        }
        cfg.order[1..].iter().rev().for_each(|&block| size[parents[block]] += size[block]);
        let mut taken = vec![1; count];
        for &block in &cfg.order[1..] {
            first[block] = first[parents[block]] + taken[parents[block]];
            taken[parents[block]] += size[block];
        }
        Self { parents, first, size }
    }

    /// The immediate dominator.
    pub fn parent(&self, block: BlockId) -> BlockId {
        self.parents[block]
    }

    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        (self.first[above]..self.first[above] + self.size[above]).contains(&self.first[below])
    }
}
