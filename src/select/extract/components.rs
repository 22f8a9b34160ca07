//! The strongly connected components of the graph in which a slot points at the operands of all its
//! candidates. Only choices within one component can form a cycle, such as two banks copying from each other.

use std::cell::OnceCell;

use super::{CandidateId, Problem, Slot};
use crate::index::Groups;

#[derive(Debug)]
pub struct Components {
    /// The slots that a root can reach, grouped by component. Operands' components come before their users'.
    pub order: Vec<Slot>,
    /// Where each component starts in `order`, and where the last one ends.
    starts: Vec<u32>,
    /// By slot; [`UNVISITED`] if no root can reach it.
    pub component_of: Vec<u32>,
    by_slot: Groups<CandidateId>,
    /// Only some moves need it.
    by_operand: OnceCell<Groups<CandidateId>>,
    by_inner_operand: Groups<CandidateId>,
}

const UNVISITED: u32 = u32::MAX;

/// A slot on the path of the depth-first search, and how far through its operands we are.
struct Visit {
    slot: Slot,
    candidate: u32,
    operand: u32,
    /// Tarjan's low-link.
    lowest: u32,
}

impl Components {
    /// Finds the components that a root or any option of a phi can reach.
    pub fn new(problem: &Problem) -> Self {
        let of_phis = problem.phis.iter().flatten().flat_map(|option| {
            option.inputs.iter().copied().chain([problem.candidates[option.candidate].slot])
        });
        Self::from_roots(problem, problem.roots.iter().copied().chain(of_phis))
    }

    /// Finds the components of all slots, reachable or not.
    pub fn of_every_slot(problem: &Problem) -> Self {
        Self::from_roots(problem, (0..problem.slot_count()).map(Slot::new))
    }

    /// Tarjan's algorithm. It does not recurse, since a long chain of values would overflow the stack.
    fn from_roots(problem: &Problem, roots: impl Iterator<Item = Slot>) -> Self {
        let slots = problem.slot_count();
        let ids = (0..problem.candidates.len()).map(CandidateId::new);
        let by_slot = Groups::new(slots, ids.clone().map(|id| (problem.candidates[id].slot.index(), id)));
        let (mut order, mut starts, mut component_of) =
            (Vec::with_capacity(slots), vec![0], vec![UNVISITED; slots]);
        // `open` is Tarjan's stack, and a slot's position in it serves as its depth-first number.
        let (mut position, mut open, mut path) = (vec![UNVISITED; slots], Vec::new(), Vec::<Visit>::new());
        for root in roots {
            let mut next = Some(root).filter(|&root| position[root] == UNVISITED);
            loop {
                if let Some(slot) = next.take() {
                    position[slot] = open.len() as u32;
                    open.push(slot);
                    path.push(Visit { slot, candidate: 0, operand: 0, lowest: position[slot] });
                }
                let Some(visit) = path.last_mut() else { break };
                let candidates = by_slot.of(visit.slot.index());
                while let (None, Some(&candidate)) = (next, candidates.get(visit.candidate as usize)) {
                    let data = &problem.candidates[candidate];
                    let is_closed = |operand: &Slot| component_of.get(operand.index()) != Some(&UNVISITED);
                    if data
                        .leading
                        .iter()
                        .fold(data.has_only_leading_operands(), |all, operand| all & is_closed(operand))
                    {
                        (visit.candidate, visit.operand) = (visit.candidate + 1, 0);
                        continue;
                    }
                    let Some(&operand) = problem.operands(candidate).get(visit.operand as usize) else {
                        (visit.candidate, visit.operand) = (visit.candidate + 1, 0);
                        continue;
                    };
                    visit.operand += 1;
                    if position[operand] == UNVISITED {
                        next = Some(operand);
                    } else if component_of[operand] == UNVISITED {
                        visit.lowest = visit.lowest.min(position[operand]);
                    }
                }
                if next.is_none()
                    && let Some(Visit { slot, lowest, .. }) = path.pop()
                {
                    if lowest == position[slot] {
                        for member in open.drain(lowest as usize..) {
                            component_of[member] = starts.len() as u32 - 1;
                            order.push(member);
                        }
                        starts.push(order.len() as u32);
                    } else if let Some(parent) = path.last_mut() {
                        parent.lowest = parent.lowest.min(lowest);
                    }
                }
            }
        }
        let mut inner_reads = Vec::new();
        for members in starts
            .windows(2)
            .map(|ends| &order[ends[0] as usize..ends[1] as usize])
            .filter(|members| members.len() > 1)
        {
            for &id in members.iter().flat_map(|member| by_slot.of(member.index())) {
                let inside = problem
                    .operands(id)
                    .iter()
                    .filter(|&&operand| component_of[operand] == component_of[members[0]]);
                inner_reads.extend(inside.map(|operand| (operand.index(), id)));
            }
        }
        let by_inner_operand = Groups::new(slots, inner_reads.iter().copied());
        Self { order, starts, component_of, by_slot, by_operand: OnceCell::new(), by_inner_operand }
    }

    pub fn count(&self) -> u32 {
        self.starts.len() as u32 - 1
    }

    pub fn members(&self, component: u32) -> &[Slot] {
        &self.order[self.starts[component as usize] as usize..self.starts[component as usize + 1] as usize]
    }

    pub fn candidates(&self, slot: Slot) -> &[CandidateId] {
        self.by_slot.of(slot.index())
    }

    /// Returns the candidates that have `slot` as an operand, once for each such operand.
    pub fn users(&self, slot: Slot, problem: &Problem) -> &[CandidateId] {
        let by_operand = self.by_operand.get_or_init(|| {
            let ids = (0..problem.candidates.len()).map(CandidateId::new);
            let reached = ids.filter(|&id| self.component_of[problem.candidates[id].slot] != UNVISITED);
            let reads =
                reached.flat_map(|id| problem.operands(id).iter().map(move |operand| (operand.index(), id)));
            Groups::new(problem.slot_count(), reads)
        });
        by_operand.of(slot.index())
    }

    /// Those of the [`Self::users`] that belong to the same component as `slot`, if that has other slots.
    pub fn inner_users(&self, slot: Slot) -> &[CandidateId] {
        self.by_inner_operand.of(slot.index())
    }
}
