//! Whether a function is miscompiled, and by which rule.

use std::time::Duration;

use super::{Reduced, Reducer};
use crate::Selector;
use crate::compile::{Driver, Input};
use crate::error::{ErrorKind, Result};
use crate::llvm::mir::Module;
use crate::rules::lang::SourceFile;
use crate::study::catching_panics;
use crate::study::explain::{self, RuleName};
use crate::verify::check::{self, Expectation, LoadedFunction, TrialSettings, Verdict};
use crate::verify::prove::{self, Cache, Prover, Solvers};
use crate::verify::shrink::shrink;

/// Testing finds most wrong rules, so the solvers get little time.
const SOLVER_TIME: Duration = Duration::from_secs(1);

/// What must stay the same while a function shrinks, so that one fault is not traded for another.
#[derive(PartialEq, Eq)]
enum Symptom {
    Differs,
    /// llc rejects the selected code, with this message.
    TurnedDown(String),
}

struct Checker<'c> {
    selector: &'c Selector,
    settings: TrialSettings,
    /// Takes the selected code on to assembly, if that is what is checked.
    after_llc: Option<&'c Driver>,
    /// Only their arguments count, since a smaller function has other results.
    expectations: &'c [Expectation],
}

impl Reducer<'_> {
    /// The goal that `check` finds a mismatch.
    pub fn mismatch(&self, input: &Input) -> Result<Option<Reduced>> {
        let (generic, _) = self.selectable(input)?;
        let after_llc = self.after_llc || !input.is_mir()? && self.driver.back_end(input).is_none();
        let checker = Checker {
            selector: &generic.selector,
            settings: self.settings,
            after_llc: after_llc.then_some(self.driver),
            expectations: self.expectations,
        };
        let symptom = match checker.symptom(&generic.text) {
            Ok(Some(symptom)) => symptom,
            Err(error) if after_llc && error.kind() == ErrorKind::Invalid => return Err(error),
            _ => return Ok(None),
        };
        let cure = checker.cure(&generic.text)?;
        let has_same_fault = |text: &str| {
            checker.symptom(text).is_ok_and(|now| now.as_ref() == Some(&symptom))
                && cure.iter().all(|cure| checker.passes_with(cure, text))
        };
        let (text, instructions) = shrink(&generic.text, &has_same_fault)?;

        let mut finding = checker.blame(&text)?;
        if after_llc && (Checker { after_llc: None, ..checker }).passes_with(checker.selector, &text) {
            finding += "the code passes as it is selected, and fails only after llc's passes\n";
        }
        if let Verdict::Mismatch(report) = checker.verdict(checker.selector, &text)? {
            finding += &format!("the mismatch:\n{report}");
        }
        let restated =
            checker.expectations_of(&text)?.into_iter().map(|line| format!("# expect: {}\n", line.text()));
        let others = text.split_inclusive('\n').filter(|line| Expectation::find("", line).is_empty());
        Ok(Some(Reduced { text: restated.chain(others.map(str::to_owned)).collect(), instructions, finding }))
    }
}

impl Checker<'_> {
    /// The `expect:` lines, with the results that the only function in `text` has.
    fn expectations_of(&self, text: &str) -> Result<Vec<Expectation>> {
        let module = Module::parse(text)?;
        let Some(document) = module.functions.first().filter(|_| !self.expectations.is_empty()) else {
            return Ok(Vec::new());
        };
        let function = LoadedFunction::parse(&module, document, self.selector)?;
        let own = self.expectations.iter().filter(|line| line.is_about(&function.name));
        Ok(own.filter_map(|line| line.restated(&function)).collect())
    }

    /// Selects the only function in `text` with `selector`, and checks it.
    fn verdict(&self, selector: &Selector, text: &str) -> Result<Verdict> {
        catching_panics(|| {
            let selection = selector.select("the input", text)?;
            let expectations = &self.expectations_of(text)?;
            let verdicts = match self.after_llc.map(|driver| driver.finish(&selection)) {
                None => check::check(selector, text, selection.mir(), expectations, self.settings)?,
                Some(Err(error)) if error.kind() == ErrorKind::Refuted => {
                    return Ok(Verdict::Mismatch(error.to_string()));
                }
                Some(assembly) => {
                    let assembly = assembly?;
                    let code = check::read_assembly("llc's assembly", &assembly)?;
                    check::check_final(selector, text, None, &*code, expectations, self.settings)?
                }
            };
            Ok(verdicts
                .into_iter()
                .next()
                .map_or(Verdict::NotChecked("there is no function".into()), |each| each.1))
        })
    }

    /// `None` if there is no mismatch.
    fn symptom(&self, text: &str) -> Result<Option<Symptom>> {
        let Verdict::Mismatch(report) = self.verdict(self.selector, text)? else { return Ok(None) };
        // The first line of an error is ours, and the second is llc's. Its numbers change as the function shrinks.
        let complaint = report.strip_prefix("error:").and_then(|error| error.lines().nth(1));
        Ok(Some(
            complaint
                .map_or(Symptom::Differs, |line| Symptom::TurnedDown(line.replace(char::is_numeric, ""))),
        ))
    }

    fn passes_with(&self, selector: &Selector, text: &str) -> bool {
        matches!(self.verdict(selector, text), Ok(Verdict::Passed(_)))
    }

    /// The processor, and the rules that fire on `text`: first the user's, then those that led to the chosen code.
    fn suspects(&self, text: &str) -> Result<(String, Vec<RuleName>)> {
        let (selection, usages) =
            self.selector.inspect("the input", text, |solved| explain::usage(solved.selected))?;
        let mut suspects: Vec<_> = usages.into_iter().flatten().collect();
        suspects.retain(|(rule, counts)| {
            counts.chosen > 0 || !["instruction", "tile", "copy"].contains(&&*rule.kind)
        });
        suspects
            .sort_by_key(|(rule, counts)| (SourceFile::builtin(&rule.file).is_some(), counts.chosen == 0));
        Ok((selection.stats().cpu.clone(), suspects.into_iter().map(|(rule, _)| rule).collect()))
    }

    /// A selector without one rule, for which `text` passes. While that stays true, the fault is still the same one.
    fn cure(&self, text: &str) -> Result<Option<Selector>> {
        let mut cures = self.suspects(text)?.1.into_iter().map(|rule| self.without(&rule));
        Ok(cures.find(|cure| self.passes_with(cure, text)))
    }

    fn without(&self, rule: &RuleName) -> Selector {
        self.selector.clone().without_rules(globset::escape(&rule.name))
    }

    /// Turning off a sound rule can hide a fault too, so the prover has the last word.
    fn blame(&self, text: &str) -> Result<String> {
        let (cpu, suspects) = self.suspects(text)?;
        let cures: Vec<_> =
            suspects.iter().filter(|rule| self.passes_with(&self.without(rule), text)).collect();
        let judge = Prover { solvers: Solvers::find(SOLVER_TIME), cache: Cache::default() };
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
