//! The intrinsics that look at other lanes.

use crate::arch::amdgpu::wave::{Permutation, Pick, swap_partner};
use crate::machine::Instr;
use crate::rules::term::{Op, Width};
use crate::verify::execute::each_lane;
use crate::verify::interpret::{
    Decoded, Decoder, LaneOp, LaneValue, Step, TempId, WaveOperands, immediate, malformed,
};

/// The result of the intrinsic `llvm.amdgcn.NAME`, whose elements have `width` bits. `None` for any other.
pub fn decode(
    decoder: &mut Decoder<'_, '_>,
    instr: &Instr<'_>,
    name: &str,
    width: Width,
) -> Decoded<Option<Vec<TempId>>> {
    let result = match name {
        "inverse.ballot" => {
            let (mask, own) = (decoder.scalar(instr, 1)?, decoder.cross_lane(LaneOp::Number, 32, &[]));
            let mask = decoder.cross_lane(LaneOp::First, decoder.temps.width(mask), &[mask, mask]);
            let shifted = decoder.temps.apply(Op::LSHR, decoder.temps.width(mask), &[mask, own]);
            decoder.temps.extract(shifted, 0, 1)
        }
        "ballot" => decoder.cross_lane(LaneOp::Ballot, width, &[decoder.scalar(instr, 1)?]),
        "icmp" | "fcmp" => {
            let holds = comparison(decoder, instr)?;
            decoder.cross_lane(LaneOp::Ballot, width, &[holds])
        }
        "if.break" => {
            let leaving = decoder.cross_lane(LaneOp::Ballot, width, &[decoder.scalar(instr, 1)?]);
            decoder.temps.apply(Op::OR, width, &[leaving, decoder.scalar(instr, 2)?])
        }
        "readfirstlane" | "readlane" => {
            let op = if name == "readlane" { LaneOp::Read } else { LaneOp::First };
            let elements = decoder.elements(instr, 1)?;
            let read = |element: TempId| {
                let lane = if name == "readlane" { decoder.scalar(instr, 2)? } else { element };
                Ok(decoder.cross_lane(op, width, &[element, lane]))
            };
            return elements.into_iter().map(read).collect::<Decoded<_>>().map(Some);
        }
        "writelane" => return write_lane(decoder, instr).map(Some),
        "mbcnt.lo" | "mbcnt.hi" => {
            let (own, all) =
                (decoder.cross_lane(LaneOp::Number, 32, &[]), decoder.temps.number(64, u128::MAX));
            let from_own = decoder.temps.apply(Op::SHL, 64, &[all, own]);
            let below = decoder.temps.apply(Op::XOR, 64, &[from_own, all]);
            let half = decoder.temps.extract(below, if name == "mbcnt.lo" { 0 } else { 32 }, 32);
            let counted = decoder.temps.apply(Op::AND, 32, &[half, decoder.scalar(instr, 1)?]);
            let count = decoder.temps.apply(Op::CTPOP, 32, &[counted]);
            decoder.temps.apply(Op::ADD, 32, &[count, decoder.scalar(instr, 2)?])
        }
        _ if name.starts_with("wave.reduce.") => {
            reduction(decoder, instr, &name["wave.reduce.".len()..], width)?
        }
        "permlane16.swap" => swap(decoder, instr, 16)?,
        "permlane32.swap" => swap(decoder, instr, 32)?,
        _ => return permutation(decoder, instr, name),
    };
    Ok(Some(vec![result]))
}

/// The last operand is LLVM's number for the predicate.
fn comparison(decoder: &mut Decoder<'_, '_>, instr: &Instr<'_>) -> Decoded<TempId> {
    const FLOAT: &str = "false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true";
    const INTEGER: &str = "eq ne ugt uge ult ule sgt sge slt sle";
    let number = immediate(instr, 3)? as usize;
    let name = match number.checked_sub(32) {
        Some(index) => INTEGER.split(' ').nth(index),
        None => FLOAT.split(' ').nth(number),
    };
    let operands = [decoder.scalar(instr, 1)?, decoder.scalar(instr, 2)?];
    name.and_then(|name| decoder.predicate(name, number < 32, operands, "")).ok_or_else(|| malformed(instr))
}

/// The value and the lane must be uniform. Where they are not, LLVM reads them from the first active lane.
/// The instruction ignores EXEC, so in an inactive lane it overwrites whichever value shares the register.
fn write_lane(decoder: &mut Decoder<'_, '_>, instr: &Instr<'_>) -> Decoded<Vec<TempId>> {
    let (own, lane) = (decoder.cross_lane(LaneOp::Number, 32, &[]), decoder.scalar(instr, 2)?);
    let lane = decoder.cross_lane(LaneOp::First, decoder.temps.width(lane), &[lane]);
    let is_own = decoder.temps.apply(Op::EQ, 1, &[own, lane]);
    let written = decoder.cross_lane(LaneOp::Ballot, 64, &[is_own]);
    let is_active = decoder.temps.compare(Op::NE, written, 0);
    decoder.temps.push(Step::Require(is_active, "`writelane` names a lane that is not active"));
    let (new, old) = (decoder.elements(instr, 1)?, decoder.elements(instr, 3)?);
    let write = |(new, old): (TempId, TempId)| {
        let width = decoder.temps.width(new);
        let new = decoder.cross_lane(LaneOp::First, width, &[new]);
        decoder.temps.apply(Op::SELECT, width, &[is_own, new, old])
    };
    Ok(new.into_iter().zip(old).map(write).collect())
}

