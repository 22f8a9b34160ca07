//! Picks the cheapest cover of a function: one candidate for each slot that is needed, without cycles,
//! each paid for once however many users it has.

mod components;
mod exact;
mod fusion;
mod guess;
mod moves;
mod plain;
mod problem;
mod search;
mod settle;
#[cfg(test)]
mod tests;
mod trial;

pub use plain::{Candidate, CoverProblem, Extractor};
pub use problem::{CandidateId, Cover, PhiOption, Problem, Slot, Standing};
pub use trial::Trial;

use components::Components;
use search::Search;
use settle::{Policy, Settler};

/// How hard local search tries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// Change one slot at a time.
    Swaps,
    /// Also try the moves that pay only when several slots change together.
    GroupMoves,
}

/// A problem, with what every way of solving it needs.
pub struct Solver<'p> {
    problem: &'p Problem,
    components: Components,
}

impl<'p> Solver<'p> {
    pub fn new(problem: &'p Problem) -> Self {
        Self { problem, components: Components::new(problem) }
    }

    /// The classical choice: the bank that uniformity suggests, and in it the largest pattern.
    /// `None`, here and below, if no cover exists.
    pub fn greedy(&self) -> Option<Cover> {
        self.seed(Policy::Greedy).map(Search::finish)
    }

    /// The cheapest tree for each slot.
    pub fn tree(&self) -> Option<Cover> {
        self.seed(Policy::Tree).map(Search::finish)
    }

    pub fn area_flow(&self) -> Option<Cover> {
        self.seed(Policy::AreaFlow).map(Search::finish)
    }

    /// Local search from the cover that area flow suggests.
    pub fn search(&self, depth: Depth) -> Option<Cover> {
        self.seed(Policy::AreaFlow).map(|search| search.improve(depth))
    }

    /// Local search from `cover`.
    pub fn improve(&self, cover: Cover, depth: Depth) -> Cover {
        let settler = Settler::new(self.problem, &self.components, &cover.phi_options);
        Search::new(settler, cover.choices, cover.phi_options).improve(depth)
    }

    /// The cover in which the needed slots have these `choices`.
    fn complete(&self, choices: Vec<CandidateId>, phi_options: Vec<u8>) -> Cover {
        let settler = Settler::new(self.problem, &self.components, &phi_options);
        let mut search = Search::new(settler, choices, phi_options);
        search.rechoose_unused();
        search.finish()
    }

    fn seed(&self, policy: Policy) -> Option<Search<'_>> {
        let phi_options = vec![0; self.problem.phis.len()];
        Search::seeded(Settler::new(self.problem, &self.components, &phi_options), policy, phi_options)
    }
}

/// For each slot, whether anything can compute it.
pub fn feasible_slots(problem: &Problem) -> Vec<bool> {
    let components = Components::of_every_slot(problem);
    let choices =
        Settler::new(problem, &components, &vec![0; problem.phis.len()]).settle_all(Policy::AreaFlow);
    choices.into_iter().map(|choice| choice != CandidateId::NONE).collect()
}
