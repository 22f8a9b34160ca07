//! AMDGPU's part of the interpreter: physical registers, intrinsics, address spaces and stack objects.

use super::launch::{
    CONSTANT, Convention, FLAT, KERNARG_SEGMENT, LOCAL, PRIVATE, PRIVATE_BASE, SHARED_BASE, SymbolLayout,
    exists, place_of,
};
use crate::machine::{Instr, MemoryOperand, Operand};
use crate::rules::term::Op;
use crate::select::target::Source;
use crate::verify::execute::{Place, Registers, Stop, WaveStart};
use crate::verify::interpret::{
    Decoded, Decoder, Dialect, LaneOp, MemoryAccess, Step, TempId, malformed, operand,
};

/// The intrinsics that read what the launch sets up, and their keys in `argumentInfo`.
const LAUNCH_VALUES: [(&str, &str); 11] = [
    ("workitem.id.x", "workItemIDX"),
    ("workitem.id.y", "workItemIDY"),
    ("workitem.id.z", "workItemIDZ"),
    ("workgroup.id.x", "workGroupIDX"),
    ("workgroup.id.y", "workGroupIDY"),
    ("workgroup.id.z", "workGroupIDZ"),
    ("dispatch.ptr", "dispatchPtr"),
    ("dispatch.id", "dispatchID"),
    ("queue.ptr", "queuePtr"),
    ("kernarg.segment.ptr", "kernargSegmentPtr"),
    ("implicitarg.ptr", "implicitArgPtr"),
];

/// A longer chain of address computations is not followed. This also ends a cyclic one.
const MAX_POINTER_CHAIN: usize = 16;

pub struct AmdgpuDialect<'c> {
    convention: &'c Convention,
    layout: &'c SymbolLayout,
    /// Whether llc may give two stack objects one slot: there are several, and they have lifetime markers.
    may_share_slots: bool,
}

impl<'c> AmdgpuDialect<'c> {
    pub fn new(source: Source<'_, '_>, convention: &'c Convention, layout: &'c SymbolLayout) -> Self {
        let may_share_slots = source.fields.records("stack").count() > 1
            && source.body.instrs().any(|instr| instr.opcode == "LIFETIME_START");
        Self { convention, layout, may_share_slots }
    }
}

impl Dialect for AmdgpuDialect<'_> {
    fn decode(&self, decoder: &mut Decoder<'_, '_>, instr: &Instr<'_>) -> Decoded<bool> {
        match instr.opcode {
            "LIFETIME_START" | "LIFETIME_END" => {
                let object = self.layout.stack_object(operand(instr, 0)?.symbol().unwrap_or(""));
                decoder.temps.push(Step::Forget(object.ok_or_else(|| malformed(instr))?));
            }
            "G_GLOBAL_VALUE" | "G_FRAME_INDEX" => {
                let name = operand(instr, 0)?.symbol().map_err(|_| malformed(instr))?;
                let unknown = || Stop::unsupported(format!("{name} has no known address or contents"));
                decoder.define_number(instr, self.layout.address(name).ok_or_else(unknown)?.into())?;
            }
            _ => return decode_operation(decoder, instr),
        }
        Ok(true)
    }

    fn is_return(&self, instr: &Instr<'_>) -> bool {
        matches!(instr.opcode, "S_ENDPGM" | "SI_RETURN" | "SI_RETURN_TO_EPILOG")
    }

    fn generic_operator(&self, intrinsic: &str) -> Option<Op> {
        match intrinsic.strip_prefix("llvm.amdgcn.")? {
            "frexp.mant" => Some(Op::FREXP_MANT),
            "frexp.exp" => Some(Op::FREXP_EXP),
            "class" => Some(Op::FCLASS),
            _ => None,
        }
    }

    fn amend_access(&self, access: &mut MemoryAccess, operand: &MemoryOperand<'_>) -> Decoded {
        // GDS and 32-bit pointers to constants are not modelled.
        if matches!(access.space, 2 | 6) {
            return Err(Stop::unsupported(format!("the interpreter has no address space {}", access.space)));
        }
        access.is_unwritten |= operand.has("\"amdgpu-noclobber\"");
        Ok(())
    }

    /// Where objects share slots, an access beyond its object hits different data in the input and the selected code.
    fn stack_bounds(&self, decoder: &Decoder<'_, '_>, pointer: &Operand<'_>) -> Option<(u64, u64)> {
        let mut register = pointer.register().filter(|_| self.may_share_slots)?;
        for _ in 0..MAX_POINTER_CHAIN {
            let instr = decoder.definitions[register as usize]?;
            let first = instr.uses().first()?;
            match instr.opcode {
                "G_FRAME_INDEX" => {
                    let object = self.layout.stack_object(first.symbol().ok()?)?;
                    return Some((object.start, object.end));
                }
                "G_PTR_ADD" | "G_ADDRSPACE_CAST" | "G_PTRTOINT" | "COPY" => register = first.register()?,
                _ => return None,
            }
        }
        None
    }

    fn apertures(&self) -> &'static [u64] {
        &[SHARED_BASE, PRIVATE_BASE]
    }

    fn place(&self, start: &WaveStart, space: u8, address: u64, lane: usize) -> Option<Place> {
        Some(place_of(start, space, address, lane)).filter(|&place| exists(place))
    }

    fn starts_undefined(&self, place: Place) -> bool {
        SymbolLayout::is_in_frame(place)
    }

    fn launch_value(&self, start: &WaveStart, key: &str, lane: usize) -> Option<u64> {
        self.convention.value(key, start.group_id, start.item_ids[lane])
    }
}

