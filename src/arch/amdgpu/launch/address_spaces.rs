//! AMDGPU's address spaces, and the byte of memory that an address in each of them names.

use crate::verify::execute::{Place, Region, WaveStart};

pub const FLAT: u8 = 0;
pub const GLOBAL: u8 = 1;
pub const LOCAL: u8 = 3;
pub const CONSTANT: u8 = 4;
pub const PRIVATE: u8 = 5;

/// `$src_shared_base`: the flat address of byte 0 of LDS.
pub const SHARED_BASE: u64 = 0x0001_0000_0000_0000;
/// `$src_private_base`: the flat address of byte 0 of a lane's scratch memory.
pub const PRIVATE_BASE: u64 = 0x0002_0000_0000_0000;
/// The scratch address of the first stack argument. The function's own objects lie above it.
pub const STACK_POINTER: u64 = 0x8000;

/// The global address of the scratch memory of all waves, and the offset of a wave's own part. Code that needs them
/// must add the two. Each wave gets the same numbers, and memory of its own.
pub const SCRATCH_MEMORY: u64 = 0x7d00_ffff_0000;
pub const WAVE_OFFSET: u64 = 0x0040_0000;
pub const WAVE_SCRATCH: u64 = SCRATCH_MEMORY + WAVE_OFFSET;

/// Scratch memory and LDS are smaller than this on every processor.
const SEGMENT_END: u64 = 1 << 20;

/// The base of the window into LDS or scratch memory that a flat address lies in.
fn aperture(address: u64) -> Option<u64> {
    Some(address >> 32 << 32).filter(|base| matches!(*base, SHARED_BASE | PRIVATE_BASE))
}

/// Whether `place` is within the size of its memory.
pub fn exists(place: Place) -> bool {
    place.region == Region::Global || place.address < SEGMENT_END
}

/// Every byte that `address` names in some address space, for the lanes of the first wave.
pub fn places_of(address: u64, lanes: usize) -> Vec<Place> {
    let reaches = |base: u64| address >> 32 == 0 || aperture(address) == Some(base);
    let group = reaches(SHARED_BASE).then_some(Region::Group(0));
    let items = (0..lanes as u32).map(Region::Item).filter(|_| reaches(PRIVATE_BASE));
    let in_segments = items.chain(group).map(|region| Place { region, address: address & 0xffff_ffff });
    in_segments.chain([Place::global(address)]).collect()
}

/// The byte that `lane` reaches through `address` of an address space.
pub fn place_of(start: &WaveStart, space: u8, address: u64, lane: usize) -> Place {
    let (aperture, offset) = (address >> 32 << 32, address & 0xffff_ffff);
    match (space, aperture) {
        (LOCAL, _) | (FLAT, SHARED_BASE) => Place { region: Region::Group(start.group), address: offset },
        (PRIVATE, _) | (FLAT, PRIVATE_BASE) => {
            Place { region: Region::Item(start.first_item + lane as u32), address: offset }
        }
        _ => Place::global(address),
    }
}
