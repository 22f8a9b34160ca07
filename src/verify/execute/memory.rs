//! Memory without bounds: what was never written reads as seeded noise, so any pointer works.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Stop, noise};

const PAGE: u64 = 64;
/// The most memory that a run may be given or may write. Each simulated byte takes 20 real ones.
pub const MAX_MEMORY_BYTES: u64 = 32 << 20;

/// One of the memories that a program can reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Region {
    Global,
    /// Shared by the work-group of this number.
    Group(u32),
    /// Private to the work item of this number, counted over the whole grid.
    Item(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub region: Region,
    pub address: u64,
}

/// One byte. Only the interpreter has open bits and poison.
#[derive(Clone, Copy, Debug, Default)]
pub struct MemoryByte {
    pub bits: u8,
    /// The bits that LLVM leaves open.
    pub unknown: u8,
    pub is_poison: bool,
    /// Whether the program stored here.
    pub is_written: bool,
    /// Who stored here, unless it was an atomic.
    pub writer: Option<Accessor>,
    /// The line of that store.
    pub line: u32,
}

/// A work item that accesses memory, and how far its wave has come. The counts may wrap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Accessor {
    pub item: u32,
    pub fences: u16,
    pub barriers: u16,
}

/// The initial contents of a module's globals, by address.
pub type Image = BTreeMap<u64, Vec<u8>>;

/// The contents of memory that nothing has written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fill {
    Zero,
    /// Any bits.
    Noise,
    /// Words that are small counts.
    Counts,
    /// Words that are small multiples of 16, so that two make an aligned pointer.
    Sizes,
    /// Words that are floats of everyday size.
    Floats,
    /// Words that are one such float, or two halves, or two bfloats.
    Halves,
    /// Some of each, and the edge values of integers and floats.
    Mixed,
}

#[derive(Clone, Debug)]
pub struct Memory {
    seed: u64,
    fill: Fill,
    image: Arc<Image>,
    pages: FxHashMap<(Region, u64), Box<[MemoryByte; PAGE as usize]>>,
    /// Absorbs the writes beyond [`MAX_MEMORY_BYTES`].
    overflow: Option<MemoryByte>,
    /// The bytes that a load is still on its way to, and the line of that load.
    pub in_flight: FxHashMap<Place, u32>,
}

impl Place {
    pub fn global(address: u64) -> Self {
        Self { region: Region::Global, address }
    }

    pub fn offset(self, bytes: u64) -> Self {
        Self { address: self.address.wrapping_add(bytes), ..self }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.region {
            Region::Global => write!(f, "global memory at {:#x}", self.address),
            Region::Group(group) => write!(f, "the memory of group {group} at {:#x}", self.address),
            Region::Item(item) => write!(f, "the memory of work item {item} at {:#x}", self.address),
        }
    }
}

impl Fill {
    fn word(self, random: u64) -> u32 {
        const EDGES: [u32; 12] = [
            0,
            1,
            u32::MAX,
            0x8000_0000,
            0x7fff_ffff,
            0x7f80_0000,
            0xff80_0000,
            0x7fc0_0000,
            0x3f80_0000,
            0xffff,
            0x0080_0000,
            0x8080_8080,
        ];
        let (low, high) = (random as u32, (random >> 32) as u32);
        match (self, high >> 30) {
            (Self::Zero, _) => 0,
            (Self::Noise, _) | (Self::Mixed, 0) => low,
            (Self::Counts, _) | (Self::Mixed, 1) => low % 8,
            (Self::Floats, _) | (Self::Mixed, 2) => {
                u32::from(high.is_multiple_of(5)) << 31 | (122 + high % 8) << 23 | low >> 9
            }
            (Self::Sizes, _) => low % 4 * 16,
            (Self::Halves, _) => low & 0x87ff_87ff | 0x3800_3800,
            (Self::Mixed, _) => EDGES[low as usize % EDGES.len()],
        }
    }
}

impl Memory {
    pub fn new(seed: u64, fill: Fill) -> Self {
        let (image, pages, in_flight) = Default::default();
        Self { seed, fill, image, pages, overflow: None, in_flight }
    }

    /// Gives other contents to the pages that nothing has been put in.
    pub fn refill(&mut self, seed: u64, fill: Fill) {
        (self.seed, self.fill) = (seed, fill);
    }

    /// A copy in which the globals have their initial values.
    pub fn with_image(&self, image: Arc<Image>) -> Self {
        Self { image, ..self.clone() }
    }

    /// Fails if a write was lost because the memory had reached its limit.
    pub fn check_limit(&self) -> Result<(), Stop> {
        let full = || {
            Stop::unsupported(format!(
                "it uses more than the limit of {} MiB of memory",
                MAX_MEMORY_BYTES >> 20
            ))
        };
        self.overflow.map_or(Ok(()), |_| Err(full()))
    }

