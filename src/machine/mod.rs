//! The machine IR: blocks of instructions with typed operands. As in LLVM, generic and selected code share it.
//!
//! There is one reader (`read`), one printer (`print`) and one validator (`validate`). A [`MirTemplate`] is an
//! instruction with placeholders: the form that a `mir` clause of a target file has once it is loaded.
//!
//! The types are generic over their strings, such as opcodes and the names of physical registers:
//!
//! | Names | Strings | For |
//! |---|---|---|
//! | [`Body`], [`Block`], [`Instr`], [`Operand`] | `&str` | code that was read, and borrows from its file |
//! | [`Listing`], [`BuiltBlock`], [`BuiltInstr`], [`BuiltOperand`] | `Cow<str>` | code that eggsel makes |
//! | [`OwnedInstr`], [`OwnedOperand`] | `Cow<'static, str>` | the same, where it outlives what it was made from |

mod body;
mod instr;
mod literal;
mod memory;
mod operand;
mod print;
mod read;
mod template;
#[cfg(test)]
mod tests;
pub mod text;
mod ty;
mod validate;

pub use body::{Block, BlockOf, Body, BuiltBlock, Label, Listing, Successor};
pub use instr::{BuiltInstr, Instr, InstrOf, OwnedInstr};
pub use literal::{float_bits, integer_bits};
pub use memory::{MemoryOperand, ORDERINGS};
pub use operand::{BuiltOperand, Operand, OperandKind, OperandOf, OwnedOperand, Placeholder, RegisterFlags};
pub use print::{print_blocks, print_body};
pub use template::{MirTemplate, TemplateLine};
pub use ty::Type;
pub use validate::validate;
