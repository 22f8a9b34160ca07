//! Expands `memcpy`, `memmove` and `memset`: a short one to loads and stores, and any other to a loop. A call of the
//! C library would cost every vector register.

use super::calls::CallArgument;
use super::cursor::Cursor;
use super::function::FunctionTranslator;
use super::values::{BOOLEAN, TypedRegister};
use crate::error::{Error, Result};
use crate::llvm::mir::{IrType, Leaf};
use crate::machine::text::split_outside;

const BYTE: Leaf = Leaf::Integer(8);
const MAX_SCALAR_BYTES: u64 = 8;
/// More accesses than this become a loop.
const MAX_PIECES: u64 = 8;

/// Where the bytes come from.
#[derive(Clone, Copy)]
enum Supply<'s, 'f> {
    Memory(&'s CallArgument<'f>),
    Byte(&'s TypedRegister),
}

struct Transfer<'s, 'f> {
    to: &'s CallArgument<'f>,
    from: Supply<'s, 'f>,
    may_overlap: bool,
}

impl<'f> FunctionTranslator<'f> {
    pub fn block_memory(&mut self, name: &str, arguments: &[CallArgument<'f>]) -> Result<()> {
        let [to, from, length, CallArgument { value: TypedRegister { number: Some(0), .. }, .. }] = arguments
        else {
            return Err(Error::unsupported("cannot compile a `volatile` copy of an array or a structure")
                .help("copy its elements one by one"));
        };
        let from = if name.starts_with("memset") { Supply::Byte(&from.value) } else { Supply::Memory(from) };
        self.transfer(&Transfer { to, from, may_overlap: name.starts_with("memmove") }, length)
    }

    pub fn copy_bytes(
        &mut self,
        to: &CallArgument<'f>,
        from: &CallArgument<'f>,
        length: &CallArgument<'f>,
    ) -> Result<()> {
        self.transfer(&Transfer { to, from: Supply::Memory(from), may_overlap: false }, length)
    }

    fn transfer(&mut self, transfer: &Transfer<'_, 'f>, length: &CallArgument<'f>) -> Result<()> {
        let source_align = if let Supply::Memory(from) = transfer.from { from.align } else { Some(u64::MAX) };
        let (align, vector) = (transfer.to.align.min(source_align).unwrap_or(1), self.abi.vector_bytes());
        let widest = align.min(MAX_SCALAR_BYTES);
        if let Some(bytes) = length.value.number.filter(|&bytes| bytes <= (MAX_PIECES * widest).into()) {
            return self.transfer_pieces(transfer, bytes as u64, widest);
        }
        let common = align.min(self.known_factor(length));
        let is_local = |side: &CallArgument<'f>| {
            self.underlying_object(side.text).is_some_and(|it| it.starts_with("%stack"))
        };
        let unit = match transfer.from {
            // Local pairs are copied as pairs, which leaves the order of their elements free.
            Supply::Memory(from) if common >= 2 * vector && is_local(from) && is_local(transfer.to) => {
                2 * vector
            }
            _ if common >= vector => vector,
            _ => common.min(MAX_SCALAR_BYTES),
        };
        let (zero, end) = (self.number(&self.word_type(), 0)?, self.as_word(length.value.clone(), "G_ZEXT")?);
        let (start, after) = (self.add_block(), self.add_block());
        if length.value.number.is_some() {
            self.jump(start);
        } else {
            let is_empty = self.compute(&BOOLEAN, format!("G_ICMP intpred(eq), {end}, {zero}"))?;
            self.branch(&is_empty, after, start);
        }
        self.block = start;
        if let (Supply::Memory(from), true) = (transfer.from, transfer.may_overlap) {
            let (upwards, downwards) = (self.add_block(), self.add_block());
            let is_above = format!("G_ICMP intpred(ugt), {}, {}", transfer.to.value, from.value);
            let is_above = self.compute(&BOOLEAN, is_above)?;
            self.branch(&is_above, downwards, upwards);
            self.block = downwards;
            self.transfer_loop(transfer, [&end, &zero], -i128::from(unit), after)?;
            self.block = upwards;
        }
        self.transfer_loop(transfer, [&zero, &end], unit.into(), after)?;
        self.block = after;
        Ok(())
    }

