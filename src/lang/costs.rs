//! Changes to what is already declared: other costs, and rules turned off.

use globset::{Glob, GlobSet};

use super::form::{Form, Parsed};
use super::{Place, Tables};
use crate::error::{Error, Result};

/// With three levels of loop, a heavier weight could overflow a cost.
const MAX_LOOP_WEIGHT: u32 = 16;

/// A rule, a tile or a copy, as users name it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry<'t> {
    pub place: Place,
    pub name: &'t str,
    pub kind: &'static str,
}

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
        let files = &self.files;
        for set in [&mut self.simplify, &mut self.expand, &mut self.legalize, &mut self.combine] {
            set.index.retain(|number| !names.cover(&set.rules[number].name, set.rules[number].place, files));
        }
        let is_kept = |number: usize| !names.cover(&self.tiles[number].name, self.tiles[number].place, files);
        self.tile_index.retain(is_kept);
        self.copies.retain(|&(number, _)| is_kept(number as usize));
    }

    /// Reads `(cost NAMES N)` or `(extra-cost NAMES N)`. If `is_strict`, each name must stand for something.
    pub(super) fn set_cost(&mut self, word: &str, names: &Form, cost: &Form, is_strict: bool) -> Parsed<()> {
        let cost = u32::from(cost.number::<u16>()?);
        let (what, mut priced): (_, Vec<(&str, &mut u32)>) = if word == "cost" {
            ("instruction", self.instructions.iter_mut().map(|each| (&*each.name, &mut each.cost)).collect())
        } else {
            let tiles = self.tiles.iter_mut().map(|each| (&*each.name, &mut each.cost));
            let immediates = self.immediates.iter_mut().map(|each| (&*each.name, &mut each.cost));
            ("tile, copy or immediate", tiles.chain(immediates).collect())
        };
        for name in names.as_list().unwrap_or(std::slice::from_ref(names)) {
            let text = name.atom()?;
            let glob =
                Names::new([text]).map_err(|error| super::form::Mistake { place: name.place, error })?;
            // What costs nothing is no machine instruction, so only its own name reaches it.
            let named = priced.iter_mut().filter(|(known, old)| {
                *known == text || (**old > 0 || word != "cost") && glob.matches(known)
            });
            if named.map(|(_, old)| **old = cost).fold(is_strict, |_, ()| false) {
                let unknown = name.unknown(what, text, priced.iter().map(|(known, _)| *known));
                return Err(unknown.help(
                    "`eggsel rules` lists the names; `(when FEATURE ...)` keeps a cost to some processors",
                ));
            }
        }
        Ok(())
    }

    pub(super) fn set_loop_weight(&mut self, weight: &Form) -> Parsed<()> {
        let number = weight.number().ok().filter(|number| (1..=MAX_LOOP_WEIGHT).contains(number));
        self.loop_weight = number.ok_or_else(|| weight.expected(&format!("1 to {MAX_LOOP_WEIGHT}")))?;
        Ok(())
    }
}
