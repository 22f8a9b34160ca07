//! What `--stats` writes.

use std::time::{Duration, Instant};

use serde::Serialize;
use serde::ser::SerializeMap;

use super::{Effort, Objective, Selector, Strategy};

/// Raised when a field is removed or changes its meaning.
const FORMAT_VERSION: u32 = 1;

#[derive(Debug, Serialize)]
pub struct Stats {
    version: u32,
    pub cpu: String,
    selector: Strategy,
    effort: Effort,
    objective: Objective,
    extractor: &'static str,
    #[serde(flatten)]
    pub total: Figures,
    pub seconds: Times,
    pub functions: Vec<FunctionStats>,
}

#[derive(Debug, Default, Serialize)]
pub struct FunctionStats {
    pub name: String,
    /// Why it was left to llc's own selector.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fallback: Option<String>,
    /// Set if register pressure decided against the cheapest cover.
    #[serde(skip)]
    pub(crate) pressure_trade: Option<PressureTrade>,
    #[serde(flatten)]
    pub figures: Figures,
    #[serde(rename = "seconds")]
    pub times: Times,
}

/// The cheapest cover needed more vector registers than `step`, so a cover that needs fewer was taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PressureTrade {
    pub cheapest_cost: u64,
    pub cheapest_registers: u32,
    pub registers: u32,
    pub step: u32,
}

/// What was found in selecting one function, or the sums over a file.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Figures {
    /// Of the chosen cover, with loops weighted.
    pub cost: u64,
    /// Of the greedy selector's cover. It may be 0 after [`crate::Selector::with_greedy_cost`] has turned it off.
    pub greedy_cost: u64,
    /// With [`Effort::Exact`]: no cover of the saturated graph costs less. Where this equals `cost`,
    /// the cover is optimal for these rules and these costs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lower_bound: Option<u64>,
    /// Basic blocks.
    pub blocks: usize,
    /// Instructions in the input.
    pub generic_instructions: usize,
    /// Instructions in the output, phis aside.
    pub instructions: usize,
    /// Classes in the e-graphs.
    pub classes: usize,
    /// Nodes in the e-graphs.
    pub nodes: usize,
    /// Applications of rules in the e-graphs.
    pub rewrites: usize,
    /// Candidates in the cover problem.
    pub candidates: usize,
}

impl Figures {
    /// What the exact solver proved, in words.
    pub(crate) fn optimality(&self) -> Option<String> {
        let (cost, bound) = (self.cost, self.lower_bound?);
        Some(match bound == cost {
            true => format!("cost {cost} is optimal for these rules and this cost model"),
            false => format!(
                "cost {cost} is the best found within --exact-limit; for these rules and this cost model \
                 no cover costs less than {bound}"
            ),
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Load,
    Read,
    Import,
    Legalize,
    Saturate,
    Tile,
    Extract,
    Emit,
    Write,
}

const STAGE_NAMES: [&str; 9] =
    ["load", "read", "import", "legalize", "saturate", "tile", "extract", "emit", "write"];

impl Stage {
    pub fn name(self) -> &'static str {
        STAGE_NAMES[self as usize]
    }
}

/// The time spent in each stage.
#[derive(Debug, Default)]
pub struct Times([Duration; STAGE_NAMES.len()]);

impl Times {
    /// Runs `work` in a tracing span, and counts its time.
    pub fn measure<T>(&mut self, stage: Stage, work: impl FnOnce() -> T) -> T {
        let _span = tracing::debug_span!("stage", name = stage.name()).entered();
        let start = Instant::now();
        let result = work();
        self.0[stage as usize] += start.elapsed();
        result
    }

    pub fn by_stage(&self) -> impl Iterator<Item = (&'static str, Duration)> {
        STAGE_NAMES.into_iter().zip(self.0)
    }

    /// From import to emission: what compares with the time of LLVM's selection passes.
    pub fn selecting(&self) -> Duration {
        self.0[Stage::Import as usize..=Stage::Emit as usize].iter().sum()
    }
}

impl Serialize for Times {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(STAGE_NAMES.len()))?;
        self.by_stage().try_for_each(|(name, time)| map.serialize_entry(name, &time.as_secs_f64()))?;
        map.end()
    }
}

impl Stats {
    pub fn new(cpu: String, selector: &Selector, functions: Vec<FunctionStats>, mut seconds: Times) -> Self {
        let mut total = Figures::default();
        for FunctionStats { figures, times, .. } in &functions {
            total.cost += figures.cost;
            total.greedy_cost += figures.greedy_cost;
            total.lower_bound = figures.lower_bound.map(|bound| bound + total.lower_bound.unwrap_or(0));
            total.blocks += figures.blocks;
            total.generic_instructions += figures.generic_instructions;
            total.instructions += figures.instructions;
            total.classes += figures.classes;
            total.nodes += figures.nodes;
            total.rewrites += figures.rewrites;
            total.candidates += figures.candidates;
            seconds.0.iter_mut().zip(times.0).for_each(|(sum, time)| *sum += time);
        }
        let method = &selector.method;
        Self {
            version: FORMAT_VERSION,
            cpu,
            selector: method.strategy,
            effort: method.effort,
            objective: selector.tuning.objective,
            extractor: method.extraction.name(),
            total,
            seconds,
            functions,
        }
    }
}
