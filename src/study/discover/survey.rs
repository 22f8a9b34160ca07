//! Selects the inputs: first to collect their windows, and again to measure what the new rules save.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::setups::Setup;
use super::windows::{self, Window};
use crate::Selector;
use crate::compile::GenericFile;
use crate::error::Result;
use crate::select::pipeline::Solved;
use crate::select::tile::Recipe;
use crate::study::{catching_panics, explain};

/// A window counts no more often than this in one function, so that one unrolled loop cannot decide the ranking.
const MAX_REPEATS: u64 = 4;
/// Of windows that differ only in their constants and facts, so many are searched.
const MAX_OF_SHAPE: usize = 3;

/// What the first selection shows of a function.
pub struct Surveyed {
    pub name: String,
    pub setup: Setup,
    pub cost: u64,
    pub arithmetic_cost: u32,
    pub instructions: BTreeSet<String>,
    pub windows: FxHashMap<Window, u64>,
}

/// What the second shows.
pub struct Measured {
    pub cost: u64,
    /// How often the cover came of each new rule.
    pub chosen: BTreeMap<String, u64>,
}

/// What `look` makes of each function, or `None` for one that is not selected.
fn inspect<T: Send>(
    file: &GenericFile,
    selector: &Selector,
    look: impl Fn(Solved<'_, '_>) -> T + Sync,
) -> Result<Vec<Option<T>>> {
    let look_in = |text: &str| catching_panics(|| Ok(selector.inspect(&file.name, text, &look)?.1));
    match look_in(&file.text) {
        Ok(all) => Ok(all.into_iter().map(Some).collect()),
        Err(error) if error.kind() == crate::error::ErrorKind::Invalid => Err(error),
        Err(_) => Ok(file.each_alone(look_in)?.into_iter().map(|found| found.ok()?.pop()).collect()),
    }
}

pub fn survey(file: &GenericFile) -> Result<Vec<Option<Surveyed>>> {
    inspect(file, &file.selector, |Solved { selected, stats, .. }| {
        let mut counted = FxHashMap::<Window, (u64, u64)>::default();
        for (window, weight) in windows::cut(selected) {
            let (count, heaviest) = counted.entry(window).or_default();
            (*count, *heaviest) = (*count + 1, (*heaviest).max(weight.into()));
        }
        let live =
            selected.cover.use_counts.iter().zip(&selected.cover.choices).filter(|(uses, _)| **uses > 0);
        let instruction = |(_, &id): (&u32, &crate::select::extract::CandidateId)| {
            let (block, _) = selected.linked.key(selected.linked.problem.candidates[id].slot)?;
            let Recipe::Tile(tile) = selected.linked.candidate(block, id).recipe else { return None };
            Some(selected.tables.instructions[selected.tables.tiles[tile as usize].instruction?].name.clone())
        };
        Surveyed {
            name: stats.name.clone(),
            setup: Setup::of(selected.tables),
            cost: selected.cover.cost,
            arithmetic_cost: windows::arithmetic_cost(selected),
            instructions: live.filter_map(instruction).collect(),
            windows: counted
                .into_iter()
                .map(|(window, (count, weight))| (window, count.min(MAX_REPEATS) * weight))
                .collect(),
        }
    })
}

/// `selector` has the new rules, in the file called `rules`.
pub fn measure(file: &GenericFile, selector: &Selector, rules: &str) -> Result<Vec<Option<Measured>>> {
    inspect(file, selector, |Solved { selected, .. }| {
        let mut chosen = BTreeMap::new();
        for (rule, counts) in explain::usage(selected)
            .into_iter()
            .filter(|(rule, counts)| rule.file == rules && counts.chosen > 0)
        {
            *chosen.entry(rule.name).or_default() += counts.chosen;
        }
        Measured { cost: selected.cover.cost, chosen }
    })
}

/// The windows that are worth a search, the heaviest first. One weighs as much as all of its shape together.
pub fn rank(weights: FxHashMap<(Setup, Window), u64>) -> Vec<(Setup, Window)> {
    let mut shapes = FxHashMap::<_, Vec<_>>::default();
    for ((setup, window), weight) in weights {
        shapes.entry((setup.clone(), window.shape())).or_default().push((
            std::cmp::Reverse(weight),
            setup,
            window,
        ));
    }
    let mut ranked = Vec::new();
    for mut alike in shapes.into_values() {
        alike.sort_unstable();
        let mut left: u64 = alike.iter().map(|(weight, ..)| weight.0).sum();
        for (place, (weight, setup, window)) in alike.into_iter().take(MAX_OF_SHAPE).enumerate() {
            // The first may give a rule for them all.
            ranked.push((std::cmp::Reverse(left >> place), window.term.size(), setup, window));
            left -= weight.0;
        }
    }
    ranked.sort_unstable();
    ranked.into_iter().map(|(.., setup, window)| (setup, window)).collect()
}
