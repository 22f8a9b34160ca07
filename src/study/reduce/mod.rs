//! The work of `eggsel reduce`.

pub mod loss;
pub mod mismatch;
