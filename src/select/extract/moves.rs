//! The moves of local search. Each is kept only if the whole cover gets cheaper.

use smallvec::SmallVec;

use super::guess::Guess;
use super::search::Search;
use super::settle::Policy;
use super::{CandidateId, Cover, Depth, Slot};

/// A slot with more users than this is not worth trying to do without.
const MAX_USERS_TO_MOVE: u32 = 8;
/// Slots that moving one phi may add to the cover or drop from it.
const PHI_REACH: u32 = 256;
/// A whole that needs more new slots than this is dearer than its parts.
const FRESH_REACH: u32 = 4;

impl Search<'_> {
    pub fn improve(mut self, depth: Depth) -> Cover {
        self.pass(Depth::Swaps);
        if depth == Depth::GroupMoves {
            for guess in Guess::ALL {
                if let Some(rival) = self.rival(guess) {
                    self.fuse(&rival);
                }
            }
            self.pass(depth);
        }
        self.finish()
    }

    fn pass(&mut self, depth: Depth) {
        self.rechoose_unused();
        self.swap_each();
        for &slot in if depth == Depth::GroupMoves { &self.settler.components.order[..] } else { &[] } {
            match self.references[slot] {
                0 => self.try_sharing(slot),
                2..=MAX_USERS_TO_MOVE => self.try_without(slot),
                _ => {}
            }
            self.commit();
        }
        (0..self.phi_options.len()).for_each(|phi| self.try_other_locations(phi));
    }

    pub fn swap_each(&mut self) {
        for &slot in &self.settler.components.order {
            if self.is_live(slot) {
                self.swap_if_cheaper(slot);
                self.commit();
            }
        }
    }

    /// Gives each slot outside the cover the candidate that would add least to it.
    pub fn rechoose_unused(&mut self) {
        for component in 0..self.settler.components.count() {
            self.settler.settle(component, Policy::Marginal(&self.references), |slot, choice| {
                self.choices[slot] = choice
            });
        }
    }

    fn swap_if_cheaper(&mut self, slot: Slot) {
        for &id in self.settler.components.candidates(slot) {
            self.try_swap(id);
        }
    }

    fn try_swap(&mut self, id: CandidateId) -> bool {
        let problem = self.settler.problem;
        let old = self.choices[problem.candidates[id].slot];
        let frees =
            |operand: &Slot| self.references[*operand] <= 2 && !problem.operands(id).contains(operand);
        if id == old
            || problem.candidates[id].cost >= problem.candidates[old].cost
                && !problem.operands(old).iter().any(frees)
        {
            return false;
        }
        let mark = self.mark();
        let swapped = self.swap(id);
        self.keep_if_cheaper(mark, swapped)
    }

    /// The candidates that read `slot` and belong to a slot of the cover.
    fn live_users(&self, slot: Slot) -> SmallVec<[CandidateId; 16]> {
        let problem = self.settler.problem;
        self.settler
            .components
            .users(slot)
            .iter()
            .copied()
            .filter(|&user| self.is_live(problem.candidates[user].slot))
            .collect()
    }

    /// Makes an unused value, which no single user would pay for, and lets its users switch to it.
    fn try_sharing(&mut self, slot: Slot) {
        let (problem, users) = (self.settler.problem, self.live_users(slot));
        if users.windows(2).all(|pair| problem.candidates[pair[0]].slot == problem.candidates[pair[1]].slot) {
            return;
        }
        let mark = self.mark();
        let is_user = |operand: &Slot| users.iter().any(|&user| problem.candidates[user].slot == *operand);
        let is_made_of_users = self.choices[slot] != CandidateId::NONE
            && problem.operands(self.choices[slot]).iter().any(is_user);
        let mut succeeded = (!is_made_of_users || self.make_afresh(slot)) && self.acquire(&[slot], PHI_REACH);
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

    /// A whole is cheapest made by joining its parts, but then the parts cannot come of it. This gives an
    /// unused `slot` its cheapest candidate that reads nothing which could depend on it.
    fn make_afresh(&mut self, slot: Slot) -> bool {
        let (problem, components) = (self.settler.problem, self.settler.components);
        let is_below = |&operand: &Slot| components.component_of[operand] != components.component_of[slot];
        let fresh =
            components.candidates(slot).iter().filter(|&&id| problem.operands(id).iter().all(is_below));
        let added_cost = |&id: &CandidateId| {
            let before = self.mark();
            let cost = self.acquire(problem.operands(id), FRESH_REACH).then_some(self.cost);
            self.undo(before);
            Some((cost? + u64::from(problem.candidates[id].cost), id))
        };
        fresh.filter_map(added_cost).min().is_some_and(|(_, best)| self.swap(best))
    }

    /// The choices of the cover that read `slot`, once for each time that they do.
    pub fn readers(&self, slot: Slot) -> SmallVec<[CandidateId; 16]> {
        let mut users = self.live_users(slot);
        users.retain(|user| self.choices[self.settler.problem.candidates[*user].slot] == *user);
        users
    }

    /// Has every user of a shared value do without it, which pays only once the last of them has.
    fn try_without(&mut self, slot: Slot) {
        let mark = self.mark();
        let succeeded = self.do_without(slot);
        self.keep_if_cheaper(mark, succeeded);
    }

    /// Must be undone if it returns false.
    pub fn do_without(&mut self, slot: Slot) -> bool {
        let (problem, components) = (self.settler.problem, self.settler.components);
        let mut users = self.readers(slot);
        let others = |user: CandidateId| {
            components
                .candidates(problem.candidates[user].slot)
                .iter()
                .copied()
                .filter(move |&id| !problem.operands(id).contains(&slot))
        };
        if users.len() < self.references[slot] as usize
            || users.iter().any(|&user| others(user).next().is_none())
        {
            return false;
        }
        users.dedup();
        users.into_iter().all(|user| {
            let cost_with = |id: CandidateId| {
                let (before, sharers) = (self.mark(), self.references[slot]);
                let cost = (self.swap(id) && self.references[slot] < sharers).then_some((self.cost, id));
                self.undo(before);
                cost
            };
            others(user).filter_map(cost_with).min().is_some_and(|(_, best)| self.swap(best))
        })
    }

    fn try_other_locations(&mut self, phi: usize) {
        let options = &self.settler.problem.phis[phi];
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

    pub fn enable_option(&mut self, phi: usize, taken: usize) {
        for (index, option) in self.settler.problem.phis[phi].iter().enumerate() {
            self.settler.disabled[option.candidate] = index != taken;
        }
        self.phi_options[phi] = taken as u8;
    }

    fn move_phi(&mut self, phi: usize, old: usize, new: usize) -> bool {
        let (problem, components) = (self.settler.problem, self.settler.components);
        let (old, new) = (&problem.phis[phi][old], &problem.phis[phi][new]);
        let old_slot = problem.candidates[old.candidate].slot;
        let component = components.component_of[old_slot];
        if component != components.component_of[problem.candidates[new.candidate].slot] {
            return false;
        }
        // Every location of the value must now descend from the new one.
        let mut rechosen = SmallVec::<[CandidateId; 8]>::new();
        self.settler.settle(component, Policy::AreaFlow, |_, choice| rechosen.push(choice));
        let moved = rechosen.into_iter().all(|choice| self.swap(choice))
            && self.choices[old_slot] != old.candidate
            && self.acquire(&new.inputs, PHI_REACH)
            && self.release(&old.inputs, PHI_REACH);
        if moved {
            let users = components.members(component).iter().flat_map(|&member| self.live_users(member));
            let mut affected: Vec<_> =
                users.map(|user| problem.candidates[user].slot).chain(new.inputs.iter().copied()).collect();
            affected.dedup();
            // The last user to leave the old location frees its copy; those before it must go at equal cost.
            if self.is_live(old_slot) {
                self.try_without(old_slot);
            }
            affected.into_iter().for_each(|slot| {
                if self.is_live(slot) {
                    self.swap_if_cheaper(slot)
                }
            });
        }
        moved
    }
}
