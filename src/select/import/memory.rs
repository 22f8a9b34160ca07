//! Loads, stores and atomics. A vector is accessed whole; rules cut it to the sizes that the target has.

use super::{Importer, Lowering, cannot_select};
use crate::error::{Error, Result};
use crate::machine::{Instr, MemoryOperand, Operand};
use crate::rules::rewrite::Builder;
use crate::rules::term::{Access, Facts, Flags, Node, Op, Width, mask};
use crate::select::ssa::{Step, ValueId};

/// The time of an access until [`Importer::mark`] gives it one.
const UNMARKED: u32 = u32::MAX;

impl<'a> Importer<'_, 'a> {
    /// Imports `instr` if it is a load, a store or an atomic. Returns false for any other opcode.
    pub(super) fn import_memory(&mut self, instr: &Instr<'a>, lowering: &dyn Lowering) -> Result<bool> {
        match instr.opcode {
            "G_LOAD" | "G_ZEXTLOAD" | "G_SEXTLOAD" => self.import_load(instr, lowering)?,
            "G_STORE" => {
                let data = self.value(instr.operand(0)?)?;
                let (address, access, bits) =
                    self.access_of_register(instr, instr.operand(0)?, 1, lowering)?;
                let data = self.extract(data, 0, bits);
                let data = self.resize(data, access.bits, Op::ZEXT);
                self.store(data, address, access);
            }
            "G_MEMCPY" | "G_MEMCPY_INLINE" | "G_MEMMOVE" | "G_MEMSET" => {
                self.import_block_memory(instr, lowering)?
            }
            "G_ATOMIC_CMPXCHG" | "G_ATOMIC_CMPXCHG_WITH_SUCCESS" => {
                self.import_atomic(instr, Op::ATOMIC_CMPXCHG, lowering)?
            }
            opcode if opcode.starts_with("G_ATOMICRMW_") => {
                let suffix = if self.shape(instr.def(0)?)?.elements > 1 { ".packed" } else { "" };
                match self.builder.tables.operators.importing(&format!("{opcode}{suffix}")) {
                    Some(op) => self.import_atomic(instr, op, lowering)?,
                    None => return Ok(false),
                }
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn import_load(&mut self, instr: &Instr<'a>, lowering: &dyn Lowering) -> Result<()> {
        let width = self.width(instr.def(0)?)?;
        let (address, access, bits) = self.access_of_register(instr, instr.def(0)?, 0, lowering)?;
        let bytes = self.load(access.bits, address, access);
        let loaded = self.extract(bytes, 0, bits);
        self.learn_range(instr, loaded)?;
        let extended =
            self.resize(loaded, width, if instr.opcode == "G_SEXTLOAD" { Op::SEXT } else { Op::ZEXT });
        self.define(instr.def(0)?, &[extended])?;
        // A load that was cut into words is put together again later, so its pairs of words are in pairs of registers.
        let shape = self.shape(instr.def(0)?)?;
        if self.builder.function[bytes].node.op == Op::CONCAT && shape.bits == self.builder.tables.layout.word
        {
            let elements = (0..shape.elements)
                .map(|index| self.element(instr.def(0)?, index))
                .collect::<Result<Vec<_>>>()?;
            self.note_pairs(true, shape.bits, &elements, self.builder.now());
        }
        Ok(())
    }

    /// Gives `loaded` the bound that the `!range` of `load` promises.
    pub fn learn_range(&mut self, load: &Instr<'_>, loaded: ValueId) -> Result<()> {
        let bits = self.builder.function[loaded].facts.width;
        if let Some(&[least, end]) = self.module.attached_integers(load.memory, "range").as_deref()
            && least & mask(bits) < end & mask(bits)
            && self.shape(load.def(0)?)?.elements == 1
        {
            self.builder.function[loaded].facts.learn(&Facts::at_most(bits, (end & mask(bits)) - 1));
        }
        Ok(())
    }

    fn import_atomic(&mut self, instr: &Instr<'a>, op: Op, lowering: &dyn Lowering) -> Result<()> {
        let def = instr.def(0)?;
        let data = if op == Op::ATOMIC_CMPXCHG { 1..3 } else { 1..2 };
        let mut args = data.map(|index| self.value(instr.operand(index)?)).collect::<Result<Vec<_>>>()?;
        let (address, access, _) = self.access(instr, 0, 0, lowering)?;
        args.extend([address, self.mark(access)]);
        let old = self.checked(instr, Node::new(op, self.width(def)?, &args), Flags::NONE)?;
        let mut is_read = self.is_read(def)?;
        self.define(def, &[old])?;
        if let Some(success) = instr.defs().get(1) {
            is_read |= self.is_read(success)?;
            let equal = self.builder.apply(Op::EQ, 1, &[old, args[0]]);
            self.define(success, &[equal])?;
        }
        self.effect(if is_read { Op::KEEP } else { Op::DISCARD }, &[old]);
        Ok(())
    }

    pub(super) fn load(&mut self, width: Width, address: ValueId, access: Access) -> ValueId {
        let args = [address, self.mark(access)];
        let value = self.builder.apply(Op::LOAD, width, &args);
        if !access.is_plain() {
            self.effect(Op::KEEP, &[value]);
        }
        value
    }

    pub(super) fn store(&mut self, data: ValueId, address: ValueId, access: Access) {
        let args = [data, address, self.mark(access)];
        self.effect(Op::STORE, &args);
    }

    /// Gives `access` the current time, which pins it to this place in the block.
    pub fn mark(&mut self, access: Access) -> ValueId {
        let (time, builder) = (self.builder.now(), &mut self.builder);
        if let Some(operand) = builder.function.accesses.remove(&access.time) {
            builder.function.accesses.insert(time, operand);
        }
        builder.push_step(Step::Access(time));
        builder.build(Access { time, ..access }.node())
    }

    pub fn effect(&mut self, op: Op, args: &[ValueId]) {
        let effect = self.builder.apply(op, 0, args);
        self.builder.push_step(Step::Effect(effect));
    }

    /// Like [`Self::access`], for a load or a store of the register `data`.
    fn access_of_register(
        &mut self,
        instr: &Instr<'a>,
        data: &Operand<'_>,
        pointer: usize,
        lowering: &dyn Lowering,
    ) -> Result<(ValueId, Access, Width)> {
        let (address, access, bits) = self.access(instr, pointer, 0, lowering)?;
        let (register, object) = (self.width(data)?, self.builder.function.accesses[&access.time].object());
        // llc passes a wide pointer on the stack in words, and gives each the memory type of the whole.
        let is_argument =
            object.is_some_and(|object| object == "stack" || object.starts_with("%fixed-stack."));
        if bits > register && is_argument && register.is_multiple_of(8) {
            return Ok((address, Access { bits: register, ..access }, register));
        }
        if bits > register || bits < register && self.shape(data)?.elements > 1 {
            return Err(cannot_select(
                &format!("{} of {bits} bits with a register of {register}", instr.opcode),
                self.builder.tables,
            ));
        }
        Ok((address, access, bits))
    }

    /// The address space of a pointer, from its type. A handwritten memory operand often leaves it out.
    pub fn address_space(&self, pointer: &Operand<'_>) -> Result<u8> {
        let ty = self.body.type_of(pointer);
        let space = ty.filter(|ty| ty.elements == 1).and_then(|ty| ty.address_space());
        space.ok_or_else(|| Error::invalid(format!("expected one pointer, found `{pointer}`")))
    }

    /// Reads the operand `pointer` and the memory operand `written`. Returns the address, an access for
    /// [`Self::mark`], and the bits that the memory operand names.
    pub(super) fn access(
        &mut self,
        instr: &Instr<'a>,
        pointer: usize,
        written: usize,
        lowering: &dyn Lowering,
    ) -> Result<(ValueId, Access, Width)> {
        let layout = &self.builder.tables.layout;
        let operand = MemoryOperand::parse_all(instr.memory, |space| layout.pointer_bits(space)).nth(written);
        let operand = operand.ok_or_else(|| {
            Error::invalid(format!("{} has no memory operand", instr.opcode))
                .help("add one, such as `:: (load (s32), addrspace 1)`")
        })??;
        let (space, address) =
            (self.address_space(instr.operand(pointer)?)?, self.value(instr.operand(pointer)?)?);
        let (space, address) = lowering.resolve_pointer(self, space, address);
        let space = layout.address_space(space);
        let bits = Width::try_from(operand.bits).ok().filter(|&bits| bits <= Width::MAX / 2);
        let (Some(space), Some(bits)) = (space, bits) else {
            return Err(cannot_select(instr.opcode, self.builder.tables));
        };
        let access = Access {
            time: UNMARKED,
            skipped: 0,
            bits: bits.next_multiple_of(8),
            space: space.number,
            log2_align: operand.align().ilog2() as u8,
            volatile: operand.has("volatile"),
            atomic: operand.is_atomic() || instr.opcode.starts_with("G_ATOMIC"),
            read_only: space.read_only || operand.has("invariant") || lowering.is_unclobbered(&operand),
            wholly_used: false,
            per_lane: space.per_lane,
        };
        self.builder.function.accesses.insert(access.time, operand);
        Ok((address, access, bits))
    }
}
