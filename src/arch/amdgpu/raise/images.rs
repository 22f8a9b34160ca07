//! The legalizer's image opcodes, as the intrinsics that they came from.
//!
//! The operands keep their places. But the addresses may be packed into the first of them, with `$noreg` in the
//! others, a word of status joins the result, and one more operand says which addresses are halves.

use super::{Raised, Raiser, copies, like, mistakes, unary, vector};
use crate::error::Result;
use crate::machine::{Instr, Operand, OwnedInstr, OwnedOperand, Type};

const HALF_COORDINATES: u128 = 1;
const HALF_GRADIENTS: u128 = 2;

impl<'a> Raiser<'_, 'a> {
    pub(super) fn image(&mut self, instr: &Instr<'a>) -> Result<Raised> {
        let (malformed, mut instrs) = (|| mistakes::malformed(instr), Vec::new());
        let words: Vec<&str> = instr.name().trim_start_matches("llvm.amdgcn.image.").split('.').collect();
        let has_sampler = matches!(words[0], "sample" | "gather4" | "getlod");
        let [operands @ .., halves] = instr.uses() else { return Err(malformed()) };
        // Before the addresses: the name, the data and the channels. After them: the descriptors and the flags.
        let before = if words[0] == "store" || words.contains(&"cmpswap") { 3 } else { 2 };
        let (front, rest) = operands.split_at_checked(before).ok_or_else(malformed)?;
        let count = rest.len().checked_sub(if has_sampler { 5 } else { 3 }).ok_or_else(malformed)?;
        let (address, back) = rest.split_at(count);

        let mut uses = copies(front);
        if words.contains(&"cmpswap") {
            uses.splice(1.., self.cut(&front[1], self.bits(&front[1])? / 2, &mut instrs)?);
        }
        uses.extend(self.addresses(&words, address, halves.integer()?, &mut instrs)?.ok_or_else(malformed)?);
        uses.extend(copies(back));
        let (mut defs, mut joining) = (copies(instr.defs()), None);
        if let (Some(def), true) = (instr.defs().first(), back[back.len() - 2].integer()? & 3 != 0) {
            let element = if instr.opcode.ends_with("_D16") { 16 } else { 32 };
            let data = vector(self.bits(def)?.saturating_sub(32) / element, element)?;
            defs = vec![self.temporary(data), self.temporary(Type::scalar(32))];
            joining = Some(
                OwnedInstr::new("G_MERGE_VALUES")
                    .defining(def)
                    .with_all(defs.iter().map(OwnedOperand::as_use)),
            );
        }
        instrs.extend([like(instr, defs, "G_INTRINSIC_W_SIDE_EFFECTS", uses)].into_iter().chain(joining));
        Ok(Some(instrs))
    }

    /// One register for each address. Each extra has a word, and so has each pair of halves in a group.
    fn addresses(
        &mut self,
        words: &[&str],
        packed: &[Operand<'_>],
        halves: u128,
        instrs: &mut Vec<OwnedInstr>,
    ) -> Result<Option<Vec<OwnedOperand>>> {
        let tables = crate::arch::amdgpu::lowering::direct::built_in(self.tables)?;
        let dimension = words.iter().find_map(|word| tables.direct.list(&format!("image.dimension.{word}")));
        let gradients = dimension.and_then(|row| row.get(1)?.parse().ok());
        let gradients = gradients.filter(|_| words.contains(&"d") || words.contains(&"cd")).unwrap_or(0);
        let has_half_coordinates = halves & HALF_COORDINATES != 0;
        let extras = ["o", "b", "c"].into_iter().filter(|extra| words.contains(extra));
        let mut groups: Vec<(usize, bool)> =
            extras.map(|extra| (1, extra == "b" && has_half_coordinates)).collect();
        groups.extend([(gradients, halves & HALF_GRADIENTS != 0); 2]);
        groups.push((
            packed.len().saturating_sub(groups.iter().map(|group| group.0).sum()),
            has_half_coordinates,
        ));

        let mut pieces = Vec::new();
        for operand in packed.iter().filter(|operand| operand.register().is_some()) {
            pieces.extend(self.cut(operand, 16, instrs)?.into_iter().map(Some));
            pieces.resize(pieces.len().next_multiple_of(2), None);
        }
        let (mut rest, mut addresses) = (&pieces[..], Vec::new());
        for (count, is_half) in groups {
            let taken = if is_half { count.next_multiple_of(2) } else { 2 * count };
            let Some(group) = rest.split_off(..taken) else { return Ok(None) };
            if is_half {
                addresses.extend(group[..count].iter().flatten().cloned());
            } else {
                let join = |pair: &[Option<OwnedOperand>]| {
                    self.define(
                        Type::scalar(32),
                        OwnedInstr::new("G_MERGE_VALUES").with_all(pair.iter().flatten()),
                        instrs,
                    )
                };
                addresses.extend(group.chunks(2).map(join));
            }
        }
        Ok(Some(addresses))
    }

    /// New registers for the pieces of `whole`, of `bits` each.
    fn cut(
        &mut self,
        whole: &Operand<'_>,
        bits: u32,
        instrs: &mut Vec<OwnedInstr>,
    ) -> Result<Vec<OwnedOperand>> {
        let starts = (0..self.bits(whole)?.min(u16::MAX.into())).step_by(bits.max(1) as usize);
        let ty = vector(1, bits)?;
        Ok(starts
            .map(|start| self.define(ty, unary("G_EXTRACT", whole).with(i128::from(start)), instrs))
            .collect())
    }
}
