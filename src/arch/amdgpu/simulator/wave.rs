//! Steps one wave through a decoded function.

use super::Simulator;
use super::calls::OpenCall;
use super::counters::{Counter, Counters, Reached};
use super::moves::{Indexed, Move, Relative};
use super::names::{EXEC, M0, RegisterOrConstant, SCRATCH_RESOURCE, register_file, word_named};
use super::registers::{RegisterField, RegisterFiles};
use super::steps::{Edge, Step, Test};
use crate::arch::amdgpu::assembly::Bank;
use crate::arch::amdgpu::launch::WAVE_SCRATCH;
use crate::arch::amdgpu::wave::Resource;
use crate::rules::lang::Modes;
use crate::verify::execute::{
    Denormals, Memory, Pause, Registers, Stop, Wave, WaveStart, each_lane, first_lanes, noise,
};
use crate::verify::semantics::{Semantics, SizedBits};

pub struct SimulatedWave<'s, 't> {
    pub(super) simulator: &'s Simulator<'t>,
    pub(super) start: WaveStart,
    pub(super) registers: RegisterFiles,
    /// Buffers for the value of each node of a formula, and for its results in each lane.
    pub(super) values: Vec<SizedBits>,
    pub(super) writes: Vec<(RegisterField, usize, u128)>,
    /// The low byte of MODE. `semantics` and `modes` change with it.
    pub(super) mode: u8,
    pub(super) semantics: Semantics<'t>,
    pub(super) modes: Modes,
    pub(super) counters: Counters,
    pub(super) reached: Reached,
    pub(super) calls: Vec<OpenCall>,
    pub(super) barriers: u16,
    /// Before gfx12, the base of a scratch access must not be negative.
    pub(super) checks_scratch_base: bool,
    pub(super) next_step: usize,
}

impl<'s, 't> SimulatedWave<'s, 't> {
    pub fn new(simulator: &'s Simulator<'t>, start: WaveStart) -> Self {
        let (names, seed) = (&simulator.code.names, noise(start.registers.seed, start.first_item.into()));
        let mut registers = RegisterFiles::new(names.scalar_words, names.vector_words, start.lanes, seed);
        for name in names.physicals.keys().chain(start.registers.words.keys()) {
            let Some(field) = word_named(name) else { continue };
            for lane in 0..if field.is_vector { start.lanes } else { 1 } {
                registers.write(field, lane, start.registers.get(name, lane).into());
            }
        }
        registers.write(EXEC, 0, start.exec.into());
        registers.write(SCRATCH_RESOURCE, 0, Resource::for_scratch(WAVE_SCRATCH));
        // A called function finds the resource in s[0:3], even if its MIR does not list that as an argument.
        let is_unlisted =
            simulator.tables.has_feature("buffer-scratch") && !start.registers.words.contains_key("sgpr0");
        if let Some(first_four) = register_file(Bank::Scalar, 0, 4).filter(|_| is_unlisted) {
            registers.write(first_four, 0, Resource::for_scratch(WAVE_SCRATCH));
        }
        let mut wave = Self {
            simulator,
            registers,
            values: Vec::new(),
            writes: Vec::new(),
            mode: 0,
            semantics: simulator.semantics.clone(),
            modes: simulator.modes,
            counters: Counters::new(simulator.tables),
            reached: Reached::default(),
            calls: Vec::new(),
            barriers: 0,
            checks_scratch_base: !simulator.tables.has_feature("gfx12-plus"),
            next_step: 0,
            start,
        };
        wave.set_mode(wave.start.denormals.0 << 4);
        if simulator.code.linked.is_some() {
            wave.enter();
        }
        wave
    }

    fn set_mode(&mut self, mode: u8) {
        self.mode = mode;
        self.modes = Denormals(mode >> 4).apply(self.simulator.tables, &mut self.semantics, self.modes);
    }

    pub(super) fn all_lanes(&self) -> u64 {
        first_lanes(self.start.lanes)
    }

    pub(super) fn exec(&self) -> u64 {
        self.registers.read(EXEC, 0) as u64 & self.all_lanes()
    }

