//! Runs one instruction's formula in the lanes of a wave.

use smallvec::SmallVec;

use super::formula::{Formula, FormulaAccess, Lanes, Node};
use super::names::SCC;
use super::wave::SimulatedWave;
use crate::arch::amdgpu::launch::{FLAT, PRIVATE, place_of};
use crate::rules::lang::Encoding;
use crate::rules::term::{MAX_ARITY, Op, Width, mask, sign_extend};
use crate::verify::execute::{Memory, Place, Stop, each_lane};
use crate::verify::semantics::SizedBits;

impl SimulatedWave<'_, '_> {
    pub(super) fn evaluate(&mut self, formula: &Formula, memory: &mut Memory) -> Result<(), Stop> {
        let exec = self.exec();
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
                    _ => self.registers.write(field, lane, values[node].0),
                }
            }
        }
        for (&(field, _, encoding), bits) in formula.outputs.iter().zip(masks) {
            let inactive = match encoding {
                Encoding::LaneBit => self.registers.garbage(64) as u64 & !exec,
                Encoding::ActiveLaneBit => 0,
                _ => continue,
            };
            self.registers.write(field, 0, (bits | inactive).into());
        }
        if formula.clobbers_scc {
            self.clobber_scc();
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
                    let place = self.place(access, values, lane, formula.lanes == Lanes::First, memory)?;
                    self.access(*op, *width, &gather(nodes)[..nodes.len()], (place, access.bytes), memory)?
                }
            };
            has_changed |= std::mem::replace(&mut values[index].0, value) != value;
        }
        Ok(())
    }

    fn apply(&self, op: Op, width: Width, arguments: &[SizedBits]) -> Result<u128, Stop> {
        let value = self.semantics.evaluate(op, width, arguments, self.modes);
        value.ok_or_else(|| Stop::unsupported("an operator in this instruction's meaning has no value here"))
    }

    fn place(
        &self,
        access: &FormulaAccess,
        values: &[SizedBits],
        lane: usize,
        is_scalar: bool,
        memory: &Memory,
    ) -> Result<Place, Stop> {
        let (address, base) = (values[access.address].0 as u64, values[access.base].0 as u64);
        let place = match access.space {
            // The hardware picks the aperture from the base, before it adds the offset.
            FLAT => place_of(&self.start, FLAT, base, lane).offset(address.wrapping_sub(base)),
            PRIVATE if (base as i32) < 0 && address as i32 >= 0 => {
                return Err(Stop::illegal(format!(
                    "a scratch access adds an offset to the negative base {base:#x}"
                )));
            }
            space => place_of(&self.start, space, address, lane).offset(access.skipped),
        };
        if is_scalar && !address.is_multiple_of(access.bytes.min(4).into()) {
            return Err(Stop::illegal(format!("a scalar load has the unaligned address {address:#x}")));
        }
        if is_scalar && (0..access.bytes).any(|byte| memory.cell(place.offset(byte.into())).is_written) {
            return Err(Stop::illegal(format!("a scalar load reads {place}, which the program has written")));
        }
        Ok(place)
    }

    fn access(
        &self,
        op: Op,
        width: Width,
        data: &[SizedBits],
        (place, bytes): (Place, u32),
        memory: &mut Memory,
    ) -> Result<u128, Stop> {
        if let (Op::STORE, &[(bits, _)]) = (op, data) {
            memory.store(place, bytes, bits);
            return Ok(0);
        }
        let old = memory.load(place, bytes);
        let new = match (op, data) {
            (Op::LOAD, _) => return Ok(old),
            (Op::SLOAD, _) => return Ok(sign_extend(old, 8 * bytes as Width) as u128 & mask(width)),
            (Op::ATOMIC_XCHG, &[(new, _)]) => Some(new),
            (Op::ATOMIC_INC, &[(limit, _)]) => Some(if old >= limit { 0 } else { old + 1 }),
            (Op::ATOMIC_DEC, &[(limit, _)]) => Some(if old == 0 || old > limit { limit } else { old - 1 }),
            (Op::ATOMIC_CMPXCHG, &[(expected, _), (new, _)]) => (old == expected).then_some(new),
            // `amdgcn.cmpswap`, the one operator whose data is twice as wide as its result.
            (_, &[(pair, bits)]) if bits == 2 * width => (old == pair >> width).then_some(pair),
            _ => match (arithmetic_of(op), data) {
                (Some(op), &[operand]) => Some(self.apply(op, width, &[(old, width), operand])?),
                _ => return Err(Stop::unsupported("the simulator has no model of this memory operator")),
            },
        };
        new.into_iter().for_each(|new| memory.store(place, bytes, new));
        Ok(old)
    }
}

fn arithmetic_of(atomic: Op) -> Option<Op> {
    Some(match atomic {
        Op::ATOMIC_ADD => Op::ADD,
        Op::ATOMIC_SUB => Op::SUB,
        Op::ATOMIC_AND => Op::AND,
        Op::ATOMIC_OR => Op::OR,
        Op::ATOMIC_XOR => Op::XOR,
        Op::ATOMIC_SMIN => Op::SMIN,
        Op::ATOMIC_SMAX => Op::SMAX,
        Op::ATOMIC_UMIN => Op::UMIN,
        Op::ATOMIC_UMAX => Op::UMAX,
        Op::ATOMIC_FADD => Op::FADD,
        _ => return None,
    })
}
