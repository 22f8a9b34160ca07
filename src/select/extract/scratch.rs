//! Answers what a cover would cost with one choice changed, for `eggsel explain`.

use super::estimate::CostEstimates;
use super::working::WorkingCover;
use super::{CandidateId, Cover, Slot, Solver};

/// A copy of a cover on which changes are priced and then undone.
pub struct ScratchCover<'p>(WorkingCover<'p>);

impl Solver<'_> {
    pub fn scratch(&self, cover: &Cover) -> ScratchCover<'_> {
        let estimates = CostEstimates::new(self.problem, &self.components, &cover.phi_options);
        let mut search = WorkingCover::new(estimates, cover.choices.clone(), cover.phi_options.clone());
        search.rechoose_dead();
        ScratchCover(search)
    }
}

impl<'p> ScratchCover<'p> {
    pub fn candidates(&self, slot: Slot) -> &'p [CandidateId] {
        self.0.components.candidates(slot)
    }

    /// Returns the choice of `slot`. For a dead slot, that is the candidate that would add least to the
    /// cover.
    pub fn choice(&self, slot: Slot) -> CandidateId {
        self.0.choices[slot]
    }

    pub fn can_fill(&self, slot: Slot) -> bool {
        self.0.choices[slot] != CandidateId::NONE
    }

    /// Returns the live slots whose choices read `slot`.
    pub fn readers(&self, slot: Slot) -> Vec<Slot> {
        let owner = |user: &CandidateId| self.0.problem.candidates[*user].slot;
        let mut readers: Vec<_> = self.0.readers(slot).iter().map(owner).collect();
        readers.dedup();
        readers
    }

    /// Returns the total cost with `id` chosen for its slot, or `None` if that swap is not possible.
    pub fn cost_with(&mut self, id: CandidateId) -> Option<u64> {
        self.measure(|search| search.swap(id))
    }

    /// Returns the total cost if no live slot read `slot`, or `None` if some have to.
    pub fn cost_without(&mut self, slot: Slot) -> Option<u64> {
        self.measure(|search| search.remove_uses(slot))
    }

    fn measure(&mut self, change: impl FnOnce(&mut WorkingCover<'p>) -> bool) -> Option<u64> {
        let mark = self.0.mark();
        let cost = change(&mut self.0).then_some(self.0.cost);
        self.0.undo(mark);
        cost
    }
}
