//! Decides how each obligation of a rule is checked (exhaustively, by a solver, or by random tests), and sums up
//! the results in a verdict.

use super::cases::{Case, Cases, LoadedClaim};
use super::coverage::Coverage;
use super::evaluation::Evaluation;
use super::obligation::Obligation;
use super::solver::{Answer, Patience};
use super::{Cache, Solvers, sample, smt};
use crate::verify::semantics::Semantics;

/// The random test of each obligation before a solver sees it. This and the budgets below count gates evaluated,
/// so that tests are the same on every machine.
const QUICK_TEST: u64 = 5_000;
/// If trying all values of an obligation takes no more than this, no solver is asked.
const CHEAP_EXHAUSTION: u64 = 50_000;
/// The most to spend on trying all values once the solvers have given up.
const LAST_EXHAUSTION: u64 = 5_000_000;
/// The random tests of all of a rule's obligations that stay open.
const LONG_TEST: u64 = 30_000_000;
/// The same when no solver is installed: nearly every rule then stays open, and few of them are hard.
const SHORT_TEST: u64 = 300_000;
/// The search for values that meet a rule's guard.
const GUARD_SEARCH: u64 = 3_000_000;

/// From best to worst.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Proved,
    Exhausted,
    Inexact,
    Tested,
    /// With the reason.
    Unchecked(&'static str),
    NeverApplies,
    /// With a counterexample.
    Refuted(String),
}

/// The solvers, and the answers that they have given before.
#[derive(Default)]
pub struct Prover {
    pub solvers: Solvers,
    pub cache: Cache,
}

/// Returns how many evaluations of `obligation` a budget pays for.
fn steps(obligation: &Obligation, budget: u64) -> u64 {
    (budget / (obligation.gates.len() as u64 + 1)).max(20)
}

fn can_exhaust(obligation: &Obligation, budget: u64) -> bool {
    steps(obligation, budget).ilog2() >= sample::variable_bits(obligation)
}

