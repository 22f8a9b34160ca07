//! The cover problem and its solutions.

use crate::index::index_type;

index_type! {
    /// A value in one location: the unit that extraction pays for.
    Slot
}

index_type! {
    /// One way to fill a slot.
    CandidateId
}

impl CandidateId {
    pub const NONE: Self = Self(u32::MAX);
}

/// What a candidate does. The greedy selector prefers the earlier kinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CandidateKind {
    /// The value is already there: a phi, a live-in or the result of a fixed instruction.
    Given,
    /// Computes it once for the wave.
    Scalar,
    /// Moves it from another location.
    Copy,
    /// Computes it in each lane.
    Vector,
    /// Reads a location that the greedy selector uses only as a last resort.
    Avoided,
}

/// What a [`CandidateId`] stands for. [`Problem::operands`] has its operands.
#[derive(Clone, Copy, Debug)]
pub struct CandidateData {
    pub slot: Slot,
    pub cost: u32,
    pub kind: CandidateKind,
    /// How many operators its pattern covers.
    pub size: u8,
    operand_count: u8,
    first_operand: u32,
}

/// One location that a phi may take. The inputs of the option taken count as roots and not as operands, so a
/// loop in the program is no cycle in the cover.
#[derive(Clone, Debug)]
pub struct PhiOption {
    /// Puts the phi's value in that location. A cover may choose it only if it takes this option.
    pub candidate: CandidateId,
    /// The phi's incoming values, in the same location.
    pub inputs: Vec<Slot>,
}

/// Slots, the candidates that can fill each, and the roots that must be filled.
#[derive(Clone, Debug, Default)]
pub struct Problem {
    pub candidates: Vec<CandidateData>,
    operands: Vec<Slot>,
    pub roots: Vec<Slot>,
    /// The options of each phi; the greedy selector takes the first.
    pub phis: Vec<Vec<PhiOption>>,
    /// By slot, at least 1: the use count that area flow assumes before there is a cover.
    pub expected_uses: Vec<u16>,
}

/// A solution of a [`Problem`]. A slot is *live* if the roots need it, and otherwise *dead*.
#[derive(Clone, Debug)]
pub struct Cover {
    /// By slot. A dead slot has a choice too, unless nothing can compute it or no root can reach it.
    pub choices: Vec<CandidateId>,
    /// By slot: how often it is a root or an operand of a live slot's choice. 0 means dead.
    pub use_counts: Vec<u32>,
    /// By phi: the position of the option taken.
    pub phi_options: Vec<u8>,
    /// The sum over the choices of the live slots.
    pub cost: u64,
}

impl Problem {
    pub fn new(slots: usize, expected_candidates: usize) -> Self {
        Self {
            candidates: Vec::with_capacity(expected_candidates),
            operands: Vec::with_capacity(expected_candidates * 2),
            expected_uses: vec![1; slots],
            ..Self::default()
        }
    }

    /// Adds a candidate for `slot`. Candidates are numbered in the order in which they are added.
    pub fn add(
        &mut self,
        slot: Slot,
        cost: u32,
        kind: CandidateKind,
        size: u8,
        operands: impl IntoIterator<Item = Slot>,
    ) {
        let first = self.operands.len();
        self.operands.extend(operands);
        let operand_count = (self.operands.len() - first) as u8;
        self.candidates.push(CandidateData {
            slot,
            cost,
            kind,
            size,
            operand_count,
            first_operand: first as u32,
        });
    }

    pub fn slot_count(&self) -> usize {
        self.expected_uses.len()
    }

    pub fn operands(&self, id: CandidateId) -> &[Slot] {
        let candidate = &self.candidates[id];
        &self.operands[candidate.first_operand as usize..][..candidate.operand_count.into()]
    }

    /// Returns the roots, then the inputs of the given option of each phi.
    pub fn all_roots(&self, phi_options: &[u8]) -> impl Iterator<Item = Slot> {
        let inputs = self
            .phis
            .iter()
            .zip(phi_options)
            .flat_map(|(options, &option)| &options[usize::from(option)].inputs);
        self.roots.iter().chain(inputs).copied()
    }
}
