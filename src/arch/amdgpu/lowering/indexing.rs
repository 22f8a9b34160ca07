//! Reads and writes an element of a long vector through the hardware's relative addressing of registers.

use super::AmdgpuLowering;
use crate::error::Result;
use crate::machine::{Instr, OwnedInstr, OwnedOperand};
use crate::rules::rewrite::Builder;
use crate::rules::term::{Graph, Op};
use crate::select::import::Importer;
use crate::select::ssa::{Behaviour, ValueId, held_in};

/// A chain of selects costs two instructions for each word; this is about where it starts to lose.
const FEWEST_WORDS: usize = 8;
const MOST_WORDS: usize = 32;

impl AmdgpuLowering<'_, '_> {
    /// Imports `instr` if it reads or writes an element of a long vector at a uniform index. Returns false otherwise.
    pub(super) fn import_indexing(
        &mut self,
        importer: &mut Importer<'_, '_>,
        instr: &Instr<'_>,
    ) -> Result<bool> {
        let inserts = match instr.opcode {
            "G_EXTRACT_VECTOR_ELT" => false,
            "G_INSERT_VECTOR_ELT" => true,
            _ => return Ok(false),
        };
        let (vector, index) = (instr.operand(0)?, importer.value(instr.operand(1 + usize::from(inserts))?)?);
        let (shape, facts) = (importer.shape(vector)?, *importer.builder.facts(index));
        let count = usize::from(shape.width() / 32);
        if !facts.uniform
            || facts.constant().is_some()
            || !matches!(shape.bits, 32 | 64)
            || !(FEWEST_WORDS..=MOST_WORDS).contains(&count)
        {
            return Ok(false);
        }
        let (padded, per_element) = (count.next_power_of_two(), shape.bits / 32);
        let mut words = (0..count)
            .map(|word| importer.slice(vector, 32 * word as u16, 32))
            .collect::<Result<Vec<_>>>()?;
        words.resize(padded, importer.builder.undef(32));
        let mut tuple = self.tuple(importer, &words)?;

        // An index out of range gives poison, but must not reach the registers of other values.
        let index = importer.resize(index, 32, Op::ZEXT);
        let builder = &mut importer.builder;
        let (scale, last) =
            (builder.constant(32, per_element.into()), builder.constant(32, padded as i128 - 1));
        let scaled = builder.apply(Op::MUL, 32, &[index, scale]);
        let first_word = builder.apply(Op::AND, 32, &[scaled, last]);

        let mut parts: Vec<ValueId> = Vec::new();
        for word in 0..per_element {
            let mut access =
                OwnedInstr::new(format!("SI_INDIRECT_{}_V{padded}", if inserts { "DST" } else { "SRC" }))
                    .with_all([
                        held_in(tuple, self.vgpr),
                        held_in(first_word, self.sgpr),
                        OwnedOperand::number(word),
                    ]);
            if inserts {
                access = access.with(held_in(importer.slice(instr.operand(1)?, 32 * word, 32)?, self.vgpr));
            }
            let access = access.clobbering("$m0").clobbering("$exec").clobbering("$scc").reading("$exec");
            let width = if inserts { 32 * padded as u16 } else { 32 };
            let result = importer.builder.define_fixed([access], width, self.vgpr, Behaviour::PURE);
            if inserts { tuple = result } else { parts.push(result) }
        }
        if inserts {
            parts = (0..shape.elements)
                .map(|index| importer.extract(tuple, index * shape.bits, shape.bits))
                .collect();
        }
        importer.define(instr.def(0)?, &parts).map(|()| true)
    }
}
