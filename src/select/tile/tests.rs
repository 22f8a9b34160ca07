//! The validator and the printers, on the candidates of small functions.

use super::*;
use crate::Selector;
use crate::select::egraph::BlockGraph;
use crate::select::emit::Selected;

/// Combines a uniform value with a divergent one.
const XOR: &str = "---
name: xor
body: |
  bb.0:
    liveins: $vgpr0, $sgpr4
    %0:_(s32) = COPY $vgpr0
    %1:_(s32) = COPY $sgpr4
    %2:_(s32) = G_XOR %0, %1
    $vgpr0 = COPY %2(s32)
    SI_RETURN implicit $vgpr0
";

/// Counts up to a uniform bound, so it has a live-in and a phi with two options.
const LOOP: &str = "---
name: count
body: |
  bb.0:
    successors: %bb.1
    liveins: $sgpr4
    %0:_(s32) = COPY $sgpr4
    %1:_(s32) = G_CONSTANT i32 1
    G_BR %bb.1

  bb.1:
    successors: %bb.1, %bb.2
    %2:_(s32) = G_PHI %1(s32), %bb.0, %3(s32), %bb.1
    %3:_(s32) = G_ADD %2, %1
    %4:_(s1) = G_ICMP intpred(ult), %3(s32), %0
    G_BRCOND %4(s1), %bb.1
    G_BR %bb.2

  bb.2:
    $vgpr0 = COPY %3(s32)
    SI_RETURN implicit $vgpr0
";

/// Selects the only function of `mir`, and returns what `look` makes of it.
fn inspect<T: Send>(mir: &str, look: impl Fn(Selected<'_>) -> T + Sync) -> T {
    let selector = Selector::new().with_cpu("gfx1100");
    selector.inspect("test.mir", mir, |solved| look(solved.selected)).unwrap().1.remove(0)
}

#[test]
fn candidates_and_covers_are_printed() {
    let (candidates, cover, cost) = inspect(XOR, |Selected { linked, cover, tables, .. }| {
        (linked.print(tables), linked.print_cover(cover, tables), cover.cost)
    });
    // The costs are the target's business, so compare the words around them.
    let without_costs = |text: &str| -> Vec<String> {
        let is_no_cost = |word: &&str| word.parse::<u32>().is_err();
        text.lines()
            .map(|line| line.split_whitespace().filter(is_no_cost).collect::<Vec<_>>().join(" "))
            .collect()
    };
    let expected = "block0:
        c0@v         COPY_TO_VGPR32 c0@s
        c0@s         given
        c1@v         given
        c2@v (root)  V_XOR_B32 c0@s, c1@v | c0@v, c1@v";
    assert_eq!(without_costs(&candidates), without_costs(expected));
    let expected = format!(
        "block0:
  c0@s                  0  given
  c1@v                  0  given
  c2@v               {cost:>4}  V_XOR_B32 c0@s, c1@v
total cost {cost}
"
    );
    assert_eq!(cover, expected);
}

#[test]
fn real_candidates_and_covers_are_valid() {
    for mir in
        [LOOP, include_str!("../../../examples/saxpy.mir"), include_str!("../../../examples/carry_save.mir")]
    {
        let verdict = inspect(mir, |Selected { linked, cover, tables, .. }| {
            linked.validate(tables).and_then(|()| cover.validate(&linked.problem))
        });
        assert_eq!(verdict, Ok(()));
    }
}

#[test]
fn a_broken_tiling_is_reported() {
    let fault = |damage: fn(&mut BlockTiling)| {
        inspect(XOR, |Selected { function, cfg, tables, .. }| {
            let block = function.block_ids().next().unwrap();
            let graph = BlockGraph::new(function, cfg, block, tables).unwrap();
            let mut tiling = tile_block(graph.snapshot(), function, block, &[], tables);
            assert_eq!(tiling.validate(tables), Ok(()));
            damage(&mut tiling);
            tiling.validate(tables).unwrap_err()
        })
    };
    assert!(fault(|tiling| tiling.slots.swap(0, 1)).contains("not listed"));
    assert!(fault(|tiling| tiling.candidates[0].slot = 99).contains("slot that does not exist"));
    assert!(fault(|tiling| tiling.candidates[0].args.end -= 1).contains("number of operands"));
    assert!(fault(|tiling| tiling.candidates[0].recipe = Recipe::Result(0)).contains("no tuple"));
    assert!(fault(|tiling| tiling.args[0].source = 99).contains("operand's location"));
    let variable_as_immediate = |tiling: &mut BlockTiling| {
        tiling.args[0] = Arg { holder: Holder::Immediate(0), source: 0, ..tiling.args[0] };
    };
    assert!(fault(variable_as_immediate).contains("does not fit"));
}

#[test]
fn a_broken_link_is_reported() {
    let fault = |damage: fn(&mut LinkedProblem<'_>)| {
        inspect(LOOP, |Selected { function, cfg, linked, tables, .. }| {
            let mut linked = LinkedProblem::new(linked.blocks, function, cfg, tables);
            damage(&mut linked);
            linked.validate(tables).unwrap_err()
        })
    };
    assert!(fault(|linked| linked.problem.candidates[0].slot = link::MISSING).contains("must stay empty"));
    assert!(fault(|linked| linked.phis.clear()).contains("numbers of phis"));
    assert!(fault(|linked| linked.problem.phis[0].swap(0, 1)).contains("mixes locations"));
}
