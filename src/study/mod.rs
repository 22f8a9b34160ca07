//! Tools for experiments: why a cover was chosen, and how selectors compare.

pub mod compare;
pub mod explain;
pub mod reduce;
