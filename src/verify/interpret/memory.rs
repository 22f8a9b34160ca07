//! One lane's loads and stores, with what LLVM says of races and bad addresses.

use super::code::{MemoryAccess, TempId};
use super::value::LaneValue;
use super::wave::InterpretedWave;
use crate::verify::execute::{Memory, MemoryByte, Place, Region};

impl InterpretedWave<'_> {
    fn place(&mut self, access: &MemoryAccess, lane: usize) -> Option<Place> {
        let address = self.get(access.address, lane).exact().map(|address| address as u64);
        let place = |address| self.interpreter.dialect.place(&self.start, access.space, address, lane);
        let complaint = match address.map(|address| (address, place(address))) {
            None => "an address is poison, or has bits that LLVM leaves open",
            Some((address, _)) if !address.is_multiple_of(access.align) => {
                "an access is less aligned than it says"
            }
            Some((_, None)) => "an access is out of bounds",
            Some((_, place)) => return place,
        };
        self.stop_lane(lane, complaint);
        None
    }

    /// Whether an access of `parts` leaves its stack object.
    fn strays(&self, parts: &[TempId], access: &MemoryAccess, lane: usize) -> bool {
        let Some(((start, end), address)) = access.bounds.zip(self.get(access.address, lane).exact()) else {
            return false;
        };
        let place = self.interpreter.dialect.place(&self.start, access.space, address as u64, lane);
        let bytes: u64 = parts.iter().map(|&part| u64::from(self.width(part) / 8)).sum();
        place.is_none_or(|place| {
            place.region == Region::Global || place.address < start || place.address + bytes > end
        })
    }

    /// Whether another lane stored to `cell` with no fence since. Different waves take turns, so they never race.
    fn races(&self, cell: &MemoryByte, access: &MemoryAccess, lane: usize) -> bool {
        cell.writer.is_some_and(|(item, epoch)| {
            let other = item.wrapping_sub(self.start.first_item) as usize;
            !access.is_ordered && epoch == self.epoch && other < self.start.lanes && other != lane
        })
    }

    pub fn load(&mut self, parts: &[TempId], access: &MemoryAccess, lane: usize, memory: &Memory) {
        let address = self.get(access.address, lane);
        if address.unknown != 0 && !address.is_poison && !access.is_ordered
            || self.strays(parts, access, lane)
        {
            return parts.iter().for_each(|&part| self.set(part, lane, LaneValue::undef(self.width(part))));
        }
        let Some(mut place) = self.place(access, lane) else { return };
        for &part in parts {
            let (mut value, width) = (LaneValue::known(0), self.width(part));
            for shift in (0..width).step_by(8) {
                let cell = memory.cell(place);
                if cell.is_written && access.is_unwritten {
                    return self.stop_lane(lane, "a load that promises unwritten memory reads a store");
                }
                let is_open = self.races(&cell, access, lane)
                    || !cell.is_written && self.interpreter.dialect.starts_undefined(place);
                value.bits |= u128::from(cell.bits) << shift;
                value.unknown |= u128::from(if is_open { u8::MAX } else { cell.unknown }) << shift;
                value.is_poison |= cell.is_poison;
                place = place.offset(1);
            }
            self.set(part, lane, if value.is_poison { LaneValue::poison(width) } else { value });
        }
    }

    pub fn store(&mut self, parts: &[TempId], access: &MemoryAccess, lane: usize, memory: &mut Memory) {
        if self.strays(parts, access, lane) {
            return self.stop_lane(lane, "a store is outside its stack object");
        }
        let Some(mut place) = self.place(access, lane) else { return };
        let writer = (!access.is_ordered).then_some((self.start.first_item + lane as u32, self.epoch));
        for &part in parts {
            let value = self.get(part, lane);
            for shift in (0..self.width(part)).step_by(8) {
                let (bits, mut unknown) = ((value.bits >> shift) as u8, (value.unknown >> shift) as u8);
                let cell = memory.cell_mut(place);
                if self.races(cell, access, lane) {
                    unknown |= cell.unknown | cell.bits ^ bits;
                }
                *cell = MemoryByte {
                    bits,
                    unknown,
                    is_poison: value.is_poison,
                    is_written: true,
                    writer,
                    line: self.line,
                };
                place = place.offset(1);
            }
        }
    }
}
