//! Chooses the arguments of an HLX function, and compares the interpreter with the packets.

use fastrand::Rng;

use super::{Argument, Call, Outcome, Packets, Signature};
use crate::arch::hlx::BLOCK;
use crate::arch::hlx::convention::is_call;
use crate::arch::hlx::dialect::interpreter;
use crate::arch::hlx::isa::Isa;
use crate::arch::hlx::launch::PRIVATE;
use crate::error::{Error, Result};
use crate::llvm::translate::ArgumentLocation;
use crate::machine::Body;
use crate::rules::term::{Width, mask};
use crate::verify::check::{
    BitCounts, Expectation, LoadedFunction, Tally, TrialSettings, Verdict, first_difference,
};
use crate::verify::execute::{Fill, Memory, MemoryByte, Place, Stop, StopKind, noise};
use crate::verify::interpret::Interpreter;

/// The interpreter takes a step for each element, so this is some thousands of vector instructions.
const FUEL: u64 = 8_000_000;
/// Buffers are this far apart.
const SPACING: u128 = 1 << 22;
/// The blocks at the start of a buffer get chosen halfwords, and the rest noise.
const CHOSEN_BLOCKS: usize = 6;
/// By trial: the value of each argument that a branch or an address depends on. They are small, so that loops end.
const COUNTS: [u128; 6] = [3, 0, 1, 5, 2, 9];

struct FunctionPair<'p, 'a> {
    input: &'p LoadedFunction<'a>,
    signature: Signature,
    interpreter: Interpreter<'p>,
    packets: Packets<'p>,
}

pub fn check(
    input: &LoadedFunction<'_>,
    selected: &LoadedFunction<'_>,
    expectations: &[&Expectation],
    settings: TrialSettings,
) -> Result<Verdict> {
    let isa = Isa::new(&selected.tables);
    let (signature, packets) = (Signature::of(input)?, Packets::of(selected, &isa)?);
    let pair = match interpreter(input) {
        Ok(interpreter) => FunctionPair { input, signature, interpreter, packets },
        Err(stop) => return Ok(Verdict::NotChecked(format!("in the input, {stop}"))),
    };
    let mut held = 0;
    for expectation in expectations {
        match pair.expect(expectation.text()).map_err(|error| expectation.locate(error))? {
            Some(difference) => return Ok(expectation.mismatch(&difference)),
            None => held += 1,
        }
    }
    Ok(pair.trials(settings, held))
}

/// `given` is the part of an `expect:` line before its `->`.
fn call_with(input: &LoadedFunction<'_>, signature: &Signature, given: &str) -> Result<Call> {
    let mut call = Call::new(input, Memory::new(0, Fill::Noise), FUEL)
        .map_err(|stop| Error::unsupported(stop.reason))?;
    for argument in &signature.arguments {
        let text = given.split(' ').find_map(|item| item.strip_prefix(&argument.name)?.strip_prefix('='));
        let missing =
            || Error::invalid(format!("this `expect:` line gives no value for `{}`", argument.name));
        call.arguments.push(argument.parse(text.ok_or_else(missing)?)?);
    }
    Ok(call)
}

/// The result of `input` for the arguments `given`, if all its elements are the same known number.
pub fn result_for(input: &LoadedFunction<'_>, given: &str) -> Option<String> {
    let signature = Signature::of(input).ok()?;
    let outcome =
        signature.interpret(&interpreter(input).ok()?, &call_with(input, &signature, given).ok()?).ok()?;
    let bytes = usize::from(signature.result.as_ref()?.shape().1.div_ceil(8));
    let number = |cells: &[MemoryByte]| {
        cells
            .iter()
            .rev()
            .try_fold(0u128, |high, cell| (cell.unknown == 0).then_some(high << 8 | u128::from(cell.bits)))
    };
    let mut elements = outcome.result.chunks(bytes).map(number);
    let first = elements.next()??;
    elements.all(|other| other == Some(first)).then(|| format!("{first:#x}"))
}

