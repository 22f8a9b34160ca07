//! What the hardware does across the lanes of a wave. The interpreter and the simulator share these models.

mod buffers;
mod conversions;
mod elements;
mod matrices;
mod permutations;

pub use buffers::{BufferAccess, Resource};
pub use conversions::Conversion;
pub use elements::SmallFloat;
pub use matrices::{Matrix, MatrixProduct};
pub use permutations::{Permutation, Pick, Transposition, swap_partner};
