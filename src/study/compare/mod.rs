//! The work of `eggsel compare`: measures selectors side by side, stores the results, and reports on them.

mod file;
mod report;
mod results;
mod store;
mod summary;
mod table;

use std::path::PathBuf;

use crate::Selector;
use crate::compile::LlvmSelector;

pub use file::{FileRows, measure_file};
pub use results::Row;
pub use store::{Journal, ResultsFolder, Shard, choose_files, merge};
pub use summary::Comparison;
pub use table::{Table, csv};

use report::report;
use results::{FORMAT_VERSION, RuleUse, read_rows, rows_as_table, write_rows};

/// The names of the variants that need no `--variant`.
pub const EGRAPH: &str = "egraph";
pub const GREEDY: &str = "greedy";
pub const GLOBAL_ISEL: &str = LlvmSelector::GlobalIsel.name();
pub const SELECTION_DAG: &str = LlvmSelector::SelectionDag.name();

/// One of the selectors that are compared.
pub struct Variant {
    pub name: String,
    /// As on a command line.
    pub options: String,
    /// The rule and cost files that it reads.
    pub files: Vec<PathBuf>,
    pub kind: VariantKind,
}

pub enum VariantKind {
    Own(Box<Selector>),
    Llvm(LlvmSelector),
}
