//! The AMDGPU operators that read or write another lane.

use super::{Builder, Built, Lane, Value};
use crate::rules::term::Op;

/// The register that holds the mask of the active lanes.
pub const ACTIVE_MASK: &str = "exec";

impl<'c> Builder<'c> {
    pub(super) fn across_amdgpu_lanes(&mut self, op: Op, operands: &[Value<'c>]) -> Built<Option<Value<'c>>> {
        let name = self.tables.operators[op].name.as_str();
        if !matches!(name, "amdgcn.readfirstlane" | "amdgcn.readlane" | "amdgcn.writelane") {
            return Ok(None);
        }
        self.need_wave()?;
        let (data, count) = (&operands[0], self.active.len());
        let index = operands.get(1).map(|index| self.first_of(index).resize(count.ilog2().max(1) as u16));
        let first = self.first_of(data);
        let lanes: Vec<_> = match (index, operands.get(2)) {
            (None, _) => vec![first; count],
            (Some(index), None) => {
                let lanes = data.lanes.iter().zip(0..);
                vec![
                    lanes.fold(data.lanes[0].bits, |other, (lane, at)| index.is(at).select(lane.bits, other));
                    count
                ]
            }
            (Some(index), Some(old)) => {
                old.lanes.iter().zip(0..).map(|(lane, at)| index.is(at).select(first, lane.bits)).collect()
            }
        };
        Ok(Some(self.poisoned_by(operands, data.width, lanes.into_iter().map(Lane::exact).collect())))
    }
}
