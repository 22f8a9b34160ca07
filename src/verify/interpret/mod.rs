//! Runs generic MIR as LLVM defines it: the reference that selected code is compared with.
//!
//! A value is its bits, a mask of the bits that LLVM leaves open (`undef`, the top of an `anyext`,
//! the payload of a NaN), and whether it is poison. The mask may be larger than need be, never
//! smaller, so any difference in the other bits is a fault. Lanes run in lock step; those that leave
//! at a structured branch wait at the block they went to until the wave gets there.
//!
//! Nothing here comes from `import`, so that import is checked too. The one thing taken from the rules is the value
//! of an inexact step; see [`Inexact`]. A target adds its own instructions and address spaces through a [`Dialect`].

mod access;
mod arithmetic;
mod code;
mod contraction;
mod control;
mod decode;
mod dialect;
mod memory;
mod moves;
mod promises;
mod temps;
mod value;
mod wave;

use std::cell::{Cell, RefCell};

pub use code::{LaneOp, MemoryAccess, Step, TempId};
pub use contraction::{ContractionSearch, FloatResults};
pub use decode::{Decoded, Decoder, immediate, malformed, operand};
pub use dialect::Dialect;

use crate::rules::lang::{Modes, Tables};
use crate::select::target::Source;
use crate::verify::execute::{Program, Stop, Wave, WaveStart};
use crate::verify::semantics::Semantics;

/// The value of a step that LLVM allows to be approximate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inexact {
    /// The correctly rounded one.
    Rounded,
    /// What the `inexact` rules make of it. `prove` tests their bounds, and all else stays bit for bit.
    ByRules,
    /// The same, without the rules that join several instructions.
    Unfused,
    /// Any value.
    Open,
}

pub struct Interpreter<'t> {
    code: code::DecodedFunction,
    tables: &'t Tables,
    arithmetic: value::Arithmetic<'t>,
    dialect: Box<dyn Dialect + 't>,
    pub inexact: Inexact,
    /// If set, this decides which sums are contracted, in place of the `inexact` rules.
    pub search: RefCell<Option<ContractionSearch>>,
    /// The lanes that did something undefined, or were still running when the fuel ran out.
    faulting_lanes: Cell<u64>,
    /// For each block, whether any run has entered it.
    entered: RefCell<Vec<bool>>,
}

impl<'t> Interpreter<'t> {
    pub fn new(
        source: Source<'_, '_>,
        tables: &'t Tables,
        modes: Modes,
        dialect: Box<dyn Dialect + 't>,
    ) -> Result<Self, Stop> {
        let code = decode::decode(source, &*dialect, tables, modes)?;
        Ok(Self {
            entered: RefCell::new(vec![false; code.blocks.len()]),
            code,
            tables,
            search: RefCell::default(),
            arithmetic: value::Arithmetic {
                semantics: Semantics::new(tables),
                modes,
                apertures: dialect.apertures(),
            },
            dialect,
            inexact: Inexact::ByRules,
            faulting_lanes: Cell::new(0),
        })
    }

    /// Returns and clears the lanes that have stopped a run. With those inactive, the next run may reach its end.
    pub fn take_faulting_lanes(&self) -> u64 {
        self.faulting_lanes.take()
    }

    /// Which blocks were entered since the last call.
    pub fn take_entered(&self) -> Vec<bool> {
        self.entered.replace(vec![false; self.code.blocks.len()])
    }

    pub fn may_contract(&self) -> bool {
        self.code.may_contract
    }

    pub fn has_inexact_steps(&self) -> bool {
        self.code.has_inexact_steps
    }
}

impl Program for Interpreter<'_> {
    fn start(&self, start: WaveStart) -> Box<dyn Wave + '_> {
        Box::new(wave::InterpretedWave::new(self, start))
    }
}
