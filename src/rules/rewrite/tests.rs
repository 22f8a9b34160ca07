//! Our matcher against egg's, on random e-graphs with merged classes.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use egg::{ENodeOrVar, PatternAst, Searcher, Var};
use quickcheck::{Arbitrary, Gen};

use super::{Root, match_node};
use crate::rules::lang::{self, Modes, Pattern, Shape, SourceFile, Tables};
use crate::rules::term::{ClassId, Facts, Flags, Graph, Node, Op};
use crate::testing::seeded;

const OPERATORS: [(&str, Op); 4] = [("add", Op::ADD), ("sub", Op::SUB), ("and", Op::AND), ("shl", Op::SHL)];
const VARIABLES: [&str; 3] = ["?a", "?b", "?c"];

struct Plain {
    egraph: egg::EGraph<Node, ()>,
    facts: Vec<Facts>,
}

impl Graph for Plain {
    fn nodes(&self, value: ClassId) -> &[Node] {
        &self.egraph[value].nodes
    }

    fn facts(&self, value: ClassId) -> &Facts {
        &self.facts[usize::from(self.find(value))]
    }

    fn find(&self, value: ClassId) -> ClassId {
        self.egraph.find(value)
    }
}

fn below(random: &mut Gen, bound: usize) -> usize {
    usize::arbitrary(random) % bound
}

fn random_pattern(random: &mut Gen, depth: usize, is_root: bool) -> String {
    match below(random, 8) {
        choice if is_root || depth > 0 && choice < 4 => {
            let operands = [(); 2].map(|()| random_pattern(random, depth - 1, false));
            format!("({}:32 {})", OPERATORS[choice % 4].0, operands.join(" "))
        }
        7 => "1".to_owned(),
        choice => VARIABLES[choice % 3].to_owned(),
    }
}

fn random_graph(random: &mut Gen) -> Plain {
    let mut egraph = egg::EGraph::<Node, ()>::default();
    let mut ids = vec![
        egraph.add(Node::constant(32, 1)),
        egraph.add(Node::leaf(Op::INPUT, 32, 0)),
        egraph.add(Node::leaf(Op::INPUT, 32, 1)),
    ];
    for _ in 0..24 {
        let args = [(); 2].map(|()| ids[below(random, ids.len())]);
        ids.push(egraph.add(Node::new(OPERATORS[below(random, 4)].1, 32, &args)));
    }
    for _ in 0..below(random, 12) {
        egraph.union(ids[below(random, ids.len())], ids[below(random, ids.len())]);
    }
    egraph.rebuild();
    let facts_of = |id: usize| {
        let ops = egraph[ClassId::from(id)].iter().fold(0, |ops, node| ops | node.op.bit());
        Facts {
            ops,
            ..if ops & Op::CONST.bit() != 0 { Facts::of_constant(32, 1) } else { Facts::unknown(32) }
        }
    };
    Plain { facts: (0..egraph.nodes().len()).map(facts_of).collect(), egraph }
}

/// egg knows nothing of commutativity, so it gets a pattern for each choice of `swapped` terms.
fn for_egg(pattern: &Pattern, term: usize, swapped: u32, ast: &mut PatternAst<Node>) -> ClassId {
    let node = match pattern.terms[term].shape {
        Shape::Apply { op, first, .. } => {
            let mut args = [0, 1].map(|index| for_egg(pattern, usize::from(first) + index, swapped, ast));
            if matches!(op, Op::ADD | Op::AND) && swapped >> term & 1 != 0 {
                args.reverse();
            }
            ENodeOrVar::ENode(Node::new(op, 32, &args))
        }
        Shape::Literal(value) => ENodeOrVar::ENode(Node::constant(32, value as u128)),
        Shape::Same(earlier) => ENodeOrVar::Var(variable(earlier.into())),
        _ => ENodeOrVar::Var(variable(term)),
    };
    ast.add(node)
}

fn variable(term: usize) -> Var {
    format!("?v{term}").parse().unwrap()
}

fn free_terms(pattern: &Pattern) -> impl Iterator<Item = usize> {
    (0..pattern.terms.len()).filter(|&term| pattern.terms[term].shape == Shape::Any)
}

type Matches = BTreeSet<(usize, ClassId, Vec<ClassId>)>;

fn eggs_matches(tables: &Tables, first: usize, graph: &Plain) -> Matches {
    let mut matches = Matches::new();
    for (number, rule) in tables.combine.rules.iter().enumerate().skip(first) {
        let is_apply = |term: &usize| matches!(rule.pattern.terms[*term].shape, Shape::Apply { .. });
        let swappable = (0..rule.pattern.terms.len()).filter(is_apply).fold(0, |set, term| set | 1 << term);
        for swapped in (0..=swappable).filter(|set| set & !swappable == 0) {
            let mut ast = PatternAst::default();
            for_egg(&rule.pattern, 0, swapped, &mut ast);
            for found in egg::Pattern::new(ast).search(&graph.egraph) {
                let bound = |subst: &egg::Subst| {
                    free_terms(&rule.pattern).map(|term| subst[variable(term)]).collect()
                };
                matches.extend(found.substs.iter().map(|subst| (number, found.eclass, bound(subst))));
            }
        }
    }
    matches
}

fn our_matches(tables: &Tables, first: usize, graph: &Plain) -> Matches {
    let (mut matches, rules) = (Matches::new(), &tables.combine);
    for (class, node) in graph.egraph.classes().flat_map(|class| class.iter().map(|node| (class.id, node))) {
        let root = Root { node, value: Some(class), flags: Flags::NONE, modes: Modes::default() };
        let pattern = |number: usize| (number >= first).then(|| &rules.rules[number].pattern);
        _ = match_node(&rules.index, pattern, graph, &root, |number, bindings| {
            matches.insert((
                number,
                class,
                free_terms(&rules.rules[number].pattern).map(|term| bindings.values[term]).collect(),
            ));
            ControlFlow::Continue(())
        });
    }
    matches
}

#[test]
fn our_matcher_finds_what_eggs_finds() {
    let (random, rules) = (&mut seeded(), 60);
    let text: String =
        (0..rules).map(|_| format!("(rule r {} => 0)", random_pattern(random, 3, true))).collect();
    let source = SourceFile { name: "random".into(), text: format!("(version 1) {text}").into() };
    let tables = lang::load("amdgpu", "gfx1100", &[], &[source]).unwrap();
    let (first, mut total) = (tables.combine.rules.len() - rules, 0);
    for _ in 0..40 {
        let graph = random_graph(random);
        let ours = our_matches(&tables, first, &graph);
        assert_eq!(ours, eggs_matches(&tables, first, &graph));
        total += ours.len();
    }
    assert!(total > 1000, "only {total} matches");
}
