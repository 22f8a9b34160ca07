//! Selects a whole MIR file: the library's entry point.

mod blocks;
mod checkpoint;
mod document;
mod fields;
mod function;
mod input;
mod method;
mod occupancy;
mod stats;
mod suitability;
mod tuning;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use rayon::prelude::*;

use crate::error::{Error, Result};
use crate::llvm::mir::{Document, IrModule, MachineFunction, edit_module};
use crate::rules::lang::{self, Tables};
use crate::select::extract::Extractor;
use crate::select::target::{self, LlcRun, Source, TargetId};

pub use function::Solved;
pub use input::GenericMir;
pub use method::{Effort, Extraction, Strategy};
pub use stats::{Figures, FunctionStats, Stage};
pub use tuning::{CostModel, Extensible, Objective};

use document::Written;
use function::Observer;
use method::Method;
use stats::{Stats, Times};
use tuning::{Processor, Tuning};

/// Turns generic MIR into selected MIR. It loads each processor's rules once, so reuse or clone it.
///
/// Functions and blocks run in parallel on the current rayon pool; the output does not depend on its size.
#[derive(Clone, Debug, Default)]
pub struct Selector {
    cpu: Option<String>,
    pub(crate) method: Method,
    tuning: Tuning,
    /// Leaves out a function that it must refuse, if llc can select that from the IR.
    pub(crate) falls_back: bool,
    /// The functions to refuse because llc rejects their selected code, each with the reason.
    pub(crate) rejected: BTreeMap<String, String>,
}

/// Looks at each function once it has its cover.
type Inspector<'i, T> = &'i (dyn Fn(Solved<'_, '_>) -> T + Sync);

/// The result of [`Selector::select`].
#[derive(Debug)]
pub struct Selection {
    mir: String,
    llc_options: Vec<String>,
    stats: Stats,
}

impl Selection {
    /// The selected MIR, for `llc -start-before=finalize-isel` with [`Selection::llc_options`].
    pub fn mir(&self) -> &str {
        &self.mir
    }

    /// The options that keep llc's later passes from breaking the selected code.
    ///
    /// ```
    /// let generic = "---\nname: empty\nbody: |\n  bb.0:\n    SI_RETURN\n";
    /// let selection = eggsel::Selector::new().with_cpu("gfx942").select("empty.mir", generic)?;
    /// assert_eq!(selection.llc_options(), ["-amdgpu-sdwa-peephole=0"]);
    /// # Ok::<(), eggsel::Error>(())
    /// ```
    pub fn llc_options(&self) -> &[String] {
        &self.llc_options
    }

    /// The cost of all functions under the target's model, with loops weighted.
    pub fn cost(&self) -> u64 {
        self.stats.total.cost
    }

    /// The sums over all functions.
    pub fn figures(&self) -> &Figures {
        &self.stats.total
    }

    /// The name and the figures of each function.
    ///
    /// ```
    /// use eggsel::{Effort, Selector};
    ///
    /// let generic = include_str!("../../../examples/saxpy.mir");
    /// let selection = Selector::new().with_effort(Effort::Exact).select("saxpy.mir", generic)?;
    /// for (name, figures) in selection.functions() {
    ///     assert_eq!(figures.lower_bound, Some(figures.cost), "{name} is not proved optimal");
    /// }
    /// # Ok::<(), eggsel::Error>(())
    /// ```
    pub fn functions(&self) -> impl Iterator<Item = (&str, &Figures)> {
        self.stats.functions.iter().map(|function| (function.name.as_str(), &function.figures))
    }

    /// The name of each function that llc selected in eggsel's place, and why. Only a [`Compiler`](crate::Compiler)
    /// that falls back leaves any.
    pub fn fallbacks(&self) -> impl Iterator<Item = (&str, &str)> {
        self.stats
            .functions
            .iter()
            .filter_map(|function| Some((&*function.name, function.fallback.as_deref()?)))
    }

