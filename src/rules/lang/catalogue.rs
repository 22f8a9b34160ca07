//! Rules, tiles and copies by the names that users give them: listing them, and turning them off.

use globset::{Glob, GlobSet};

use super::{Place, Tables};
use crate::error::{Error, Result};

/// A rule, a tile or a copy, as users name it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry<'t> {
    pub place: Place,
    pub name: &'t str,
    pub kind: &'static str,
}

/// Stands for every rule of the kind `rule`.
pub const OPTIONAL_RULES: &str = "optional";

/// Names and globs.
pub struct Names<'n> {
    written: Vec<&'n str>,
    globs: GlobSet,
}

impl<'n> Names<'n> {
    pub fn new(written: impl IntoIterator<Item = &'n str>) -> Result<Self> {
        let written: Vec<_> = written.into_iter().collect();
        let globs = written.iter().map(|text| Glob::new(text)).collect::<Result<Vec<_>, _>>();
        let globs = globs.and_then(GlobSet::new).map_err(|error| {
            Error::invalid(error.to_string())
                .help("in a glob, `*` stands for any text and `?` for one character")
        })?;
        Ok(Self { written, globs })
    }

    pub fn matches(&self, name: &str) -> bool {
        self.written.contains(&name) || self.globs.is_match(name)
    }

    /// Whether they match its name, or the path of its file.
    pub fn cover(&self, name: &str, place: Place, files: &[String]) -> bool {
        self.matches(name) || self.matches(&files[place.file as usize])
    }
}

impl Tables {
    /// Every rule, tile and copy in the order of the files. A family with one name is listed once.
    pub fn catalogue(&self) -> Vec<Entry<'_>> {
        let sets = [
            ("simplify", &self.simplify),
            ("expand", &self.expand),
            ("legalize", &self.legalize),
            ("rule", &self.combine),
        ];
        let rules = sets.into_iter().flat_map(|(kind, set)| {
            set.rules.iter().map(move |rule| Entry { place: rule.place, name: &rule.name, kind })
        });
        let tiles =
            self.tiles.iter().map(|tile| Entry { place: tile.place, name: &tile.name, kind: tile.kind() });
        let mut entries: Vec<_> = rules.chain(tiles).collect();
        entries.sort();
        entries.dedup();
        entries
    }

    /// Keeps these rules, tiles and copies from matching. An instruction keeps its meaning.
    pub fn disable(&mut self, names: &Names<'_>) {
        if names.written.contains(&OPTIONAL_RULES) {
            self.combine.index.retain(|_| false);
        }
        let files = &self.files;
        for set in [&mut self.simplify, &mut self.expand, &mut self.legalize, &mut self.combine] {
            set.index.retain(|number| !names.cover(&set.rules[number].name, set.rules[number].place, files));
        }
        let is_kept = |number: usize| !names.cover(&self.tiles[number].name, self.tiles[number].place, files);
        self.tile_index.retain(is_kept);
        self.copies_by_width.take();
        self.copies.retain(|copy| is_kept(copy.number as usize));
    }
}
