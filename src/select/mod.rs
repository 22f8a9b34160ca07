//! Instruction selection. `pipeline` takes each function through the other modules; `docs/architecture.md` follows one.

pub mod egraph;
pub mod emit;
pub mod extract;
pub mod import;
pub mod pipeline;
pub mod ssa;
pub mod target;
pub mod tile;
