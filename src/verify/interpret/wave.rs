//! Runs the lanes of one wave in lock step.

use super::code::{ByRule, DIVISIONS, Edge, Exit, LaneOp, Step};
use super::promises::Promises;
use super::value::{Arithmetic, Operand, Value};
use super::{Inexact, Interpreter};
use crate::rules::term::{Id, MAX_ARITY, Node, Op, Width, mask};
use crate::verify::execute::{Memory, Pause, Region, Registers, Start, Stop, Wave, Word, each_lane};

pub struct Running<'r> {
    pub interpreter: &'r Interpreter<'r>,
    pub start: Start,
    /// In the denormal mode that the wave started with.
    pub arithmetic: Arithmetic<'r>,
    /// For each slot, a value for each lane; empty for a constant and before the first write.
    values: Vec<Vec<Value>>,
    written: Registers,
    block: usize,
    step: usize,
    pub exec: u64,
    /// The lanes that wait at each block.
    waiting: Vec<u64>,
    /// How many fences and barriers the wave has passed.
    pub epoch: u32,
    pub line: u32,
    /// The first thing that was undefined. The other lanes go on, so that one run finds all the culprits.
    undefined: Option<Stop>,
}

impl<'r> Running<'r> {
    pub fn new(interpreter: &'r Interpreter<'r>, start: Start) -> Self {
        let code = &interpreter.code;
        let mut arithmetic = interpreter.arithmetic.clone();
        arithmetic.modes =
            start.denormals.apply(interpreter.tables, &mut arithmetic.semantics, arithmetic.modes);
        Self {
            interpreter,
            arithmetic,
            values: vec![Vec::new(); code.slots.len()],
            written: Registers::default(),
            block: 0,
            step: 0,
            exec: start.exec,
            waiting: vec![0; code.blocks.len()],
            epoch: 0,
            line: 0,
            undefined: None,
            start,
        }
    }

    pub fn width(&self, slot: Id) -> Width {
        self.interpreter.code.slots[usize::from(slot)].0
    }

    pub fn get(&self, slot: Id, lane: usize) -> Value {
        let (width, constant) = &self.interpreter.code.slots[usize::from(slot)];
        self.values[usize::from(slot)]
            .get(lane)
            .or(constant.as_ref())
            .copied()
            .unwrap_or_else(|| Value::undef(*width))
    }

    pub fn set(&mut self, slot: Id, lane: usize, value: Value) {
        if self.values[usize::from(slot)].is_empty() {
            self.values[usize::from(slot)] = vec![Value::undef(self.width(slot)); self.start.lanes];
        }
        self.values[usize::from(slot)][lane] = value;
    }

    /// Stops `lane`, which did something undefined.
    pub fn blame(&mut self, lane: usize, reason: &str) {
        self.undefined.get_or_insert_with(|| Stop::undefined(reason).at_line(self.line));
        self.interpreter.culprits.update(|culprits| culprits | 1 << lane);
        self.exec &= !(1 << lane);
    }

