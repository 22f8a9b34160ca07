//! Orders the tasks of a block so that fewer registers are live at once.
//!
//! A sweep goes through the block forwards or backwards. It takes a task at once if that adds no pressure, and otherwise
//! keeps to the order that it was given. Going backwards, that brings loads and constants down to their first use; going
//! forwards, it finishes the work on a value before starting on the next.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use smallvec::SmallVec;

use super::live_ranges::Pressure;

/// Tasks that move together.
#[derive(Default)]
pub struct Unit {
    pub tasks: Range<usize>,
    /// The units that must come before it.
    pub follows: SmallVec<[usize; 4]>,
    pub precedes: SmallVec<[usize; 4]>,
    pub reads: SmallVec<[usize; 4]>,
    pub makes: SmallVec<[usize; 2]>,
}

/// The contents of some registers.
#[derive(Default)]
pub struct Value {
    pub pressure: Pressure,
    /// `None` if it is there when the block starts.
    pub maker: Option<usize>,
    pub readers: SmallVec<[usize; 4]>,
    pub is_live_out: bool,
}

pub struct Dependences {
    units: Vec<Unit>,
    values: Vec<Value>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Forwards,
    Backwards,
}

impl Dependences {
    /// Derives `precedes`, `makes` and `readers`.
    pub fn new(mut units: Vec<Unit>, mut values: Vec<Value>) -> Self {
        for number in 0..units.len() {
            let unit = &mut units[number];
            unit.follows.retain(|other| *other != number);
            unit.reads.retain(|value| values[*value].maker != Some(number));
            for list in [&mut unit.follows, &mut unit.reads] {
                list.sort_unstable();
                list.dedup();
            }
            unit.reads.iter().for_each(|&value| values[value].readers.push(number));
            for position in 0..unit.follows.len() {
                let earlier = units[number].follows[position];
                units[earlier].precedes.push(number);
            }
        }
        for (number, value) in values.iter().enumerate().filter(|(_, value)| value.is_needed()) {
            value.maker.into_iter().for_each(|maker| units[maker].makes.push(number));
        }
        Self { units, values }
    }

    /// The tasks in the best order that was found, and the highest vector pressure in it.
    pub fn order_for_pressure(&self) -> (Vec<usize>, u32) {
        let given = Vec::from_iter(0..self.units.len());
        let mut best = (self.peak(&given), given);
        let mut order = best.1.clone();
        let least = self.least_peak();
        for direction in [Direction::Backwards, Direction::Forwards, Direction::Backwards] {
            if best.0 <= least {
                break;
            }
            order = self.sweep(&order, direction);
            let peak = self.peak(&order);
            if peak < best.0 {
                best = (peak, order.clone());
            }
        }
        (best.1.into_iter().flat_map(|unit| self.units[unit].tasks.clone()).collect(), best.0)
    }

    /// What is live at the start, or at the end, in any order.
    fn least_peak(&self) -> u32 {
        let total = |counts: fn(&Value) -> bool| {
            self.values.iter().filter(|value| counts(value)).map(|value| value.pressure.vector).sum::<u32>()
        };
        total(|value| value.maker.is_none() && value.is_needed()).max(total(|value| value.is_live_out))
    }

    fn peak(&self, order: &[usize]) -> u32 {
        let given = self.values.iter().filter(|value| value.maker.is_none() && value.is_needed());
        let mut live: u32 = given.map(|value| value.pressure.vector).sum();
        let (mut peak, mut readers_left) = (live, self.reader_counts());
        for unit in order.iter().map(|&unit| &self.units[unit]) {
            for &read in &unit.reads {
                readers_left[read] -= 1;
                live -= if readers_left[read] == 0 { self.values[read].pressure.vector } else { 0 };
            }
            live += unit.makes.iter().map(|&made| self.values[made].pressure.vector).sum::<u32>();
            peak = peak.max(live);
        }
        peak
    }

    /// The end of the block counts as a reader.
    fn reader_counts(&self) -> Vec<usize> {
        self.values.iter().map(|value| value.readers.len() + usize::from(value.is_live_out)).collect()
    }

    fn sweep(&self, given: &[usize], direction: Direction) -> Vec<usize> {
        let is_forwards = direction == Direction::Forwards;
        let mut turns = vec![0; given.len()];
        for (position, &unit) in given.iter().enumerate() {
            turns[unit] = if is_forwards { position } else { given.len() - position };
        }
        let edges = |unit: usize, onwards: bool| {
            let unit = &self.units[unit];
            if onwards == is_forwards { &unit.precedes } else { &unit.follows }
        };
        let mut waits = Vec::from_iter((0..given.len()).map(|unit| edges(unit, false).len()));
        let mut readers_left = self.reader_counts();
        // Whether the next reader to be taken starts or ends the value's life.
        let is_pivotal = |value: usize, readers_left: &[usize]| match direction {
            Direction::Forwards => readers_left[value] == 1,
            Direction::Backwards => {
                readers_left[value] == self.values[value].readers.len() && !self.values[value].is_live_out
            }
        };
        let entry = |unit: usize, readers_left: &[usize]| {
            let Unit { reads, makes, .. } = &self.units[unit];
            let weight =
                |&value: &usize| self.values[value].pressure.vector + self.values[value].pressure.scalar;
            let read: u32 = reads.iter().filter(|&&value| is_pivotal(value, readers_left)).map(weight).sum();
            let made: u32 = makes.iter().map(weight).sum();
            let adds_pressure = if is_forwards { made > read } else { read > made };
            Reverse((adds_pressure, turns[unit], unit))
        };

        let first = (0..given.len()).filter(|&unit| waits[unit] == 0);
        let mut ready = BinaryHeap::from_iter(first.map(|unit| entry(unit, &readers_left)));
        let (mut order, mut is_taken) = (Vec::with_capacity(given.len()), vec![false; given.len()]);
        while let Some(Reverse((_, _, unit))) = ready.pop() {
            if std::mem::replace(&mut is_taken[unit], true) {
                continue;
            }
            order.push(unit);
            for &read in &self.units[unit].reads {
                let was_pivotal = is_pivotal(read, &readers_left);
                readers_left[read] -= 1;
                if was_pivotal != is_pivotal(read, &readers_left) {
                    let others = self.values[read]
                        .readers
                        .iter()
                        .filter(|&&other| waits[other] == 0 && !is_taken[other]);
                    ready.extend(others.map(|&other| entry(other, &readers_left)));
                }
            }
            for &next in edges(unit, true) {
                waits[next] -= 1;
                ready.extend((waits[next] == 0).then(|| entry(next, &readers_left)));
            }
        }
        if !is_forwards {
            order.reverse();
        }
        order
    }
}

impl Value {
    fn is_needed(&self) -> bool {
        self.is_live_out || !self.readers.is_empty()
    }
}
