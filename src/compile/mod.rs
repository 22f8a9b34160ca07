//! The way from any input to generic MIR, and from selected MIR to assembly.

pub mod destination;
pub mod driver;
pub mod fallback;
pub mod generic;
pub mod hand_off;
pub mod input;
pub mod measure;
pub mod output;
pub mod sniff;
pub mod split;
