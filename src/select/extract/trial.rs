//! What a cover would cost if one of its choices were another.

use super::search::Search;
use super::settle::Settler;
use super::{CandidateId, Cover, Slot, Solver};

pub struct Trial<'p>(Search<'p>);

impl Solver<'_> {
    pub fn trial(&self, cover: &Cover) -> Trial<'_> {
        let settler = Settler::new(self.problem, &self.components, &cover.phi_options);
        let mut search = Search::new(settler, cover.choices.clone(), cover.phi_options.clone());
        search.rechoose_unused();
        Trial(search)
    }
}

impl<'p> Trial<'p> {
    pub fn candidates(&self, slot: Slot) -> &'p [CandidateId] {
        self.0.settler.components.candidates(slot)
    }

    /// For a slot outside the cover, the candidate that would add least to it.
    pub fn choice(&self, slot: Slot) -> CandidateId {
        self.0.choices[slot]
    }

    pub fn can_fill(&self, slot: Slot) -> bool {
        self.0.choices[slot] != CandidateId::NONE
    }

    /// The slots of the cover that read `slot`.
    pub fn readers(&self, slot: Slot) -> Vec<Slot> {
        let owner = |user: &CandidateId| self.0.settler.problem.candidates[*user].slot;
        let mut readers: Vec<_> = self.0.readers(slot).iter().map(owner).collect();
        readers.dedup();
        readers
    }

    /// The cost of the whole cover with `id` in its slot; `None` if that is no cover.
    pub fn cost_with(&mut self, id: CandidateId) -> Option<u64> {
        self.measure(|search| search.swap(id))
    }

    /// The cost of the whole cover if no reader of `slot` read it; `None` if some have to.
    pub fn cost_without(&mut self, slot: Slot) -> Option<u64> {
        self.measure(|search| search.do_without(slot))
    }

    fn measure(&mut self, change: impl FnOnce(&mut Search<'p>) -> bool) -> Option<u64> {
        let mark = self.0.mark();
        let cost = change(&mut self.0).then_some(self.0.cost);
        self.0.undo(mark);
        cost
    }
}
