//! Turns a loop that goes on while a counter is above 1, and takes 1 from it each time, into a hardware loop.

use rustc_hash::FxHashMap;

use super::code::{Arg, Exit, Var, VirtualCode, VirtualInstr};
use crate::arch::hlx::isa::Symbol;
use crate::select::ssa::{BlockId, Cfg, Dominators};

const LEVELS: u32 = 2;
const MAX_IMMEDIATE_COUNT: i32 = 1023;

/// A loop that can be one.
struct Counted {
    header: BlockId,
    preheader: BlockId,
    /// The block whose branch tests the counter, and the two that it leads to.
    tester: BlockId,
    targets: [BlockId; 2],
    count: Arg,
}

/// The counters are left for the removal of dead code.
pub fn form_hardware_loops(function: &mut VirtualCode<'_>) {
    let (cfg, mut lowest_free) = (function.cfg(), vec![0; function.blocks.len()]);
    let dominators = Dominators::new(&cfg);
    // A callee may use both levels.
    for &id in cfg.order.iter().filter(|&&id| function.blocks[id].has_call()) {
        cfg.loops_around(id).for_each(|header| lowest_free[header] = LEVELS);
    }
    let ops = function.groups().map(|group| &group.0[0]);
    let definitions = ops.filter_map(|op| Some((*op.result.first()?, op))).collect();
    let counted = |&tester: &BlockId| counted(function, &cfg, &dominators, &definitions, tester);
    let mut loops: Vec<_> = cfg.order.iter().filter_map(counted).collect();
    // Inner loops come first.
    loops.sort_by_key(|own| std::cmp::Reverse(cfg.rank[own.header]));
    loops.dedup_by_key(|own| own.header);
    for Counted { header, preheader, tester, targets, count } in loops {
        let level @ ..LEVELS = lowest_free[header] else { continue };
        cfg.loops_around(header).for_each(|outer| lowest_free[outer] = lowest_free[outer].max(level + 1));
        let opcode = format!("J2_loop{level}{}", if matches!(count, Arg::Number(_)) { 'i' } else { 'r' });
        let setup = function.op(&opcode, &[], [Arg::Symbol(Symbol::Label(targets[0].index())), count]);
        function.blocks[preheader].groups.push(setup.into());
        function.blocks[tester].exit = Exit::EndLoop(level, targets);
    }
}

fn counted(
    function: &VirtualCode<'_>,
    cfg: &Cfg,
    dominators: &Dominators,
    definitions: &FxHashMap<Var, &VirtualInstr<'_>>,
    tester: BlockId,
) -> Option<Counted> {
    let Exit::Branch(predicate, targets) = function.blocks[tester].exit else { return None };
    let (header, test) = (cfg.loops_around(tester).next()?, definitions.get(&predicate)?);
    let ("C2_cmpgtui", [counter, Arg::Number(1)]) = (test.form.name(), &test.inputs[..]) else { return None };
    let phi = function.blocks[header].phis.iter().find(|phi| counter.vars() == [phi.result])?;
    let &[first, second] = &phi.inputs[..] else { return None };
    let [(preheader, count), (latch, next)] =
        if cfg.is_back_edge(first.0, header) { [second, first] } else { [first, second] };
    // Layout puts the start right after the preheader, since the setup reaches only 256 bytes.
    let is_simple = targets.map(|to| cfg.loop_holds(header, to)) == [true, false]
        && dominators.dominates(tester, latch)
        && !cfg.loop_holds(header, preheader)
        && cfg.loops_around(targets[0]).next() == Some(header);
    let constant = definitions.get(&count).filter(|op| op.form.name() == "A2_tfrsi").map(|op| &op.inputs[0]);
    let count = match constant {
        Some(&Arg::Number(number @ 1..=MAX_IMMEDIATE_COUNT)) => Arg::Number(number),
        _ => Arg::one(count),
    };
    (is_simple && definitions.get(&next)?.as_increment() == Some((phi.result, -1))).then_some(Counted {
        header,
        preheader,
        tester,
        targets,
        count,
    })
}
