//! Runs one instruction's formula in the lanes of a wave.

use smallvec::SmallVec;

use super::access::LaneAccess;
use super::formula::{Formula, Lanes, Node};
use super::names::SCC;
use super::wave::SimulatedWave;
use crate::rules::lang::Encoding;
use crate::rules::term::{MAX_ARITY, Op, Width};
use crate::verify::execute::{Memory, Stop, each_lane};
use crate::verify::semantics::SizedBits;

impl SimulatedWave<'_, '_> {
    /// Runs `formulas` with the lanes of `exec` active. No register changes until all have read their operands.
    pub(super) fn evaluate(
        &mut self,
        formulas: &[Formula],
        exec: u64,
        memory: &mut Memory,
    ) -> Result<(), Stop> {
        formulas.iter().try_for_each(|formula| self.compute(formula, exec, memory))?;
        for (field, lane, value) in self.writes.drain(..) {
            self.registers.write(field, lane, value);
        }
        if formulas.iter().any(|formula| formula.clobbers_scc) {
            self.clobber_scc();
        }
        Ok(())
    }

    fn compute(&mut self, formula: &Formula, exec: u64, memory: &mut Memory) -> Result<(), Stop> {
        let lanes = match formula.lanes {
            Lanes::First => 1 << (exec.trailing_zeros() % 64),
            Lanes::Active => exec,
            Lanes::All => self.all_lanes(),
        };
        let mut values = std::mem::take(&mut self.values);
        values.clear();
        values.extend(formula.nodes.iter().map(|&(_, width)| (0, width)));
        let mut masks: SmallVec<[u64; 4]> = formula.outputs.iter().map(|_| 0).collect();
        for (turn, lane) in each_lane(lanes).enumerate() {
            self.evaluate_lane(formula, lane, turn == 0, &mut values, memory)?;
            self.record_floats(
                formula,
                &values,
                if formula.lanes == Lanes::First { self.all_lanes() } else { 1 << lane },
            );
            if formula.only_where.is_some_and(|named| values[named].0 == 0 && exec >> lane & 1 == 0) {
                continue;
            }
            for (&(field, node, encoding), bits) in formula.outputs.iter().zip(&mut masks) {
                match encoding {
                    Encoding::LaneBit | Encoding::ActiveLaneBit => *bits |= (values[node].0 as u64) << lane,
                    _ => self.writes.push((field, lane, values[node].0)),
                }
            }
        }
        for (&(field, _, encoding), bits) in formula.outputs.iter().zip(masks) {
            let inactive = match encoding {
                Encoding::LaneBit => self.registers.garbage(64) as u64 & !exec,
                Encoding::ActiveLaneBit => 0,
                _ => continue,
            };
            self.writes.push((field, 0, (bits | inactive).into()));
        }
        self.values = values;
        Ok(())
    }

    fn record_floats(&self, formula: &Formula, values: &[SizedBits], lanes: u64) {
        let mut results = self.simulator.float_results.borrow_mut();
        let Some(results) = results.as_mut() else { return };
        for ((node, _), &(bits, width)) in formula.nodes.iter().zip(values) {
            let Node::Apply(op, _) = node else { continue };
            let Some(element) = self.semantics.unspecified_nan_width(*op, width) else { continue };
            for at in (0..width).step_by(element.into()) {
                each_lane(lanes).for_each(|lane| {
                    results.insert(self.start.first_item + lane as u32, bits >> at, element)
                });
            }
        }
    }

    pub(super) fn clobber_scc(&mut self) {
        let garbage = self.registers.garbage(1);
        self.registers.write(SCC, 0, garbage);
    }

    /// `values` holds those of the lane before, unless this is the first. An operator whose arguments
    /// are the same as there is not computed again.
    fn evaluate_lane(
        &mut self,
        formula: &Formula,
        lane: usize,
        is_first: bool,
        values: &mut [SizedBits],
        memory: &mut Memory,
    ) -> Result<(), Stop> {
        let mut has_changed = is_first;
        for (index, (node, width)) in formula.nodes.iter().enumerate() {
            let gather = |nodes: &[u8]| {
                let mut arguments = [(0, 0); MAX_ARITY];
                for (argument, &node) in arguments.iter_mut().zip(nodes) {
                    *argument = values[usize::from(node)];
                }
                arguments
            };
            let value = match node {
                Node::Constant(bits) => *bits,
                Node::Garbage => self.registers.garbage(*width),
                Node::Read(field) => self.registers.read(*field, lane),
                Node::LaneBit(field) => self.registers.read(*field, 0) >> lane & 1,
                Node::LaneNumber => lane as u128,
                Node::ReadLane(field, other) => {
                    self.registers.read(*field, values[*other].0 as usize % self.start.lanes)
                }
                Node::Apply(..) if !has_changed => continue,
                Node::Apply(op, nodes) => self.apply(*op, *width, &gather(nodes)[..nodes.len()])?,
                Node::Memory(op, nodes, access) => {
                    let lane = LaneAccess { access, values, lane, is_scalar: formula.lanes == Lanes::First };
                    self.access(*op, *width, &gather(nodes)[..nodes.len()], lane, memory)?
                }
            };
            has_changed |= std::mem::replace(&mut values[index].0, value) != value;
        }
        Ok(())
    }

    pub(super) fn apply(&self, op: Op, width: Width, arguments: &[SizedBits]) -> Result<u128, Stop> {
        if self.mode & 0xf != 0 && self.semantics.unspecified_nan_width(op, width).is_some() {
            return self.round_directed(op, width, arguments);
        }
        let value = self.semantics.evaluate(op, width, arguments, self.modes);
        value.ok_or_else(|| Stop::unsupported("an operator in this instruction's meaning has no value here"))
    }

    /// llc changes the rounding mode only around a conversion to a narrower float, and only that is modelled.
    fn round_directed(&self, op: Op, width: Width, arguments: &[SizedBits]) -> Result<u128, Stop> {
        // LLVM's numbers for the modes, by the hardware's.
        const WAYS: [u128; 4] = [1, 2, 3, 0];
        let field = self.mode >> if width == 32 && op != Op::FPTRUNC { 0 } else { 2 } & 3;
        let value = match self.simulator.tables.operators.named("fptrunc.round") {
            _ if field == 0 => self.semantics.evaluate(op, width, arguments, self.modes),
            Some(rounding) if op == Op::FPTRUNC => self.semantics.evaluate(
                rounding,
                width,
                &[arguments[0], (WAYS[usize::from(field)], 32)],
                self.modes,
            ),
            _ => None,
        };
        value.ok_or_else(|| {
            Stop::unsupported("the simulator has no arithmetic that does not round to nearest")
        })
    }
}
