//! Translates LLVM IR text to generic MIR, for targets that have no GlobalISel.
