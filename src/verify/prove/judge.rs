//! Decides how much work each problem gets, and what the results amount to.

use super::cases::{Case, Cases, Form};
use super::coverage::Coverage;
use super::problem::Problem;
use super::run::Run;
use super::solver::{Answer, Patience};
use super::{Cache, Solvers, sample, smt};
use crate::verify::semantics::Semantics;

/// Tests are budgeted in gates evaluated, so that they are the same on every machine.
/// This many go to each problem before a solver sees it,
const FIRST_LOOK: u64 = 5_000;
/// this many at most to trying all of its values instead, or after the solvers have given up,
const CHEAP_EXHAUSTION: u64 = 50_000;
const LAST_EXHAUSTION: u64 = 5_000_000;
/// and this many to the problems of a rule that are still open then.
const LONG_TEST: u64 = 30_000_000;
/// Without a solver nearly every rule stays open, and few of them are hard.
const SHORT_TEST: u64 = 300_000;
/// For values that meet a guard.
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

#[derive(Default)]
pub struct Judge {
    pub solvers: Solvers,
    pub cache: Cache,
}

fn steps(problem: &Problem, budget: u64) -> u64 {
    (budget / (problem.gates.len() as u64 + 1)).max(20)
}

fn can_exhaust(problem: &Problem, budget: u64) -> bool {
    steps(problem, budget).ilog2() >= sample::variable_bits(problem)
}

