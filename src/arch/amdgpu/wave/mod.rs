//! What the hardware does across the lanes of a wave. The interpreter and the simulator share these models.

mod buffers;
mod matrices;
mod permutations;

pub use buffers::{BufferAccess, Resource};
pub use matrices::{Matrix, MatrixProduct};
pub use permutations::{Permutation, Pick};
