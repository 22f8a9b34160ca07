//! Decodes loads, stores and atomics.

use super::code::{Access, Step};
use super::decode::{Decoded, Decoder, malformed, operand};
use crate::machine::{Instr, MemoryOperand};
use crate::rules::term::{Graph, Id, Op, Width};
use crate::verify::execute::Stop;

impl Decoder<'_, '_> {
    /// Says whether `instr` was one of these.
    pub(super) fn memory(&mut self, instr: &Instr<'_>) -> Decoded<bool> {
        match instr.opcode {
            "G_LOAD" => self.load(instr, Op::ANYEXT)?,
            "G_ZEXTLOAD" => self.load(instr, Op::ZEXT)?,
            "G_SEXTLOAD" => self.load(instr, Op::SEXT)?,
            "G_STORE" => {
                let ((access, bits), mut parts) = (self.access(instr, 1)?, self.elements(instr, 0)?);
                // An address that gets out of the function depends on which objects llc lets share a place.
                if access.bounds.is_none() && self.dialect.stack_bounds(self, operand(instr, 0)?).is_some() {
                    parts = parts.iter().map(|&part| self.slots.undef(self.slots.width(part))).collect();
                }
                if parts.len() == 1 || !self.slots.width(parts[0]).is_multiple_of(8) {
                    let whole = self.slots.regroup(&parts, 1, bits)[0];
                    parts = vec![self.slots.resize(whole, bits.next_multiple_of(8), Op::ZEXT)];
                }
                self.slots.push(Step::Store { parts, access });
            }
            "G_MEMCPY" | "G_MEMCPY_INLINE" | "G_MEMMOVE" | "G_MEMSET" => self.block_of_bytes(instr)?,
            "G_FENCE" => self.slots.push(Step::Fence),
            opcode if opcode.starts_with("G_ATOMIC") => self.atomic(instr)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// The access through the operand at `pointer`, and its size in bits.
    fn access(&self, instr: &Instr<'_>, pointer: usize) -> Decoded<(Access, Width)> {
        let layout = &self.slots.tables.layout;
        // A copy has a memory operand for each of its pointers.
        let side = if instr.opcode.starts_with("G_MEM") { pointer } else { 0 };
        let written = MemoryOperand::parse_all(instr.memory, |space| layout.pointer_bits(space)).nth(side);
        let space = self
            .source
            .body
            .type_of(operand(instr, pointer)?)
            .and_then(|ty| layout.address_space(ty.address_space()?));
        let (Some(Ok(written @ MemoryOperand { bits: ..=0x8000, .. })), Some(space)) = (written, space)
        else {
            return Err(malformed(instr));
        };
        let mut access = Access {
            address: self.scalar(instr, pointer)?,
            space: space.number,
            align: written.align(),
            is_ordered: written.has("volatile")
                || written.is_atomic()
                || instr.opcode.starts_with("G_ATOMIC"),
            is_unwritten: space.read_only || written.has("invariant"),
            bounds: self.dialect.stack_bounds(self, operand(instr, pointer)?),
        };
        self.dialect.amend_access(&mut access, &written)?;
        Ok((access, written.bits as Width))
    }

    fn block_of_bytes(&mut self, instr: &Instr<'_>) -> Decoded {
        let length = self.slots.facts(self.scalar(instr, 2)?).constant().filter(|&length| length <= 0x8000);
        let length = length.ok_or_else(|| malformed(instr))? as usize;
        let parts = match instr.opcode {
            _ if length == 0 => return Ok(()),
            "G_MEMSET" => vec![self.scalar(instr, 1)?; length],
            _ => {
                let parts: Vec<Id> = (0..length).map(|_| self.slots.fresh(8)).collect();
                self.slots.push(Step::Load { parts: parts.clone(), access: self.access(instr, 1)?.0 });
                parts
            }
        };
        self.slots.push(Step::Store { parts, access: self.access(instr, 0)?.0 });
        Ok(())
    }

    fn load(&mut self, instr: &Instr<'_>, extension: Op) -> Decoded {
        let ((mut access, mut bits), (count, width)) = (self.access(instr, 0)?, self.shape(instr, 0)?);
        // llc loads each word of a pointer on the stack with the memory type of the whole pointer.
        if count == 1 && bits > width && width.is_multiple_of(8) {
            (access.align, bits) = (access.align.min(u64::from(width / 8).next_power_of_two()), width);
        }
        let is_whole = count == 1 || !width.is_multiple_of(8);
        let sizes = if is_whole { vec![bits.next_multiple_of(8)] } else { vec![width; count] };
        let mut parts: Vec<Id> = sizes.into_iter().map(|size| self.slots.fresh(size)).collect();
        self.slots.push(Step::Load { parts: parts.clone(), access });
        if !bits.is_multiple_of(8) {
            // Only a store of the same type, which clears the padding, may have written this.
            let (is_clear, low) = (
                self.slots.compare(Op::ULT, parts[0], 1 << (bits % 128)),
                self.slots.extract(parts[0], 0, bits),
            );
            parts[0] = self.slots.only_if(is_clear, low);
        }
        let ranges = self.source.module.attached_integers(instr.memory, "range");
        if let Some(ranges) = ranges.filter(|_| count == 1 || !is_whole) {
            parts = parts.into_iter().map(|part| self.within(part, &ranges)).collect();
        }
        if count == 1 {
            parts[0] = self.slots.resize(parts[0], width, extension);
        }
        self.define(instr, 0, &parts)
    }

    /// `value`, or poison outside all the half-open, wrapping `ranges`.
    fn within(&mut self, value: Id, ranges: &[u128]) -> Id {
        let (width, slots) = (self.slots.width(value), &mut self.slots);
        let mut is_inside = slots.number(1, 0);
        for range in ranges.chunks_exact(2) {
            let (start, length) =
                (slots.number(width, range[0]), slots.number(width, range[1].wrapping_sub(range[0])));
            let offset = slots.apply(Op::SUB, width, &[value, start]);
            let is_here = slots.apply(Op::ULT, 1, &[offset, length]);
            is_inside = slots.apply(Op::OR, 1, &[is_inside, is_here]);
        }
        slots.only_if(is_inside, value)
    }

    fn atomic(&mut self, instr: &Instr<'_>) -> Decoded {
        let (access, data) = (self.access(instr, 0)?.0, self.scalar(instr, 1)?);
        let replacement = self.scalar(instr, 2);
        let (width, slots) = (self.slots.width(data), &mut self.slots);
        let (old, zero, one) = (slots.fresh(width), slots.number(width, 0), slots.number(width, 1));
        let before = std::mem::take(&mut slots.steps);
        let mut apply = |op: Op, args: &[Id]| {
            slots.apply(op, if matches!(op, Op::EQ | Op::ULT) { 1 } else { width }, args)
        };
        let mut success = None;
        let update = match instr.opcode.trim_start_matches("G_ATOMICRMW_") {
            "XCHG" => data,
            "ADD" => apply(Op::ADD, &[old, data]),
            "SUB" => apply(Op::SUB, &[old, data]),
            "AND" => apply(Op::AND, &[old, data]),
            "OR" => apply(Op::OR, &[old, data]),
            "XOR" => apply(Op::XOR, &[old, data]),
            "MIN" => apply(Op::SMIN, &[old, data]),
            "MAX" => apply(Op::SMAX, &[old, data]),
            "UMIN" => apply(Op::UMIN, &[old, data]),
            "UMAX" => apply(Op::UMAX, &[old, data]),
            "FADD" => apply(Op::FADD, &[old, data]),
            "UINC_WRAP" => {
                let choice = [apply(Op::ULT, &[old, data]), apply(Op::ADD, &[old, one]), zero];
                apply(Op::SELECT, &choice)
            }
            "UDEC_WRAP" => {
                // Zero wraps to the largest number, so one comparison covers both ends.
                let less = apply(Op::SUB, &[old, one]);
                apply(Op::UMIN, &[less, data])
            }
            "G_ATOMIC_CMPXCHG" | "G_ATOMIC_CMPXCHG_WITH_SUCCESS" => {
                let is_equal = *success.insert(apply(Op::EQ, &[old, data]));
                apply(Op::SELECT, &[is_equal, replacement?, old])
            }
            _ => return Err(Stop::unsupported(format!("the interpreter has no {}", instr.opcode))),
        };
        let steps = std::mem::replace(&mut slots.steps, before);
        slots.push(Step::Atomic { old, steps, update, access });
        self.define(instr, 0, &[old])?;
        success.filter(|_| instr.defs().len() > 1).map_or(Ok(()), |success| self.define(instr, 1, &[success]))
    }
}
