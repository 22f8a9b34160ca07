//! A frozen copy of an e-graph in dense arrays, for tiling.

use crate::select::ssa::ValueId;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{BlockGraph, Derivation};
use crate::rules::term::{ClassId, Facts, Graph, Node, Op, Width, mask};

/// The least room for the constants that tiles add.
const SPARE_CONSTANTS: usize = 7;

/// The classes of a block, numbered from 0. Only constants can still be added.
#[derive(Debug, Default)]
pub struct Snapshot {
    facts: Vec<Facts>,
    /// By class: its range of `nodes`.
    spans: Vec<Range<u32>>,
    nodes: Vec<Node>,
    constants: FxHashMap<(Width, u128), ClassId>,
    /// The class of each SSA value.
    classes: FxHashMap<ValueId, ClassId>,
    /// Empty unless the function has a history.
    pub derivation: Derivation,
}

impl BlockGraph<'_> {
    /// Returns a copy with the classes numbered densely. A class known to be constant keeps only that
    /// constant.
    pub fn snapshot(&self) -> Snapshot {
        let mut snapshot = Snapshot::default();
        let constants = SPARE_CONSTANTS + self.class_count() / 8;
        snapshot.facts.reserve(self.class_count() + constants);
        snapshot.spans.reserve(self.class_count() + constants);
        snapshot.nodes.reserve(self.node_count() + constants);
        snapshot.constants.reserve(constants);
        let roots = || (0..self.node_count()).map(ClassId::from).filter(|&id| self.find(id) == id);
        let mut renamed = vec![ClassId::default(); self.node_count()];
        for root in roots() {
            let facts = self.facts(root);
            renamed[usize::from(root)] = match facts.constant() {
                Some(value) => snapshot.constant(facts.width, value),
                None => snapshot.add_class(*facts, 0..0),
            };
        }
        let rename = |id: ClassId| renamed[usize::from(self.find(id))];
        for root in roots().filter(|&root| self.facts(root).constant().is_none()) {
            let start = snapshot.nodes.len();
            for mut node in Graph::nodes(self, root).iter().copied() {
                node.args_mut().iter_mut().for_each(|arg| *arg = rename(*arg));
                let node = node.canonical(&snapshot, &self.tables.operators);
                if !snapshot.nodes[start..].contains(&node) {
                    snapshot.nodes.push(node);
                }
            }
            snapshot.spans[usize::from(rename(root))] = start as u32..snapshot.nodes.len() as u32;
        }
        snapshot.classes = self.classes.clone();
        snapshot.classes.values_mut().for_each(|class| *class = rename(*class));
        snapshot.derivation = self.derivation(rename).unwrap_or_default();
        snapshot
    }
}

impl Snapshot {
    pub fn class_count(&self) -> usize {
        self.facts.len()
    }

    /// Returns the class of an SSA value, if this block defines or uses it.
    pub fn class_of(&self, value: ValueId) -> Option<ClassId> {
        self.classes.get(&value).copied()
    }

    /// Returns each SSA value that this block defines or uses, with its class, in no fixed order.
    pub fn values(&self) -> impl Iterator<Item = (ValueId, ClassId)> {
        self.classes.iter().map(|(&value, &class)| (value, class))
    }

    /// Returns the class of a constant, and adds it if the graph has none: a tile may compute a new
    /// immediate.
    pub fn constant(&mut self, width: Width, value: u128) -> ClassId {
        let value = value & mask(width);
        self.constants.get(&(width, value)).copied().unwrap_or_else(|| {
            let at = self.nodes.len() as u32;
            self.nodes.push(Node::constant(width, value));
            let class = self
                .add_class(Facts { ops: Op::CONST.bit(), ..Facts::of_constant(width, value) }, at..at + 1);
            self.constants.insert((width, value), class);
            class
        })
    }

    fn add_class(&mut self, facts: Facts, span: Range<u32>) -> ClassId {
        self.facts.push(facts);
        self.spans.push(span);
        ClassId::from(self.facts.len() - 1)
    }
}

impl Graph for Snapshot {
    fn nodes(&self, class: ClassId) -> &[Node] {
        let span = &self.spans[usize::from(class)];
        &self.nodes[span.start as usize..span.end as usize]
    }

    fn facts(&self, class: ClassId) -> &Facts {
        &self.facts[usize::from(class)]
    }
}
