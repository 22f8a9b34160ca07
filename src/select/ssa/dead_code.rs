//! Drops the values that no effect depends on.

use super::{Function, Step, ValueId};

pub fn remove_dead_code(function: &mut Function<'_>) {
    let mut phi_inputs = vec![&[][..]; function.values.len()];
    let mut pure_uses = vec![&[][..]; function.values.len()];
    let mut pending = Vec::new();
    for block in &function.blocks {
        for phi in &block.phis {
            phi_inputs[phi.value.index()] = &phi.inputs;
        }
        for step in block.all_steps() {
            match step {
                Step::Fixed(fixed) if fixed.behaviour.is_pure => {
                    fixed.defs.iter().for_each(|&(value, _)| pure_uses[value.index()] = &fixed.uses);
                }
                _ => pending.extend(step.demands().map(|(value, _)| value)),
            }
        }
    }
    let mut live = vec![false; function.values.len()];
    while let Some(value) = pending.pop() {
        if !std::mem::replace(&mut live[value.index()], true) {
            pending.extend(function[value].node.args());
            pending.extend(phi_inputs[value.index()].iter().map(|&(_, input)| input));
            pending.extend(pure_uses[value.index()].iter().map(|&(used, _)| used));
        }
    }

    let is_live = |value: ValueId| live[value.index()];
    for block in &mut function.blocks {
        block.phis.retain(|phi| is_live(phi.value));
        for steps in [&mut block.entry, &mut block.steps] {
            steps.retain(|step| match step {
                Step::Compute(value) => is_live(*value),
                Step::Fixed(fixed) => {
                    !fixed.behaviour.is_pure || fixed.defs.iter().any(|&(value, _)| is_live(value))
                }
                Step::Access(_) | Step::Effect(_) => true,
            });
        }
    }
}
