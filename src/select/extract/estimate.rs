//! Chooses a candidate for each slot bottom-up, by an estimate of its cost together with its operands'.
//!
//! Within a component this is Knuth's generalization of Dijkstra's algorithm: a candidate is considered only
//! once all its operands have their choices, so no cycle can form.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hint::select_unpredictable;

use super::components::Components;
use super::problem::LEADING_OPERANDS;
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
/// Any sum that has this in it is at least as large, and none overflows.
const UNKNOWN: u64 = 1 << 55;
/// The key of a candidate that cannot be chosen yet.
const NO_KEY: u64 = u64::MAX;
/// Estimates are capped, since the tree cost of a DAG can be exponential in its depth.
const MAX_ESTIMATE: u64 = 1 << 44;

/// The estimated cost of each slot, and the work lists that compute it.
pub struct CostEstimates<'p> {
    pub problem: &'p Problem,
    pub components: &'p Components,
    /// By candidate: whether it belongs to a phi option that is not taken.
    pub disabled: Vec<bool>,
    /// By [`row`]: the share of a slot's estimate that each user pays, and the whole, with all below it.
    by_slot: Vec<[u64; 2]>,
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
        let (mut by_slot, best) =
            (vec![[UNKNOWN; 2]; problem.slot_count() + 1], vec![NO_KEY; problem.slot_count()]);
        by_slot[row(Slot::NONE)] = [0; 2];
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
            self.by_slot[row(slot)] = [if is_kept(slot) { 0 } else { UNKNOWN }; 2];
        }
        // Most components are a single slot, which needs no queue.
        let mut only = None;
        for &slot in members.iter().filter(|&&slot| !is_kept(slot)) {
            let mut best = (NO_KEY, CandidateId::NONE);
            for &id in components.candidates(slot) {
                let key = self.key(id, policy);
                best = select_unpredictable(key < best.0, (key, id), best);
            }
            self.best[slot] = best.0;
            match members.len() {
                _ if best.0 == NO_KEY => {}
                1 => only = Some(best),
                _ => self.queue.push(Reverse(best)),
            }
        }
        while let Some((key, id)) = only.take().or_else(|| self.queue.pop().map(|Reverse(next)| next)) {
            let slot = self.problem.candidates[id].slot;
            if self.is_estimated(slot) {
                continue;
            }
            let whole = key & (2 * MAX_ESTIMATE - 1);
            let sharers = match policy {
                Policy::Marginal(_) | Policy::Tree => 1,
                Policy::Weighted { uses, .. } => uses[slot.index()],
                Policy::Greedy | Policy::AreaFlow => self.problem.expected_uses[slot],
            };
            self.by_slot[row(slot)] = [whole / u64::from(sharers.max(1)), whole];
            chosen(slot, id);
            for &user in components.inner_users(slot) {
                let target = self.problem.candidates[user].slot;
                let key = if self.is_estimated(target) { NO_KEY } else { self.key(user, policy) };
                if key < self.best[target] {
                    self.best[target] = key;
                    self.queue.push(Reverse((key, user)));
                }
            }
        }
    }

    fn is_estimated(&self, slot: Slot) -> bool {
        self.by_slot[row(slot)][1] != UNKNOWN
    }

    /// Returns what candidates are ordered by: the policy's rank in the high bits, the estimate in the low.
    /// Lower is better. Returns [`NO_KEY`] if the candidate is disabled or an operand has no estimate yet.
    #[inline(always)]
    fn key(&self, id: CandidateId, policy: Policy<'_>) -> u64 {
        let candidate = &self.problem.candidates[id];
        let copy_weight = if let Policy::Weighted { copy_weight, .. } = policy { copy_weight } else { 1 };
        let weight = select_unpredictable(candidate.kind == CandidateKind::Copy, copy_weight, 1);
        // A copy has the use count of the value that it copies, so sharing here too would divide twice.
        let pays_whole = matches!(candidate.kind, CandidateKind::Copy | CandidateKind::Given);
        let price = |&operand: &Slot| self.by_slot[row(operand)][usize::from(pays_whole)];
        let mut estimate = u64::from(candidate.cost) * SCALE * u64::from(weight);
        estimate += candidate.leading.iter().map(price).sum::<u64>();
        if !candidate.has_only_leading_operands() {
            estimate += self.problem.operands(id)[LEADING_OPERANDS..].iter().map(price).sum::<u64>();
        }
        let rank = match policy {
            Policy::Greedy => (candidate.kind as u64) << 8 | u64::from(u8::MAX - candidate.size),
            _ => 0,
        };
        select_unpredictable(
            self.disabled[id] | (estimate >= UNKNOWN),
            NO_KEY,
            rank << 48 | estimate.min(MAX_ESTIMATE),
        )
    }
}

/// [`Slot::NONE`] has the first row, and costs nothing.
fn row(slot: Slot) -> usize {
    slot.0.wrapping_add(1) as usize
}
