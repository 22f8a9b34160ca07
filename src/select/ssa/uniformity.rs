//! Finds the values on which all active lanes agree.
//!
//! A value differs by lane if an operand does, if it is a phi where lanes that took different ways
//! meet again, or if it is read after a loop that lanes leave at different times. Control flow is
//! structured, so lanes that part at a branch meet only at its [`super::Block::rejoin`].

use super::{BlockId, Cfg, Fixed, Function, Phi, Step, ValueId};
use crate::rules::lang::Tables;
use crate::rules::term::Op;

/// Where lanes diverge and reconverge.
#[derive(Debug)]
pub struct Divergence<'c> {
    pub cfg: &'c Cfg,
    is_rejoin: Vec<bool>,
    /// By loop header: whether lanes may leave the loop at different iterations.
    has_divergent_exit: Vec<bool>,
}

impl<'c> Divergence<'c> {
    fn new(function: &Function<'_>, cfg: &'c Cfg) -> Self {
        let count = function.blocks.len();
        let (mut is_rejoin, mut has_divergent_exit) = (vec![false; count], vec![false; count]);
        for block in function.block_ids() {
            if let Some(rejoin) = function.blocks[block].rejoin {
                is_rejoin[rejoin] = true;
                cfg.loops_left(block, rejoin).for_each(|header| has_divergent_exit[header] = true);
            }
        }
        Self { cfg, is_rejoin, has_divergent_exit }
    }

    /// The outermost loop that lanes leave at different times, on the way from `value` to a use in `user`.
    pub fn escaped_loop(&self, function: &Function<'_>, value: ValueId, user: BlockId) -> Option<BlockId> {
        let defined =
            function[value].block.filter(|&block| block != user && !function[value].belongs_to_wave)?;
        self.cfg.loops_left(defined, user).filter(|&header| self.has_divergent_exit[header]).last()
    }

    fn is_uniform_in(&self, function: &Function<'_>, value: ValueId, user: BlockId) -> bool {
        function[value].facts.uniform && self.escaped_loop(function, value, user).is_none()
    }
}

/// Sets the `uniform` fact of every live value.
pub fn find_uniform_values<'c>(function: &mut Function<'_>, cfg: &'c Cfg, tables: &Tables) -> Divergence<'c> {
    let divergence = Divergence::new(function, cfg);
    let mut blocks = std::mem::take(&mut function.blocks);
    for block in &blocks {
        let following =
            block.steps.iter().filter_map(inherits_uniformity).flat_map(|fixed| &fixed.defs).map(|def| def.0);
        let values = block.phis.iter().map(|phi| phi.value).chain(block.computed()).chain(following);
        values.for_each(|value| function[value].facts.uniform = true);
    }
    mark_wave_phis(function, blocks.iter().flat_map(|block| &block.phis).collect());

    // Values start uniform and can only become divergent, so this ends.
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &id in &cfg.order {
            let block = &mut blocks[id];
            for phi in &mut block.phis {
                let is_wave = function[phi.value].belongs_to_wave;
                let is_rejoin = divergence.is_rejoin[id];
                phi.needs_uniform_location = is_wave || is_rejoin;
                let uniform = is_wave
                    || (!is_rejoin || has_one_defined_input(function, phi))
                        && phi.inputs.iter().all(|&(_, input)| divergence.is_uniform_in(function, input, id));
                changed |= std::mem::replace(&mut function[phi.value].facts.uniform, uniform) != uniform;
            }
            for step in &block.steps {
                if let Step::Compute(value) = *step {
                    let node = function[value].node;
                    let operands = node.args().iter().all(|&arg| divergence.is_uniform_in(function, arg, id));
                    let uniform = tables.operators.is_uniform(node.op, operands);
                    changed |= std::mem::replace(&mut function[value].facts.uniform, uniform) != uniform;
                } else if let Some(fixed) = inherits_uniformity(step) {
                    let uniform =
                        fixed.uses.iter().all(|&(used, _)| divergence.is_uniform_in(function, used, id));
                    for &(value, _) in &fixed.defs {
                        changed |= std::mem::replace(&mut function[value].facts.uniform, uniform) != uniform;
                    }
                }
            }
        }
        // Without a loop, one pass in order has seen every input before its phi.
        changed &= cfg.order.iter().any(|&block| cfg.loops_around(block).next().is_some());
    }
    function.blocks = blocks;
    divergence
}

/// The step, if it is a fixed instruction whose results are uniform when its operands are.
fn inherits_uniformity(step: &Step) -> Option<&Fixed> {
    if let Step::Fixed(fixed) = step { fixed.behaviour.uniform.is_none().then_some(fixed) } else { None }
}

/// A phi with an input that belongs to the wave, such as a saved EXEC mask, belongs to the wave too.
fn mark_wave_phis(function: &mut Function<'_>, mut unmarked: Vec<&Phi>) {
    loop {
        let before = unmarked.len();
        unmarked.retain(|phi| {
            let is_wave = phi.inputs.iter().any(|&(_, input)| function[input].belongs_to_wave);
            function[phi.value].belongs_to_wave = is_wave;
            !is_wave
        });
        if unmarked.len() == before {
            return;
        }
    }
}

fn has_one_defined_input(function: &Function<'_>, phi: &Phi) -> bool {
    let mut defined =
        phi.inputs.iter().map(|&(_, input)| input).filter(|&input| function[input].node.op != Op::UNDEF);
    defined.next().is_none_or(|first| defined.all(|other| other == first))
}