    /// A power of two that `length` is a multiple of: it is a constant, or is shifted or multiplied by one.
    fn known_factor(&self, length: &CallArgument<'f>) -> u64 {
        let factor = || {
            let mut definition = Cursor(self.scope.definitions.get({ length.text }.name("%").ok()?)?);
            let opcode = definition.word();
            let mut operands =
                split_outside(definition.0, b',').map(|it| it.rsplit(' ').next()?.parse::<u32>().ok());
            match (opcode, operands.next()?, operands.next()?) {
                ("shl", _, Some(amount)) => 1u128.checked_shl(amount),
                ("mul", first, second) => first.or(second).map(u128::from),
                _ => None,
            }
        };
        1 << length.value.number.or_else(factor).map_or(0, |factor| factor.trailing_zeros().min(31))
    }

    /// Reads all the pieces before it writes any, so the two sides may overlap.
    fn transfer_pieces(&mut self, transfer: &Transfer<'_, 'f>, bytes: u64, widest: u64) -> Result<()> {
        let (mut pieces, mut at) = (Vec::new(), 0);
        while at < bytes {
            let (unit, offset) =
                (widest.min(1 << (bytes - at).ilog2()), self.number(&self.word_type(), at.into())?);
            pieces.push((self.read_piece(transfer.from, &offset, unit)?, offset, unit));
            at += unit;
        }
        pieces.iter().try_for_each(|(data, offset, unit)| self.write_piece(transfer.to, offset, *unit, data))
    }

    /// Moves the bytes between two offsets that differ, `step` at a time, and goes on to the block `after`.
    fn transfer_loop(
        &mut self,
        transfer: &Transfer<'_, 'f>,
        [first, last]: [&TypedRegister; 2],
        step: i128,
        after: usize,
    ) -> Result<()> {
        let (word, unit, before, body) =
            (self.word_type(), step.unsigned_abs() as u64, self.block, self.add_block());
        self.jump(body);
        self.block = body;
        let (next, amount) = (self.fresh(&word), self.number(&word, unit.into())?);
        let done = self.compute(&word, format!("G_PHI {first}, %bb.{before}, {next}, %bb.{body}"))?;
        self.blocks[body].phis = std::mem::take(&mut self.blocks[body].lines);
        let (opcode, offset) = if step > 0 { ("G_ADD", &done) } else { ("G_SUB", &next) };
        self.emit(format!("{next}:_({}) = nuw {opcode} {done}, {amount}", self.mir_type(&word)?));
        let data = self.read_piece(transfer.from, offset, unit)?;
        self.write_piece(transfer.to, offset, unit, &data)?;
        let is_done = self.compute(&BOOLEAN, format!("G_ICMP intpred(eq), {next}, {last}"))?;
        self.branch(&is_done, after, body);
        Ok(())
    }

    fn read_piece(
        &mut self,
        from: Supply<'_, 'f>,
        offset: &TypedRegister,
        unit: u64,
    ) -> Result<TypedRegister> {
        let is_vector = unit > MAX_SCALAR_BYTES;
        let ty =
            if is_vector { IrType::Vector(unit, BYTE) } else { IrType::Leaf(Leaf::Integer(8 * unit as u32)) };
        match from {
            Supply::Memory(from) => {
                let address = self.ptr_add(&from.value, offset)?;
                let operand =
                    self.memory_operand("load", &ty, &CallArgument { align: Some(unit), ..from.clone() })?;
                self.compute(&ty, format!("G_LOAD {address} :: {operand}"))
            }
            Supply::Byte(byte) if is_vector => self.compute(&ty, format!("G_SPLAT_VECTOR {byte}")),
            Supply::Byte(byte) => (0..unit.ilog2()).try_fold(byte.clone(), |half, doubling| {
                let ty = IrType::Leaf(Leaf::Integer(16 << doubling));
                self.compute(&ty, format!("G_MERGE_VALUES {half}, {half}"))
            }),
        }
    }

    fn write_piece(
        &mut self,
        to: &CallArgument<'f>,
        offset: &TypedRegister,
        unit: u64,
        data: &TypedRegister,
    ) -> Result<()> {
        let address = self.ptr_add(&to.value, offset)?;
        let operand =
            self.memory_operand("store", &data.ty, &CallArgument { align: Some(unit), ..to.clone() })?;
        self.emit(format!("G_STORE {data}, {address} :: {operand}"));
        Ok(())
    }
}