    pub fn execute(&mut self, step: &Step, lanes: u64, memory: &mut Memory) {
        match step {
            Step::Compute { result, node, promises, by_rule, fusions } => {
                match self.interpreter.search.borrow_mut().as_mut().filter(|_| !fusions.is_empty()) {
                    Some(search) => {
                        self.compute(*result, node, *promises, None, lanes);
                        self.contract(*result, *promises, fusions, lanes, search);
                    }
                    None => self.compute(*result, node, *promises, *by_rule, lanes),
                }
            }
            Step::CrossLane { result, op, args } => {
                let ballot = matches!(op, LaneOp::Ballot).then(|| self.ballot(args[0], self.width(*result)));
                for lane in each_lane(lanes) {
                    self.set(*result, lane, ballot.unwrap_or_else(|| self.other_lane(*op, args, lane)));
                }
            }
            Step::LaunchValue { result, key } => {
                for lane in each_lane(lanes) {
                    let value = self.interpreter.dialect.launch_value(&self.start, key, lane);
                    self.set(
                        *result,
                        lane,
                        Value::known(u128::from(value.unwrap_or(0)) & mask(self.width(*result))),
                    );
                }
            }
            Step::ReadRegister { result, name, is_scalar } => {
                for lane in each_lane(lanes) {
                    let bits = self.start.registers.get(name, if *is_scalar { 0 } else { lane });
                    self.set(*result, lane, Value::known(bits.into()));
                }
            }
            Step::WriteRegister { name, value } => {
                let word = |lane: usize| {
                    let value =
                        if lanes >> lane & 1 == 1 { self.get(*value, lane) } else { Value::undef(32) };
                    Word { bits: value.bits as u32, unknown: value.unknown as u32 }
                };
                let words = (0..self.start.lanes).map(word).collect();
                self.written.words.insert(name.clone(), words);
            }
            Step::Load { parts, access } => {
                each_lane(lanes).for_each(|lane| self.load(parts, access, lane, memory))
            }
            Step::Store { parts, access } => {
                each_lane(lanes).for_each(|lane| self.store(parts, access, lane, memory))
            }
            Step::Atomic { old, steps, update, access } => {
                for lane in each_lane(lanes) {
                    self.load(&[*old], access, lane, memory);
                    steps.iter().for_each(|(_, step)| self.execute(step, 1 << lane, memory));
                    self.store(&[*update], access, lane, memory);
                }
            }
            Step::Forget(object) => each_lane(lanes).for_each(|lane| {
                memory.forget(Region::Item(self.start.first_item + lane as u32), object.clone())
            }),
            Step::Unreachable => self.reach_unreachable(),
            Step::Fence | Step::Barrier => self.epoch += 1,
        }
    }

    fn reach_unreachable(&mut self) {
        each_lane(self.exec).for_each(|lane| self.blame(lane, "control reaches `unreachable`"));
    }

    fn compute(&mut self, result: Id, node: &Node, promises: Promises, by_rule: Option<ByRule>, lanes: u64) {
        let inexact = self.interpreter.inexact;
        let replacement =
            by_rule.filter(|rule| inexact == Inexact::ByRules || inexact == Inexact::Unfused && !rule.fuses);
        let is_open = inexact == Inexact::Open && (by_rule.is_some() || promises.has(Promises::APPROXIMATE));
        let mut args: [Operand; MAX_ARITY] = [(Value::known(0), 0); MAX_ARITY];
        let (args, mut value) = (&mut args[..node.args().len()], Value::known(0));
        for lane in each_lane(lanes) {
            // Neighbouring lanes often have the same operands.
            let mut is_new = false;
            for (arg, &slot) in args.iter_mut().zip(node.args()) {
                let operand = (self.get(slot, lane), self.width(slot));
                is_new |= std::mem::replace(arg, operand) != operand;
            }
            if is_new {
                value = self.arithmetic.apply(node.op, node.width, args);
                value = promises.apply(&self.arithmetic, node.op, args, (value, node.width));
            }
            if DIVISIONS.contains(&node.op) && may_trap(node, args) {
                self.blame(lane, "a division is by zero, or overflows");
            }
            let value = match replacement {
                _ if value.is_poison => value,
                _ if is_open => Value::undef(node.width),
                Some(rule) => {
                    promises.apply(&self.arithmetic, node.op, args, (self.get(rule.value, lane), node.width))
                }
                None => value,
            };
            self.set(result, lane, value);
        }
    }

    fn ballot(&self, condition: Id, width: Width) -> Value {
        let gather = |bit: fn(Value) -> u128| {
            each_lane(self.exec).fold(0, |all, lane| all | bit(self.get(condition, lane)) << lane)
                & mask(width)
        };
        Value { bits: gather(|value| value.bits), unknown: gather(|value| value.unknown), is_poison: false }
    }

    fn other_lane(&self, op: LaneOp, args: &[Id], lane: usize) -> Value {
        let first = self.exec.trailing_zeros() as usize;
        match op {
            LaneOp::Number | LaneOp::Ballot => Value::known(lane as u128),
            LaneOp::First => self.get(args[0], first),
            LaneOp::Read => match self.get(args[1], lane).exact() {
                Some(from @ ..64)
                    if self.exec >> from & 1 == 1 && self.get(args[1], first).exact() == Some(from) =>
                {
                    self.get(args[0], from as usize)
                }
                _ => Value::undef(self.width(args[0])),
            },
        }
    }

