//! Keeps the [`Facts`] of each class as egg merges them.

use egg::{Analysis, DidMerge};

use crate::rules::term::{Facts, Graph, Id, Node, Op, Operators};

pub type EGraph<'t> = egg::EGraph<Node, FactTable<'t>>;

/// The facts live in one vector by class id: the matcher reads them far more often than egg's hash
/// map of classes could afford.
#[derive(Debug)]
pub struct FactTable<'t> {
    operators: &'t Operators,
    by_class: Vec<Facts>,
    /// Those of the node about to be added, or of the node just examined again.
    pending: Facts,
}

/// Where a class's facts are; `None` for [`FactTable::pending`].
type Entry = Option<Id>;

impl<'t> FactTable<'t> {
    pub fn new(operators: &'t Operators) -> Self {
        Self { operators, by_class: Vec::new(), pending: Facts::default() }
    }

    /// Must come before each `add`.
    pub fn prepare(&mut self, facts: Facts) {
        self.pending = settled(facts);
    }

    /// Returns whether users of the class could now learn more.
    pub fn learn(&mut self, class: Id, other: &Facts) -> bool {
        let facts = &mut self.by_class[usize::from(class)];
        let is_news = facts.learn(other);
        *facts = settled(*facts);
        is_news
    }
}

/// A value whose bits are all known is a constant, whatever its nodes say.
fn settled(facts: Facts) -> Facts {
    if facts.constant().is_some() {
        Facts { ops: facts.ops | Op::CONST.bit(), ready: 0, ..facts }
    } else {
        facts
    }
}

impl Analysis<Node> for FactTable<'_> {
    type Data = Entry;

    fn make(egraph: &mut egg::EGraph<Node, Self>, _node: &Node, id: Id) -> Entry {
        let table = &mut egraph.analysis;
        table.by_class.push(table.pending);
        Some(id)
    }

    fn remake(egraph: &mut egg::EGraph<Node, Self>, node: &Node, _id: Id) -> Entry {
        egraph.analysis.pending = Facts::of_node(node, egraph, egraph.analysis.operators);
        None
    }

    fn merge(&mut self, into: &mut Entry, from: Entry) -> DidMerge {
        let class = into.expect("a class has its own entry");
        let mut other = from.map_or(self.pending, |from| self.by_class[usize::from(from)]);
        let is_news = self.learn(class, &other);
        let facts = &mut self.by_class[usize::from(class)];
        let changed =
            DidMerge(is_news || other.ready < facts.ready, other.learn(facts) || facts.ready < other.ready);
        facts.ready = facts.ready.min(other.ready);
        facts.ops |= other.ops;
        changed
    }
}

impl Graph for EGraph<'_> {
    fn nodes(&self, value: Id) -> &[Node] {
        &self[value].nodes
    }

    fn facts(&self, value: Id) -> &Facts {
        &self.analysis.by_class[usize::from(egg::EGraph::find(self, value))]
    }

    fn find(&self, value: Id) -> Id {
        egg::EGraph::find(self, value)
    }
}
