//! Software pipelining for scalars: in a loop of one block, the scalar work that depends only on the induction
//! variables is done one iteration early, where it has free slots and delays nothing.
//!
//! Arithmetic for an iteration that never comes does no harm. A load could fault, so it is guarded by the predicate
//! that continues the loop.

use rustc_hash::FxHashMap;

use super::code::{Arg, Exit, Phi, Var, VirtualCode, VirtualInstr};
use super::place::MemoryAccess;
use crate::arch::hlx::isa::{File, Role};
use crate::select::ssa::BlockId;

/// Each value that passes from one iteration to the next takes a register throughout.
const MAX_EARLY_OPS: usize = 48;

/// How much of a loop starts early.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Overlap {
    /// The longest chain of instructions.
    pub depth: u32,
    pub has_loads: bool,
}

impl Overlap {
    pub const NONE: Self = Self { depth: 0, has_loads: false };
    pub const CHOICES: [Self; 4] = [
        Self { depth: u32::MAX, has_loads: false },
        Self { depth: 1, has_loads: true },
        Self { depth: 2, has_loads: true },
        Self { depth: u32::MAX, has_loads: true },
    ];
}

struct Pipeliner<'f, 'i> {
    function: &'f mut VirtualCode<'i>,
    block: BlockId,
    preheader: BlockId,
    /// The variables that are known an iteration early: their values in the first iteration and in the next one.
    early: FxHashMap<Var, [Var; 2]>,
    /// What is added to each induction variable, where that is a constant.
    steps: FxHashMap<Var, i32>,
}

/// Does nothing unless `block` is a loop by itself.
pub fn overlap(function: &mut VirtualCode<'_>, block: BlockId, overlap: Overlap) {
    let own = &function.blocks[block];
    let (Exit::Branch(predicate, targets), Some([first, second])) =
        (&own.exit, own.phis.first().map(|phi| &phi.inputs[..]))
    else {
        return;
    };
    if overlap == Overlap::NONE || !targets.contains(&block) || own.has_call() {
        return;
    }
    let (predicate, continues_if_true) = (*predicate, targets[0] == block);
    let preheader = if first.0 == block { second.0 } else { first.0 };
    let mut pipeliner =
        Pipeliner { function, block, preheader, early: FxHashMap::default(), steps: FxHashMap::default() };
    let chosen =
        pipeliner.choose(predicate, Overlap { has_loads: overlap.has_loads && continues_if_true, ..overlap });
    let mut moved = Vec::new();
    let mut is_chosen = chosen.into_iter();
    pipeliner.function.blocks[block].groups.retain(|group| {
        let is_moved = is_chosen.next() == Some(true);
        moved.extend(is_moved.then(|| group.0[0].clone()));
        !is_moved
    });
    moved.iter().for_each(|op| pipeliner.advance(op, predicate));
}

