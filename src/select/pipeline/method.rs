//! How a cover is chosen: the settings, and the extractors that they call for.

use std::fmt;
use std::sync::Arc;

use super::checkpoint::PrintAfter;
use super::stats::{FunctionStats, Stage};
use crate::error::Result;
use crate::select::emit::BlockOrder;
use crate::select::extract::{Cover, Extractor, SearchDepth, Solver};

/// How instructions are chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Strategy {
    /// Legalization, banks and instructions together, by cost.
    #[default]
    Egraph,
    /// The classical baseline: legalize once, take each bank from uniformity, munch the largest pattern.
    Greedy,
}

/// How hard [`Strategy::Egraph`] tries. No level costs more than [`Strategy::Greedy`]; for the default and a large
/// function, that is tested and not enforced.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Effort {
    /// Only the forms that legalization makes, and one pass of local search. Blocks are not reordered to save registers.
    Fast,
    /// Also saturates with the optional rules, and searches further.
    #[default]
    Default,
    /// Also proves the cover cheapest, for these rules and these costs, or finds one that is. At a limit
    /// on the solver's work it keeps the best so far; [`crate::Figures::lower_bound`] tells which.
    Exact,
}

/// Enough to finish nearly every small function, and some seconds' work on a large one.
const DEFAULT_EXACT_LIMIT: u64 = 5_000;

/// The comparison takes a second tiling. In a larger function, what saturation gains outweighs a greedy choice that it hides.
const MAX_COMPARED_INSTRUCTIONS: usize = 32;

#[derive(Clone, Debug, Default)]
pub struct Method {
    pub strategy: Strategy,
    pub effort: Effort,
    pub extraction: Extraction,
    /// The greedy selector keeps even uniform booleans in lane masks.
    pub has_per_lane_booleans: bool,
    pub exact_limit: Option<u64>,
    pub skips_greedy_cost: bool,
    pub print_after: PrintAfter,
}

#[derive(Clone, Default)]
pub enum Extraction {
    /// By the cost of each value as a tree, blind to sharing.
    Tree,
    /// By area flow alone.
    Flow,
    /// Local search from area flow.
    #[default]
    Search,
    Custom(Arc<dyn Extractor>),
}

impl Method {
    /// `None` if the extractor finds no cover.
    pub(super) fn extract(&self, solver: &Solver<'_>) -> Result<Option<Cover>> {
        match &self.extraction {
            Extraction::Tree => Ok(solver.tree()),
            Extraction::Flow => Ok(solver.area_flow()),
            Extraction::Search => Ok(solver.search(self.depth())),
            Extraction::Custom(extractor) => {
                solver.search(self.depth()).map(|cover| solver.run_extractor(&**extractor, cover)).transpose()
            }
        }
    }

    pub(super) fn saturates(&self) -> bool {
        self.strategy == Strategy::Egraph && self.effort != Effort::Fast
    }

    /// Whether the saturated cover of a function of this size is compared with the greedy one. The extractors other than
    /// search are there to be measured as they are.
    pub(super) fn is_held_to_greedy(&self, instructions: usize) -> bool {
        self.searches() && (self.effort == Effort::Exact || instructions <= MAX_COMPARED_INSTRUCTIONS)
    }

    fn searches(&self) -> bool {
        matches!(self.extraction, Extraction::Search)
    }

    /// Like [`Self::extract`]. If that gives no cover, or search ends above `greedy`, it searches again from there.
    pub(super) fn extract_from_greedy(&self, solver: &Solver<'_>, greedy: Cover) -> Result<Cover> {
        let cover = self.extract(solver)?.filter(|cover| !self.searches() || cover.cost <= greedy.cost);
        Ok(cover.unwrap_or_else(|| solver.improve(greedy, self.depth())))
    }

    /// With [`Effort::Exact`], the cheapest cover that the exact solver finds within its limit. Otherwise `cover`.
    pub(super) fn solve_exactly(
        &self,
        solver: &Solver<'_>,
        cover: Cover,
        stats: &mut FunctionStats,
    ) -> Cover {
        if self.effort != Effort::Exact {
            return cover;
        }
        let limit = self.exact_limit.unwrap_or(DEFAULT_EXACT_LIMIT);
        let (cover, bound) = stats.times.measure(Stage::Extract, || solver.solve_exactly(cover, limit));
        stats.figures.lower_bound =
            Some(stats.figures.lower_bound.map_or(bound, |earlier| earlier.min(bound)));
        cover
    }

    /// The other settings promise the cover that their extractor gives.
    pub(super) fn heeds_occupancy(&self) -> bool {
        matches!(
            (self.strategy, self.effort, &self.extraction),
            (Strategy::Egraph, Effort::Default, Extraction::Search)
        )
    }

    pub(super) fn block_order(&self) -> BlockOrder {
        match (self.strategy, self.effort) {
            (Strategy::Egraph, Effort::Fast) => BlockOrder::OfInput,
            _ => BlockOrder::ForPressure,
        }
    }

    fn depth(&self) -> SearchDepth {
        if self.effort == Effort::Fast { SearchDepth::Swaps } else { SearchDepth::GroupMoves }
    }
}

impl Extraction {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Tree => "tree",
            Self::Flow => "flow",
            Self::Search => "search",
            Self::Custom(_) => "custom",
        }
    }
}

impl fmt::Debug for Extraction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
