//! Terms and the facts known of them, the language of `rewrites/` and `targets/`, and the matching of its rules.

pub mod lang;
pub mod rewrite;
pub mod term;
