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
mod bfloat;
mod calls;
mod code;
mod contraction;
mod control;
mod decode;
mod dialect;
mod memory;
mod moves;
mod promises;
mod temps;
mod tolerance;
mod value;
mod wave;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

pub use code::{LaneOp, MemoryAccess, Step, TempId, WaveOperands};
pub use contraction::{ContractionSearch, FloatResults};
pub use decode::{Decoded, Decoder, immediate, malformed, operand};
pub use dialect::Dialect;
pub use value::LaneValue;

use crate::rules::lang::{Modes, Tables};
use crate::select::target::Source;
use crate::verify::execute::{Accessor, Place, Program, Stop, Wave, WaveStart};
use crate::verify::semantics::Semantics;

/// The value of a step that LLVM allows to be approximate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inexact {
    /// The correctly rounded one.
    Rounded,
    /// What the `inexact` rules make of it, where that keeps to their bounds. All else stays bit for bit.
    ByRules,
    /// The same, without the rules that contract.
    Unfused,
    /// Any value near enough to the true one; see `tolerance`.
    Bounded,
}

/// One function of the module, decoded.
struct Function<'t> {
    code: code::DecodedFunction,
    dialect: Box<dyn Dialect + 't>,
}

pub struct Interpreter<'t> {
    entry: Function<'t>,
    /// By address. One that cannot be decoded stops only the runs that call it.
    callees: BTreeMap<u64, Result<Function<'t>, Stop>>,
    tables: &'t Tables,
    arithmetic: value::Arithmetic<'t>,
    pub inexact: Inexact,
    /// Whether to leave open what depends on the order of the waves, or on the layout of a kernel's group memory.
    pub is_cautious: bool,
    /// While `is_cautious`: the loads of the current run, and the bytes that a store has raced with a load for.
    loads: RefCell<FxHashMap<Place, Accessor>>,
    raced: RefCell<FxHashSet<Place>>,
    /// If set, this decides which sums are contracted, in place of the `inexact` rules.
    pub search: RefCell<Option<ContractionSearch>>,
    /// The lanes that did something undefined, or were still running when the fuel ran out.
    faulting_lanes: Cell<u64>,
    /// For each block of the entry function, whether any run has entered it.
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
        let (callees, loads, raced, search, faulting_lanes) = Default::default();
        Ok(Self {
            entered: RefCell::new(vec![false; code.blocks.len()]),
            arithmetic: value::Arithmetic {
                semantics: Semantics::new(tables),
                modes,
                apertures: dialect.apertures(),
            },
            entry: Function { code, dialect },
            callees,
            tables,
            inexact: Inexact::ByRules,
            is_cautious: false,
            loads,
            raced,
            search,
            faulting_lanes,
        })
    }

    /// Lets calls reach the function `source` at `address`.
    pub fn add_callee(&mut self, address: u64, source: Source<'_, '_>, dialect: Box<dyn Dialect + 't>) {
        let code = decode::decode(source, &*dialect, self.tables, self.arithmetic.modes);
        self.callees.insert(address, code.map(|code| Function { code, dialect }));
    }

    fn functions(&self) -> impl Iterator<Item = &code::DecodedFunction> {
        self.callees.values().flatten().chain([&self.entry]).map(|function| &function.code)
    }

    /// The steps of all the functions together.
    pub fn step_count(&self) -> usize {
        self.functions().flat_map(|code| &code.blocks).map(|block| block.steps.len() + 1).sum()
    }

    /// Ends a cautious run, and says how many bytes have been raced for so far. The next run leaves their loads open.
    pub fn count_races(&self) -> usize {
        self.loads.take();
        self.raced.borrow().len()
    }

    pub fn forget_races(&self) {
        self.raced.take();
    }

    /// Returns and clears the lanes that have stopped a run. With those inactive, the next run may reach its end.
    pub fn take_faulting_lanes(&self) -> u64 {
        self.faulting_lanes.take()
    }

    /// Which blocks were entered since the last call.
    pub fn take_entered(&self) -> Vec<bool> {
        self.entered.replace(vec![false; self.entry.code.blocks.len()])
    }

    pub fn may_contract(&self) -> bool {
        self.functions().any(|code| code.may_contract)
    }

    /// Whether a step may be approximated in some way other than contraction.
    pub fn may_approximate(&self) -> bool {
        self.functions().any(|code| code.may_approximate)
    }
}

impl Program for Interpreter<'_> {
    fn start(&self, start: WaveStart) -> Box<dyn Wave + '_> {
        Box::new(wave::InterpretedWave::new(self, start))
    }
}
