//! Reads and writes LLVM's machine IR as text.
//!
//! Everything read borrows from the input, and what is not rewritten is copied byte for byte. The
//! YAML around a function's body is therefore cut into fields by indentation, never rebuilt.

mod body;
mod declare;
mod fields;
mod instr;
mod ir_edit;
mod ir_function;
mod ir_module;
mod ir_type;
mod ir_variable;
mod literal;
mod memory;
mod module;
#[cfg(test)]
mod tests;
mod text;
mod ty;
mod write;

pub use body::{Block, Body, Listing};
pub use declare::declare_others;
pub use fields::{Field, Fields, Record};
pub use instr::{Instr, Operand, OperandKind};
pub use ir_edit::{IrEdits, MachineFunction, alloca_name, edit_module};
pub use ir_function::IrFunction;
pub use ir_module::IrModule;
pub use ir_type::{IrType, Leaf};
pub use ir_variable::IrVariable;
pub use literal::{float_bits, integer_bits};
pub use memory::{MemoryOperand, ORDERINGS};
pub use module::{Document, Module};
pub use text::{find_outside, is_plain, split_outside, unquote_name, without_comment, without_object_name};
pub use ty::Type;
pub use write::Edits;