impl FunctionPair<'_, '_> {
    /// How a line such as `a=1 b=2 -> 3` fails, if it does. A number stands for each element of a vector.
    fn expect(&self, line: &str) -> Result<Option<String>> {
        let (given, result) = line
            .split_once("->")
            .zip(self.signature.result.as_ref())
            .map(|((given, text), result)| (given, result.parse(text.trim())))
            .ok_or_else(|| Error::invalid("an `expect:` line needs a `->`, and a function with a result"))?;
        let (call, wanted) = (call_with(self.input, &self.signature, given)?, result?);
        let sides = [
            ("input", self.signature.interpret(&self.interpreter, &call)),
            ("selected code", self.signature.simulate(&self.packets, &call)),
        ];
        Ok(sides.into_iter().find_map(|(side, outcome)| match outcome {
            Err(stop) => Some(format!("in the {side}, {stop}")),
            Ok(outcome) => {
                let at = outcome
                    .result
                    .iter()
                    .zip(&wanted)
                    .position(|(cell, byte)| (cell.bits ^ byte) & !cell.unknown != 0)?;
                Some(format!("byte {at} of the result is {:#x} in the {side}", outcome.result[at].bits))
            }
        }))
    }

    fn trials(&self, settings: TrialSettings, expectations: u32) -> Verdict {
        let body = self.input.source().body;
        let (counts, mut tally) = (steering_arguments(body), Tally::new(body));
        for trial in 0..settings.trials {
            self.interpreter.take_entered();
            let (call, shown) =
                match self.choose(&counts, trial, &mut Rng::with_seed(noise(settings.seed, trial.into()))) {
                    Ok(chosen) => chosen,
                    Err(stop) => return Verdict::NotChecked(stop.to_string()),
                };
            let expected = match self.signature.interpret(&self.interpreter, &call) {
                Ok(expected) => expected,
                Err(stop) => {
                    tally.inconclusive(stop.to_string());
                    continue;
                }
            };
            let found = self
                .signature
                .simulate(&self.packets, &Call { fuel: 1000 + 100 * expected.fuel_used, ..call });
            let difference = match found {
                Ok(found) => self.difference(&expected, &found),
                Err(stop) if stop.kind == StopKind::Unsupported => {
                    return Verdict::NotChecked(format!("in the selected code, {stop}"));
                }
                Err(stop) => Some(format!("the input reaches its end, but in the selected code {stop}")),
            };
            if let Some(difference) = difference {
                return Verdict::Mismatch(format!(
                    "  trial {trial} of seed {}\n  scalars:{shown}\n  {difference}",
                    settings.seed
                ));
            }
            let mut compared = BitCounts::default();
            for cell in
                observed(&expected.memory).map(|place| expected.memory.cell(place)).chain(expected.result)
            {
                compared.count(cell.unknown.into(), 8);
            }
            tally.pass(compared, &self.interpreter.take_entered());
        }
        tally.verdict(body, expectations)
    }

    /// The call of one trial, and its scalars as text. In odd trials, all pointers without `noalias` are equal.
    fn choose(&self, counts: &[String], trial: u32, random: &mut Rng) -> Result<(Call, String), Stop> {
        let (mut call, mut shown) =
            (Call::new(self.input, Memory::new(random.u64(..), Fill::Noise), FUEL)?, String::new());
        for (buffer, argument) in (1..).zip(&self.signature.arguments) {
            let (count, bits) = argument.shape();
            let is_count = match &argument.home {
                ArgumentLocation::Register(name) => counts.contains(name),
                ArgumentLocation::Stack { .. } => counts.iter().any(|name| name.starts_with("%fixed-stack")),
            };
            let scalar = if argument.is_pointer() {
                let address =
                    SPACING * if trial % 2 == 1 && !argument.has("noalias") { 0x80 } else { buffer };
                let halfwords = (0..CHOSEN_BLOCKS * BLOCK as usize / 2)
                    .flat_map(|_| (number(16, random) as u16).to_le_bytes());
                call.memory.preset(Place::global(address as u64), &halfwords.collect::<Vec<_>>());
                address
            } else if is_count {
                if trial < COUNTS.len() as u32 { COUNTS[trial as usize] } else { random.u128(..8) }
            } else {
                number(bits, random)
            };
            shown += &if count == 1 { format!(" {}={scalar:#x}", argument.name) } else { String::new() };
            call.arguments.push(argument.bytes(|| if count == 1 { scalar } else { number(bits, random) }));
        }
        Ok((call, shown))
    }

