//! The cover that local search edits in place, with its use counts, its cost and an undo log.
//!
//! The choices of all slots, dead ones included, stay acyclic, so a dead slot can become live at any time. A
//! method that returns false may have stopped halfway: its caller must then undo to a [`Mark`].

use super::components::Components;
use super::estimate::{CostEstimates, Policy};
use super::{CandidateId, Cover, Problem, Slot};

/// The most slots that one swap may make live, or dead. This keeps a pass linear on long chains.
const SWAP_REACH: u32 = 96;
/// The most slots that the test for a cycle visits before it gives up and assumes one.
const CYCLE_REACH: u32 = 64;

/// A [`Cover`] whose edits can be undone.
pub struct WorkingCover<'p> {
    pub problem: &'p Problem,
    pub components: &'p Components,
    pub estimates: CostEstimates<'p>,
    pub choices: Vec<CandidateId>,
    pub use_counts: Vec<u32>,
    pub phi_options: Vec<u8>,
    pub cost: u64,
    log: Vec<Change>,
    /// Scratch space, kept to save allocations.
    stack: Vec<Slot>,
}

#[derive(Clone, Copy)]
enum Change {
    Referenced(Slot),
    Released(Slot),
    ChoiceWas(Slot, CandidateId),
}

/// A state to go back to.
#[derive(Clone, Copy)]
pub struct Mark {
    changes: usize,
    pub cost: u64,
}

impl<'p> WorkingCover<'p> {
    pub fn new(estimates: CostEstimates<'p>, choices: Vec<CandidateId>, phi_options: Vec<u8>) -> Self {
        let (problem, components) = (estimates.problem, estimates.components);
        let roots: Vec<_> = problem.all_roots(&phi_options).collect();
        let use_counts = vec![0; choices.len()];
        let mut search = Self {
            problem,
            components,
            estimates,
            choices,
            use_counts,
            phi_options,
            cost: 0,
            log: Vec::new(),
            stack: Vec::new(),
        };
        search.acquire(&roots, u32::MAX);
        search.commit();
        search
    }

    /// Chooses bottom-up by `policy`. Returns `None` if no cover exists with these phi options.
    pub fn seeded(
        mut estimates: CostEstimates<'p>,
        policy: Policy<'_>,
        phi_options: Vec<u8>,
    ) -> Option<Self> {
        let choices = estimates.choose_all(policy);
        let is_covered =
            estimates.problem.all_roots(&phi_options).all(|root| choices[root] != CandidateId::NONE);
        is_covered.then(|| Self::new(estimates, choices, phi_options))
    }

    /// Chooses bottom-up by `policy`, with each phi in its first location.
    pub fn with_phis_first(
        problem: &'p Problem,
        components: &'p Components,
        policy: Policy<'_>,
    ) -> Option<Self> {
        let phi_options = vec![0; problem.phis.len()];
        Self::seeded(CostEstimates::new(problem, components, &phi_options), policy, phi_options)
    }

    pub fn finish(self) -> Cover {
        Cover {
            choices: self.choices,
            use_counts: self.use_counts,
            phi_options: self.phi_options,
            cost: self.cost,
        }
    }

    pub fn is_live(&self, slot: Slot) -> bool {
        self.use_counts[slot] > 0
    }

    pub fn mark(&self) -> Mark {
        Mark { changes: self.log.len(), cost: self.cost }
    }

    /// Makes the edits so far final. Earlier marks become invalid.
    pub fn commit(&mut self) {
        self.log.clear();
    }

    /// Restores the choices, use counts and cost of `mark`. Phi options are not logged.
    pub fn undo(&mut self, mark: Mark) {
        for change in self.log.drain(mark.changes..).rev() {
            match change {
                Change::Referenced(slot) => self.use_counts[slot] -= 1,
                Change::Released(slot) => self.use_counts[slot] += 1,
                Change::ChoiceWas(slot, choice) => self.choices[slot] = choice,
            }
        }
        self.cost = mark.cost;
    }

    /// Keeps the edits since `mark` if they `succeeded` and lowered the cost, and otherwise undoes them.
    /// Returns whether they were kept.
    pub fn keep_if_cheaper(&mut self, mark: Mark, succeeded: bool) -> bool {
        let is_cheaper = succeeded && self.cost < mark.cost;
        if !is_cheaper {
            self.undo(mark);
        }
        is_cheaper
    }

    /// Adds a use to each of `slots`. One that becomes live is paid for, and acquires its operands in turn.
    /// Returns false if one has no choice, or more than `reach` become live.
    pub fn acquire(&mut self, slots: &[Slot], reach: u32) -> bool {
        self.adjust::<true>(slots, reach)
    }

    /// Removes a use from each of `slots`. One that dies is refunded, and releases its operands in turn.
    /// Returns false if more than `reach` die.
    pub fn release(&mut self, slots: &[Slot], reach: u32) -> bool {
        self.adjust::<false>(slots, reach)
    }

    fn adjust<const ADD: bool>(&mut self, slots: &[Slot], mut reach: u32) -> bool {
        let problem = self.problem;
        self.stack.clear();
        let mut next = slots;
        loop {
            for &slot in next {
                let count = &mut self.use_counts[slot];
                *count = if ADD { *count + 1 } else { *count - 1 };
                self.log.push(if ADD { Change::Referenced(slot) } else { Change::Released(slot) });
                if *count == u32::from(ADD) {
                    self.stack.push(slot);
                }
            }
            let Some(slot) = self.stack.pop() else { return true };
            let choice = self.choices[slot];
            if choice == CandidateId::NONE || reach == 0 {
                return false;
            }
            let cost = u64::from(problem.candidates[choice].cost);
            self.cost = if ADD { self.cost + cost } else { self.cost - cost };
            (next, reach) = (problem.operands(choice), reach - 1);
        }
    }

    /// Makes `id` the choice of its slot, even if that costs more. Returns false if `id` is disabled, would
    /// close a cycle, or changes too many slots.
    pub fn swap(&mut self, id: CandidateId) -> bool {
        self.swap_within(id, SWAP_REACH)
    }

    pub fn swap_within(&mut self, id: CandidateId, reach: u32) -> bool {
        let problem = self.problem;
        let slot = problem.candidates[id].slot;
        let old = self.choices[slot];
        if self.estimates.disabled[id] || self.would_cycle(slot, id) {
            return false;
        }
        self.log.push(Change::ChoiceWas(slot, old));
        self.choices[slot] = id;
        if !self.is_live(slot) {
            return true;
        }
        self.cost =
            self.cost + u64::from(problem.candidates[id].cost) - u64::from(problem.candidates[old].cost);
        // Acquire first, so that an operand of both candidates does not die and come back.
        self.acquire(problem.operands(id), reach) && self.release(problem.operands(old), reach)
    }

    /// Returns whether `slot` might depend on itself if `id` were its choice.
    fn would_cycle(&mut self, slot: Slot, id: CandidateId) -> bool {
        let (problem, component_of) = (self.problem, &self.components.component_of);
        let inside = |id: CandidateId| {
            problem.operands(id).iter().filter(|&&operand| component_of[operand] == component_of[slot])
        };
        self.stack.clear();
        self.stack.extend(inside(id));
        for _ in 0..CYCLE_REACH {
            match self.stack.pop() {
                None => return false,
                Some(next) if next == slot || self.choices[next] == CandidateId::NONE => return true,
                Some(next) => self.stack.extend(inside(self.choices[next])),
            }
        }
        true
    }
}
