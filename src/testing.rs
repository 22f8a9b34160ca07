//! What the unit tests share.

use std::sync::OnceLock;

use quickcheck::{Gen, QuickCheck, Testable};

use crate::rules::lang::{self, Tables};

const SEED: u64 = 0x6567_6773_656c;

pub fn seeded() -> Gen {
    Gen::from_size_and_seed(100, SEED)
}

/// Tries `property` on the same `cases` inputs every time.
pub fn check_property(cases: u64, property: impl Testable) {
    QuickCheck::new().rng(seeded()).tests(cases).max_tests(cases * 10).quickcheck(property);
}

pub fn tables() -> &'static Tables {
    static TABLES: OnceLock<Tables> = OnceLock::new();
    TABLES.get_or_init(|| lang::load("amdgpu", "gfx1100", &[], &[]).unwrap())
}
