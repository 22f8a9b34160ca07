//! The terms that every stage shares: operators on bit vectors, and what is known of their values.
//!
//! A type is only a width. Floats and pointers are bit patterns, and vectors are split into elements at
//! import. Whether a value is *uniform*, the same in all lanes, is a fact about it and not part of its type.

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

use std::fmt::Debug;
use std::hash::Hash;

pub use access::Access;
/// The index of an e-class.
pub use egg::Id as ClassId;
pub use facts::{Facts, fraction_bits, magnitude_bits};
pub use flags::Flags;
pub use fold::{float_literal, fold, mask, sign_extend};
pub use node::{MAX_ARITY, Node};
pub use op::Op;
pub use operators::{Operator, Operators, Sort, Traits};

/// Bits in a value. An effect has none.
pub type Width = u16;

/// The widest value that has constants and known bits. Wider ones are only split and concatenated.
pub const MAX_CONSTANT_WIDTH: Width = 128;

/// A shift amount is no wider than this, however wide the shifted value is.
pub const MAX_AMOUNT_WIDTH: Width = 32;

/// The type by which a [`Graph`] numbers its values. SSA values and e-classes have different ones, so that neither can
/// be taken for the other.
pub trait GraphId: Copy + Default + Debug + Ord + Hash + From<usize> + Into<usize> {}

impl<I: Copy + Default + Debug + Ord + Hash + From<usize> + Into<usize>> GraphId for I {}

/// A store of terms that patterns can be matched against.
pub trait Graph<I: GraphId = ClassId> {
    /// Returns the ways to compute `value`: one node in SSA, and all those of the class in an e-graph.
    fn nodes(&self, value: I) -> &[Node<I>];

    fn facts(&self, value: I) -> &Facts;

    /// Returns the canonical id of `value`, which all values known to equal it share.
    fn find(&self, value: I) -> I {
        value
    }

    /// Returns the flags, such as `nsw`, of the instruction that defines `value`. An e-graph has none, since
    /// a class may merge instructions whose flags differ.
    fn flags(&self, _value: I) -> Flags {
        Flags::NONE
    }
}
