//! Runs the encoded packets of an HLX function. Each is decoded, checked against the rules for packets, and
//! computed from the meanings in `targets/hlx/`. A run stops at undocumented behaviour.

mod decode;
mod execute;
mod image;
#[cfg(test)]
mod known_answers;
mod library;

use rustc_hash::FxHashMap;

use crate::arch::hlx::isa::{File, Instr, Kind};
use crate::arch::hlx::launch::stack_pointer;
use crate::arch::hlx::{LANES, Physical};
use crate::rules::term::{Width, mask};
use crate::verify::execute::{Memory, Stop, noise};
use crate::verify::semantics::Semantics;

use decode::decode;
use image::Entry;
pub use image::Image;

/// The function returns to here.
const CALLER: u32 = 0xffff_fff0;
const STACK_POINTER: usize = 29;
const FRAME_POINTER: usize = 30;
const RETURN_ADDRESS: usize = 31;

/// A value for each lane, or one for a scalar.
pub type Lanes = Vec<u128>;

#[derive(Clone, Debug)]
pub struct Simulator {
    /// By file and by register.
    registers: [Vec<Lanes>; 3],
    /// The pointer to the stack in vector memory.
    vsp: u32,
    /// By level: the start and the count of the hardware loop.
    loops: [(u32, u32); 2],
}

fn bits_in(file: File) -> Width {
    match file {
        File::Vector => 16,
        File::Scalar => 32,
        File::Predicate => 1,
    }
}

fn register_in(instr: &Instr<'_>, field: usize) -> Option<Physical> {
    let Kind::Register { file, is_pair } = instr.form.fields[field].kind else { return None };
    Some(Physical { file, number: instr.values[field] as u8, is_pair })
}

impl Simulator {
    /// The state on entry to a function, with garbage from `seed` in the other registers.
    pub fn new(seed: u64) -> Self {
        let garbage = |file: File| {
            let lanes = if file == File::Vector { LANES as u64 } else { 1 };
            let lane = |key: u64| u128::from(noise(seed ^ file as u64, key)) & mask(bits_in(file));
            (0..file.count())
                .map(|number| (0..lanes).map(|at| lane(u64::from(number) << 16 | at)).collect())
                .collect()
        };
        let mut simulator = Self {
            registers: [File::Vector, File::Scalar, File::Predicate].map(garbage),
            vsp: stack_pointer(File::Vector),
            loops: [0, 1].map(|level| (0, noise(seed, level) as u32)),
        };
        let scalars = &mut simulator.registers[File::Scalar as usize];
        (scalars[STACK_POINTER], scalars[RETURN_ADDRESS]) =
            (vec![stack_pointer(File::Scalar).into()], vec![CALLER.into()]);
        simulator
    }

    pub fn get(&self, register: Physical) -> Lanes {
        let file = &self.registers[register.file as usize][register.number.into()..];
        let join = |(low, high): (&u128, &u128)| low | high << bits_in(register.file);
        if register.is_pair { file[0].iter().zip(&file[1]).map(join).collect() } else { file[0].clone() }
    }

    /// A single value is broadcast to all lanes.
    pub fn set(&mut self, register: Physical, lanes: &[u128]) {
        let bits = bits_in(register.file);
        for (half, single) in (0..).zip(register.singles()) {
            let held = self.registers[register.file as usize][usize::from(single.number)].iter_mut();
            held.zip(lanes.iter().cycle())
                .for_each(|(held, lane)| *held = lane >> (half * bits) & mask(bits));
        }
    }

    fn scalar(&self, number: usize) -> u32 {
        self.registers[File::Scalar as usize][number][0] as u32
    }

    /// Runs the first function of `image` until it returns, and checks that the `preserved` registers and the stacks are
    /// as before.
    pub fn call(
        &mut self,
        image: &Image<'_>,
        preserved: &[Physical],
        memory: &mut Memory,
        fuel: &mut u64,
    ) -> Result<(), Stop> {
        let (before, semantics, mut address) =
            (self.clone(), Semantics::new(image.isa.tables), image::ORIGIN);
        let mut decoded = FxHashMap::default();
        while address != CALLER {
            Stop::use_fuel(fuel)?;
            address = match image.entry(address) {
                Some(Entry::Code(start)) => *start,
                Some(Entry::Elsewhere(name)) => {
                    self.call_library(image.isa, name, &semantics, memory, *fuel)?
                }
                None => {
                    let located = |stop: Stop| Stop {
                        reason: format!(
                            "{} (packet at {:#x})",
                            stop.reason,
                            address.wrapping_sub(image::ORIGIN)
                        ),
                        ..stop
                    };
                    let packet =
                        decoded.entry(address).or_insert_with(|| decode(image.isa, image.words_at(address)));
                    let (packet, length) = packet.as_ref().map_err(|stop| located(stop.clone()))?;
                    self.execute(packet, address..address + 4 * *length as u32, &semantics, memory)
                        .map_err(located)?
                }
            };
        }
        let pointers = [STACK_POINTER, FRAME_POINTER].map(scalar_register);
        match preserved.iter().chain(&pointers).find(|&&register| self.get(register) != before.get(register))
        {
            Some(register) => {
                Err(Stop::illegal(format!("the function does not preserve {}", register.name())))
            }
            None if self.vsp != before.vsp => Err(Stop::illegal("the function does not preserve vsp")),
            None => Ok(()),
        }
    }
}

fn scalar_register(number: usize) -> Physical {
    Physical { file: File::Scalar, number: number as u8, is_pair: false }
}
