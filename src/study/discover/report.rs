//! Measures what the new rules save, and writes the rule file and the report.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use rayon::prelude::*;

use super::Progress;
use super::admit::{Admitted, Discovery, Dropped};
use super::meanings::Exercise;
use super::survey::{self, Surveyed};
use crate::compile::GenericFile;
use crate::error::Result;

const FILE_NAME: &str = "<discovered>";
/// The report lists so many rules, and so many meanings that were missed.
const LISTED: usize = 10;

/// All that a run has found.
#[derive(Default)]
pub struct Outcome {
    pub(super) unread_files: usize,
    pub(super) windows: usize,
    pub(super) searched: usize,
    pub(super) cheaper: usize,
    pub(super) admitted: Admitted,
    /// By processor.
    pub(super) never_chosen: BTreeMap<String, BTreeSet<String>>,
    functions: usize,
    /// How many functions are not selected without the new rules, and with them.
    unselected: [usize; 2],
    /// Likewise, the cost of those that both select.
    costs: [u64; 2],
    /// By rule that some cover came of: its share of the saving.
    savings: BTreeMap<String, i64>,
    /// How many meanings were tried, and those that cost more than their instructions, each with how much.
    missed: Option<(usize, Vec<(u32, String)>)>,
}

impl Outcome {
    /// Selects the `files` again. A function's saving is shared among its new rules, by their gains and their uses.
    pub(super) fn measure(
        &mut self,
        files: &[GenericFile],
        before: &[Vec<Option<Surveyed>>],
        progress: &dyn Progress,
    ) -> Result<()> {
        let discoveries = &self.admitted.discoveries;
        let text = discoveries
            .iter()
            .fold("(version 1)\n".to_owned(), |text, each| text + &each.declarations + "\n");
        let mut selectors = BTreeMap::new();
        for file in files {
            selectors
                .entry(file.selector.cpu())
                .or_insert_with(|| (*file.selector).clone().with_rules(FILE_NAME, &text));
        }
        let measure = |file: &GenericFile| survey::measure(file, &selectors[&file.selector.cpu()], FILE_NAME);
        let after: Vec<_> =
            files.par_iter().map(measure).inspect(|_| progress.advance(1)).collect::<Result<_>>()?;

        let gains: BTreeMap<&String, u32> = discoveries.iter().map(|each| (&each.name, each.gain)).collect();
        for (before, after) in before.iter().flatten().zip(after.iter().flatten()) {
            self.functions += 1;
            self.unselected[0] += usize::from(before.is_none());
            self.unselected[1] += usize::from(after.is_none());
            let Some(after) = after else { continue };
            let costs = before.as_ref().map_or([0; 2], |before| [before.cost, after.cost]);
            self.costs = [self.costs[0] + costs[0], self.costs[1] + costs[1]];
            let shares =
                after.chosen.iter().map(|(name, &uses)| (name, uses as i64 * i64::from(gains[name])));
            let total: i64 = shares.clone().map(|(_, share)| share).sum();
            for (name, share) in shares {
                *self.savings.entry(name.clone()).or_default() +=
                    (costs[0] as i64 - costs[1] as i64) * share / total.max(1);
            }
        }
        Ok(())
    }

    /// `functions` are those of the `exercises`.
    pub(super) fn note_missed(
        &mut self,
        exercises: &[Exercise],
        functions: &[Option<Surveyed>],
        unit_cost: Option<u32>,
    ) {
        let excess = |function: &Surveyed| {
            let exercise = &exercises[function.name.strip_prefix('f')?.parse::<usize>().ok()?];
            let excess = function
                .arithmetic_cost
                .checked_sub(exercise.cost)
                .filter(|&excess| Some(2 * excess) > unit_cost)?;
            Some((excess, exercise.instructions.clone()))
        };
        let mut missed = Vec::from_iter(functions.iter().flatten().filter_map(excess));
        missed
            .sort_by_key(|(excess, names)| (names.contains(' '), std::cmp::Reverse(*excess), names.clone()));
        self.missed = Some((exercises.len(), missed));
    }

    /// The rules that some cover came of, the best first.
    fn kept(&self) -> Vec<(&Discovery, i64)> {
        let measured =
            self.admitted.discoveries.iter().filter_map(|each| Some((each, *self.savings.get(&each.name)?)));
        let mut kept = Vec::from_iter(measured.filter(|&(_, saving)| saving >= 0));
        kept.sort_by_key(|&(_, saving)| std::cmp::Reverse(saving));
        kept
    }

    pub fn rule_file(&self) -> String {
        let mut text = "(version 1)\n\n;;; Found by `eggsel discover`, and proved. Each comment has the case that was found.\n".to_owned();
        for (Discovery { identity, declarations, .. }, saving) in self.kept() {
            _ = write!(text, "\n;; {identity}\n;; Saves {saving}.\n{declarations}\n");
        }
        text
    }

    pub fn report(&self) -> String {
        let (Self { functions, windows, searched, cheaper, unread_files, .. }, kept) = (self, self.kept());
        let Admitted { discoveries, dropped } = &self.admitted;
        let [already_given, unreached, unproved] =
            [Dropped::AlreadyGiven, Dropped::Unreached, Dropped::Unproved]
                .map(|why| dropped.get(&why).copied().unwrap_or(0));
        let mut text = format!(
            "{functions} functions, {windows} different windows, {searched} searched, {cheaper} with cheaper code\n"
        );
        if let [before @ (1..), after] = self.unselected {
            _ = writeln!(text, "{before} functions were not selected, and with the new rules {after}");
        }
        if *unread_files > 0 {
            _ = writeln!(text, "{unread_files} files could not be translated");
        }
        let unused = discoveries.len() - kept.len() + unreached;
        _ = writeln!(
            text,
            "{} rules written; dropped {already_given} that others give, {unproved} unproved, {unused} that save nothing",
            kept.len()
        );
        let [before, after] = self.costs;
        let percent = 100.0 * (before as f64 - after as f64) / before.max(1) as f64;
        _ = writeln!(text, "cost {before} before, {after} after: {percent:.1}% saved");
        for (Discovery { name, identity, .. }, saving) in kept.into_iter().take(LISTED) {
            _ = writeln!(text, "{saving:>8}  {name}: {identity}");
        }
        if let Some((tried, missed)) = &self.missed {
            _ = writeln!(
                text,
                "\n{} of {tried} meanings cost more than their instructions, by:",
                missed.len()
            );
            let (singles, pairs): (Vec<_>, Vec<_>) =
                missed.iter().partition(|(_, names)| !names.contains(' '));
            for (excess, names) in singles.into_iter().chain(pairs.into_iter().take(LISTED)) {
                _ = writeln!(text, "{excess:>8}  {names}");
            }
            for (cpu, names) in &self.never_chosen {
                _ = writeln!(
                    text,
                    "\nnever chosen for {cpu}: {}",
                    Vec::from_iter(names.iter().map(String::as_str)).join(" ")
                );
            }
        }
        text
    }
}
