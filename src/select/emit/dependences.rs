//! What each task of a block must follow, and the registers that it reads and writes.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Emitter;
use super::live_ranges::{LiveRanges, Pressure};
use super::reorder::{Dependences, Unit, Value};
use super::tasks::{Task, Work};
use crate::rules::term::Graph;
use crate::select::ssa::Fixed;
use crate::select::tile::{FREE_COST, Recipe};

/// A flag's reader stays with the task that sets it, unless more tasks than this lie between them.
const FLAG_REACH: usize = 16;

/// What a task may not be moved across, besides those that it takes values from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Order {
    Free,
    /// Writers.
    Reads,
    /// Readers and other writers.
    Writes,
    /// Anything.
    Barrier,
}

impl<'s> Emitter<'s> {
    pub(super) fn dependences(&self, tasks: &[Task<'s>], live_ranges: &LiveRanges) -> Dependences {
        let mut units = self.units(tasks);
        let slot_count = self.tiling().slots.len();
        let (mut unit_of_slot, mut unit_of_value) = (vec![0; slot_count], FxHashMap::default());
        let (mut values, mut values_of) =
            (Vec::<Value>::new(), vec![SmallVec::<[usize; 2]>::new(); slot_count]);
        let mut read_counts = vec![0; slot_count];
        for (number, unit) in units.iter_mut().enumerate() {
            for task in &tasks[unit.tasks.clone()] {
                let operands = self.read_by(task);
                operands.iter().for_each(|&operand| read_counts[operand as usize] += 1);
                unit.follows.extend(operands.iter().map(|&operand| unit_of_slot[operand as usize]));
                let read: SmallVec<[usize; 2]> =
                    operands.iter().flat_map(|&operand| &values_of[operand as usize]).copied().collect();
                let slot = match task.work {
                    Work::Slot(slot) => slot,
                    Work::Fixed(fixed) => {
                        unit_of_value.extend(fixed.defs.iter().map(|&(value, _)| (value, number)));
                        unit.reads.extend(read);
                        continue;
                    }
                };
                unit_of_slot[slot as usize] = number;
                let (candidate, mut pressure) = (
                    self.chosen(slot),
                    self.selected.pressure_in(self.tiling(), self.tiling().slots[slot as usize]),
                );
                let maker = match candidate.recipe {
                    Recipe::Given(value) => {
                        unit_of_value.get(&value).copied().inspect(|&maker| unit.follows.push(maker))
                    }
                    Recipe::LiveIn(_) => {
                        if live_ranges.outlives(self.global(slot), self.block) {
                            pressure = Pressure::default();
                        }
                        None
                    }
                    _ if candidate.cost > FREE_COST => {
                        unit.reads.extend(read);
                        Some(number)
                    }
                    // The parts of a tuple are made with it, and each dies by itself.
                    _ if self.is_part(slot, &operands) => {
                        read.iter().filter_map(|&whole| values[whole].maker).max()
                    }
                    _ => {
                        values_of[slot as usize] = if self.width(slot) > 0 { read } else { SmallVec::new() };
                        continue;
                    }
                };
                values_of[slot as usize].push(values.len());
                values.push(Value { pressure, maker, ..Value::default() });
            }
        }
        for (slot, count) in (0..).zip(read_counts) {
            if self.selected.cover.use_counts[self.global(slot)] > count {
                values_of[slot as usize].iter().for_each(|&value| values[value].is_live_out = true);
            }
        }
        self.keep_effects_in_order(tasks, &mut units);
        Dependences::new(units, values)
    }

    /// Cuts `tasks` into runs that move as one. An instruction between a flag and its reader could overwrite the flag.
    fn units(&self, tasks: &[Task<'s>]) -> Vec<Unit> {
        let (mut starts, mut positions) = (Vec::new(), vec![0; self.tiling().slots.len()]);
        for (position, task) in tasks.iter().enumerate() {
            let flags =
                self.read_by(task).into_iter().filter(|&operand| self.flag(self.location(operand)).is_some());
            let setters = flags.map(|flag| match self.chosen(flag).recipe {
                Recipe::Result(_) => self.operands(flag).next().unwrap_or(flag),
                _ => flag,
            });
            match setters
                .map(|setter| positions[setter as usize])
                .filter(|set| position - set <= FLAG_REACH)
                .min()
            {
                Some(set) => starts.truncate(starts.partition_point(|&start| start <= set)),
                None => starts.push(position),
            }
            if let Work::Slot(slot) = task.work {
                positions[slot as usize] = position;
            }
        }
        let ends = starts.iter().copied().skip(1).chain([tasks.len()]);
        starts.iter().zip(ends).map(|(&start, end)| Unit { tasks: start..end, ..Unit::default() }).collect()
    }

    fn keep_effects_in_order(&self, tasks: &[Task<'s>], units: &mut [Unit]) {
        let (mut barrier, mut writer, mut readers) = (None, None, Vec::new());
        for (number, unit) in units.iter_mut().enumerate() {
            unit.follows.extend(barrier);
            match tasks[unit.tasks.clone()].iter().map(|task| self.order(task)).max().unwrap_or(Order::Free) {
                Order::Free => {}
                Order::Reads => {
                    unit.follows.extend(writer);
                    readers.push(number);
                }
                Order::Writes => {
                    unit.follows.extend(writer.replace(number).into_iter().chain(readers.drain(..)))
                }
                Order::Barrier => unit.follows.extend(barrier.replace(number).unwrap_or(0)..number),
            }
        }
    }

    fn order(&self, task: &Task<'s>) -> Order {
        match task.work {
            Work::Slot(slot) => match self.access(slot) {
                Some(access) if access.is_plain() && self.width(slot) > 0 => Order::Reads,
                Some(_) => Order::Writes,
                None => Order::Free,
            },
            Work::Fixed(fixed) if names_registers(fixed) => Order::Barrier,
            // Handwritten MIR may leave out the memory operand of a load.
            Work::Fixed(fixed) if fixed.behaviour.is_pure => Order::Reads,
            Work::Fixed(fixed) if fixed.instrs.iter().any(|instr| !instr.memory.is_empty()) => Order::Writes,
            Work::Fixed(_) => Order::Barrier,
        }
    }

    fn read_by(&self, task: &Task<'s>) -> SmallVec<[u32; 4]> {
        match task.work {
            Work::Slot(slot) => self.operands(slot).collect(),
            Work::Fixed(fixed) => fixed
                .uses
                .iter()
                .filter_map(|&(value, location)| self.tiling().slot_of(value, location))
                .collect(),
        }
    }

    fn is_part(&self, slot: u32, operands: &[u32]) -> bool {
        let word = self.selected.tables.layout.word;
        matches!(*operands, [whole] if self.location(whole).is_none() || self.width(whole) > self.width(slot).max(word))
    }

    fn width(&self, slot: u32) -> u16 {
        self.tiling().graph.facts(self.tiling().slots[slot as usize].class).width
    }
}

/// Whether `fixed` has blocks of its own, or does more with a physical register than read it implicitly.
fn names_registers(fixed: &Fixed) -> bool {
    let mut operands = fixed.instrs.iter().flat_map(|instr| instr.operands());
    !fixed.block_starts.is_empty()
        || operands.any(|operand| operand.is_physical() && (operand.is_output() || !operand.is_implicit()))
}