/// The active lanes are combined from the lowest up. A difference is 0 less all of them.
fn reduction(decoder: &mut Decoder<'_, '_>, instr: &Instr<'_>, name: &str, width: Width) -> Decoded<TempId> {
    let operator = match name {
        "min" => "smin",
        "max" => "smax",
        "fmin" => "fminnum",
        "fmax" => "fmaxnum",
        other => other,
    };
    let op = decoder.temps.tables.operators.named(operator).ok_or_else(|| malformed(instr))?;
    let start = matches!(op, Op::SUB | Op::FSUB).then_some(LaneValue::known(0));
    let total = decoder.on_wave(&[width], vec![decoder.scalar(instr, 1)?], move |wave| {
        let values = start.into_iter().chain(each_lane(wave.exec).map(|lane| wave.values[0][lane]));
        let total =
            values.reduce(|total, next| wave.arithmetic.apply(op, width, &[(total, width), (next, width)]));
        vec![vec![total.unwrap_or(LaneValue::undef(width)); wave.values[0].len()]]
    });
    Ok(total[0])
}

fn permutation(decoder: &mut Decoder<'_, '_>, instr: &Instr<'_>, name: &str) -> Decoded<Option<Vec<TempId>>> {
    let (tables, number) = (decoder.temps.tables, |index| immediate(instr, index));
    let flag = |index| number(index).map(|bits| bits & 1 == 1);
    // The positions of the value, and of the one that a lane keeps.
    let (permutation, value, kept, selector) = match name {
        "update.dpp" | "mov.dpp" => {
            let at = if name == "mov.dpp" { 1 } else { 2 };
            let (rows, banks) = (number(at + 2)? as u8, number(at + 3)? as u8);
            let dpp = Permutation::dpp(number(at + 1)? as u16, rows, banks, flag(at + 4)?, false);
            (dpp.ok_or_else(|| malformed(instr))?, at, (at == 2).then_some(1), None)
        }
        "mov.dpp8" => (Permutation::Dpp8 { lanes: number(2)? as u32, reads_inactive: false }, 1, None, None),
        "ds.swizzle" => (Permutation::Swizzle(number(2)? as u16), 1, None, None),
        "permlane64" => (Permutation::SwapHalves, 1, None, None),
        "permlane16" | "permlanex16" => {
            let halves = [decoder.scalar(instr, 3)?, decoder.scalar(instr, 4)?];
            let both = decoder.temps.apply(Op::CONCAT, 64, &halves);
            let selector = decoder.cross_lane(LaneOp::First, 64, &[both]);
            (Permutation::row(name.contains('x'), false, flag(5)?, flag(6)?), 2, Some(1), Some(selector))
        }
        "permlane16.var" | "permlanex16.var" => {
            let selector = decoder.scalar(instr, 3)?;
            (Permutation::row(name.contains('x'), true, flag(4)?, flag(5)?), 2, Some(1), Some(selector))
        }
        "ds.bpermute" | "ds.permute" => (
            Permutation::through_lds(name == "ds.bpermute", 0, tables),
            2,
            None,
            Some(decoder.scalar(instr, 1)?),
        ),
        "wave.shuffle" => {
            let args = [decoder.scalar(instr, 2)?, decoder.temps.number(32, 2)];
            let address = decoder.temps.apply(Op::SHL, 32, &args);
            (Permutation::Backward { offset: 0, span: tables.layout.lanes.into() }, 1, None, Some(address))
        }
        _ => return Ok(None),
    };
    let values = decoder.elements(instr, value)?;
    let (count, width) = (values.len(), decoder.temps.width(values[0]));
    let kept = match kept {
        Some(index) => decoder.elements(instr, index)?,
        None => vec![decoder.temps.undef(width); count],
    };
    // LLVM promises nothing of a shuffle from an inactive lane.
    let zero = if name == "wave.shuffle" { LaneValue::undef(width) } else { LaneValue::known(0) };
    let model = move |wave: &WaveOperands<'_>| {
        let lanes = wave.values[0].len();
        let selector = |lane: usize| Some(wave.values[2 * count][lane].exact()? as u64);
        let picks: Vec<_> =
            (0..lanes).map(|lane| permutation.pick(lane, lanes, wave.exec, selector)).collect();
        let element = |index: usize| {
            let picked = picks.iter().enumerate().map(|(lane, pick)| match *pick {
                Some(Pick::Lane(from)) => wave.values[index][from],
                Some(Pick::Zero) => zero,
                Some(Pick::Keep) => wave.values[count + index][lane],
                None => LaneValue::undef(width),
            });
            picked.collect()
        };
        (0..count).map(element).collect()
    };
    let args = [values, kept, selector.into_iter().collect()].concat();
    Ok(Some(decoder.on_wave(&vec![width; count], args, model)))
}

/// Defines the second result, and returns the first.
fn swap(decoder: &mut Decoder<'_, '_>, instr: &Instr<'_>, run: usize) -> Decoded<TempId> {
    let registers = vec![decoder.scalar(instr, 1)?, decoder.scalar(instr, 2)?];
    let swapped = decoder.on_wave(&[32; 2], registers, move |wave| {
        let value = |(register, lane): (usize, usize)| wave.values[register][lane];
        let lanes = |register| {
            (0..wave.values[0].len()).map(|lane| value(swap_partner(run, register, lane))).collect()
        };
        vec![lanes(0), lanes(1)]
    });
    decoder.define(instr, 1, &swapped[1..]).map(|()| swapped[0])
}
