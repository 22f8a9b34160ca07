//! Launches an AMDGPU function: as generic MIR in the interpreter, or as selected MIR in the simulator.
//!
//! The interpreter goes first. Lanes in which it meets undefined behaviour are switched off and the
//! trial starts again, so one bad lane does not waste the others.

mod case;
mod compare;
mod inputs;
mod literal;
pub mod run;
mod signature;
mod trials;

pub use case::result_for;
pub use literal::Literal;
pub use signature::{Argument, Signature};
pub use trials::judge;
