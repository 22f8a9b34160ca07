//! All the Rust for each target. Most of what eggsel knows of one is data, in `targets/` and `rewrites/`.

pub mod amdgpu;
pub mod hlx;
