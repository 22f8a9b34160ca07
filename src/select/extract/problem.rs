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

impl Slot {
    pub const NONE: Self = Self(u32::MAX);
}

impl CandidateId {
    pub const NONE: Self = Self(u32::MAX);
}

/// Few candidates have more operands.
pub const LEADING_OPERANDS: usize = 3;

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
    /// The first operands, filled up with [`Slot::NONE`]. A loop of fixed length has no branch to mispredict.
    pub leading: [Slot; LEADING_OPERANDS],
    /// If there are more: where they all start in [`Problem::long_operands`].
    first_operand: u32,
}

impl CandidateData {
    pub fn has_only_leading_operands(&self) -> bool {
        usize::from(self.operand_count) <= LEADING_OPERANDS
    }

    pub fn leads_with(&self, operand: Slot) -> bool {
        self.leading.iter().fold(false, |is_found, &own| is_found | (own == operand))
    }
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
    long_operands: Vec<Slot>,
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
        let (mut leading, mut count, first) = ([Slot::NONE; LEADING_OPERANDS], 0, self.long_operands.len());
        operands.into_iter().for_each(|operand| {
            match leading.get_mut(count) {
                Some(place) => *place = operand,
                None if count == LEADING_OPERANDS => {
                    self.long_operands.extend(leading.into_iter().chain([operand]))
                }
                None => self.long_operands.push(operand),
            }
            count += 1;
        });
        let (operand_count, first_operand) = (count as u8, first as u32);
        self.candidates.push(CandidateData { slot, cost, kind, size, operand_count, leading, first_operand });
    }

    pub fn slot_count(&self) -> usize {
        self.expected_uses.len()
    }

    #[inline]
    pub fn operands(&self, id: CandidateId) -> &[Slot] {
        let (candidate, count) = (&self.candidates[id], self.candidates[id].operand_count.into());
        candidate
            .leading
            .get(..count)
            .unwrap_or_else(|| &self.long_operands[candidate.first_operand as usize..][..count])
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
