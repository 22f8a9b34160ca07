//! Calls and returns. Arguments and results pass in physical registers and on the stack, as generic MIR spells out.

use std::ops::Range;

use super::Function;
use super::code::TempId;
use super::value::LaneValue;
use super::wave::InterpretedWave;
use crate::verify::execute::{Memory, Region, Registers, Stop, each_lane};

/// A run that goes deeper counts as endless.
const MAX_DEPTH: usize = 64;

/// One call of one function.
pub struct Activation<'r> {
    pub(super) function: &'r Function<'r>,
    /// For each temp: a value for each lane, or one for all. Empty for a constant and before the first write.
    pub values: Vec<Vec<LaneValue>>,
    /// The physical registers that it reads: its arguments, and later the results of its calls.
    pub incoming: Registers,
    pub outgoing: Registers,
    /// What is added to the addresses of its stack objects.
    pub frame_shift: u64,
    pub block: usize,
    pub step: usize,
    /// The lanes that wait at each block.
    pub waiting: Vec<u64>,
    call: Option<PendingCall>,
}

/// Lanes may call different functions, and then take turns.
#[derive(Clone, Copy)]
struct PendingCall {
    lanes: u64,
    /// The lanes whose turn is still to come.
    later: u64,
    is_tail: bool,
}

impl<'r> Activation<'r> {
    pub(super) fn new(function: &'r Function<'r>, incoming: Registers, frame_shift: u64) -> Self {
        Self {
            function,
            values: vec![Vec::new(); function.code.temps.len()],
            incoming,
            outgoing: Registers::default(),
            frame_shift,
            block: 0,
            step: 0,
            waiting: vec![0; function.code.blocks.len()],
            call: None,
        }
    }
}

impl InterpretedWave<'_> {
    /// Enters the function that the first active lane calls, with all the lanes that call it.
    pub fn call(&mut self, callee: TempId, is_tail: bool, memory: &mut Memory) -> Result<(), Stop> {
        let Some(first) = each_lane(self.exec).next() else { return Ok(()) };
        let address = self.get(callee, first).exact();
        let function = address.and_then(|address| self.interpreter.callees.get(&(address as u64)));
        let function =
            function.ok_or_else(|| Stop::undefined("a call is to no function that the module defines"))?;
        let function = function.as_ref().map_err(Stop::clone)?;
        if self.callers.len() == MAX_DEPTH {
            Stop::use_fuel(&mut 0)?;
        }
        let together = each_lane(self.exec).filter(|&lane| self.get(callee, lane).exact() == address);
        let together = together.fold(0, |lanes, lane| lanes | 1 << lane);
        let caller = &mut self.active;
        let lanes = caller.call.map_or(self.exec, |call| call.lanes);
        caller.call = Some(PendingCall { lanes, later: self.exec & !together, is_tail });

        // Registers that no call passes, such as those with the group's id, keep their values.
        let mut arguments = self.start.registers.clone();
        arguments.words.extend(caller.outgoing.words.clone());
        let shift = caller.frame_shift + if is_tail { 0 } else { caller.function.dialect.frame_size() };
        self.callers.push(std::mem::replace(caller, Activation::new(function, arguments, shift)));
        self.exec = together;
        function.dialect.stack_objects().iter().for_each(|object| self.forget(object, together, memory));
        Ok(())
    }

    /// Returns the registers called `names` to the caller. If there is none, they are the result.
    pub fn leave(&mut self, names: &[String]) -> Option<Registers> {
        let mut results = match self.active.call {
            Some(PendingCall { is_tail: true, .. }) => std::mem::take(&mut self.active.incoming),
            _ => {
                self.active.outgoing.words.retain(|name, _| names.contains(name));
                std::mem::take(&mut self.active.outgoing)
            }
        };
        let Some(caller) = self.callers.pop() else { return Some(results) };
        self.active = caller;
        let (caller, exec) = (&mut self.active, self.exec);
        let call = caller.call.expect("a caller has made a call");
        let has_earlier_turns = call.lanes != exec | call.later;
        for (name, words) in results.words.iter_mut().filter(|_| has_earlier_turns) {
            for lane in each_lane(call.lanes & !exec) {
                words[lane] = caller.incoming.word(name, lane).unwrap_or(words[lane]);
            }
        }
        caller.incoming = results;
        if call.later != 0 {
            (self.exec, caller.step) = (call.later, caller.step - 1);
        } else {
            self.exec = call.lanes;
            caller.call.take_if(|call| !call.is_tail);
        }
        None
    }

    /// The stack object at these addresses of the active function becomes `undef`.
    pub fn forget(&self, object: &Range<u64>, lanes: u64, memory: &mut Memory) {
        let shift = self.active.frame_shift;
        for lane in each_lane(lanes) {
            memory.forget(
                Region::Item(self.start.first_item + lane as u32),
                object.start + shift..object.end + shift,
            );
        }
    }
}
