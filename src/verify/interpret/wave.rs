//! Runs the lanes of one wave in lock step.

use super::calls::Activation;
use super::code::{BranchEdge, DIVISIONS, LaneOp, RuleResult, Step, TempId, Terminator, WaveOperands};
use super::promises::Promises;
use super::tolerance::Licence;
use super::value::{Arithmetic, LaneValue, SizedValue};
use super::{Inexact, Interpreter};
use crate::rules::term::{MAX_ARITY, Node, Op, Width, mask};
use crate::verify::execute::{Memory, Pause, RegisterWord, Stop, Wave, WaveStart, each_lane};

pub struct InterpretedWave<'r> {
    pub interpreter: &'r Interpreter<'r>,
    pub start: WaveStart,
    /// In the denormal mode that the wave started with.
    pub arithmetic: Arithmetic<'r>,
    /// The function that runs, and those that wait for it to return.
    pub active: Activation<'r>,
    pub callers: Vec<Activation<'r>>,
    pub exec: u64,
    /// How many fences, barriers included, and how many barriers the wave has passed.
    pub fences: u16,
    pub barriers: u16,
    pub line: u32,
    /// The first thing that was undefined. The other lanes go on, so that one run finds all the faulting lanes.
    undefined: Option<Stop>,
}

impl<'r> InterpretedWave<'r> {
    pub fn new(interpreter: &'r Interpreter<'r>, start: WaveStart) -> Self {
        let mut arithmetic = interpreter.arithmetic.clone();
        arithmetic.modes =
            start.denormals.apply(interpreter.tables, &mut arithmetic.semantics, arithmetic.modes);
        Self {
            interpreter,
            arithmetic,
            active: Activation::new(&interpreter.entry, start.registers.clone(), 0),
            callers: Vec::new(),
            exec: start.exec,
            fences: 0,
            barriers: 0,
            line: 0,
            undefined: None,
            start,
        }
    }

    pub fn width(&self, temp: TempId) -> Width {
        self.active.function.code.temps[usize::from(temp)].0
    }

    #[inline]
    pub fn get(&self, temp: TempId, lane: usize) -> LaneValue {
        match &self.active.values[usize::from(temp)][..] {
            [] => {
                let (width, constant) = self.active.function.code.temps[usize::from(temp)];
                constant.unwrap_or_else(|| LaneValue::undef(width))
            }
            [all] => *all,
            each => each[lane],
        }
    }

    #[inline]
    pub fn set(&mut self, temp: TempId, lane: usize, value: LaneValue) {
        if self.active.values[usize::from(temp)].len() <= 1 {
            self.active.values[usize::from(temp)] = vec![self.get(temp, 0); self.start.lanes];
        }
        self.active.values[usize::from(temp)][lane] = value;
    }

    /// Gives `lanes` one value. It is stored once if no other lane can read the temp later.
    fn set_all(&mut self, temp: TempId, lanes: u64, value: LaneValue) {
        let values = &mut self.active.values[usize::from(temp)];
        if lanes == self.start.exec || values.is_empty() {
            values.clear();
            values.push(value);
        } else {
            each_lane(lanes).for_each(|lane| self.set(temp, lane, value));
        }
    }

    /// Stops `lane`, which did something undefined.
    pub fn stop_lane(&mut self, lane: usize, reason: &str) {
        self.undefined.get_or_insert_with(|| Stop::undefined(reason).at_line(self.line));
        self.interpreter.faulting_lanes.update(|faulting_lanes| faulting_lanes | 1 << lane);
        self.exec &= !(1 << lane);
    }

