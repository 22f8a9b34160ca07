//! Alias analysis: what is known of the address of a load or a store, and so which must stay in order.

use super::code::Var;
use crate::arch::hlx::BLOCK;
use crate::arch::hlx::isa::File;

/// The underlying object of an address.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Object {
    Unknown,
    /// By its name in a memory operand. It is exclusive if it is a `noalias` argument or a local, which no
    /// pointer based on anything else can reach.
    Named {
        name: String,
        is_exclusive: bool,
    },
    Spill,
}

/// The memory that one instruction loads or stores.
#[derive(Clone, Debug)]
pub struct MemoryAccess {
    pub object: Object,
    /// The address is this variable, as it was named when the MIR was read, plus `offset`.
    pub base: Option<Var>,
    pub offset: i32,
    pub bytes: u32,
    pub is_store: bool,
    pub is_volatile: bool,
    /// It is a guarded load, and its pointer is dead if the guard fails.
    pub owns_pointer: bool,
}

impl MemoryAccess {
    /// What a call may do.
    pub const ANY: Self = Self {
        object: Object::Unknown,
        base: None,
        offset: 0,
        bytes: 0,
        is_store: true,
        is_volatile: true,
        owns_pointer: false,
    };

    /// A slot of the frame of `file` that only the back end uses.
    pub fn spill(file: File, offset: i32, bytes: u32, is_store: bool) -> Self {
        let base = Some(Var::frame_pointer(file));
        Self { object: Object::Spill, base, offset, bytes, is_store, is_volatile: false, owns_pointer: false }
    }

    /// Returns whether `later` may share a packet with this though they conflict: a scalar load comes before the
    /// store of its packet. A load and a store of the same vector are not known to work in one.
    pub fn precedes_in_packet(&self, later: &Self) -> bool {
        !self.is_store && !self.is_volatile && self.bytes.max(later.bytes) < BLOCK
    }

    /// Returns whether two accesses of one basic block must keep their order.
    pub fn conflicts_with(&self, other: &Self) -> bool {
        self.is_volatile && other.is_volatile || (self.is_store || other.is_store) && self.may_overlap(other)
    }

    fn may_overlap(&self, other: &Self) -> bool {
        if self.base.is_some() && self.base == other.base {
            // A vector access rounds its address down, so it may reach almost `BLOCK` bytes either way.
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