    /// The name of each stage, such as `saturate`, and its time summed over the functions.
    pub fn times(&self) -> impl Iterator<Item = (&'static str, Duration)> {
        self.stats.seconds.by_stage()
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

    /// Selects for this processor, by the name that `--cpu` takes.
    #[must_use]
    pub fn with_cpu(self, cpu: impl Into<String>) -> Self {
        Self { cpu: Some(cpu.into()), ..self }
    }

    pub(crate) fn cpu(&self) -> Option<&str> {
        self.cpu.as_deref()
    }

    /// Sets the strategy.
    #[must_use]
    pub fn with_strategy(mut self, strategy: Strategy) -> Self {
        self.method.strategy = strategy;
        self
    }

    /// Sets the effort.
    #[must_use]
    pub fn with_effort(mut self, effort: Effort) -> Self {
        self.method.effort = effort;
        self
    }

    /// Sets whether [`Figures::greedy_cost`] is wanted, as it is by default. Without it selection is about a fifth faster,
    /// and gives the same code.
    #[must_use]
    pub fn with_greedy_cost(mut self, is_wanted: bool) -> Self {
        self.method.skips_greedy_cost = !is_wanted;
        self
    }

    /// Has `extractor` choose each cover for [`Strategy::Egraph`]. The built-in search still places the phis.
    #[must_use]
    pub fn with_extractor(mut self, extractor: impl Extractor + 'static) -> Self {
        self.method.extraction = Extraction::Custom(Arc::new(extractor));
        self
    }

    /// Adds a rule file after the built-in ones. Errors call it `name`.
    #[must_use]
    pub fn with_rules(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.tuning.change().rules.push(lang::SourceFile { name: name.into(), text: text.into().into() });
        self
    }

    /// Turns off the rules, tiles and copies whose name, or the path of whose file, matches `glob`.
    #[must_use]
    pub fn without_rules(mut self, glob: impl Into<String>) -> Self {
        self.tuning.change().disabled.push(glob.into());
        self
    }

    /// Sets what the built-in costs stand for.
    #[must_use]
    pub fn with_objective(mut self, objective: Objective) -> Self {
        self.tuning.change().objective = objective;
        self
    }

    /// Has `model` price the instructions.
    #[must_use]
    pub fn with_cost_model(mut self, model: impl CostModel + 'static) -> Self {
        self.tuning.change().model = Some(Arc::new(model));
        self
    }

    /// Adds a file of costs, after every rule file.
    pub(crate) fn with_costs(mut self, name: &str, text: &str) -> Self {
        self.tuning.change().costs.push(lang::SourceFile { name: name.into(), text: text.to_owned().into() });
        self
    }

    /// Selects every function of the MIR file `text`. Errors call it `name`.
    ///
    /// # Errors
    ///
    /// If a rule file or the input is malformed, or an instruction cannot be selected. The error lists
    /// the first problem of each function that has one.
    pub fn select(&self, name: &str, text: &str) -> Result<Selection> {
        let mut times = Times::default();
        let mir = times.measure(Stage::Read, || GenericMir::outline(name, text))?;
        self.select_module::<()>(&mir, times, None).map(|(selection, _)| selection)
    }

    /// Like [`Selector::select`], for a file that has been parsed.
    ///
    /// # Errors
    ///
    /// As for [`Selector::select`].
    pub fn select_parsed(&self, mir: &GenericMir<'_>) -> Result<Selection> {
        self.select_module::<()>(mir, Times::default(), None).map(|(selection, _)| selection)
    }

    /// Selects the same code while keeping its history, and returns what `inspect` makes of each function.
    pub(crate) fn inspect<T: Send>(
        &self,
        name: &str,
        text: &str,
        inspect: impl Fn(Solved<'_, '_>) -> T + Sync,
    ) -> Result<(Selection, Vec<T>)> {
        self.select_module(&GenericMir::outline(name, text)?, Times::default(), Some(&inspect))
    }

    fn select_module<T: Send>(
        &self,
        &GenericMir { name, text, ref module }: &GenericMir<'_>,
        mut times: Times,
        inspect: Option<Inspector<'_, T>>,
    ) -> Result<(Selection, Vec<T>)> {
        let span = tracing::info_span!("select", file = name);
        let _entered = span.enter();
        let processor = self.processor(&module.ir).map_err(|error| error.in_file(name, text))?;
        // Loading here reports a mistake in the rules once, and not for each function.
        let tables = times.measure(Stage::Load, || self.tables(&processor, Vec::new()))?;

        let select = |document: &Document<'_>| {
            let mut seen = None;
            let mut observe = |solved: Solved<'_, '_>| seen = inspect.map(|inspect| inspect(solved));
            let observer: Observer<'_> = if inspect.is_some() { Some(&mut observe) } else { None };
            let selected = span.in_scope(|| self.select_document(document, &module.ir, &processor, observer));
            (selected, seen)
        };
        let (results, seen): (Vec<_>, Vec<_>) =
            module.functions.par_iter().with_max_len(1).map(select).unzip();
        if let Some(error) = Error::join(results.iter().filter_map(|result| result.as_ref().err().cloned())) {
            return Err(error.in_file(name, text));
        }
        let (written, functions): (Vec<Written>, Vec<FunctionStats>) = results.into_iter().flatten().unzip();
        let pieces = module.functions.iter().zip(&written).flat_map(|(document, Written { text, .. })| {
            match text.is_empty() {
                true => [document.leader.rsplit_once("---").map_or("", |(before, _)| before), ""],
                false => [document.leader, text],
            }
        });
        let documents = functions.iter().zip(&module.functions).zip(&written);
        let documents = documents.map(|((function, document), written)| MachineFunction {
            name: &function.name,
            document: document.text,
            edits: &written.ir_edits,
        });
        let mir = times.measure(Stage::Write, || {
            let edited =
                processor.target.uses_llc().then(|| edit_module(&module.ir, &Vec::from_iter(documents)));
            let ir = edited.as_ref().and_then(Option::as_deref).unwrap_or(module.ir.text);
            let pieces =
                pieces.chain([module.trailer]).flat_map(|piece| replacing(piece, module.ir.text, ir));
            Vec::from_iter(pieces).concat()
        });
        let mut llc_options = processor.target.llc_options(LlcRun::AfterSelection, &tables);
        llc_options
            .extend(self.cpu.iter().flat_map(|cpu| TargetId::parse(cpu).llc_options().collect::<Vec<_>>()));
        let selection =
            Selection { mir, llc_options, stats: Stats::new(processor.cpu, self, functions, times) };
        Ok((selection, seen.into_iter().flatten().collect()))
    }

