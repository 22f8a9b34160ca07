//! The legalizer's buffer opcodes, as the intrinsics that they came from.

use super::{Raised, Raiser, mistakes, respelt, texts};
use crate::error::Result;
use crate::llvm::mir::{Instr, MemoryOperand};

/// The type of `count` elements.
pub fn vector(count: u32, bits: u32) -> String {
    if count == 1 { format!("s{bits}") } else { format!("<{count} x s{bits}>") }
}

impl<'a> Raiser<'_, 'a> {
    /// `name` is the opcode after `G_AMDGPU_`.
    pub(super) fn buffer(&mut self, instr: &Instr<'a>, name: &str) -> Result<Raised> {
        let name = name.to_lowercase();
        let (words, mut lines) = (name.split('_').collect::<Vec<_>>(), Vec::new());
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

        let (mut defs, mut stored, mut after) = (texts(instr.defs()), texts(data), Vec::new());
        if !is_atomic {
            // The registers may have been widened; the memory operand still has the size.
            let access =
                MemoryOperand::parse_all(instr.memory, |space| self.tables.layout.pointer_bits(space)).next();
            let bits = access.ok_or_else(|| mistakes::malformed(instr))??.bits;
            let element = if words.contains(&"d16") { 16 } else { 32 };
            let ty =
                if bits.is_multiple_of(element) { vector(bits / element, element) } else { vector(1, bits) };
            match data {
                [whole] => {
                    stored = vec![self.define(ty, &format!("G_EXTRACT {}, 0", whole.text), &mut lines)]
                }
                _ => defs = self.loaded(instr, &words, (&ty, bits), &mut after)?,
            }
        }
        let offset = self.define("s32", &format!("G_CONSTANT i32 {}", offset.text), &mut lines);
        let lane_offset = self.define("s32", &format!("G_ADD {}, {offset}", lane_offset.text), &mut lines);
        let kind = if is_indexed { "struct" } else { "raw" };
        let mut uses = vec![format!("intrinsic(@llvm.amdgcn.{kind}.{}.{operation})", words[0])];
        uses.extend(
            stored.into_iter().chain([resource.text.into()]).chain(is_indexed.then(|| index.text.into())),
        );
        uses.extend(
            [lane_offset, scalar_offset.text.into()]
                .into_iter()
                .chain(texts(format))
                .chain([policy.text.into()]),
        );
        lines.push(respelt(instr, &defs, "G_INTRINSIC_W_SIDE_EFFECTS", &uses));
        Ok(Some([lines, after].concat()))
    }

    /// The results of a load of `bits`, and the `lines` that make the result of `instr` from them.
    fn loaded(
        &mut self,
        instr: &Instr<'a>,
        words: &[&str],
        (ty, bits): (&str, u32),
        lines: &mut Vec<String>,
    ) -> Result<Vec<String>> {
        let (def, data) = (instr.def(0)?, self.temporary());
        let status = words.contains(&"tfe").then(|| self.temporary());
        let width = self.bits(def)?.saturating_sub(if status.is_some() { 32 } else { 0 });
        let mut whole = self.define(format!("s{bits}"), &format!("G_BITCAST {data}"), lines);
        if width > bits {
            let extension = match words.get(2) {
                Some(&("sbyte" | "sshort")) => "G_SEXT",
                Some(&("ubyte" | "ushort")) => "G_ZEXT",
                _ => "G_ANYEXT",
            };
            whole = self.define(format!("s{width}"), &format!("{extension} {whole}"), lines);
        }
        lines.push(format!("{} = G_MERGE_VALUES {whole}, {}", def.text, status.as_deref().unwrap_or("")));
        Ok([format!("{data}:_({ty})")]
            .into_iter()
            .chain(status.map(|status| format!("{status}:_(s32)")))
            .collect())
    }
}
