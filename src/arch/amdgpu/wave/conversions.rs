//! Conversions to and from floats of at most 8 bits, and those that round stochastically.
//!
//! AMD does not say which bits of the seed stochastic rounding reads. Here it is the highest.

use super::elements::{Element, Rounding, SmallFloat, power_of_scale};
use crate::rules::lang::Tables;

#[derive(Clone, Copy, Debug)]
pub struct Conversion {
    from: Element,
    to: Element,
    count: usize,
    /// One or two operands hold the numbers. Two take turns.
    pub sources: usize,
    /// Whether a seed follows those, and whether a scale follows that.
    is_stochastic: bool,
    pub is_scaled: bool,
    /// Which part of its word is read, and which is written, where the numbers fill only a part.
    pub parts: [usize; 2],
}

/// One element of the result.
pub struct Converted {
    /// Where it starts.
    pub bit: usize,
    pub bits: u64,
    /// Whether the number that was converted is a NaN, and whether it was too large.
    pub is_nan: bool,
    pub overflows: bool,
}

impl Conversion {
    /// From the name of an intrinsic or a mnemonic, such as `cvt.scalef32.pk.fp8.f32` or `cvt_pk_f32_bf8`.
    pub fn named(name: &str, tables: &Tables) -> Option<Self> {
        let words: Vec<&str> = name.split(['.', '_']).collect();
        let ["cvt", ref kinds @ .., to, from] = words[..] else { return None };
        let (to, from) = (Element::named(to, tables)?, Element::named(from, tables)?);
        let (is_stochastic, is_scaled) = (kinds.contains(&"sr"), kinds.contains(&"scalef32"));
        let (count, sources) = match kinds[usize::from(is_stochastic) + usize::from(is_scaled)..] {
            [] => (1, 1),
            ["pk"] => (2, if from.bits() == 32 && !is_stochastic { 2 } else { 1 }),
            ["pk32"] => (32, 1),
            ["2xpk16"] => (32, 2),
            _ => return None,
        };
        let is_small = |element| matches!(element, Element::Small(_)) && element.bits() <= 8;
        let conversion = Self { from, to, count, sources, is_stochastic, is_scaled, parts: [0; 2] };
        (is_small(from) || is_small(to) || is_stochastic && count == 1).then_some(conversion)
    }

    /// How many operands it has, beside the old value of a result that it writes only a part of.
    pub fn operand_count(&self) -> usize {
        self.sources + usize::from(self.is_stochastic) + usize::from(self.is_scaled)
    }

    /// Into how many parts the word of the source is cut, and that of the result.
    pub fn part_counts(&self) -> [usize; 2] {
        let parts = |element: Element| (32 / (self.count * element.bits())).max(1);
        [if self.from.bits() <= 8 { parts(self.from) } else { 1 }, parts(self.to)]
    }

    /// The bits of each number in the operand at `position`, if that holds floats which may be negated.
    pub fn float_bits(&self, position: usize) -> Option<usize> {
        let is_scale = self.is_scaled && position == self.operand_count() - 1;
        if is_scale {
            Some(32)
        } else {
            Some(self.from.bits()).filter(|&bits| position < self.sources && bits >= 16)
        }
    }

    pub fn result_bits(&self) -> usize {
        self.to.bits()
    }

    /// `read` gives so many bits of an operand, from a bit on. The result is `None` if that is.
    pub fn apply(&self, read: impl Fn(usize, usize, usize) -> Option<u64>) -> Option<Vec<Converted>> {
        let mut seed = if self.is_stochastic { read(self.sources, 0, 32)? as u32 } else { 0 };
        let scale = if self.is_scaled { power_of_scale(read(self.operand_count() - 1, 23, 8)?) } else { 1.0 };
        let [from, to] = [self.from.bits(), self.to.bits()];
        let convert = |index: usize| {
            let raw =
                read(index % self.sources, (self.parts[0] * self.count + index / self.sources) * from, from)?;
            let number = if from < to { self.from.read(raw) * scale } else { self.from.read(raw) / scale };
            let bits = match self.to {
                Element::Small(format) if self.is_stochastic => {
                    format.round(number, Rounding::Stochastic(seed))
                }
                _ if self.is_stochastic => SmallFloat::HALF.round(number, Rounding::Stochastic(seed)),
                _ => self.to.round(number, false),
            };
            seed = seed << 1 ^ if seed >> 31 == 1 { 197 } else { 0 };
            let bit = (self.parts[1] * self.count + index) * to;
            let overflows = !number.is_nan() && !self.to.read(bits).is_finite();
            Some(Converted { bit, bits, is_nan: number.is_nan(), overflows })
        };
        (0..self.count).map(convert).collect()
    }
}