    pub fn execute(&mut self, step: &Step, lanes: u64, memory: &mut Memory) {
        match step {
            &Step::Compute { result, ref node, promises, by_rule, ref contractions, ulps } => {
                match self.interpreter.search.borrow_mut().as_mut().filter(|_| !contractions.is_empty()) {
                    Some(search) => {
                        self.compute(result, node, promises, None, ulps, lanes);
                        self.contract(result, promises, contractions, lanes, search);
                    }
                    None => self.compute(result, node, promises, by_rule, ulps, lanes),
                }
            }
            Step::Wave { results, args, model } => {
                let in_lane = |arg: TempId, lane: usize| match lanes >> lane & 1 {
                    1 => self.get(arg, lane),
                    _ => LaneValue::undef(self.width(arg)),
                };
                let values =
                    args.iter().map(|&arg| (0..self.start.lanes).map(|lane| in_lane(arg, lane)).collect());
                let operands =
                    WaveOperands { exec: lanes, arithmetic: &self.arithmetic, values: values.collect() };
                for (&result, values) in results.iter().zip(model.0(&operands)) {
                    each_lane(lanes).for_each(|lane| self.set(result, lane, values[lane]));
                }
            }
            Step::Call { .. } => unreachable!("`resume` makes the calls"),
            Step::FrameShift(result) => {
                self.set_all(*result, lanes, LaneValue::known(self.active.frame_shift.into()))
            }
            Step::CrossLane { result, op, args } => {
                let ballot = matches!(op, LaneOp::Ballot).then(|| self.ballot(args[0], self.width(*result)));
                for lane in each_lane(lanes) {
                    self.set(*result, lane, ballot.unwrap_or_else(|| self.other_lane(*op, args, lane)));
                }
            }
            Step::LaunchValue { result, key } => {
                for lane in each_lane(lanes) {
                    let value = self.interpreter.entry.dialect.launch_value(&self.start, key, lane);
                    self.set(
                        *result,
                        lane,
                        LaneValue::known(u128::from(value.unwrap_or(0)) & mask(self.width(*result))),
                    );
                }
            }
            Step::ReadRegister { result, name, is_scalar } => {
                for lane in each_lane(lanes) {
                    let (incoming, from) = (&self.active.incoming, if *is_scalar { 0 } else { lane });
                    let garbage = || RegisterWord { bits: incoming.get(name, from), unknown: 0 };
                    let word = incoming.word(name, lane).unwrap_or_else(garbage);
                    self.set(*result, lane, LaneValue::partly_known(word.bits.into(), word.unknown.into()));
                }
            }
            Step::WriteRegister { name, value } => {
                let word = |lane: usize| {
                    let value =
                        if lanes >> lane & 1 == 1 { self.get(*value, lane) } else { LaneValue::undef(32) };
                    RegisterWord { bits: value.bits as u32, unknown: value.unknown as u32 }
                };
                let words = (0..self.start.lanes).map(word).collect();
                self.active.outgoing.words.insert(name.clone(), words);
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
            Step::Forget(object) => self.forget(object, lanes, memory),
            Step::Unreachable => self.reach_unreachable(),
            &Step::Require(condition, complaint) => {
                for lane in each_lane(lanes) {
                    if self.get(condition, lane).exact() != Some(1) {
                        self.stop_lane(lane, complaint);
                    }
                }
            }
            Step::Fence | Step::Barrier => {
                self.fences = self.fences.wrapping_add(1);
                self.barriers = self.barriers.wrapping_add(matches!(step, Step::Barrier).into());
            }
        }
    }

    fn reach_unreachable(&mut self) {
        each_lane(self.exec).for_each(|lane| self.stop_lane(lane, "control reaches `unreachable`"));
    }

    fn is_stored_once(&self, temp: TempId) -> bool {
        self.active.values[usize::from(temp)].len() <= 1
    }

    fn compute(
        &mut self,
        result: TempId,
        node: &Node<TempId>,
        promises: Promises,
        by_rule: Option<RuleResult>,
        ulps: u32,
        lanes: u64,
    ) {
        let inexact = self.interpreter.inexact;
        let replacement =
            by_rule.filter(|rule| inexact == Inexact::ByRules || inexact == Inexact::Unfused && !rule.fuses);
        let is_uniform = by_rule.is_none() && node.args().iter().all(|&arg| self.is_stored_once(arg));
        let mut args: [SizedValue; MAX_ARITY] = [(LaneValue::known(0), 0); MAX_ARITY];
        let (args, mut exact) = (&mut args[..node.args().len()], LaneValue::known(0));
        for lane in each_lane(lanes) {
            // Neighbouring lanes often have the same operands.
            let mut is_new = false;
            for (arg, &temp) in args.iter_mut().zip(node.args()) {
                let operand = (self.get(temp, lane), self.width(temp));
                is_new |= std::mem::replace(arg, operand) != operand;
            }
            if is_new {
                exact = match inexact {
                    Inexact::Bounded => self.arithmetic.apply_to_ranges(node.op, node.width, args),
                    _ => self.arithmetic.apply(node.op, node.width, args),
                };
            }
            let traps = DIVISIONS.contains(&node.op) && may_trap(node, args);
            if traps {
                self.stop_lane(lane, "a division is by zero, or overflows");
            }
            let value = match replacement {
                _ if exact.is_poison => exact,
                _ if inexact == Inexact::Bounded => {
                    let licence =
                        Licence { promises, ulps, rule: by_rule.map(|rule| self.bound_of(rule, lane)) };
                    self.arithmetic.loosened(exact, node, args, licence)
                }
                Some(rule) => {
                    let [expanded, alone] = [rule.value, rule.alone].map(|temp| self.get(temp, lane));
                    let holds =
                        self.arithmetic.is_within(alone, exact, node.width, self.bound_of(rule, lane));
                    if holds { expanded } else { exact }
                }
                None => exact,
            };
            let value = promises.apply(&self.arithmetic, node.op, args, (value, node.width));
            if is_uniform && !traps {
                return self.set_all(result, lanes, value);
            }
            self.set(result, lane, value);
        }
    }

    fn ballot(&self, condition: TempId, width: Width) -> LaneValue {
        let gather = |bit: fn(LaneValue) -> u128| {
            each_lane(self.exec).fold(0, |all, lane| all | bit(self.get(condition, lane)) << lane)
                & mask(width)
        };
        LaneValue::partly_known(gather(|value| value.bits), gather(|value| value.unknown))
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
        let in_lanes = |input: TempId| match self.is_stored_once(input) {
            true => vec![self.get(input, 0)],
            false => self.active.values[usize::from(input)].clone(),
        };
        let copies = edge.copies.iter().filter(|_| lanes != 0);
        let taken: Vec<_> = copies.map(|&(phi, input)| (phi, in_lanes(input))).collect();
        for (phi, values) in taken {
            match values[..] {
                [value] => self.set_all(phi, lanes, value),
                _ => each_lane(lanes).for_each(|lane| self.set(phi, lane, values[lane])),
            }
        }
        self.active.waiting[edge.to] |= lanes;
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
            let function = self.active.function;
            let block = &function.code.blocks[self.active.block];
            if self.exec != 0 && self.callers.is_empty() {
                interpreter.entered.borrow_mut()[self.active.block] = true;
            }
            Stop::use_fuel(fuel)
                .inspect_err(|_| interpreter.faulting_lanes.update(|faulting| faulting | self.exec))?;
            if let Some((line, step)) = block.steps.get(self.active.step) {
                (self.line, self.active.step) = (*line, self.active.step + 1);
                match *step {
                    Step::Call { callee, is_tail } => self.call(callee, is_tail, memory)?,
                    _ => self.execute(step, self.exec, memory),
                }
                if matches!(step, Step::Barrier) {
                    return Ok(Pause::Barrier);
                }
                continue;
            }
            self.line = block.exit_line;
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
                    self.active.block
                }
                Terminator::Return(_) if self.active.waiting.iter().any(|&lanes| lanes != 0) => {
                    return Err(Stop::unsupported("some lanes return before the others"));
                }
                Terminator::Return(names) => match self.leave(names) {
                    Some(registers) => return Ok(Pause::Returned(registers)),
                    None => continue,
                },
            };
            // With no lane left on this path, go on with some that wait.
            let active = &mut self.active;
            let next = Some(next).filter(|&next| active.waiting[next] != 0);
            let next = next.or_else(|| active.waiting.iter().position(|&lanes| lanes != 0));
            active.block = next.ok_or_else(|| Stop::undefined("no lane is left"))?;
            (active.step, self.exec) = (0, std::mem::take(&mut active.waiting[active.block]));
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
