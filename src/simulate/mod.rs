//! Runs selected code, from what the target's files say that each instruction means.
//!
//! `docs/simulator.md` has the model.

mod amdgpu;
pub mod hlx;

pub use amdgpu::Simulator;
