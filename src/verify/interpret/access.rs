//! Decodes loads, stores and atomics.

use super::code::{MemoryAccess, Step, TempId};
use super::decode::{Decoded, Decoder, malformed, operand};
use super::temps::Temps;
use crate::machine::{Instr, MemoryOperand};
use crate::rules::term::{Graph, Node, Op, Width};
use crate::verify::execute::Stop;

impl Decoder<'_, '_> {
    /// Decodes `instr` if it is a memory access or a fence. Returns false for any other opcode.
    pub(super) fn memory(&mut self, instr: &Instr<'_>) -> Decoded<bool> {
        match instr.opcode {
            "G_LOAD" => self.load(instr, Op::ANYEXT)?,
            "G_ZEXTLOAD" => self.load(instr, Op::ZEXT)?,
            "G_SEXTLOAD" => self.load(instr, Op::SEXT)?,
            "G_STORE" => {
                let ((access, bits), mut parts) = (self.access(instr, 1)?, self.elements(instr, 0)?);
                // The address of a stack object depends on llc's stack colouring, so storing it stores open bits.
                if access.bounds.is_none() && self.dialect.stack_bounds(self, operand(instr, 0)?).is_some() {
                    parts = parts.iter().map(|&part| self.temps.undef(self.temps.width(part))).collect();
                }
                if parts.len() == 1 || !self.temps.width(parts[0]).is_multiple_of(8) {
                    let whole = self.temps.regroup(&parts, 1, bits)[0];
                    parts = vec![self.temps.resize(whole, bits.next_multiple_of(8), Op::ZEXT)];
                }
                self.temps.push(Step::Store { parts, access });
            }
            "G_MEMCPY" | "G_MEMCPY_INLINE" | "G_MEMMOVE" | "G_MEMSET" => self.copy_or_fill(instr)?,
            "G_FENCE" => self.temps.push(Step::Fence),
            opcode if opcode.starts_with("G_ATOMIC") => self.atomic(instr)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// The access through the operand at `pointer`, and its size in bits.
    fn access(&self, instr: &Instr<'_>, pointer: usize) -> Decoded<(MemoryAccess, Width)> {
        let layout = &self.temps.tables.layout;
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
        let mut access = MemoryAccess {
            address: self.scalar(instr, pointer)?,
            space: space.number,
            align: written.align(),
            is_ordered: written.has("volatile")
                || written.is_atomic()
                || instr.opcode.starts_with("G_ATOMIC"),
            is_unwritten: space.read_only || written.has("invariant"),
            bounds: self.dialect.stack_bounds(self, operand(instr, pointer)?),
            guard: None,
        };
        self.dialect.amend_access(&mut access, &written)?;
        Ok((access, written.bits as Width))
    }

    fn copy_or_fill(&mut self, instr: &Instr<'_>) -> Decoded {
        let length = self.temps.facts(self.scalar(instr, 2)?).constant().filter(|&length| length <= 0x8000);
        let length = length.ok_or_else(|| malformed(instr))? as usize;
        let parts = match instr.opcode {
            _ if length == 0 => return Ok(()),
            "G_MEMSET" => vec![self.scalar(instr, 1)?; length],
            _ => {
                let parts: Vec<TempId> = (0..length).map(|_| self.temps.fresh(8)).collect();
                self.temps.push(Step::Load { parts: parts.clone(), access: self.access(instr, 1)?.0 });
                parts
            }
        };
        self.temps.push(Step::Store { parts, access: self.access(instr, 0)?.0 });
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
        let mut parts: Vec<TempId> = sizes.into_iter().map(|size| self.temps.fresh(size)).collect();
        self.temps.push(Step::Load { parts: parts.clone(), access });
        if !bits.is_multiple_of(8) {
            // A load such as that of an `i1` is defined only after a store of the same type, which clears the padding.
            let (is_clear, low) = (
                self.temps.compare(Op::ULT, parts[0], 1 << (bits % 128)),
                self.temps.extract(parts[0], 0, bits),
            );
            parts[0] = self.temps.only_if(is_clear, low);
        }
        let ranges = self.source.module.attached_integers(instr.memory, "range");
        if let Some(ranges) = ranges.filter(|_| count == 1 || !is_whole) {
            parts = parts.into_iter().map(|part| self.within(part, &ranges)).collect();
        }
        if count == 1 {
            parts[0] = self.temps.resize(parts[0], width, extension);
        }
        self.define(instr, 0, &parts)
    }

    /// `value`, or poison outside all the half-open, wrapping `ranges`.
    fn within(&mut self, value: TempId, ranges: &[u128]) -> TempId {
        let (width, temps) = (self.temps.width(value), &mut self.temps);
        let mut is_inside = temps.number(1, 0);
        for range in ranges.chunks_exact(2) {
            let (start, length) =
                (temps.number(width, range[0]), temps.number(width, range[1].wrapping_sub(range[0])));
            let offset = temps.apply(Op::SUB, width, &[value, start]);
            let is_here = temps.apply(Op::ULT, 1, &[offset, length]);
            is_inside = temps.apply(Op::OR, 1, &[is_inside, is_here]);
        }
        temps.only_if(is_inside, value)
    }

    fn atomic(&mut self, instr: &Instr<'_>) -> Decoded {
        let (access, data) = (self.access(instr, 0)?.0, self.elements(instr, 1)?);
        let name = instr.opcode.strip_prefix("G_ATOMICRMW_").unwrap_or("CMPXCHG");
        let old = self.read_modify_write(name, access, &data, self.scalar(instr, 2).ok())?;
        self.define(instr, 0, &[old])?;
        if instr.defs().len() > 1 {
            let success = self.temps.apply(Op::EQ, 1, &[old, data[0]]);
            self.define(instr, 1, &[success])?;
        }
        Ok(())
    }

    /// An atomic whose operation has the `name` that ends its generic opcode. Returns the old value.
    ///
    /// `data` has several elements for a vector of floats. Only `CMPXCHG` has a `replacement`.
    pub fn read_modify_write(
        &mut self,
        name: &str,
        access: MemoryAccess,
        data: &[TempId],
        replacement: Option<TempId>,
    ) -> Decoded<TempId> {
        let (width, temps) = (self.temps.width(data[0]), &mut self.temps);
        let total = width * data.len() as Width;
        let (old, before) = (temps.fresh(total), std::mem::take(&mut temps.steps));
        let elements = temps.regroup(&[old], data.len(), width).into_iter().zip(data);
        let updates = elements.map(|(old, &data)| updated(temps, name, old, data, replacement));
        let updates: Option<Vec<TempId>> = updates.collect();
        let updates =
            updates.ok_or_else(|| Stop::unsupported(format!("the interpreter has no atomic {name}")))?;
        let update = temps.regroup(&updates, 1, total)[0];
        let steps = std::mem::replace(&mut temps.steps, before);
        temps.push(Step::Atomic { old, steps, update, access });
        Ok(old)
    }
}

/// What the atomic `name` stores in place of `old`.
fn updated(
    temps: &mut Temps<'_>,
    name: &str,
    old: TempId,
    data: TempId,
    replacement: Option<TempId>,
) -> Option<TempId> {
    let width = temps.width(old);
    let (zero, one) = (temps.number(width, 0), temps.number(width, 1));
    let mut apply = |op: Op, args: &[TempId]| {
        temps.apply(op, if matches!(op, Op::EQ | Op::ULT) { 1 } else { width }, args)
    };
    let op = match name {
        "XCHG" => return Some(data),
        "ADD" => Op::ADD,
        "SUB" => Op::SUB,
        "AND" => Op::AND,
        "OR" => Op::OR,
        "XOR" => Op::XOR,
        "MIN" => Op::SMIN,
        "MAX" => Op::SMAX,
        "UMIN" => Op::UMIN,
        "UMAX" => Op::UMAX,
        "USUB_SAT" => Op::USUBSAT,
        "FMIN" => {
            return Some(temps.apply_flagged(Node::new(Op::FMINNUM, width, &[old, data]), "snan-may-win"));
        }
        "FMAX" => {
            return Some(temps.apply_flagged(Node::new(Op::FMAXNUM, width, &[old, data]), "snan-may-win"));
        }
        // The lanes may take their turns in any order, and llc may add up their values first.
        "FADD" => return Some(temps.apply_flagged(Node::new(Op::FADD, width, &[old, data]), "reassoc")),
        "FADD_BF16" => {
            return temps.on_bfloats(Node::new(
                temps.tables.operators.named("bf16.fadd")?,
                width,
                &[old, data],
            ));
        }
        "UINC_WRAP" => {
            let choice = [apply(Op::ULT, &[old, data]), apply(Op::ADD, &[old, one]), zero];
            return Some(apply(Op::SELECT, &choice));
        }
        "UDEC_WRAP" => {
            // Zero wraps to the largest number, so one comparison covers both ends.
            let less = apply(Op::SUB, &[old, one]);
            return Some(apply(Op::UMIN, &[less, data]));
        }
        "USUB_COND" => {
            let choice = [apply(Op::ULT, &[old, data]), old, apply(Op::SUB, &[old, data])];
            return Some(apply(Op::SELECT, &choice));
        }
        "CMPXCHG" => {
            let choice = [apply(Op::EQ, &[old, data]), replacement?, old];
            return Some(apply(Op::SELECT, &choice));
        }
        _ => return None,
    };
    Some(apply(op, &[old, data]))
}
