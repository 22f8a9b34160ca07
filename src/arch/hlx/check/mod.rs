//! Calls an HLX function: as generic MIR in the interpreter, or as packets in the simulator.

mod run;
mod signature;
mod trials;

use crate::arch::hlx::isa::{File, Isa};
use crate::arch::hlx::launch::Objects;
use crate::arch::hlx::simulator::Machine;
use crate::arch::hlx::{BLOCK, Hlx, Physical, Word, compile, preserved};
use crate::error::{Error, Result};
use crate::verify::check::{Expectation, Function, Harness, Run, RunOutput, Settings, Verdict};
use crate::verify::execute::{Cell, Denormals, Memory, Pause, Program, Registers, Start, Stop};
use crate::verify::interpret::Interpreter;

use signature::{Passed, Signature};

/// The bytes of each argument, with its elements in LLVM's order, and the memory.
#[derive(Clone)]
pub struct Call {
    pub arguments: Vec<Vec<u8>>,
    pub memory: Memory,
    pub fuel: u64,
}

pub struct Outcome {
    pub result: Vec<Cell>,
    pub memory: Memory,
    pub fuel_used: u64,
}

/// The encoded form of a selected function.
pub struct Packets<'i> {
    isa: &'i Isa<'i>,
    words: Vec<Word<'i>>,
    preserved: Vec<Physical>,
}

impl Harness for Hlx {
    fn check(
        &self,
        input: &Function<'_>,
        selected: &Function<'_>,
        expectations: &[&Expectation],
        settings: Settings,
    ) -> Result<Verdict> {
        trials::check(input, selected, expectations, settings)
    }

    fn result_for(&self, input: &Function<'_>, line: &Expectation) -> Option<String> {
        trials::result_for(input, line.arguments()?)
    }

    fn run(&self, run: &Run<'_, '_>) -> Result<RunOutput> {
        run::run(run)
    }
}

impl<'i> Packets<'i> {
    pub fn of(function: &Function<'_>, isa: &'i Isa<'i>) -> Result<Self> {
        let (source, mut missing) = (function.source(), None);
        let unplaced = |stop: Stop| Error::unsupported(stop.reason).in_function(&function.name);
        let (code, objects) = (
            compile(source, isa).map_err(|error| error.in_function(&function.name))?,
            Objects::new(source).map_err(unplaced)?,
        );
        let words =
            code.words(|global, _| objects.address(global).map_err(|stop| missing = Some(stop)).unwrap_or(0));
        missing.map_or(Ok(Self { isa, words, preserved: preserved(source) }), |stop| Err(unplaced(stop)))
    }
}

impl Call {
    /// A call of `function` with no arguments yet. Its globals are added to `memory`.
    pub fn new(function: &Function<'_>, mut memory: Memory, fuel: u64) -> Result<Self, Stop> {
        Objects::new(function.source())?.initialize(&mut memory);
        Ok(Self { arguments: Vec::new(), memory, fuel })
    }
}

impl Signature {
    pub fn interpret(&self, interpreter: &Interpreter<'_>, call: &Call) -> Result<Outcome, Stop> {
        let (mut memory, mut fuel) = (call.memory.clone(), call.fuel);
        self.arguments
            .iter()
            .zip(&call.arguments)
            .for_each(|(argument, bytes)| memory.preset(argument.place(), bytes));
        let (registers, item_ids) = (Registers::default(), vec![[0; 3]]);
        let mut wave = interpreter.start(Start {
            lanes: 1,
            exec: 1,
            group: 0,
            first_item: 0,
            registers,
            group_id: [0; 3],
            item_ids,
            denormals: Denormals::KEPT,
        });
        while let Pause::Barrier = wave.run(&mut memory, &mut fuel)? {}
        memory.had_room()?;
        let cells = |result: &Passed| {
            (0..result.length() as u64).map(|at| memory.cell(result.place().offset(at))).collect()
        };
        Ok(Outcome {
            result: self.result.as_ref().map_or(Vec::new(), cells),
            memory,
            fuel_used: call.fuel - fuel,
        })
    }

    pub fn simulate(&self, packets: &Packets<'_>, call: &Call) -> Result<Outcome, Stop> {
        let (mut machine, mut memory, mut fuel) = (Machine::new(call.fuel), call.memory.clone(), call.fuel);
        let lane_bytes = |register: Physical| {
            let single = if register.file == File::Vector { 2 } else { 4 };
            single << u8::from(register.is_pair)
        };
        for (argument, bytes) in self.arguments.iter().zip(&call.arguments) {
            let number = |lane: &[u8]| lane.iter().rev().fold(0, |high, &byte| high << 8 | u128::from(byte));
            match argument.register() {
                Some(register) => {
                    machine.set(register, &bytes.chunks(lane_bytes(register)).map(number).collect::<Vec<_>>())
                }
                None if bytes.len() > BLOCK as usize => {
                    let plane = |half: usize| bytes.chunks(2).skip(half).step_by(2).flatten().copied();
                    memory.preset(argument.place(), &plane(0).chain(plane(1)).collect::<Vec<_>>());
                }
                None => memory.preset(argument.place(), bytes),
            }
        }
        machine.call(packets.isa, &packets.words, &packets.preserved, &mut memory, &mut fuel)?;
        memory.had_room()?;
        let cells = |result: &Passed| {
            let register = result.register()?;
            let bytes = machine
                .get(register)
                .into_iter()
                .flat_map(|lane| lane.to_le_bytes().into_iter().take(lane_bytes(register)));
            Some(bytes.take(result.length()).map(|bits| Cell { bits, ..Cell::default() }).collect())
        };
        Ok(Outcome {
            result: self.result.as_ref().and_then(cells).unwrap_or_default(),
            memory,
            fuel_used: call.fuel - fuel,
        })
    }
}
