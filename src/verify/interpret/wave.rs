//! Runs the lanes of one wave in lock step.

use super::code::{BranchEdge, DIVISIONS, LaneOp, RuleResult, Step, TempId, Terminator};
use super::promises::Promises;
use super::value::{Arithmetic, LaneValue, SizedValue};
use super::{Inexact, Interpreter};
use crate::rules::term::{MAX_ARITY, Node, Op, Width, mask};
use crate::verify::execute::{
    Memory, Pause, Region, RegisterWord, Registers, Stop, Wave, WaveStart, each_lane,
};

pub struct InterpretedWave<'r> {
    pub interpreter: &'r Interpreter<'r>,
    pub start: WaveStart,
    /// In the denormal mode that the wave started with.
    pub arithmetic: Arithmetic<'r>,
    /// For each temp, a value for each lane; empty for a constant and before the first write.
    values: Vec<Vec<LaneValue>>,
    written: Registers,
    block: usize,
    step: usize,
    pub exec: u64,
    /// The lanes that wait at each block.
    waiting: Vec<u64>,
    /// How many fences and barriers the wave has passed.
    pub epoch: u32,
    pub line: u32,
    /// The first thing that was undefined. The other lanes go on, so that one run finds all the faulting lanes.
    undefined: Option<Stop>,
}

