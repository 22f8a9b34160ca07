//! `memcpy`, `memmove` and `memset` of a known length, as loads and stores. llc makes loops of the others.

use super::{Importer, Lowering, cannot_select};
use crate::error::Result;
use crate::machine::Instr;
use crate::rules::rewrite::Builder;
use crate::rules::term::{Access, Graph, MAX_CONSTANT_WIDTH, Op, Width};
use crate::select::ssa::ValueId;

/// llc itself expands any copy above 1,024 bytes, except `memcpy.inline`.
const MAX_BYTES: u128 = 1 << 15;
const PIECE_BYTES: u16 = MAX_CONSTANT_WIDTH / 8;
/// How many pieces are loaded before they are stored. More would raise the register pressure.
const PIECES_AT_ONCE: usize = 4;

impl<'a> Importer<'_, 'a> {
    pub(super) fn import_block_memory(&mut self, instr: &Instr<'a>, lowering: &dyn Lowering) -> Result<()> {
        let length = self.value(instr.operand(2)?)?;
        let Some(length @ ..=MAX_BYTES) = self.builder.facts(length).constant() else {
            return Err(cannot_select(
                &format!("{} of a length that is unknown or large", instr.opcode),
                self.builder.tables,
            )
            .help("let llc write the MIR from IR; it makes a loop of this first"));
        };
        let (mut pieces, mut start) = (Vec::new(), 0);
        while let left @ 1.. = length as u16 - start {
            // Whole words together, then a power of two.
            let bytes = if left >= 4 { left.min(PIECE_BYTES) & !3 } else { 1 << left.ilog2() };
            pieces.push((start, 8 * bytes));
            start += bytes;
        }
        // The two sides of a move may overlap.
        let at_once = if instr.opcode == "G_MEMMOVE" { pieces.len().max(1) } else { PIECES_AT_ONCE };
        for group in pieces.chunks(at_once) {
            let read = |&(start, bits): &(u16, Width)| match instr.opcode {
                "G_MEMSET" => self.repeated_byte(instr, bits),
                _ => {
                    let (address, access) = self.piece(instr, 1, start, bits, lowering)?;
                    Ok(self.load(bits, address, access))
                }
            };
            let values = group.iter().map(read).collect::<Result<Vec<_>>>()?;
            for (&(start, bits), value) in group.iter().zip(values) {
                let (address, access) = self.piece(instr, 0, start, bits, lowering)?;
                self.store(value, address, access);
            }
        }
        Ok(())
    }

    /// The address and the access of one piece, in the destination (side 0) or in the source (side 1).
    fn piece(
        &mut self,
        instr: &Instr<'a>,
        side: usize,
        start: u16,
        bits: Width,
        lowering: &dyn Lowering,
    ) -> Result<(ValueId, Access)> {
        let (base, access, _) = self.access(instr, side, side, lowering)?;
        let width = self.builder.facts(base).width;
        let offset = self.builder.constant(width, start.into());
        Ok((self.builder.apply(Op::ADD, width, &[base, offset]), Access { skipped: start, bits, ..access }))
    }

    fn repeated_byte(&mut self, instr: &Instr<'_>, bits: Width) -> Result<ValueId> {
        let byte = self.slice(instr.operand(1)?, 0, 8)?;
        let factors = [self.resize(byte, 32, Op::ZEXT), self.builder.constant(32, 0x0101_0101)];
        let word = self.builder.apply(Op::MUL, 32, &factors);
        let words = self.join(&vec![word; bits.div_ceil(32).into()]);
        Ok(self.extract(words, 0, bits))
    }
}
