//! HLX's part of the interpreter. The function runs as one lane, whose vectors have all their elements, so
//! nothing here depends on how import spreads them over the lanes.

use super::convention::library_registers;
use super::isa::{Isa, Meaning, meaning};
use super::launch::{Objects, holds_locals, register_address};
use super::{BLOCK, Intrinsic, LANES, Physical, intrinsic};
use crate::machine::{Instr, Operand};
use crate::rules::lang::Instruction;
use crate::rules::term::{Op, Width};
use crate::verify::check::LoadedFunction;
use crate::verify::execute::{Place, Stop};
use crate::verify::interpret::{
    Decoded, Decoder, Dialect, Interpreter, MemoryAccess, Step, TempId, immediate, malformed, operand,
};

pub struct HlxDialect(Objects);

/// An interpreter for `function`, and for all that it may call.
pub fn interpreter<'f>(function: &'f LoadedFunction<'_>) -> Result<Interpreter<'f>, Stop> {
    let objects = Objects::new(function.source())?;
    let mut interpreter = function.interpreter(HlxDialect(objects.clone()))?;
    for (symbol, callee) in function.reachable().functions {
        let dialect = Box::new(HlxDialect(Objects::new(callee.source())?));
        interpreter.add_callee(objects.address(symbol)?.into(), callee.source(), dialect);
    }
    Ok(interpreter)
}

impl Dialect for HlxDialect {
    fn decode(&self, decoder: &mut Decoder<'_, '_>, instr: &Instr<'_>) -> Decoded<bool> {
        let physical = |operands: &[Operand<'_>]| Physical::named(operands.first()?.physical()?);
        let parts = match (instr.opcode, physical(instr.defs()), physical(instr.uses())) {
            ("COPY", Some(register), _) => {
                let (address, parts) = (
                    decoder.temps.number(32, register_address(register).into()),
                    decoder.elements(instr, 0)?,
                );
                write_at(decoder, address, parts);
                return Ok(true);
            }
            ("COPY", _, Some(register)) => {
                let (address, (count, width)) =
                    (decoder.temps.number(32, register_address(register).into()), decoder.shape(instr, 0)?);
                read_at(decoder, address, count, width.next_multiple_of(8))
            }
            ("G_GLOBAL_VALUE", ..) => vec![self.address(decoder, instr)?],
            ("G_FRAME_INDEX", ..) => {
                let (address, shift) = (self.address(decoder, instr)?, decoder.temps.fresh(32));
                decoder.temps.push(Step::FrameShift(shift));
                vec![decoder.temps.apply(Op::ADD, 32, &[address, shift])]
            }
            ("J2_call" | "J2_callr", ..) => return self.call(decoder, instr).map(|()| true),
            ("LIFETIME_START" | "LIFETIME_END", ..) => return Ok(true),
            ("G_SPLAT_VECTOR", ..) => {
                let ((count, width), element) = (decoder.shape(instr, 0)?, decoder.scalar(instr, 0)?);
                vec![decoder.temps.extract(element, 0, width); count]
            }
            _ => match intrinsic(instr, decoder.temps.tables) {
                Some(called) => call_intrinsic(decoder, instr, called)?,
                None => return Ok(false),
            },
        };
        if parts.is_empty() { Ok(true) } else { decoder.define(instr, 0, &parts).map(|()| true) }
    }

    fn is_return(&self, instr: &Instr<'_>) -> bool {
        instr.opcode == "PS_jmpret"
    }

    fn frame_size(&self) -> u64 {
        self.0.frame_size.into()
    }

    fn starts_undefined(&self, place: Place) -> bool {
        holds_locals(place)
    }
}

impl HlxDialect {
    fn address(&self, decoder: &mut Decoder<'_, '_>, instr: &Instr<'_>) -> Decoded<TempId> {
        Ok(decoder.temps.number(32, self.0.address(operand(instr, 0)?.symbol().unwrap_or(""))?.into()))
    }

