//! Takes from another cover whatever it does better.
//!
//! Two covers agree on most slots. Their differences fall into *patches* that share no slot which only
//! one of them needs, so each patch can be tried by itself, however many slots must change together.

use super::search::Search;
use super::{CandidateId, Cover, Slot};
use crate::index::{DisjointSets, Groups};

/// Slots beyond its own that a patch may add to the cover or drop from it.
const PATCH_REACH: u32 = 96;

impl Search<'_> {
    pub fn fuse(&mut self, other: &Cover) {
        let slots = self.choices.len();
        let (patches, count) = (self.patches(other), slots + self.phi_options.len());
        let moved =
            (0..self.phi_options.len()).filter(|&phi| self.phi_options[phi] != other.phi_options[phi]);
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

    /// `phis` have their new options already, and come with their old ones.
    fn apply_patch(&mut self, phis: &[(usize, u8)], changed: &[usize], other: &Cover) -> bool {
        let problem = self.settler.problem;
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

    /// The slots that `other` needs or has moved a phi from, where its choice is not ours; operands first.
    fn changes(&self, other: &Cover) -> Vec<Slot> {
        let (problem, components) = (self.settler.problem, self.settler.components);
        let is_ours = |slot: Slot| self.choices[slot] == other.choices[slot];
        let left = self.phi_options.iter().zip(&other.phi_options).zip(&problem.phis);
        let left = left.filter(|((ours, theirs), _)| ours != theirs);
        let left =
            left.map(|((&ours, _), options)| problem.candidates[options[usize::from(ours)].candidate].slot);
        let needed = components.order.iter().copied().filter(|&slot| other.references[slot] > 0);
        let (mut changes, mut is_seen, mut pending) =
            (Vec::new(), vec![false; self.choices.len()], Vec::new());
        for start in needed.chain(left).filter(|&slot| !is_ours(slot)) {
            pending.push((start, false));
            while let Some((slot, is_return)) = pending.pop() {
                if is_return {
                    changes.extend((!is_ours(slot)).then_some(slot));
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

    /// Sets of slots and phis. The phis are numbered after the slots.
    fn patches(&self, other: &Cover) -> DisjointSets {
        let (problem, components) = (self.settler.problem, self.settler.components);
        let slots = self.choices.len();
        let mut patches = DisjointSets::new(slots + problem.phis.len());
        let is_shared = |slot: Slot| self.is_live(slot) && other.references[slot] > 0;
        let differs = |slot: Slot| self.choices[slot] != other.choices[slot];
        for &slot in &components.order {
            if is_shared(slot) && !differs(slot) {
                continue;
            }
            for (choices, references) in
                [(&self.choices, &self.references), (&other.choices, &other.references)]
            {
                for &operand in if references[slot] > 0 { problem.operands(choices[slot]) } else { &[] } {
                    // Where the covers derive two slots from each other in opposite ways, both must change.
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