    /// Gives the phis their values for `lanes`, which then wait at the block until the wave enters it.
    fn send(&mut self, edge: &Edge, lanes: u64) {
        let mut taken = Vec::with_capacity(edge.copies.len());
        for lane in each_lane(lanes) {
            taken.extend(edge.copies.iter().map(|&(phi, input)| (phi, self.get(input, lane))));
            taken.drain(..).for_each(|(phi, value)| self.set(phi, lane, value));
        }
        self.waiting[edge.to] |= lanes;
    }

    /// The block that the wave goes to.
    fn branch(&mut self, condition: Id, edges: &[Edge; 2], waiting: Option<bool>) -> Result<usize, Stop> {
        let mut sides = [0u64; 2];
        for lane in each_lane(self.exec) {
            match self.get(condition, lane).exact() {
                Some(bit) => sides[bit as usize & 1] |= 1 << lane,
                None => self.blame(lane, "a branch depends on poison, or on bits that LLVM leaves open"),
            }
        }
        if waiting.is_none() && !sides.contains(&0) {
            return Err(Stop::unsupported("lanes disagree at a branch that is not structured"));
        }
        edges.iter().zip(sides).for_each(|(edge, lanes)| self.send(edge, lanes));
        let first = usize::from(waiting != Some(true));
        Ok(edges[if sides[first] != 0 { first } else { 1 - first }].to)
    }

    fn resume(&mut self, memory: &mut Memory, fuel: &mut u64) -> Result<Pause, Stop> {
        let interpreter = self.interpreter;
        loop {
            let block = &interpreter.code.blocks[self.block];
            if self.exec != 0 {
                interpreter.entered.borrow_mut()[self.block] = true;
            }
            let burn = |exec: u64, fuel: &mut u64| {
                Stop::burn(fuel).inspect_err(|_| interpreter.culprits.update(|culprits| culprits | exec))
            };
            while let Some((line, step)) = block.steps.get(self.step) {
                (self.line, self.step) = (*line, self.step + 1);
                burn(self.exec, fuel)?;
                self.execute(step, self.exec, memory);
                if matches!(step, Step::Barrier) {
                    return Ok(Pause::Barrier);
                }
            }
            self.line = block.exit_line;
            burn(self.exec, fuel)?;
            let next = match &block.exit {
                Exit::Jump(edge) => {
                    self.send(edge, self.exec);
                    edge.to
                }
                Exit::Branch { condition, edges, waiting } => self.branch(*condition, edges, *waiting)?,
                Exit::Unreachable => {
                    self.reach_unreachable();
                    self.block
                }
                Exit::Return(_) if self.waiting.iter().any(|&lanes| lanes != 0) => {
                    return Err(Stop::unsupported("some lanes return before the others"));
                }
                Exit::Return(names) => {
                    self.written.words.retain(|name, _| names.contains(name));
                    return Ok(Pause::Returned(std::mem::take(&mut self.written)));
                }
            };
            // With no lane left on this path, go on with some that wait.
            let next = Some(next).filter(|&next| self.waiting[next] != 0);
            let next = next.or_else(|| self.waiting.iter().position(|&lanes| lanes != 0));
            self.block = next.ok_or_else(|| Stop::undefined("no lane is left"))?;
            (self.step, self.exec) = (0, std::mem::take(&mut self.waiting[self.block]));
        }
    }
}

fn may_trap(node: &Node, args: &[Operand]) -> bool {
    let may_be = |value: Value, bits: u128| (value.bits ^ bits) & !value.unknown == 0;
    let is_signed = matches!(node.op, Op::SDIV | Op::SREM);
    may_be(args[1].0, 0)
        || is_signed && may_be(args[1].0, mask(node.width)) && may_be(args[0].0, 1 << (node.width - 1))
}

impl Wave for Running<'_> {
    fn run(&mut self, memory: &mut Memory, fuel: &mut u64) -> Result<Pause, Stop> {
        let result = self.resume(memory, fuel).map_err(|stop| stop.at_line(self.line));
        self.undefined.take().map_or(result, Err)
    }
}
