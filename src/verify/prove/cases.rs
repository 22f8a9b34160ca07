//! The obligations of one rule, over all its sizes and all the processors that have it.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::claim::Claim;
use super::coverage::{Coverage, Point};
use super::obligation::Obligation;
use super::sample::variable_bits;
use super::sizes::{SizeClasses, SizeSpace, Sizes};
use crate::rules::lang::Tables;
use crate::verify::semantics::Semantics;

/// A claim as it was loaded for one processor.
pub type LoadedClaim<'t> = (Claim<'t>, &'t Tables, &'t Semantics<'t>);

/// An obligation, and what is needed to check it.
pub struct Case<'t> {
    pub obligation: Rc<Obligation>,
    pub semantics: &'t Semantics<'t>,
    /// False for sizes so large that they are only tested.
    pub suits_solvers: bool,
}

/// The obligations built so far for one rule. Processors and sizes often give the same obligation, and it is
/// returned only once. An error says why the rule cannot be checked.
pub struct Cases<'t> {
    forms: &'t [LoadedClaim<'t>],
    /// The forms with open sizes that differ from all before them, each with its usual sizes.
    distinct: Vec<(LoadedClaim<'t>, Vec<Sizes>)>,
    /// Each obligation, and the sizes that gave it.
    built: FxHashMap<Rc<Obligation>, Vec<Point>>,
}

impl<'t> Cases<'t> {
    pub fn new(forms: &'t [LoadedClaim<'t>]) -> Self {
        Self { forms, distinct: Vec::new(), built: FxHashMap::default() }
    }

    /// Returns the cases at the usual sizes, smallest first.
    pub fn usual(&mut self) -> Result<Vec<Case<'t>>, &'static str> {
        let (mut cases, mut statements) = (Vec::new(), FxHashSet::default());
        for &form @ (claim, tables, _) in self.forms {
            let (space, before) = (SizeSpace::new(claim, tables), cases.len());
            let usual = space.usual()?;
            for sizes in &usual {
                cases.extend(self.build(form, &space, sizes)?);
            }
            if !space.axes.is_empty() && (statements.insert(claim.statement()) || cases.len() > before) {
                self.distinct.push((form, usual));
            }
        }
        Ok(smallest_first(cases))
    }

    /// Returns two lists: a case for each class of sizes that has no usual size, and the cases of the sweep.
    /// Call [`Self::usual`] first.
    pub fn others(&mut self) -> Result<(Vec<Case<'t>>, Vec<Case<'t>>), &'static str> {
        let (mut representatives, mut swept) = (Vec::new(), Vec::new());
        for (form @ (claim, tables, _), usual) in std::mem::take(&mut self.distinct) {
            let space = SizeSpace::new(claim, tables);
            let mut classes = SizeClasses::new(&space);
            let found = tracing::debug_span!("classes").in_scope(|| classes.representatives(&usual))?;
            tracing::debug!(usual = usual.len(), representatives = found.len());
            for sizes in &found {
                // The sweep of an earlier form may hold this obligation, where it would only be tested. Move it.
                let obligations = claim.obligations(sizes, tables, form.2)?;
                representatives.extend(
                    swept.extract_if(.., |case: &mut Case<'_>| obligations.contains(&case.obligation)),
                );
                representatives.extend(self.record(obligations, form, &space, sizes));
            }
            for sizes in classes.sweep(&[usual, found].concat()) {
                // Sizes that are too large to build are left out, and so are not in the coverage.
                let cases = self.build(form, &space, &sizes).unwrap_or_default();
                let suits_solvers = classes.suits_solvers(&sizes);
                swept.extend(cases.into_iter().map(|case| Case { suits_solvers, ..case }));
            }
        }
        Ok((smallest_first(representatives), smallest_first(swept)))
    }

    /// Returns the sizes that were built: all as tested, and all but those of the `open` cases as judged.
    pub fn coverage(&self, open: &[&Case<'_>]) -> Coverage {
        let unsettled: FxHashSet<_> = open.iter().flat_map(|case| &self.built[&case.obligation]).collect();
        let all = || self.built.values().flatten();
        Coverage {
            judged: all().filter(|point| !unsettled.contains(point)).cloned().collect(),
            tested: all().cloned().collect(),
        }
    }

    fn build(
        &mut self,
        form: LoadedClaim<'t>,
        space: &SizeSpace<'_>,
        sizes: &Sizes,
    ) -> Result<Vec<Case<'t>>, &'static str> {
        let (claim, tables, semantics) = form;
        Ok(self.record(claim.obligations(sizes, tables, semantics)?, form, space, sizes))
    }

    /// Notes that `sizes` gave `obligations`, and returns those that were not built before.
    fn record(
        &mut self,
        obligations: Vec<Obligation>,
        (.., semantics): LoadedClaim<'t>,
        space: &SizeSpace<'_>,
        sizes: &Sizes,
    ) -> Vec<Case<'t>> {
        let new = obligations.into_iter().map(Rc::new).filter(|obligation| {
            let points = self.built.entry(Rc::clone(obligation)).or_default();
            points.push(space.coordinates(sizes).collect());
            points.len() == 1
        });
        new.map(|obligation| Case { obligation, semantics, suits_solvers: true }).collect()
    }
}

fn smallest_first(mut cases: Vec<Case<'_>>) -> Vec<Case<'_>> {
    cases.sort_by_cached_key(|case| variable_bits(&case.obligation));
    cases
}