fn aperture_base(space: u8) -> u128 {
    (if space == LOCAL { SHARED_BASE } else { PRIVATE_BASE }).into()
}

/// Decodes `instr` if it is an intrinsic, a cast of a pointer or a copy of a physical register. Returns false if not.
fn decode_operation(decoder: &mut Decoder<'_, '_>, instr: &Instr<'_>) -> Decoded<bool> {
    let result = match instr.name().strip_prefix("llvm.amdgcn.") {
        None if instr.opcode == "COPY" => return copy(decoder, instr),
        None if instr.opcode == "G_ADDRSPACE_CAST" => cast(decoder, instr)?,
        None => match instr.name().strip_prefix("llvm.r600.read.") {
            Some(name) => launch_size(decoder, instr, name)?,
            None => return Ok(false),
        },
        Some("unreachable") => {
            decoder.temps.push(Step::Unreachable);
            return Ok(true);
        }
        Some("s.barrier.signal" | "sched.barrier") => return Ok(true),
        Some(name @ ("s.barrier" | "s.barrier.wait" | "wave.barrier")) => {
            decoder.temps.push(if name == "wave.barrier" { Step::Fence } else { Step::Barrier });
            return Ok(true);
        }
        // The lanes that wait at this block have joined already.
        Some("end.cf") => return Ok(true),
        Some(name @ ("if" | "else" | "loop")) => {
            return structured_branch(decoder, instr, name).map(|()| true);
        }
        Some(name) => match intrinsic(decoder, instr, name)? {
            Some(result) => result,
            None => return Ok(false),
        },
    };
    decoder.define(instr, 0, &result).map(|()| true)
}

