//! A lower bound on the cost of any cover, by dual ascent. It uses only integers, and works at any size.
//!
//! Take any set of goals that holds a root. A cover has no cycle, so it meets one of them by a way that needs
//! none of the others. Those ways into the set are thus a *landmark*: every cover takes at least one. Add the
//! least of their costs to the bound, subtract it from each, and repeat until every root can be met at no
//! cost.

use super::and_or::AndOrGraph;

pub struct LowerBound {
    pub bound: u64,
    /// By way: its reduced cost. A cover that takes the way costs at least this much above the bound.
    pub slack: Vec<u64>,
    pub landmarks: Vec<Vec<usize>>,
}

/// The state of the ascent between two landmarks.
struct DualAscent<'g> {
    goals: &'g AndOrGraph,
    slack: Vec<u64>,
    /// By goal: whether it can be met by ways with no slack alone.
    is_free: Vec<bool>,
    /// By way: how many of its needs are not free.
    missing: Vec<usize>,
    /// By goal: the number of the latest set that held it. `set` is that of the current one.
    set_of: Vec<u32>,
    set: u32,
    steps: u64,
}

/// Returns a lower bound for `goals`. After `max_steps` visits to ways it stops, with a weaker bound.
pub fn ascend(goals: &AndOrGraph, max_steps: u64) -> LowerBound {
    let mut ascent = DualAscent {
        goals,
        slack: goals.ways.iter().map(|way| way.cost).collect(),
        is_free: vec![false; goals.count],
        missing: goals.ways.iter().map(|way| way.needs.len()).collect(),
        set_of: vec![0; goals.count],
        set: 0,
        steps: 0,
    };
    ascent.propagate_free((0..goals.ways.len()).collect());
    let (mut bound, mut landmarks, mut depths, mut stale_at) = (0, Vec::new(), Vec::new(), 0);
    for &root in &goals.roots {
        while !ascent.is_free[root] && ascent.steps < max_steps {
            // Depths only steer, so recompute them no more often than the other work can pay for.
            if ascent.steps >= stale_at {
                depths = goals.depths(|way| Some(ascent.slack[way]));
                stale_at = ascent.steps + goals.ways.len() as u64;
            }
            let landmark = ascent.landmark(root, &depths);
            let Some(least) = landmark.iter().map(|&way| ascent.slack[way]).min() else { break };
            bound += least;
            landmark.iter().for_each(|&way| ascent.slack[way] -= least);
            ascent.propagate_free(landmark.clone());
            landmarks.push(landmark);
        }
    }
    LowerBound { bound, slack: ascent.slack, landmarks }
}

impl DualAscent<'_> {
    /// Grows a set of goals from `root` until every way into it has slack, and returns those ways. A way with
    /// no slack is shut out by adding its deepest need to the set.
    fn landmark(&mut self, root: usize, depths: &[Option<u64>]) -> Vec<usize> {
        self.set += 1;
        self.set_of[root] = self.set;
        let (mut pending, mut entries) = (vec![root], Vec::new());
        while let Some(goal) = pending.pop() {
            for &way in self.goals.ways_of(goal) {
                self.steps += 1;
                if self.slack[way] > 0 {
                    entries.push(way);
                } else if self.enters(way) {
                    let needs = self.goals.ways[way].needs.iter().filter(|&&need| !self.is_free[need]);
                    let deepest =
                        *needs.max_by_key(|&&need| depths[need]).expect("or the goal would be free");
                    self.set_of[deepest] = self.set;
                    pending.push(deepest);
                }
            }
        }
        entries.retain(|&way| self.enters(way));
        entries
    }

    /// Returns whether `way` needs no goal of the current set.
    fn enters(&self, way: usize) -> bool {
        self.goals.ways[way].needs.iter().all(|&need| self.set_of[need] != self.set)
    }

    /// Marks as free the goals that the `changed` ways now meet at no cost, and so on through their users.
    fn propagate_free(&mut self, mut changed: Vec<usize>) {
        while let Some(way) = changed.pop() {
            let goal = self.goals.ways[way].goal;
            if self.slack[way] == 0 && self.missing[way] == 0 && !self.is_free[goal] {
                self.is_free[goal] = true;
                self.goals.users_of(goal).iter().for_each(|&user| self.missing[user] -= 1);
                changed.extend(self.goals.users_of(goal));
            }
        }
    }
}
