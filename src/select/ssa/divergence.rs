//! Makes two effects of divergent control flow explicit.
//!
//! - Temporal divergence. Lanes leave a loop at different iterations, so a value that is read after the loop is copied,
//!   inside it, to a vector register. Each lane then keeps the value of its own last iteration.
//! - Divergent booleans. All lanes share one lane mask, so a block may write only its active lanes' bits. A phi of such a
//!   boolean, or a read of it after a loop, becomes a mask into which each block merges those bits.

use super::ValueId;
use rustc_hash::FxHashMap;

use super::lane_mask::LaneMask;
use super::uniformity::Divergence;
use super::{BlockId, Fixed, FunctionBuilder, Phi, Step};
use crate::rules::term::{Facts, Graph, Node, Op};

/// `pin(copy, value)` is the target's instruction that copies `value` to `copy` in the active lanes only.
pub fn lower_divergence(
    builder: &mut FunctionBuilder<'_, '_>,
    divergence: &Divergence<'_>,
    pin: &dyn Fn(ValueId, ValueId) -> Fixed,
) {
    let mut pass = DivergenceLowering { builder, divergence, pin, kept: FxHashMap::default() };
    for &block in &divergence.cfg.order {
        pass.replace_escaping_uses(block);
    }
    for &block in &divergence.cfg.order {
        let function = &mut pass.builder.function;
        let phis = std::mem::take(&mut function.blocks[block].phis);
        let (masks, others): (Vec<_>, _) =
            phis.into_iter().partition(|phi| is_lane_mask(function.facts(phi.value)));
        function.blocks[block].phis = others;
        masks.into_iter().for_each(|phi| pass.merge_phi(block, &phi));
    }
}

struct DivergenceLowering<'l, 'a, 't> {
    builder: &'l mut FunctionBuilder<'a, 't>,
    divergence: &'l Divergence<'l>,
    pin: &'l dyn Fn(ValueId, ValueId) -> Fixed,
    /// By value and loop header: the copy or the mask that carries the value out of that loop.
    kept: FxHashMap<(ValueId, BlockId), ValueId>,
}

fn is_lane_mask(facts: &Facts) -> bool {
    facts.width == 1 && !facts.uniform
}

impl DivergenceLowering<'_, '_, '_> {
    fn replace_escaping_uses(&mut self, block: BlockId) {
        let mut readers = Vec::new();
        for phi in 0..self.builder.function.blocks[block].phis.len() {
            for input in 0..self.builder.function.blocks[block].phis[phi].inputs.len() {
                let Phi { value, inputs, .. } = &self.builder.function.blocks[block].phis[phi];
                // A merge reads its input at the end of the block that it comes from.
                let (from, old) = inputs[input];
                let user = if is_lane_mask(self.builder.facts(*value)) { from } else { block };
                let new = self.readable(old, user, &mut readers);
                self.builder.function.blocks[user].steps.append(&mut readers);
                self.builder.function.blocks[block].phis[phi].inputs[input].1 = new;
            }
        }
        let own = &mut self.builder.function.blocks[block];
        let mut lists = [&mut own.entry, &mut own.steps, &mut own.exit].map(std::mem::take);
        for step in lists.iter_mut().flatten() {
            match step {
                Step::Compute(value) => {
                    let mut node = self.builder.function[*value].node;
                    node.args_mut()
                        .iter_mut()
                        .for_each(|arg| *arg = self.readable(*arg, block, &mut readers));
                    self.builder.function[*value].node = node;
                }
                Step::Fixed(fixed) => {
                    fixed
                        .uses
                        .iter_mut()
                        .for_each(|(value, _)| *value = self.readable(*value, block, &mut readers));
                }
                Step::Access(_) | Step::Effect(_) => {}
            }
        }
        let own = &mut self.builder.function.blocks[block];
        [own.entry, own.steps, own.exit] = lists;
        own.steps.splice(0..0, readers);
    }

    /// What `user` must read in place of `value`. Steps that `user` needs first go to `readers`.
    fn readable(&mut self, value: ValueId, user: BlockId, readers: &mut Vec<Step>) -> ValueId {
        let function = &self.builder.function;
        let (Some(header), Some(home)) =
            (self.divergence.escaped_loop(function, value, user), function[value].block)
        else {
            return value;
        };
        let kept = self.kept.get(&(value, header)).copied().unwrap_or_else(|| self.keep(value, home, header));
        self.kept.insert((value, header), kept);
        if self.builder.facts(value).width > 1 {
            return kept;
        }
        let reader = self.builder.opaque(1, user, 0);
        self.read_mask(reader, kept);
        readers.push(Step::Compute(reader));
        reader
    }

    /// Makes the copy or the mask that carries `value`, from its block `home`, out of the loop at `header`.
    fn keep(&mut self, value: ValueId, home: BlockId, header: BlockId) -> ValueId {
        let facts = *self.builder.facts(value);
        self.builder.line = self.builder.function[value].line;
        if facts.width == 1 {
            let cfg = self.divergence.cfg;
            let mut mask = LaneMask::new(cfg, [header], |block| cfg.loop_holds(header, block));
            mask.write(self.builder, &[(home, value)]);
            return mask.at_end(self.builder, home);
        }
        let copy = self.builder.opaque(facts.width, home, self.builder.now());
        self.builder.function[copy].facts.learn(&Facts { uniform: false, ..facts });
        self.builder.function.blocks[home].steps.push((self.pin)(copy, value).into());
        copy
    }

    fn merge_phi(&mut self, block: BlockId, phi: &Phi) {
        let (cfg, function) = (self.divergence.cfg, &self.builder.function);
        // Lanes wait for this block while the wave runs the other side of a divergent branch to it.
        let parting =
            cfg.predecessors[block].iter().filter(|&&from| function.blocks[from].rejoin == Some(block));
        let mut mask =
            LaneMask::new(cfg, parting.flat_map(|&from| cfg.successors[from].iter().copied()), |other| {
                other != block
            });
        self.builder.line = function[phi.value].line;
        mask.write(self.builder, &phi.inputs);
        let joined = mask.join(self.builder, block);
        self.read_mask(phi.value, joined);
        self.builder.function.blocks[block].steps.insert(0, Step::Compute(phi.value));
    }

    /// Redefines `value` as each lane's bit of `mask`.
    fn read_mask(&mut self, value: ValueId, mask: ValueId) {
        let value = &mut self.builder.function[value];
        value.node = Node::new(Op::LANES_BIT, 1, &[mask]);
        value.facts = Facts { ops: Op::LANES_BIT.bit(), ..Facts::unknown(1) };
    }
}