    pub(super) fn read(&self, input: RegisterOrConstant, lane: usize) -> u128 {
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

    /// A source beyond the last register is the first, and a result there is dropped.
    fn move_relative(&mut self, Relative { to, from, indexes_source, indexes_result }: Relative) {
        let (bank, index) =
            (if to.is_vector { Bank::Vector } else { Bank::Scalar }, self.registers.read(M0, 0) as u32);
        let (first, words) = (register_file(bank, 0, 1).expect("it exists"), u32::from(to.width / 32));
        let moved = |field: RegisterField| {
            let number = (field.bit.wrapping_sub(first.bit) / 32).wrapping_add(index);
            register_file(bank, number.min(u16::MAX.into()), words)
        };
        let from = match from {
            RegisterOrConstant::Register(field) if indexes_source => {
                RegisterOrConstant::Register(moved(field).unwrap_or(first.part(0, to.width)))
            }
            other => other,
        };
        if let Some(to) = if indexes_result { moved(to) } else { Some(to) } {
            self.copy(&[Move { to, from: Some(from) }], self.exec());
        }
    }

    fn holds(&self, test: Test) -> bool {
        test.is_none_or(|(field, wants_zero)| (self.registers.read(field, 0) == 0) == wants_zero)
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
            Step::Compute(ref formula) => self.evaluate(std::slice::from_ref(formula), exec, memory)?,
            Step::Together(ref formulas) => self.evaluate(formulas, exec, memory)?,
            Step::Permute(ref permute) => self.permute(permute, memory)?,
            Step::Multiply { ref product, result, ref operands } => {
                self.multiply(product, result, operands)?
            }
            Step::Convert(ref convert) => self.convert(convert)?,
            Step::Swap(registers, run) => self.swap(registers, run),
            Step::Transpose(register, transposition) => self.transpose(register, transposition),
            Step::IntoLds { offset } => self.fill_lds(offset, memory),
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
            Step::Branch { test, ref edge } => self.follow_if(self.holds(test), edge),
            Step::Jump { test, target } if self.holds(test) => return self.jump(self.read(target, 0) as u64),
            Step::Jump { .. } => {}
            Step::Call { link, target, next } => return self.call(link, target, next),
            Step::Touch(ref registers) => self.counters.touch(registers)?,
            Step::Issue(issue) => {
                self.counters.issue(issue, std::mem::take(&mut self.reached), self.registers.line, memory)?;
            }
            Step::Wait(counter, left) => self.counters.wait(counter, left, memory),
            Step::SetMode { value, bits } => {
                let value = (self.read(value, 0) as u8) << bits.skipped;
                self.set_mode(self.mode & !bits.mask() | value & bits.mask());
            }
            Step::GetMode { result, bits } => {
                self.registers.write(result, 0, ((self.mode & bits.mask()) >> bits.skipped).into());
            }
            Step::Indexed(ref indexed) => each_lane(exec).try_for_each(|lane| self.index(indexed, lane))?,
            Step::Relative(relative) => self.move_relative(relative),
            Step::Barrier => {
                self.barriers = self.barriers.wrapping_add(1);
                return Ok(Some(Pause::Barrier));
            }
            Step::Return { has_caller: true, .. } if self.mode != self.start.denormals.0 << 4 => {
                return Err(Stop::illegal("it returns with another denormal mode than it started with"));
            }
            Step::Return { .. } if exec != self.start.exec => {
                let first = self.start.exec;
                return Err(Stop::illegal(format!(
                    "it returns with EXEC = {exec:#x}, and started with {first:#x}"
                )));
            }
            Step::Return { ref words, .. } => return Ok(Some(Pause::Returned(self.returned(words)))),
            Step::EndProgram => {
                self.counters.wait(Counter::Vector, 0, memory);
                return Ok(Some(Pause::Returned(self.returned(&[]))));
            }
            Step::Stop(ref stop) => return Err(stop.clone()),
        }
        Ok(None)
    }

    pub(super) fn returned(&self, words: &[(String, RegisterField)]) -> Registers {
        let mut registers = Registers { end_line: self.registers.line, ..Registers::default() };
        for (name, field) in words {
            let lanes = 0..if field.is_vector { self.start.lanes } else { 1 };
            registers.set(name, lanes.map(|lane| self.registers.read(*field, lane) as u32));
            registers.lines.insert(name.clone(), self.registers.last_writer(*field));
        }
        registers
    }
}

impl Wave for SimulatedWave<'_, '_> {
    fn run(&mut self, memory: &mut Memory, fuel: &mut u64) -> Result<Pause, Stop> {
        loop {
            let (step, line) = &self.simulator.code.steps[self.next_step];
            (self.next_step, self.registers.line) = (self.next_step + 1, *line);
            let pause = Stop::use_fuel(fuel).and_then(|()| self.step(step, memory));
            if let Some(pause) = pause.map_err(|stop| stop.at_line(*line))? {
                return Ok(pause);
            }
        }
    }
}
