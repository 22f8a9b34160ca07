//! One lane's loads, stores and atomics, and what the hardware asks of them.

use super::formula::FormulaAccess;
use super::names::{FLAT_SCRATCH, M0, TEMPORARY};
use super::wave::SimulatedWave;
use crate::arch::amdgpu::launch::{FLAT, LOCAL, PRIVATE, WAVE_SCRATCH, place_of};
use crate::arch::amdgpu::wave::{BufferAccess, Resource};
use crate::rules::term::{Op, Width, mask, sign_extend};
use crate::verify::execute::{Accessor, Memory, MemoryByte, Place, Region, Stop, each_lane};
use crate::verify::semantics::SizedBits;

/// An access of a formula, in one lane.
#[derive(Clone, Copy)]
pub struct LaneAccess<'a> {
    pub access: &'a FormulaAccess,
    /// Those of the formula's nodes.
    pub values: &'a [SizedBits],
    pub lane: usize,
    pub is_scalar: bool,
}

impl SimulatedWave<'_, '_> {
    /// The old value, for all but a store.
    pub(super) fn access(
        &mut self,
        op: Op,
        width: Width,
        data: &[SizedBits],
        lane: LaneAccess<'_>,
        memory: &mut Memory,
    ) -> Result<u128, Stop> {
        let bytes = lane.access.bytes;
        // Each word of a buffer is checked by itself.
        if lane.access.buffer.is_some() && bytes > 4 && matches!(op, Op::LOAD | Op::STORE) {
            return (0..bytes).step_by(4).try_fold(0, |loaded, skipped| {
                let access = &FormulaAccess {
                    bytes: 4,
                    skipped: lane.access.skipped + u64::from(skipped),
                    ..*lane.access
                };
                let word = [(data.first().map_or(0, |whole| whole.0 >> (8 * skipped)), 32)];
                Ok(loaded
                    | self.access(op, 32, &word[..data.len()], LaneAccess { access, ..lane }, memory)?
                        << (8 * skipped))
            });
        }
        let Some(place) = self.place(lane)? else { return Ok(0) };
        self.check_access(op, place, lane, memory)?;
        let old = if op == Op::STORE { 0 } else { memory.load(place, bytes) };
        let new = match (op, data, lane.access.update) {
            (Op::LOAD, ..) => return Ok(old),
            (Op::SLOAD, ..) => return Ok(sign_extend(old, 8 * bytes as Width) as u128 & mask(width)),
            (_, &[operand], Some(update)) => Some(self.apply(update, width, &[(old, width), operand])?),
            (Op::STORE | Op::ATOMIC_XCHG, &[(new, _)], _) => Some(new),
            (Op::ATOMIC_INC, &[(limit, _)], _) => Some(if old >= limit { 0 } else { old + 1 }),
            (Op::ATOMIC_DEC, &[(limit, _)], _) => Some(if old == 0 || old > limit { limit } else { old - 1 }),
            (Op::ATOMIC_CMPXCHG, &[(expected, _), (new, _)], _) => (old == expected).then_some(new),
            // `amdgcn.cmpswap`, the one operator whose data is twice as wide as its result.
            (_, &[(pair, bits)], _) if bits == 2 * width => (old == pair >> width).then_some(pair),
            _ => return Err(Stop::unsupported("the simulator has no model of this memory operator")),
        };
        new.into_iter()
            .for_each(|new| memory.store_by(Some(self.accessor()), self.registers.line, place, bytes, new));
        Ok(old)
    }

    fn accessor(&self) -> Accessor {
        Accessor { item: self.start.first_item, fences: 0, barriers: self.barriers }
    }