    /// A function of the run-time library that the module does not define is computed from its meaning.
    fn call(&self, decoder: &mut Decoder<'_, '_>, instr: &Instr<'_>) -> Decoded {
        let (isa, name) = (
            Isa::new(decoder.temps.tables),
            operand(instr, 0)?.symbol().unwrap_or("").trim_start_matches('@'),
        );
        let is_defined = decoder.source.module.function(name).is_some();
        let Some(form) = isa.library(name).filter(|_| !is_defined) else {
            let callee =
                if name.is_empty() { decoder.scalar(instr, 0)? } else { self.address(decoder, instr)? };
            decoder.temps.push(Step::Call { callee, is_tail: false });
            return Ok(());
        };
        let ((arguments, result), mut operands) = (library_registers(form), Vec::new());
        for register in arguments {
            let address = decoder.temps.number(32, register_address(register).into());
            operands.push(read_at(decoder, address, 1, 32 << u8::from(register.is_pair)));
        }
        let address = decoder.temps.number(32, register_address(result).into());
        in_each_lane(decoder, form.instruction, &operands, 1).map(|value| write_at(decoder, address, value))
    }
}

fn read_at(decoder: &mut Decoder<'_, '_>, address: TempId, count: usize, width: Width) -> Vec<TempId> {
    let parts: Vec<TempId> = (0..count).map(|_| decoder.temps.fresh(width)).collect();
    decoder.temps.push(Step::Load { parts: parts.clone(), access: plain(address) });
    parts
}

fn write_at(decoder: &mut Decoder<'_, '_>, address: TempId, mut parts: Vec<TempId>) {
    for part in &mut parts {
        *part = decoder.temps.resize(*part, decoder.temps.width(*part).next_multiple_of(8), Op::ANYEXT);
    }
    decoder.temps.push(Step::Store { parts, access: plain(address) });
}

/// The `width` bits that each lane has of a vector. A scalar is broadcast.
fn lanes_of(decoder: &mut Decoder<'_, '_>, elements: &[TempId], width: Width) -> Vec<TempId> {
    match *elements {
        [scalar] => vec![decoder.temps.resize(scalar, width, Op::ZEXT); LANES],
        _ => decoder.temps.regroup(elements, LANES, width),
    }
}

/// The result of an intrinsic; nothing for a store.
fn call_intrinsic(
    decoder: &mut Decoder<'_, '_>,
    instr: &Instr<'_>,
    called: Intrinsic<'_>,
) -> Decoded<Vec<TempId>> {
    let registers = instr.uses().iter().filter(|operand| operand.register().is_some());
    let given = registers.map(|operand| decoder.elements_of(operand)).collect::<Decoded<Vec<_>>>()?;
    Ok(match (called, &given[..]) {
        (Intrinsic::Load { is_masked: true }, [address, mask, other]) => {
            let loaded = read_at(decoder, address[0], other.len(), decoder.temps.width(other[0]));
            blend(decoder, mask, &loaded, other)
        }
        (Intrinsic::Store { is_masked: true }, [new, address, mask]) => {
            let old = read_at(decoder, address[0], new.len(), decoder.temps.width(new[0]));
            let parts = blend(decoder, mask, new, &old);
            write_at(decoder, address[0], parts);
            Vec::new()
        }
        (Intrinsic::Load { .. }, [address]) => {
            let (count, width) = decoder.shape(instr, 0)?;
            let (block, planes) =
                (block_at(decoder, address[0]), (count * usize::from(width)).div_ceil(16 * LANES));
            let halfwords = read_at(decoder, block, planes * LANES, 16);
            (0..planes * LANES).map(|index| halfwords[index % planes * LANES + index / planes]).collect()
        }
        (Intrinsic::Store { .. }, [address, data]) => {
            let planes = (data.len() * usize::from(decoder.temps.width(data[0]))).div_ceil(16 * LANES);
            let (block, halfwords) =
                (block_at(decoder, address[0]), decoder.temps.regroup(data, planes * LANES, 16));
            write_at(
                decoder,
                block,
                (0..planes * LANES).map(|index| halfwords[index % LANES * planes + index / LANES]).collect(),
            );
            Vec::new()
        }
        (Intrinsic::Plane(start), [pair]) => lanes_of(decoder, pair, 32)
            .into_iter()
            .map(|lane| decoder.temps.extract(lane, start, 16))
            .collect(),
        (Intrinsic::Compute(instruction), _) => by_meaning(decoder, instr, instruction)?,
        _ => return Err(malformed(instr)),
    })
}

fn block_at(decoder: &mut Decoder<'_, '_>, address: TempId) -> TempId {
    let high_bits = decoder.temps.number(32, BLOCK.wrapping_neg().into());
    decoder.temps.apply(Op::AND, 32, &[address, high_bits])
}

fn blend(decoder: &mut Decoder<'_, '_>, mask: &[TempId], chosen: &[TempId], other: &[TempId]) -> Vec<TempId> {
    let all = mask.iter().zip(chosen).zip(other);
    all.map(|((&bit, &chosen), &other)| {
        decoder.temps.apply(Op::SELECT, decoder.temps.width(other), &[bit, chosen, other])
    })
    .collect()
}

fn by_meaning(
    decoder: &mut Decoder<'_, '_>,
    instr: &Instr<'_>,
    instruction: &Instruction,
) -> Decoded<Vec<TempId>> {
    let mut operands = Vec::new();
    for (position, declared) in (1..).zip(&instruction.operands) {
        let elements = match operand(instr, position)?.register() {
            Some(_) => decoder.elements(instr, position)?,
            None => vec![decoder.temps.number(32, immediate(instr, position)?)],
        };
        operands.push(lanes_of(decoder, &elements, declared.width.unwrap_or(16)));
    }
    in_each_lane(decoder, instruction, &operands, LANES)
}

fn in_each_lane(
    decoder: &mut Decoder<'_, '_>,
    instruction: &Instruction,
    operands: &[Vec<TempId>],
    count: usize,
) -> Decoded<Vec<TempId>> {
    let lanes = meaning(instruction, 0, &mut |term: Meaning<Vec<TempId>>, width| match term {
        Meaning::Operand(position) => Some(operands[position].clone()),
        Meaning::Number(bits) => Some(vec![decoder.temps.number(width, bits); count]),
        Meaning::Apply(op, args) => {
            let in_lane = |lane: usize| args.iter().map(|arg| arg[lane]).collect::<Vec<_>>();
            Some((0..count).map(|lane| decoder.temps.apply(op, width, &in_lane(lane))).collect())
        }
    });
    lanes.ok_or_else(|| Stop::unsupported(format!("{} has no meaning", instruction.name)))
}

fn plain(address: TempId) -> MemoryAccess {
    MemoryAccess::plain(address, 0, 1)
}
