//! Calls an HLX function: as generic MIR in the interpreter, or as packets in the simulator.

mod run;
mod signature;
mod trials;

use crate::arch::hlx::isa::{File, Isa};
use crate::arch::hlx::launch::Objects;
use crate::arch::hlx::simulator::{Image, Simulator};
use crate::arch::hlx::{BLOCK, Hlx, Physical, preserved};
use crate::error::Result;
use crate::verify::check::{Expectation, Harness, LoadedFunction, Run, RunOutput, TrialSettings, Verdict};
use crate::verify::execute::{Denormals, Memory, MemoryByte, Pause, Program, Registers, Stop, WaveStart};
use crate::verify::interpret::Interpreter;

use signature::{Argument, Signature};

/// The bytes of each argument, with its elements in LLVM's order, and the memory.
#[derive(Clone)]
pub struct Call {
    pub arguments: Vec<Vec<u8>>,
    pub memory: Memory,
    pub fuel: u64,
}

pub struct Outcome {
    pub result: Vec<MemoryByte>,
    pub memory: Memory,
    pub fuel_used: u64,
}

/// The encoded form of a selected function.
pub struct Packets<'i> {
    image: Image<'i>,
    preserved: Vec<Physical>,
}

impl Harness for Hlx {
    fn check(
        &self,
        input: &LoadedFunction<'_>,
        selected: &LoadedFunction<'_>,
        expectations: &[&Expectation],
        settings: TrialSettings,
    ) -> Result<Verdict> {
        trials::check(input, selected, expectations, settings)
    }

    fn result_for(&self, input: &LoadedFunction<'_>, line: &Expectation) -> Option<String> {
        trials::result_for(input, line.arguments()?)
    }

    fn argument_names(&self, function: &LoadedFunction<'_>) -> Option<Vec<String>> {
        Some(Signature::of(function).ok()?.arguments.into_iter().map(|argument| argument.name).collect())
    }

    fn run(&self, run: &Run<'_, '_>) -> Result<RunOutput> {
        run::run(run)
    }
}

impl<'i> Packets<'i> {
    pub fn of(function: &LoadedFunction<'_>, isa: &'i Isa<'i>) -> Result<Self> {
        Ok(Self { image: Image::link(function, isa)?, preserved: preserved(function.source()) })
    }
}

impl Call {
    /// A call of `function` with no arguments yet. Its globals are added to `memory`.
    pub fn new(function: &LoadedFunction<'_>, mut memory: Memory, fuel: u64) -> Result<Self, Stop> {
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
        let mut wave = interpreter.start(WaveStart {
            lanes: 1,
            exec: 1,
            group: 0,
            first_item: 0,
            group_items: 0..1,
            registers,
            group_id: [0; 3],
            item_ids,
            denormals: Denormals::KEPT,
        });
        while let Pause::Barrier = wave.run(&mut memory, &mut fuel)? {}
        memory.check_limit()?;
        let cells = |result: &Argument| {
            (0..result.length() as u64).map(|at| memory.cell(result.place().offset(at))).collect()
        };
        Ok(Outcome {
            result: self.result.as_ref().map_or(Vec::new(), cells),
            memory,
            fuel_used: call.fuel - fuel,
        })
    }

    pub fn simulate(&self, packets: &Packets<'_>, call: &Call) -> Result<Outcome, Stop> {
        let (mut simulator, mut memory, mut fuel) =
            (Simulator::new(call.fuel), call.memory.clone(), call.fuel);
        let lane_bytes = |register: Physical| {
            let single = if register.file == File::Vector { 2 } else { 4 };
            single << u8::from(register.is_pair)
        };
        for (argument, bytes) in self.arguments.iter().zip(&call.arguments) {
            let number = |lane: &[u8]| lane.iter().rev().fold(0, |high, &byte| high << 8 | u128::from(byte));
            match argument.register() {
                Some(register) => simulator
                    .set(register, &bytes.chunks(lane_bytes(register)).map(number).collect::<Vec<_>>()),
                None if bytes.len() > BLOCK as usize => {
                    let plane = |half: usize| bytes.chunks(2).skip(half).step_by(2).flatten().copied();
                    memory.preset(argument.place(), &plane(0).chain(plane(1)).collect::<Vec<_>>());
                }
                None => memory.preset(argument.place(), bytes),
            }
        }
        simulator.call(&packets.image, &packets.preserved, &mut memory, &mut fuel)?;
        memory.check_limit()?;
        let cells = |result: &Argument| {
            let register = result.register()?;
            let bytes = simulator
                .get(register)
                .into_iter()
                .flat_map(|lane| lane.to_le_bytes().into_iter().take(lane_bytes(register)));
            Some(
                bytes
                    .take(result.length())
                    .map(|bits| MemoryByte { bits, ..MemoryByte::default() })
                    .collect(),
            )
        };
        Ok(Outcome {
            result: self.result.as_ref().and_then(cells).unwrap_or_default(),
            memory,
            fuel_used: call.fuel - fuel,
        })
    }
}
