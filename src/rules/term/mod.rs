//! The terms that every stage shares: operators on bit vectors, and what is known of their values.
//!
//! A type is only a width. Floats and pointers are bit patterns, vectors are cut into elements at
//! import, and a value that differs from lane to lane is simply not *uniform*.

mod access;
mod facts;
mod flags;
mod fold;
mod node;
mod op;
mod operators;
#[cfg(test)]
mod tests;
mod transfer;

pub use access::Access;
pub use egg::Id;
pub use facts::{Facts, fraction_bits, magnitude_bits};
pub use flags::Flags;
pub use fold::{float_literal, fold, mask, sign_extend};
pub use node::{MAX_ARITY, Node};
pub use op::Op;
pub use operators::{Operator, Operators, Sort, Traits};

/// Bits in a value. An effect has none.
pub type Width = u16;

/// The widest value that has constants and known bits. Wider ones are only cut up and joined.
pub const MAX_CONSTANT_WIDTH: Width = 128;

/// Amounts of shifts are no wider than this, whatever is shifted.
pub const MAX_AMOUNT_WIDTH: Width = 32;

/// A store of terms that patterns can be matched against.
pub trait Graph {
    /// The ways to compute `value`.
    fn nodes(&self, value: Id) -> &[Node];

    fn facts(&self, value: Id) -> &Facts;

    /// The one id that stands for `value` and all that is known to equal it.
    fn find(&self, value: Id) -> Id {
        value
    }

    /// Flags describe one instruction, so a store that merges values has none.
    fn flags(&self, _value: Id) -> Flags {
        Flags::NONE
    }
}
