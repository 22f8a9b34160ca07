//! The model of a launch that the interpreter and the simulator share: where arguments, symbols and work items go.

mod address_spaces;
mod arguments;
mod convention;
mod denormals;
mod descriptor;
mod frame;
mod grid;
mod groups;
mod layout;

pub use address_spaces::{
    CONSTANT, FLAT, GLOBAL, LOCAL, PRIVATE, PRIVATE_BASE, SCRATCH_MEMORY, SHARED_BASE, STACK_POINTER,
    WAVE_SCRATCH, exists, place_of, places_of,
};
pub use arguments::{ArgumentHome, Assigner};
pub use convention::{Convention, KERNARG_SEGMENT};
pub use denormals::CLAMPS_HALVES;
pub use descriptor::{KernelDescriptor, Reserved};
pub use frame::Frame;
pub use grid::{Launch, run_grid};
pub use layout::SymbolLayout;
