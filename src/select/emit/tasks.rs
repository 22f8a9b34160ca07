//! Lists what a block must emit, in the input's order.

use smallvec::SmallVec;

use super::Emitter;
use crate::rules::lang::Holder;
use crate::rules::term::{Access, Graph};
use crate::select::extract::CandidateKind;
use crate::select::ssa::{Fixed, Step};
use crate::select::tile::Arg;

#[derive(Clone, Copy)]
pub struct Task<'s> {
    /// The line of the input that it is done for.
    pub line: u32,
    pub work: Work<'s>,
}

#[derive(Clone, Copy)]
pub enum Work<'s> {
    Slot(u32),
    Fixed(&'s Fixed),
}

impl<'s> Emitter<'s> {
    /// The tasks that come before the block's exit. They fill its `live` slots, of which the `kept` must be there at the
    /// end.
    pub(super) fn tasks_in_input_order(&mut self, live: &[u32], kept: &[u32]) -> Vec<Task<'s>> {
        let own = &self.selected.function.blocks[self.block];
        let mut accesses =
            Vec::from_iter(live.iter().filter_map(|&slot| Some((self.access(slot)?.time, slot))));
        accesses.sort_by_key(|&(time, _)| time);
        let mut tasks = self.tasks_of(own.entry.iter().chain(&own.steps), &accesses);
        kept.iter().for_each(|&slot| self.list(slot, &mut tasks));
        tasks
    }

    /// `accesses` has the time of each slot that accesses memory, in order.
    pub(super) fn tasks_of(
        &mut self,
        steps: impl IntoIterator<Item = &'s Step>,
        accesses: &[(u32, u32)],
    ) -> Vec<Task<'s>> {
        let (tiling, mut accesses, mut tasks) = (self.tiling(), accesses.iter().peekable(), Vec::new());
        for step in steps {
            let line = step.line(self.selected.function).unwrap_or(0);
            self.output.source_line = line;
            for (value, location) in step.demands() {
                self.list(tiling.slot_of(value, location).expect("every root is covered"), &mut tasks);
            }
            match step {
                Step::Access(now) => {
                    while let Some(&(_, slot)) = accesses.next_if(|(time, _)| time <= now) {
                        self.list(slot, &mut tasks);
                    }
                }
                Step::Compute(value) => {
                    let class =
                        tiling.graph.class_of(*value).filter(|&class| tiling.graph.facts(class).width > 0);
                    let Some(class) = class else { continue };
                    if !self.debug_locations.is_empty() {
                        self.credit_halves(class);
                    }
                    for slot in self
                        .selected
                        .tables
                        .location_ids()
                        .filter_map(|location| tiling.slot_at(class, location))
                    {
                        if self.is_live(slot) && self.kind(slot) != CandidateKind::Copy {
                            self.list(slot, &mut tasks);
                        }
                    }
                }
                Step::Fixed(fixed) => tasks.push(Task { line, work: Work::Fixed(fixed) }),
                Step::Effect(_) => {}
            }
        }
        tasks
    }

    /// Adds `root` to `tasks`, after whatever it still needs.
    fn list(&mut self, root: u32, tasks: &mut Vec<Task<'s>>) {
        let mut stack: SmallVec<[u32; 16]> = [root].into_iter().collect();
        while let Some(&slot) = stack.last() {
            let missing = self.operands(slot).filter(|&operand| !self.is_listed[self.global(operand)]);
            // A flag comes last, so that the other operands do not overwrite it.
            if let Some(operand) = missing.min_by_key(|&operand| self.flag(self.location(operand)).is_some())
            {
                stack.push(operand);
                continue;
            }
            stack.pop();
            let global = self.global(slot);
            if !std::mem::replace(&mut self.is_listed[global], true) {
                tasks.push(Task { line: self.output.source_line, work: Work::Slot(slot) });
            }
        }
    }

    pub(super) fn operands(&self, slot: u32) -> impl Iterator<Item = u32> + use<'s> {
        self.tiling().args(self.chosen(slot)).iter().filter_map(Arg::slot)
    }

    /// The access of the instruction that fills `slot`.
    pub(super) fn access(&self, slot: u32) -> Option<Access> {
        let arg = self.tiling().args(self.chosen(slot)).iter().find(|arg| arg.holder == Holder::Access)?;
        self.tiling().graph.facts(arg.class()).access()
    }
}
