//! The integer program: a 0 or 1 for each way.
//!
//! The plain statement, that a way's needs are met, has a weak relaxation: half of a value in each of two
//! banks needs only half of its operands. So the same is stated again of values, whatever their banks,
//! and each landmark is added. Cycles of two are forbidden at once, and longer ones as they turn up.

use std::collections::BTreeMap;

use microlp::{ComparisonOp, OptimizationDirection, SolveOptions, Variable};

use super::goals::{Goals, Origin};
use crate::select::extract::Problem;

/// Costs are whole numbers, so a bound this near to one is that number.
const TOLERANCE: f64 = 1e-3;

pub struct Program<'g> {
    goals: &'g Goals,
    model: microlp::Problem,
    taken: Vec<Variable>,
    met: Vec<Option<Variable>>,
}

pub enum Outcome {
    /// No cover is below the ceiling.
    Nothing,
    /// A bound on every cover below the ceiling, and by way whether the best solution found takes it.
    /// That solution may have a cycle.
    Bounded(u64, Option<Vec<bool>>),
}

impl<'g> Program<'g> {
    /// Admits only covers that cost less than `ceiling`.
    pub fn new(problem: &Problem, goals: &'g Goals, landmarks: &[Vec<usize>], ceiling: u64) -> Self {
        let mut model = microlp::Problem::new(OptimizationDirection::Minimize);
        let taken: Vec<_> = goals.ways.iter().map(|way| model.add_binary_var(way.cost as f64)).collect();
        let met = state_needs(&mut model, goals, &taken);

        let (values, value_of, members) = goals.of_values(problem);
        // Of the ways that a cover takes to one value, the one that comes first.
        let first: Vec<_> = members.iter().map(|_| model.add_var(0.0, (0.0, 1.0))).collect();
        for (&first, members) in first.iter().zip(&members) {
            at_most(&mut model, [first], members.iter().map(|&way| taken[way]));
        }
        let made = state_needs(&mut model, &values, &first);
        for (goal, met) in met.iter().enumerate().filter_map(|(goal, met)| Some((goal, (*met)?))) {
            at_most(&mut model, [met], made[value_of[goal]]);
        }

        let variables: rustc_hash::FxHashMap<_, _> =
            goals.ways.iter().map(|way| way.origin).zip(taken.iter().copied()).collect();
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

    /// Also returns the nodes of branch and bound that it took.
    pub fn solve(&self, most_nodes: u64) -> (Outcome, u64) {
        let mut options = SolveOptions::default();
        options.node_limit = Some(most_nodes);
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
            Err(microlp::Error::Infeasible) => (Outcome::Nothing, 0),
            Err(error) => {
                tracing::warn!(%error, "the solver gave up");
                (Outcome::Bounded(0, None), most_nodes)
            }
        }
    }

    /// States that none of the goals of `cycle` is met unless a way from outside it is taken.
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

/// Returns, for each goal that has ways, whether it is met.
fn state_needs(model: &mut microlp::Problem, goals: &Goals, taken: &[Variable]) -> Vec<Option<Variable>> {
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
        let backward = readers.get(&(need, goal)).into_iter().flatten();
        at_most(model, forward.iter().chain(backward).copied(), met[need]);
    }
    met
}

/// States that the sum of `left` is at most that of `right`.
fn at_most(
    model: &mut microlp::Problem,
    left: impl IntoIterator<Item = Variable>,
    right: impl IntoIterator<Item = Variable>,
) {
    let terms = left.into_iter().map(|term| (term, 1.0)).chain(right.into_iter().map(|term| (term, -1.0)));
    model.add_constraint(terms, ComparisonOp::Le, 0.0);
}
