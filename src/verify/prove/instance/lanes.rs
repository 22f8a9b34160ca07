//! Waves. A claim that reads other lanes is stated for a whole wave, under any non-empty mask of active lanes.

use super::operators::NO_MEANING;
use super::{Bits, Built, Circuit, LaneBits, ProblemBuilder, Stop, WaveValue};
use crate::registry;
use crate::rules::term::{Op, Width};
use crate::verify::prove::obligation::Role;
use crate::verify::semantics::LaneMove;

impl<'c> ProblemBuilder<'c> {
    pub(super) fn start_wave(&mut self) {
        let mask = self.variable(self.tables.layout.lanes, Role::Input);
        self.obligation.assumptions.push((!mask.is(0)).wire);
        self.obligation.shown.push((mask.wire, "active lanes".into()));
        self.active = (0..mask.width).map(|lane| mask.extract(lane, 1)).collect();
    }

    pub(super) fn need_wave(&self) -> Built<()> {
        if self.active.len() == usize::from(self.tables.layout.lanes) {
            Ok(())
        } else {
            Err(Stop::NeedsLanes)
        }
    }

    pub(super) fn active_mask(&self) -> Bits<'c> {
        Circuit::join(&self.active)
    }

    pub(super) fn any_value(&mut self, width: Width) -> WaveValue<'c> {
        let common = self.variable(width.max(1), Role::Input);
        if self.active.len() == 1 {
            return WaveValue::new(width, vec![LaneBits::exact(common)]);
        }
        // Independent lanes already allow a uniform value, but random tests would never find one without this switch.
        let is_mixed = self.variable(1, Role::Input);
        let lanes = (0..self.active.len()).map(|lane| {
            let own = self.variable(common.width, Role::Garbage);
            LaneBits::exact((is_mixed | !self.active[lane]).select(own, common))
        });
        WaveValue::new(width, lanes.collect())
    }

    pub(super) fn first_active(&self, lanes: &[Bits<'c>]) -> Bits<'c> {
        let last = lanes[lanes.len() - 1];
        lanes.iter().zip(&self.active).rfold(last, |later, (&own, active)| active.select(own, later))
    }

    pub(super) fn first_of(&self, value: &WaveValue<'c>) -> Bits<'c> {
        self.first_active(&value.lanes.iter().map(|lane| lane.bits).collect::<Vec<_>>())
    }

    pub(super) fn is_uniform(&self, value: &WaveValue<'c>) -> Bits<'c> {
        let first = self.first_of(value);
        self.in_active_lanes(value.lanes.iter().map(|lane| lane.bits.equals(first)).collect())
    }

    /// A bit for each lane, which is 0 for an inactive one.
    pub(super) fn ballot(&self, condition: &WaveValue<'c>) -> Bits<'c> {
        let lanes: Vec<_> = condition.lanes.iter().map(|lane| lane.bits.resize(1)).collect();
        Circuit::join(&lanes) & self.active_mask()
    }

    /// Likewise, but unspecified for an inactive one.
    pub(super) fn loose_ballot(&mut self, condition: &WaveValue<'c>) -> LaneBits<'c> {
        let (ballot, loose) = (self.ballot(condition), !self.active_mask());
        let garbage = self.attached(ballot, "inactive lanes", ballot.width, Role::Garbage);
        LaneBits { loose, ..LaneBits::exact(ballot | garbage & loose) }
    }

    /// `None` if `op` does not look at other lanes.
    pub(super) fn across_lanes(
        &mut self,
        op: Op,
        width: Width,
        operands: &[WaveValue<'c>],
    ) -> Built<Option<WaveValue<'c>>> {
        if !matches!(op, Op::BALLOT | Op::LANES_LOOSE | Op::LANES_MERGE | Op::LANES_BIT) {
            return self.lane_move(op, operands);
        }
        let (first, count) = (&operands[0], self.tables.layout.lanes);
        if width.max(first.width) != count {
            return Err(NO_MEANING);
        }
        self.need_wave()?;
        let all_lanes = |lane: LaneBits<'c>| vec![lane; count.into()];
        // A mask is one number for the whole wave.
        let (mask, is_mask) = (self.first_of(first), self.is_uniform(first));
        let lanes = match op {
            Op::BALLOT => all_lanes(LaneBits::exact(self.ballot(first))),
            Op::LANES_LOOSE => all_lanes(self.loose_ballot(first)),
            Op::LANES_MERGE => all_lanes(LaneBits {
                defined: is_mask,
                ..LaneBits::exact(mask & !self.active_mask() | self.ballot(&operands[1]))
            }),
            _ => (0..count)
                .map(|lane| LaneBits { defined: is_mask, ..LaneBits::exact(mask.extract(lane, 1)) })
                .collect(),
        };
        Ok(Some(self.poisoned_by(operands, width, lanes)))
    }

    /// `None` if `op` is not one of the target's moves between lanes.
    fn lane_move(&mut self, op: Op, operands: &[WaveValue<'c>]) -> Built<Option<WaveValue<'c>>> {
        let mut moves = registry::for_tables(self.tables).operators.lane_moves.iter();
        let Some(&(_, kind)) = moves.find(|(name, _)| *name == self.tables.operators[op].name) else {
            return Ok(None);
        };
        self.need_wave()?;
        let (data, count) = (&operands[0], self.active.len());
        let index = operands.get(1).map(|index| self.first_of(index).resize(count.ilog2().max(1) as u16));
        let first = self.first_of(data);
        let lanes: Vec<_> = match (kind, index, operands.get(2)) {
            (LaneMove::ReadFirst, ..) => vec![first; count],
            (LaneMove::Read, Some(index), _) => {
                let lanes = data.lanes.iter().zip(0..);
                let read =
                    lanes.fold(data.lanes[0].bits, |other, (lane, at)| index.is(at).select(lane.bits, other));
                vec![read; count]
            }
            (LaneMove::Write, Some(index), Some(old)) => {
                old.lanes.iter().zip(0..).map(|(lane, at)| index.is(at).select(first, lane.bits)).collect()
            }
            _ => return Err(NO_MEANING),
        };
        Ok(Some(self.poisoned_by(operands, data.width, lanes.into_iter().map(LaneBits::exact).collect())))
    }

    /// The value `lanes`, which is poison if any active lane of an operand is.
    pub(super) fn poisoned_by(
        &self,
        operands: &[WaveValue<'c>],
        width: Width,
        lanes: Vec<LaneBits<'c>>,
    ) -> WaveValue<'c> {
        let defined = |value: &WaveValue<'c>| {
            self.in_active_lanes(value.lanes.iter().map(|lane| lane.defined).collect())
        };
        let all = self.circuit.all(operands.iter().map(defined));
        WaveValue::new(
            width,
            lanes.into_iter().map(|lane| LaneBits { defined: lane.defined & all, ..lane }).collect(),
        )
    }
}
