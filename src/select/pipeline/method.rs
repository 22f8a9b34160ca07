//! The settings that say how a cover is chosen.

use std::fmt;
use std::sync::Arc;

use crate::select::extract::Extractor;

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

/// How hard [`Strategy::Egraph`] tries. No level costs more than [`Strategy::Greedy`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Effort {
    /// Only the forms that legalization makes, and one pass of local search.
    Fast,
    /// Also saturates with the optional rules, and searches further.
    #[default]
    Default,
    /// Also proves the cover cheapest, for these rules and these costs, or finds one that is. At a limit
    /// on the solver's work it keeps the best so far; [`crate::Figures::lower_bound`] tells which.
    Exact,
}

/// Enough to finish nearly every small function, and some seconds' work on a large one.
pub const DEFAULT_EXACT_LIMIT: u64 = 5_000;

#[derive(Clone, Debug, Default)]
pub struct Method {
    pub strategy: Strategy,
    pub effort: Effort,
    pub extraction: Extraction,
    /// The greedy selector keeps even uniform booleans in lane masks.
    pub has_per_lane_booleans: bool,
    pub exact_limit: Option<u64>,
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
