//! Saves EXEC once before a divergent loop, where llc collects the lanes that have left in every turn.
//!
//! ```text
//! before:                                     left = if.break(true, 0)
//! header:  earlier = phi(0, left)
//! latch:   left = if.break(c, earlier)
//!          loop(left)                         loop(c)
//! exit:    end.cf(left)                       end.cf(left)
//! ```
//!
//! The loop ends when all the lanes that entered it have left, so both masks are the same at the exit.

use super::{BREAK, ELSE, END, Edges, IF, LOOP, literal, phi_input};
use crate::machine::{Body, Instr, Operand, Type};
use crate::select::ssa::BlockId;

/// A lane that one of these turns off must not come back, and those that it turns on differ from place to place.
const CHANGE_LANES: [&str; 3] = ["kill", "wqm", "init."];

pub fn save_masks_on_entry(body: &mut Body<'_>) {
    let changes_lanes = |name: &str| CHANGE_LANES.iter().any(|word| name.contains(word));
    if !body.instrs().any(|instr| instr.name() == LOOP)
        || body.instrs().filter_map(Instr::intrinsic).any(changes_lanes)
    {
        return;
    }
    let Some(edges) = Edges::of(body) else { return };
    let mut readers = vec![Vec::new(); body.register_names.len()];
    for (block, own) in body.blocks.iter().enumerate() {
        for instr in own.instrs.iter().filter(|instr| !instr.is_debug()) {
            for register in instr.uses().iter().filter_map(Operand::register) {
                readers[register as usize].push((BlockId::new(block), instr.name()));
            }
        }
    }
    for latch in (0..body.blocks.len()).map(BlockId::new) {
        _ = save_mask(body, latch, &edges, &readers);
    }
}

/// `readers` has, for each register, the block and the name of each instruction that reads it.
fn save_mask(
    body: &mut Body<'_>,
    latch: BlockId,
    edges: &Edges,
    readers: &[Vec<(BlockId, &str)>],
) -> Option<()> {
    let &[exit, header] = &edges.successors[latch][..] else { return None };
    let test = body.blocks[latch].instrs.iter().position(|instr| instr.name() == LOOP)?;
    let left = body.blocks[latch].instrs[test].arguments().first()?.register()?;
    let before = match edges.predecessors[header][..] {
        [before, other] | [other, before] if other == latch && before != latch => before,
        _ => return None,
    };
    let reads_left = |instr: &Instr<'_>| instr.uses().iter().any(|used| used.register() == Some(left));
    let phi = body.blocks[header].instrs.iter().position(|instr| instr.is_phi() && reads_left(instr))?;
    let earlier = body.blocks[header].instrs[phi].defs().first()?.register()?;
    let [(home, BREAK)] = readers[earlier as usize][..] else { return None };
    let merge = body.blocks[home].instrs.iter().position(|instr| {
        instr.name() == BREAK && instr.defs().first().and_then(Operand::register) == Some(left)
    })?;
    let &[condition, _] = body.blocks[home].instrs[merge].arguments() else { return None };
    let initial = phi_input(&body.blocks[header].instrs[phi], body.blocks[before].number())?;

    let inside = readers[left as usize]
        .iter()
        .filter(|&&(block, name)| block != exit || !matches!(name, "G_PHI" | END));
    let parts_lanes = |instr: &Instr<'_>| matches!(instr.name(), IF | ELSE | LOOP);
    if inside.count() != 2 || body.blocks[before].instrs.iter().any(parts_lanes) {
        return None;
    }

    body.blocks[latch].instrs[test].uses_mut()[1] = condition;
    let mut saving = body.blocks[home].instrs.remove(merge);
    body.blocks[header].instrs.remove(phi);
    let all = body.new_register(Type::BOOLEAN);
    saving.uses_mut()[1..].copy_from_slice(&[all, initial]);
    let instrs = &mut body.blocks[before].instrs;
    let end = instrs.iter().position(|instr| instr.opcode.starts_with("G_BR")).unwrap_or(instrs.len());
    instrs.splice(
        end..end,
        [Instr::of("G_CONSTANT", [all], [literal("i1 true")]).in_place_of(&saving), saving],
    );
    Some(())
}
