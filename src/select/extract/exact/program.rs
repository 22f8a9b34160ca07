//! The cover problem as an integer program, with a 0-1 variable for each way.
//!
//! The obvious constraint, that a way's needs are met, has a weak linear relaxation: half of a value in each
//! of two banks needs only half of its operands. So it is stated again with the banks merged, and each
//! landmark is added. Cycles of length two are forbidden from the start, and longer ones as they turn up.

use std::collections::BTreeMap;

use microlp::{ComparisonOp, OptimizationDirection, SolveOptions, Variable};

use super::and_or::{AndOrGraph, Origin};
use crate::select::extract::Problem;

/// Costs are whole numbers, so a bound this near to one is that number.
const TOLERANCE: f64 = 1e-3;

pub struct IntegerProgram<'g> {
    goals: &'g AndOrGraph,
    model: microlp::Problem,
    /// By way: whether the cover takes it.
    taken: Vec<Variable>,
    /// By goal, if it has ways: whether the cover meets it.
    met: Vec<Option<Variable>>,
}

pub enum Outcome {
    /// No cover is below the ceiling.
    Infeasible,
    /// A lower bound on the covers below the ceiling and, if a solution was found, the ways that it takes.
    /// That solution may have a cycle.
    Bounded(u64, Option<Vec<bool>>),
}

impl<'g> IntegerProgram<'g> {
    /// Admits only covers that cost less than `ceiling`.
    pub fn new(problem: &Problem, goals: &'g AndOrGraph, landmarks: &[Vec<usize>], ceiling: u64) -> Self {
        let mut model = microlp::Problem::new(OptimizationDirection::Minimize);
        let taken: Vec<_> = goals.ways.iter().map(|way| model.add_binary_var(way.cost as f64)).collect();
        let met = constrain_needs(&mut model, goals, &taken);

        let (values, value_of, members) = goals.merge_locations(problem);
        // By merged way: whether the cover computes the value by it, and not by a copy of another location.
        let first: Vec<_> = members.iter().map(|_| model.add_var(0.0, (0.0, 1.0))).collect();
        for (&first, members) in first.iter().zip(&members) {
            at_most(&mut model, [first], members.iter().map(|&way| taken[way]));
        }
        let made = constrain_needs(&mut model, &values, &first);
        for (goal, met) in met.iter().enumerate().filter_map(|(goal, met)| Some((goal, (*met)?))) {
            at_most(&mut model, [met], made[value_of[goal]]);
        }

        let variables: rustc_hash::FxHashMap<_, _> =
            goals.ways.iter().map(|way| way.origin).zip(taken.iter().copied()).collect();
        // A phi's candidate may be taken only together with its option.
        for (phi, options) in problem.phis.iter().enumerate() {
            for (index, option) in options.iter().enumerate() {
                if let Some(&given) = variables.get(&Origin::Candidate(option.candidate)) {
                    at_most(&mut model, [given], variables.get(&Origin::Option(phi, index)).copied());
                }
            }
        }
        for landmark in landmarks {
            model.add_constraint(landmark.iter().map(|&way| (taken[way], 1.0)), ComparisonOp::Ge, 1.0);
        }
        let total = goals.ways.iter().zip(&taken).map(|(way, &taken)| (taken, way.cost as f64));
        model.add_constraint(total, ComparisonOp::Le, ceiling as f64 - 1.0 + TOLERANCE);
        Self { goals, model, taken, met }
    }

    /// Runs branch and bound for at most `max_nodes` nodes. Returns the outcome and the nodes used.
    pub fn solve(&self, max_nodes: u64) -> (Outcome, u64) {
        let mut options = SolveOptions::default();
        options.node_limit = Some(max_nodes);
        match self.model.solve_with(options) {
            Ok(outcome) => {
                let stats = outcome.stats();
                tracing::debug!(stats.nodes_solved, stats.lp_iterations, stats.best_bound, "solved");
                let bound = stats.best_bound.map_or(0, |bound| (bound - TOLERANCE).ceil() as u64);
                let taken = outcome
                    .solution()
                    .map(|solution| self.taken.iter().map(|&way| solution.var_value(way) > 0.5).collect());
                (Outcome::Bounded(bound, taken), stats.nodes_solved)
            }
            Err(microlp::Error::Infeasible) => (Outcome::Infeasible, 0),
            Err(error) => {
                tracing::warn!(%error, "the solver gave up");
                (Outcome::Bounded(0, None), max_nodes)
            }
        }
    }

    /// Adds a cut: no goal of `cycle` is met unless some way that needs nothing in the cycle is taken.
    pub fn forbid(&mut self, cycle: &[usize]) {
        let ways = cycle.iter().flat_map(|&goal| self.goals.ways_of(goal));
        let entries =
            ways.filter(|&&way| !self.goals.ways[way].needs.iter().any(|need| cycle.contains(need)));
        let entries: Vec<_> = entries.map(|&way| self.taken[way]).collect();
        for &goal in cycle {
            at_most(&mut self.model, self.met[goal], entries.iter().copied());
        }
    }
}

/// Constrains each root to be met, and the needs of each way that is taken. Returns the variable that says
/// whether a goal is met, for each goal that has ways.
fn constrain_needs(
    model: &mut microlp::Problem,
    goals: &AndOrGraph,
    taken: &[Variable],
) -> Vec<Option<Variable>> {
    let mut is_root = vec![false; goals.count];
    goals.roots.iter().for_each(|&root| is_root[root] = true);
    let mut meet = |goal: usize| {
        let met = model.add_var(0.0, (f64::from(u8::from(is_root[goal])), 1.0));
        let sum = goals.ways_of(goal).iter().map(|&way| (taken[way], 1.0));
        model.add_constraint(sum.chain([(met, -1.0)]), ComparisonOp::Eq, 0.0);
        met
    };
    let met: Vec<_> = (0..goals.count).map(|goal| goals.ways_of(goal).first().map(|_| meet(goal))).collect();

    let mut readers = BTreeMap::<_, Vec<_>>::new();
    for (way, &taken) in goals.ways.iter().zip(taken) {
        way.needs.iter().for_each(|&need| readers.entry((way.goal, need)).or_default().push(taken));
    }
    for (&(goal, need), forward) in &readers {
        // Counting the opposite direction in the same sum forbids a cycle of two.
        let backward = readers.get(&(need, goal)).into_iter().flatten();
        at_most(model, forward.iter().chain(backward).copied(), met[need]);
    }
    met
}

/// Constrains the sum of `left` to be at most that of `right`.
fn at_most(
    model: &mut microlp::Problem,
    left: impl IntoIterator<Item = Variable>,
    right: impl IntoIterator<Item = Variable>,
) {
    let terms = left.into_iter().map(|term| (term, 1.0)).chain(right.into_iter().map(|term| (term, -1.0)));
    model.add_constraint(terms, ComparisonOp::Le, 0.0);
}
