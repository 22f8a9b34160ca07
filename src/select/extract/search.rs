//! Local search. Each move is applied to the cover, and undone unless the total cost has fallen.

use smallvec::SmallVec;

use super::estimate::Policy;
use super::rivals::Assumption;
use super::working::WorkingCover;
use super::{CandidateId, Cover, SearchDepth, Slot};

/// Search does not try to remove a slot with more uses than this: it seldom pays.
const MAX_USES_TO_REMOVE: u32 = 8;
/// The most slots that moving a phi, or sharing a dead slot, may make live or dead.
const PHI_REACH: u32 = 256;
/// The most slots that rematerializing a wide value may make live. Beyond that, joining its parts is cheaper.
const REMATERIALIZE_REACH: u32 = 4;

impl WorkingCover<'_> {
    /// Runs the passes that `depth` asks for, and returns the cover that they leave.
    pub fn improve(mut self, depth: SearchDepth) -> Cover {
        self.pass(SearchDepth::Swaps);
        if depth == SearchDepth::GroupMoves {
            for assumption in Assumption::worth_trying(self.problem) {
                if let Some(rival) = self.rival(assumption) {
                    self.take_patches(&rival);
                }
            }
            self.pass(depth);
        }
        self.finish()
    }

    /// Tries each move once on each slot, operands first, and then on each phi.
    fn pass(&mut self, depth: SearchDepth) {
        self.rechoose_dead();
        self.swap_each();
        if depth == SearchDepth::GroupMoves {
            for &slot in &self.components.order {
                match self.use_counts[slot] {
                    0 => self.try_sharing(slot),
                    2..=MAX_USES_TO_REMOVE => self.try_removing(slot),
                    _ => {}
                }
                self.commit();
            }
        }
        (0..self.phi_options.len()).for_each(|phi| self.try_moving_phi(phi));
    }

    /// Tries every other candidate of every live slot, and keeps those that lower the cost.
    pub fn swap_each(&mut self) {
        self.swap_where(|_, _| true);
    }

    /// The same, for the slots that pass `is_worth_it`.
    pub fn swap_where(&mut self, is_worth_it: impl Fn(&Self, Slot) -> bool) {
        for &slot in &self.components.order {
            if self.is_live(slot) && is_worth_it(self, slot) {
                self.swap_if_cheaper(slot);
                self.commit();
            }
        }
    }

    /// Gives each dead slot the candidate that would add least to the cover if the slot became live.
    pub fn rechoose_dead(&mut self) {
        for component in 0..self.components.count() {
            self.estimates.choose_in(component, Policy::Marginal(&self.use_counts), |slot, choice| {
                self.choices[slot] = choice
            });
        }
    }

    fn swap_if_cheaper(&mut self, slot: Slot) {
        for &id in self.components.candidates(slot) {
            self.try_swap(id);
        }
    }

    /// Swaps `id` in if that lowers the cost, and returns whether it did.
    fn try_swap(&mut self, id: CandidateId) -> bool {
        let problem = self.problem;
        let old = self.choices[problem.candidates[id].slot];
        if id == old || !self.may_pay(id, old) {
            return false;
        }
        let mark = self.mark();
        let swapped = self.swap(id);
        self.keep_if_cheaper(mark, swapped)
    }

    /// A quick test that spares most swaps. It is true of every `new` candidate that would lower the cost.
    fn may_pay(&self, new: CandidateId, old: CandidateId) -> bool {
        let candidates = &self.problem.candidates;
        let (new, held) = (&candidates[new], self.problem.operands(old));
        let is_dead = |operand: &&Slot| self.use_counts.get(operand.index()) == Some(&0);
        // A dead operand would be paid for, and would keep its own operands live.
        let (least, revived) = match new.leading.iter().find(is_dead).map(|&dead| self.choices[dead]) {
            None => (new.cost, new),
            Some(CandidateId::NONE) => return false,
            Some(choice) => (new.cost.saturating_add(candidates[choice].cost), &candidates[choice]),
        };
        let may_die = |&operand: &Slot| {
            !(new.leads_with(operand) | revived.leads_with(operand))
                && self.use_counts[operand] as usize <= held.iter().filter(|&&other| other == operand).count()
        };
        least < candidates[old].cost || held.iter().any(may_die)
    }

    /// Returns the candidates, chosen or not, that read `slot` and belong to a live slot.
    fn live_users(&self, slot: Slot) -> SmallVec<[CandidateId; 16]> {
        let problem = self.problem;
        self.components
            .users(slot, self.problem)
            .iter()
            .copied()
            .filter(|&user| self.is_live(problem.candidates[user].slot))
            .collect()
    }

    /// Makes a dead slot live and lets its possible users switch to it. This finds a value that is too costly
    /// for one user and pays for several.
    fn try_sharing(&mut self, slot: Slot) {
        let (problem, users) = (self.problem, self.live_users(slot));
        if users.windows(2).all(|pair| problem.candidates[pair[0]].slot == problem.candidates[pair[1]].slot) {
            return;
        }
        let mark = self.mark();
        let is_user = |operand: &Slot| users.iter().any(|&user| problem.candidates[user].slot == *operand);
        let reads_its_users = self.choices[slot] != CandidateId::NONE
            && problem.operands(self.choices[slot]).iter().any(is_user);
        let mut succeeded =
            (!reads_its_users || self.rematerialize(slot)) && self.acquire(&[slot], PHI_REACH);
        if succeeded {
            for user in users {
                if self.is_live(problem.candidates[user].slot) {
                    self.try_swap(user);
                }
            }
            succeeded = self.release(&[slot], PHI_REACH);
        }
        self.keep_if_cheaper(mark, succeeded);
    }

    /// Gives the dead `slot` its cheapest candidate whose operands all lie in lower components. Returns false
    /// if it has none.
    ///
    /// A 64-bit value is usually cheapest as a `REG_SEQUENCE` of its halves. The halves cannot then be
    /// extracted from it: that would be a cycle. So it is first computed some other way.
    fn rematerialize(&mut self, slot: Slot) -> bool {
        let (problem, components) = (self.problem, self.components);
        let is_below = |&operand: &Slot| components.component_of[operand] != components.component_of[slot];
        let fresh =
            components.candidates(slot).iter().filter(|&&id| problem.operands(id).iter().all(is_below));
        let added_cost = |&id: &CandidateId| {
            let before = self.mark();
            let cost = self.acquire(problem.operands(id), REMATERIALIZE_REACH).then_some(self.cost);
            self.undo(before);
            Some((cost? + u64::from(problem.candidates[id].cost), id))
        };
        fresh.filter_map(added_cost).min().is_some_and(|(_, best)| self.swap(best))
    }

    /// Returns the chosen candidates of live slots that read `slot`, once for each such operand.
    pub fn readers(&self, slot: Slot) -> SmallVec<[CandidateId; 16]> {
        let mut users = self.live_users(slot);
        users.retain(|user| self.choices[self.problem.candidates[*user].slot] == *user);
        users
    }

    /// Tries to leave a shared slot dead. Single swaps miss this, since only the last one saves its cost.
    fn try_removing(&mut self, slot: Slot) {
        let mark = self.mark();
        let succeeded = self.remove_uses(slot);
        self.keep_if_cheaper(mark, succeeded);
    }

    /// Switches each user of `slot` to its cheapest candidate that does not need `slot`, even at a loss.
    /// Returns false if `slot` is a root, or some user has no such candidate.
    pub fn remove_uses(&mut self, slot: Slot) -> bool {
        let (problem, components) = (self.problem, self.components);
        let mut users = self.readers(slot);
        let others = |user: CandidateId| {
            components
                .candidates(problem.candidates[user].slot)
                .iter()
                .copied()
                .filter(move |&id| !problem.operands(id).contains(&slot))
        };
        if users.len() < self.use_counts[slot] as usize
            || users.iter().any(|&user| others(user).next().is_none())
        {
            return false;
        }
        users.dedup();
        users.into_iter().all(|user| {
            let cost_with = |id: CandidateId| {
                let (before, sharers) = (self.mark(), self.use_counts[slot]);
                let cost = (self.swap(id) && self.use_counts[slot] < sharers).then_some((self.cost, id));
                self.undo(before);
                cost
            };
            others(user).filter_map(cost_with).min().is_some_and(|(_, best)| self.swap(best))
        })
    }

    /// Tries each other location of `phi`, and keeps those that lower the cost.
    fn try_moving_phi(&mut self, phi: usize) {
        let options = &self.problem.phis[phi];
        for new in (0..options.len()).filter(|_| options.len() > 1) {
            let old = usize::from(self.phi_options[phi]);
            if new == old {
                continue;
            }
            let mark = self.mark();
            self.enable_option(phi, new);
            let moved = self.move_phi(phi, old, new);
            if !self.keep_if_cheaper(mark, moved) {
                self.enable_option(phi, old);
            }
            self.commit();
        }
    }

    /// Records that `phi` takes the option `taken`, and disables the candidates of its others. Choices and
    /// use counts are left to the caller.
    pub fn enable_option(&mut self, phi: usize, taken: usize) {
        for (index, option) in self.problem.phis[phi].iter().enumerate() {
            self.estimates.disabled[option.candidate] = index != taken;
        }
        self.phi_options[phi] = taken as u8;
    }

    /// Edits the cover for a phi whose option `new` has just been enabled in place of `old`, and lets its
    /// users and inputs adapt. Returns false if the phi cannot move.
    fn move_phi(&mut self, phi: usize, old: usize, new: usize) -> bool {
        let (problem, components) = (self.problem, self.components);
        let (old, new) = (&problem.phis[phi][old], &problem.phis[phi][new]);
        let old_slot = problem.candidates[old.candidate].slot;
        let component = components.component_of[old_slot];
        if component != components.component_of[problem.candidates[new.candidate].slot] {
            return false;
        }
        // The value's other locations must now be copied from the new one.
        let mut rechosen = SmallVec::<[CandidateId; 8]>::new();
        self.estimates.choose_in(component, Policy::AreaFlow, |_, choice| rechosen.push(choice));
        let moved = rechosen.into_iter().all(|choice| self.swap(choice))
            && self.choices[old_slot] != old.candidate
            && self.acquire(&new.inputs, PHI_REACH)
            && self.release(&old.inputs, PHI_REACH);
        if moved {
            let users = components.members(component).iter().flat_map(|&member| self.live_users(member));
            let mut affected: Vec<_> =
                users.map(|user| problem.candidates[user].slot).chain(new.inputs.iter().copied()).collect();
            affected.dedup();
            // The copy to the old location dies only with its last user, so move all of them at once.
            if self.is_live(old_slot) {
                self.try_removing(old_slot);
            }
            for slot in affected {
                if self.is_live(slot) {
                    self.swap_if_cheaper(slot);
                }
            }
        }
        moved
    }
}
