//! The work before and after selection: from any input to generic MIR, and from selected MIR to assembly.
//!
//! ```text
//! Input -> Driver::translate -> GenericFile -> Selector::select -> Selection -> Driver::assemble
//! ```
//!
//! llc does both steps if it knows the target (`hand_off`). Otherwise eggsel's own translator and back end do.

mod batches;
mod cleanup;
mod compiler;
mod destination;
mod driver;
mod fallback;
mod float_classes;
mod generic;
mod hand_off;
mod input;
#[cfg(unix)]
pub mod launcher;
mod link;
mod llc_settings;
mod measure;
mod output;
mod reference;
mod split;
mod stand_in;

pub use cleanup::clean_up_on_signals;
pub use compiler::{Compiled, Compiler};
pub use destination::{Destination, FileId};
pub use driver::{Driver, Product};
pub use fallback::fallback_notes;
pub use generic::GenericFile;
pub use hand_off::LlcBackEnd;
pub use input::{Input, name_of, processor_of, read_file};
pub use llc_settings::{Contraction, LlcSettings, name_and_value};
pub use measure::{LlvmSelector, Measured, Measures};
pub use output::{Outputs, cannot_write, write_file};
pub use split::position_of;
pub use stand_in::BfloatIntrinsic;
