//! The exact solver: finds the cheapest cover or, at a limit on its work, a good one and a lower bound.
//!
//! It starts from a good cover and looks only for cheaper ones. Dual ascent gives a lower bound, and rules
//! out the candidates that no cheaper cover can have. The rest go to an integer program.

mod and_or;
mod landmarks;
mod program;

use super::{CandidateId, Cover, Solver};

use and_or::{AndOrGraph, Origin, Way};
use program::{IntegerProgram, Outcome};

/// The limit counts *units* of work. One is a batch of a few simplex pivots on this many candidates.
const CANDIDATES_PER_UNIT: u64 = 1_000;
/// The first relaxation is charged one batch of pivots for each this many candidates.
const CANDIDATES_PER_ROOT_PIVOTS: u64 = 8;
/// A node of branch and bound is charged one batch of pivots for each this many candidates.
const CANDIDATES_PER_NODE_PIVOTS: u64 = 128;
/// Steps of dual ascent that take about as long as a unit.
const STEPS_PER_UNIT: u64 = 20_000;
/// Pruning raises the bound, which may prune more. This is how often that is repeated.
const MAX_PRUNING_ROUNDS: u32 = 4;

impl Solver<'_> {
    /// Returns a cover that costs no more than `best`, and a lower bound on the cost of any cover. They are
    /// equal if `limit` units of work were enough.
    pub fn solve_exactly(&self, mut best: Cover, limit: u64) -> (Cover, u64) {
        let bound = self.bound_cheaper_covers(&mut best, limit);
        let bound = bound.map_or(best.cost, |bound| bound.min(best.cost));
        (best, bound)
    }

    /// Replaces `best` if it finds a cheaper cover. Returns a lower bound on the covers cheaper than the
    /// original `best`, or `None` if there are none.
    fn bound_cheaper_covers(&self, best: &mut Cover, limit: u64) -> Option<u64> {
        let problem = self.problem;
        let mut belongs_to_phi = vec![false; problem.candidates.len()];
        problem.phis.iter().flatten().for_each(|option| belongs_to_phi[option.candidate] = true);
        let is_unconditional = |way: &Way| matches!(way.origin, Origin::Candidate(id) if !belongs_to_phi[id]);
        let all = AndOrGraph::of_problem(problem);
        let mut goals = all.restricted(|way| !all.is_dominated(way, is_unconditional))?;

        let steps = limit.saturating_mul(STEPS_PER_UNIT);
        let mut ascent = landmarks::ascend(&goals, steps);
        let mut bound = ascent.bound;
        for _ in 0..MAX_PRUNING_ROUNDS {
            let fewer = goals.restricted(|way| ascent.bound + ascent.slack[way] < best.cost)?;
            if fewer.ways.len() == goals.ways.len() {
                break;
            }
            (ascent, goals) = (landmarks::ascend(&fewer, steps), fewer);
            bound = bound.max(ascent.bound);
        }
        let size = goals.ways.len() as u64;
        tracing::debug!(best.cost, bound, all = all.ways.len(), left = size, "pruned");

        let per_node = 1 + size / CANDIDATES_PER_NODE_PIVOTS;
        let mut pivots = limit.saturating_mul(CANDIDATES_PER_UNIT) / size.max(1);
        let mut program = None;
        while bound < best.cost {
            let Some(rest) = pivots.checked_sub(1 + size / CANDIDATES_PER_ROOT_PIVOTS) else { break };
            let program = program
                .get_or_insert_with(|| IntegerProgram::new(problem, &goals, &ascent.landmarks, best.cost));
            let (Outcome::Bounded(better, taken), spent) = program.solve(rest / per_node) else {
                return None;
            };
            (bound, pivots) = (bound.max(better), rest.saturating_sub(spent.saturating_mul(per_node)));
            let Some(taken) = taken else { break };
            let cycles = cycles(&goals, &taken);
            if cycles.is_empty() {
                *best = self.cover_of(&goals, &taken);
                break;
            }
            cycles.iter().for_each(|cycle| program.forbid(cycle));
        }
        Some(bound)
    }

    fn cover_of(&self, goals: &AndOrGraph, taken: &[bool]) -> Cover {
        let mut choices = vec![CandidateId::NONE; self.problem.slot_count()];
        let mut phi_options = vec![0; self.problem.phis.len()];
        for (way, _) in goals.ways.iter().zip(taken).filter(|(_, taken)| **taken) {
            match way.origin {
                Origin::Candidate(id) => choices[way.goal] = id,
                Origin::Option(phi, option) => phi_options[phi] = option as u8,
            }
        }
        self.complete(choices, phi_options)
    }
}

/// Returns some cycles of goals among the `taken` ways: at least one, if there is any.
fn cycles(goals: &AndOrGraph, taken: &[bool]) -> Vec<Vec<usize>> {
    let depths = goals.depths(|way| taken[way].then_some(0));
    let unmet_need = |goal: usize| {
        let way = goals.ways_of(goal).iter().find(|&&way| taken[way])?;
        goals.ways[*way].needs.iter().copied().find(|&need| depths[need].is_none())
    };
    let (mut is_seen, mut cycles) = (vec![false; goals.count], Vec::new());
    for start in 0..goals.count {
        let (mut path, mut next) = (Vec::new(), Some(start));
        while let Some(goal) = next.filter(|&goal| !std::mem::replace(&mut is_seen[goal], true)) {
            path.push(goal);
            next = unmet_need(goal);
        }
        cycles.extend(path.iter().position(|&goal| Some(goal) == next).map(|at| path.split_off(at)));
    }
    cycles
}
