//! Improves a cover with parts of *rival* covers, each seeded under another assumption.
//!
//! Two covers agree on most slots. Their differences fall into *patches*: groups that are connected through
//! slots which only one of the covers needs. Each patch is tried by itself, so a rival that is worse as a
//! whole can still help, and any number of slots can change in one move.

use super::estimate::{CostEstimates, Policy};
use super::working::WorkingCover;
use super::{CandidateId, CandidateKind, Cover, Problem, Slot};
use crate::index::{DisjointSets, Groups};

/// The most slots, beyond its own, that a patch may make live or dead.
const PATCH_REACH: u32 = 96;
/// Under [`Assumption::UnusedShared`], a copy's cost is multiplied by this.
const COPY_PENALTY: u8 = 4;
/// Problems with more candidates are few, but take most of the time. They go without the steps that gain least.
const MAX_SMALL_CANDIDATES: usize = 4_000;

fn is_large(problem: &Problem) -> bool {
    problem.candidates.len() > MAX_SMALL_CANDIDATES
}

/// What a rival assumes about use counts and phis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assumption {
    /// Every value has one use, so none is computed in the hope that other users will share its cost.
    NothingShared,
    /// Each phi is in its last location, and each value is used by every live slot that could read it.
    PhisMoved,
    /// Only dead slots are shared, as a packed operation would be by its two halves. Copies cost extra.
    UnusedShared,
    /// The greedy choice is right. It keeps a whole chain in the bank that uniformity suggests, and gets no swaps.
    Greedy,
}

impl Assumption {
    pub fn worth_trying(problem: &Problem) -> impl Iterator<Item = Self> {
        let all = [Self::NothingShared, Self::PhisMoved, Self::UnusedShared, Self::Greedy];
        all.into_iter().filter(|&assumption| assumption != Self::NothingShared || !is_large(problem))
    }
}

