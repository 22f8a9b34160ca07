//! Orders the blocks, ends each with its jumps, and packs it.

use super::bundle::{Bundle, Bundled};
use super::code::{Exit, VirtualCode};
use super::copies;
use super::finished::Code;
use super::pack::pack;
use crate::arch::hlx::isa::{Instr, Symbol};
use crate::arch::hlx::packet::{self, Packet};
use crate::error::Result;
use crate::select::ssa::{BlockId, Cfg};

/// A block that returns is copied to those that jump to it, if it has no more bundles than this.
const MAX_COPIED_BUNDLES: usize = 3;

struct Layout<'l, 'i> {
    function: &'l VirtualCode<'i>,
    blocks: Vec<Bundled<'i>>,
    cfg: Cfg,
    /// By block: where a jump to it can go instead.
    targets: Vec<BlockId>,
}

/// Joins `blocks` into the function's final code. Fails if a jump is out of range.
pub fn lay_out<'i>(function: &VirtualCode<'i>, blocks: Vec<Bundled<'i>>) -> Result<Code<'i>> {
    let targets = (0..blocks.len()).map(BlockId::new).collect();
    let mut layout = Layout { function, blocks, cfg: function.cfg(), targets };
    let order = layout.order();
    let (mut code, mut starts) = (Code::new(layout.blocks.len()), vec![0; layout.blocks.len()]);
    // The entry block holds the prologue, and shares its packets with the block after it.
    let mut bundles = Vec::new();
    for (position, &id) in order.iter().enumerate() {
        let next = order.get(position + 1).copied();
        bundles.extend(layout.with_jumps(id, next));
        if let (Exit::Jump(to), BlockId(0)) = (&function.blocks[id].exit, id)
            && next == Some(*to)
            && layout.cfg.predecessors[*to].len() == 1
            && !bundles.iter().any(|bundle| bundle.is_closing)
        {
            continue;
        }
        starts[id] = code.packets.len();
        copies::read_sources(&mut bundles);
        if bundles.last().is_some_and(|last| matches!(last.instrs[0].form.name(), "J2_jumpr" | "L4_return")) {
            copies::compute_results_in_place(&mut bundles);
        }
        let mut packets = pack(function.isa, &std::mem::take(&mut bundles));
        let Exit::EndLoop(level, [_, exit]) = function.blocks[id].exit else {
            packets.into_iter().for_each(|packet| layout.emit(&mut code, packet, None, id));
            continue;
        };
        // The mark is in a word that is not the last.
        let mut last = packets.pop().unwrap_or_default();
        while packet::word_count(&last.instrs) < level as usize + 2 {
            last.instrs.push(function.isa.instr("A2_nop", &[]));
        }
        packets.into_iter().for_each(|packet| layout.emit(&mut code, packet, None, id));
        layout.emit(&mut code, last, Some(level), id);
        let leaving = pack(function.isa, &layout.leaving_for(exit, next));
        leaving.into_iter().for_each(|packet| layout.emit(&mut code, packet, None, exit));
    }
    code.finish(&starts, &layout.cfg)?;
    Ok(code)
}

