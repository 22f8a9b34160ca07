//! The options that say how to select, which every command that selects takes.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::ValueEnum;

use crate::compile::{Contraction, Driver, Input, LlcSettings};
use crate::error::{Error, Result};
use crate::select::pipeline::{Extraction, Stage};
use crate::select::target;
use crate::{Effort, Objective, Selector, Strategy};

#[derive(Debug, clap::Args)]
pub struct DriverOptions {
    #[command(flatten)]
    pub selecting: Selecting,
    /// The llc to run [default: llc-22 or llc, from PATH]
    #[arg(long, value_name = "PATH")]
    pub llc: Option<PathBuf>,
    /// llc's optimization level [default: 2]
    #[arg(short = 'O', value_name = "LEVEL", value_parser = clap::value_parser!(u8).range(0..=3))]
    level: Option<u8>,
    /// LLVM's target features to turn on or off, such as +wavefrontsize64,-real-true16
    #[arg(long, value_name = "FEATURES", value_delimiter = ',', allow_hyphen_values = true)]
    mattr: Vec<String>,
    /// One more argument for llc, before and after selection; may be repeated
    #[arg(long, value_name = "ARGUMENT", allow_hyphen_values = true)]
    llc_arg: Vec<String>,
    /// Which products may be fused with a sum
    #[arg(long, value_enum, value_name = "WHICH", default_value_t)]
    fp_contract: ContractChoice,
    /// Run LLVM's verifier after each of llc's passes, and not only on the selected and the final code
    #[arg(long)]
    verify: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
enum ContractChoice {
    /// Those that the IR marks, with `contract` or as `llvm.fmuladd`
    #[default]
    On,
    /// All
    Fast,
}

#[derive(Debug, clap::Args)]
pub struct Selecting {
    /// The processor, such as gfx1100 or gfx942:xnack- [default: the input's `; cpu:` line or target-cpu]
    #[arg(long)]
    pub cpu: Option<String>,
    #[command(flatten)]
    pub settings: Settings,
    /// Threads to use; the output is the same with any number [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Print each function to standard error as this stage leaves it; uses one thread, to keep them in order
    #[arg(long, value_enum, value_name = "STAGE")]
    print_after: Option<StageChoice>,
}

/// Those that a variant of `compare` may change.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Settings {
    /// How instructions are chosen [default: egraph]
    #[arg(long, value_enum)]
    pub selector: Option<SelectorChoice>,
    /// How hard the e-graph selector tries [default: default]
    #[arg(long, value_enum)]
    pub effort: Option<EffortChoice>,
    /// Add a rule file to the built-in ones; may be repeated
    #[arg(long, value_name = "FILE")]
    pub rules: Vec<PathBuf>,
    /// Turn off the rules, tiles and copies whose name or file matches; may be repeated
    #[arg(long, value_name = "GLOB")]
    pub disable: Vec<String>,
    /// What the costs stand for [default: speed]
    #[arg(long, value_enum)]
    pub cost: Option<CostChoice>,
    /// Override costs with those in this file; may be repeated
    #[arg(long, value_name = "FILE")]
    pub costs: Vec<PathBuf>,
    /// How the e-graph selector picks its cover [default: search]
    #[arg(long, value_enum)]
    pub extractor: Option<ExtractorChoice>,
    /// Where the greedy selector keeps booleans [default: split]
    #[arg(long, value_enum)]
    pub booleans: Option<BooleansChoice>,
    /// The solver's work on one function with --effort exact, in units of a few simplex pivots on 1000
    /// candidates [default: 5000]
    #[arg(long, value_name = "N")]
    pub exact_limit: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum SelectorChoice {
    /// Legalization, banks and instructions together, by cost
    #[default]
    Egraph,
    /// Legalize once, take each bank from uniformity, munch the largest pattern
    Greedy,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum EffortChoice {
    /// No optional rules, and one pass of local search
    Fast,
    /// Saturate within a budget, and search further
    #[default]
    Default,
    /// A cover that is optimal for these rules and costs, or the best found and a lower bound
    Exact,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum CostChoice {
    /// Instructions, the slow ones and those in loops counting more
    Speed,
    /// Bytes
    Size,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum ExtractorChoice {
    /// The cheapest tree for each value, blind to sharing
    Tree,
    /// Area flow: a value's cost is shared among its uses
    Flow,
    /// Area flow, then local search
    Search,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum BooleansChoice {
    /// As in LLVM: 0 or 1 in a scalar register if uniform, and else a lane mask
    Split,
    /// As in ACO: always a lane mask
    PerLane,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum StageChoice {
    /// The generic MIR, raised if it came from a later stage of llc
    Read,
    /// The SSA form, simplified and with divergence made explicit
    Import,
    /// The e-graph of each block, with the forms that legalization adds
    Legalize,
    /// The e-graph of each block, with all its alternatives
    Saturate,
    /// The candidates for each value in each location, and their costs
    Tile,
    /// The chosen candidates
    Extract,
    /// The selected MIR
    Emit,
}

impl From<StageChoice> for Stage {
    fn from(choice: StageChoice) -> Self {
        match choice {
            StageChoice::Read => Self::Read,
            StageChoice::Import => Self::Import,
            StageChoice::Legalize => Self::Legalize,
            StageChoice::Saturate => Self::Saturate,
            StageChoice::Tile => Self::Tile,
            StageChoice::Extract => Self::Extract,
            StageChoice::Emit => Self::Emit,
        }
    }
}

impl From<SelectorChoice> for Strategy {
    fn from(choice: SelectorChoice) -> Self {
        match choice {
            SelectorChoice::Egraph => Self::Egraph,
            SelectorChoice::Greedy => Self::Greedy,
        }
    }
}

impl From<EffortChoice> for Effort {
    fn from(choice: EffortChoice) -> Self {
        match choice {
            EffortChoice::Fast => Self::Fast,
            EffortChoice::Default => Self::Default,
            EffortChoice::Exact => Self::Exact,
        }
    }
}

impl DriverOptions {
    /// Starts the threads, and returns the driver.
    pub fn start(&self) -> Result<Driver> {
        self.driver(self.selecting.start()?)
    }

    /// The same, with a driver that leaves to llc what eggsel cannot do. That may be a whole processor.
    pub fn start_with_fallback(&self) -> Result<Driver> {
        Ok(self.driver(self.selecting.start_for_any_processor()?)?.with_fallback(true))
    }

    fn driver(&self, selector: Selector) -> Result<Driver> {
        let mut driver = Driver::new(selector, self.selecting.cpu.clone(), self.llc.clone());
        let contraction = match self.fp_contract {
            ContractChoice::On => Contraction::Marked,
            ContractChoice::Fast => Contraction::All,
        };
        driver.settings = LlcSettings {
            contraction,
            verifies: self.verify,
            level: self.level,
            features: self.mattr.iter().filter(|feature| !feature.is_empty()).cloned().collect(),
            arguments: self.llc_arg.clone(),
        };
        driver.settings.check(&[]).map(|()| driver)
    }
}

impl Selecting {
    /// Starts the threads, and returns the selector.
    pub fn start(&self) -> Result<Selector> {
        self.cpu.as_deref().map(target::for_processor).transpose()?;
        self.start_for_any_processor()
    }

    fn start_for_any_processor(&self) -> Result<Selector> {
        super::start_threads(self.print_after.map_or(self.jobs, |_| Some(NonZeroUsize::MIN)))?;
        let mut selector = self.settings.selector()?;
        selector.method.print_after = self.print_after.map(|stage| (stage.into(), super::note as _));
        Ok(self.cpu.iter().fold(selector, Selector::with_cpu))
    }
}

impl Settings {
    /// Reads the files that they name.
    pub fn selector(&self) -> Result<Selector> {
        self.check_agreement()?;
        let mut selector = Selector::new()
            .with_greedy_cost(false)
            .with_strategy(self.selector.unwrap_or_default().into())
            .with_effort(self.effort.unwrap_or_default().into())
            .with_objective(if self.cost == Some(CostChoice::Size) {
                Objective::Size
            } else {
                Objective::Speed
            });
        selector.method.has_per_lane_booleans = self.booleans == Some(BooleansChoice::PerLane);
        selector.method.exact_limit = self.exact_limit;
        selector.method.extraction = match self.extractor {
            Some(ExtractorChoice::Tree) => Extraction::Tree,
            Some(ExtractorChoice::Flow) => Extraction::Flow,
            Some(ExtractorChoice::Search) | None => Extraction::Search,
        };
        for path in &self.rules {
            let file = Input::read(path)?;
            selector = selector.with_rules(&file.name, file.text()?);
        }
        for path in &self.costs {
            let file = Input::read(path)?;
            selector = selector.with_costs(&file.name, file.text()?);
        }
        Ok(self.disable.iter().fold(selector, Selector::without_rules))
    }

    /// Refuses an option that would have no effect, since that would silently spoil an experiment.
    fn check_agreement(&self) -> Result<()> {
        let is_greedy = self.selector == Some(SelectorChoice::Greedy);
        let is_exact = self.effort == Some(EffortChoice::Exact);
        let (message, help) = if self.booleans.is_some() && !is_greedy {
            ("the e-graph selector places booleans by cost", "add `--selector greedy` to `--booleans`")
        } else if is_greedy && (is_exact || self.extractor.is_some()) {
            (
                "the greedy selector does not search",
                "drop `--selector greedy`, or `--effort exact` and `--extractor`",
            )
        } else if is_exact && self.extractor.is_some_and(|choice| choice != ExtractorChoice::Search) {
            ("`--effort exact` is an extractor of its own", "drop `--extractor`")
        } else if self.exact_limit.is_some() && !is_exact {
            ("`--exact-limit` bounds only the exact solver", "add `--effort exact`")
        } else {
            return Ok(());
        };
        Err(Error::invalid(message).help(help))
    }
}
