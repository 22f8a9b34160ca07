//! Tools for experiments: why a cover was chosen, which rules are used, how selectors compare, where they fail,
//! and which rules are missing.

pub mod compare;
pub mod discover;
pub mod explain;
pub mod reduce;
pub mod rule_counts;

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::error::{Error, Result};

/// Turns a panic into an error, so that one function cannot end a long run.
fn catching_panics<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(Error::unsupported("eggsel itself failed")))
}
