//! Selects a whole MIR file: the library's entry point.

mod function;
mod stats;

use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;

use crate::error::{Error, Result};
use crate::lang::{self, Tables};
use crate::mir::{Body, Document, Edits, Fields, IrModule, Module};
use crate::target::{self, Source, Target};

use stats::{FunctionStats, Stage, Stats, Times};

/// How instructions are chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Strategy {
    /// Legalization, banks and instructions together, by cost.
    #[default]
    Egraph,
    /// The classical baseline: legalize once, take each bank from uniformity, munch the largest pattern.
    Greedy,
}

/// How hard [`Strategy::Egraph`] tries. Neither level costs more than [`Strategy::Greedy`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Effort {
    /// Only the forms that legalization makes, and one pass of local search.
    Fast,
    /// Also saturates with the optional rules, and searches further.
    #[default]
    Default,
}

/// Turns generic MIR into selected MIR. It loads each processor's rules once, so reuse it.
///
/// Functions and blocks run in parallel on the current rayon pool; the output does not depend on its size.
#[derive(Debug, Default)]
pub struct Selector {
    cpu: Option<String>,
    strategy: Strategy,
    effort: Effort,
    rules: Vec<lang::Source>,
    loaded: Mutex<Vec<Loaded>>,
}

#[derive(Debug)]
struct Loaded {
    variants: Vec<&'static str>,
    tables: Arc<Tables>,
}

/// The result of [`Selector::select`].
#[derive(Debug)]
pub struct Selection {
    mir: String,
    stats: Stats,
}

impl Selection {
    /// The selected MIR, for `llc -start-before=finalize-isel`.
    pub fn mir(&self) -> &str {
        &self.mir
    }

    /// The cost of all functions under the target's model, with loops weighted.
    pub fn cost(&self) -> u64 {
        self.stats.total.cost
    }

    pub(crate) fn stats(&self) -> &Stats {
        &self.stats
    }
}

impl Selector {
    /// A selector with the default strategy and effort, for the processor that each function names.
    pub fn new() -> Self {
        Self::default()
    }

    /// Selects for this processor, such as `gfx1100`.
    #[must_use]
    pub fn with_cpu(self, cpu: impl Into<String>) -> Self {
        Self { cpu: Some(cpu.into()), ..self }
    }

    /// Sets the strategy.
    #[must_use]
    pub fn with_strategy(self, strategy: Strategy) -> Self {
        Self { strategy, ..self }
    }

    /// Sets the effort.
    #[must_use]
    pub fn with_effort(self, effort: Effort) -> Self {
        Self { effort, ..self }
    }

    /// Adds a rule file after the built-in ones. Errors call it `name`.
    #[must_use]
    pub fn with_rules(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.rules.push(lang::Source { name: name.into(), text: text.into().into() });
        Self { loaded: Mutex::default(), ..self }
    }

    /// Selects every function of the MIR file `text`. Errors call it `name`.
    ///
    /// # Errors
    ///
    /// If a rule file or the input is malformed, or an instruction cannot be selected. The error lists
    /// the first problem of each function that has one.
    pub fn select(&self, name: &str, text: &str) -> Result<Selection> {
        let _span = tracing::info_span!("select", file = name).entered();
        let mut times = Times::default();
        let module =
            times.measure(Stage::Read, || Module::parse(text)).map_err(|error| error.in_file(name, text))?;
        let machine = self.machine(&module.ir).map_err(|error| error.in_file(name, text))?;
        // Loading here reports a mistake in the rules once, and not for each function.
        times.measure(Stage::Load, || self.tables(&machine, Vec::new()))?;

        let span = tracing::Span::current();
        let select =
            |document: &Document<'_>| span.in_scope(|| self.select_document(document, &module.ir, &machine));
        let results: Vec<_> = module.functions.par_iter().with_max_len(1).map(select).collect();
        if let Some(error) = Error::join(results.iter().filter_map(|result| result.as_ref().err().cloned())) {
            return Err(error.in_file(name, text));
        }
        let (texts, functions): (Vec<String>, Vec<FunctionStats>) = results.into_iter().flatten().unzip();
        let pieces = module.functions.iter().zip(&texts).flat_map(|(document, text)| [document.leader, text]);
        let mir = times.measure(Stage::Write, || pieces.chain([module.trailer]).collect::<Vec<_>>().concat());
        Ok(Selection { mir, stats: Stats::new(machine.cpu, self.strategy, self.effort, functions, times) })
    }

    /// The tables and the modes that apply to one function.
    pub(crate) fn tables_for(&self, source: Source<'_, '_>) -> Result<(Arc<Tables>, lang::Modes)> {
        let machine = self.machine(source.module)?;
        let tables = self.tables(&machine, machine.target.variants(source))?;
        let modes = machine.target.lowering(source, &tables)?.modes();
        Ok((tables, modes))
    }

