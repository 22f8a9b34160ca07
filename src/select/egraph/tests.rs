//! The validator and the printer, on graphs built node by node.

use super::*;
use crate::rules::rewrite::match_value;
use crate::rules::term::Width;
use crate::testing::tables;

fn empty() -> BlockGraph<'static> {
    BlockGraph {
        tables: tables(),
        modes: Modes::default(),
        egraph: EGraph::new(FactTable::new(&tables().operators, 0)),
        classes: FxHashMap::default(),
        live_ins: Vec::new(),
        pairs: Vec::new(),
        paired: Default::default(),
        fuel: Fuel::default(),
        rewrites: 0,
        history: None,
    }
}

/// Adds `node` with its true facts as `damage` leaves them, and applies no rule.
fn add_damaged(graph: &mut BlockGraph<'_>, node: Node, damage: fn(&mut Facts)) -> ClassId {
    let mut facts = Facts::of_node(&node, graph, &tables().operators);
    damage(&mut facts);
    graph.insert(node, facts).0
}

fn add(graph: &mut BlockGraph<'_>, op: Op, width: Width, args: &[ClassId]) -> ClassId {
    add_damaged(graph, Node::new(op, width, args), |_| {})
}

/// Adds the SSA value `number`, defined at time 5.
fn input(graph: &mut BlockGraph<'_>, width: Width, number: u128) -> ClassId {
    graph.build(Node::leaf(Op::INPUT, width, 5 << 32 | number))
}

#[test]
fn a_class_is_printed_with_all_its_nodes() {
    let graph = &mut empty();
    let (x, one) = (input(graph, 32, 7), graph.build(Node::constant(32, 1)));
    let (sum, shift) = (add(graph, Op::ADD, 32, &[x, x]), add(graph, Op::SHL, 32, &[x, one]));
    graph.union(sum, shift);
    graph.rebuild();
    assert_eq!(graph.validate(), Ok(()));
    assert_eq!(graph.print(), "  c0:32 = input v7\n  c2:32 = (add c0 c0) | (shl c0 1)\n");
}

#[test]
fn a_broken_graph_is_reported() {
    let fault = |damage: fn(&mut BlockGraph<'_>, [ClassId; 3])| {
        let graph = &mut empty();
        let inputs = [(32, 0), (32, 1), (64, 2)].map(|(width, number)| input(graph, width, number));
        damage(graph, inputs);
        graph.validate().unwrap_err()
    };
    let not_rebuilt = fault(|graph, [x, y, _]| {
        add(graph, Op::SUB, 32, &[x, y]);
        graph.union(x, y);
    });
    assert!(not_rebuilt.contains("not canonical"));
    let repeated = fault(|graph, [x, y, _]| {
        let node = graph.egraph[x].nodes[0];
        graph.egraph[y].nodes.push(node);
    });
    assert!(repeated.contains("another class"));
    assert!(fault(|graph, [x, _, wide]| _ = graph.union(x, wide)).contains("in width"));
    assert!(fault(|graph, [x, _, wide]| _ = add(graph, Op::ADD, 32, &[x, wide])).contains("not well typed"));
    let unlisted =
        fault(|graph, [x, ..]| _ = add_damaged(graph, Node::new(Op::ABS, 32, &[x]), |facts| facts.ops = 0));
    assert!(unlisted.contains("set of operators"));
    let early =
        fault(|graph, [x, ..]| _ = add_damaged(graph, Node::new(Op::ABS, 32, &[x]), |facts| facts.ready = 4));
    assert!(early.contains("ready later"));
}

#[test]
fn the_index_hides_no_rule_at_any_width() {
    const WIDTHS: [Width; 9] = [1, 8, 16, 24, 32, 64, 96, 128, 256];
    let (graph, mut nodes) = (&mut empty(), Vec::new());
    for (width, other) in WIDTHS.into_iter().flat_map(|width| WIDTHS.map(|other| (width, other))) {
        let ([x, y], z) = ([0, 1].map(|number| input(graph, width, number)), input(graph, other, 2));
        let zero = graph.build(Node::constant(32, 0));
        let narrower = (other < width).then(|| Node::new(Op::EXTRACT, other, &[x, zero]));
        let wider = (other > width).then(|| Node::new(Op::SEXT, other, &[x]));
        nodes.extend([Op::ADD, Op::MUL, Op::XOR, Op::UDIV].map(|op| Node::new(op, width, &[x, y])));
        nodes.extend([Node::new(Op::ULT, 1, &[x, y]), Node::new(Op::CONCAT, width + other, &[x, z])]);
        nodes.extend(narrower.into_iter().chain(wider));
    }
    let mut matches = 0;
    for node in nodes {
        let class = add_damaged(graph, node, |_| {});
        for set in [&tables().simplify, &tables().expand, &tables().legalize, &tables().combine] {
            let pattern = |number: usize| &set.rules[number].pattern;
            let root = Root { node: &node, value: Some(class), flags: Flags::NONE, modes: graph.modes };
            let mut indexed = Vec::new();
            _ = match_node(
                &set.index,
                |number| Some(pattern(number)),
                graph,
                &root,
                |number, _| {
                    indexed.push(number);
                    ControlFlow::Continue(())
                },
            );
            indexed.dedup();
            let is_match = |&number: &usize| {
                match_value(pattern(number), graph, class, graph.modes, |_| ControlFlow::Break(())).is_break()
            };
            assert_eq!(indexed, Vec::from_iter((0..set.rules.len()).filter(is_match)), "{node:?}");
            matches += indexed.len();
        }
    }
    assert!(matches > 100);
}
