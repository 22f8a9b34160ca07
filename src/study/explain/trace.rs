//! Follows a chosen candidate back through the rules that led to it, to lines of the input.

use crate::select::ssa::ValueId;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::ControlFlow;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Choice;
use crate::rules::lang::{Argument, Bindings, Build, Pattern, Place};
use crate::rules::rewrite::{Application, Firing, match_value};
use crate::rules::term::{ClassId, Graph, GraphId, Op};
use crate::select::egraph::Snapshot;
use crate::select::emit::Selected;
use crate::select::ssa::{BlockId, Function};
use crate::select::tile::{Arg, Recipe};

/// Sorts import's firings first, and each firing before those that it triggered.
type FiringOrder = (Option<BlockId>, u32, Reverse<usize>);
type Lists<K, V> = FxHashMap<K, Vec<V>>;

pub struct Tracer<'s> {
    function: &'s Function<'s>,
    import: Makers<'s, ValueId>,
    blocks: Vec<BlockIndex<'s>>,
}

/// Firings, and which of them made or returned each id.
struct Makers<'s, I = ClassId> {
    firings: &'s [Firing<I>],
    made: Lists<I, usize>,
    returned: Lists<I, usize>,
}

struct BlockIndex<'s> {
    nodes: &'s [Application],
    makers: Makers<'s>,
    /// For each group of nodes that congruence merged, the one that was added first.
    first_node: FxHashMap<&'s Application, ClassId>,
    /// By class, the imported values in it and their nodes.
    originals: Lists<ClassId, (ValueId, Application)>,
    /// What egg knows each node to equal directly, and by which firing.
    neighbours: Lists<&'s Application, (&'s Application, usize)>,
}

