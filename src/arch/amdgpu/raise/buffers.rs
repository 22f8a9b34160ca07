//! The legalizer's buffer opcodes, as the intrinsics that they came from.

use super::{Raised, Raiser, constant, copies, intrinsic, like, mistakes, unary, vector};
use crate::error::Result;
use crate::machine::{Instr, MemoryOperand, OwnedInstr, OwnedOperand, Type};

impl<'a> Raiser<'_, 'a> {
    /// `name` is the opcode after `G_AMDGPU_`.
    pub(super) fn buffer(&mut self, instr: &Instr<'a>, name: &str) -> Result<Raised> {
        let name = name.to_lowercase();
        let (words, mut instrs) = (name.split('_').collect::<Vec<_>>(), Vec::new());
        let (is_typed, is_atomic) = (words[0] == "tbuffer", words.contains(&"atomic"));
        let [front @ .., policy, is_indexed] = instr.uses() else { return Err(mistakes::malformed(instr)) };
        let (front, format) = front.split_at(front.len().saturating_sub(is_typed.into()));
        let [data @ .., resource, index, lane_offset, scalar_offset, offset] = front else {
            return Err(mistakes::malformed(instr));
        };
        let is_indexed = is_indexed.integer()? != 0;
        let operation = match &words[..] {
            [_, operation @ ..] if is_atomic => operation.join("."),
            [_, operation, "format", ..] if !is_typed => format!("{operation}.format"),
            _ => words[1].to_owned(),
        };

        let (mut defs, mut stored, mut after) = (copies(instr.defs()), copies(data), Vec::new());
        if !is_atomic {
            // The registers may have been widened; the memory operand still has the size.
            let access =
                MemoryOperand::parse_all(instr.memory, |space| self.tables.layout.pointer_bits(space)).next();
            let bits = access.ok_or_else(|| mistakes::malformed(instr))??.bits;
            let element = if words.contains(&"d16") { 16 } else { 32 };
            let ty =
                if bits.is_multiple_of(element) { vector(bits / element, element) } else { vector(1, bits) }?;
            match data {
                [whole] => stored = vec![self.define(ty, unary("G_EXTRACT", whole).with(0), &mut instrs)],
                _ => defs = self.loaded(instr, &words, (ty, bits), &mut after)?,
            }
        }
        let offset = self.define(Type::scalar(32), constant(32, offset), &mut instrs);
        let lane_offset =
            self.define(Type::scalar(32), unary("G_ADD", lane_offset).with(offset), &mut instrs);
        let kind = if is_indexed { "struct" } else { "raw" };
        let mut uses = vec![intrinsic(&format!("{kind}.{}.{operation}", words[0]))];
        uses.extend(stored.into_iter().chain([resource.owned()]).chain(is_indexed.then(|| index.owned())));
        uses.extend(
            [lane_offset, scalar_offset.owned()].into_iter().chain(copies(format)).chain([policy.owned()]),
        );
        instrs.push(like(instr, defs, "G_INTRINSIC_W_SIDE_EFFECTS", uses));
        Ok(Some([instrs, after].concat()))
    }

    /// The results of a load of `bits`, and the `instrs` that make the result of `instr` from them.
    fn loaded(
        &mut self,
        instr: &Instr<'a>,
        words: &[&str],
        (ty, bits): (Type, u32),
        instrs: &mut Vec<OwnedInstr>,
    ) -> Result<Vec<OwnedOperand>> {
        let (def, data) = (instr.def(0)?, self.temporary(ty));
        let status = words.contains(&"tfe").then(|| self.temporary(Type::scalar(32)));
        let width = self.bits(def)?.saturating_sub(if status.is_some() { 32 } else { 0 });
        let mut whole = self.define(vector(1, bits)?, unary("G_BITCAST", data.as_use()), instrs);
        if width > bits {
            let extension = match words.get(2) {
                Some(&("sbyte" | "sshort")) => "G_SEXT",
                Some(&("ubyte" | "ushort")) => "G_ZEXT",
                _ => "G_ANYEXT",
            };
            whole = self.define(vector(1, width)?, unary(extension, whole), instrs);
        }
        instrs.push(
            unary("G_MERGE_VALUES", whole).with_all(status.as_ref().map(OwnedOperand::as_use)).defining(def),
        );
        Ok([data].into_iter().chain(status).collect())
    }
}