    /// What the bytes from `place` on hold before anything is stored there.
    fn untouched(&self, place: Place, cells: &mut [MemoryByte]) {
        let region = match place.region {
            Region::Global => 0,
            Region::Group(group) => 1 << 32 | u64::from(group),
            Region::Item(item) => 2 << 32 | u64::from(item),
        };
        let last = place.offset(cells.len() as u64 - 1).address;
        let global = self.image.range(..=last).next_back().filter(|_| place.region == Region::Global);
        let mut word = 0;
        for (index, cell) in cells.iter_mut().enumerate() {
            let address = place.offset(index as u64).address;
            if index == 0 || address.is_multiple_of(4) {
                word = self.fill.word(noise(self.seed ^ region << 24, address / 4));
            }
            let initial = global.and_then(|(start, bytes)| bytes.get(address.checked_sub(*start)? as usize));
            let bits = initial.copied().unwrap_or(word.to_le_bytes()[(address % 4) as usize]);
            *cell = MemoryByte { bits, ..MemoryByte::default() };
        }
    }

    /// Fills `cells` with the bytes from `place` on.
    pub fn read(&self, first: Place, cells: &mut [MemoryByte]) {
        // `first` stays as it is: rustc 1.95 lets two calls of a closure share an argument that the callee changes.
        let mut done = 0;
        while done < cells.len() {
            let place = first.offset(done as u64);
            let start = (place.address % PAGE) as usize;
            let count = (cells.len() - done).min(PAGE as usize - start);
            let part = &mut cells[done..done + count];
            match self.pages.get(&(place.region, place.address / PAGE)) {
                Some(page) => part.copy_from_slice(&page[start..start + count]),
                None => self.untouched(place, part),
            }
            done += count;
        }
    }

    pub fn cell(&self, place: Place) -> MemoryByte {
        let mut cell = [MemoryByte::default()];
        self.read(place, &mut cell);
        cell[0]
    }

    pub fn cell_mut(&mut self, place: Place) -> &mut MemoryByte {
        let key = (place.region, place.address / PAGE);
        if !self.pages.contains_key(&key) {
            if self.pages.len() as u64 >= MAX_MEMORY_BYTES / PAGE {
                return self.overflow.get_or_insert_default();
            }
            let mut page = Box::new([MemoryByte::default(); PAGE as usize]);
            self.untouched(Place { address: key.1 * PAGE, ..place }, &mut *page);
            self.pages.insert(key, page);
        }
        &mut self.pages.get_mut(&key).expect("the page was added")[(place.address % PAGE) as usize]
    }

    /// Up to 16 bytes, little-endian.
    pub fn load(&self, place: Place, bytes: u32) -> u128 {
        let cells = &mut [MemoryByte::default(); 16][..bytes as usize];
        self.read(place, cells);
        cells.iter().rev().fold(0, |high, cell| high << 8 | u128::from(cell.bits))
    }

    /// A store by the program, of up to 16 bytes.
    pub fn store(&mut self, place: Place, bytes: u32, value: u128) {
        self.store_by(None, 0, place, bytes, value);
    }

    /// The same, with who makes it and on which line.
    pub fn store_by(&mut self, writer: Option<Accessor>, line: u32, place: Place, bytes: u32, value: u128) {
        for (index, bits) in (0..bytes).zip(value.to_le_bytes()) {
            *self.cell_mut(place.offset(index.into())) =
                MemoryByte { bits, is_written: true, writer, line, ..MemoryByte::default() };
        }
    }

    /// Sets the initial contents of memory. This does not count as a store.
    pub fn preset(&mut self, place: Place, bytes: &[u8]) {
        for (index, &bits) in bytes.iter().enumerate() {
            *self.cell_mut(place.offset(index as u64)) = MemoryByte { bits, ..MemoryByte::default() };
        }
    }

    /// Makes it as if the program had never stored to these bytes.
    pub fn forget(&mut self, region: Region, addresses: Range<u64>) {
        for page in addresses.start / PAGE..addresses.end.div_ceil(PAGE) {
            let Some(cells) = self.pages.get_mut(&(region, page)) else { continue };
            for (cell, _) in cells.iter_mut().zip(page * PAGE..).filter(|(_, at)| addresses.contains(at)) {
                *cell = MemoryByte { bits: cell.bits, ..MemoryByte::default() };
            }
        }
    }

    /// Every byte that the program stored to, in no order.
    pub fn written(&self) -> impl Iterator<Item = Place> {
        self.pages.iter().flat_map(|(&(region, page), cells)| {
            let written = cells.iter().zip(0..).filter(|(cell, _)| cell.is_written);
            written.map(move |(_, index)| Place { region, address: page * PAGE + index })
        })
    }
}
