//! Reads `--variant`, and lists the selectors that run side by side.

use std::path::PathBuf;

use clap::{Parser, ValueEnum};

use crate::cli::settings::{EffortChoice, SelectorChoice, Settings};
use crate::compile::LlvmSelector;
use crate::error::{Error, Result};
use crate::study::compare::{EGRAPH, GLOBAL_ISEL, GREEDY, SELECTION_DAG, Variant, VariantKind};

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
struct Written {
    #[command(flatten)]
    settings: Settings,
}

/// The e-graph and greedy selectors, the `written` variants, and LLVM's two. eggsel's variants start from `base`.
pub fn variants(base: &Settings, written: &[String], with_llvm: bool) -> Result<Vec<Variant>> {
    let greedy = Settings { selector: Some(SelectorChoice::Greedy), ..Settings::default() };
    let mut all = Vec::new();
    if base.selector != greedy.selector {
        all.push(own(EGRAPH, base)?);
    }
    all.push(own(GREEDY, &overridden(base, greedy))?);
    for text in written {
        let (name, settings) = parse(text)?;
        if [EGRAPH, GLOBAL_ISEL, SELECTION_DAG].contains(&name) || all.iter().any(|known| known.name == name)
        {
            return Err(
                Error::invalid(format!("there is already a variant called `{name}`")).help("rename yours")
            );
        }
        all.push(own(name, &overridden(base, settings))?);
    }
    for rival in [LlvmSelector::GlobalIsel, LlvmSelector::SelectionDag].into_iter().filter(|_| with_llvm) {
        let options = format!("llc {}", rival.flags().join(" ")).trim_end().to_owned();
        all.push(Variant {
            name: rival.name().to_owned(),
            options,
            files: Vec::new(),
            kind: VariantKind::Llvm(rival),
        });
    }
    Ok(all)
}

fn own(name: &str, settings: &Settings) -> Result<Variant> {
    Ok(Variant {
        name: name.to_owned(),
        options: as_command_line(settings),
        files: [&settings.rules[..], &settings.costs].concat(),
        kind: VariantKind::Own(settings.selector()?.into()),
    })
}

fn parse(text: &str) -> Result<(&str, Settings)> {
    let example = "one reads `--variant 'NAME=OPTIONS'`, as in `--variant 'small=--cost size'`; \
                   OPTIONS are those that say how to select";
    let fault = |why: &str| Error::invalid(format!("in `--variant {text}`: {why}")).help(example);
    let (name, options) = text.split_once('=').ok_or_else(|| fault("there is no `=`"))?;
    let (name, words) = (name.trim(), words(options).ok_or_else(|| fault("a quote is never closed"))?);
    if name.is_empty() || name.starts_with('-') {
        return Err(fault("it has no name"));
    }
    let written = Written::try_parse_from(words).map_err(|error| {
        let complaint = error.render().to_string();
        let lines = complaint.trim_start_matches("error: ").lines().take_while(|line| !line.is_empty());
        fault(&lines.map(str::trim).collect::<Vec<_>>().join(" "))
    })?;
    Ok((name, written.settings))
}

/// Cuts at spaces outside quotes. No shell is involved, so nothing else is special.
fn words(text: &str) -> Option<Vec<String>> {
    let (mut words, mut quote) = (vec![String::new()], None);
    for character in text.chars() {
        match (quote, character) {
            (None, '\'' | '"') => quote = Some(character),
            (Some(open), _) if character == open => quote = None,
            (None, _) if character.is_whitespace() => words.push(String::new()),
            _ => words.last_mut()?.push(character),
        }
    }
    words.retain(|word| !word.is_empty());
    quote.is_none().then_some(words)
}

/// `base` overridden by `own`. Lists are joined, and an option of `base` that no longer applies is dropped.
fn overridden(base: &Settings, own: Settings) -> Settings {
    let selector = own.selector.or(base.selector);
    let is_greedy = selector == Some(SelectorChoice::Greedy);
    let effort = own.effort.or(base.effort.filter(|_| !is_greedy));
    let is_exact = effort == Some(EffortChoice::Exact);
    Settings {
        selector,
        effort,
        rules: [base.rules.clone(), own.rules].concat(),
        disable: [base.disable.clone(), own.disable].concat(),
        cost: own.cost.or(base.cost),
        costs: [base.costs.clone(), own.costs].concat(),
        extractor: own.extractor.or(base.extractor.filter(|_| !is_greedy && !is_exact)),
        booleans: own.booleans.or(base.booleans.filter(|_| is_greedy)),
        exact_limit: own.exact_limit.or(base.exact_limit.filter(|_| is_exact)),
    }
}

fn as_command_line(settings: &Settings) -> String {
    fn choice(value: &Option<impl ValueEnum>) -> Vec<String> {
        value
            .iter()
            .filter_map(ValueEnum::to_possible_value)
            .map(|value| value.get_name().to_owned())
            .collect()
    }
    let Settings { selector, effort, rules, disable, cost, costs, extractor, booleans, exact_limit } =
        settings;
    let paths = |paths: &[PathBuf]| paths.iter().map(|path| path.display().to_string()).collect();
    let options = [
        ("selector", choice(selector)),
        ("effort", choice(effort)),
        ("rules", paths(rules)),
        ("disable", disable.clone()),
        ("cost", choice(cost)),
        ("costs", paths(costs)),
        ("extractor", choice(extractor)),
        ("booleans", choice(booleans)),
        ("exact-limit", exact_limit.iter().map(u64::to_string).collect()),
    ];
    let each =
        options.iter().flat_map(|(name, values)| values.iter().map(move |value| format!("--{name} {value}")));
    each.collect::<Vec<_>>().join(" ")
}
