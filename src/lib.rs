//! An e-graph instruction selector and combiner for LLVM generic MIR.
//!
//! ```
//! let generic = include_str!("../examples/saxpy.mir");
//! let selection = eggsel::Selector::new().with_cpu("gfx1100").select("saxpy.mir", generic)?;
//! assert!(selection.mir().contains("V_FMAC_F32"));
//! # Ok::<(), eggsel::Error>(())
//! ```
//!
//! `docs/architecture.md` describes the stages, and `rewrites/README.md` the rules.

mod check;
mod cli;
mod compare;
mod emit;
mod error;
mod execute;
mod explain;
mod extract;
#[cfg(any(test, feature = "fuzzing"))]
pub mod fuzz;
#[cfg(any(test, feature = "fuzzing"))]
mod generate;
mod graph;
mod import;
mod index;
mod interpret;
mod ir;
mod lang;
mod mir;
mod prove;
mod reduce;
mod rewrite;
mod select;
mod semantics;
mod simulate;
mod target;
mod term;
#[cfg(test)]
mod testing;
mod tile;
mod translate;

#[doc(hidden)]
pub use cli::main as run_command_line;
pub use error::{Error, ErrorKind};
pub use extract::{Candidate, CoverProblem, Extractor};
pub use select::{CostModel, Effort, Figures, GenericMir, Objective, Selection, Selector, Strategy};