    fn difference(&self, expected: &Outcome, found: &Outcome) -> Option<String> {
        let differs =
            |expected: MemoryByte, found: MemoryByte| (expected.bits ^ found.bits) & !expected.unknown != 0;
        let both = |what: String, expected: MemoryByte, found: MemoryByte| {
            let [expected, found] = [expected, found].map(|cell| (cell.bits.into(), cell.unknown.into()));
            first_difference(&what, expected, found)
        };
        if let Some(at) =
            expected.result.iter().zip(&found.result).position(|(&expected, &found)| differs(expected, found))
        {
            let bytes = self
                .signature
                .result
                .as_ref()
                .map(Argument::shape)
                .map_or(1, |(_, bits)| usize::from(bits.div_ceil(8)));
            return Some(both(
                format!("byte {} of element {} of the result", at % bytes, at / bytes),
                expected.result[at],
                found.result[at],
            ));
        }
        let cells = |place: Place| (expected.memory.cell(place), found.memory.cell(place));
        let is_wrong = |&place: &Place| differs(cells(place).0, cells(place).1) || !cells(place).0.is_written;
        let place = observed(&expected.memory).chain(observed(&found.memory)).filter(is_wrong).min()?;
        let (expected, found) = cells(place);
        let writer = if expected.is_written {
            format!("the input stores on line {}", expected.line)
        } else {
            "only the selected code stores".into()
        };
        Some(both(format!("memory at {:#x}, which {writer}", place.address), expected, found))
    }
}

/// The stored bytes that the caller can see.
fn observed(memory: &Memory) -> impl Iterator<Item = Place> {
    memory.written().filter(|place| place.address < PRIVATE.into())
}

/// Any bits, a number of small magnitude, a shift amount or the edge of a range.
fn number(bits: Width, random: &mut Rng) -> u128 {
    let value = match random.u8(..5) {
        0 | 1 => random.u128(..),
        2 => (random.i128(..) >> (128 - random.u16(1..=bits))) as u128,
        3 => random.u128(..u128::from(bits)),
        _ => [0, 1u128 << (bits - 1), 1 << random.u16(..bits)][random.usize(..3)]
            .wrapping_add_signed(random.i128(-1..=1)),
    };
    value & mask(bits)
}

/// The physical registers and the stack arguments that a branch or an address depends on.
fn steering_arguments(body: &Body<'_>) -> Vec<String> {
    let mut definitions = body.definitions();
    let roots = body.instrs().filter(|instr| matches!(instr.opcode, "G_BRCOND" | "G_PTR_ADD"));
    // A callee may branch on anything that it is given.
    let passed = body.blocks.iter().flat_map(|block| block.instrs.rsplit(is_call).skip(1).flatten());
    let roots = roots.chain(passed.filter(|instr| {
        instr.defs().first().is_some_and(|def| def.physical().is_some_and(|it| it.starts_with("$r")))
    }));
    let (mut pending, mut found): (Vec<_>, _) = (roots.flat_map(|instr| instr.uses()).collect(), Vec::new());
    while let Some(operand) = pending.pop() {
        match operand.register() {
            Some(register) => pending
                .extend(definitions[register as usize].take().into_iter().flat_map(|instr| instr.uses())),
            None => found.push(operand.as_use().to_string()),
        }
    }
    found
}
