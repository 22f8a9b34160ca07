//! Rewrites the loops of generic MIR before selection: addresses advance by addition, and a loop whose trip count is
//! known on entry counts down, in the form that the back end turns into a hardware loop.

mod addresses;
mod edits;
mod evolution;
mod polynomial;
mod trip_count;

use crate::machine::{Body, Instr, Operand};
use crate::select::import::{all_successors, number_blocks};
use crate::select::ssa::{BlockId, Cfg, Dominators};

use edits::Edits;
use evolution::Loop;

/// Malformed MIR may copy in a circle.
const MAX_COPIES: usize = 8;

/// What is known of the function before any change.
struct Function<'f, 'a> {
    body: &'f Body<'a>,
    cfg: Cfg,
    dominators: Dominators,
    /// By register: the instruction that defines it, and its block.
    definitions: Vec<Option<(&'f Instr<'a>, BlockId)>>,
}

impl<'f, 'a> Function<'f, 'a> {
    /// The instruction that computes `operand`, behind any copies.
    fn definition(&self, operand: &Operand<'_>) -> Option<&'f Instr<'a>> {
        let own = |operand: &Operand<'_>| Some(self.definitions[operand.register()? as usize]?.0);
        let copied = |instr: &&Instr<'_>| own(instr.uses().first().filter(|_| instr.opcode == "COPY")?);
        std::iter::successors(own(operand), copied).take(MAX_COPIES).last()
    }
}

/// Leaves a malformed body alone, for import to report.
pub fn rewrite_loops(body: &mut Body<'_>) {
    let successors = number_blocks(body).and_then(|numbers| all_successors(body, &numbers));
    let Some(cfg) = successors.ok().filter(|all| !all.is_empty()).and_then(|all| Cfg::new(all).ok()) else {
        return;
    };
    let (mut definitions, mut own_blocks) =
        (vec![None; body.register_names.len()], vec![Vec::new(); body.blocks.len()]);
    for &block in &cfg.order {
        cfg.loops_around(block).take(1).for_each(|header| own_blocks[header].push(block));
        for instr in &body.blocks[block].instrs {
            let registers = instr.defs().iter().filter_map(Operand::register);
            registers.for_each(|register| definitions[register as usize] = Some((instr, block)));
        }
    }
    let function = Function { body, dominators: Dominators::new(&cfg), cfg, definitions };
    let (mut edits, shapes) = (Edits::new(body), trip_count::loop_shapes(&function));
    for blocks in own_blocks {
        if let Some(own) = Loop::new(&function, blocks) {
            addresses::advance_by_addition(&own, &mut edits);
            trip_count::count_down(&own, &shapes[own.header], &mut edits);
        }
    }
    edits.apply(body);
}
