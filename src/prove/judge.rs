//! Decides how much work each problem gets, and what the results amount to.

use rustc_hash::FxHashSet;

use super::claim::Claim;
use super::problem::Problem;
use super::run::Run;
use super::solver::Answer;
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
const LONG_TEST: u64 = 3_000_000;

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

        let (mut open, mut solved_any, mut exhausted_any) = (Vec::new(), false, false);
        for case @ (problem, semantics) in cases {
            if can_exhaust(problem, CHEAP_EXHAUSTION) {
                applies |= sample::exhaust(problem, semantics)? > 0;
                exhausted_any = true;
            // The problems get harder, and one that stays open already decides the verdict.
            } else if open.is_empty() && self.proves(problem, semantics)? {
                solved_any = true;
            } else if open.is_empty() && can_exhaust(problem, LAST_EXHAUSTION) {
                applies |= sample::exhaust(problem, semantics)? > 0;
                exhausted_any = true;
            } else {
                open.push(case);
            }
        }
        // Without a solver nearly every rule comes here, and few of them are hard.
        let budget = if self.solvers.found.is_empty() { LONG_TEST / 10 } else { LONG_TEST };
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
            let steps = LONG_TEST / (cases.len() * (problem.gates.len() + 1)) as u64;
            match smt::query(&guard, false).map_or(Answer::Unknown, |query| self.ask(&query)) {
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

    fn proves(&self, problem: &Problem, semantics: &Semantics<'_>) -> Result<bool, String> {
        if problem.tolerance.is_some() {
            return Ok(false);
        }
        let lowered = problem.lowered(semantics);
        if lowered.goals.is_empty() {
            return Ok(true);
        }
        let rough = lowered.abstracted().and_then(|rough| smt::query(&rough, true));
        if rough
            .is_some_and(|query| self.ask(&smt::Query { is_shortcut: true, ..query }) == Answer::Impossible)
        {
            return Ok(true);
        }
        match smt::query(&lowered, true).map_or(Answer::Unknown, |query| self.ask(&query)) {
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

    fn ask(&self, query: &smt::Query) -> Answer {
        if self.solvers.found.is_empty() {
            return Answer::Unknown;
        }
        let gave_up = format!("{:?} gave up after {:?}", self.solvers.found, self.solvers.time_limit);
        if self.cache.has("impossible", &query.text) {
            return Answer::Impossible;
        }
        if self.cache.has(&gave_up, &query.text) {
            return Answer::Unknown;
        }
        let answer = self.solvers.ask(query);
        match answer {
            Answer::Impossible => self.cache.add("impossible", &query.text),
            Answer::Unknown => self.cache.add(&gave_up, &query.text),
            Answer::Possible(_) if query.is_shortcut => self.cache.add(&gave_up, &query.text),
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
