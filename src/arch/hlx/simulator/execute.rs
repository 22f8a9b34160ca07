//! Runs one packet.

use std::ops::Range;

use smallvec::SmallVec;

use super::{FRAME_POINTER, Lanes, RETURN_ADDRESS, STACK_POINTER, Simulator, register_in, scalar_register};
use crate::arch::hlx::isa::{Form, Instr, Kind, Meaning, Role, meaning};
use crate::arch::hlx::packet::Packet;
use crate::arch::hlx::{BLOCK, LANES, Physical};
use crate::rules::lang::Modes;
use crate::rules::term::{Op, Width, mask, sign_extend};
use crate::verify::execute::{Memory, Place, Stop};
use crate::verify::semantics::Semantics;

/// What a packet does, once all of it has read its inputs.
#[derive(Default)]
struct Effects {
    writes: Vec<(Physical, Lanes)>,
    jump: Option<u32>,
}

impl Simulator {
    /// Runs the packet at `addresses`, and returns the address of the next one to run.
    pub(super) fn execute(
        &mut self,
        packet: &Packet<'_>,
        addresses: Range<u32>,
        semantics: &Semantics<'_>,
        memory: &mut Memory,
    ) -> Result<u32, Stop> {
        let is_on = |instr: &&Instr<'_>| {
            !instr.form.is_predicated()
                || register_in(instr, instr.form.inputs[0]).is_some_and(|it| self.get(it)[0] != 0)
        };
        let access = |wanted: Role| {
            let instr = packet.instrs.iter().filter(|instr| instr.form.role == wanted).find(is_on)?;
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
        // Loads come before stores, and what is read as `.new` before its readers. Jumps keep their order.
        let mut others: SmallVec<[_; 4]> = packet
            .instrs
            .iter()
            .filter(|instr| !instr.form.loads_block() && !instr.form.stores_block())
            .collect();
        others.sort_by_key(|instr| match instr.form.role {
            Role::Store(_) | Role::Enter | Role::Jump => 2,
            _ => usize::from(instr.form.new_field.is_some()),
        });
        others
            .into_iter()
            .try_for_each(|instr| self.start(instr, &addresses, semantics, memory, &mut effects))?;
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
        if let Some((start, count @ 2..)) = packet.ends_loop.map(|level| &mut self.loops[level as usize]) {
            *count -= 1;
            return Ok(*start);
        }
        Ok(effects.jump.unwrap_or(addresses.end))
    }

    fn start(
        &mut self,
        instr: &Instr<'_>,
        addresses: &Range<u32>,
        semantics: &Semantics<'_>,
        memory: &mut Memory,
        effects: &mut Effects,
    ) -> Result<(), Stop> {
        let form = instr.form;
        let input = |&field: &usize| match (register_in(instr, field), form.fields[field].kind) {
            (Some(register), _) if form.new_field == Some(field) => {
                effects.writes.iter().find(|it| it.0 == register).map_or(vec![0], |it| it.1.clone())
            }
            (Some(register), _) => self.get(register),
            (_, Kind::Immediate { is_label: true, .. }) => {
                vec![addresses.start.wrapping_add_signed(instr.values[field]).into()]
            }
            _ => vec![instr.values[field] as u128],
        };
        let inputs: Vec<Lanes> = form.inputs.iter().map(input).collect();
        let word = |position: usize| inputs[position][0] as u32;
        let mut write =
            |number: usize, value: u32| effects.writes.push((scalar_register(number), vec![value.into()]));
        match form.role {
            Role::Nothing => {}
            Role::Load(_) if form.is_predicated() && word(0) == 0 => {}
            Role::Loop(level) => self.loops[level as usize] = (word(0), word(1)),
            Role::Call => {
                write(RETURN_ADDRESS, addresses.end);
                effects.jump = Some(word(0));
            }
            Role::Enter => {
                let frame = self.scalar(STACK_POINTER).wrapping_sub(8);
                let link =
                    u128::from(self.scalar(RETURN_ADDRESS)) << 32 | u128::from(self.scalar(FRAME_POINTER));
                memory.store(aligned(frame.into(), 8)?, 8, link);
                write(FRAME_POINTER, frame);
                write(STACK_POINTER, frame.wrapping_sub(word(0)));
            }
            Role::Leave => {
                let frame = self.scalar(FRAME_POINTER);
                let link = memory.load(aligned(frame.into(), 8)?, 8);
                write(STACK_POINTER, frame.wrapping_add(8));
                write(FRAME_POINTER, link as u32);
                write(RETURN_ADDRESS, (link >> 32) as u32);
                effects.jump = Some((link >> 32) as u32);
            }
            Role::Frame => write(instr.values[0] as usize, self.vsp),
            Role::Reserve => self.vsp = self.vsp.wrapping_sub(word(0).wrapping_mul(BLOCK)),
            Role::Release => self.vsp = self.vsp.wrapping_add(word(0).wrapping_mul(BLOCK)),
            Role::Compute | Role::Jump | Role::Library | Role::Load(_) | Role::Store(_) => {
                for (position, field) in [form.result].into_iter().chain(form.advanced.map(Some)).enumerate()
                {
                    let value = compute(form, position, &inputs, semantics, memory, &mut effects.jump)?;
                    effects
                        .writes
                        .extend(field.and_then(|field| register_in(instr, field)).map(|it| (it, value)));
                }
            }
        }
        Ok(())
    }
}

