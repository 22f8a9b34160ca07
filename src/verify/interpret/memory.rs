//! One lane's loads and stores, with what LLVM says of races and bad addresses.

use super::code::{MemoryAccess, TempId};
use super::value::LaneValue;
use super::wave::InterpretedWave;
use crate::verify::execute::{Accessor, Memory, MemoryByte, Place, Region};

/// Stands for several work items that have read a byte, or raced to write it.
const SEVERAL_ITEMS: u32 = 1 << 31;

impl InterpretedWave<'_> {
    fn place(&mut self, access: &MemoryAccess, lane: usize) -> Option<Place> {
        let address = self.get(access.address, lane).exact().map(|address| address as u64);
        let place = |address| self.active.function.dialect.place(&self.start, access.space, address, lane);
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
        let Some((start, end)) = access.bounds else { return false };
        let Some(address) = self.get(access.address, lane).exact() else { return false };
        let place = self.active.function.dialect.place(&self.start, access.space, address as u64, lane);
        let bytes: u64 = parts.iter().map(|&part| u64::from(self.width(part) / 8)).sum();
        let shift = self.active.frame_shift;
        place.is_none_or(|place| {
            place.region == Region::Global
                || place.address < start + shift
                || place.address + bytes > end + shift
        })
    }

    fn accessor(&self, lane: usize) -> Accessor {
        Accessor { item: self.start.first_item + lane as u32, fences: self.fences, barriers: self.barriers }
    }

    /// Whether nothing orders an `earlier` access of another work item before this one.
    /// Waves take turns in the same way on both sides, so only a cautious run counts races between them.
    fn races(&self, earlier: Option<Accessor>, access: &MemoryAccess, lane: usize) -> bool {
        let Some(earlier) = earlier.filter(|_| !access.is_ordered) else { return false };
        let one = Accessor { item: earlier.item & !SEVERAL_ITEMS, ..earlier };
        match self.start.has_item(one.item) {
            true => earlier.fences == self.fences && earlier.item != self.accessor(lane).item,
            false => self.interpreter.is_cautious && !self.start.is_after(one, self.barriers),
        }
    }

    /// Whether a load from `place` gives nothing that is certain.
    fn is_open(&self, place: Place, cell: &MemoryByte, access: &MemoryAccess, lane: usize) -> bool {
        let (interpreter, dialect) = (self.interpreter, &self.interpreter.entry.dialect);
        if self.races(cell.writer, access, lane) || !cell.is_written && dialect.starts_undefined(place) {
            return true;
        }
        if !interpreter.is_cautious || access.is_ordered || matches!(place.region, Region::Item(_)) {
            return false;
        }
        let mut loads = interpreter.loads.borrow_mut();
        let earlier = loads.get(&place).copied().filter(|&earlier| self.races(Some(earlier), access, lane));
        let shared = earlier.map(|earlier| Accessor { item: earlier.item | SEVERAL_ITEMS, ..earlier });
        loads.insert(place, shared.unwrap_or(self.accessor(lane)));
        interpreter.raced.borrow().contains(&place)
            || !cell.is_written && place.region != Region::Global && dialect.owns_group_memory()
    }

    /// `None` if the guard is open.
    fn is_enabled(&self, access: &MemoryAccess, lane: usize) -> Option<bool> {
        access.guard.map_or(Some(1), |guard| self.get(guard, lane).exact()).map(|bit| bit == 1)
    }

    pub fn load(&mut self, parts: &[TempId], access: &MemoryAccess, lane: usize, memory: &Memory) {
        let (address, is_enabled) = (self.get(access.address, lane), self.is_enabled(access, lane));
        if is_enabled == Some(false) {
            return parts.iter().for_each(|&part| self.set(part, lane, LaneValue::known(0)));
        }
        if address.unknown != 0 && !address.is_poison && !access.is_ordered
            || is_enabled.is_none()
            || self.strays(parts, access, lane)
        {
            return parts.iter().for_each(|&part| self.set(part, lane, LaneValue::undef(self.width(part))));
        }
        let Some(mut place) = self.place(access, lane) else { return };
        let mut cells = [MemoryByte::default(); 16];
        for &part in parts {
            let (mut value, width) = (LaneValue::known(0), self.width(part));
            let cells = &mut cells[..usize::from(width.div_ceil(8))];
            memory.read(place, cells);
            for (cell, shift) in cells.iter().zip((0..width).step_by(8)) {
                if cell.is_written && access.is_unwritten {
                    return self.stop_lane(lane, "a load that promises unwritten memory reads a store");
                }
                let unknown = if self.is_open(place, cell, access, lane) { u8::MAX } else { cell.unknown };
                value.bits |= u128::from(cell.bits) << shift;
                value.unknown |= u128::from(unknown) << shift;
                value.is_poison |= cell.is_poison;
                place = place.offset(1);
            }
            self.set(part, lane, if value.is_poison { LaneValue::poison(width) } else { value });
        }
    }

    pub fn store(&mut self, parts: &[TempId], access: &MemoryAccess, lane: usize, memory: &mut Memory) {
        match self.is_enabled(access, lane) {
            Some(false) => return,
            None => return self.stop_lane(lane, "a store may or may not be within its buffer"),
            _ if self.strays(parts, access, lane) => {
                return self.stop_lane(lane, "a store is outside its stack object");
            }
            _ => {}
        }
        let Some(mut place) = self.place(access, lane) else { return };
        let (interpreter, writer) = (self.interpreter, (!access.is_ordered).then_some(self.accessor(lane)));
        for &part in parts {
            let value = self.get(part, lane);
            for shift in (0..self.width(part)).step_by(8) {
                let (bits, mut unknown) = ((value.bits >> shift) as u8, (value.unknown >> shift) as u8);
                let cell = memory.cell_mut(place);
                let mut writer = writer;
                if self.races(cell.writer, access, lane) {
                    unknown |= cell.unknown | cell.bits ^ bits;
                    // The other store may also land after this lane's next one.
                    writer = writer.map(|own| Accessor { item: own.item | SEVERAL_ITEMS, ..own });
                }
                if interpreter.is_cautious
                    && self.races(interpreter.loads.borrow().get(&place).copied(), access, lane)
                {
                    interpreter.raced.borrow_mut().insert(place);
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