impl<'i> Pipeliner<'_, 'i> {
    /// Finds the induction variables, and returns for each instruction whether it is to move.
    fn choose(&mut self, predicate: Var, overlap: Overlap) -> Vec<bool> {
        let (function, block) = (&*self.function, &self.function.blocks[self.block]);
        let ops: Vec<_> = block.groups.iter().map(|group| &group.0[0]).collect();
        // By variable of the loop: its depth if it can be known early.
        let mut depths: FxHashMap<Var, Option<u32>> =
            block.phis.iter().map(|phi| (phi.result, None)).collect();
        let definitions: FxHashMap<_, _> =
            ops.iter().flat_map(|&op| op.result.iter().map(move |&var| (var, op))).collect();
        depths.extend(definitions.keys().map(|&var| (var, None)));
        let mut updates = Vec::new();
        for phi in &block.phis {
            let Some((first, next)) = phi.input_from(self.preheader).zip(phi.input_from(self.block)) else {
                continue;
            };
            let Some(update) =
                definitions.get(&next).filter(|op| matches!(op.form.name(), "A2_addi" | "A2_add"))
            else {
                continue;
            };
            if update.read().filter(|var| depths.contains_key(var)).eq([phi.result]) {
                self.early.insert(phi.result, [first, next]);
                self.steps.extend(update.as_increment());
                updates.push(next);
            }
        }
        depths.extend(self.early.keys().map(|&var| (var, Some(0))));

        let (mut chosen, mut stores) = (Vec::new(), Vec::<&MemoryAccess>::new());
        let mut room = MAX_EARLY_OPS;
        for op in ops {
            let is_free = match (op.form.role, &op.place) {
                (Role::Compute, _) => true,
                (Role::Load(_), Some(place)) => {
                    overlap.has_loads
                        && function.isa.variant(op.form, "guarded").is_some()
                        && !place.is_volatile
                        && !stores.iter().any(|store| store.conflicts_with(place))
                }
                _ => false,
            };
            stores.extend(op.place.as_ref().filter(|place| place.is_store));
            let is_word = matches!(op.result[..], [var] if function.variables[var].file == File::Scalar);
            let depth = op
                .read()
                .try_fold(1, |most, var| Some(most.max(1 + depths.get(&var).copied().unwrap_or(Some(0))?)));
            let is_update = op.result.iter().any(|var| updates.contains(var) || *var == predicate);
            let depth =
                depth.filter(|&depth| is_free && is_word && !is_update && depth <= overlap.depth && room > 0);
            room -= usize::from(depth.is_some());
            op.result.iter().for_each(|&var| _ = depths.insert(var, depth));
            chosen.push(depth.is_some());
        }
        chosen
    }

    /// Computes `op` before the loop for the first iteration, and at the end of each for the next. Its result becomes a
    /// phi of the two.
    fn advance(&mut self, op: &VirtualInstr<'i>, predicate: Var) {
        let [first, mut next] = [0, 1].map(|side| {
            let mut copy =
                VirtualInstr { result: self.function.fresh_operand(File::Scalar, false), ..op.clone() };
            copy.rename_inputs(|var| self.early.get(&var).map_or(var, |values| values[side]));
            copy.place.iter_mut().for_each(|place| place.base = None);
            copy
        });
        // With the step in its constant, it need not wait for the next value of an induction variable.
        let stepped =
            op.form.base_and_offset().or(op.as_increment().map(|_| [0, 1])).and_then(|[base, offset]| {
                let (base, Arg::Number(offset)) = (op.inputs[base].vars()[0], &op.inputs[offset]) else {
                    return None;
                };
                Some((base, *offset, *self.steps.get(&base)?))
            });
        let mut increment = None;
        match (stepped, &mut next.place) {
            (Some((_, _, step)), None) => next.inputs = vec![Arg::one(op.result[0]), Arg::Number(step)],
            (Some((base, offset, step)), Some(place)) => {
                let [start, pointer, advanced] = [(); 3].map(|()| self.function.fresh(File::Scalar));
                let sum = |result, from, by| {
                    self.function.op("A2_addi", &[result], [Arg::one(from), Arg::Number(by)])
                };
                let starting = sum(start, self.early[&base][0], offset.wrapping_add(step));
                increment = Some(sum(advanced, pointer, step).into());
                self.function.blocks[self.preheader].groups.push(starting.into());
                self.add_phi(pointer, [start, advanced]);
                (next.inputs, place.owns_pointer) = (vec![Arg::one(pointer), Arg::Number(0)], true);
            }
            (None, _) => {}
        }
        if let Some(guarded) = self.function.isa.variant(op.form, "guarded") {
            next.form = guarded;
            next.inputs.insert(0, Arg::one(predicate));
        }
        let values = [first.result[0], next.result[0]];
        self.steps.extend(stepped.filter(|_| op.place.is_none()).map(|(_, _, step)| (op.result[0], step)));
        self.early.insert(op.result[0], values);
        self.add_phi(op.result[0], values);
        self.function.blocks[self.preheader].groups.push(first.into());
        self.function.blocks[self.block].groups.extend([next.into()].into_iter().chain(increment));
    }

    fn add_phi(&mut self, result: Var, [first, next]: [Var; 2]) {
        let inputs = vec![(self.preheader, first), (self.block, next)];
        self.function.blocks[self.block].phis.push(Phi { result, inputs });
    }
}
