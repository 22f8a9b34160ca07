//! Tests one built-in rule on values that a fuzzer chose.

use std::sync::{LazyLock, OnceLock};

use super::claim::Claim;
use super::obligation::Obligation;
use super::sizes::SizeSpace;
use super::{configurations, sample};
use crate::rules::lang::Tables;
use crate::verify::semantics::Semantics;

/// Steps of the walk from the fuzzer's values, which seldom meet a guard by themselves.
const STEPS: u64 = 32;

pub(super) static TABLES: LazyLock<Vec<Tables>> = LazyLock::new(|| {
    configurations(&crate::select::target::distinct_processors(), &[]).expect("the built-in files load")
});

/// A built-in claim for one processor, with its obligations once they are built.
pub(super) struct BuiltinClaim {
    pub claim: Claim<'static>,
    pub tables: &'static Tables,
    pub semantics: Semantics<'static>,
    obligations: OnceLock<Vec<Obligation>>,
}

/// Each built-in claim, for each processor.
pub(super) static BUILTIN_CLAIMS: LazyLock<Vec<BuiltinClaim>> = LazyLock::new(|| {
    let builtins = |tables: &'static Tables| {
        let semantics = Semantics::new(tables);
        Claim::all(tables).map(move |claim| BuiltinClaim {
            claim,
            tables,
            semantics: semantics.clone(),
            obligations: OnceLock::new(),
        })
    };
    TABLES.iter().flat_map(builtins).collect()
});

impl BuiltinClaim {
    /// Returns its obligations at the usual sizes.
    pub fn obligations(&self) -> &[Obligation] {
        self.obligations.get_or_init(|| {
            let at = |sizes| self.claim.obligations(&sizes, self.tables, &self.semantics);
            let usual = SizeSpace::new(self.claim, self.tables).usual();
            let obligations =
                usual.and_then(|usual| usual.into_iter().map(at).collect::<Result<Vec<_>, _>>());
            obligations
                .unwrap_or_else(|reason| panic!("{} cannot be checked: {reason}", self.describe()))
                .concat()
        })
    }

    pub fn describe(&self) -> String {
        let (name, place, _) = self.claim.parts();
        format!("`{name}` at {} for {}", self.tables.describe(place), self.tables.processor)
    }
}

/// Tests the rule that `data` picks: two bytes choose it, two its widths and modes, four a seed, and the rest
/// its values.
///
/// # Panics
/// If the rule is unsound.
pub fn fuzz_rule(data: &[u8]) {
    let mut bytes = data.iter().copied();
    let mut take = |count: usize| bytes.by_ref().take(count).fold(0, |all, byte| all << 8 | u128::from(byte));
    let builtin = &BUILTIN_CLAIMS[take(2) as usize % BUILTIN_CLAIMS.len()];
    let obligations = builtin.obligations();
    let Some(obligation) = obligations.get(take(2) as usize % obligations.len().max(1)) else { return };
    let seed = take(4) as u64;
    let values: Vec<_> =
        obligation.variables.iter().map(|variable| take(variable.width.div_ceil(8).into())).collect();
    if let Err(counterexample) = sample::walk(obligation, &builtin.semantics, &values, STEPS, seed) {
        panic!("{} is unsound: {counterexample}", builtin.describe());
    }
}
