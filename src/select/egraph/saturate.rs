//! Saturation: adds optional alternatives in rounds. After the first, a round visits only the new nodes and
//! the users of classes that grew.

use std::ops::ControlFlow;

use super::BlockGraph;
use crate::error::Result;
use crate::rules::lang::{Exactness, RuleSet};
use crate::rules::rewrite::{Builder, Match, Root, match_node};
use crate::rules::term::{ClassId, Flags, Graph, Node, Op};

/// A block's budget is this many matches, and `MATCHES_PER_NODE` more for each node. It counts matches and
/// not time, so that output is the same on every machine.
const BASE_MATCHES: usize = 64;
const MATCHES_PER_NODE: usize = 2;
const MAX_ROUNDS: u32 = 4;
/// Keeps one crowded class from spending the whole block's budget.
const MAX_MATCHES_AT_NODE: usize = 16;

impl<'t> BlockGraph<'t> {
    /// Applies the `combine` rules until nothing changes or the budget runs out. Returns whether the graph
    /// changed.
    pub fn saturate(&mut self) -> Result<bool> {
        let (tables, mut has_changed) = (self.tables, self.add_pairs());
        let mut budget = BASE_MATCHES + MATCHES_PER_NODE * self.node_count();
        let mut pending: Vec<ClassId> = (0..self.node_count()).map(ClassId::from).collect();
        let mut matches = Vec::new();
        for round in 0..MAX_ROUNDS {
            let (first_new, mut grown) = (self.node_count(), Vec::new());
            for &id in &pending {
                self.collect(&tables.combine, id, &mut matches);
                // Every node was simplified when it was added, but its operands may have gained forms since.
                if round > 0 {
                    self.collect(&tables.simplify, id, &mut matches);
                }
                matches.truncate(budget);
                budget -= matches.len();
                for found in matches.drain(..) {
                    if self.fire(&found).is_some_and(|equal| self.union(id, equal)) {
                        self.rewrites += 1;
                        grown.push(id);
                    }
                }
            }
            if grown.is_empty() && first_new == self.node_count() {
                break;
            }
            self.rebuild();
            has_changed = true;
            grown.iter_mut().for_each(|class| *class = self.egraph.find(*class));
            grown.sort_unstable();
            grown.dedup();
            pending = grown.iter().flat_map(|&class| self.egraph[class].parents()).collect();
            pending.extend((first_new..self.node_count()).map(ClassId::from));
            pending.sort_unstable();
            pending.dedup();
        }
        self.fuel.fault.take().map_or(Ok(has_changed), Err)
    }

    /// Adds the `concat` of each pair of neighbouring vector elements, even if nothing reads it, and the
    /// `extract` of each half. If a rule finds a packed form of the pair, the elements can then be read from
    /// that. Returns whether the graph grew.
    fn add_pairs(&mut self) -> bool {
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

    /// Appends to `matches` those of the exact `rules` at the node that was added as `id`.
    fn collect(&self, rules: &'t RuleSet, id: ClassId, matches: &mut Vec<Match<'t>>) {
        let node = self.egraph.id_to_node(id);
        if rules.index.entries(node.op).is_empty() || self.facts(id).constant().is_some() {
            return;
        }
        let root = Root { node, value: Some(id), flags: Flags::NONE, modes: self.modes };
        let pattern = |number: usize| {
            Some(&rules.rules[number])
                .filter(|rule| rule.exactness == Exactness::Exact)
                .map(|rule| &rule.pattern)
        };
        _ = match_node(&rules.index, pattern, self, &root, |number, bindings| {
            matches.push((&rules.rules[number], *bindings));
            if matches.len() < MAX_MATCHES_AT_NODE {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        });
    }
}
