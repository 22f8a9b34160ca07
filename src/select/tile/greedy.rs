//! What the greedy selector goes by in place of cost: the kind of each candidate, and a policy for booleans.

use super::{BlockCandidate, BlockTiling, LinkedProblem, Recipe};
use crate::rules::lang::{Encoding, Holder, LocationId, Shape, Tables};
use crate::select::extract::{CandidateId, CandidateKind};

impl BlockTiling {
    /// Classifies `candidate` by its recipe and its location.
    pub(super) fn kind_of(&self, candidate: &BlockCandidate, tables: &Tables) -> CandidateKind {
        let location = self.slots[candidate.slot as usize].location;
        match candidate.recipe {
            Recipe::Given(_) | Recipe::LiveIn(_) => CandidateKind::Given,
            // Only a copy has a bare variable for its pattern.
            Recipe::Tile(tile) if tables.tiles[tile as usize].pattern.terms[0].shape == Shape::Any => {
                CandidateKind::Copy
            }
            _ if location.is_some_and(|location| tables[location].uniform) => CandidateKind::Scalar,
            _ => CandidateKind::Vector,
        }
    }
}

impl LinkedProblem<'_> {
    /// Makes the greedy selector keep all booleans in lane masks, uniform or not, and read one from a scalar
    /// register only as a last resort. Flags are exempt: a scalar comparison still feeds a select or a branch
    /// directly.
    pub fn prefer_lane_masks(&mut self, tables: &Tables) {
        let is_mask = |location: LocationId| tables[location].encoding == Encoding::LaneBit;
        if !tables.location_ids().any(is_mask) {
            return;
        }
        let is_avoided = |location: LocationId| {
            tables[location].uniform && tables[location].flag.is_none() && tables[location].class(1).is_some()
        };
        let candidates =
            self.blocks.iter().flat_map(|block| block.candidates.iter().map(move |each| (block, each)));
        for (id, (block, candidate)) in (0..).map(CandidateId).zip(candidates) {
            let mut holders = block.args(candidate).iter().map(|arg| arg.holder);
            if matches!(candidate.recipe, Recipe::Tile(_))
                && holders.any(|holder| matches!(holder, Holder::Location(location) if is_avoided(location)))
            {
                self.problem.candidates[id].kind = CandidateKind::Avoided;
            }
        }
        for (options, (_, _, locations)) in self.problem.phis.iter_mut().zip(&mut self.phis) {
            if let Some(mask) = locations.iter().position(|&location| is_mask(location)) {
                options.swap(0, mask);
                locations.swap(0, mask);
            }
        }
    }
}