    /// The record of a file that llc compiled by itself, for this `reason`.
    pub(crate) fn leaving<'n>(
        &self,
        cpu: &str,
        names: impl Iterator<Item = &'n str>,
        reason: &str,
    ) -> Selection {
        let left = |name: &str| FunctionStats {
            name: name.into(),
            fallback: Some(reason.into()),
            ..FunctionStats::default()
        };
        let stats = Stats::new(cpu.to_owned(), self, names.map(left).collect(), Times::default());
        Selection { mir: String::new(), llc_options: Vec::new(), stats }
    }

    /// The tables and the modes that apply to one function.
    pub(crate) fn tables_for(&self, source: Source<'_, '_>) -> Result<(Arc<Tables>, lang::Modes)> {
        let processor = self.processor(source.module)?;
        let tables = self.tuning.tables(&processor, processor.target.variants(source))?;
        let modes = processor.target.lowering(source, &tables)?.modes();
        Ok((tables, modes))
    }

    pub(crate) fn extensible(&self, cpu: &str, variants: &[&str]) -> Result<Extensible> {
        self.tuning.extensible(cpu, variants)
    }

    pub(crate) fn added_rules(&self) -> &[lang::SourceFile] {
        &self.tuning.rules
    }

    /// The tables for the functions of `module` that turn on no variant of their own.
    pub(crate) fn plain_tables(&self, module: &IrModule<'_>) -> Result<Arc<Tables>> {
        self.tables(&self.processor(module)?, Vec::new())
    }

    /// The tables with `variants` on, and the strategy's.
    fn tables(&self, processor: &Processor, mut variants: Vec<&'static str>) -> Result<Arc<Tables>> {
        variants
            .extend(processor.target.greedy_variant().filter(|_| self.method.strategy == Strategy::Greedy));
        self.tuning.tables(processor, variants)
    }

    /// Loads the rules before there is any input, if the processor is known. `select` reports any mistake.
    pub(crate) fn load_ahead(&self) {
        _ = self.plain_tables(&IrModule::default());
    }

    fn processor(&self, module: &IrModule<'_>) -> Result<Processor> {
        let (cpu, target) = target::choose_processor(self.cpu.as_deref(), module)?;
        Ok(Processor { cpu: cpu.to_owned(), target })
    }
}

/// `piece` in three parts, with `new` in place of `old` if that slice lies inside it.
fn replacing<'t>(piece: &'t str, old: &str, new: &'t str) -> [&'t str; 3] {
    let start = old.as_ptr().addr().wrapping_sub(piece.as_ptr().addr());
    match piece.split_at_checked(start).and_then(|(before, rest)| Some((before, rest.get(old.len()..)?))) {
        Some((before, after)) if !old.is_empty() => [before, new, after],
        _ => [piece, "", ""],
    }
}
