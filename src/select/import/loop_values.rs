//! Keeps import from trusting a uniform value after its loop.
//!
//! Lanes may leave a loop at different times, each with its own last value. Only the uniformity analysis knows
//! whether they do, and that runs after import, whose rules and `direct` instructions read the fact too. So the
//! fact is hidden from the end of the loop until the analysis.

use crate::select::ssa::{BlockId, Cfg, Function, ValueId};

#[derive(Default)]
pub struct LoopValues {
    /// The uniform values of the loops that import is still in, each with its block.
    inside: Vec<(ValueId, BlockId)>,
    hidden: Vec<ValueId>,
    /// The block that was entered last, and the number of values before it.
    last: Option<(BlockId, usize)>,
}

impl LoopValues {
    /// Call this before importing `block`.
    pub fn enter(&mut self, block: BlockId, cfg: &Cfg, function: &mut Function<'_>) {
        let Some((last, first_value)) = self.last.replace((block, function.values.len())) else { return };
        if cfg.loops_around(last).next().is_some() {
            let values = (first_value..function.values.len()).map(ValueId::from);
            let uniform =
                values.filter(|&value| function[value].facts.uniform && function[value].block == Some(last));
            self.inside.extend(uniform.map(|value| (value, last)));
        }
        if cfg.loops_left(last, block).next().is_some() {
            // Inner loops come later in the order, so the values of those that end here are last.
            while let Some((value, _)) =
                self.inside.pop_if(|(_, home)| cfg.loops_left(*home, block).next().is_some())
            {
                function[value].facts.uniform = false;
                self.hidden.push(value);
            }
        }
    }

    pub fn restore(self, function: &mut Function<'_>) {
        self.hidden.into_iter().for_each(|value| function[value].facts.uniform = true);
    }
}
