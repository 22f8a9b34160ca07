//! One e-graph for each basic block.
//!
//! Building a graph also legalizes it, with no budget. [`BlockGraph::saturate`] then adds optional
//! alternatives until its budget of matches is spent, so running out can make the code worse but never makes
//! selection fail.

mod analysis;
mod derivation;
mod print;
mod saturate;
mod snapshot;
#[cfg(test)]
mod tests;
mod validate;

use crate::select::ssa::ValueId;
use std::ops::ControlFlow;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::error::Result;
use crate::rules::lang::{Modes, RuleSet, Tables};
use crate::rules::rewrite::{Builder, Firing, Fuel, Match, Root, first_match, match_node};
use crate::rules::term::{ClassId, Facts, Flags, Graph, Node, Op, Traits};
use crate::select::ssa::{BlockId, Cfg, Function, Step, with_decided};

use analysis::{EGraph, FactTable};
pub use derivation::Derivation;
pub use snapshot::Snapshot;

/// Levels of a live-in's definition that a block sees: enough for `base + (sext index << 2) + offset`.
const LIVE_IN_DEPTH: u32 = 3;

/// The e-graph of one block: the values that it defines, and the live-ins that it reads.
pub struct BlockGraph<'t> {
    tables: &'t Tables,
    modes: Modes,
    egraph: EGraph<'t>,
    /// The class of each SSA value that this block defines or uses.
    classes: FxHashMap<ValueId, ClassId>,
    /// The SSA values of other blocks that this one may read.
    pub live_ins: Vec<ValueId>,
    /// The classes of the block's [`crate::select::ssa::Block::pairs`].
    pairs: Vec<[ClassId; 2]>,
    /// Their values, which keep the time that import gave them.
    paired: FxHashSet<ValueId>,
    fuel: Fuel,
    /// How many rules have changed the graph, for the statistics.
    pub rewrites: u32,
    /// The rules that fired, if the function records them.
    history: Option<Vec<Firing>>,
}

impl<'t> BlockGraph<'t> {
    /// Builds the legalized graph of `block`. Fails if a rule builds an ill-typed term.
    pub fn new(function: &Function<'_>, cfg: &Cfg, block: BlockId, tables: &'t Tables) -> Result<Self> {
        let own = &function.blocks[block];
        let (egraph, history) =
            (EGraph::new(FactTable::new(&tables.operators, own.steps.len() * 3)), function.history.as_ref());
        let mut graph = Self {
            tables,
            modes: function.modes,
            egraph: if history.is_some() { egraph.with_explanations_enabled() } else { egraph },
            history: history.map(|_| Vec::new()),
            classes: FxHashMap::with_capacity_and_hasher(own.steps.len() * 2, Default::default()),
            live_ins: Vec::new(),
            pairs: Vec::new(),
            paired: own.pairs.iter().flatten().copied().collect(),
            fuel: Fuel::default(),
            rewrites: 0,
        };
        for phi in &own.phis {
            graph.add_value(function, block, phi.value, 0);
        }
        for step in own.all_steps() {
            match step {
                Step::Compute(value) | Step::Effect(value) => {
                    _ = graph.add_value(function, block, *value, LIVE_IN_DEPTH)
                }
                Step::Fixed(fixed) => {
                    for &(value, _) in fixed.uses.iter().chain(&fixed.defs) {
                        graph.add_value(function, block, value, LIVE_IN_DEPTH);
                    }
                }
                Step::Access(_) => {}
            }
        }
        for phi in cfg.successors[block].iter().flat_map(|&successor| &function.blocks[successor].phis) {
            for &(_, input) in phi.inputs.iter().filter(|(from, _)| *from == block) {
                graph.add_value(function, block, input, 0);
            }
        }
        let class = |value: &ValueId| graph.classes.get(value).copied();
        graph.pairs = own.pairs.iter().filter_map(|[low, high]| Some([class(low)?, class(high)?])).collect();
        graph.rebuild();
        graph.fuel.fault.take().map_or(Ok(graph), Err)
    }

    /// Adds an SSA value after its operands, and returns its class. A live-in is an `input` leaf, merged with
    /// up to `depth` levels of its definition so that a tile can fold those.
    fn add_value(&mut self, function: &Function<'_>, block: BlockId, value: ValueId, depth: u32) -> ClassId {
        if let Some(&class) = self.classes.get(&value) {
            return class;
        }
        let source = &function[value];
        let is_live_in = source.block.is_some_and(|home| home != block);
        let mut class = None;
        if !is_live_in || depth > 0 && self.is_foldable(function, value) {
            let depth = if is_live_in { depth - 1 } else { LIVE_IN_DEPTH };
            let node = source.node.map(|arg| self.add_value(function, block, arg, depth));
            let waits = !is_live_in && !node.args().is_empty() && self.paired.contains(&value);
            class = Some(self.add_original(node, &source.facts, if waits { source.facts.ready } else { 0 }));
        }
        if is_live_in {
            let input = self.add_original(
                Node::leaf(Op::INPUT, source.node.width, usize::from(value) as u128),
                &with_decided(source.facts, value, &function.blocks[block].decided),
                0,
            );
            self.egraph.union(*class.get_or_insert(input), input);
            self.live_ins.push(value);
        }
        *self.classes.entry(value).or_insert(class.unwrap_or_default())
    }

