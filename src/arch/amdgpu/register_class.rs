//! What the name of one of LLVM's register classes says.

use crate::rules::term::Width;

const WIDEST: Width = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegisterClass {
    /// Of VGPRs or AGPRs, which hold a value for each lane.
    pub is_vector: bool,
    pub width: Width,
}

impl RegisterClass {
    /// Reads a name such as `vreg_64_align2`. `None` for a bank, such as `vgpr`.
    pub fn named(name: &str) -> Option<Self> {
        let width: Width = name.split('_').find_map(|part| part.parse().ok())?;
        let exists = width == 16 || width.is_multiple_of(32) && (32..=WIDEST).contains(&width);
        exists.then_some(Self { is_vector: name.starts_with(['v', 'a']), width })
    }
}