    /// `None` if the access is beyond the end of its buffer.
    fn place(
        &self,
        LaneAccess { access, values, lane, is_scalar }: LaneAccess<'_>,
    ) -> Result<Option<Place>, Stop> {
        let (mut address, base) = (values[access.address].0 as u64, values[access.base].0 as u64);
        let mut space = access.space;
        if let Some(buffer) = access.buffer {
            let resource = Resource::reader(self.simulator.tables)(values[buffer.resource].0);
            let (offset, scalar_offset) =
                ((address + access.skipped) as u32, values[buffer.scalar_offset].0 as u32);
            if resource.is_linear() {
                let index = buffer.index.map(|index| values[index].0 as u32);
                let vector = BufferAccess { index, offset, scalar_offset, bytes: access.bytes };
                return Ok(if is_scalar {
                    resource.scalar_address(offset & !3)
                } else {
                    resource.address(vector)
                }
                .map(Place::global));
            }
            if !resource.is_per_lane() {
                return Err(Stop::unsupported("the simulator has no model of a swizzled buffer"));
            }
            // The base and the scalar offset count the bytes of the whole wave.
            let of_wave = (resource.base() + u64::from(scalar_offset)).wrapping_sub(WAVE_SCRATCH);
            if of_wave >> 32 != 0 {
                return Err(Stop::illegal("a scratch access has a resource that is not the wave's own"));
            }
            (space, address) = (PRIVATE, (address + of_wave / self.start.lanes as u64) & 0xffff_ffff);
        }
        let place = match space {
            // The hardware picks the aperture from the base, before it adds the offset.
            FLAT => place_of(&self.start, FLAT, base, lane).offset(address.wrapping_sub(base)),
            PRIVATE if (base as i32) < 0 && address as i32 >= 0 && self.checks_scratch_base => {
                return Err(Stop::illegal(format!(
                    "a scratch access adds an offset to the negative base {base:#x}"
                )));
            }
            space => place_of(&self.start, space, address, lane).offset(access.skipped),
        };
        if is_scalar && !address.is_multiple_of(access.bytes.min(4).into()) {
            return Err(Stop::illegal(format!("a scalar load has the unaligned address {address:#x}")));
        }
        Ok(Some(place))
    }

    fn check_access(
        &mut self,
        op: Op,
        place: Place,
        lane: LaneAccess<'_>,
        memory: &Memory,
    ) -> Result<(), Stop> {
        let places = || (0..lane.access.bytes).map(|byte| place.offset(byte.into()));
        let is_lds = matches!(place.region, Region::Group(_));
        (self.reached.lds, self.reached.other) = (self.reached.lds || is_lds, self.reached.other || !is_lds);
        if lane.is_scalar {
            // What another wave writes at the same time is a race in the input.
            let is_stale = |cell: MemoryByte| {
                cell.writer.is_some_and(|writer| {
                    self.start.has_item(writer.item) || self.start.is_after(writer, self.barriers)
                })
            };
            if places().any(|place| is_stale(memory.cell(place))) {
                return Err(Stop::illegal(format!(
                    "a scalar load reads {place}, which the program has written"
                )));
            }
        }
        if let Some(line) = places()
            .take_while(|_| !memory.in_flight.is_empty())
            .find_map(|place| memory.in_flight.get(&place))
        {
            return Err(Stop::illegal(format!("it uses {place} without a wait for the load on line {line}")));
        }
        let (Region::Item(_), Some(linked)) = (place.region, &self.simulator.code.linked) else {
            return Ok(());
        };
        if lane.access.buffer.is_none() && self.registers.read(FLAT_SCRATCH, 0) != WAVE_SCRATCH.into() {
            return Err(Stop::illegal("it reaches scratch memory, and has not set up FLAT_SCRATCH"));
        }
        match linked
            .scratch_bytes
            .filter(|&size| op == Op::STORE && place.address + u64::from(lane.access.bytes) > size)
        {
            Some(size) => Err(Stop::illegal(format!(
                "it stores to {place}, and the descriptor reserves {size} bytes there"
            ))),
            None => Ok(()),
        }
    }

    pub(super) fn fill_lds(&mut self, offset: u32, memory: &mut Memory) {
        let start = (self.registers.read(M0, 0) as u32).wrapping_add(offset);
        for lane in each_lane(self.exec()) {
            let place = place_of(&self.start, LOCAL, start.wrapping_add(4 * lane as u32).into(), lane);
            let word = self.registers.read(TEMPORARY.part(0, 32), lane);
            memory.store_by(Some(self.accessor()), self.registers.line, place, 4, word);
            self.reached.filled.extend((0..4).map(|byte| place.offset(byte)));
        }
    }
}
