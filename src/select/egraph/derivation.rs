//! The history of an e-graph, for `eggsel explain`: the rule that made each node, and the one behind each
//! union.

use super::BlockGraph;
use crate::rules::rewrite::{Application, Firing};
use crate::rules::term::{ClassId, Graph};

/// A graph's nodes, firings and unions. Classes are numbered as in the snapshot, and nodes in the order in
/// which they were added.
#[derive(Debug, Default)]
pub struct Derivation {
    pub nodes: Vec<Application>,
    /// Their `root`, `made` and `result` are numbers of nodes, not of classes.
    pub firings: Vec<Firing>,
    /// Two nodes, and the firing that showed them equal.
    pub equalities: Vec<(ClassId, ClassId, usize)>,
}

impl BlockGraph<'_> {
    /// Merges the node `root` with `equal`, the result of the latest firing. Returns whether they were in
    /// different classes. A firing that changed nothing is dropped from the history.
    pub(super) fn union(&mut self, root: ClassId, equal: ClassId) -> bool {
        let Some(history) = &mut self.history else { return self.egraph.union(root, equal) };
        let latest = history.len() - 1;
        if history[latest].made.is_empty() && self.egraph.find(root) == self.egraph.find(equal) {
            history.pop();
            return false;
        }
        history[latest].root = Some(root);
        self.egraph.union_trusted(root, equal, latest.to_string())
    }

    /// Returns the history with its classes renumbered by `rename`, or `None` if none was kept.
    pub(super) fn derivation(&self, rename: impl Fn(ClassId) -> ClassId) -> Option<Derivation> {
        let mut firings = self.history.clone()?;
        for matched in firings.iter_mut().flat_map(|firing| &mut firing.matched) {
            *matched = matched.renamed(&rename);
        }
        let nodes = self.egraph.nodes().iter().enumerate().map(|(id, node)| {
            Application::new(self.find(ClassId::from(id)), node.op, node.args().iter().copied())
                .renamed(&rename)
        });
        // The union of a live-in with its definition has no firing.
        let equalities = self.egraph.get_union_equalities().into_iter();
        let equalities =
            equalities.filter_map(|(from, to, why)| Some((from, to, why.as_str().parse().ok()?)));
        Some(Derivation { nodes: nodes.collect(), firings, equalities: equalities.collect() })
    }
}
