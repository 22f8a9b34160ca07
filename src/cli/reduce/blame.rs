//! Whether a function is miscompiled, and by which rule.

use std::time::Duration;

use crate::Selector;
use crate::check::{self, Expectation, Function, Settings, Verdict};
use crate::cli::corpus::surviving;
use crate::error::Result;
use crate::explain::{self, RuleName};
use crate::lang::Source;
use crate::mir::Module;
use crate::prove::{self, Cache, Judge, Solvers};

/// The solvers only second what testing finds, so they get little time.
const SOLVER_TIME: Duration = Duration::from_secs(1);

pub struct Checker<'c> {
    pub selector: &'c Selector,
    pub settings: Settings,
    /// Only their arguments count, since a smaller function has other results.
    pub expectations: &'c [Expectation],
}

impl Checker<'_> {
    /// The `expect:` lines, with the results that the only function in `text` has.
    pub fn expectations_of(&self, text: &str) -> Result<Vec<Expectation>> {
        let module = Module::parse(text)?;
        let Some(document) = module.functions.first().filter(|_| !self.expectations.is_empty()) else {
            return Ok(Vec::new());
        };
        let function = Function::parse(&module, document, self.selector)?;
        let own = self.expectations.iter().filter(|line| line.is_about(&function.name));
        Ok(own.filter_map(|line| line.restated(&function)).collect())
    }

    /// Of the only function in `text`.
    pub fn verdict(&self, selector: &Selector, text: &str) -> Result<Verdict> {
        surviving(|| {
            let selection = selector.select("the input", text)?;
            let verdicts =
                check::check(selector, text, selection.mir(), &self.expectations_of(text)?, self.settings)?;
            Ok(verdicts
                .into_iter()
                .next()
                .map_or(Verdict::NotChecked("there is no function".into()), |each| each.1))
        })
    }

    pub fn fails(&self, text: &str) -> bool {
        matches!(self.verdict(self.selector, text), Ok(Verdict::Mismatch(_)))
    }

    pub fn passes_without(&self, cure: &Selector, text: &str) -> bool {
        matches!(self.verdict(cure, text), Ok(Verdict::Passed(_)))
    }

    /// The rules that fire on `text`, the user's own first, and then those that the code came of.
    fn suspects(&self, text: &str) -> Result<(String, Vec<RuleName>)> {
        let (selection, usages) =
            self.selector.inspect("the input", text, |solved| explain::usage(solved.selected))?;
        let mut suspects: Vec<_> = usages.into_iter().flatten().collect();
        suspects.retain(|(rule, counts)| {
            counts.chosen > 0 || !["instruction", "tile", "copy"].contains(&&*rule.kind)
        });
        suspects.sort_by_key(|(rule, counts)| (Source::builtin(&rule.file).is_some(), counts.chosen == 0));
        Ok((selection.stats().cpu.clone(), suspects.into_iter().map(|(rule, _)| rule).collect()))
    }

    /// A selector without one rule, for which `text` passes. It tells this fault from any other.
    pub fn cure(&self, text: &str) -> Result<Option<Selector>> {
        let mut cures = self.suspects(text)?.1.into_iter().map(|rule| self.without(&rule));
        Ok(cures.find(|cure| self.passes_without(cure, text)))
    }

    fn without(&self, rule: &RuleName) -> Selector {
        self.selector.clone().without_rules(globset::escape(&rule.name))
    }

    /// Turning off a sound rule can hide a fault too, so the prover has the last word.
    pub fn blame(&self, text: &str) -> Result<String> {
        let (cpu, suspects) = self.suspects(text)?;
        let cures: Vec<_> =
            suspects.iter().filter(|rule| self.passes_without(&self.without(rule), text)).collect();
        let judge = Judge { solvers: Solvers::find(SOLVER_TIME), cache: Cache::default() };
        let configurations = prove::configurations(&[cpu], self.selector.added_rules())?;
        let refuted = |rules: &[&RuleName], evidence: &str| {
            let is_wanted =
                |name: &str, file: &str| rules.iter().any(|rule| rule.name == name && rule.file == file);
            let findings = prove::prove(&configurations, &judge, is_wanted).into_iter();
            let lines = findings.filter_map(|prove::Finding { name, file, line, verdict, .. }| match verdict {
                prove::Verdict::Refuted(counterexample) => Some(format!(
                    "to blame: `{name}` at {file}:{line}\n  {evidence}, and it is wrong: {counterexample}\n"
                )),
                _ => None,
            });
            Some(lines.collect::<String>()).filter(|lines| !lines.is_empty())
        };
        let others: Vec<_> = suspects.iter().filter(|rule| !cures.contains(rule)).collect();
        let proved =
            refuted(&cures, "the function passes without it").or_else(|| refuted(&others, "it fires here"));
        Ok(proved.unwrap_or_else(|| match &cures[..] {
            [] => {
                "no rule is to blame: none that fires here is refuted, or cures the fault when turned off\n"
                    .into()
            }
            _ => {
                let lines = cures.iter().map(|rule| format!("  `{}` at {}\n", rule.name, rule.place()));
                format!(
                    "no rule is refuted, but the function passes without any one of these:\n{}",
                    lines.collect::<String>()
                )
            }
        }))
    }
}
