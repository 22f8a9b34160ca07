//! Extraction against brute force, on small random problems with sharing, cycles and phis.

use quickcheck::{Arbitrary, Gen};

use super::*;
use crate::testing::check_property;

#[derive(Clone, Debug)]
struct Small(Problem);

impl Arbitrary for Small {
    fn arbitrary(random: &mut Gen) -> Self {
        let slots = 2 + usize::arbitrary(random) % 6;
        Self(random_problem(random, slots, 1))
    }
}

fn random_problem(random: &mut Gen, slots: usize, phis: usize) -> Problem {
    let mut below = |bound: usize| usize::arbitrary(random) % bound;
    let all = slots + 2 * phis;
    let mut problem = Problem::new(all, 0);
    for slot in 0..slots {
        problem.expected_uses[slot] = 1 + below(2) as u16;
        for _ in 0..1 + below(3) {
            // Mostly earlier slots, as in real code; the rest make cycles.
            let operands: Vec<_> = (0..below(3))
                .map(|_| Slot::new(if below(5) == 0 { below(all) } else { below(slot.max(1)) }))
                .collect();
            let kind = [CandidateKind::Scalar, CandidateKind::Copy, CandidateKind::Vector][below(3)];
            problem.add(Slot::new(slot), below(20) as u32, kind, below(3) as u8, operands);
        }
    }
    // Each further two slots are one phi in two locations, with a copy each way.
    for first in (slots..all).step_by(2) {
        let mut options = Vec::new();
        for (here, other) in [(first, first + 1), (first + 1, first)] {
            options.push(PhiOption {
                candidate: CandidateId::new(problem.candidates.len()),
                inputs: vec![Slot::new(below(slots))],
            });
            problem.add(Slot::new(here), 0, CandidateKind::Given, 0, []);
            problem.add(Slot::new(here), 5, CandidateKind::Copy, 0, [Slot::new(other)]);
        }
        problem.phis.push(options);
    }
    problem.roots = vec![Slot::new(slots - 1), Slot::new(below(all))];
    problem
}

/// The cost of what the roots reach, worked out afresh; `None` if that is no cover.
fn cost_of(problem: &Problem, choices: &[CandidateId], options: &[u8]) -> Option<u64> {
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
    let cost = problem.all_roots(options).map(|root| visit(problem, choices, root, &mut done)).sum();
    let mut banned =
        problem.phis.iter().zip(options).map(|(phi, taken)| phi[usize::from(1 - taken)].candidate);
    let is_used = |id: CandidateId| {
        let slot = problem.candidates[id].slot;
        done[slot].is_some() && choices[slot.index()] == id
    };
    if banned.any(is_used) { None } else { cost }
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
        .flat_map(|choices| options.iter().filter_map(|&option| cost_of(problem, choices, &[option])))
        .min()
}

#[test]
fn covers_are_valid_and_exist_whenever_one_does() {
    fn property(Small(problem): Small) -> bool {
        let solver = Solver::new(&problem);
        let improved =
            solver.greedy().map(|greedy| (greedy.cost, solver.improve(greedy, SearchDepth::GroupMoves)));
        let never_worse = improved.as_ref().is_none_or(|(before, after)| after.cost <= *before);
        let covers = [
            solver.greedy(),
            solver.search(SearchDepth::Swaps),
            solver.search(SearchDepth::GroupMoves),
            improved.map(|pair| pair.1),
        ];
        let exists = optimum(&problem, &[0]).is_some();
        let is_valid = |cover: &Cover| {
            cost_of(&problem, &cover.choices, &cover.phi_options) == Some(cover.cost)
                && cover.validate(&problem).is_ok()
        };
        never_worse
            && covers.iter().all(|cover| cover.is_some() == exists && cover.as_ref().is_none_or(is_valid))
    }
    check_property(600, property as fn(Small) -> bool);
}

