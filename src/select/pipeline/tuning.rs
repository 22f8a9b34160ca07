//! What a selector changes in the built-in tables, and the tables that result.

use std::fmt;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use crate::error::{Error, Result};
use crate::rules::lang::{self, Loader, Names, SourceFile, TableCache, Tables};
use crate::select::target::{self, Target};

/// What the built-in costs stand for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Objective {
    /// Issue slots, those in loops counting more.
    #[default]
    Speed,
    /// Bytes, wherever they are.
    Size,
}

/// Prices instructions. A closure of the same shape is one too.
///
/// ```
/// let generic = include_str!("../../../examples/saxpy.mir");
/// let slow_fmac = |name: &str, cost: u16| if name.starts_with("V_FMAC") { 1000 } else { cost };
/// let selection = eggsel::Selector::new().with_cost_model(slow_fmac).select("saxpy.mir", generic)?;
/// assert!(selection.mir().contains("V_FMA_F32"));
/// # Ok::<(), eggsel::Error>(())
/// ```
pub trait CostModel: Send + Sync + RefUnwindSafe {
    /// The cost of the instruction that `targets/` calls `name`, where it would otherwise be `cost`.
    fn cost(&self, name: &str, cost: u16) -> u16;
}

impl<F: Fn(&str, u16) -> u16 + Send + Sync + RefUnwindSafe> CostModel for F {
    fn cost(&self, name: &str, cost: u16) -> u16 {
        self(name, cost)
    }
}

#[derive(Clone, Default)]
pub struct Tuning {
    pub objective: Objective,
    pub rules: Vec<SourceFile>,
    pub costs: Vec<SourceFile>,
    pub disabled: Vec<String>,
    pub model: Option<Arc<dyn CostModel>>,
    /// Shared by clones, until one of them is changed.
    loaded: Arc<TableCache>,
}

#[derive(Clone)]
pub struct Processor {
    pub cpu: String,
    pub target: &'static dyn Target,
}

/// A selector's tables for one processor, to which a rule file can be added without reading the built-in ones again.
pub struct Extensible {
    built_in: Loader,
    tuning: Tuning,
    target: &'static str,
}

impl Extensible {
    pub fn with(&self, rules: Option<SourceFile>) -> Result<Tables> {
        self.tuning.adjusted(self.built_in.clone().finish(&self.tuning.files(self.target, rules))?)
    }
}

impl Tuning {
    pub fn change(&mut self) -> &mut Self {
        self.loaded = Arc::default();
        self
    }

    pub fn tables(&self, processor: &Processor, variants: Vec<&'static str>) -> Result<Arc<Tables>> {
        self.loaded.get(&processor.cpu, &variants, || self.load(processor, &variants))
    }

    fn load(&self, processor: &Processor, variants: &[&str]) -> Result<Tables> {
        let target = processor.target.name();
        let tables = lang::load(target, &processor.cpu, variants, &self.files(target, None))?;
        self.disabled.iter().try_for_each(|name| check_is_known(name, &tables))?;
        self.adjusted(tables)
    }

    pub fn extensible(&self, cpu: &str, variants: &[&str]) -> Result<Extensible> {
        let target = target::for_processor(cpu)?.name();
        Ok(Extensible { built_in: Loader::start(target, cpu, variants)?, tuning: self.clone(), target })
    }

    /// What is read after the built-in files, with `more` as the last rule file.
    fn files(&self, target: &str, more: Option<SourceFile>) -> Vec<SourceFile> {
        let sizes = (self.objective == Objective::Size).then(|| SourceFile::sizes(target));
        sizes
            .into_iter()
            .chain(self.rules.iter().cloned())
            .chain(more)
            .chain(self.costs.iter().cloned())
            .collect()
    }

    fn adjusted(&self, mut tables: Tables) -> Result<Tables> {
        if let Some(model) = &self.model {
            for instruction in &mut tables.instructions {
                instruction.cost = model.cost(&instruction.name, instruction.cost as u16).into();
            }
        }
        if !self.disabled.is_empty() {
            tables.disable(&Names::new(self.disabled.iter().map(String::as_str))?);
        }
        Ok(tables)
    }
}

/// A misspelt name would make an ablation that changes nothing. One that only other processors have is fine.
fn check_is_known(name: &str, tables: &Tables) -> Result<()> {
    let names = Names::new([name])?;
    let is_in = |tables: &Tables| {
        tables.catalogue().iter().any(|entry| names.cover(entry.name, entry.place, &tables.files))
    };
    let builtin = |cpu: &String| lang::load(target::for_processor(cpu).ok()?.name(), cpu, &[], &[]).ok();
    if name == lang::OPTIONAL_RULES
        || is_in(tables)
        || target::distinct_processors().iter().filter_map(builtin).any(|tables| is_in(&tables))
    {
        return Ok(());
    }
    Err(Error::invalid(format!("there is no rule called `{name}` to disable"))
        .suggest(name, tables.catalogue().iter().map(|entry| entry.name))
        .help("`eggsel rules` lists the names"))
}

impl fmt::Debug for Tuning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tuning")
            .field("objective", &self.objective)
            .field("rules", &self.rules)
            .field("costs", &self.costs)
            .field("disabled", &self.disabled)
            .finish_non_exhaustive()
    }
}
