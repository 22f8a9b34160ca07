//! A lower bound by dual ascent, in integers and at any size.
//!
//! Take a set of goals that holds a root. Whichever of them a cover meets first, it meets by a way that
//! needs none of the others, so those ways are a *landmark*: every cover has one. Charge the least of
//! their costs to the bound, take it off each, and go on until every root can be had for nothing.

use super::goals::Goals;

pub struct Ascent {
    pub bound: u64,
    /// By way, what is left of its cost. A cover that takes the way costs at least this above the bound.
    pub slack: Vec<u64>,
    pub landmarks: Vec<Vec<usize>>,
}

struct Climber<'g> {
    goals: &'g Goals,
    slack: Vec<u64>,
    /// By goal: whether ways with no slack meet it.
    is_free: Vec<bool>,
    /// By way: its needs that are not free.
    missing: Vec<usize>,
    /// By goal: the latest set that held it.
    set_of: Vec<u32>,
    set: u32,
    steps: u64,
}

/// Stops early, with a weaker bound, after looking at ways `most_steps` times.
pub fn ascend(goals: &Goals, most_steps: u64) -> Ascent {
    let mut climber = Climber {
        goals,
        slack: goals.ways.iter().map(|way| way.cost).collect(),
        is_free: vec![false; goals.count],
        missing: goals.ways.iter().map(|way| way.needs.len()).collect(),
        set_of: vec![0; goals.count],
        set: 0,
        steps: 0,
    };
    climber.spread((0..goals.ways.len()).collect());
    let (mut bound, mut landmarks, mut depths, mut stale_at) = (0, Vec::new(), Vec::new(), 0);
    for &root in &goals.roots {
        while !climber.is_free[root] && climber.steps < most_steps {
            if climber.steps >= stale_at {
                depths = goals.depths(|way| Some(climber.slack[way]));
                stale_at = climber.steps + goals.ways.len() as u64;
            }
            let landmark = climber.landmark(root, &depths);
            let Some(least) = landmark.iter().map(|&way| climber.slack[way]).min() else { break };
            bound += least;
            landmark.iter().for_each(|&way| climber.slack[way] -= least);
            climber.spread(landmark.clone());
            landmarks.push(landmark);
        }
    }
    Ascent { bound, slack: climber.slack, landmarks }
}

impl Climber<'_> {
    /// Grows a set from `root` until every way into it has some slack, always toward the dearest need.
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
                    let dearest =
                        *needs.max_by_key(|&&need| depths[need]).expect("or the goal would be free");
                    self.set_of[dearest] = self.set;
                    pending.push(dearest);
                }
            }
        }
        entries.retain(|&way| self.enters(way));
        entries
    }

    fn enters(&self, way: usize) -> bool {
        self.goals.ways[way].needs.iter().all(|&need| self.set_of[need] != self.set)
    }

    /// Frees the goals that the `changed` ways now meet for nothing, and those that follow.
    fn spread(&mut self, mut changed: Vec<usize>) {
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
