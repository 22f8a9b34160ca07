//! Keeps the [`Facts`] of each class as egg merges them.

use egg::{Analysis, DidMerge};

use crate::rules::term::{ClassId, Facts, Graph, Node, Op, Operators};

pub type EGraph<'t> = egg::EGraph<Node, FactTable<'t>>;

/// The facts of every class, in one vector by class id. egg would keep them in its hash map of classes, which
/// is too slow for how often the matcher reads them.
#[derive(Debug)]
pub struct FactTable<'t> {
    operators: &'t Operators,
    by_class: Vec<Facts>,
    /// The facts of the node about to be added, or of the node that egg has just re-analysed.
    pending: Facts,
}

/// What egg stores for a class: its index into the table, or `None` for [`FactTable::pending`].
type Entry = Option<ClassId>;

impl<'t> FactTable<'t> {
    pub fn new(operators: &'t Operators, expected_nodes: usize) -> Self {
        Self { operators, by_class: Vec::with_capacity(expected_nodes), pending: Facts::default() }
    }

    /// Sets the facts of the node that will be added next. Call it before each `add`.
    pub fn prepare(&mut self, facts: Facts) {
        self.pending = mark_if_constant(facts);
    }

    /// Adds `other` to the facts of `class`. Returns whether they changed.
    pub fn learn(&mut self, class: ClassId, other: &Facts) -> bool {
        let facts = &mut self.by_class[usize::from(class)];
        let has_changed = facts.learn(other);
        *facts = mark_if_constant(*facts);
        has_changed
    }
}

/// Marks a value whose bits are all known as a constant, available from the start, whatever its nodes are.
fn mark_if_constant(facts: Facts) -> Facts {
    if facts.constant().is_some() {
        Facts { ops: facts.ops | Op::CONST.bit(), ready: 0, ..facts }
    } else {
        facts
    }
}

impl Analysis<Node> for FactTable<'_> {
    type Data = Entry;

    fn make(egraph: &mut egg::EGraph<Node, Self>, _node: &Node, id: ClassId) -> Entry {
        let table = &mut egraph.analysis;
        table.by_class.push(table.pending);
        Some(id)
    }

    fn remake(egraph: &mut egg::EGraph<Node, Self>, node: &Node, _id: ClassId) -> Entry {
        // A class keeps its time, which may be later than its operands' on purpose.
        egraph.analysis.pending =
            Facts { ready: u32::MAX, ..Facts::of_node(node, egraph, egraph.analysis.operators) };
        None
    }

    fn merge(&mut self, into: &mut Entry, from: Entry) -> DidMerge {
        let class = into.expect("a class has its own entry");
        let mut other = from.map_or(self.pending, |from| self.by_class[usize::from(from)]);
        let has_changed = self.learn(class, &other);
        let facts = &mut self.by_class[usize::from(class)];
        let changed = DidMerge(
            has_changed || other.ready < facts.ready,
            other.learn(facts) || from.is_some() && facts.ready < other.ready,
        );
        facts.ready = facts.ready.min(other.ready);
        facts.ops |= other.ops;
        changed
    }
}

impl Graph for EGraph<'_> {
    fn nodes(&self, class: ClassId) -> &[Node] {
        &self[class].nodes
    }

    fn facts(&self, class: ClassId) -> &Facts {
        &self.analysis.by_class[usize::from(egg::EGraph::find(self, class))]
    }

    fn find(&self, class: ClassId) -> ClassId {
        egg::EGraph::find(self, class)
    }
}