fn intrinsic(decoder: &mut Decoder<'_, '_>, instr: &Instr<'_>, name: &str) -> Decoded<Option<Vec<TempId>>> {
    let Ok((_, width)) = decoder.shape(instr, 0) else { return Ok(None) };
    if let Some(&(_, key)) = LAUNCH_VALUES.iter().find(|entry| entry.0 == name) {
        let result = decoder.temps.fresh(width);
        decoder.temps.push(Step::LaunchValue { result, key });
        return Ok(Some(vec![result]));
    }
    let result = match name {
        "is.shared" | "is.private" => {
            let high = decoder.scalar(instr, 1).map(|pointer| decoder.temps.extract(pointer, 32, 32))?;
            decoder.temps.compare(
                Op::EQ,
                high,
                aperture_base(if name == "is.shared" { LOCAL } else { PRIVATE }) >> 32,
            )
        }
        "wavefrontsize" => decoder.temps.number(width, decoder.temps.tables.layout.lanes.into()),
        "inverse.ballot" => {
            let (mask, own) = (decoder.scalar(instr, 1)?, decoder.cross_lane(LaneOp::Number, 32, &[]));
            let mask = decoder.cross_lane(LaneOp::First, decoder.temps.width(mask), &[mask, mask]);
            let shifted = decoder.temps.apply(Op::LSHR, decoder.temps.width(mask), &[mask, own]);
            decoder.temps.extract(shifted, 0, 1)
        }
        "ballot" => decoder.cross_lane(LaneOp::Ballot, width, &[decoder.scalar(instr, 1)?]),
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
        "mul.u24" | "mul.i24" => {
            let extension = if name == "mul.u24" { Op::ZEXT } else { Op::SEXT };
            let factors = [decoder.scalar(instr, 1)?, decoder.scalar(instr, 2)?].map(|factor| {
                let low = decoder.temps.extract(factor, 0, 24);
                decoder.temps.resize(low, width, extension)
            });
            decoder.temps.apply(Op::MUL, width, &factors)
        }
        _ => return Ok(None),
    };
    Ok(Some(vec![result]))
}

/// Without a runtime, the sizes of the launch come before the kernel's arguments.
fn launch_size(decoder: &mut Decoder<'_, '_>, instr: &Instr<'_>, name: &str) -> Decoded<Vec<TempId>> {
    let (kind, axis) = name.rsplit_once('.').ok_or_else(|| malformed(instr))?;
    let row = ["ngroups", "global.size", "local.size"].iter().position(|&known| known == kind);
    let (Some(row), Some(axis)) = (row, ["x", "y", "z"].iter().position(|&known| known == axis)) else {
        return Err(Stop::unsupported(format!("the interpreter has no {}", instr.name())));
    };
    let address = decoder.temps.number(64, u128::from(KERNARG_SEGMENT) + 4 * (3 * row + axis) as u128);
    let access = MemoryAccess {
        address,
        space: CONSTANT,
        align: 4,
        is_ordered: false,
        is_unwritten: true,
        bounds: None,
    };
    let parts = vec![decoder.temps.fresh(32)];
    decoder.temps.push(Step::Load { parts: parts.clone(), access });
    Ok(parts)
}

/// The value and the lane must be uniform. Where they are not, LLVM reads them from the first active lane.
fn write_lane(decoder: &mut Decoder<'_, '_>, instr: &Instr<'_>) -> Decoded<Vec<TempId>> {
    let (own, lane) = (decoder.cross_lane(LaneOp::Number, 32, &[]), decoder.scalar(instr, 2)?);
    let lane = decoder.cross_lane(LaneOp::First, decoder.temps.width(lane), &[lane]);
    let is_own = decoder.temps.apply(Op::EQ, 1, &[own, lane]);
    let in_range = decoder.temps.compare(Op::ULT, lane, decoder.temps.tables.layout.lanes.into());
    let (new, old) = (decoder.elements(instr, 1)?, decoder.elements(instr, 3)?);
    let write = |(new, old): (TempId, TempId)| {
        let width = decoder.temps.width(new);
        let new = decoder.cross_lane(LaneOp::First, width, &[new]);
        let chosen = decoder.temps.apply(Op::SELECT, width, &[is_own, new, old]);
        decoder.temps.only_if(in_range, chosen)
    };
    Ok(new.into_iter().zip(old).map(write).collect())
}

