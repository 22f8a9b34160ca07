//! Checks the invariants of a block's e-graph, in linear time.

use rustc_hash::FxHashMap;

use super::BlockGraph;
use crate::rules::term::{Graph, Node};

impl BlockGraph<'_> {
    /// Checks that the graph is rebuilt (operands are canonical, and no node is in two classes), that each node
    /// is well typed and agrees with its class's facts, and that each class can be computed by the time that
    /// its facts say. Classes are named by egg's ids, since a broken graph has no snapshot.
    pub fn validate(&self) -> Result<(), String> {
        let operators = &self.tables.operators;
        let mut owners = FxHashMap::default();
        for class in self.egraph.classes() {
            let (id, facts) = (class.id, self.facts(class.id));
            for node in &class.nodes {
                let fault = if node.args().iter().any(|&arg| self.find(arg) != arg) {
                    "has an operand that is not canonical"
                } else if owners.insert(*node, id).is_some_and(|other| other != id) {
                    "is in another class too"
                } else if node.width != facts.width {
                    "differs from its class in width"
                } else if !node.args().is_empty() && !node.is_well_typed(self, operators) {
                    "is not well typed"
                } else if facts.ops & node.op.bit() == 0 {
                    "is missing from its class's set of operators"
                } else {
                    continue;
                };
                return Err(format!("`{}:{}` in class {id} {fault}", operators[node.op].name, node.width));
            }
            // Other nodes may need a later load, and tiling skips those. A constant needs no node at all.
            let is_on_time =
                |node: &Node| node.args().iter().all(|&arg| self.facts(arg).ready <= facts.ready);
            if facts.constant().is_none() && !class.nodes.iter().any(is_on_time) {
                return Err(format!(
                    "every node of class {id} has an operand that is ready later than the class"
                ));
            }
        }
        Ok(())
    }
}
