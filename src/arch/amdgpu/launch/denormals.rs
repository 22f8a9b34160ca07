//! The denormal mode in which a wave starts. [`Denormals`] has the layout of bits 7:4 of the MODE register.

use crate::select::target::Source;
use crate::verify::execute::Denormals;

/// `S_SETREG`'s name for bit 23 of MODE, with which a half that overflows is clamped. The interpreter leaves such a
/// result open, so the simulator need not follow the bit.
pub const CLAMPS_HALVES: i64 = 1 | 23 << 6;

/// The modes that a function may be entered with.
#[derive(Clone, Copy, Debug)]
pub struct EntryDenormals {
    stated: u8,
    /// The bits that are `dynamic`, and so the caller's to choose.
    dynamic: u8,
}

impl EntryDenormals {
    pub fn of(source: Source<'_, '_>) -> Self {
        let info = source.fields.nested("machineFunctionInfo");
        let (mode, mut entry) = (info.nested("mode"), Self { stated: 0, dynamic: 0 });
        let general = source.attribute("denormal-fp-math");
        let of_floats = source.attribute("denormal-fp-math-f32").or(general);
        for (shift, floats, attribute) in [(0, "fp32", of_floats), (2, "fp64-fp16", general)] {
            // The attribute reads "results,operands", or one word for both. MIR's `mode` has no `dynamic`.
            let attribute = attribute.unwrap_or("ieee");
            let (results, operands) = attribute.split_once(',').unwrap_or((attribute, attribute));
            for (bit, side, word) in [
                (Denormals::KEEPS_OPERANDS, "input", operands),
                (Denormals::KEEPS_RESULTS, "output", results),
            ] {
                if mode.boolean(&format!("{floats}-{side}-denormals")).unwrap_or(true) {
                    entry.stated |= bit << shift;
                }
                // A kernel or a shader has no caller: its descriptor sets the mode.
                if word == "dynamic" && info.boolean("isEntryFunction") != Some(true) {
                    entry.dynamic |= bit << shift;
                }
            }
        }
        entry
    }

    pub fn fixed(denormals: Denormals) -> Self {
        Self { stated: denormals.0, dynamic: 0 }
    }

    pub fn called_with(self, callers: Denormals) -> Denormals {
        Denormals(self.stated & !self.dynamic | callers.0 & self.dynamic)
    }
}
