//! Reads and writes MIR files: the IR module, and the YAML fields around each function's [`crate::machine::Body`].
//!
//! Everything read borrows from the input, and what is not rewritten is copied byte for byte. The
//! YAML around a function's body is therefore cut into fields by indentation, never rebuilt.

mod declare;
mod fields;
mod ir_edit;
mod ir_function;
mod ir_module;
mod ir_token;
mod ir_type;
mod ir_variable;
mod module;
mod write;

pub use declare::{declaration, declare_others};
pub use fields::{Fields, Record};
pub use ir_edit::{IrEdits, MachineFunction, alloca_name, edit_module, keep_metadata_numbers, symbols};
pub use ir_function::IrFunction;
pub use ir_module::IrModule;
pub use ir_token::{Token, tokens};
pub use ir_type::{IrType, Leaf};
pub use ir_variable::IrVariable;
pub use module::{Document, Module};
pub use write::Edits;
