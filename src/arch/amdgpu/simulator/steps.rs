//! What the simulator runs: the steps that selected MIR and final assembly are both decoded into.

use rustc_hash::FxHashMap;

use super::calls::Preserved;
use super::counters::{Counter, Issue};
use super::formula::Formula;
use super::moves::{Indexed, Move, Relative};
use super::names::{RegisterMap, RegisterOrConstant};
use super::registers::RegisterField;
use crate::arch::amdgpu::launch::CLAMPS_HALVES;
use crate::arch::amdgpu::wave::{Conversion, MatrixProduct, Permutation, Transposition};
use crate::verify::execute::Stop;

pub struct Code {
    /// Each step has its line of the text.
    pub steps: Vec<(Step, u32)>,
    /// For MIR, the first step of each block.
    pub starts: Vec<usize>,
    pub names: RegisterMap,
    pub linked: Option<Linked>,
}

/// What only final code has.
#[derive(Default)]
pub struct Linked {
    /// The first step of the instruction at each address.
    pub step_at: FxHashMap<u64, usize>,
    pub entry: u64,
    /// What the function at each address must leave as it was.
    pub preserved: FxHashMap<u64, Preserved>,
    /// The registers that the outermost function returns.
    pub results: Vec<(String, RegisterField)>,
    /// The bytes of scratch memory that each lane has, if the descriptor fixes that.
    pub scratch_bytes: Option<u64>,
}

pub enum Step {
    Compute(Formula),
    /// Each reads its operands before any writes its results, as the halves of a dual instruction do.
    Together(Vec<Formula>),
    /// In the active lanes.
    Move(Vec<Move>),
    MoveAllLanes(Vec<Move>),
    Permute(Box<Permute>),
    Multiply {
        product: MatrixProduct,
        result: RegisterField,
        /// By [`Matrix`](crate::arch::amdgpu::wave::Matrix).
        operands: Vec<RegisterOrConstant>,
    },
    Convert(Box<Convert>),
    /// A `permlane` swap of runs of this many lanes.
    Swap([RegisterField; 2], usize),
    /// The second half of a transposing read.
    Transpose(RegisterField, Transposition),
    /// The second half of a load into LDS. Each lane's word goes after those of the lanes before it, from M0 on.
    IntoLds {
        offset: u32,
    },
    Indexed(Indexed),
    Relative(Relative),
    SetMode {
        value: RegisterOrConstant,
        bits: ModeBits,
    },
    GetMode {
        result: RegisterField,
        bits: ModeBits,
    },
    Barrier,
    Return {
        words: Vec<(String, RegisterField)>,
        has_caller: bool,
    },
    /// Ends a run that gets here.
    Stop(Stop),

    // Only in MIR.
    /// `SI_IF`; the edge is taken if no lane is left.
    If {
        saved: RegisterField,
        condition: RegisterOrConstant,
        edge: Edge,
    },
    /// `SI_END_CF`, and the half of `SI_ELSE` that starts its block.
    Rejoin {
        lanes: RegisterOrConstant,
        before: Option<RegisterField>,
    },
    /// The other half: the lanes that were active `before` now wait.
    Else {
        saved: RegisterField,
        before: RegisterField,
        edge: Edge,
    },
    /// `SI_IF_BREAK`.
    Break {
        result: RegisterField,
        condition: RegisterOrConstant,
        earlier: RegisterOrConstant,
    },
    /// `SI_LOOP`; the edge is taken if any lane is left.
    Loop {
        finished: RegisterOrConstant,
        edge: Edge,
    },
    Branch {
        test: Test,
        edge: Edge,
    },

    // Only in final code.
    Jump {
        test: Test,
        target: RegisterOrConstant,
    },
    /// `link` gets the address `next`.
    Call {
        link: RegisterField,
        target: RegisterOrConstant,
        next: u64,
    },
    /// The instruction names these registers, so no load may be on its way to them.
    Touch(Vec<RegisterField>),
    Issue(Issue),
    /// Waits until the counter is at most this.
    Wait(Counter, u32),
    EndProgram,
}

/// A register, and whether the branch is taken when that is zero. Without it the branch is always taken.
pub type Test = Option<(RegisterField, bool)>;

pub struct Edge {
    pub block: usize,
    /// The moves for the scalar phis of `block`.
    pub moves: Vec<Move>,
}

pub struct Convert {
    pub conversion: Conversion,
    pub result: RegisterField,
    /// Each with the bits that its modifiers clear, and those that they then invert.
    pub operands: Vec<(RegisterOrConstant, [u64; 2])>,
}

pub struct Permute {
    pub permutation: Permutation,
    pub to: RegisterField,
    pub from: RegisterField,
    /// Its low and its high word.
    pub selector: [RegisterOrConstant; 2],
    /// With DPP, the instruction that reads `to`. It writes only the lanes that the permutation does.
    pub then: Option<Formula>,
}

/// Some of the low eight bits of MODE: four for rounding, and four for denormals.
#[derive(Clone, Copy)]
pub struct ModeBits {
    pub skipped: u8,
    pub count: u8,
}

impl ModeBits {
    pub const ROUNDING: Self = Self { skipped: 0, count: 4 };
    pub const DENORMALS: Self = Self { skipped: 4, count: 4 };

    /// From the operand of `S_GETREG` or `S_SETREG`, which packs a register, a first bit and a length.
    pub fn named(packed: i64) -> Option<Self> {
        const MODE: i64 = 1;
        let (register, skipped, count) =
            (packed & 63, (packed >> 6 & 31) as u8, (packed >> 11 & 31) as u8 + 1);
        if packed == CLAMPS_HALVES {
            return Some(Self { skipped: 0, count: 0 });
        }
        (register == MODE && skipped + count <= 8).then_some(Self { skipped, count })
    }

    pub fn mask(self) -> u8 {
        u8::MAX.unbounded_shr((8 - self.count).into()) << self.skipped
    }
}
