//! What a load, a store or an atomic knows about the memory it touches.

use super::{GraphId, Node, Op, Width};

/// The last operand of every memory operator. It ties the operator to one position in the block's order of
/// side effects, so two loads of one address at different positions are different values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    /// The position of the source instruction in program order. It is also the key of that instruction's
    /// memory operand.
    pub time: u32,
    /// Bytes from the start of the source access to this part of it.
    pub skipped: u16,
    pub bits: u16,
    pub space: u8,
    /// The alignment of the whole source access; [`Self::align`] gives that of this part.
    pub log2_align: u8,
    pub volatile: bool,
    pub atomic: bool,
    /// Nothing writes this memory before the access, so a cache that does not see stores may serve it.
    pub read_only: bool,
    /// One address can name different memory in different lanes.
    pub per_lane: bool,
    /// Every bit that it loads is known to be used.
    pub wholly_used: bool,
}

impl Access {
    /// An access is not data, but a signature needs a width for it.
    pub const WIDTH: Width = 127;

    /// Returns the alignment of this part, in bytes.
    pub fn align(self) -> u64 {
        1 << u32::from(self.log2_align).min(u64::from(self.skipped).trailing_zeros())
    }

    /// Whether the access may be narrowed, widened, repeated or dropped.
    pub fn is_plain(self) -> bool {
        !self.volatile && !self.atomic
    }

    /// Returns the leaf that has this access as its payload.
    pub fn node<I: GraphId>(self) -> Node<I> {
        let flags = [self.volatile, self.atomic, self.read_only, self.per_lane, self.wholly_used];
        let flags = flags.iter().rev().fold(0, |bits, &flag| bits << 1 | u128::from(flag));
        let payload = u128::from(self.time)
            | u128::from(self.skipped) << 32
            | u128::from(self.bits) << 48
            | u128::from(self.space) << 64
            | u128::from(self.log2_align) << 72
            | flags << 80;
        Node::leaf(Op::ACCESS, Self::WIDTH, payload)
    }

    pub fn from_payload(payload: u128) -> Self {
        let flag = |index: u32| payload >> (80 + index) & 1 != 0;
        Self {
            time: payload as u32,
            skipped: (payload >> 32) as u16,
            bits: (payload >> 48) as u16,
            space: (payload >> 64) as u8,
            log2_align: (payload >> 72) as u8,
            volatile: flag(0),
            atomic: flag(1),
            read_only: flag(2),
            per_lane: flag(3),
            wholly_used: flag(4),
        }
    }
}