/// A short test of each case. Returns the first one in which some values met the guard.
fn first_look(cases: &[Case<'_>]) -> Result<Option<usize>, Verdict> {
    let mut first = None;
    for (position, Case { problem, semantics, .. }) in cases.iter().enumerate() {
        let met =
            sample::walk(problem, semantics, &[], steps(problem, FIRST_LOOK), 0).map_err(Verdict::Refuted)?;
        // A wide value is drawn in pieces, which are seldom all ones together.
        let ones = vec![u128::MAX; problem.variables.len()];
        let met = met + sample::walk(problem, semantics, &ones, 1, 0).map_err(Verdict::Refuted)?;
        first = first.or((met > 0).then_some(position));
    }
    Ok(first)
}

impl Judge {
    /// `forms` are one rule as each processor has it.
    pub(super) fn verdict(&self, forms: &[Form<'_>]) -> (Verdict, Coverage) {
        self.judge(forms).unwrap_or_else(|failure| (failure, Coverage::default()))
    }

    fn judge(&self, forms: &[Form<'_>]) -> Result<(Verdict, Coverage), Verdict> {
        let mut all = Cases::new(forms);
        let mut cases = all.usual().map_err(Verdict::Unchecked)?;
        let mut applies = first_look(&cases)?.is_some();
        let (mut representatives, mut swept) = all.others().map_err(Verdict::Unchecked)?;
        applies |= first_look(&representatives)?.is_some();
        cases.append(&mut representatives);
        // A proof that covers only sizes at which the guard cannot hold would say nothing.
        if let Some(position) = first_look(&swept)?.filter(|_| !applies) {
            cases.push(swept.remove(position));
            applies = true;
        }
        cases.sort_by_cached_key(|case| sample::variable_bits(&case.problem));

        let verdict = self.settle(&cases, applies).map_err(Verdict::Refuted)?;
        let is_settled = matches!(verdict, Verdict::Proved | Verdict::Exhausted);
        // There are too many built-in rules to do this for each.
        let (claim, tables, _) = forms[0];
        let is_users = claim.parts().1.file >= tables.builtin_files;
        let open = if is_users {
            self.settle_more(&swept).map_err(Verdict::Refuted)?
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

    /// Settles further cases from the smallest up, until a solver gives up. Returns those that stay open.
    fn settle_more<'c>(&self, cases: &'c [Case<'c>]) -> Result<Vec<&'c Case<'c>>, String> {
        let (mut open, mut has_given_up) = (Vec::new(), false);
        for case @ Case { problem, semantics, suits_solvers } in cases {
            if can_exhaust(problem, CHEAP_EXHAUSTION) {
                sample::exhaust(problem, semantics)?;
            } else if has_given_up || !suits_solvers {
                open.push(case);
            } else if !self.proves(problem, semantics, Patience::Little)? {
                has_given_up = true;
                open.push(case);
            }
        }
        Ok(open)
    }

    /// `applies` says that values are known that meet the guard. The error is a counterexample.
    fn settle(&self, cases: &[Case<'_>], mut applies: bool) -> Result<Verdict, String> {
        let (small, mut large): (Vec<_>, Vec<_>) =
            cases.iter().partition(|case| can_exhaust(&case.problem, CHEAP_EXHAUSTION));
        for Case { problem, semantics, .. } in &small {
            applies |= sample::exhaust(problem, semantics)? > 0;
        }
        // One case that stays open decides the verdict, so the largest goes first. After that a solver only
        // looks for counterexamples, from the smallest case up, until it gives up again.
        let count = large.len();
        large.rotate_right(count.min(1));
        let (mut open, mut solved_any, mut exhausted_any) = (Vec::new(), false, !small.is_empty());
        for case @ Case { problem, semantics, .. } in large {
            let patience = if open.is_empty() { Patience::Full } else { Patience::Little };
            if open.len() < 2 && self.proves(problem, semantics, patience)? {
                solved_any = true;
            } else if open.is_empty() && can_exhaust(problem, LAST_EXHAUSTION) {
                applies |= sample::exhaust(problem, semantics)? > 0;
                exhausted_any = true;
            } else {
                open.push(case);
            }
        }
        let budget = if self.solvers.found.is_empty() { SHORT_TEST } else { LONG_TEST };
        for Case { problem, semantics, .. } in &open {
            applies |=
                sample::walk(problem, semantics, &[], steps(problem, budget / open.len() as u64), 1)? > 0;
        }
        tracing::debug!(cases = cases.len(), open = open.len());

        if !applies && let Some(verdict) = self.find_no_match(cases)? {
            return Ok(verdict);
        }
        Ok(match open.is_empty() {
            false => Verdict::Tested,
            true if exhausted_any && !solved_any => Verdict::Exhausted,
            true => Verdict::Proved,
        })
    }

    /// Looks harder for values that meet the guard. `None` if there are some.
    fn find_no_match(&self, cases: &[Case<'_>]) -> Result<Option<Verdict>, String> {
        let mut verdict = Verdict::NeverApplies;
        for Case { problem, semantics, .. } in
            cases.iter().filter(|case| !can_exhaust(&case.problem, CHEAP_EXHAUSTION))
        {
            let guard =
                Problem { goals: Vec::new(), tolerance: None, ..Problem::clone(problem) }.lowered(semantics);
            let steps = GUARD_SEARCH / (cases.len() * (problem.gates.len() + 1)) as u64;
            match self.ask(smt::query(&guard, false), Patience::Full) {
                Answer::Impossible => {}
                Answer::Possible(values) => {
                    return sample::walk(
                        problem,
                        semantics,
                        &spread(&guard, &values),
                        steps.clamp(1, 10_000),
                        2,
                    )
                    .map(|_| None);
                }
                Answer::Unknown if sample::walk(problem, semantics, &[], steps, 2)? > 0 => return Ok(None),
                Answer::Unknown => verdict = Verdict::Unchecked("no values were found that meet its guard"),
            }
        }
        Ok(Some(verdict))
    }

    fn proves(
        &self,
        problem: &Problem,
        semantics: &Semantics<'_>,
        patience: Patience,
    ) -> Result<bool, String> {
        if problem.tolerance.is_some() {
            return Ok(false);
        }
        let lowered = problem.lowered(semantics);
        if lowered.goals.is_empty() {
            return Ok(true);
        }
        let rough = lowered.abstracted().and_then(|rough| smt::query(&rough, true));
        if self.ask(rough, Patience::Shortcut) == Answer::Impossible {
            return Ok(true);
        }
        match self.ask(smt::query(&lowered, true), patience) {
            Answer::Impossible => Ok(true),
            Answer::Unknown => Ok(false),
            Answer::Possible(values) => {
                let mut run = Run::new(problem, semantics);
                let fault = (run.evaluate(&spread(&lowered, &values)) == 0).then(|| run.fault()).flatten();
                fault.map_or(Ok(()), Err)?;
                tracing::warn!("a solver's counterexample is none when it is run");
                Ok(false)
            }
        }
    }

    fn ask(&self, query: Option<smt::Query>, patience: Patience) -> Answer {
        let Some(query) = query.filter(|_| !self.solvers.found.is_empty()) else { return Answer::Unknown };
        let gave_up =
            format!("{:?} gave up after {:?}, {patience:?}", self.solvers.found, self.solvers.time_limit);
        if self.cache.has("impossible", &query.text) {
            return Answer::Impossible;
        }
        if self.cache.has(&gave_up, &query.text) {
            return Answer::Unknown;
        }
        let answer = self.solvers.ask(&query, patience);
        match answer {
            Answer::Impossible => self.cache.add("impossible", &query.text),
            Answer::Unknown => self.cache.add(&gave_up, &query.text),
            Answer::Possible(_) if patience == Patience::Shortcut => self.cache.add(&gave_up, &query.text),
            Answer::Possible(_) => {}
        }
        answer
    }
}

/// A value for every variable, from those of the variables that `problem` uses.
fn spread(problem: &Problem, values: &[u128]) -> Vec<u128> {
    let mut all = vec![0; problem.variables.len()];
    problem.used_variables().zip(values).for_each(|(index, &value)| all[index] = value);
    all
}