#[test]
fn patches_keep_a_cover_valid_with_many_phis() {
    let (mut random, mut gains) = (crate::testing::seeded(), 0);
    for _ in 0..5_000 {
        let problem = random_problem(&mut random, 40, 5);
        let solver = Solver::new(&problem);
        let Some(mut search) = solver.seed(Policy::Greedy) else { continue };
        for assumption in rivals::Assumption::worth_trying(&problem) {
            let (before, Some(rival)) = (search.cost, search.rival(assumption)) else { continue };
            search.take_patches(&rival);
            assert_eq!(cost_of(&problem, &search.choices, &search.phi_options), Some(search.cost));
            assert!(search.cost <= before);
            gains += u32::from(search.cost < before.min(rival.cost));
        }
        let cover = search.improve(SearchDepth::GroupMoves);
        assert_eq!(cost_of(&problem, &cover.choices, &cover.phi_options), Some(cover.cost));
        assert_eq!((problem.validate(), cover.validate(&problem)), (Ok(()), Ok(())));
    }
    assert!(gains > 100, "patching beat both of its covers only {gains} times");
}

/// Local search alone ends above it for a few of these.
#[test]
fn search_does_not_end_above_the_greedy_cover() {
    let mut random = crate::testing::seeded();
    for _ in 0..5_000 {
        let problem = random_problem(&mut random, 40, 5);
        let solver = Solver::new(&problem);
        let costs = solver.search(SearchDepth::GroupMoves).zip(solver.greedy());
        assert!(costs.is_none_or(|(found, greedy)| found.cost <= greedy.cost), "{problem:?}");
    }
}

#[test]
fn search_comes_close_to_the_optimum() {
    let mut random = crate::testing::seeded();
    let (mut found, mut best, mut greedy) = (0, 0, 0);
    for _ in 0..600 {
        let Small(problem) = Small::arbitrary(&mut random);
        let solver = Solver::new(&problem);
        if let Some(cover) = solver.search(SearchDepth::GroupMoves) {
            found += cover.cost;
            best += optimum(&problem, &[0, 1]).unwrap();
            greedy += solver.greedy().unwrap().cost;
        }
    }
    assert!(best <= found && found * 100 <= best * 102 && found < greedy, "{best} {found} {greedy}");
}

#[test]
fn exact_equals_brute_force_and_its_bound_holds_at_any_limit() {
    fn property(Small(problem): Small) -> bool {
        let solver = Solver::new(&problem);
        // From the greedy cover, so that there is something to find.
        let Some(start) = solver.greedy() else { return true };
        let best = optimum(&problem, &[0, 1]);
        [0, 1, 1000].into_iter().all(|limit| {
            let (cover, bound) = solver.solve_exactly(start.clone(), limit);
            cost_of(&problem, &cover.choices, &cover.phi_options) == Some(cover.cost)
                && Some(bound) <= best
                && (limit < 1000 || Some(cover.cost) == best && bound == cover.cost)
        })
    }
    check_property(3000, property as fn(Small) -> bool);
}

/// Three locations of one value that copy from each other for nothing, and a costly way in.
#[test]
fn exact_is_not_fooled_by_a_long_cycle() {
    let mut problem = Problem::new(5, 0);
    for slot in 0..3 {
        problem.add(Slot(slot), 0, CandidateKind::Vector, 0, [Slot((slot + 1) % 3)]);
        problem.add(Slot(slot), 20 - slot, CandidateKind::Scalar, 0, [Slot(3 + slot % 2)]);
    }
    (3..5).for_each(|slot| problem.add(Slot(slot), 5, CandidateKind::Scalar, 0, []));
    problem.roots.push(Slot(0));
    let solver = Solver::new(&problem);
    let (cover, bound) = solver.solve_exactly(solver.greedy().unwrap(), 1000);
    assert_eq!((cover.cost, bound), (23, 23));
}