impl WorkingCover<'_> {
    /// Returns the cover that area flow and one pass of swaps give under `assumption`, or `None` if there is
    /// no cover with the phis where it puts them.
    pub fn rival(&self, assumption: Assumption) -> Option<Cover> {
        let (problem, components) = (self.problem, self.components);
        let slots = (0..problem.slot_count()).map(Slot::new);
        let (mut phi_options, mut copy_weight) = (self.phi_options.clone(), 1);
        let uses: Vec<u16> = match assumption {
            Assumption::NothingShared => slots.map(|_| 1).collect(),
            Assumption::PhisMoved => {
                phi_options = problem.phis.iter().map(|options| options.len() as u8 - 1).collect();
                slots.map(|slot| problem.expected_uses[slot].max(self.count_possible_users(slot))).collect()
            }
            Assumption::UnusedShared => {
                copy_weight = COPY_PENALTY;
                slots.map(|slot| if self.is_live(slot) { 1 } else { 2 }).collect()
            }
            Assumption::Greedy => {
                return WorkingCover::with_phis_first(problem, components, Policy::Greedy)
                    .map(WorkingCover::finish);
            }
        };
        let estimates = CostEstimates::new(problem, components, &phi_options);
        let mut rival =
            WorkingCover::seeded(estimates, Policy::Weighted { uses: &uses, copy_weight }, phi_options)?;
        // Where the two agree, this cover has had its swaps already.
        rival.swap_where(|rival, slot| {
            let differs = |&slot: &Slot| {
                (rival.choices[slot], rival.use_counts[slot]) != (self.choices[slot], self.use_counts[slot])
            };
            !is_large(problem) || differs(&slot) || problem.operands(rival.choices[slot]).iter().any(differs)
        });
        Some(rival.finish())
    }

    /// Counts the live slots that have a candidate, other than a copy, which reads `slot`. A slot counts
    /// twice in the rare case that its candidates are not adjacent.
    fn count_possible_users(&self, slot: Slot) -> u16 {
        let users = self.components.users(slot, self.problem).iter().map(|&id| &self.problem.candidates[id]);
        let mut last = None;
        let readers = users.filter(|user| {
            self.is_live(user.slot)
                && user.kind != CandidateKind::Copy
                && last.replace(user.slot) != Some(user.slot)
        });
        readers.count().try_into().unwrap_or(u16::MAX)
    }

    /// Applies each patch of `other` that lowers the cost.
    pub fn take_patches(&mut self, other: &Cover) {
        let slots = self.choices.len();
        let (patches, count) = (self.patches(other), slots + self.phi_options.len());
        let moved =
            (0..self.phi_options.len()).filter(|&phi| self.phi_options[phi] != other.phi_options[phi]);
        // An item is a slot, or a phi numbered after the slots. Each patch lists its phis first.
        let items = moved.map(|phi| slots + phi).chain(self.changes(other).into_iter().map(Slot::index));
        let items: Vec<_> = items.map(|item| (patches.find(item), item)).collect();
        let by_patch = Groups::new(count, items.into_iter());
        for patch in (0..count).map(|patch| by_patch.of(patch)).filter(|patch| !patch.is_empty()) {
            let (phis, changed) = patch.split_at(patch.partition_point(|&item| item >= slots));
            let phis: Vec<_> =
                phis.iter().map(|item| (item - slots, self.phi_options[item - slots])).collect();
            let mark = self.mark();
            phis.iter().for_each(|&(phi, _)| self.enable_option(phi, other.phi_options[phi].into()));
            let applied = self.apply_patch(&phis, changed, other);
            if !self.keep_if_cheaper(mark, applied) {
                phis.iter().for_each(|&(phi, old)| self.enable_option(phi, old.into()));
            }
            self.commit();
        }
    }

    /// Gives the `changed` slots the choices of `other`, and moves the inputs of `phis`. Those come with
    /// their old options; the new ones are already enabled. Returns false if the patch does not fit.
    fn apply_patch(&mut self, phis: &[(usize, u8)], changed: &[usize], other: &Cover) -> bool {
        let problem = self.problem;
        let reach = PATCH_REACH + 2 * changed.len() as u32;
        let mut choices = changed.iter().map(|&slot| other.choices[slot]);
        choices.all(|id| self.swap_within(id, reach))
            && phis.iter().all(|&(phi, old)| {
                let [old, new] = [old, self.phi_options[phi]].map(|at| &problem.phis[phi][usize::from(at)]);
                self.choices[problem.candidates[old.candidate].slot] != old.candidate
                    && self.acquire(&new.inputs, reach)
                    && self.release(&old.inputs, reach)
            })
    }

    /// Returns the slots whose choices must change to match `other`, operands first: those that it needs, and
    /// those that it has moved a phi out of.
    fn changes(&self, other: &Cover) -> Vec<Slot> {
        let (problem, components) = (self.problem, self.components);
        let agrees = |slot: Slot| self.choices[slot] == other.choices[slot];
        let phis = self.phi_options.iter().zip(&other.phi_options).zip(&problem.phis);
        let moved = phis.filter(|((ours, theirs), _)| ours != theirs);
        let vacated =
            moved.map(|((&ours, _), options)| problem.candidates[options[usize::from(ours)].candidate].slot);
        let needed = components.order.iter().copied().filter(|&slot| other.use_counts[slot] > 0);
        let (mut changes, mut is_seen, mut pending) =
            (Vec::new(), vec![false; self.choices.len()], Vec::new());
        for start in needed.chain(vacated).filter(|&slot| !agrees(slot)) {
            pending.push((start, false));
            while let Some((slot, operands_are_done)) = pending.pop() {
                if operands_are_done {
                    changes.extend((!agrees(slot)).then_some(slot));
                } else if !std::mem::replace(&mut is_seen[slot], true)
                    && other.choices[slot] != CandidateId::NONE
                {
                    pending.push((slot, true));
                    pending.extend(
                        problem.operands(other.choices[slot]).iter().map(|&operand| (operand, false)),
                    );
                }
            }
        }
        changes
    }

    /// Partitions the slots and phis into patches. The phis are numbered after the slots.
    fn patches(&self, other: &Cover) -> DisjointSets {
        let (problem, components) = (self.problem, self.components);
        let slots = self.choices.len();
        let mut patches = DisjointSets::new(slots + problem.phis.len());
        let is_shared = |slot: Slot| self.is_live(slot) && other.use_counts[slot] > 0;
        let differs = |slot: Slot| self.choices[slot] != other.choices[slot];
        for &slot in &components.order {
            if is_shared(slot) && !differs(slot) {
                continue;
            }
            for (choices, use_counts) in
                [(&self.choices, &self.use_counts), (&other.choices, &other.use_counts)]
            {
                for &operand in if use_counts[slot] > 0 { problem.operands(choices[slot]) } else { &[] } {
                    // If one cover copies A from B and the other B from A, changing just one is a cycle.
                    let may_reverse = components.component_of[operand] == components.component_of[slot];
                    if !is_shared(operand) || may_reverse && differs(operand) {
                        patches.join(slot.index(), operand.index());
                    }
                }
            }
        }
        for (phi, options) in problem.phis.iter().enumerate() {
            let taken = [self.phi_options[phi], other.phi_options[phi]];
            for option in taken.iter().filter(|_| taken[0] != taken[1]).map(|&at| &options[usize::from(at)]) {
                let inputs = option.inputs.iter().copied().filter(|&input| !is_shared(input));
                let own = components.component_of[problem.candidates[option.candidate].slot];
                let copies = components.members(own).iter().copied().filter(|&slot| differs(slot));
                inputs.chain(copies).for_each(|slot| patches.join(slots + phi, slot.index()));
            }
        }
        patches
    }
}