impl<'r> InterpretedWave<'r> {
    pub fn new(interpreter: &'r Interpreter<'r>, start: WaveStart) -> Self {
        let code = &interpreter.code;
        let mut arithmetic = interpreter.arithmetic.clone();
        arithmetic.modes =
            start.denormals.apply(interpreter.tables, &mut arithmetic.semantics, arithmetic.modes);
        Self {
            interpreter,
            arithmetic,
            values: vec![Vec::new(); code.temps.len()],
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

    pub fn width(&self, temp: TempId) -> Width {
        self.interpreter.code.temps[usize::from(temp)].0
    }

    pub fn get(&self, temp: TempId, lane: usize) -> LaneValue {
        let (width, constant) = &self.interpreter.code.temps[usize::from(temp)];
        self.values[usize::from(temp)]
            .get(lane)
            .or(constant.as_ref())
            .copied()
            .unwrap_or_else(|| LaneValue::undef(*width))
    }

    pub fn set(&mut self, temp: TempId, lane: usize, value: LaneValue) {
        if self.values[usize::from(temp)].is_empty() {
            self.values[usize::from(temp)] = vec![LaneValue::undef(self.width(temp)); self.start.lanes];
        }
        self.values[usize::from(temp)][lane] = value;
    }

    /// Stops `lane`, which did something undefined.
    pub fn stop_lane(&mut self, lane: usize, reason: &str) {
        self.undefined.get_or_insert_with(|| Stop::undefined(reason).at_line(self.line));
        self.interpreter.faulting_lanes.update(|faulting_lanes| faulting_lanes | 1 << lane);
        self.exec &= !(1 << lane);
    }

    pub fn execute(&mut self, step: &Step, lanes: u64, memory: &mut Memory) {
        match step {
            Step::Compute { result, node, promises, by_rule, contractions } => {
                match self.interpreter.search.borrow_mut().as_mut().filter(|_| !contractions.is_empty()) {
                    Some(search) => {
                        self.compute(*result, node, *promises, None, lanes);
                        self.contract(*result, *promises, contractions, lanes, search);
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
                        LaneValue::known(u128::from(value.unwrap_or(0)) & mask(self.width(*result))),
                    );
                }
            }
            Step::ReadRegister { result, name, is_scalar } => {
                for lane in each_lane(lanes) {
                    let bits = self.start.registers.get(name, if *is_scalar { 0 } else { lane });
                    self.set(*result, lane, LaneValue::known(bits.into()));
                }
            }
            Step::WriteRegister { name, value } => {
                let word = |lane: usize| {
                    let value =
                        if lanes >> lane & 1 == 1 { self.get(*value, lane) } else { LaneValue::undef(32) };
                    RegisterWord { bits: value.bits as u32, unknown: value.unknown as u32 }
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
        each_lane(self.exec).for_each(|lane| self.stop_lane(lane, "control reaches `unreachable`"));
    }

    fn compute(
        &mut self,
        result: TempId,
        node: &Node<TempId>,
        promises: Promises,
        by_rule: Option<RuleResult>,
        lanes: u64,
    ) {
        let inexact = self.interpreter.inexact;
        let replacement =
            by_rule.filter(|rule| inexact == Inexact::ByRules || inexact == Inexact::Unfused && !rule.fuses);
        let is_open = inexact == Inexact::Open && (by_rule.is_some() || promises.has(Promises::APPROXIMATE));
        let mut args: [SizedValue; MAX_ARITY] = [(LaneValue::known(0), 0); MAX_ARITY];
        let (args, mut value) = (&mut args[..node.args().len()], LaneValue::known(0));
        for lane in each_lane(lanes) {
            // Neighbouring lanes often have the same operands.
            let mut is_new = false;
            for (arg, &temp) in args.iter_mut().zip(node.args()) {
                let operand = (self.get(temp, lane), self.width(temp));
                is_new |= std::mem::replace(arg, operand) != operand;
            }
            if is_new {
                value = self.arithmetic.apply(node.op, node.width, args);
                value = promises.apply(&self.arithmetic, node.op, args, (value, node.width));
            }
            if DIVISIONS.contains(&node.op) && may_trap(node, args) {
                self.stop_lane(lane, "a division is by zero, or overflows");
            }
            let value = match replacement {
                _ if value.is_poison => value,
                _ if is_open => LaneValue::undef(node.width),
                Some(rule) => {
                    promises.apply(&self.arithmetic, node.op, args, (self.get(rule.value, lane), node.width))
                }
                None => value,
            };
            self.set(result, lane, value);
        }
    }

    fn ballot(&self, condition: TempId, width: Width) -> LaneValue {
        let gather = |bit: fn(LaneValue) -> u128| {
            each_lane(self.exec).fold(0, |all, lane| all | bit(self.get(condition, lane)) << lane)
                & mask(width)
        };
        LaneValue {
            bits: gather(|value| value.bits),
            unknown: gather(|value| value.unknown),
            is_poison: false,
        }
    }

    fn other_lane(&self, op: LaneOp, args: &[TempId], lane: usize) -> LaneValue {
        let first = self.exec.trailing_zeros() as usize;
        match op {
            LaneOp::Number | LaneOp::Ballot => LaneValue::known(lane as u128),
            LaneOp::First => self.get(args[0], first),
            LaneOp::Read => match self.get(args[1], lane).exact() {
                Some(from @ ..64)
                    if self.exec >> from & 1 == 1 && self.get(args[1], first).exact() == Some(from) =>
                {
                    self.get(args[0], from as usize)
                }
                _ => LaneValue::undef(self.width(args[0])),
            },
        }
    }

    /// Gives the phis their values for `lanes`, which then wait at the block until the wave enters it.
    fn send(&mut self, edge: &BranchEdge, lanes: u64) {
        let mut taken = Vec::with_capacity(edge.copies.len());
        for lane in each_lane(lanes) {
            taken.extend(edge.copies.iter().map(|&(phi, input)| (phi, self.get(input, lane))));
            taken.drain(..).for_each(|(phi, value)| self.set(phi, lane, value));
        }
        self.waiting[edge.to] |= lanes;
    }

    /// The block that the wave goes to.
    fn branch(
        &mut self,
        condition: TempId,
        edges: &[BranchEdge; 2],
        waiting: Option<bool>,
    ) -> Result<usize, Stop> {
        let mut sides = [0u64; 2];
        for lane in each_lane(self.exec) {
            match self.get(condition, lane).exact() {
                Some(bit) => sides[bit as usize & 1] |= 1 << lane,
                None => self.stop_lane(lane, "a branch depends on poison, or on bits that LLVM leaves open"),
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
            let use_fuel = |exec: u64, fuel: &mut u64| {
                Stop::use_fuel(fuel).inspect_err(|_| {
                    interpreter.faulting_lanes.update(|faulting_lanes| faulting_lanes | exec)
                })
            };
            while let Some((line, step)) = block.steps.get(self.step) {
                (self.line, self.step) = (*line, self.step + 1);
                use_fuel(self.exec, fuel)?;
                self.execute(step, self.exec, memory);
                if matches!(step, Step::Barrier) {
                    return Ok(Pause::Barrier);
                }
            }
            self.line = block.exit_line;
            use_fuel(self.exec, fuel)?;
            let next = match &block.exit {
                Terminator::Jump(edge) => {
                    self.send(edge, self.exec);
                    edge.to
                }
                Terminator::Branch { condition, edges, waiting } => {
                    self.branch(*condition, edges, *waiting)?
                }
                Terminator::Unreachable => {
                    self.reach_unreachable();
                    self.block
                }
                Terminator::Return(_) if self.waiting.iter().any(|&lanes| lanes != 0) => {
                    return Err(Stop::unsupported("some lanes return before the others"));
                }
                Terminator::Return(names) => {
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

fn may_trap(node: &Node<TempId>, args: &[SizedValue]) -> bool {
    let may_be = |value: LaneValue, bits: u128| (value.bits ^ bits) & !value.unknown == 0;
    let is_signed = matches!(node.op, Op::SDIV | Op::SREM);
    may_be(args[1].0, 0)
        || is_signed && may_be(args[1].0, mask(node.width)) && may_be(args[0].0, 1 << (node.width - 1))
}

impl Wave for InterpretedWave<'_> {
    fn run(&mut self, memory: &mut Memory, fuel: &mut u64) -> Result<Pause, Stop> {
        let result = self.resume(memory, fuel).map_err(|stop| stop.at_line(self.line));
        self.undefined.take().map_or(result, Err)
    }
}
