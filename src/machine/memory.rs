//! Memory operands: `(volatile load (s32) from %ir.p + 4, align 2, addrspace 1)`.

use std::borrow::Cow;
use std::fmt::Write;

use super::Type;
use super::text::split_outside;
use crate::error::{Error, Result};

#[derive(Clone, Debug)]
pub struct MemoryOperand<'a> {
    text: &'a str,
    /// The words before the type: flags, `load` or `store`, scope and orderings.
    kind: &'a str,
    /// `from %ir.p`, or nothing.
    pointer: &'a str,
    offset: i64,
    base_align: u64,
    /// The comma-separated items after the first.
    notes: &'a str,
    /// Bits accessed.
    pub bits: u32,
}

pub const ORDERINGS: [&str; 6] = ["unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"];

impl<'a> MemoryOperand<'a> {
    /// Reads each operand of an instruction's `memory` text.
    pub fn parse_all(
        memory: &'a str,
        pointer_bits: impl Fn(u8) -> Option<u16> + Copy,
    ) -> impl Iterator<Item = Result<Self>> {
        split_outside(memory, b',').map(move |text| {
            Self::parse(text, pointer_bits).ok_or_else(|| {
                Error::invalid(format!("cannot read the memory operand `{text}`"))
                    .help("one reads `(load (s32), align 4, addrspace 1)`")
            })
        })
    }

    fn parse(text: &'a str, pointer_bits: impl Fn(u8) -> Option<u16>) -> Option<Self> {
        let inside = text.strip_prefix('(')?.strip_suffix(')')?;
        let head = split_outside(inside, b',').next()?;
        let notes = inside.trim_ascii_start()[head.len()..].trim_start_matches([',', ' ']);
        let (kind, rest) = head.split_once(" (")?;
        let (ty, pointer) = rest.split_once(')')?;
        let ty = Type::parse(ty)?;
        let bits = u32::from(ty.element_bits(pointer_bits)?) * u32::from(ty.elements);
        let displaced = |sign: &str| {
            pointer.rsplit_once(sign).and_then(|(base, by)| Some((base, by.parse::<i64>().ok()?)))
        };
        let (pointer, offset) = displaced(" + ")
            .or(displaced(" - ").map(|(base, by)| (base, by.wrapping_neg())))
            .unwrap_or((pointer, 0));

        let (mut align, mut base_align) = (None, None);
        for note in split_outside(notes, b',') {
            match note.split_once(' ') {
                Some(("align", number)) => align = Some(number.parse().ok()?),
                Some(("basealign", number)) => base_align = Some(number.parse().ok()?),
                _ => {}
            }
        }
        let natural = u64::from(bits.div_ceil(8)).next_power_of_two();
        let base_align =
            Some(base_align.or(align).unwrap_or(natural)).filter(|align| align.is_power_of_two())?;
        Some(Self { text, kind, pointer, offset, base_align, notes, bits })
    }

    /// Whether it carries a flag such as `volatile`, or one of a target's in its quotes.
    pub fn has(&self, flag: &str) -> bool {
        self.kind.split(' ').any(|word| word == flag)
    }

    /// What the access is into, such as `%ir.p` or `%stack.0`, if the operand says.
    pub fn object(&self) -> Option<&'a str> {
        self.pointer.trim_ascii().split_once(' ').map(|(_, object)| object)
    }

    /// Splits `(load store ...)` on the LDS side of a copy from memory into `space`, into the load and the store.
    /// The store is of a word for each lane.
    pub fn split_copy_from(&self, space: u8, offset: i64) -> String {
        let flags =
            |dropped: &str| Vec::from_iter(self.kind.split(' ').filter(|&word| word != dropped)).join(" ");
        let text = format!("({} (s{}), align 1, addrspace {space}), ", flags("store"), self.bits);
        let (kind, pointer) =
            (flags("load"), self.object().map_or(String::new(), |object| format!(" into {object}")));
        let store = MemoryOperand { kind: &kind, pointer: &pointer, offset, bits: 0, ..self.clone() };
        text + &store.part(0, 32)
    }

    pub fn is_atomic(&self) -> bool {
        self.kind.split(' ').any(|word| ORDERINGS.contains(&word))
    }

    /// In bytes.
    pub fn align(&self) -> u64 {
        self.align_at(self.offset)
    }

    fn align_at(&self, offset: i64) -> u64 {
        1 << (self.base_align | offset as u64).trailing_zeros()
    }

    /// The operand of an access of `bits`, `skipped` bytes into this one.
    pub fn part(&self, skipped: u32, bits: u32) -> Cow<'a, str> {
        if skipped == 0 && bits == self.bits {
            return self.text.into();
        }
        let mut out = String::new();
        let offset = self.offset.wrapping_add(skipped.into());
        _ = write!(out, "({} (s{bits}){}", self.kind, self.pointer);
        if offset != 0 && !self.pointer.is_empty() {
            _ = write!(out, " {} {}", if offset < 0 { '-' } else { '+' }, offset.unsigned_abs());
        }
        _ = write!(out, ", align {}", self.align_at(offset));
        // A range or a type-based alias tag describes the whole access only.
        let kept = ["addrspace ", "!alias.scope ", "!noalias ", "!noalias.addrspace "];
        for note in
            split_outside(self.notes, b',').filter(|note| kept.iter().any(|kind| note.starts_with(kind)))
        {
            _ = write!(out, ", {note}");
        }
        (out + ")").into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> MemoryOperand<'_> {
        MemoryOperand::parse(text, |_| Some(64)).unwrap()
    }

    #[test]
    fn alignment_accounts_for_the_offset() {
        assert_eq!(parse("(load (s32) from %ir.p + 4, basealign 16)").align(), 4);
        assert_eq!(parse("(load (<4 x s32>), addrspace 1)").align(), 16);
        assert_eq!(parse("(store (p1) into `ptr getelementptr (i8, ptr @g, i32 4)`, align 2)").align(), 2);
    }

    #[test]
    fn a_part_drops_what_described_the_whole() {
        let part = parse("(volatile load (s64) from %ir.p, !range !1, addrspace 1)").part(4, 32);
        assert_eq!(part, "(volatile load (s32) from %ir.p + 4, align 4, addrspace 1)");
    }
}