    /// Returns whether the target lets another block recompute `value`, for example inside an address.
    fn is_foldable(&self, function: &Function<'_>, value: ValueId) -> bool {
        let root =
            Root { node: &function[value].node, value: Some(value), flags: Flags::NONE, modes: self.modes };
        let pattern = |number: usize| self.tables.foldable.get(number);
        !self.tables.operators.has(root.node.op, Traits::ANCHORED)
            && match_node(
                &self.tables.foldable_index,
                pattern,
                function,
                &root,
                |_, _| ControlFlow::Break(()),
            )
            .is_break()
    }

    /// Adds and legalizes a node that import has already simplified, with the facts `known` from there.
    fn add_original(&mut self, node: Node, known: &Facts, not_before: u32) -> ClassId {
        let node = node.canonical(self, &self.tables.operators);
        let mut facts = Facts::of_node(&node, self, &self.tables.operators);
        facts.learn(known);
        facts.ready = facts.ready.max(not_before);
        let (class, is_new) = self.insert(node, facts);
        if is_new && !node.args().is_empty() {
            let simpler =
                self.has_alternatives(&node).then(|| self.first_match(&self.tables.simplify, &node, None));
            self.merge_with_rewrite(class, &node, simpler.flatten());
        }
        class
    }

    /// Adds `node` and applies no rule. Returns its class, and whether it is new.
    fn insert(&mut self, node: Node, facts: Facts) -> (ClassId, bool) {
        // With explanations on, egg would give a known node another id, and the graph would differ.
        if let Some(known) = self.history.as_ref().and_then(|_| self.egraph.lookup(node)) {
            return (known, false);
        }
        let before = self.egraph.nodes().len();
        self.egraph.analysis.prepare(facts);
        let class = self.egraph.add(node);
        (class, self.egraph.nodes().len() > before)
    }

    /// Merges a new node with its `simpler` form if it has one, or else with that of the first `legalize`
    /// rule that matches.
    fn merge_with_rewrite(&mut self, class: ClassId, node: &Node, simpler: Option<Match<'t>>) {
        let found = simpler.or_else(|| self.first_match(&self.tables.legalize, node, Some(class)));
        if let Some(equal) = found.and_then(|found| self.apply(&found)) {
            self.union(class, equal);
        }
    }

    /// Returns whether an operand of `node`, other than a constant, has nodes with different operators.
    fn has_alternatives(&self, node: &Node) -> bool {
        node.args().iter().any(|&arg| {
            let ops = self.facts(arg).ops;
            ops & Op::CONST.bit() == 0 && !ops.is_power_of_two()
        })
    }

    fn first_match(&self, rules: &'t RuleSet, node: &Node, class: Option<ClassId>) -> Option<Match<'t>> {
        let root = Root { node, value: class, flags: Flags::NONE, modes: self.modes };
        first_match(rules, self, &root, false, &self.fuel)
    }

    /// Like [`Self::fire`], and counts the rewrite.
    fn apply(&mut self, found: &Match<'_>) -> Option<ClassId> {
        self.rewrites += 1;
        self.fire(found)
    }

    /// Builds the right side of a match and records the firing. Returns its class, which is not yet merged
    /// with the matched one, or `None` if it cannot be built.
    fn fire(&mut self, (rule, bindings): &Match<'_>) -> Option<ClassId> {
        let first = self.node_count() as u32;
        let result = self.instantiate(rule, bindings)?;
        let made = first..self.node_count() as u32;
        if let Some(history) = &mut self.history {
            history.push(Firing::new(rule, bindings, made, result, 0));
        }
        Some(result)
    }

    /// Restores congruence. The clock is a mock, because egg times each rebuild for its log and the real
    /// clock spins for up to 200 ms to calibrate itself on first use.
    fn rebuild(&mut self) {
        quanta::with_clock(&quanta::Clock::mock().0, || self.egraph.rebuild());
    }

    pub fn node_count(&self) -> usize {
        self.egraph.nodes().len()
    }

    pub fn class_count(&self) -> usize {
        self.egraph.number_of_classes()
    }
}

impl Graph for BlockGraph<'_> {
    fn nodes(&self, class: ClassId) -> &[Node] {
        Graph::nodes(&self.egraph, class)
    }

    fn facts(&self, class: ClassId) -> &Facts {
        self.egraph.facts(class)
    }

    fn find(&self, class: ClassId) -> ClassId {
        self.egraph.find(class)
    }
}

impl Builder for BlockGraph<'_> {
    fn tables(&self) -> &Tables {
        self.tables
    }

    /// Returns a class equal to `node`, after constant folding, simplifying, expanding and legalizing.
    fn build(&mut self, node: Node) -> ClassId {
        let tables = self.tables;
        let node = node.canonical(self, &tables.operators);
        if let Some(known) = self.egraph.lookup(node) {
            return known;
        }
        let facts = Facts::of_node(&node, self, &tables.operators);
        if node.args().is_empty() {
            return self.insert(node, facts).0;
        }
        if let Some(constant) = facts.constant() {
            return self.build(Node::constant(node.width, constant));
        }
        // A simpler form replaces the node. But if an operand has other forms, a rule or a tile may still
        // match the node through one of them, so both are kept.
        let simpler = self.first_match(&tables.simplify, &node, None);
        let replacing = match simpler {
            Some((rule, _)) if self.has_alternatives(&node) && !rule.yields_an_operand() => None,
            _ => simpler.or_else(|| self.first_match(&tables.expand, &node, None)),
        };
        if let Some(replacement) = replacing.and_then(|found| self.apply(&found)) {
            let class = self.find(replacement);
            self.egraph.analysis.learn(class, &facts);
            return class;
        }
        let class = self.insert(node, facts).0;
        self.merge_with_rewrite(class, &node, simpler);
        class
    }

    fn fuel(&mut self) -> &mut Fuel {
        &mut self.fuel
    }
}
