//! Fixed instructions: those that the target chooses itself, such as calls. Extraction chooses only their operands.

use super::ValueId;
use smallvec::SmallVec;

use super::{FunctionBuilder, Step};
use crate::machine::{Instr, OperandKind, OwnedInstr, OwnedOperand, Placeholder};
use crate::rules::lang::LocationId;
use crate::rules::term::{Graph, Width};

/// Machine instructions that stay together and in their place.
#[derive(Debug, Default)]
pub struct Fixed {
    /// The results, which the last instruction defines.
    pub defs: SmallVec<[(ValueId, LocationId); 1]>,
    /// What each placeholder of `instrs` stands for.
    pub uses: SmallVec<[(ValueId, LocationId); 1]>,
    pub instrs: Vec<OwnedInstr>,
    /// The position of each instruction that starts a new block, and the number of that block.
    pub block_starts: Vec<(usize, u32)>,
    pub behaviour: Behaviour,
    pub line: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Behaviour {
    /// May be dropped if nothing reads the results.
    pub is_pure: bool,
    /// Whether the results are uniform. `None` if they are when all the operands are.
    pub uniform: Option<bool>,
}

impl Behaviour {
    pub const PURE: Self = Self { is_pure: true, uniform: None };
    pub const EFFECT: Self = Self { is_pure: false, uniform: Some(false) };

    /// Pure, with results that are uniform or not whatever the operands are.
    pub fn pure_and_uniform_if(is_uniform: bool) -> Self {
        Self { is_pure: true, uniform: Some(is_uniform) }
    }

    pub fn of_load(instr: &Instr<'_>) -> Self {
        Self { is_pure: !instr.memory.contains("(volatile "), uniform: None }
    }
}

impl Default for Behaviour {
    fn default() -> Self {
        Self::EFFECT
    }
}

/// The operand by which a fixed instruction reads `value` from `location`.
pub fn held_in(value: ValueId, location: LocationId) -> OwnedOperand {
    OperandKind::Value { value: value.index() as u32, location: location.0 }.into()
}

/// The opposite of [`held_in`].
pub fn value_of(operand: &OwnedOperand) -> Option<(ValueId, LocationId)> {
    let OperandKind::Value { value, location } = operand.kind else { return None };
    Some((ValueId::from(value as usize), LocationId(location)))
}

impl Fixed {
    /// Collects the values that `instrs` read into [`Self::uses`].
    pub fn new(instrs: impl Into<Vec<OwnedInstr>>) -> Self {
        let mut fixed = Self { instrs: instrs.into(), ..Self::default() };
        for operand in fixed.instrs.iter_mut().flat_map(OwnedInstr::operands_mut) {
            if let Some(used) = value_of(operand) {
                operand.kind = OperandKind::Placeholder(Placeholder::new(fixed.uses.len()));
                fixed.uses.push(used);
            }
        }
        fixed
    }

    pub fn defining(self, value: ValueId, location: LocationId) -> Self {
        Self { defs: [(value, location)].into(), ..self }
    }
}

impl From<Fixed> for Step {
    fn from(fixed: Fixed) -> Self {
        Self::Fixed(Box::new(fixed))
    }
}

impl FunctionBuilder<'_, '_> {
    /// Adds `instrs` to the block, and returns the results of the last, of the given widths and locations.
    pub fn push_fixed(
        &mut self,
        instrs: impl Into<Vec<OwnedInstr>>,
        results: &[(Width, LocationId)],
        behaviour: Behaviour,
    ) -> Vec<ValueId> {
        let mut fixed = Fixed { behaviour, ..Fixed::new(instrs) };
        let operands_are_uniform = fixed.uses.iter().all(|&(value, _)| self.facts(value).uniform);
        let time = self.now();
        for &(width, location) in results {
            let value = self.opaque(width, self.block(), time);
            self.function[value].facts.uniform = behaviour.uniform.unwrap_or(operands_are_uniform);
            fixed.defs.push((value, location));
        }
        let values = fixed.defs.iter().map(|&(value, _)| value).collect();
        self.push_step(fixed.into());
        values
    }

    /// [`Self::push_fixed`] for one result.
    pub fn define_fixed(
        &mut self,
        instrs: impl Into<Vec<OwnedInstr>>,
        width: Width,
        location: LocationId,
        behaviour: Behaviour,
    ) -> ValueId {
        self.push_fixed(instrs, &[(width, location)], behaviour)[0]
    }

    /// [`Self::push_fixed`] for no result.
    pub fn push_effect(&mut self, instrs: impl Into<Vec<OwnedInstr>>) {
        self.push_fixed(instrs, &[], Behaviour::EFFECT);
    }
}
