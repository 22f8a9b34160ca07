//! What the trials of one function add up to.

use super::{Evidence, Verdict};
use crate::machine::Body;

/// How many bits LLVM fixes and how many it leaves open, over all results and stores.
#[derive(Clone, Copy, Default)]
pub struct BitCounts {
    pub fixed: u64,
    pub open: u64,
}

#[derive(Default)]
pub struct Tally {
    trials: u32,
    compared: BitCounts,
    /// By block: whether a trial that passed has entered it.
    entered: Vec<bool>,
    pub is_approximate: bool,
    /// Why the first inconclusive trial did not finish.
    first_inconclusive: Option<String>,
}

impl BitCounts {
    /// Adds `bits`, of which those set in `unknown` are open.
    pub fn count(&mut self, unknown: u32, bits: u32) {
        self.open += u64::from(unknown.count_ones());
        self.fixed += u64::from(bits - unknown.count_ones());
    }
}

impl Tally {
    pub fn new(body: &Body<'_>) -> Self {
        Self { entered: vec![false; body.blocks.len()], ..Self::default() }
    }

    pub fn pass(&mut self, compared: BitCounts, entered: &[bool]) {
        self.trials += 1;
        self.compared.fixed += compared.fixed;
        self.compared.open += compared.open;
        self.entered.iter_mut().zip(entered).for_each(|(ever, now)| *ever |= now);
    }

    pub fn inconclusive(&mut self, reason: String) {
        tracing::debug!(reason, "inconclusive");
        self.first_inconclusive.get_or_insert(reason);
    }

    pub fn lacks_evidence(&self) -> bool {
        self.trials == 0 || self.is_all_open()
    }

    pub fn has_entered_all(&self) -> bool {
        !self.entered.contains(&false)
    }

    /// Whether `entered` has a block that no trial has reached yet.
    pub fn is_new(&self, entered: &[bool]) -> bool {
        entered.iter().zip(&self.entered).any(|(&now, &ever)| now && !ever)
    }

    fn is_all_open(&self) -> bool {
        self.compared.fixed == 0 && self.compared.open > 0
    }

    /// The verdict when no trial has found a difference. `expectations` is the number of `expect:` lines that hold.
    pub fn verdict(&self, body: &Body<'_>, expectations: u32) -> Verdict {
        let entered = body.blocks.iter().zip(&self.entered).filter(|(_, entered)| **entered);
        let (reached, instructions) =
            (entered.map(|(block, _)| block.instrs.len()).sum(), body.instrs().count());
        tracing::info!(self.trials, reached, instructions, self.compared.fixed, self.compared.open, "tried");
        match &self.first_inconclusive {
            Some(reason) if self.trials == 0 => {
                Verdict::NotChecked(format!("no trial reached the end: {reason}"))
            }
            _ if self.is_all_open() => {
                Verdict::NotChecked("LLVM leaves every result open on the inputs tried".into())
            }
            _ => Verdict::Passed(Evidence {
                trials: self.trials,
                expectations,
                reached,
                instructions,
                is_approximate: self.is_approximate,
            }),
        }
    }
}