#[test]
fn search_makes_a_whole_in_one_step_where_that_beats_making_its_parts() {
    let (whole, parts, mut problem) = (Slot(0), [Slot(1), Slot(2)], Problem::new(3, 0));
    problem.add(whole, 22, CandidateKind::Vector, 1, []);
    problem.add(whole, 2, CandidateKind::Vector, 1, parts);
    for part in parts {
        problem.add(part, 16, CandidateKind::Vector, 1, []);
        problem.add(part, 0, CandidateKind::Vector, 1, [whole]);
    }
    problem.roots = parts.into();
    assert_eq!(Solver::new(&problem).search(SearchDepth::GroupMoves).unwrap().cost, 22);
}

/// Two counters of one loop read each other, so moving either alone costs a copy more than it saves.
#[test]
fn search_moves_phis_that_pay_only_together() {
    let mut problem = Problem::new(8, 0);
    for phi in 0..2 {
        let (mut options, other) = (Vec::new(), 1 - phi);
        for (bank, step) in [(0, 20), (1, 15)] {
            let (value, next) = (Slot(4 * phi + bank), Slot(4 * phi + 2 + bank));
            options.push(PhiOption {
                candidate: CandidateId::new(problem.candidates.len()),
                inputs: vec![next],
            });
            problem.add(value, 0, CandidateKind::Given, 0, []);
            problem.add(value, 16, CandidateKind::Copy, 0, [Slot(4 * phi + 1 - bank)]);
            problem.add(next, step, CandidateKind::Vector, 1, [value, Slot(4 * other + bank)]);
        }
        problem.phis.push(options);
    }
    let solver = Solver::new(&problem);
    assert_eq!(
        [SearchDepth::Swaps, SearchDepth::GroupMoves].map(|depth| solver.search(depth).unwrap().cost),
        [40, 30]
    );
}

#[test]
fn a_users_extractor_must_give_a_cover() {
    struct Always(Option<usize>);

    impl Extractor for Always {
        fn extract(&self, problem: &CoverProblem) -> Vec<Option<usize>> {
            vec![self.0; problem.slots().len()]
        }
    }

    let mut problem = Problem::new(2, 0);
    for slot in 0..2 {
        problem.add(Slot(slot), 9, CandidateKind::Vector, 0, []);
        problem.add(Slot(slot), 1, CandidateKind::Copy, 0, [Slot(1 - slot)]);
    }
    problem.roots = vec![Slot(0), Slot(1)];
    let solver = Solver::new(&problem);
    let cost = |pick| solver.run_extractor(&Always(pick), solver.greedy().unwrap()).map(|cover| cover.cost);
    assert_eq!(cost(Some(0)).unwrap(), 18);
    assert!(cost(Some(1)).unwrap_err().to_string().contains("depends on itself"));
    assert!(
        [None, Some(2)].into_iter().all(|pick| cost(pick).unwrap_err().to_string().contains("is needed"))
    );
}

/// Builds the problem from the page's first table, and checks each row of its second.
#[test]
fn the_manuals_example_is_true() {
    const SLOTS: [&str; 9] = ["p", "x", "y", "q", "z", "w", "uv", "u", "v"];
    let page = include_str!("../../../docs/extraction.md");
    let slot = |name: &str| SLOTS.iter().position(|&known| known == name).map(Slot::new);
    let mut problem = Problem::new(SLOTS.len(), 0);
    for line in page.lines() {
        let cells: Vec<_> = line.split('|').map(|cell| cell.trim().trim_matches('`')).collect();
        let [_, name, uses, first, second, _] = cells[..] else { continue };
        let Some(own) = slot(name) else { continue };
        problem.expected_uses[own] = uses.parse().unwrap();
        for (call, cost) in [first, second].into_iter().filter_map(|cell| cell.split_once("`: ")) {
            let operands = call.split([' ', ',']).filter_map(slot);
            problem.add(own, cost.parse().unwrap(), CandidateKind::Vector, 1, operands);
        }
    }
    problem.roots = ["x", "y", "z", "w", "u", "v"].into_iter().filter_map(slot).collect();

    let solver = Solver::new(&problem);
    let mut working = solver.seed(Policy::AreaFlow).unwrap();
    working.swap_each();
    let rival = working.rival(rivals::Assumption::UnusedShared).unwrap();
    working.take_patches(&rival);
    let (exact, bound) = solver.solve_exactly(solver.tree().unwrap(), 1000);
    assert_eq!([bound, solver.search(SearchDepth::GroupMoves).unwrap().cost], [exact.cost; 2]);
    for (method, cover) in [
        ("tree costs", solver.tree().unwrap()),
        ("area flow", solver.area_flow().unwrap()),
        ("swaps", solver.search(SearchDepth::Swaps).unwrap()),
        ("the third rival", rival),
        ("swaps and its patch", working.finish()),
        ("exact", exact),
    ] {
        let [first, second, third] = [0, 3, 6].map(|start| {
            let live = (start..start + 3).filter(|&slot| cover.use_counts[slot] > 0);
            live.map(|slot| problem.candidates[cover.choices[slot]].cost).sum::<u32>()
        });
        let row = format!("| {method} | {first} | {second} | {third} | {} |", cover.cost);
        assert!(page.contains(&row), "the page lacks {row}");
    }
}

