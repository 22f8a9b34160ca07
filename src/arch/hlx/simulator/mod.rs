//! Runs the encoded packets of an HLX function. Each is decoded, checked against the rules for packets, and
//! computed from the meanings in `targets/hlx/`. A run stops at undocumented behaviour.

#[cfg(test)]
mod known_answers;

use crate::arch::hlx::isa::{File, Instr, Isa, Kind, Meaning, Role, meaning};
use crate::arch::hlx::launch::stack_pointer;
use crate::arch::hlx::packet::{self, NOT_LAST, PARSE_BITS};
use crate::arch::hlx::{BLOCK, LANES, Physical, Word};
use crate::rules::lang::Modes;
use crate::rules::term::{Op, Width, mask};
use crate::verify::execute::{Memory, Place, Stop, noise};
use crate::verify::semantics::Semantics;

/// The function is at address 0, and returns to here.
const CALLER: u32 = 0xffff_fff0;
const STACK_POINTER: usize = 29;
const RETURN_ADDRESS: usize = 31;

/// A value for each lane, or one for a scalar.
pub type Lanes = Vec<u128>;

#[derive(Clone, Debug)]
pub struct Simulator {
    /// By file and by register.
    registers: [Vec<Lanes>; 3],
    /// The pointer to the stack in vector memory.
    vsp: u32,
}

/// What a packet does, once all of it has read its inputs.
#[derive(Default)]
struct Effects {
    writes: Vec<(Physical, Lanes)>,
    jump: Option<u32>,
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