/// The first result says which way each lane goes; the second holds the lanes that wait.
fn structured_branch(decoder: &mut Decoder<'_, '_>, instr: &Instr<'_>, name: &str) -> Decoded {
    let mut condition = decoder.scalar(instr, 1)?;
    if name != "if" {
        let own = decoder.cross_lane(LaneOp::Number, 32, &[]);
        let shifted = decoder.temps.apply(Op::LSHR, decoder.temps.width(condition), &[condition, own]);
        condition = decoder.temps.extract(shifted, 0, 1);
    }
    decoder.structured = Some((condition, name == "loop"));
    if name != "loop" {
        let skips = decoder.temps.compare(Op::EQ, condition, 0);
        let waiting = decoder.cross_lane(LaneOp::Ballot, decoder.shape(instr, 1)?.1, &[skips]);
        decoder.define(instr, 1, &[waiting])?;
    }
    decoder.define(instr, 0, &[condition])
}

fn copy(decoder: &mut Decoder<'_, '_>, instr: &Instr<'_>) -> Decoded<bool> {
    let (to, from) = (instr.defs().first().ok_or_else(|| malformed(instr))?, operand(instr, 0)?);
    let Some(register) = [to, from].into_iter().find_map(|operand| operand.physical()) else {
        return Ok(false);
    };
    if let Some(name @ ("$src_shared_base" | "$src_private_base")) = from.physical() {
        let base =
            decoder.temps.number(64, aperture_base(if name.contains("shared") { LOCAL } else { PRIVATE }));
        return decoder.define(instr, 0, &[base]).map(|()| true);
    }
    let names: Vec<String> = Registers::parts(register).map(str::to_owned).collect();
    if !names.iter().all(|name| ["sgpr", "vgpr", "ttmp"].iter().any(|file| name.starts_with(file))) {
        return Err(Stop::unsupported(format!("the interpreter has no register {register}")));
    }
    if to.is_physical() {
        // One poison element must not spoil its neighbour in the word.
        let elements = decoder.elements(instr, 0)?;
        let freeze = |element| decoder.temps.apply(Op::FREEZE, decoder.temps.width(element), &[element]);
        let elements: Vec<TempId> = elements.into_iter().map(freeze).collect();
        for (value, name) in decoder.temps.regroup(&elements, names.len(), 32).into_iter().zip(names) {
            decoder.temps.push(Step::WriteRegister { name, value });
        }
        return Ok(true);
    }
    let read = |name: String| {
        let result = decoder.temps.fresh(32);
        decoder.temps.push(Step::ReadRegister { result, is_scalar: !name.starts_with('v'), name });
        result
    };
    let words: Vec<TempId> = names.into_iter().map(read).collect();
    decoder.define(instr, 0, &words).map(|()| true)
}

/// The null pointer is 0 among flat addresses, and all ones in LDS and scratch memory.
fn cast(decoder: &mut Decoder<'_, '_>, instr: &Instr<'_>) -> Decoded<Vec<TempId>> {
    let space = |operand| decoder.source.body.type_of(operand).and_then(|ty| ty.address_space());
    let spaces = (space(operand(instr, 0)?), instr.defs().first().and_then(space));
    let (width, pointers) = (decoder.shape(instr, 0)?.1, decoder.elements(instr, 0)?);
    let temps = &mut decoder.temps;
    let cast = |pointer: TempId| {
        let (null, new_null, moved) = match spaces {
            (Some(FLAT), Some(LOCAL | PRIVATE)) => (0, u128::MAX, temps.extract(pointer, 0, 32)),
            (Some(from @ (LOCAL | PRIVATE)), Some(FLAT)) => {
                let high = temps.number(32, aperture_base(from) >> 32);
                (u32::MAX.into(), 0, temps.apply(Op::CONCAT, 64, &[pointer, high]))
            }
            _ if width == 64 && temps.width(pointer) == 64 => return Ok(pointer),
            _ => return Err(malformed(instr)),
        };
        let choice = [temps.compare(Op::EQ, pointer, null), temps.number(width, new_null), moved];
        Ok(temps.apply(Op::SELECT, width, &choice))
    };
    pointers.into_iter().map(cast).collect()
}