/// One phi in two locations, slots 0 and 1, with a copy each way. Slot 2 is its input and slot 3 the root.
fn problem_with_a_phi() -> Problem {
    let (mut problem, mut options) = (Problem::new(4, 0), Vec::new());
    for here in 0..2 {
        options.push(PhiOption { candidate: CandidateId(2 * here), inputs: vec![Slot(2)] });
        problem.add(Slot(here), 0, CandidateKind::Given, 0, []);
        problem.add(Slot(here), 5, CandidateKind::Copy, 0, [Slot(1 - here)]);
    }
    problem.add(Slot(2), 1, CandidateKind::Scalar, 1, []);
    problem.add(Slot(3), 2, CandidateKind::Vector, 1, [Slot(1)]);
    problem.phis.push(options);
    problem.roots.push(Slot(3));
    problem
}

#[test]
fn a_broken_problem_is_reported() {
    let fault = |damage: fn(&mut Problem)| {
        let mut problem = problem_with_a_phi();
        damage(&mut problem);
        problem.validate().unwrap_err()
    };
    assert_eq!(problem_with_a_phi().validate(), Ok(()));
    assert!(
        fault(|problem| problem.add(Slot(3), 0, CandidateKind::Copy, 0, [Slot(4)])).contains("names slot 4")
    );
    assert!(fault(|problem| problem.roots.push(Slot(4))).contains("root slot 4"));
    assert!(fault(|problem| problem.expected_uses[1] = 0).contains("expects no use"));
    assert!(fault(|problem| problem.phis[0].clear()).contains("has no option"));
    assert!(fault(|problem| problem.phis[0][0].candidate = CandidateId(1)).contains("has operands"));
    assert!(fault(|problem| problem.phis[0][1].inputs.push(Slot(4))).contains("reads slot 4"));
}

#[test]
fn a_broken_cover_is_reported() {
    let problem = problem_with_a_phi();
    let cover = Solver::new(&problem).greedy().unwrap();
    let fault = |damage: fn(&mut Cover)| {
        let mut cover = cover.clone();
        damage(&mut cover);
        cover.validate(&problem).unwrap_err()
    };
    assert_eq!(cover.validate(&problem), Ok(()));
    assert!(fault(|cover| cover.phi_options.clear()).contains("numbers of slots or phis"));
    assert!(fault(|cover| cover.phi_options[0] = 2).contains("has no option 2"));
    assert!(fault(|cover| cover.phi_options[0] = 1).contains("not taken"));
    assert!(fault(|cover| cover.choices[2] = CandidateId::NONE).contains("none of its candidates"));
    assert!(fault(|cover| cover.choices[2] = cover.choices[3]).contains("none of its candidates"));
    assert!(fault(|cover| cover.choices[0] = CandidateId(1)).contains("depends on itself"));
    assert!(fault(|cover| cover.use_counts[1] = 2).contains("1 uses, but a use count of 2"));
    assert!(fault(|cover| cover.cost = 7).contains("cost 8, but the cover says 7"));
}
