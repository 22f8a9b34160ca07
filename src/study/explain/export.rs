//! The cover problem in the JSON of extraction-gym: a class for each slot, a node for each candidate.

use egraph_serialize::{ClassData, ClassId, Cost, EGraph, Node, NodeId};

use super::Choice;
use crate::select::emit::Selected;
use crate::select::extract::Solver;

/// That format cannot tie a phi's location to its inputs', so each phi stays where the cover has it.
pub fn export(selected: Selected<'_>) -> String {
    let problem = Solver::new(&selected.linked.problem).with_fixed_phis(selected.cover);
    let class = |slot: usize| ClassId::from(slot.to_string());
    let node = |slot: usize, position: usize| NodeId::from(format!("{slot}.{position}"));
    let mut graph = EGraph::default();
    graph.root_eclasses = problem.roots().iter().map(|&root| class(root)).collect();
    for (slot, candidates) in problem.slots().iter().enumerate() {
        for (position, candidate) in candidates.iter().enumerate() {
            let choice = Choice::new(selected, candidate.id);
            // A child is any node of the class that it stands for.
            let children = candidate.operands().iter().map(|&operand| node(operand, 0)).collect();
            let (op, cost) = (choice.describe(), Cost::from(candidate.cost()));
            graph.add_node(
                node(slot, position),
                Node { op, children, eclass: class(slot), cost, subsumed: false },
            );
            let data = ClassData { typ: Some(choice.location_name().to_owned()), extra: Default::default() };
            graph.class_data.insert(class(slot), data);
        }
    }
    serde_json::to_string_pretty(&graph).expect("plain data") + "\n"
}
