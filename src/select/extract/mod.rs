//! Extraction: picks the cheapest cover of a function. A cover has one candidate for each slot that the roots
//! need, has no cycle, and pays for a slot once however many users it has.
//!
//! `docs/extraction.md` explains the method on an example. Nothing here knows of instructions or targets.

mod components;
mod custom;
mod estimate;
mod exact;
mod problem;
mod rivals;
mod scratch;
mod search;
#[cfg(test)]
mod tests;
mod validate;
mod working;

pub use custom::{Candidate, CoverProblem, Extractor};
pub use problem::{CandidateId, CandidateKind, Cover, PhiOption, Problem, Slot};
pub use scratch::ScratchCover;

use components::Components;
use estimate::{CostEstimates, Policy};
use working::WorkingCover;

/// How hard local search tries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SearchDepth {
    /// Change one slot, or move one phi, at a time.
    Swaps,
    /// Also try the moves that pay only when several slots change together.
    GroupMoves,
}

/// A problem and its strongly connected components, which every way of solving it needs.
///
/// The methods that return an `Option` return `None` if no cover exists with each phi in its first location.
pub struct Solver<'p> {
    problem: &'p Problem,
    components: Components,
}

impl<'p> Solver<'p> {
    pub fn new(problem: &'p Problem) -> Self {
        Self { problem, components: Components::new(problem) }
    }

    /// Returns the classical selector's cover: the bank that uniformity suggests, then the largest pattern.
    pub fn greedy(&self) -> Option<Cover> {
        self.seed(Policy::Greedy).map(WorkingCover::finish)
    }

    /// Returns the cover that has the cheapest tree for each slot, ignoring that operands may be shared.
    pub fn tree(&self) -> Option<Cover> {
        self.seed(Policy::Tree).map(WorkingCover::finish)
    }

    /// Returns the cover that is cheapest if each operand's cost is divided among its expected uses.
    pub fn area_flow(&self) -> Option<Cover> {
        self.seed(Policy::AreaFlow).map(WorkingCover::finish)
    }

    /// Returns the cover that local search reaches from area flow's.
    pub fn search(&self, depth: SearchDepth) -> Option<Cover> {
        self.seed(Policy::AreaFlow).map(|search| search.improve(depth))
    }

    /// Returns the cover that local search reaches from `cover`. It costs no more than `cover`.
    pub fn improve(&self, cover: Cover, depth: SearchDepth) -> Cover {
        let estimates = CostEstimates::new(self.problem, &self.components, &cover.phi_options);
        WorkingCover::new(estimates, cover.choices, cover.phi_options).improve(depth)
    }

    /// Returns `cover`, which was made with other costs, with its cost in this problem.
    pub fn reprice(&self, cover: Cover) -> Cover {
        self.complete(cover.choices, cover.phi_options)
    }

    /// Builds a cover from `choices` for its live slots, and gives the dead slots a choice too.
    fn complete(&self, choices: Vec<CandidateId>, phi_options: Vec<u8>) -> Cover {
        let estimates = CostEstimates::new(self.problem, &self.components, &phi_options);
        let mut search = WorkingCover::new(estimates, choices, phi_options);
        search.rechoose_dead();
        search.finish()
    }

    fn seed(&self, policy: Policy) -> Option<WorkingCover<'_>> {
        WorkingCover::with_phis_first(self.problem, &self.components, policy)
    }
}

/// Returns, for each slot, whether some acyclic choice of candidates computes it.
pub fn feasible_slots(problem: &Problem) -> Vec<bool> {
    let components = Components::of_every_slot(problem);
    let choices =
        CostEstimates::new(problem, &components, &vec![0; problem.phis.len()]).choose_all(Policy::AreaFlow);
    choices.into_iter().map(|choice| choice != CandidateId::NONE).collect()
}