/// Tests each case briefly. Returns the position of the first in which some values met the guard, or fails
/// with a refutation.
fn quick_test(cases: &[Case<'_>]) -> Result<Option<usize>, Verdict> {
    let mut first = None;
    for (position, Case { obligation, semantics, .. }) in cases.iter().enumerate() {
        let met = sample::walk(obligation, semantics, &[], steps(obligation, QUICK_TEST), 0)
            .map_err(Verdict::Refuted)?;
        // A wide value is drawn in pieces, which are seldom all ones together.
        let ones = vec![u128::MAX; obligation.variables.len()];
        let met = met + sample::walk(obligation, semantics, &ones, 1, 0).map_err(Verdict::Refuted)?;
        first = first.or((met > 0).then_some(position));
    }
    Ok(first)
}

impl Prover {
    /// Returns the verdict on one rule, given as each processor has it, and the sizes that it holds for.
    pub(super) fn verdict(&self, forms: &[LoadedClaim<'_>]) -> (Verdict, Coverage) {
        self.judge(forms).unwrap_or_else(|failure| (failure, Coverage::default()))
    }

    /// Fails with the verdicts that have no coverage.
    fn judge(&self, forms: &[LoadedClaim<'_>]) -> Result<(Verdict, Coverage), Verdict> {
        let mut all = Cases::new(forms);
        let mut cases = all.usual().map_err(Verdict::Unchecked)?;
        let mut applies = quick_test(&cases)?.is_some();
        let (mut representatives, mut swept) = all.others().map_err(Verdict::Unchecked)?;
        applies |= quick_test(&representatives)?.is_some();
        cases.append(&mut representatives);
        // A proof that covers only sizes at which the guard cannot hold would say nothing.
        if let Some(position) = quick_test(&swept)?.filter(|_| !applies) {
            cases.push(swept.remove(position));
            applies = true;
        }
        cases.sort_by_cached_key(|case| sample::variable_bits(&case.obligation));

        let verdict = self.check_cases(&cases, applies).map_err(Verdict::Refuted)?;
        let is_settled = matches!(verdict, Verdict::Proved | Verdict::Exhausted);
        // Only a user's rule gets its swept sizes proved too: there are too many built-in rules.
        let (claim, tables, _) = forms[0];
        let is_user_rule = claim.parts().1.file >= tables.builtin_files;
        let open = if is_user_rule {
            self.check_swept(&swept).map_err(Verdict::Refuted)?
        } else {
            Vec::from_iter(&swept)
        };
        let coverage = all.coverage(if is_settled { &open } else { &[] });
        match verdict {
            Verdict::NeverApplies | Verdict::Unchecked(_) => Err(verdict),
            _ if claim.is_inexact() => Ok((Verdict::Inexact, coverage)),
            _ => Ok((verdict, coverage)),
        }
    }

    /// Proves swept cases from the smallest up, until a solver gives up. Returns those that stay open, or
    /// fails with a counterexample.
    fn check_swept<'c>(&self, cases: &'c [Case<'c>]) -> Result<Vec<&'c Case<'c>>, String> {
        let (mut open, mut has_given_up) = (Vec::new(), false);
        for case @ Case { obligation, semantics, suits_solvers } in cases {
            if can_exhaust(obligation, CHEAP_EXHAUSTION) {
                sample::exhaust(obligation, semantics)?;
            } else if has_given_up || !suits_solvers {
                open.push(case);
            } else if !self.proves(obligation, semantics, Patience::Little)? {
                has_given_up = true;
                open.push(case);
            }
        }
        Ok(open)
    }

    /// Exhausts, proves or tests each case, and returns the verdict on all, or fails with a counterexample.
    /// `applies` says whether values that meet the guard are known already.
    fn check_cases(&self, cases: &[Case<'_>], mut applies: bool) -> Result<Verdict, String> {
        let (small, mut large): (Vec<_>, Vec<_>) =
            cases.iter().partition(|case| can_exhaust(&case.obligation, CHEAP_EXHAUSTION));
        for Case { obligation, semantics, .. } in &small {
            applies |= sample::exhaust(obligation, semantics)? > 0;
        }
        // One open case is enough to rule out a proof, so try the largest first. After a failure the solver
        // only looks for counterexamples, from the smallest case up, until it gives up again.
        let count = large.len();
        large.rotate_right(count.min(1));
        let (mut open, mut solved_any, mut exhausted_any) = (Vec::new(), false, !small.is_empty());
        for case @ Case { obligation, semantics, .. } in large {
            let patience = if open.is_empty() { Patience::Full } else { Patience::Little };
            if open.len() < 2 && self.proves(obligation, semantics, patience)? {
                solved_any = true;
            } else if open.is_empty() && can_exhaust(obligation, LAST_EXHAUSTION) {
                applies |= sample::exhaust(obligation, semantics)? > 0;
                exhausted_any = true;
            } else {
                open.push(case);
            }
        }
        let budget = if self.solvers.found.is_empty() { SHORT_TEST } else { LONG_TEST };
        for Case { obligation, semantics, .. } in &open {
            applies |=
                sample::walk(obligation, semantics, &[], steps(obligation, budget / open.len() as u64), 1)?
                    > 0;
        }
        tracing::debug!(cases = cases.len(), open = open.len());

        if !applies && let Some(verdict) = self.check_guard_can_hold(cases)? {
            return Ok(verdict);
        }
        Ok(match open.is_empty() {
            false => Verdict::Tested,
            true if exhausted_any && !solved_any => Verdict::Exhausted,
            true => Verdict::Proved,
        })
    }

    /// Searches harder for values that meet the guard. Returns `None` if it finds some, and otherwise the
    /// verdict for a rule that was never seen to apply.
    fn check_guard_can_hold(&self, cases: &[Case<'_>]) -> Result<Option<Verdict>, String> {
        let mut verdict = Verdict::NeverApplies;
        for Case { obligation, semantics, .. } in
            cases.iter().filter(|case| !can_exhaust(&case.obligation, CHEAP_EXHAUSTION))
        {
            let guard = Obligation { goals: Vec::new(), tolerance: None, ..Obligation::clone(obligation) }
                .lowered(semantics);
            let steps = GUARD_SEARCH / (cases.len() * (obligation.gates.len() + 1)) as u64;
            match self.ask(smt::query(&guard, false), Patience::Full) {
                Answer::Unsat => {}
                Answer::Sat(values) => {
                    return sample::walk(
                        obligation,
                        semantics,
                        &all_variables(&guard, &values),
                        steps.clamp(1, 10_000),
                        2,
                    )
                    .map(|_| None);
                }
                Answer::Unknown if sample::walk(obligation, semantics, &[], steps, 2)? > 0 => {
                    return Ok(None);
                }
                Answer::Unknown => verdict = Verdict::Unchecked("no values were found that meet its guard"),
            }
        }
        Ok(Some(verdict))
    }

    /// Returns whether a solver proves `obligation`, or fails with a confirmed counterexample. The abstracted
    /// obligation is tried first, since it is often much easier.
    fn proves(
        &self,
        obligation: &Obligation,
        semantics: &Semantics<'_>,
        patience: Patience,
    ) -> Result<bool, String> {
        if obligation.tolerance.is_some() {
            return Ok(false);
        }
        let lowered = obligation.lowered(semantics);
        if lowered.goals.is_empty() {
            return Ok(true);
        }
        let abstracted = lowered.abstracted().and_then(|abstracted| smt::query(&abstracted, true));
        if self.ask(abstracted, Patience::Shortcut) == Answer::Unsat {
            return Ok(true);
        }
        match self.ask(smt::query(&lowered, true), patience) {
            Answer::Unsat => Ok(true),
            Answer::Unknown => Ok(false),
            Answer::Sat(values) => {
                let mut run = Evaluation::new(obligation, semantics);
                let fault =
                    (run.evaluate(&all_variables(&lowered, &values)) == 0).then(|| run.fault()).flatten();
                fault.map_or(Ok(()), Err)?;
                tracing::warn!("a solver's counterexample is none when it is run");
                Ok(false)
            }
        }
    }

    /// Answers `query` from the cache, or else asks the solvers.
    fn ask(&self, query: Option<smt::Query>, patience: Patience) -> Answer {
        let Some(query) = query.filter(|_| !self.solvers.found.is_empty()) else { return Answer::Unknown };
        let gave_up =
            format!("{:?} gave up after {:?}, {patience:?}", self.solvers.found, self.solvers.time_limit);
        if self.cache.has("impossible", &query.text) {
            return Answer::Unsat;
        }
        if self.cache.has(&gave_up, &query.text) {
            return Answer::Unknown;
        }
        let answer = self.solvers.ask(&query, patience);
        match answer {
            Answer::Unsat => self.cache.add("impossible", &query.text),
            Answer::Unknown => self.cache.add(&gave_up, &query.text),
            Answer::Sat(_) if patience == Patience::Shortcut => self.cache.add(&gave_up, &query.text),
            Answer::Sat(_) => {}
        }
        answer
    }
}

/// Returns a value for every variable, given `values` for those that `obligation` uses. The rest are 0.
fn all_variables(obligation: &Obligation, values: &[u128]) -> Vec<u128> {
    let mut all = vec![0; obligation.variables.len()];
    obligation.used_variables().zip(values).for_each(|(index, &value)| all[index] = value);
    all
}
