//! Checks the invariants of a problem and of a cover, in linear time. It shares no code with the solvers.

use super::{CandidateId, Cover, Problem, Slot};

impl Problem {
    /// Checks that every slot and candidate that is mentioned exists, that every slot expects a use, and that
    /// each phi has options whose candidates read nothing.
    pub fn validate(&self) -> Result<(), String> {
        let missing = |slots: &[Slot]| slots.iter().copied().find(|slot| slot.index() >= self.slot_count());
        for (id, candidate) in (0..).map(CandidateId).zip(&self.candidates) {
            if let Some(slot) = missing(&[candidate.slot]).or_else(|| missing(self.operands(id))) {
                return Err(format!("candidate {} names slot {}, which does not exist", id.0, slot.0));
            }
        }
        if let Some(root) = missing(&self.roots) {
            return Err(format!("the root slot {} does not exist", root.0));
        }
        if let Some(slot) = self.expected_uses.iter().position(|&uses| uses == 0) {
            return Err(format!("slot {slot} expects no use"));
        }
        for (phi, options) in self.phis.iter().enumerate() {
            if options.is_empty() {
                return Err(format!("phi {phi} has no option"));
            }
            for option in options {
                let id = option.candidate;
                if id.index() >= self.candidates.len() || !self.operands(id).is_empty() {
                    return Err(format!("candidate {} of phi {phi} does not exist, or has operands", id.0));
                }
                if let Some(input) = missing(&option.inputs) {
                    return Err(format!("phi {phi} reads slot {}, which does not exist", input.0));
                }
            }
        }
        Ok(())
    }
}

impl Cover {
    /// Checks that this is a cover of the valid `problem`: every live slot has one of its own candidates, none
    /// depends on itself, each phi is only in the location of its option, and the use counts and the cost
    /// are those that a count from scratch gives.
    pub fn validate(&self, problem: &Problem) -> Result<(), String> {
        let slots = problem.slot_count();
        if (self.choices.len(), self.use_counts.len(), self.phi_options.len())
            != (slots, slots, problem.phis.len())
        {
            return Err("the cover and the problem differ in their numbers of slots or phis".to_owned());
        }
        for (phi, (options, &taken)) in problem.phis.iter().zip(&self.phi_options).enumerate() {
            if usize::from(taken) >= options.len() {
                return Err(format!("phi {phi} has no option {taken}"));
            }
            for (_, option) in (0..).zip(options).filter(|(position, _)| *position != taken) {
                let slot = problem.candidates[option.candidate].slot;
                if self.use_counts[slot] > 0 && self.choices[slot] == option.candidate {
                    return Err(format!("slot {} has phi {phi} by an option that is not taken", slot.0));
                }
            }
        }

        let (mut uses, mut cost) = (vec![0; slots], 0);
        problem.all_roots(&self.phi_options).for_each(|root| uses[root] += 1);
        for slot in self.live_slots(problem)? {
            cost += u64::from(problem.candidates[self.choices[slot]].cost);
            problem.operands(self.choices[slot]).iter().for_each(|&operand| uses[operand] += 1);
        }
        if let Some(slot) = (0..slots).find(|&slot| uses[slot] != self.use_counts[slot]) {
            let (actual, recorded) = (uses[slot], self.use_counts[slot]);
            return Err(format!("slot {slot} has {actual} uses, but a use count of {recorded}"));
        }
        if cost != self.cost {
            return Err(format!("the choices cost {cost}, but the cover says {}", self.cost));
        }
        Ok(())
    }

    /// Returns the slots that the roots need, operands first. Fails at one that has no candidate of its own,
    /// or that depends on itself.
    pub fn live_slots(&self, problem: &Problem) -> Result<Vec<Slot>, String> {
        #[derive(Clone, Copy)]
        enum Visit {
            NotYet,
            OnPath,
            Done,
        }

        let (mut order, mut visits) = (Vec::new(), vec![Visit::NotYet; problem.slot_count()]);
        let mut pending: Vec<_> = problem.all_roots(&self.phi_options).map(|root| (root, false)).collect();
        pending.reverse();
        while let Some((slot, operands_are_done)) = pending.pop() {
            match visits[slot] {
                Visit::Done => {}
                Visit::OnPath if operands_are_done => {
                    visits[slot] = Visit::Done;
                    order.push(slot);
                }
                Visit::OnPath => return Err(format!("slot {} depends on itself", slot.0)),
                Visit::NotYet => {
                    let choice = self.choices[slot];
                    if problem.candidates.get(choice.index()).is_none_or(|chosen| chosen.slot != slot) {
                        return Err(format!("slot {} is live, and has none of its candidates", slot.0));
                    }
                    visits[slot] = Visit::OnPath;
                    pending.push((slot, true));
                    pending.extend(problem.operands(choice).iter().rev().map(|&operand| (operand, false)));
                }
            }
        }
        Ok(order)
    }
}
