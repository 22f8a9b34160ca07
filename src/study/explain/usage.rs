//! How often each rule fired, and how often the cover came of it.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Choice;
use super::trace::{Trace, Tracer};
use crate::rules::lang::{Entry, Place, Tables};
use crate::select::emit::Selected;
use crate::select::tile::Recipe;

/// A rule, a tile or a copy, apart from any one processor's tables.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub struct RuleName {
    pub file: String,
    pub line: u32,
    pub name: String,
    pub kind: String,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    /// For a tile or a copy, the values that it matched.
    pub fired: u64,
    /// The firings that some chosen instruction came of.
    pub chosen: u64,
}

pub type Usage = BTreeMap<RuleName, Counts>;

impl RuleName {
    pub fn new(Entry { place, name, kind }: Entry<'_>, tables: &Tables) -> Self {
        let file = tables.files[place.file as usize].clone();
        Self { file, line: place.line, name: name.to_owned(), kind: kind.to_owned() }
    }

    pub fn place(&self) -> String {
        format!("{}:{}", self.file, self.line)
    }
}

/// Only of the rules that fired.
pub fn usage(selected: Selected<'_>) -> Usage {
    let Selected { function, linked, tables, .. } = selected;
    let mut counts = FxHashMap::<(Place, &str), Counts>::default();
    let in_graphs = linked.blocks.iter().flat_map(|block| &block.graph.derivation.firings);
    let imported = function.history.iter().flatten().map(|firing| (firing.place, firing.name.as_str()));
    for rule in imported.chain(in_graphs.map(|firing| (firing.place, firing.name.as_str()))) {
        counts.entry(rule).or_default().fired += 1;
    }
    for block in linked.blocks {
        let matches = block.candidates.iter().filter_map(|candidate| match candidate.recipe {
            Recipe::Tile(tile) => Some((tile, candidate.slot)),
            _ => None,
        });
        for (tile, _) in matches.collect::<FxHashSet<_>>() {
            let tile = &tables.tiles[tile as usize];
            counts.entry((tile.place, &tile.name)).or_default().fired += 1;
        }
    }

    let (tracer, mut trace) = (Tracer::new(selected), Trace::default());
    for choice in Choice::all(selected) {
        tracer.follow(choice, &mut trace);
        if let Some(tile) = choice.tile() {
            counts.entry((tile.place, &tile.name)).or_default().chosen += 1;
        }
    }
    trace.firings().for_each(|(name, place)| counts.entry((place, name)).or_default().chosen += 1);
    let named = |entry: Entry<'_>| {
        let counts = *counts.get(&(entry.place, entry.name))?;
        Some((RuleName::new(entry, tables), counts))
    };
    tables.catalogue().into_iter().filter_map(named).collect()
}
