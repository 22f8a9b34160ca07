//! Steps one wave through a decoded function.

use super::Simulator;
use super::blocks::{Edge, Step};
use super::moves::{Indexed, Move};
use super::names::{EXEC, RegisterOrConstant};
use super::registers::{RegisterField, RegisterFiles};
use crate::rules::lang::Modes;
use crate::verify::execute::{
    Denormals, Memory, Pause, Registers, Stop, Wave, WaveStart, each_lane, first_lanes, noise,
};
use crate::verify::semantics::{Semantics, SizedBits};

pub struct SimulatedWave<'s, 't> {
    pub(super) simulator: &'s Simulator<'t>,
    pub(super) start: WaveStart,
    pub(super) registers: RegisterFiles,
    /// A buffer for the value of each node of a formula.
    pub(super) values: Vec<SizedBits>,
    /// `semantics` and `modes` change whenever `denormals` does.
    pub(super) semantics: Semantics<'t>,
    pub(super) modes: Modes,
    denormals: Denormals,
    next_step: usize,
}

impl<'s, 't> SimulatedWave<'s, 't> {
    pub fn new(simulator: &'s Simulator<'t>, start: WaveStart) -> Self {
        let (names, seed) = (&simulator.code.names, noise(start.registers.seed, start.first_item.into()));
        let mut registers = RegisterFiles::new(names.scalar_words, names.vector_words, start.lanes, seed);
        for (name, &field) in &names.physicals {
            for lane in 0..if field.is_vector { start.lanes } else { 1 } {
                registers.write(field, lane, start.registers.get(name, lane).into());
            }
        }
        registers.write(EXEC, 0, start.exec.into());
        let (denormals, mut semantics) = (start.denormals, simulator.semantics.clone());
        let modes = denormals.apply(simulator.tables, &mut semantics, simulator.modes);
        Self { simulator, start, registers, values: Vec::new(), semantics, modes, denormals, next_step: 0 }
    }

    pub(super) fn all_lanes(&self) -> u64 {
        first_lanes(self.start.lanes)
    }

    pub(super) fn exec(&self) -> u64 {
        self.registers.read(EXEC, 0) as u64 & self.all_lanes()
    }

    fn read(&self, input: RegisterOrConstant, lane: usize) -> u128 {
        match input {
            RegisterOrConstant::Register(field) => self.registers.read(field, lane),
            RegisterOrConstant::Constant(number) => number as u128,
        }
    }

    fn mask(&self, input: RegisterOrConstant) -> u64 {
        self.read(input, 0) as u64 & self.all_lanes()
    }

    /// Also clobbers SCC, since llc lowers each pseudo-instruction that writes a mask to scalar logic.
    fn set_mask(&mut self, field: RegisterField, lanes: u64) {
        self.registers.write(field, 0, lanes.into());
        self.clobber_scc();
    }

    fn copy(&mut self, moves: &[Move], lanes: u64) {
        for &Move { to, from } in moves {
            for lane in each_lane(if to.is_vector { lanes } else { 1 }) {
                let value = match from {
                    Some(from) => self.read(from, lane),
                    None => self.registers.garbage(to.width),
                };
                self.registers.write(to, lane, value);
            }
        }
    }

    fn index(
        &mut self,
        &Indexed { result, tuple, index, offset, new }: &Indexed,
        lane: usize,
    ) -> Result<(), Stop> {
        let words = tuple.width / 32;
        let chosen = (self.read(index, lane) & 0xffff_ffff).wrapping_add(offset);
        let chosen = (0..words).find(|&word| u128::from(word) == chosen);
        let chosen = chosen.ok_or_else(|| Stop::illegal("an index reaches beyond its tuple of registers"))?;
        for word in (0..words).filter(|&word| new.is_some() || word == chosen) {
            let from = new
                .filter(|_| word == chosen)
                .unwrap_or(RegisterOrConstant::Register(tuple.part(32 * word, 32)));
            let to = if new.is_some() { result.part(32 * word, 32) } else { result };
            self.registers.write(to, lane, self.read(from, lane));
        }
        self.clobber_scc();
        Ok(())
    }

