//! The wait counters. A load takes effect at once here, and counts as on its way until the code has waited for it.

use super::registers::RegisterField;
use crate::rules::lang::Tables;
use crate::verify::execute::{Memory, Place, Stop, StopKind};

/// Before gfx12, `Lds` and `Scalar` are one counter, `lgkmcnt`, and so are only ever waited for together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counter {
    /// `vmcnt` or `loadcnt`.
    Vector,
    Lds,
    Scalar,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Vector,
    /// Counts as both vector memory and LDS.
    Flat,
    Lds,
    Scalar,
}

/// A memory instruction, once its access is made.
#[derive(Clone, Copy, Debug)]
pub struct Issue {
    pub unit: Unit,
    pub loads: bool,
    pub result: Option<RegisterField>,
}

/// The memories that the last access reached.
#[derive(Clone, Default)]
pub struct Reached {
    pub lds: bool,
    pub other: bool,
    /// The bytes of LDS that it loads into.
    pub filled: Vec<Place>,
}

struct Pending {
    counter: Counter,
    /// How many instructions the counter had counted with this one. `None` if it may finish out of order.
    turn: Option<u64>,
    result: Option<RegisterField>,
    filled: Vec<Place>,
    line: u32,
}

pub struct Counters {
    pending: Vec<Pending>,
    /// By counter: the instructions that finish in order.
    issued: [u64; 3],
    /// Before gfx10 stores count in `vmcnt`, and a flat access may finish early on the side that it does not reach.
    is_gfx9: bool,
    /// Before gfx12, vector loads write their registers in order.
    writes_in_order: bool,
}

impl Counters {
    pub fn new(tables: &Tables) -> Self {
        let (is_gfx9, writes_in_order) =
            (!tables.has_feature("gfx10-plus"), !tables.has_feature("gfx12-plus"));
        Self { pending: Vec::new(), issued: [0; 3], is_gfx9, writes_in_order }
    }

    /// Fails if a load that is not `excused` is on its way to `register`.
    fn check(&self, register: RegisterField, excused: impl Fn(&Pending) -> bool) -> Result<(), Stop> {
        let is_on_its_way =
            |load: &&Pending| load.result.is_some_and(|result| result.overlaps(register)) && !excused(load);
        self.pending.iter().find(is_on_its_way).map_or(Ok(()), |load| {
            Err(Stop {
                kind: StopKind::Unawaited,
                ..Stop::illegal(format!(
                    "it uses {register} without a wait for the load on line {}",
                    load.line
                ))
            })
        })
    }

    pub fn touch(&self, registers: &[RegisterField]) -> Result<(), Stop> {
        registers.iter().try_for_each(|&register| self.check(register, |_| false))
    }

    pub fn issue(
        &mut self,
        issue: Issue,
        reached: Reached,
        line: u32,
        memory: &mut Memory,
    ) -> Result<(), Stop> {
        let is_idle = !reached.lds && !reached.other;
        let counts = |is_reached: bool| is_reached || is_idle || !self.is_gfx9;
        // Each counter, and whether the data comes by way of it.
        let counters = match issue.unit {
            Unit::Vector => [Some((Counter::Vector, true)), None],
            Unit::Lds => [Some((Counter::Lds, true)), None],
            Unit::Scalar => [Some((Counter::Scalar, true)), None],
            Unit::Flat => [
                counts(reached.other).then_some((Counter::Vector, reached.other)),
                counts(reached.lds).then_some((Counter::Lds, reached.lds)),
            ],
        };
        let is_overtaken = |load: &Pending| match issue.unit {
            Unit::Vector | Unit::Flat if !reached.lds => {
                load.counter == Counter::Vector && self.writes_in_order
            }
            Unit::Lds => load.counter == Counter::Lds,
            _ => false,
        };
        issue.result.map_or(Ok(()), |result| self.check(result, is_overtaken))?;
        memory.in_flight.extend(reached.filled.iter().map(|&place| (place, line)));
        for (counter, brings_data) in counters.into_iter().flatten() {
            if counter == Counter::Vector && !issue.loads && !self.is_gfx9 {
                continue;
            }
            self.issued[counter as usize] += 1;
            if brings_data && (issue.result.is_some() || !reached.filled.is_empty()) {
                let turn = (counter != Counter::Scalar).then_some(self.issued[counter as usize]);
                self.pending.retain(|load| {
                    load.counter != counter || load.result != issue.result || !load.filled.is_empty()
                });
                self.pending.push(Pending {
                    counter,
                    turn,
                    result: issue.result,
                    filled: reached.filled.clone(),
                    line,
                });
            }
        }
        Ok(())
    }

    /// A load is sure to have arrived if the instructions that must finish after it make up the count `left`.
    pub fn wait(&mut self, counter: Counter, left: u32, memory: &mut Memory) {
        let issued = self.issued[counter as usize];
        let has_arrived = |load: &mut Pending| {
            load.counter == counter && load.turn.map_or(0, |turn| issued - turn) >= left.into()
        };
        for load in self.pending.extract_if(.., has_arrived) {
            load.filled.iter().for_each(|place| _ = memory.in_flight.remove(place));
        }
    }

    /// The line of a load that is still on its way to a register.
    pub fn any_pending(&self) -> Option<u32> {
        self.pending.iter().find(|load| load.result.is_some()).map(|load| load.line)
    }
}
