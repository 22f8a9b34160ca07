//! A cover under change: reference counts, its cost, and a log to undo a move that did not pay.
//!
//! The choices of all slots, needed or not, stay free of cycles, so any slot can be taken into the cover.

use super::settle::{Policy, Settler};
use super::{CandidateId, Cover, Slot};

/// Slots that one swap may add to the cover or drop from it. This keeps a pass linear on long chains.
const SWAP_REACH: u32 = 96;
/// Slots that the test for a cycle visits before it gives up and assumes one.
const CYCLE_REACH: u32 = 64;

pub struct Search<'p> {
    pub settler: Settler<'p>,
    pub choices: Vec<CandidateId>,
    pub references: Vec<u32>,
    pub phi_options: Vec<u8>,
    pub cost: u64,
    log: Vec<Change>,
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

impl<'p> Search<'p> {
    pub fn new(settler: Settler<'p>, choices: Vec<CandidateId>, phi_options: Vec<u8>) -> Self {
        let roots: Vec<_> = settler.problem.all_roots(&phi_options).collect();
        let references = vec![0; choices.len()];
        let mut search =
            Self { settler, choices, references, phi_options, cost: 0, log: Vec::new(), stack: Vec::new() };
        search.acquire(&roots, u32::MAX);
        search.commit();
        search
    }

    /// `None` if no cover exists with these options.
    pub fn seeded(mut settler: Settler<'p>, policy: Policy<'_>, phi_options: Vec<u8>) -> Option<Self> {
        let choices = settler.settle_all(policy);
        let is_covered =
            settler.problem.all_roots(&phi_options).all(|root| choices[root] != CandidateId::NONE);
        is_covered.then(|| Self::new(settler, choices, phi_options))
    }

    pub fn finish(self) -> Cover {
        Cover {
            choices: self.choices,
            references: self.references,
            phi_options: self.phi_options,
            cost: self.cost,
        }
    }

    pub fn is_live(&self, slot: Slot) -> bool {
        self.references[slot] > 0
    }

    pub fn mark(&self) -> Mark {
        Mark { changes: self.log.len(), cost: self.cost }
    }

    /// Forgets every mark.
    pub fn commit(&mut self) {
        self.log.clear();
    }

    pub fn undo(&mut self, mark: Mark) {
        for change in self.log.drain(mark.changes..).rev() {
            match change {
                Change::Referenced(slot) => self.references[slot] -= 1,
                Change::Released(slot) => self.references[slot] += 1,
                Change::ChoiceWas(slot, choice) => self.choices[slot] = choice,
            }
        }
        self.cost = mark.cost;
    }

    /// Undoes what was done since `mark` unless it `succeeded` and lowered the cost. Says whether it stays.
    pub fn keep_if_cheaper(&mut self, mark: Mark, succeeded: bool) -> bool {
        let is_cheaper = succeeded && self.cost < mark.cost;
        if !is_cheaper {
            self.undo(mark);
        }
        is_cheaper
    }

    /// Adds a reference to each of `slots`. Like all that follow, it must be undone if it returns false.
    pub fn acquire(&mut self, slots: &[Slot], reach: u32) -> bool {
        self.adjust::<true>(slots, reach)
    }

    pub fn release(&mut self, slots: &[Slot], reach: u32) -> bool {
        self.adjust::<false>(slots, reach)
    }

    fn adjust<const ADD: bool>(&mut self, slots: &[Slot], mut reach: u32) -> bool {
        let problem = self.settler.problem;
        self.stack.clear();
        let mut next = slots;
        loop {
            for &slot in next {
                let count = &mut self.references[slot];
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

    /// Makes `id` the choice of its slot, whatever that costs.
    pub fn swap(&mut self, id: CandidateId) -> bool {
        self.swap_within(id, SWAP_REACH)
    }

    pub fn swap_within(&mut self, id: CandidateId, reach: u32) -> bool {
        let problem = self.settler.problem;
        let slot = problem.candidates[id].slot;
        let old = self.choices[slot];
        if self.settler.disabled[id] || self.would_cycle(slot, id) {
            return false;
        }
        self.log.push(Change::ChoiceWas(slot, old));
        self.choices[slot] = id;
        if !self.is_live(slot) {
            return true;
        }
        self.cost =
            self.cost + u64::from(problem.candidates[id].cost) - u64::from(problem.candidates[old].cost);
        // Acquiring first keeps what the two share in the cover, so neither walks through it.
        self.acquire(problem.operands(id), reach) && self.release(problem.operands(old), reach)
    }

    fn would_cycle(&mut self, slot: Slot, id: CandidateId) -> bool {
        let (problem, component_of) = (self.settler.problem, &self.settler.components.component_of);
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
