//! Chooses a candidate for each slot, bottom-up. Inside a component this is Knuth's generalization of
//! Dijkstra's algorithm: a candidate counts only once its operands are settled, so no cycle can form.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::components::Components;
use super::{CandidateId, Problem, Slot, Standing};

#[derive(Clone, Copy, Debug)]
pub enum Policy<'r> {
    /// By [`Standing`], then by size, then by area flow.
    Greedy,
    /// By cost, where an operand's is shared out among its expected uses.
    AreaFlow,
    /// The same, with these uses by slot, and with each copy counted this many times.
    Guessed { uses: &'r [u16], copy_weight: u8 },
    /// By cost, where each user pays for an operand in full.
    Tree,
    /// By what it would add to a cover with these reference counts. Slots in that cover are left alone.
    Marginal(&'r [u32]),
}

/// Costs are scaled by this, so that sharing them out stays in integers.
const SCALE: u64 = 64;
const UNSETTLED: u64 = u64::MAX;
/// Estimates stop growing here, since summing over a graph as if it were a tree is exponential.
const MAX_ESTIMATE: u64 = 1 << 44;

pub struct Settler<'p> {
    pub problem: &'p Problem,
    pub components: &'p Components,
    /// By candidate: those of the phi options that are not taken.
    pub disabled: Vec<bool>,
    /// By slot: the estimate of its whole cost, and each user's share of it.
    estimates: Vec<(u64, u64)>,
    /// By slot: the best key so far.
    best: Vec<u64>,
    queue: BinaryHeap<Reverse<(u64, CandidateId)>>,
}

impl<'p> Settler<'p> {
    pub fn new(problem: &'p Problem, components: &'p Components, phi_options: &[u8]) -> Self {
        let mut disabled = vec![false; problem.candidates.len()];
        for (options, &taken) in problem.phis.iter().zip(phi_options) {
            (0..).zip(options).for_each(|(index, option)| disabled[option.candidate] = index != taken);
        }
        let (estimates, best) =
            (vec![(UNSETTLED, UNSETTLED); problem.slot_count()], vec![UNSETTLED; problem.slot_count()]);
        Self { problem, components, disabled, estimates, best, queue: BinaryHeap::new() }
    }

    pub fn settle_all(&mut self, policy: Policy<'_>) -> Vec<CandidateId> {
        let mut choices = vec![CandidateId::NONE; self.problem.slot_count()];
        for component in 0..self.components.count() {
            self.settle(component, policy, |slot, choice| choices[slot] = choice);
        }
        choices
    }

    /// Calls `chosen` for each slot of `component` that can be computed, operands first.
    pub fn settle(&mut self, component: u32, policy: Policy<'_>, mut chosen: impl FnMut(Slot, CandidateId)) {
        let (components, members) = (self.components, self.components.members(component));
        let is_kept =
            |slot: Slot| matches!(policy, Policy::Marginal(references) if references[slot.index()] > 0);
        for &slot in members {
            self.estimates[slot] = if is_kept(slot) { (0, 0) } else { (UNSETTLED, UNSETTLED) };
        }
        for &slot in members.iter().filter(|&&slot| !is_kept(slot)) {
            let keys = components.candidates(slot).iter().filter_map(|&id| Some((self.key(id, policy)?, id)));
            let best = keys.min();
            self.best[slot] = best.map_or(UNSETTLED, |(key, _)| key);
            self.queue.extend(best.map(Reverse));
        }
        while let Some(Reverse((key, id))) = self.queue.pop() {
            let slot = self.problem.candidates[id].slot;
            if self.estimates[slot].0 != UNSETTLED {
                continue;
            }
            let whole = key & (2 * MAX_ESTIMATE - 1);
            let sharers = match policy {
                Policy::Marginal(_) | Policy::Tree => 1,
                Policy::Guessed { uses, .. } => uses[slot.index()],
                Policy::Greedy | Policy::AreaFlow => self.problem.expected_uses[slot],
            };
            self.estimates[slot] = (whole, if sharers > 1 { whole / u64::from(sharers) } else { whole });
            chosen(slot, id);
            for &user in if members.len() > 1 { components.users(slot) } else { &[] } {
                let target = self.problem.candidates[user].slot;
                if components.component_of[target] == component
                    && self.estimates[target].0 == UNSETTLED
                    && let Some(key) = self.key(user, policy).filter(|&key| key < self.best[target])
                {
                    self.best[target] = key;
                    self.queue.push(Reverse((key, user)));
                }
            }
        }
    }

    /// Lower is better; the estimate is in the low bits. `None` while the candidate cannot be chosen.
    #[inline]
    fn key(&self, id: CandidateId, policy: Policy<'_>) -> Option<u64> {
        let candidate = &self.problem.candidates[id];
        let mut estimate = u64::from(candidate.cost) * SCALE;
        if let (Policy::Guessed { copy_weight, .. }, Standing::Copy) = (policy, candidate.standing) {
            estimate *= u64::from(copy_weight);
        }
        for &operand in self.problem.operands(id) {
            let (whole, share) = self.estimates[operand];
            if whole == UNSETTLED {
                return None;
            }
            // A copy is the same value, and its cost is shared out once, among the copy's users.
            estimate +=
                if matches!(candidate.standing, Standing::Copy | Standing::Given) { whole } else { share };
        }
        let rank = match policy {
            Policy::Greedy => (candidate.standing as u64) << 8 | u64::from(u8::MAX - candidate.size),
            _ => 0,
        };
        (!self.disabled[id]).then_some(rank << 48 | estimate.min(MAX_ESTIMATE))
    }
}
