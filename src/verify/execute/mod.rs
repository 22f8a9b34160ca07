//! What the interpreter and the simulators share: memory, registers, waves, and the reasons why a run stops.
//!
//! An *open* bit is one that LLVM leaves unspecified, such as a bit of `undef`. Fields named `unknown` mark them.
//! *Fuel* is the number of steps that a run may still take.

mod memory;
mod registers;
mod wave;

use std::fmt;

pub use memory::{Accessor, Fill, Image, MAX_MEMORY_BYTES, Memory, MemoryByte, Place, Region};
pub use registers::{RegisterWord, Registers};
pub use wave::{Denormals, Pause, Program, Wave, WaveStart};

/// Why a function did not reach its end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stop {
    pub kind: StopKind,
    pub reason: String,
    /// The line of the instruction in its MIR or assembly.
    pub line: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StopKind {
    /// An instruction is not modelled. The code may still be right.
    Unsupported,
    /// Generic MIR has undefined behaviour on these inputs, or took a step that LLVM leaves open.
    Undefined,
    /// Selected code did what the hardware does not allow.
    Illegal,
    /// Final code used a register before its load had arrived. No value in the input can excuse that.
    Unawaited,
    OutOfFuel,
}

impl Stop {
    pub fn unsupported(reason: impl Into<String>) -> Self {
        Self { kind: StopKind::Unsupported, reason: reason.into(), line: None }
    }

    pub fn undefined(reason: impl Into<String>) -> Self {
        Self { kind: StopKind::Undefined, reason: reason.into(), line: None }
    }

    pub fn illegal(reason: impl Into<String>) -> Self {
        Self { kind: StopKind::Illegal, reason: reason.into(), line: None }
    }

    /// Takes one unit of `fuel`, if there is any.
    pub fn use_fuel(fuel: &mut u64) -> Result<(), Self> {
        let empty = || Self {
            kind: StopKind::OutOfFuel,
            reason: "it ran for too long, past the limit on steps".into(),
            line: None,
        };
        *fuel = fuel.checked_sub(1).ok_or_else(empty)?;
        Ok(())
    }

    /// Sets the line, unless it is set already.
    pub fn at_line(mut self, line: u32) -> Self {
        self.line.get_or_insert(line);
        self
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.reason)?;
        self.line.map_or(Ok(()), |line| write!(f, " (line {line})"))
    }
}

/// The mask of the first `count` lanes, which is from 1 to 64.
pub fn first_lanes(count: usize) -> u64 {
    u64::MAX >> (64 - count)
}

/// The numbers of the set bits, lowest first.
pub fn each_lane(mut lanes: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (lanes != 0).then(|| lanes.trailing_zeros() as usize);
        lanes &= lanes.wrapping_sub(1);
        lane
    })
}

/// Bits that look random and depend on nothing but the arguments.
pub fn noise(seed: u64, key: u64) -> u64 {
    let scramble = |x: u64| {
        let x = (x ^ x >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93);
        let x = (x ^ x >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93);
        x ^ x >> 32
    };
    scramble(scramble(seed.wrapping_add(0x9e37_79b9_7f4a_7c15)) ^ key)
}

/// [`noise`] for a name.
pub fn named_noise(seed: u64, name: &str) -> u64 {
    name.bytes().fold(seed, |state, byte| noise(state, byte.into()))
}