fn aligned(address: u128, bytes: u32) -> Result<Place, Stop> {
    let place = address.is_multiple_of(bytes.into()).then(|| Place::global(address as u64));
    place.ok_or_else(|| Stop::illegal("a scalar access is misaligned"))
}

/// The result of `form` at `position`. A branch that is taken sets `jump`, unless an earlier one has.
pub fn compute(
    form: &Form<'_>,
    position: usize,
    inputs: &[Lanes],
    semantics: &Semantics<'_>,
    memory: &mut Memory,
    jump: &mut Option<u32>,
) -> Result<Lanes, Stop> {
    let (bytes, mut fault) =
        (if let Role::Load(bytes) | Role::Store(bytes) = form.role { bytes } else { 0 }, None);
    let mut place =
        |address: &(Lanes, Width)| aligned(address.0[0], bytes).map_err(|stop| fault = Some(stop)).ok();
    let result = meaning(form.instruction, position, &mut |term: Meaning<(Lanes, Width)>, width| {
        let lanes = match term {
            // The operand that describes an access is no input.
            Meaning::Operand(position) => {
                inputs.get(position).into_iter().flatten().map(|bits| bits & mask(width)).collect()
            }
            Meaning::Number(bits) => vec![bits],
            Meaning::Apply(Op::BRANCH, args) => {
                *jump = jump.or((args[0].0[0] != 0).then_some(args[1].0[0] as u32));
                Vec::new()
            }
            Meaning::Apply(Op::LOAD, args) => vec![memory.load(place(&args[0])?, bytes)],
            Meaning::Apply(Op::SLOAD, args) => {
                vec![
                    sign_extend(memory.load(place(&args[0])?, bytes), 8 * bytes as Width) as u128
                        & mask(width),
                ]
            }
            Meaning::Apply(Op::STORE, args) => {
                memory.store(place(&args[1])?, bytes, args[0].0[0]);
                Vec::new()
            }
            Meaning::Apply(op, args) => {
                let in_lane = |lane: usize| {
                    let args: SmallVec<[_; 4]> =
                        args.iter().map(|(lanes, width)| (lanes[lane % lanes.len()], *width)).collect();
                    semantics.evaluate(op, width, &args, Modes::default())
                };
                (0..args.iter().map(|arg| arg.0.len()).max()?).map(in_lane).collect::<Option<_>>()?
            }
        };
        Some((lanes, width))
    });
    let no_value =
        || fault.unwrap_or_else(|| Stop::unsupported(format!("{} has no value here", form.name())));
    result.map(|(lanes, _)| lanes).ok_or_else(no_value)
}