#[derive(Default)]
pub struct Trace<'s> {
    firings: BTreeMap<FiringOrder, (&'s str, Place)>,
    pub lines: BTreeSet<u32>,
    seen: FxHashSet<Lead>,
    pending: Vec<Lead>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Lead {
    Node(BlockId, Application),
    Value(ValueId),
}

impl<'s> Trace<'s> {
    /// The name and the place of the rule of each firing.
    pub fn firings(&self) -> impl Iterator<Item = (&'s str, Place)> {
        self.firings.values().copied()
    }

    fn credit<I>(&mut self, block: Option<BlockId>, makers: &Makers<'s, I>, index: usize) -> &'s Firing<I> {
        let firing = &makers.firings[index];
        self.firings.insert((block, firing.made.start, Reverse(index)), (&firing.name, firing.place));
        firing
    }

    /// Adds the firings that `outer` triggered and that made no node, but returned one of `operands`, as `x + 0 => x` does.
    fn credit_picks<I: GraphId>(
        &mut self,
        block: Option<BlockId>,
        makers: &Makers<'s, I>,
        outer: usize,
        operands: &[I],
    ) {
        for &inner in operands.iter().filter_map(|operand| makers.returned.get(operand)).flatten() {
            let Firing { made, root, line, .. } = &makers.firings[inner];
            let around = &makers.firings[outer];
            if root.is_none() && inner < outer && *line == around.line && around.made.contains(&made.start) {
                self.credit(block, makers, inner);
            }
        }
    }
}

impl<'s, I: GraphId> Makers<'s, I> {
    fn new(firings: &'s [Firing<I>], returned_as: impl Fn(I) -> I) -> Self {
        let (mut made, mut returned) = (Lists::default(), Lists::default());
        for (index, firing) in firings.iter().enumerate() {
            firing.made.clone().for_each(|id| made.entry(I::from(id as usize)).or_default().push(index));
            returned.entry(returned_as(firing.result)).or_default().push(index);
        }
        Self { firings, made, returned }
    }

    /// Whether another firing triggered this one.
    fn is_nested(&self, index: usize) -> bool {
        let own = &self.firings[index];
        let mut around = self.made.get(&I::from(own.made.start as usize)).into_iter().flatten();
        around.any(|&outer| outer > index && self.firings[outer].line == own.line)
    }
}

impl<'s> BlockIndex<'s> {
    fn new(graph: &'s Snapshot, function: &Function<'_>) -> Self {
        let nodes = &graph.derivation.nodes[..];
        let makers = Makers::new(&graph.derivation.firings, |node| nodes[usize::from(node)].value);
        let first_node = nodes.iter().enumerate().rev().map(|(id, node)| (node, ClassId::from(id))).collect();
        let (mut originals, mut neighbours) = (Lists::default(), Lists::default());
        for (value, class) in graph.values() {
            let node = &function[value].node;
            let operands: Option<Vec<_>> = node.args().iter().map(|&arg| graph.class_of(arg)).collect();
            let original = operands.map(|operands| (value, Application::new(class, node.op, operands)));
            originals.entry(class).or_default().extend(original);
        }
        for &(from, to, firing) in &graph.derivation.equalities {
            let (from, to) = (&nodes[usize::from(from)], &nodes[usize::from(to)]);
            neighbours.entry(from).or_default().push((to, firing));
            neighbours.entry(to).or_default().push((from, firing));
        }
        Self { nodes, makers, first_node, originals, neighbours }
    }

    /// The firings on the shortest way from `start` to each of `goals` that has one.
    fn proofs<'g>(&self, start: &Application, goals: impl Iterator<Item = &'g Application>) -> Vec<usize> {
        let (mut came_from, mut queue) = (FxHashMap::default(), VecDeque::from([start]));
        while let Some(node) = queue.pop_front() {
            for &(next, firing) in self.neighbours.get(node).into_iter().flatten() {
                if next != start && !came_from.contains_key(next) {
                    came_from.insert(next, (node, firing));
                    queue.push_back(next);
                }
            }
        }
        let back = |goal| std::iter::successors(came_from.get(goal), |(node, _)| came_from.get(node));
        goals.flat_map(back).map(|&(_, firing)| firing).collect()
    }
}

impl<'s> Tracer<'s> {
    pub fn new(Selected { function, linked, .. }: Selected<'s>) -> Self {
        let import = Makers::new(function.history.as_deref().unwrap_or_default(), |value| value);
        let blocks = linked.blocks.iter().map(|block| BlockIndex::new(&block.graph, function)).collect();
        Self { function, import, blocks }
    }

    /// Adds to `trace` all that led to `choice`.
    pub fn follow(&self, choice: Choice<'_>, trace: &mut Trace<'s>) {
        let index = &self.blocks[choice.block.index()];
        for node in matched_nodes(choice) {
            let originals = index.originals.get(&node.value).into_iter().flatten();
            trace.pending.extend(originals.clone().map(|&(value, _)| Lead::Value(value)));
            for firing in index.proofs(&node, originals.map(|(_, original)| original)) {
                trace.credit(Some(choice.block), &index.makers, firing);
            }
            trace.pending.push(Lead::Node(choice.block, node));
        }
        while let Some(lead) = trace.pending.pop() {
            match lead {
                _ if !trace.seen.insert(lead.clone()) => {}
                Lead::Node(block, node) => self.follow_node(block, &node, trace),
                Lead::Value(value) => self.follow_value(value, trace),
            }
        }
    }

    fn follow_node(&self, block: BlockId, node: &Application, trace: &mut Trace<'s>) {
        let BlockIndex { nodes, makers, first_node, originals, .. } = &self.blocks[block.index()];
        let imported = originals.get(&node.value).into_iter().flatten().filter(|(_, own)| own == node);
        let before = trace.pending.len();
        trace.pending.extend(imported.map(|&(value, _)| Lead::Value(value)));
        let made = first_node.get(node).and_then(|id| makers.made.get(id));
        for &index in made.filter(|_| trace.pending.len() == before).into_iter().flatten() {
            let firing = trace.credit(Some(block), makers, index);
            let sources =
                firing.root.map(|root| &nodes[usize::from(root)]).into_iter().chain(&firing.matched);
            trace.pending.extend(sources.map(|source| Lead::Node(block, source.clone())));
            trace.credit_picks(Some(block), makers, index, node.operands());
        }
    }

    fn follow_value(&self, value: ValueId, trace: &mut Trace<'s>) {
        let (import, own) = (&self.import, &self.function[value]);
        trace.lines.insert(own.line);
        let returned = import.returned.get(&value).into_iter().flatten();
        let whole_lines = returned.filter(|&&index| !import.is_nested(index));
        for &index in import.made.get(&value).into_iter().flatten().chain(whole_lines) {
            let firing = trace.credit(None, import, index);
            trace.lines.insert(firing.line);
            trace.pending.extend(firing.matched.iter().map(|matched| Lead::Value(matched.value)));
            trace.credit_picks(None, import, index, own.node.args());
        }
    }
}

/// The nodes that `choice` computes. A candidate keeps only its operands, so its tile is matched again.
fn matched_nodes(choice: Choice<'_>) -> Vec<Application> {
    let (tables, graph, class) = (choice.selected.tables, &choice.tiling.graph, choice.key.class);
    let find = |pattern: &Pattern, class: ClassId, fits: &dyn Fn(&Bindings) -> Option<Vec<Application>>| {
        let mut found = None;
        _ = match_value(pattern, graph, class, choice.selected.function.modes, |bindings| {
            found = fits(bindings).map(|more| Application::all(pattern, bindings).chain(more).collect());
            if found.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        found
    };
    // The operators that a source modifier absorbs between `outer` and what the instruction reads.
    let absorbed = |outer: ClassId, arg: &Arg| {
        let read = arg.slot().map_or(arg.class(), |slot| choice.tiling.slots[slot as usize].class);
        let form = &tables.forms[usize::from(arg.form)];
        match &form.pattern {
            None => (outer == read).then(Vec::new),
            Some(pattern) => {
                find(pattern, outer, &|inner| (inner.values[usize::from(form.inner)] == read).then(Vec::new))
            }
        }
    };
    let nodes = match (choice.candidate.recipe, choice.tile()) {
        (_, Some(_)) if graph.facts(class).constant().is_some() => {
            Some(vec![Application::new(class, Op::CONST, [])])
        }
        (_, Some(tile)) => find(&tile.pattern, class, &|bindings| {
            let mut nodes = Vec::new();
            for (argument, arg) in tile.arguments.iter().zip(choice.tiling.args(choice.candidate)) {
                if let Argument::Value(Build::Matched(term), _) = argument {
                    nodes.extend(absorbed(bindings.values[usize::from(*term)], arg)?);
                }
            }
            Some(nodes)
        }),
        (Recipe::Result(result), _) => {
            let instruction =
                Choice::of(choice.selected, choice.operands()[0]).tile().and_then(|tile| tile.instruction);
            let output = instruction.map(|id| &tables.instructions[id].results[usize::from(result)]);
            output.and_then(|output| find(&output.meaning.as_ref()?.pattern, class, &|_| Some(Vec::new())))
        }
        (Recipe::Given(_), _) => Some(vec![Application::new(class, Op::INPUT, [])]),
        _ => None,
    };
    nodes.unwrap_or_default()
}
