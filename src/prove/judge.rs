//! Decides how much work each problem gets, and what the results amount to.

use rustc_hash::FxHashSet;

use super::claim::Claim;
use super::problem::Problem;
use super::run::Run;
use super::solver::{Answer, Patience};
use super::{Cache, Solvers, sample, smt};
use crate::lang::Tables;
use crate::semantics::Semantics;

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

type Case<'a> = (Problem, &'a Semantics<'a>);

impl Judge {
    /// `forms` are one rule as each processor has it.
    pub(super) fn verdict(&self, forms: &[(Claim<'_>, &Tables, &Semantics<'_>)]) -> Verdict {
        let (mut cases, mut seen) = (Vec::new(), FxHashSet::default());
        for &(claim, tables, semantics) in forms {
            match claim.problems(tables, semantics) {
                Ok(problems) => {
                    cases.extend(
                        problems.into_iter().filter(|it| seen.insert(it.clone())).map(|it| (it, semantics)),
                    );
                }
                Err(reason) => return Verdict::Unchecked(reason),
            }
        }
        cases.sort_by_cached_key(|(problem, _)| sample::variable_bits(problem));
        match self.settle(&cases).unwrap_or_else(Verdict::Refuted) {
            Verdict::Proved | Verdict::Exhausted | Verdict::Tested if forms[0].0.is_inexact() => {
                Verdict::Inexact
            }
            verdict => verdict,
        }
    }

    /// The error is a counterexample.
    fn settle(&self, cases: &[Case<'_>]) -> Result<Verdict, String> {
        let steps = |problem: &Problem, budget: u64| (budget / (problem.gates.len() as u64 + 1)).max(20);
        let can_exhaust =
            |problem: &Problem, budget: u64| steps(problem, budget).ilog2() >= sample::variable_bits(problem);
        let mut applies = false;
        for (problem, semantics) in cases {
            applies |= sample::walk(problem, semantics, &[], steps(problem, FIRST_LOOK), 0)? > 0;
        }

        let (small, mut large): (Vec<_>, Vec<_>) =
            cases.iter().partition(|(problem, _)| can_exhaust(problem, CHEAP_EXHAUSTION));
        for (problem, semantics) in &small {
            applies |= sample::exhaust(problem, semantics)? > 0;
        }
        // One case that stays open decides the verdict, so the largest goes first. After that a solver only
        // looks for counterexamples, from the smallest case up, until it gives up again.
        let count = large.len();
        large.rotate_right(count.min(1));
        let (mut open, mut solved_any, mut exhausted_any) = (Vec::new(), false, !small.is_empty());
        for case @ (problem, semantics) in large {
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
        for (problem, semantics) in &open {
            applies |=
                sample::walk(problem, semantics, &[], steps(problem, budget / open.len() as u64), 1)? > 0;
        }
        tracing::debug!(cases = cases.len(), open = open.len());

        if !applies
            && let Some(verdict) =
                self.find_no_match(cases, |problem| can_exhaust(problem, CHEAP_EXHAUSTION))?
        {
            return Ok(verdict);
        }
        Ok(match open.is_empty() {
            false => Verdict::Tested,
            true if exhausted_any && !solved_any => Verdict::Exhausted,
            true => Verdict::Proved,
        })
    }

    /// Looks harder for values that meet the guard. `None` if there are some.
    fn find_no_match(
        &self,
        cases: &[Case<'_>],
        was_exhausted: impl Fn(&Problem) -> bool,
    ) -> Result<Option<Verdict>, String> {
        let mut verdict = Verdict::NeverApplies;
        for (problem, semantics) in cases.iter().filter(|case| !was_exhausted(&case.0)) {
            let guard = Problem { goals: Vec::new(), tolerance: None, ..problem.clone() }.lowered(semantics);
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
