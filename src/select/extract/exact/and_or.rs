//! The cover problem as an and-or graph, in which slots and phis look alike. A *goal* (an or-node) is met by
//! any one of its *ways*; a way (an and-node) needs all of some other goals.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::index::{DisjointSets, Groups};
use crate::select::extract::{CandidateId, CandidateKind, Problem};

/// The first goals are the slots, whose ways are their candidates. Each phi is one more, whose ways are its
/// options.
pub struct AndOrGraph {
    /// The number of goals.
    pub count: usize,
    pub ways: Vec<Way>,
    pub roots: Vec<usize>,
    by_goal: Groups<usize>,
    by_need: Groups<usize>,
}

#[derive(Clone, Debug)]
pub struct Way {
    pub goal: usize,
    pub cost: u64,
    /// Sorted, and each only once.
    pub needs: SmallVec<[usize; 3]>,
    pub origin: Origin,
}

/// What a way stands for in the cover problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    Candidate(CandidateId),
    /// A phi, and one of its options.
    Option(usize, usize),
}

impl Way {
    pub fn new(goal: usize, cost: u64, needs: impl IntoIterator<Item = usize>, origin: Origin) -> Self {
        let mut needs: SmallVec<[usize; 3]> = needs.into_iter().collect();
        needs.sort_unstable();
        needs.dedup();
        Self { goal, cost, needs, origin }
    }
}

impl AndOrGraph {
    pub fn new(count: usize, ways: Vec<Way>, roots: Vec<usize>) -> Self {
        let by_goal = Groups::new(count, ways.iter().enumerate().map(|(index, way)| (way.goal, index)));
        let needs =
            ways.iter().enumerate().flat_map(|(index, way)| way.needs.iter().map(move |&need| (need, index)));
        let by_need = Groups::new(count, needs);
        Self { count, ways, roots, by_goal, by_need }
    }

    pub fn of_problem(problem: &Problem) -> Self {
        let slots = problem.slot_count();
        let candidates = problem.candidates.iter().zip((0..).map(CandidateId)).map(|(candidate, id)| {
            let needs = problem.operands(id).iter().map(|operand| operand.index());
            Way::new(candidate.slot.index(), candidate.cost.into(), needs, Origin::Candidate(id))
        });
        let options = problem.phis.iter().enumerate().flat_map(|(phi, options)| {
            options.iter().enumerate().map(move |(index, option)| {
                let inputs = option.inputs.iter().map(|input| input.index());
                Way::new(slots + phi, 0, inputs, Origin::Option(phi, index))
            })
        });
        let count = slots + problem.phis.len();
        let roots = problem.roots.iter().map(|root| root.index()).chain(slots..count).collect();
        Self::new(count, candidates.chain(options).collect(), roots)
    }

    pub fn ways_of(&self, goal: usize) -> &[usize] {
        self.by_goal.of(goal)
    }

    /// Returns the ways that need `goal`.
    pub fn users_of(&self, goal: usize) -> &[usize] {
        self.by_need.of(goal)
    }

    /// Returns, by goal, the least cost of the critical path to it, or `None` if it cannot be met. `cost`
    /// gives the cost of a way, or `None` to leave it out.
    pub fn depths(&self, cost: impl Fn(usize) -> Option<u64>) -> Vec<Option<u64>> {
        let mut missing: Vec<usize> = self.ways.iter().map(|way| way.needs.len()).collect();
        let reached = |way: usize, below: u64| Some(Reverse((below + cost(way)?, self.ways[way].goal)));
        let leaves = (0..self.ways.len()).filter(|&way| missing[way] == 0);
        let mut queue: BinaryHeap<_> = leaves.filter_map(|way| reached(way, 0)).collect();
        let mut depths = vec![None; self.count];
        while let Some(Reverse((depth, goal))) = queue.pop() {
            if depths[goal].is_none() {
                depths[goal] = Some(depth);
                for &user in self.users_of(goal) {
                    missing[user] -= 1;
                    queue.extend(reached(user, depth).filter(|_| missing[user] == 0));
                }
            }
        }
        depths
    }

    /// Returns the graph of the ways that are `kept`, whose needs can be met, and that a root can reach.
    /// Returns `None` if a root can no longer be met.
    pub fn restricted(&self, kept: impl Fn(usize) -> bool) -> Option<Self> {
        let depths = self.depths(|way| kept(way).then_some(0));
        let can_meet = |goals: &[usize]| goals.iter().all(|&goal| depths[goal].is_some());
        let (mut is_seen, mut pending, mut ways) = (vec![false; self.count], self.roots.clone(), Vec::new());
        while let Some(goal) = pending.pop() {
            if std::mem::replace(&mut is_seen[goal], true) {
                continue;
            }
            for way in self.ways_of(goal).iter().filter(|&&way| kept(way)).map(|&way| &self.ways[way]) {
                if can_meet(&way.needs) && !way.needs.contains(&goal) {
                    pending.extend(&way.needs);
                    ways.push(way.clone());
                }
            }
        }
        can_meet(&self.roots).then(|| Self::new(self.count, ways, self.roots.clone()))
    }

    /// Returns whether another way to the same goal costs no more and needs no more. Only a way that
    /// `is_unconditional` counts: a phi's candidates and options cannot be chosen independently.
    pub fn is_dominated(&self, index: usize, is_unconditional: impl Fn(&Way) -> bool) -> bool {
        let way = &self.ways[index];
        self.ways_of(way.goal).iter().map(|&other| (other, &self.ways[other])).any(|(position, other)| {
            (other.cost, other.needs.len(), position) < (way.cost, way.needs.len(), index)
                && is_unconditional(other)
                && other.needs.iter().all(|need| way.needs.contains(need))
        })
    }

    /// Merges the goals that a copy connects, which are one value in several locations. Returns the merged
    /// graph, the merged goal for each goal, and for each merged way the ways that it stands for.
    pub fn merge_locations(&self, problem: &Problem) -> (Self, Vec<usize>, Vec<Vec<usize>>) {
        let mut values = DisjointSets::new(self.count);
        for way in &self.ways {
            if let (Origin::Candidate(id), &[source]) = (way.origin, &way.needs[..])
                && matches!(problem.candidates[id].kind, CandidateKind::Copy | CandidateKind::Given)
            {
                values.join(way.goal, source);
            }
        }
        let values: Vec<usize> = (0..self.count).map(|goal| values.find(goal)).collect();
        let (mut ways, mut members, mut known) = (Vec::new(), Vec::<Vec<usize>>::new(), FxHashMap::default());
        for (index, way) in self.ways.iter().enumerate() {
            let merged =
                Way::new(values[way.goal], 0, way.needs.iter().map(|&need| values[need]), way.origin);
            if !merged.needs.contains(&merged.goal) {
                let at = *known.entry((merged.goal, merged.needs.clone())).or_insert(ways.len());
                if at == ways.len() {
                    ways.push(merged);
                    members.push(Vec::new());
                }
                members[at].push(index);
            }
        }
        let roots = self.roots.iter().map(|&root| values[root]).collect();
        (Self::new(self.count, ways, roots), values, members)
    }
}
