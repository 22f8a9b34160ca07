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

/// What kind of candidate this is, in the order in which the greedy selector prefers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    /// The value is already there.
    Given,
    /// Computes it once for the wave.
    Scalar,
    /// Moves it from another location.
    Copy,
    /// Computes it in each lane.
    Vector,
    /// Reads a location that the baseline's policy shuns.
    Avoided,
}

#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    pub slot: Slot,
    pub cost: u32,
    pub standing: Standing,
    /// Operators covered.
    pub size: u8,
    operand_count: u8,
    first_operand: u32,
}

/// One location for a phi. Its inputs are then roots, and not operands, so loops make no cycles.
#[derive(Clone, Debug)]
pub struct PhiOption {
    /// May be chosen only with this option.
    pub candidate: CandidateId,
    pub inputs: Vec<Slot>,
}

#[derive(Clone, Debug, Default)]
pub struct Problem {
    pub candidates: Vec<Candidate>,
    operands: Vec<Slot>,
    pub roots: Vec<Slot>,
    /// The options of each phi; the greedy selector takes the first.
    pub phis: Vec<Vec<PhiOption>>,
    /// By slot, at least 1: a guess, for sharing out its cost before there is a cover.
    pub expected_uses: Vec<u16>,
}

#[derive(Clone, Debug)]
pub struct Cover {
    /// By slot. Slots that are not needed have a choice too, if anything can compute them.
    pub choices: Vec<CandidateId>,
    /// By slot: its users in the cover.
    pub references: Vec<u32>,
    pub phi_options: Vec<u8>,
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

    pub fn add(
        &mut self,
        slot: Slot,
        cost: u32,
        standing: Standing,
        size: u8,
        operands: impl IntoIterator<Item = Slot>,
    ) {
        let first = self.operands.len();
        self.operands.extend(operands);
        let operand_count = (self.operands.len() - first) as u8;
        self.candidates.push(Candidate {
            slot,
            cost,
            standing,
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

    /// The roots, with the inputs of the given option of each phi.
    pub fn all_roots(&self, phi_options: &[u8]) -> impl Iterator<Item = Slot> {
        let inputs = self
            .phis
            .iter()
            .zip(phi_options)
            .flat_map(|(options, &option)| &options[usize::from(option)].inputs);
        self.roots.iter().chain(inputs).copied()
    }
}
