//! Repeats a vector load for each instruction that reads it. A load needs no register of its own, so this is cheaper
//! than a spill.

use rustc_hash::FxHashMap;

use super::code::{Group, Var, VirtualCode, VirtualInstr};
use crate::arch::hlx::isa::{File, Role};

/// `function` is still in SSA form, with one instruction in each group.
pub fn repeat_loads(function: &mut VirtualCode<'_>) {
    for block in 0..function.blocks.len() {
        // The loads whose memory is still as it was, by their results.
        let (mut loads, mut groups) =
            (FxHashMap::<Var, VirtualInstr<'_>>::default(), Vec::<Group<'_>>::new());
        for mut group in std::mem::take(&mut function.blocks[block].groups) {
            let op = &mut group.0[0];
            // A packet has one load.
            let repeated =
                op.read().filter_map(|var| loads.get(&var)).last().filter(|_| op.form.role == Role::Compute);
            if let Some(load) = repeated {
                let again = function.fresh_operand(File::Vector, false);
                op.rename_inputs(|var| if var == load.result[0] { again[0] } else { var });
                groups.push(VirtualInstr { result: again, ..load.clone() }.into());
            }
            match &op.place {
                Some(place) if place.is_store => {
                    loads.retain(|_, load| load.place.as_ref().is_some_and(|own| !own.conflicts_with(place)))
                }
                Some(place) if op.form.loads_block() && !place.is_volatile => {
                    _ = loads.insert(op.result[0], op.clone())
                }
                _ => {}
            }
            groups.push(group);
        }
        function.blocks[block].groups = groups;
    }
    let counts = function.use_counts();
    let is_unused = |op: &VirtualInstr<'_>| {
        op.form.loads_block()
            && counts[op.result[0]] == 0
            && op.place.as_ref().is_some_and(|place| !place.is_volatile)
    };
    function.blocks.iter_mut().for_each(|block| block.groups.retain(|group| !is_unused(&group.0[0])));
}
