//! Calls an HLX function: as generic MIR in the interpreter, or as packets in the simulator.

mod trials;

pub(super) use trials::{judge, result_for};

use super::Function;
use crate::error::{Error, Result};
use crate::execute::hlx::{Objects, register_address, stack_pointer};
use crate::execute::{Cell, IrType, Leaf, Memory, Pause, Place, Program, Registers, Start, Stop};
use crate::interpret::Interpreter;
use crate::mir::{integer_bits, unquote_name};
use crate::simulate::hlx::Machine;
use crate::target::hlx::isa::{File, Isa};
use crate::target::hlx::{BLOCK, Convention, LANES, Physical, Word, compile, preserved};
use crate::term::{Width, mask, sign_extend};
use crate::translate::{Abi, Header, Home};

/// An argument or the result.
#[derive(Debug)]
pub struct Passed {
    pub name: String,
    pub ty: IrType,
    home: Home,
    attributes: Vec<String>,
}

#[derive(Debug)]
pub struct Signature {
    pub arguments: Vec<Passed>,
    pub result: Option<Passed>,
}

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

impl Function<'_> {
    pub fn is_hlx(&self) -> bool {
        self.tables.has_feature("hlx")
    }

    pub fn isa(&self) -> Isa<'_> {
        Isa::new(&self.tables)
    }

    pub fn packets<'i>(&self, isa: &'i Isa<'i>) -> Result<Packets<'i>> {
        let (source, mut missing) = (self.source(), None);
        let unplaced = |stop: Stop| Error::unsupported(stop.reason).in_function(&self.name);
        let (code, objects) = (
            compile(source, isa).map_err(|error| error.in_function(&self.name))?,
            Objects::new(source).map_err(unplaced)?,
        );
        let words =
            code.words(|global, _| objects.address(global).map_err(|stop| missing = Some(stop)).unwrap_or(0));
        missing.map_or(Ok(Packets { isa, words, preserved: preserved(source) }), |stop| Err(unplaced(stop)))
    }

    /// A call with no arguments yet, and with the globals in `memory`.
    pub fn hlx_call(&self, mut memory: Memory, fuel: u64) -> Result<Call, Stop> {
        Objects::new(self.source())?.initialize(&mut memory);
        Ok(Call { arguments: Vec::new(), memory, fuel })
    }
}

impl Passed {
    pub fn has(&self, attribute: &str) -> bool {
        self.attributes.iter().any(|own| own == attribute)
    }

    pub fn is_pointer(&self) -> bool {
        matches!(self.ty, IrType::Leaf(Leaf::Pointer(_)))
    }

    /// The number of elements, and the bits in each.
    pub fn shape(&self) -> (usize, Width) {
        match self.ty.with_pointers_of(32) {
            IrType::Vector(count, element) => (count as usize, element.bits() as Width),
            IrType::Leaf(leaf) => (1, leaf.bits() as Width),
            _ => (0, 0),
        }
    }

    /// The bytes that pass a value, given each element. Above a narrow scalar is garbage, unless it is extended.
    pub fn bytes(&self, mut element: impl FnMut() -> u128) -> Vec<u8> {
        let (count, bits) = self.shape();
        let length = usize::from(if count == 1 { bits.next_multiple_of(32) } else { bits } / 8);
        let extend = |value: u128| match () {
            () if self.has("signext") => sign_extend(value, bits) as u128,
            () if self.has("zeroext") => value & mask(bits),
            () => value & mask(bits) | 0xa5a5_a5a5_a5a5_a5a5u128.unbounded_shl(bits.into()),
        };
        (0..count).flat_map(|_| extend(element()).to_le_bytes().into_iter().take(length)).collect()
    }

    /// A number in decimal or after `0x`, which a vector has in every element.
    pub fn parse(&self, text: &str) -> Result<Vec<u8>> {
        let bits = self.shape().1;
        let number =
            text.strip_prefix("0x").map_or(integer_bits(text), |hex| u128::from_str_radix(hex, 16).ok());
        let number = number
            .filter(|&number| number <= mask(bits) || sign_extend(number, bits) == number as i128)
            .ok_or_else(|| {
                Error::invalid(format!("`{text}` is not a value for `{}`", self.name))
                    .help(format!("give an integer of {bits} bits, in decimal or after 0x"))
            })?;
        Ok(self.bytes(|| number))
    }

    /// The bytes of a result that count.
    fn length(&self) -> usize {
        let ((count, bits), is_extended) = (self.shape(), self.has("signext") || self.has("zeroext"));
        count * usize::from(bits.next_multiple_of(if is_extended { 32 } else { 8 }) / 8)
    }

    fn register(&self) -> Option<Physical> {
        if let Home::Register(name) = &self.home { Physical::named(name) } else { None }
    }

    /// Where the interpreter finds it, and for one on the stack the simulator too.
    fn place(&self) -> Place {
        Place::global(match self.home {
            Home::Stack { offset, align } => {
                u64::from(stack_pointer(if align >= BLOCK.into() { File::Vector } else { File::Scalar }))
                    + offset
            }
            Home::Register(_) => self.register().map_or(0, register_address).into(),
        })
    }
}

impl Signature {
    /// Without IR, the registers that the function reads and writes stand for their values.
    pub fn of(function: &Function<'_>) -> Result<Self> {
        let source = function.source();
        let header = source.ir.and_then(|ir| Header::parse(ir.header, source.module).ok());
        let Some(header) = header.filter(|header| !header.parameters.is_empty() || header.result.is_some())
        else {
            return Ok(Self::of_registers(function));
        };
        let passed = |name: &str, ty: &IrType, home: Home, attributes: &[&str]| Passed {
            name: unquote_name(name),
            ty: ty.clone(),
            home,
            attributes: attributes.iter().map(|&word| word.to_owned()).collect(),
        };
        let homes = header.parameters.iter().zip(Convention.arguments(&header)?);
        let result = header
            .result
            .as_ref()
            .map(|ty| Ok(passed("result", ty, Home::Register(Convention.result(ty)?), &header.keywords)));
        Ok(Self {
            arguments: homes.map(|(it, home)| passed(&it.name, &it.ty, home, &it.attributes)).collect(),
            result: result.transpose()?,
        })
    }

    fn of_registers(function: &Function<'_>) -> Self {
        let (body, mut signature) = (function.source().body, Self { arguments: Vec::new(), result: None });
        for copy in body.instrs().filter(|instr| instr.opcode == "COPY") {
            let ([to], [from]) = (copy.defs(), copy.uses()) else { continue };
            let Some(register) = Physical::named(to.bare()).or(Physical::named(from.bare())) else {
                continue;
            };
            let ty = to.register().or(from.register()).and_then(|value| body.register_types[value as usize]);
            let bits = if register.file == File::Vector { 16 } else { 32 } << u8::from(register.is_pair);
            let ty = match register.file {
                File::Vector => IrType::Vector(LANES as u64, Leaf::Integer(bits)),
                _ => IrType::Leaf(
                    ty.and_then(|ty| ty.address_space()).map_or(Leaf::Integer(bits), Leaf::Pointer),
                ),
            };
            let passed = Passed {
                name: register.name()[1..].to_owned(),
                ty,
                home: Home::Register(register.name()),
                attributes: Vec::new(),
            };
            if to.register().is_none() {
                signature.result = Some(Passed { name: "result".into(), ..passed });
            } else if signature.arguments.iter().all(|known| known.name != passed.name) {
                signature.arguments.push(passed);
            }
        }
        signature
    }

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
        let lane_bytes = |register: Physical| if register.file == File::Vector { 2 } else { 4 } << u8::from(register.is_pair);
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
