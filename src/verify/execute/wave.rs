//! How a harness drives the interpreter or a simulator: one wave at a time, from barrier to barrier.

use std::ops::Range;

use super::{Accessor, Memory, Registers, Stop};
use crate::rules::lang::{Modes, Tables};
use crate::verify::semantics::{Semantics, Side};

/// A function that is ready to run.
pub trait Program {
    fn start(&self, start: WaveStart) -> Box<dyn Wave + '_>;
}

pub trait Wave {
    /// Runs on to the next barrier or to the end. Each instruction takes one unit of `fuel`.
    fn run(&mut self, memory: &mut Memory, fuel: &mut u64) -> Result<Pause, Stop>;
}

pub enum Pause {
    Barrier,
    /// The physical registers that the return instruction reads; none for a kernel.
    Returned(Registers),
}

/// The state in which a wave starts.
#[derive(Clone, Debug)]
pub struct WaveStart {
    /// 32 or 64.
    pub lanes: usize,
    pub exec: u64,
    /// The number of the wave's work-group.
    pub group: u32,
    /// The number of the work item in lane 0, counted over the whole grid.
    pub first_item: u32,
    /// The numbers of all the work items of the group.
    pub group_items: Range<u32>,
    pub registers: Registers,
    /// The position of the group in the grid, and of each lane's work item in the group.
    pub group_id: [u32; 3],
    pub item_ids: Vec<[u32; 3]>,
    pub denormals: Denormals,
}

impl WaveStart {
    pub fn has_item(&self, item: u32) -> bool {
        item.wrapping_sub(self.first_item) < self.lanes as u32
    }

    /// Whether an `earlier` access by another wave is sure to come before this wave's, after so many `barriers`.
    pub fn is_after(&self, earlier: Accessor, barriers: u16) -> bool {
        self.group_items.contains(&earlier.item) && earlier.barriers != barriers
    }
}

/// Whether denormals are kept or flushed: a pair of bits for floats, then a pair for doubles and halves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Denormals(pub u8);

impl Denormals {
    pub const KEPT: Self = Self(0xf);
    pub const FLUSHED: Self = Self(0);
    /// The two bits of a pair.
    pub const KEEPS_OPERANDS: u8 = 1;
    pub const KEEPS_RESULTS: u8 = 2;

    /// Gives `semantics` these modes, and returns `modes` changed to match.
    pub fn apply(self, tables: &Tables, semantics: &mut Semantics<'_>, mut modes: Modes) -> Modes {
        semantics.spared.clear();
        modes.unknown = 0;
        for &(width, mode) in &tables.denormal_modes {
            modes.on &= !(1 << mode);
            match (if width == 32 { self.0 } else { self.0 >> 2 }) & 3 {
                0 => {}
                Self::KEEPS_OPERANDS => semantics.spared.push((width, Side::Operands)),
                Self::KEEPS_RESULTS => semantics.spared.push((width, Side::Results)),
                _ => modes.on |= 1 << mode,
            }
        }
        modes
    }
}