    /// Loads the rules before there is any input, if the processor is known. `select` reports any mistake.
    pub(crate) fn load_ahead(&self) {
        _ = self.machine(&IrModule::default()).and_then(|machine| self.tables(&machine, Vec::new()));
    }

    fn machine(&self, module: &IrModule<'_>) -> Result<Machine> {
        let named = || module.functions().find_map(|(_, function)| function.attribute("target-cpu"));
        let cpu = self.cpu.as_deref().or_else(named).ok_or_else(target::no_processor)?;
        let target = target::for_processor(cpu)?;
        module.triple.map_or(Ok(()), |triple| target::check_triple(target, cpu, triple))?;
        Ok(Machine { cpu: cpu.to_owned(), target })
    }

    fn tables(&self, machine: &Machine, variants: Vec<&'static str>) -> Result<Arc<Tables>> {
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) =
            loaded.iter().find(|known| known.variants == variants && known.tables.processor == machine.cpu)
        {
            return Ok(Arc::clone(&known.tables));
        }
        let tables = Arc::new(lang::load(machine.target.name(), &machine.cpu, &variants, &self.rules)?);
        loaded.push(Loaded { variants, tables: Arc::clone(&tables) });
        Ok(tables)
    }

    fn select_document<'a>(
        &self,
        document: &Document<'a>,
        module: &IrModule<'a>,
        machine: &Machine,
    ) -> Result<(String, FunctionStats)> {
        let mut stats = FunctionStats::default();
        let fields = stats.times.measure(Stage::Read, || document.fields());
        stats.name = fields
            .function_name()
            .ok_or_else(|| Error::invalid("this function has no `name:`").at_line(document.line))?;
        let _span = tracing::info_span!("function", name = stats.name).entered();
        let text = self.select_fields(&fields, module, machine, &mut stats);
        let text = text.map_err(|error| error.at_line(document.line).in_function(&stats.name))?;
        tracing::info!(cost = stats.figures.cost, instructions = stats.figures.instructions, "selected");
        Ok((text, stats))
    }

    fn select_fields<'a>(
        &self,
        fields: &Fields<'a>,
        module: &IrModule<'a>,
        machine: &Machine,
        stats: &mut FunctionStats,
    ) -> Result<String> {
        if fields.boolean("selected") == Some(true) {
            return Err(Error::invalid("the input is already selected")
                .help("give it to `llc-22 -start-before=finalize-isel`"));
        }
        if fields.boolean("failedISel") == Some(true) {
            return Err(Error::unsupported("llc could not translate this to generic MIR")
                .help("`-global-isel-abort=1` makes it say why"));
        }
        let body = fields
            .get("body")
            .ok_or_else(|| Error::invalid("there is no `body:`").help("the input may be cut short"))?;
        let body = stats.times.measure(Stage::Read, || Body::parse(body))?;
        let source = Source { module, ir: module.function(&stats.name), fields, body: &body };
        if let Some(own) = source.attribute("target-cpu").filter(|&own| own != machine.cpu) {
            return Err(Error::invalid(format!("the input was written for {own}, not {}", machine.cpu))
                .help("its arguments and its `target-cpu` attribute depend on that; write it again for one processor"));
        }
        let tables = self.tables(machine, machine.target.variants(source))?;
        let mut lowering = machine.target.lowering(source, &tables)?;
        let text = function::select(source, &tables, &mut *lowering, self.strategy, self.effort, stats)?;

        Ok(stats.times.measure(Stage::Write, || {
            let (mut edits, mut out) = (Edits::default(), String::with_capacity(text.len() + 4096));
            ["legalized", "regBankSelected", "selected"]
                .into_iter()
                .for_each(|key| edits.set(&[key], "true"));
            // The body gives each new register its class, and the old registers are gone.
            edits.set(&["registers"], "[]");
            edits.set(&["liveins"], live_ins(fields, lowering.live_ins()));
            lowering.edit_fields(&mut edits);
            edits.set(&["body"], text);
            edits.apply(fields, &mut out);
            out
        }))
    }
}

struct Machine {
    cpu: String,
    target: &'static dyn Target,
}

fn live_ins(fields: &Fields<'_>, read: Vec<String>) -> String {
    let listed: Vec<&str> = fields
        .get("liveins")
        .into_iter()
        .flat_map(|field| field.records())
        .filter_map(|record| record.value("reg"))
        .collect();
    let all = listed
        .iter()
        .copied()
        .chain(read.iter().map(String::as_str).filter(|register| !listed.contains(register)));
    let text: String = all.flat_map(|register| ["\n  - { reg: '", register, "' }"]).collect();
    if text.is_empty() { "[]".into() } else { text }
}
