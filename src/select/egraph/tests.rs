//! The validator and the printer, on graphs built node by node.

use super::*;
use crate::rules::term::Width;
use crate::testing::tables;

fn empty() -> BlockGraph<'static> {
    BlockGraph {
        tables: tables(),
        modes: Modes::default(),
        egraph: EGraph::new(FactTable::new(&tables().operators)),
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
