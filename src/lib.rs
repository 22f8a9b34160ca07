//! An e-graph instruction selector and combiner for LLVM generic MIR.
//!
//! ```
//! let generic = include_str!("../examples/saxpy.mir");
//! let selection = eggsel::Selector::new().with_cpu("gfx1100").select("saxpy.mir", generic)?;
//! assert!(selection.mir().contains("V_FMAC_F32"));
//! # Ok::<(), eggsel::Error>(())
//! ```
//!
//! A [`Compiler`] goes all the way from LLVM IR to assembly. `docs/architecture.md` describes the stages, and `rewrites/README.md` the rules.

mod arch;
mod cli;
mod compile;
mod error;
#[cfg(any(test, feature = "fuzzing"))]
pub mod fuzz;
mod index;
mod llvm;
mod machine;
mod registry;
mod rules;
mod select;
mod study;
#[cfg(test)]
mod testing;
mod verify;

#[doc(hidden)]
pub use cli::main as run_command_line;
pub use compile::{Compiled, Compiler, Contraction, Product};
pub use error::{Error, ErrorKind};
pub use select::extract::{Candidate, CoverProblem, Extractor};
pub use select::pipeline::{
    CostModel, Effort, Figures, GenericMir, Objective, Selection, Selector, Strategy,
};