    fn follow_if(&mut self, is_taken: bool, edge: &Edge) {
        if is_taken {
            self.copy(&edge.moves, 0);
            self.next_step = self.simulator.code.starts[edge.block];
        }
    }

    fn step(&mut self, step: &Step, memory: &mut Memory) -> Result<Option<Pause>, Stop> {
        let exec = self.exec();
        match *step {
            Step::Compute(ref formula) => self.evaluate(formula, memory)?,
            Step::Move(ref moves) => self.copy(moves, exec),
            Step::MoveAllLanes(ref moves) => self.copy(moves, self.all_lanes()),
            Step::If { saved, condition, ref edge } => {
                let staying = exec & self.mask(condition);
                self.set_mask(saved, exec ^ staying);
                self.set_mask(EXEC, staying);
                self.follow_if(staying == 0, edge);
            }
            Step::Rejoin { lanes, before } => {
                before.into_iter().for_each(|before| self.set_mask(before, exec));
                self.set_mask(EXEC, exec | self.mask(lanes));
            }
            Step::Else { saved, before, ref edge } => {
                let waiting = exec & self.mask(RegisterOrConstant::Register(before));
                self.set_mask(saved, waiting);
                self.set_mask(EXEC, exec ^ waiting);
                self.follow_if(exec == waiting, edge);
            }
            Step::Break { result, condition, earlier } => {
                self.set_mask(result, exec & self.mask(condition) | self.mask(earlier));
            }
            Step::Loop { finished, ref edge } => {
                let staying = exec & !self.mask(finished);
                self.set_mask(EXEC, staying);
                self.follow_if(staying != 0, edge);
            }
            Step::Branch { test, ref edge } => {
                let holds = |(field, wants_zero)| (self.registers.read(field, 0) == 0) == wants_zero;
                self.follow_if(test.is_none_or(holds), edge);
            }
            Step::SetDenormals { value, bits } => {
                let value = (self.read(value, 0) as u8) << bits.skipped;
                self.denormals = Denormals(self.denormals.0 & !bits.mask() | value & bits.mask());
                self.modes = self.denormals.apply(self.simulator.tables, &mut self.semantics, self.modes);
            }
            Step::GetDenormals { result, bits } => {
                self.registers.write(result, 0, ((self.denormals.0 & bits.mask()) >> bits.skipped).into());
            }
            Step::Indexed(ref indexed) => each_lane(exec).try_for_each(|lane| self.index(indexed, lane))?,
            Step::Barrier => return Ok(Some(Pause::Barrier)),
            Step::Return { has_caller: true, .. } if self.denormals != self.start.denormals => {
                return Err(Stop::illegal("it returns with another denormal mode than it started with"));
            }
            Step::Return { ref words, .. } => {
                return self.returned(words).map(|registers| Some(Pause::Returned(registers)));
            }
            Step::Unreachable => return Err(Stop::illegal("it ran off the end of a block")),
        }
        Ok(None)
    }

    fn returned(&self, words: &[(String, RegisterField)]) -> Result<Registers, Stop> {
        if self.exec() != self.start.exec {
            let (now, first) = (self.exec(), self.start.exec);
            return Err(Stop::illegal(format!(
                "it returns with EXEC = {now:#x}, and started with {first:#x}"
            )));
        }
        let mut registers = Registers::default();
        for (name, field) in words {
            let lanes = 0..if field.is_vector { self.start.lanes } else { 1 };
            registers.set(name, lanes.map(|lane| self.registers.read(*field, lane) as u32));
        }
        Ok(registers)
    }
}

impl Wave for SimulatedWave<'_, '_> {
    fn run(&mut self, memory: &mut Memory, fuel: &mut u64) -> Result<Pause, Stop> {
        loop {
            let (step, line) = &self.simulator.code.steps[self.next_step];
            self.next_step += 1;
            let pause = Stop::use_fuel(fuel).and_then(|()| self.step(step, memory));
            if let Some(pause) = pause.map_err(|stop| stop.at_line(*line))? {
                return Ok(pause);
            }
        }
    }
}
