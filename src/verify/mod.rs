//! The evidence that selected code is right: proofs of the rules, and runs of the code against its input.

pub mod check;
pub mod execute;
#[cfg(any(test, feature = "fuzzing"))]
pub mod generate;
pub mod interpret;
pub mod prove;
pub mod semantics;
pub mod shrink;
