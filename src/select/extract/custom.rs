//! The public interface for a user's own extractor: the problem in plain numbers, with each phi's location
//! already fixed.

use std::panic::RefUnwindSafe;

use super::{CandidateId, Cover, Slot, Solver};
use crate::error::{Error, Result};

/// Chooses a cover, in place of the built-in search. See [`crate::Selector::with_extractor`].
///
/// ```
/// use eggsel::{CoverProblem, Extractor, Selector};
///
/// /// Gives each slot the first candidate whose operands are ready, whatever it costs.
/// struct FirstReady;
///
/// impl Extractor for FirstReady {
///     fn extract(&self, problem: &CoverProblem) -> Vec<Option<usize>> {
///         let mut choices = vec![None; problem.slots().len()];
///         while problem.roots().iter().any(|&root| choices[root].is_none()) {
///             for (slot, candidates) in problem.slots().iter().enumerate() {
///                 let is_ready = |operand: &usize| choices[*operand].is_some();
///                 let ready = candidates.iter().position(|each| each.operands().iter().all(is_ready));
///                 choices[slot] = choices[slot].or(ready);
///             }
///         }
///         choices
///     }
/// }
///
/// let generic = include_str!("../../../examples/saxpy.mir");
/// let careless = Selector::new().with_extractor(FirstReady).select("saxpy.mir", generic)?;
/// assert!(careless.cost() > Selector::new().select("saxpy.mir", generic)?.cost());
/// # Ok::<(), eggsel::Error>(())
/// ```
pub trait Extractor: Send + Sync + RefUnwindSafe {
    /// For each slot, the position of the candidate chosen for it; `None` for one that is not needed.
    ///
    /// Every root needs a choice, as does every operand of a choice, and no slot may depend on itself.
    /// eggsel checks that, and any such cover is correct code.
    fn extract(&self, problem: &CoverProblem) -> Vec<Option<usize>>;
}

/// What one function asks of an [`Extractor`].
///
/// A *slot* is a value in one location, such as a register bank. A cover pays once for each slot that it
/// needs, however many users that has. Every slot here can be computed.
#[derive(Debug)]
pub struct CoverProblem {
    slots: Vec<Vec<Candidate>>,
    roots: Vec<usize>,
}

/// One way to fill a slot of a [`CoverProblem`]: an instruction, a copy, or a value that is already there.
#[derive(Debug)]
pub struct Candidate {
    cost: u32,
    operands: Vec<usize>,
    pub(crate) id: CandidateId,
}

impl CoverProblem {
    /// The candidates of each slot.
    pub fn slots(&self) -> &[Vec<Candidate>] {
        &self.slots
    }

    /// The slots that the function must fill.
    pub fn roots(&self) -> &[usize] {
        &self.roots
    }

    /// Returns the first slot that keeps `picks` from being a cover, and why.
    fn fault(&self, picks: &[Option<usize>]) -> Option<(usize, &'static str)> {
        // A slot is visited on the way down, and again once its operands are done.
        let mut pending: Vec<_> = self.roots.iter().map(|&root| (root, false)).collect();
        let mut is_done = vec![None; self.slots.len()];
        while let Some((slot, operands_are_done)) = pending.pop() {
            match (operands_are_done, is_done[slot]) {
                (true, _) | (_, Some(true)) => is_done[slot] = Some(true),
                (_, Some(false)) => return Some((slot, "depends on itself")),
                (_, None) => {
                    let Some(chosen) = self.picked(picks, slot) else {
                        return Some((slot, "is needed, and has none of its candidates"));
                    };
                    is_done[slot] = Some(false);
                    pending.push((slot, true));
                    pending.extend(chosen.operands.iter().map(|&operand| (operand, false)));
                }
            }
        }
        None
    }

    fn picked(&self, picks: &[Option<usize>], slot: usize) -> Option<&Candidate> {
        self.slots[slot].get((*picks.get(slot)?)?)
    }
}

impl Candidate {
    /// Its own cost, weighted by the loops around it.
    pub fn cost(&self) -> u32 {
        self.cost
    }

    /// The slots that it reads.
    pub fn operands(&self) -> &[usize] {
        &self.operands
    }
}

impl Solver<'_> {
    /// Returns the problem that is left when the phis stay where `cover` has them. Slots that are unreachable
    /// or cannot be computed are dropped, and the rest renumbered.
    pub fn with_fixed_phis(&self, cover: &Cover) -> CoverProblem {
        let problem = self.problem;
        let mut estimates = super::CostEstimates::new(problem, &self.components, &cover.phi_options);
        let feasible = estimates.choose_all(super::Policy::AreaFlow);
        let (mut numbers, mut order) = (vec![None; problem.slot_count()], Vec::new());
        let mut number = |slot: Slot, order: &mut Vec<Slot>| {
            *numbers[slot].get_or_insert_with(|| {
                order.push(slot);
                order.len() - 1
            })
        };
        let mut roots: Vec<_> =
            problem.all_roots(&cover.phi_options).map(|root| number(root, &mut order)).collect();
        roots.sort_unstable();
        roots.dedup();
        let mut slots = Vec::new();
        while let Some(&slot) = order.get(slots.len()) {
            let usable = self.components.candidates(slot).iter().filter(|&&id| {
                !estimates.disabled[id]
                    && problem.operands(id).iter().all(|&operand| feasible[operand] != CandidateId::NONE)
            });
            let candidate = |&id: &CandidateId| {
                let operands = problem.operands(id).iter().map(|&operand| number(operand, &mut order));
                Candidate { cost: problem.candidates[id].cost, operands: operands.collect(), id }
            };
            slots.push(usable.map(candidate).collect());
        }
        CoverProblem { slots, roots }
    }

    /// Returns the cover that `extractor` chooses with the phis where `cover` has them, or an error if its
    /// choices are no cover.
    pub fn run_extractor(&self, extractor: &dyn Extractor, cover: Cover) -> Result<Cover> {
        let plain = self.with_fixed_phis(&cover);
        let picks = extractor.extract(&plain);
        if let Some((slot, fault)) = plain.fault(&picks) {
            return Err(Error::invalid(format!("the extractor gave no cover: slot {slot} {fault}")));
        }
        let mut choices = vec![CandidateId::NONE; self.problem.slot_count()];
        for chosen in (0..plain.slots.len()).filter_map(|slot| plain.picked(&picks, slot)) {
            choices[self.problem.candidates[chosen.id].slot] = chosen.id;
        }
        Ok(self.complete(choices, cover.phi_options))
    }
}
