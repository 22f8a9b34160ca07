//! The results of `eggsel compare`: what is measured, how it is stored, and how it is shown.

pub mod file;
pub mod store;
mod report;
mod results;
mod summary;
mod table;

pub use report::report;
pub use results::{FORMAT_VERSION, Measures, Row, RuleUse, read_rows, rows_as_table, write_rows};
pub use summary::Comparison;
pub use table::{Table, csv};

/// The variants that need no `--variant`.
pub const EGRAPH: &str = "egraph";
pub const GREEDY: &str = "greedy";
pub const GLOBAL_ISEL: &str = "globalisel";
pub const SELECTION_DAG: &str = "selectiondag";
