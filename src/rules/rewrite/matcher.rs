//! A backtracking matcher behind an index on (root operator, operand position, operand operator).

use std::ops::ControlFlow;

use crate::rules::lang::{Bindings, Modes, Pattern, PatternIndex, Shape, Sieve, WidthTest, width_class};
use crate::rules::term::{ClassId, Flags, Graph, GraphId, MAX_ARITY, Node, mask};

/// The node that patterns are tried on. It need not be in the graph yet.
#[derive(Clone, Copy, Debug)]
pub struct Root<'n, I = ClassId> {
    pub node: &'n Node<I>,
    /// The value that the node computes, if it is in the graph.
    pub value: Option<I>,
    pub flags: Flags,
    pub modes: Modes,
}

/// Calls `found` with each match at `root` of each pattern in `index`, in the patterns' order. `pattern`
/// returns the pattern with a given number, or `None` to skip it.
pub fn match_node<'p, I: GraphId>(
    index: &PatternIndex,
    pattern: impl Fn(usize) -> Option<&'p Pattern>,
    graph: &impl Graph<I>,
    root: &Root<'_, I>,
    mut found: impl FnMut(usize, &Bindings<I>) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let (entries, sieves) = index.sieved(root.node.op);
    if entries.is_empty() {
        return ControlFlow::Continue(());
    }
    let args = root.node.args();
    let offered: [u64; MAX_ARITY] =
        std::array::from_fn(|index| args.get(index).map_or(0, |&arg| graph.facts(arg).ops));
    let widths = width_class(root.node.width, args.first().map_or(0, |&first| graph.facts(first).width));
    let mut bindings = Bindings {
        root_width: root.node.width,
        root_flags: root.flags,
        modes: root.modes,
        ..Bindings::default()
    };
    bindings.values[0] = root.value.unwrap_or_default();
    for (run, sieve) in entries.chunks(Sieve::SIZE).zip(sieves) {
        for position in sieve.passing(widths, &offered[..args.len()]) {
            let entry = &run[position];
            if entry.width.is_some_and(|width| width != root.node.width)
                || entry.swapped && args[0] == args[1]
            {
                continue;
            }
            let Some(pattern) = pattern(entry.pattern as usize) else { continue };
            bind_operands(&mut bindings, 1, args, entry.swapped);
            let first_untested = usize::from(!args.is_empty());
            match_from(pattern, first_untested, graph, &mut bindings, &mut |bindings| {
                found(entry.pattern as usize, bindings)
            })?;
        }
    }
    ControlFlow::Continue(())
}

/// Calls `found` with each match of `pattern` at any node of `value`.
#[inline]
pub fn match_value<I: GraphId>(
    pattern: &Pattern,
    graph: &impl Graph<I>,
    value: I,
    modes: Modes,
    mut found: impl FnMut(&Bindings<I>) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let facts = graph.facts(value);
    let root = &pattern.terms[0];
    if matches!(root.shape, Shape::Apply { op, .. } if facts.ops & op.bit() == 0)
        || matches!(root.width, WidthTest::Is(width) if width != facts.width)
    {
        return ControlFlow::Continue(());
    }
    let mut bindings = Bindings { root_width: facts.width, modes, ..Bindings::default() };
    bindings.values[0] = value;
    match_from(pattern, 0, graph, &mut bindings, &mut found)
}

fn bind_operands<I: GraphId>(bindings: &mut Bindings<I>, first: usize, args: &[I], swapped: bool) {
    for (index, &arg) in args.iter().enumerate() {
        bindings.values[first + if swapped && index < 2 { 1 - index } else { index }] = arg;
    }
}

/// Matches the terms of `pattern` from `start` on, and calls `found` with each complete match. The terms
/// before `start` have matched, and their operands are in `bindings`.
fn match_from<I: GraphId>(
    pattern: &Pattern,
    start: usize,
    graph: &impl Graph<I>,
    bindings: &mut Bindings<I>,
    found: &mut dyn FnMut(&Bindings<I>) -> ControlFlow<()>,
) -> ControlFlow<()> {
    for (position, term) in pattern.terms.iter().enumerate().skip(start) {
        let value = bindings.values[position];
        let facts = graph.facts(value);
        let width_fits = match term.width {
            WidthTest::Any => true,
            WidthTest::Is(width) => facts.width == width,
            WidthTest::Like(0) => facts.width == bindings.root_width,
            WidthTest::Like(earlier) => {
                facts.width == graph.facts(bindings.values[usize::from(earlier)]).width
            }
        };
        let fits = width_fits
            && match term.shape {
                Shape::Any => true,
                Shape::AnyConstant => facts.constant().is_some(),
                Shape::Literal(number) => facts.constant() == Some(number as u128 & mask(facts.width)),
                Shape::Same(earlier) => {
                    graph.find(value) == graph.find(bindings.values[usize::from(earlier)])
                }
                Shape::Apply { op, .. } if facts.ops & op.bit() == 0 => false,
                Shape::Apply { op, first, swaps, .. } => {
                    for node in graph.nodes(value).iter().filter(|node| node.op == op) {
                        let args = node.args();
                        for &swapped in &[false, true][..1 + usize::from(swaps && args[0] != args[1])] {
                            bind_operands(bindings, first.into(), args, swapped);
                            match_from(pattern, position + 1, graph, bindings, found)?;
                        }
                    }
                    false
                }
            };
        if !fits {
            return ControlFlow::Continue(());
        }
    }
    if pattern.guards_hold(graph, bindings) { found(bindings) } else { ControlFlow::Continue(()) }
}
