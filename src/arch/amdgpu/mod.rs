//! AMDGPU.

pub mod check;
#[cfg(any(test, feature = "fuzzing"))]
pub mod generate;
pub mod launch;
pub mod lowering;
pub mod measure;
pub mod raise;
mod register_class;
pub mod simulator;
