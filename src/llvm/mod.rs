//! LLVM's file formats, its tool llc, and a translator from its IR for a target that LLVM lacks.

pub mod bitcode;
pub mod llc;
pub mod mir;
pub mod translate;
