//! Prints a block's e-graph.

use std::fmt::Write;

use super::{BlockGraph, Snapshot};
use crate::rules::term::{ClassId, Graph, Node, Op, Operators, sign_extend};

impl BlockGraph<'_> {
    /// Returns a line for each class, with its width and its nodes: `c4:32 uniform = (mul c1 2) | (shl c1 1)`.
    /// Constants are written where they are used. Classes are numbered as in the [`Snapshot`] that is tiled.
    pub fn print(&self) -> String {
        let (graph, mut text) = (self.snapshot(), String::new());
        for class in (0..graph.class_count()).map(ClassId::from) {
            let facts = graph.facts(class);
            if facts.constant().is_none() && facts.access().is_none() {
                let nodes =
                    graph.nodes(class).iter().map(|node| graph.node_text(node, &self.tables.operators));
                let uniform = if facts.uniform && facts.width > 0 { " uniform" } else { "" };
                _ = writeln!(
                    text,
                    "  c{class}:{}{uniform} = {}",
                    facts.width,
                    nodes.collect::<Vec<_>>().join(" | ")
                );
            }
        }
        text
    }
}

impl Snapshot {
    /// Returns `c` and the number of `class`; but for a constant its value, and for a memory access `mem`
    /// and its time.
    pub fn class_name(&self, class: ClassId) -> String {
        let facts = self.facts(class);
        match (facts.constant(), facts.access()) {
            (Some(bits), _) if facts.width == 1 => (bits == 1).to_string(),
            (Some(bits), _) => sign_extend(bits, facts.width).to_string(),
            (_, Some(access)) if access.skipped > 0 => format!("mem{}+{}", access.time, access.skipped),
            (_, Some(access)) => format!("mem{}", access.time),
            _ => format!("c{class}"),
        }
    }

    fn node_text(&self, node: &Node, operators: &Operators) -> String {
        match node.op {
            Op::INPUT => format!("input v{}", node.payload() as u32),
            Op::SYMBOL => format!("symbol {}", node.payload()),
            _ => {
                let args = node.args().iter().map(|&arg| format!(" {}", self.class_name(arg)));
                format!("({}{})", operators[node.op].name, args.collect::<String>())
            }
        }
    }
}
