//! AMDGPU.

pub mod check;
pub mod dialect;
#[cfg(any(test, feature = "fuzzing"))]
pub mod generate;
pub mod launch;
pub mod lowering;
pub mod measure;
pub mod models;
pub mod raise;
mod register_class;
pub mod simulator;
