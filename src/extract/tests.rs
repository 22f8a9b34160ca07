//! Extraction against brute force, on small random problems with sharing, cycles and phis.

use quickcheck::{Arbitrary, Gen};

use super::*;
use crate::testing::check_property;

#[derive(Clone, Debug)]
struct Small(Problem);

impl Arbitrary for Small {
    fn arbitrary(random: &mut Gen) -> Self {
        let mut below = |bound: usize| usize::arbitrary(random) % bound;
        let slots = 2 + below(6);
        let mut problem = Problem::new(slots + 2, 0);
        for slot in 0..slots {
            problem.expected_uses[slot] = 1 + below(2) as u16;
            for _ in 0..1 + below(3) {
                // Mostly earlier slots, as in real code; the rest make cycles.
                let operands: Vec<_> = (0..below(3))
                    .map(|_| Slot::new(if below(5) == 0 { below(slots + 2) } else { below(slot.max(1)) }))
                    .collect();
                let standing = [Standing::Scalar, Standing::Copy, Standing::Vector][below(3)];
                problem.add(Slot::new(slot), below(20) as u32, standing, below(3) as u8, operands);
            }
        }
        // The last two slots are one phi in two locations, with a copy each way.
        let mut options = Vec::new();
        for (here, other) in [(slots, slots + 1), (slots + 1, slots)] {
            options.push(PhiOption {
                candidate: CandidateId::new(problem.candidates.len()),
                inputs: vec![Slot::new(below(slots))],
            });
            problem.add(Slot::new(here), 0, Standing::Given, 0, []);
            problem.add(Slot::new(here), 5, Standing::Copy, 0, [Slot::new(other)]);
        }
        problem.phis.push(options);
        problem.roots = vec![Slot::new(slots - 1), Slot::new(below(slots + 2))];
        Self(problem)
    }
}

/// The cost of what the roots reach, worked out afresh; `None` if that is no cover.
fn cost_of(problem: &Problem, choices: &[CandidateId], option: u8) -> Option<u64> {
    fn visit(
        problem: &Problem,
        choices: &[CandidateId],
        slot: Slot,
        done: &mut Vec<Option<bool>>,
    ) -> Option<u64> {
        if let Some(is_done) = done[slot] {
            return is_done.then_some(0);
        }
        let id = choices[slot.index()];
        let candidate = problem.candidates.get(id.index()).filter(|candidate| candidate.slot == slot)?;
        done[slot] = Some(false);
        let below: u64 = problem
            .operands(id)
            .iter()
            .map(|&operand| visit(problem, choices, operand, done))
            .sum::<Option<_>>()?;
        done[slot] = Some(true);
        Some(below + u64::from(candidate.cost))
    }
    let mut done = vec![None; choices.len()];
    let cost = problem.all_roots(&[option]).map(|root| visit(problem, choices, root, &mut done)).sum();
    let banned = problem.phis[0][usize::from(1 - option)].candidate;
    let slot = problem.candidates[banned].slot;
    if done[slot].is_some() && choices[slot.index()] == banned { None } else { cost }
}

fn optimum(problem: &Problem, options: &[u8]) -> Option<u64> {
    let mut covers = vec![Vec::new()];
    for slot in (0..problem.slot_count()).map(Slot::new) {
        let ids = (0..problem.candidates.len())
            .map(CandidateId::new)
            .filter(|&id| problem.candidates[id].slot == slot);
        covers = ids.flat_map(|id| covers.iter().map(move |cover| [&cover[..], &[id]].concat())).collect();
    }
    covers
        .iter()
        .flat_map(|choices| options.iter().filter_map(|&option| cost_of(problem, choices, option)))
        .min()
}

#[test]
fn covers_are_valid_and_exist_whenever_one_does() {
    fn property(Small(problem): Small) -> bool {
        let solver = Solver::new(&problem);
        let improved = solver.greedy().map(|greedy| (greedy.cost, solver.improve(greedy, Depth::GroupMoves)));
        let never_worse = improved.as_ref().is_none_or(|(before, after)| after.cost <= *before);
        let covers = [
            solver.greedy(),
            solver.search(Depth::Swaps),
            solver.search(Depth::GroupMoves),
            improved.map(|pair| pair.1),
        ];
        let exists = optimum(&problem, &[0]).is_some();
        let is_valid =
            |cover: &Cover| cost_of(&problem, &cover.choices, cover.phi_options[0]) == Some(cover.cost);
        never_worse
            && covers.iter().all(|cover| cover.is_some() == exists && cover.as_ref().is_none_or(is_valid))
    }
    check_property(600, property as fn(Small) -> bool);
}

#[test]
fn search_comes_close_to_the_optimum() {
    let mut random = crate::testing::seeded();
    let (mut found, mut best, mut greedy) = (0, 0, 0);
    for _ in 0..600 {
        let Small(problem) = Small::arbitrary(&mut random);
        let solver = Solver::new(&problem);
        if let Some(cover) = solver.search(Depth::GroupMoves) {
            found += cover.cost;
            best += optimum(&problem, &[0, 1]).unwrap();
            greedy += solver.greedy().unwrap().cost;
        }
    }
    assert!(best <= found && found * 100 <= best * 102 && found < greedy, "{best} {found} {greedy}");
}
