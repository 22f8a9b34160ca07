//! Chooses a candidate for each slot bottom-up, by an estimate of its cost together with its operands'.
//!
//! Within a component this is Knuth's generalization of Dijkstra's algorithm: a candidate is considered only
//! once all its operands have their choices, so no cycle can form.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::components::Components;
use super::{CandidateId, CandidateKind, Problem, Slot};

/// How the candidates of a slot are compared.
#[derive(Clone, Copy, Debug)]
pub enum Policy<'r> {
    /// By [`CandidateKind`], then by size, then by area flow.
    Greedy,
    /// By cost, where an operand's is shared out among its expected uses.
    AreaFlow,
    /// Like `AreaFlow`, but with these use counts by slot, and a copy's cost multiplied by `copy_weight`.
    Weighted { uses: &'r [u16], copy_weight: u8 },
    /// By cost, where each user pays for an operand in full.
    Tree,
    /// By the cost that it would add to a cover with these use counts. Live slots are free, and keep their
    /// choices.
    Marginal(&'r [u32]),
}

/// Costs are multiplied by this, so that dividing them among uses needs no fractions.
const SCALE: u64 = 64;
const UNKNOWN: u64 = u64::MAX;
/// Estimates are capped, since the tree cost of a DAG can be exponential in its depth.
const MAX_ESTIMATE: u64 = 1 << 44;

/// The estimated cost of each slot, and the work lists that compute it.
pub struct CostEstimates<'p> {
    pub problem: &'p Problem,
    pub components: &'p Components,
    /// By candidate: whether it belongs to a phi option that is not taken.
    pub disabled: Vec<bool>,
    /// The estimate for the slot and all below it, and the share of that which each user pays.
    by_slot: Vec<(u64, u64)>,
    /// By slot: the lowest [`Self::key`] in the queue.
    best: Vec<u64>,
    queue: BinaryHeap<Reverse<(u64, CandidateId)>>,
}

impl<'p> CostEstimates<'p> {
    pub fn new(problem: &'p Problem, components: &'p Components, phi_options: &[u8]) -> Self {
        let mut disabled = vec![false; problem.candidates.len()];
        for (options, &taken) in problem.phis.iter().zip(phi_options) {
            (0..).zip(options).for_each(|(index, option)| disabled[option.candidate] = index != taken);
        }
        let (by_slot, best) =
            (vec![(UNKNOWN, UNKNOWN); problem.slot_count()], vec![UNKNOWN; problem.slot_count()]);
        Self { problem, components, disabled, by_slot, best, queue: BinaryHeap::new() }
    }

    /// Returns a choice for each slot; [`CandidateId::NONE`] if it is unreachable or cannot be computed.
    pub fn choose_all(&mut self, policy: Policy<'_>) -> Vec<CandidateId> {
        let mut choices = vec![CandidateId::NONE; self.problem.slot_count()];
        for component in 0..self.components.count() {
            self.choose_in(component, policy, |slot, choice| choices[slot] = choice);
        }
        choices
    }

    /// Calls `chosen` for each slot of `component` that can be computed, operands first. The components below
    /// it must have their estimates already.
    pub fn choose_in(
        &mut self,
        component: u32,
        policy: Policy<'_>,
        mut chosen: impl FnMut(Slot, CandidateId),
    ) {
        let (components, members) = (self.components, self.components.members(component));
        let is_kept =
            |slot: Slot| matches!(policy, Policy::Marginal(use_counts) if use_counts[slot.index()] > 0);
        for &slot in members {
            self.by_slot[slot] = if is_kept(slot) { (0, 0) } else { (UNKNOWN, UNKNOWN) };
        }
        for &slot in members.iter().filter(|&&slot| !is_kept(slot)) {
            let keys = components.candidates(slot).iter().filter_map(|&id| Some((self.key(id, policy)?, id)));
            let best = keys.min();
            self.best[slot] = best.map_or(UNKNOWN, |(key, _)| key);
            self.queue.extend(best.map(Reverse));
        }
        while let Some(Reverse((key, id))) = self.queue.pop() {
            let slot = self.problem.candidates[id].slot;
            if self.by_slot[slot].0 != UNKNOWN {
                continue;
            }
            let whole = key & (2 * MAX_ESTIMATE - 1);
            let sharers = match policy {
                Policy::Marginal(_) | Policy::Tree => 1,
                Policy::Weighted { uses, .. } => uses[slot.index()],
                Policy::Greedy | Policy::AreaFlow => self.problem.expected_uses[slot],
            };
            self.by_slot[slot] = (whole, if sharers > 1 { whole / u64::from(sharers) } else { whole });
            chosen(slot, id);
            for &user in if members.len() > 1 { components.users(slot) } else { &[] } {
                let target = self.problem.candidates[user].slot;
                if components.component_of[target] == component
                    && self.by_slot[target].0 == UNKNOWN
                    && let Some(key) = self.key(user, policy).filter(|&key| key < self.best[target])
                {
                    self.best[target] = key;
                    self.queue.push(Reverse((key, user)));
                }
            }
        }
    }

    /// Returns what candidates are ordered by: the policy's rank in the high bits, the estimate in the low.
    /// Lower is better. Returns `None` if the candidate is disabled or an operand has no estimate yet.
    #[inline]
    fn key(&self, id: CandidateId, policy: Policy<'_>) -> Option<u64> {
        let candidate = &self.problem.candidates[id];
        let mut estimate = u64::from(candidate.cost) * SCALE;
        if let (Policy::Weighted { copy_weight, .. }, CandidateKind::Copy) = (policy, candidate.kind) {
            estimate *= u64::from(copy_weight);
        }
        for &operand in self.problem.operands(id) {
            let (whole, share) = self.by_slot[operand];
            if whole == UNKNOWN {
                return None;
            }
            // A copy has the use count of the value that it copies, so sharing here too would divide twice.
            estimate += if matches!(candidate.kind, CandidateKind::Copy | CandidateKind::Given) {
                whole
            } else {
                share
            };
        }
        let rank = match policy {
            Policy::Greedy => (candidate.kind as u64) << 8 | u64::from(u8::MAX - candidate.size),
            _ => 0,
        };
        (!self.disabled[id]).then_some(rank << 48 | estimate.min(MAX_ESTIMATE))
    }
}
