//! Whether a wave keeps or flushes denormals.

use crate::rules::lang::{Modes, Tables};
use crate::select::target::Source;
use crate::verify::semantics::{Semantics, Side};

const KEEPS_OPERANDS: u8 = 1;
const KEEPS_RESULTS: u8 = 2;

/// Bits 7:4 of the MODE register: a pair for floats, then a pair for doubles and halves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Denormals(pub u8);

impl Denormals {
    pub const KEPT: Self = Self(0xf);
    pub const FLUSHED: Self = Self(0);

    /// Gives `semantics` these modes, and returns `modes` changed to match.
    pub fn apply(self, tables: &Tables, semantics: &mut Semantics<'_>, mut modes: Modes) -> Modes {
        semantics.spared.clear();
        modes.unknown = 0;
        for &(width, mode) in &tables.denormal_modes {
            modes.on &= !(1 << mode);
            match (if width == 32 { self.0 } else { self.0 >> 2 }) & 3 {
                0 => {}
                KEEPS_OPERANDS => semantics.spared.push((width, Side::Operands)),
                KEEPS_RESULTS => semantics.spared.push((width, Side::Results)),
                _ => modes.on |= 1 << mode,
            }
        }
        modes
    }
}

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
            for (bit, side, word) in [(KEEPS_OPERANDS, "input", operands), (KEEPS_RESULTS, "output", results)]
            {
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

    pub fn called_with(self, callers: Denormals) -> Denormals {
        Denormals(self.stated & !self.dynamic | callers.0 & self.dynamic)
    }
}