impl<'i> Layout<'_, 'i> {
    /// Adds a packet that runs as often as `block`.
    fn emit(
        &self,
        code: &mut Code<'i>,
        Bundle { instrs, .. }: Bundle<'i>,
        ends_loop: Option<u32>,
        block: BlockId,
    ) {
        let order = packet::arrange(&instrs.iter().collect::<Vec<_>>()).expect("packing checked it");
        let instrs = order.into_iter().map(|index| instrs[index].clone()).collect();
        code.push(Packet { instrs, ends_loop }, block, self.function.blocks[block].weight);
    }

    /// Returns the blocks that are needed, in their order. Jumps bypass an empty block that only jumps on.
    fn order(&mut self) -> Vec<BlockId> {
        let (mut order, mut is_needed) = (block_order(&self.cfg), vec![false; self.blocks.len()]);
        for (id, block) in self.function.blocks.iter().enumerate() {
            if let Exit::EndLoop(_, [start, _]) = block.exit {
                // The loop is turned so that it begins where the hardware goes back to.
                let header = self.cfg.loops_around(BlockId::new(id)).next().expect("it ends a loop");
                let first = order.iter().position(|&it| self.cfg.loop_holds(header, it)).unwrap_or(0);
                let length = order[first..].iter().take_while(|&&it| self.cfg.loop_holds(header, it)).count();
                let turn = order[first..][..length].iter().position(|&it| it == start).unwrap_or(0);
                order[first..][..length].rotate_left(turn);
                is_needed[start] = true;
            }
        }
        is_needed[0] = true;
        for &id in
            self.cfg.order.iter().rev().filter(|&&id| !is_needed[id] && self.blocks[id].bundles.is_empty())
        {
            // One block of an empty loop stays.
            if let Exit::Jump(to) = self.function.blocks[id].exit {
                self.targets[id] = self.target(to);
            }
        }
        for &id in order.iter().filter(|&&id| self.target(id) == id) {
            for (side, &to) in self.function.blocks[id].exit.successors().iter().enumerate() {
                let is_copied = match self.function.blocks[id].exit {
                    Exit::Branch(_, both) => self.returning_side(both) == Some(side),
                    _ => self.is_short_return(self.target(to)),
                };
                is_needed[self.target(to)] |= !is_copied;
            }
        }
        order.retain(|&id| is_needed[id]);
        order
    }

    fn target(&self, mut block: BlockId) -> BlockId {
        while self.targets[block] != block {
            block = self.targets[block];
        }
        block
    }

    fn is_short_return(&self, block: BlockId) -> bool {
        matches!(self.function.blocks[block].exit, Exit::Return(_))
            && self.blocks[block].bundles.len() <= MAX_COPIED_BUNDLES
    }

    /// The side of a branch that does nothing but return.
    fn returning_side(&self, both: [BlockId; 2]) -> Option<usize> {
        both.iter().position(|&to| {
            matches!(&self.blocks[self.target(to)].bundles[..], [only] if only.instrs[0].form.name() == "J2_jumpr")
        })
    }

    fn jump(&self, opcode: &str, values: &[i32], to: BlockId) -> Bundle<'i> {
        Instr { symbol: Some(Symbol::Label(to.index())), ..self.function.isa.instr(opcode, values) }.into()
    }

    fn going_to(&self, to: BlockId, next: Option<BlockId>) -> Vec<Bundle<'i>> {
        let to = self.target(to);
        if next == Some(to) { Vec::new() } else { vec![self.jump("J2_jump", &[0], to)] }
    }

    /// Like [`Self::going_to`], but with a copy of a short block that returns, unless that comes next.
    fn leaving_for(&self, to: BlockId, next: Option<BlockId>) -> Vec<Bundle<'i>> {
        match self.target(to) {
            to if self.is_short_return(to) && next != Some(to) => self.blocks[to].bundles.clone(),
            to => self.going_to(to, next),
        }
    }

    /// Returns the bundles of a block that `next` follows. The end of a hardware loop is not among them.
    fn with_jumps(&self, id: BlockId, next: Option<BlockId>) -> Vec<Bundle<'i>> {
        let Bundled { bundles, predicate } = &self.blocks[id];
        let mut bundles = bundles.clone();
        match self.function.blocks[id].exit {
            Exit::Return(_) | Exit::EndLoop(..) => {}
            Exit::Jump(to) => bundles.extend(self.leaving_for(to, next)),
            Exit::Branch(_, both) => {
                let returning = self.returning_side(both);
                let side = returning.unwrap_or(usize::from(next == Some(self.target(both[0]))));
                let (sense, taken) = (["t", "f"][side], self.target(both[side]));
                bundles.push(match returning {
                    Some(_) => {
                        let address = self.blocks[taken].bundles[0].instrs[0].values[0];
                        self.function.isa.instr(&format!("J2_jumpr{sense}"), &[*predicate, address]).into()
                    }
                    None => {
                        let hint = if self.cfg.is_back_edge(id, taken) { "pt" } else { "" };
                        self.jump(&format!("J2_jump{sense}{hint}"), &[*predicate, 0], taken)
                    }
                });
                bundles.extend(self.going_to(both[1 - side], next));
            }
        }
        bundles
    }
}

/// Returns the order of the blocks: each after its forward predecessors, with a loop's blocks kept together.
fn block_order(cfg: &Cfg) -> Vec<BlockId> {
    let forward =
        |to: BlockId| cfg.predecessors[to].iter().filter(|&&from| !cfg.is_back_edge(from, to)).count();
    let mut waiting: Vec<usize> = (0..cfg.order.len()).map(|block| forward(BlockId::new(block))).collect();
    let (mut order, mut ready) = (Vec::<BlockId>::new(), vec![BlockId(0)]);
    let shared = |last: Option<&BlockId>, block: BlockId| {
        last.map_or(0, |&last| cfg.loops_around(last).filter(|&header| cfg.loop_holds(header, block)).count())
    };
    while let Some(best) = (0..ready.len()).max_by_key(|&index| shared(order.last(), ready[index])) {
        let block = ready.remove(best);
        order.push(block);
        for &next in cfg.successors[block].iter().rev().filter(|&&next| !cfg.is_back_edge(block, next)) {
            waiting[next] -= 1;
            ready.extend((waiting[next] == 0).then_some(next));
        }
    }
    order
}
