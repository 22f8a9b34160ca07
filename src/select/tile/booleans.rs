//! A baseline's policy for booleans: keep them all in lane masks, uniform or not.

use super::{Linked, Recipe};
use crate::rules::lang::{Encoding, Holder, LocationId, Tables};
use crate::select::extract::{CandidateId, Standing};

impl Linked<'_> {
    /// Has the greedy selector read a boolean from a scalar register only where nothing else will do.
    /// A flag is no such register: a scalar comparison still feeds a select or a branch directly.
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
                self.problem.candidates[id].standing = Standing::Avoided;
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
