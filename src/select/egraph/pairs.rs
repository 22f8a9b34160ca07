//! Offers neighbouring elements of a vector to the rules as one value, though nothing may read them as one.

use super::BlockGraph;
use crate::rules::rewrite::Builder;
use crate::rules::term::{Graph, Node, Op};

impl BlockGraph<'_> {
    /// Where a rule finds another way to compute a pair, each element can then be read from it.
    pub(super) fn add_pairs(&mut self) -> bool {
        let before = self.node_count();
        for [low, high] in std::mem::take(&mut self.pairs) {
            let width = self.facts(low).width;
            let pair = self.build(Node::new(Op::CONCAT, 2 * width, &[low, high]));
            for offset in [0, width] {
                let offset = self.constant(32, offset.into());
                self.build(Node::new(Op::EXTRACT, width, &[pair, offset]));
            }
        }
        let has_grown = self.node_count() > before;
        if has_grown {
            self.rebuild();
        }
        has_grown
    }
}