    /// Runs `words` until they return, and checks that the `preserved` registers and the stacks are as before.
    pub fn call(
        &mut self,
        isa: &Isa<'_>,
        words: &[Word<'_>],
        preserved: &[Physical],
        memory: &mut Memory,
        fuel: &mut u64,
    ) -> Result<(), Stop> {
        let (before, semantics, mut address) = (self.clone(), Semantics::new(isa.tables), 0);
        while address != CALLER {
            Stop::use_fuel(fuel)?;
            let located =
                |stop: Stop| Stop { reason: format!("{} (packet at {address:#x})", stop.reason), ..stop };
            let (packet, length) =
                decode(isa, words.get(address as usize / 4..).unwrap_or(&[])).map_err(located)?;
            let jump = self.execute(&packet, address, &semantics, memory).map_err(located)?;
            address = jump.unwrap_or(address + 4 * length as u32);
        }
        let pointers = [STACK_POINTER, STACK_POINTER + 1].map(|number| Physical {
            file: File::Scalar,
            number: number as u8,
            is_pair: false,
        });
        match preserved.iter().chain(&pointers).find(|&&register| self.get(register) != before.get(register))
        {
            Some(register) => {
                Err(Stop::illegal(format!("the function does not preserve {}", register.name())))
            }
            None if self.vsp != before.vsp => Err(Stop::illegal("the function does not preserve vsp")),
            None => Ok(()),
        }
    }

    /// Runs the packet at `address`, and returns where it jumps to, if it does.
    pub fn execute(
        &mut self,
        packet: &[Instr<'_>],
        address: u32,
        semantics: &Semantics<'_>,
        memory: &mut Memory,
    ) -> Result<Option<u32>, Stop> {
        let is_on = |instr: &&Instr<'_>| {
            let predicate = instr.form.inputs.first().and_then(|&field| register_in(instr, field));
            predicate.is_none_or(|predicate| predicate.file != File::Predicate || self.get(predicate)[0] != 0)
        };
        let access = |wanted: Role| {
            let instr = packet.iter().filter(is_on).find(|instr| instr.form.role == wanted)?;
            let named = |letter: char| {
                register_in(instr, instr.form.fields.iter().position(|field| field.letter == letter)?)
            };
            Some((named('d').or(named('u'))?, self.get(named('s')?)[0] as u32 & BLOCK.wrapping_neg()))
        };
        let (load, store) = (access(Role::Load(BLOCK)), access(Role::Store(BLOCK)));
        if load.zip(store).is_some_and(|(load, store)| load.1 == store.1) {
            return Err(Stop::illegal("a packet loads and stores the same block, to unknown effect"));
        }
        let hidden = load.map(|(register, block)| {
            let own = self.get(register);
            let halfword = |lane: u64| memory.load(Place::global(u64::from(block) + 2 * lane), 2);
            self.set(register, &(0..LANES as u64).map(halfword).collect::<Lanes>());
            (register, own)
        });
        let mut effects = Effects { writes: hidden.into_iter().collect(), jump: None };
        let restored = effects.writes.len();
        // A scalar store is in slot 0, and so comes after any load.
        for instr in packet.iter().filter(|instr| !instr.form.loads_block() && !instr.form.stores_block()) {
            self.start(instr, address, semantics, memory, &mut effects)?;
        }
        if let Some((stored, block)) = store {
            let writer = effects.writes[restored..]
                .iter()
                .find(|(written, _)| written.singles().any(|half| half == stored));
            let lanes = match writer {
                Some((written, _)) if written.is_pair => {
                    return Err(Stop::illegal("a store takes half of a pair, to unknown effect"));
                }
                Some((_, lanes)) => lanes.clone(),
                None if load.is_some_and(|load| load.0 == stored) => {
                    return Err(Stop::illegal("a load feeds a store, to unknown effect"));
                }
                None => vec![0],
            };
            (0..LANES as u64)
                .zip(lanes.iter().cycle())
                .for_each(|(lane, &bits)| memory.store(Place::global(u64::from(block) + 2 * lane), 2, bits));
        }
        effects.writes.iter().for_each(|(register, lanes)| self.set(*register, lanes));
        Ok(effects.jump)
    }

    fn start(
        &mut self,
        instr: &Instr<'_>,
        address: u32,
        semantics: &Semantics<'_>,
        memory: &mut Memory,
        effects: &mut Effects,
    ) -> Result<(), Stop> {
        let input = |&field: &usize| match (register_in(instr, field), instr.form.fields[field].kind) {
            (Some(register), _) => self.get(register),
            (_, Kind::Immediate { is_label: true, .. }) => {
                vec![address.wrapping_add_signed(instr.values[field]).into()]
            }
            _ => vec![instr.values[field] as u128],
        };
        let inputs: Vec<Lanes> = instr.form.inputs.iter().map(input).collect();
        let place = |bytes: u32| match (inputs[0][0] as u32).wrapping_add(inputs[1][0] as u32) {
            at if at.is_multiple_of(bytes) => Ok(Place::global(at.into())),
            _ => Err(Stop::illegal("a scalar access is misaligned")),
        };
        let result = match instr.form.role {
            Role::Load(bytes) => vec![memory.load(place(bytes)?, bytes)],
            Role::Store(bytes) => return place(bytes).map(|place| memory.store(place, bytes, inputs[2][0])),
            Role::Frame => vec![self.vsp.into()],
            Role::Reserve | Role::Release => {
                let bytes = (inputs[0][0] as u32).wrapping_mul(BLOCK);
                self.vsp = self.vsp.wrapping_add(if instr.form.role == Role::Reserve {
                    bytes.wrapping_neg()
                } else {
                    bytes
                });
                return Ok(());
            }
            Role::Compute | Role::Jump => {
                let computed = compute(instr, &inputs, semantics, &mut effects.jump);
                computed
                    .ok_or_else(|| Stop::unsupported(format!("{} has no value here", instr.form.name())))?
            }
        };
        effects.writes.extend(
            instr.form.result.and_then(|field| register_in(instr, field)).map(|register| (register, result)),
        );
        Ok(())
    }
}

/// The result of `instr`. A branch that is taken sets `jump`.
fn compute(
    instr: &Instr<'_>,
    inputs: &[Lanes],
    semantics: &Semantics<'_>,
    jump: &mut Option<u32>,
) -> Option<Lanes> {
    let result = meaning(instr.form.instruction, &mut |term: Meaning<(Lanes, Width)>, width| {
        let lanes = match term {
            Meaning::Operand(position) => inputs[position].iter().map(|bits| bits & mask(width)).collect(),
            Meaning::Number(bits) => vec![bits],
            Meaning::Apply(Op::BRANCH, args) => {
                *jump = jump.or((args[0].0[0] != 0).then_some(args[1].0[0] as u32));
                Vec::new()
            }
            Meaning::Apply(op, args) => {
                let in_lane = |lane: usize| {
                    let args: smallvec::SmallVec<[_; 4]> =
                        args.iter().map(|(lanes, width)| (lanes[lane % lanes.len()], *width)).collect();
                    semantics.evaluate(op, width, &args, Modes::default())
                };
                (0..args.iter().map(|arg| arg.0.len()).max()?).map(in_lane).collect::<Option<_>>()?
            }
        };
        Some((lanes, width))
    });
    result.map(|(lanes, _)| lanes)
}

/// The packet that `words` start with, and its length.
pub fn decode<'i>(isa: &'i Isa<'i>, words: &[Word<'i>]) -> Result<(Vec<Instr<'i>>, usize), Stop> {
    let (mut packet, mut extension) = (Vec::new(), None);
    for (index, word) in words.iter().enumerate() {
        let bits = match word {
            Word::Symbolic(instr) if index == 0 => return Ok((vec![instr.clone()], 1)),
            Word::Bits(bits) if [NOT_LAST, PARSE_BITS].contains(&(bits & PARSE_BITS)) => *bits,
            _ => break,
        };
        let upper = std::mem::replace(&mut extension, Isa::extension(bits));
        if extension.is_none() || upper.is_some() {
            packet.push(
                isa.decode(bits, upper)
                    .ok_or_else(|| Stop::illegal(format!("{bits:#010x} is no instruction")))?,
            );
        }
        if bits & PARSE_BITS == PARSE_BITS && extension.is_none() {
            packet::arrange(&packet.iter().collect::<Vec<_>>())
                .map_err(|violation| Stop::illegal(violation.reason()))?;
            let is_legal = index < packet::MAX_WORDS && packet::is_in_slot_order(&packet);
            return if is_legal {
                Ok((packet, index + 1))
            } else {
                Err(Stop::illegal("the words do not fit the slots in order"))
            };
        }
    }
    Err(Stop::illegal("a packet has no end"))
}
