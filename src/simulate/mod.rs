//! Runs selected MIR, from what the target's files say that each instruction means.
//!
//! A function is decoded once. Each line is matched against the `mir` clauses of the instructions,
//! and the meanings of its results become a formula over registers. `docs/simulator.md` has the model.

mod amdgpu;
pub mod hlx;
mod registers;
mod template;

pub use amdgpu::Simulator;
