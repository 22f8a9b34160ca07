//! The promises that one instruction makes about its operands, such as `nsw` and `nnan`.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Flags(u16);

impl Flags {
    pub const NONE: Self = Self(0);
    pub const NUW: Self = Self(1);
    pub const NSW: Self = Self(2);
    pub const DISJOINT: Self = Self(8);
    pub const CONTRACT: Self = Self(1 << 10);
    /// Not a flag of LLVM: the amount of a shift is below its width, since the input's shift is poison otherwise.
    pub const IN_RANGE: Self = Self(1 << 13);
    pub const NAMES: [&str; 14] = [
        "nuw", "nsw", "exact", "disjoint", "nneg", "inbounds", "nnan", "ninf", "nsz", "arcp", "contract",
        "afn", "reassoc", "in-range",
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::NAMES.iter().position(|&known| known == name).map(|index| Self(1 << index))
    }

    /// Returns the flags among `words`. Unknown words are ignored, which is safe: a flag only permits more
    /// rewrites.
    pub fn parse(words: &str) -> Self {
        Self(words.split_ascii_whitespace().filter_map(Self::named).fold(0, |all, flag| all | flag.0))
    }

    pub fn with(self, more: Self) -> Self {
        Self(self.0 | more.0)
    }

    pub fn contains(self, wanted: Self) -> bool {
        self.0 & wanted.0 == wanted.0
    }
}
