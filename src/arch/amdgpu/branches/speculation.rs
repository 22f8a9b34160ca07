//! What it costs to run a generic instruction in lanes that do not need it.

use rustc_hash::FxHashMap;

use crate::machine::{Body, Instr, Operand};
use crate::rules::lang::Tables;

/// The tables `speculation.N` list the opcodes that take about N issue slots for each word.
pub struct SpeculationCosts<'t>(FxHashMap<&'t str, u32>);

const HIGHEST_COST: u32 = 4;

impl<'t> SpeculationCosts<'t> {
    pub fn new(tables: &'t Tables) -> Self {
        let listed = |cost: u32| {
            let opcodes = tables.direct.list(&format!("speculation.{cost}")).unwrap_or_default();
            opcodes.iter().map(move |opcode| (opcode.as_str(), cost))
        };
        Self((0..=HIGHEST_COST).flat_map(listed).collect())
    }

    /// `None` if `instr` may be slow, or may not run in other lanes.
    pub fn of(&self, instr: &Instr<'_>, body: &Body<'_>) -> Option<u32> {
        let cost = self.0.get(instr.opcode.strip_prefix("G_").unwrap_or(instr.opcode))?;
        let words = instr.operands().iter().filter_map(|operand| words(operand, body)).max()?;
        (!instr.operands().iter().any(Operand::is_physical)).then_some(cost * words)
    }
}

pub fn words(operand: &Operand<'_>, body: &Body<'_>) -> Option<u32> {
    let ty = body.type_of(operand)?;
    // Most pointers have 64 bits, and this is only an estimate.
    Some(u32::from(ty.elements) * u32::from(ty.element_bits(|_| Some(64))?).div_ceil(32))
}
