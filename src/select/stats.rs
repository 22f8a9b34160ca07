//! What `--stats` writes.

use std::time::{Duration, Instant};

use serde::Serialize;
use serde::ser::SerializeMap;

use super::{Effort, Strategy};

/// Raised when a field is removed or changes its meaning.
const FORMAT_VERSION: u32 = 1;

#[derive(Debug, Serialize)]
pub struct Stats {
    version: u32,
    pub cpu: String,
    selector: Strategy,
    effort: Effort,
    #[serde(flatten)]
    pub total: Figures,
    seconds: Times,
    functions: Vec<FunctionStats>,
}

#[derive(Debug, Default, Serialize)]
pub struct FunctionStats {
    pub name: String,
    #[serde(flatten)]
    pub figures: Figures,
    #[serde(rename = "seconds")]
    pub times: Times,
}

#[derive(Debug, Default, Serialize)]
pub struct Figures {
    pub cost: u64,
    pub greedy_cost: u64,
    pub blocks: usize,
    pub generic_instructions: usize,
    pub instructions: usize,
    pub classes: usize,
    pub nodes: usize,
    pub rewrites: usize,
    pub candidates: usize,
}

#[derive(Clone, Copy, Debug)]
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

/// The time spent in each stage.
#[derive(Debug, Default)]
pub struct Times([Duration; STAGE_NAMES.len()]);

impl Times {
    /// Runs `work` in a tracing span, and counts its time.
    pub fn measure<T>(&mut self, stage: Stage, work: impl FnOnce() -> T) -> T {
        let _span = tracing::debug_span!("stage", name = STAGE_NAMES[stage as usize]).entered();
        let start = Instant::now();
        let result = work();
        self.0[stage as usize] += start.elapsed();
        result
    }
}

impl Serialize for Times {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(STAGE_NAMES.len()))?;
        STAGE_NAMES
            .iter()
            .zip(&self.0)
            .try_for_each(|(name, time)| map.serialize_entry(name, &time.as_secs_f64()))?;
        map.end()
    }
}

impl Stats {
    pub fn new(
        cpu: String,
        selector: Strategy,
        effort: Effort,
        functions: Vec<FunctionStats>,
        mut seconds: Times,
    ) -> Self {
        let mut total = Figures::default();
        for FunctionStats { figures, times, .. } in &functions {
            total.cost += figures.cost;
            total.greedy_cost += figures.greedy_cost;
            total.blocks += figures.blocks;
            total.generic_instructions += figures.generic_instructions;
            total.instructions += figures.instructions;
            total.classes += figures.classes;
            total.nodes += figures.nodes;
            total.rewrites += figures.rewrites;
            total.candidates += figures.candidates;
            seconds.0.iter_mut().zip(times.0).for_each(|(sum, time)| *sum += time);
        }
        Self { version: FORMAT_VERSION, cpu, selector, effort, total, seconds, functions }
    }
}
