//! What is known of where an access goes, and so which accesses must stay in order.

use super::code::Var;
use crate::arch::hlx::BLOCK;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Object {
    Unknown,
    /// By its name in a memory operand. No pointer that is not based on a `noalias` argument, or on a
    /// local, reaches what is written through it.
    Named {
        name: String,
        is_exclusive: bool,
    },
    Spill,
}

#[derive(Clone, Debug)]
pub struct Place {
    pub object: Object,
    /// The address is what this variable held when the block was read, plus the offset.
    pub base: Var,
    pub offset: i32,
    pub bytes: u32,
    pub is_store: bool,
    pub is_volatile: bool,
}

impl Place {
    /// Whether the two, in one block, must keep their order. A load and a store that need not may share a
    /// packet, which is not known to work for the same block of memory.
    pub fn conflicts_with(&self, other: &Self) -> bool {
        self.is_volatile && other.is_volatile || (self.is_store || other.is_store) && self.may_overlap(other)
    }

    fn may_overlap(&self, other: &Self) -> bool {
        if self.base == other.base {
            // The address of a block is rounded down, so it reaches back as far as it reaches on.
            let (first, distance) = match other.offset.wrapping_sub(self.offset) {
                distance @ 0.. => (self, distance.unsigned_abs()),
                distance => (other, distance.unsigned_abs()),
            };
            return distance < if self.bytes.max(other.bytes) == BLOCK { BLOCK } else { first.bytes };
        }
        match (&self.object, &other.object) {
            (Object::Spill, _) | (_, Object::Spill) => false,
            (Object::Named { name, is_exclusive }, Object::Named { name: second, is_exclusive: is_also }) => {
                name == second
                    || !(*is_exclusive || *is_also || name.starts_with('@') && second.starts_with('@'))
            }
            _ => true,
        }
    }
}
