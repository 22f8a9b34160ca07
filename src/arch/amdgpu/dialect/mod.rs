//! Decodes what is AMDGPU's own: physical registers, intrinsics and address spaces.

mod stack;

use crate::verify::interpret::code::{Access, LaneOp, Step};
use crate::verify::interpret::decode::{Decoded, Decoder, malformed, operand};
use crate::arch::amdgpu::launch::{
    CONSTANT, FLAT, KERNARG_SEGMENT, LOCAL, PRIVATE, PRIVATE_BASE, SHARED_BASE,
};
use crate::machine::Instr;
use crate::rules::term::{Id, Op, Operator, Traits, Width};
use crate::verify::execute::{Registers, Stop};

pub const UNCLOBBERED: &str = "\"amdgpu-noclobber\"";

/// The intrinsics that read what the launch sets up, and their keys in `argumentInfo`.
const GIVEN: [(&str, &str); 11] = [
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

pub fn is_return(instr: &Instr<'_>) -> bool {
    matches!(instr.opcode, "S_ENDPGM" | "SI_RETURN" | "SI_RETURN_TO_EPILOG")
}

/// The generic operator that an intrinsic is another name for.
pub fn operator(intrinsic: &str) -> Option<Op> {
    match intrinsic.strip_prefix("llvm.amdgcn.")? {
        "frexp.mant" => Some(Op::FREXP_MANT),
        "frexp.exp" => Some(Op::FREXP_EXP),
        "class" => Some(Op::FCLASS),
        _ => None,
    }
}

/// Whether a lane's own operands decide the result.
pub fn is_per_lane(operator: &Operator) -> bool {
    !operator.traits.has(Traits::ANCHORED.with(Traits::DIVERGENT))
}

fn base(space: u8) -> u128 {
    (if space == LOCAL { SHARED_BASE } else { PRIVATE_BASE }).into()
}

impl Decoder<'_, '_> {
    /// Says whether `instr` was one of these.
    pub(super) fn for_amdgpu(&mut self, instr: &Instr<'_>) -> Decoded<bool> {
        let result = match instr.name().strip_prefix("llvm.amdgcn.") {
            None if instr.opcode == "COPY" => return self.copy(instr),
            None if instr.opcode == "G_ADDRSPACE_CAST" => self.cast(instr)?,
            None => match instr.name().strip_prefix("llvm.r600.read.") {
                Some(name) => self.launch_size(instr, name)?,
                None => return Ok(false),
            },
            Some("unreachable") => {
                self.slots.push(Step::Unreachable);
                return Ok(true);
            }
            Some("s.barrier.signal" | "sched.barrier") => return Ok(true),
            Some(name @ ("s.barrier" | "s.barrier.wait" | "wave.barrier")) => {
                self.slots.push(if name == "wave.barrier" { Step::Fence } else { Step::Barrier });
                return Ok(true);
            }
            // The lanes that wait at this block have joined already.
            Some("end.cf") => return Ok(true),
            Some(name @ ("if" | "else" | "loop")) => {
                return self.structured_branch(instr, name).map(|()| true);
            }
            Some(name) => match self.intrinsic(instr, name)? {
                Some(result) => result,
                None => return Ok(false),
            },
        };
        self.define(instr, 0, &result).map(|()| true)
    }

    fn lanes(&mut self, op: LaneOp, width: Width, args: &[Id]) -> Id {
        let result = self.slots.fresh(width);
        self.slots.push(Step::Lanes { result, op, args: args.to_vec() });
        result
    }

    fn intrinsic(&mut self, instr: &Instr<'_>, name: &str) -> Decoded<Option<Vec<Id>>> {
        let Ok((_, width)) = self.shape(instr, 0) else { return Ok(None) };
        if let Some(&(_, key)) = GIVEN.iter().find(|given| given.0 == name) {
            let result = self.slots.fresh(width);
            self.slots.push(Step::Given { result, key });
            return Ok(Some(vec![result]));
        }
        let result = match name {
            "is.shared" | "is.private" => {
                let high = self.scalar(instr, 1).map(|pointer| self.slots.extract(pointer, 32, 32))?;
                self.slots.compare(
                    Op::EQ,
                    high,
                    base(if name == "is.shared" { LOCAL } else { PRIVATE }) >> 32,
                )
            }
            "wavefrontsize" => self.slots.number(width, self.slots.tables.layout.lanes.into()),
            "inverse.ballot" => {
                let (mask, own) = (self.scalar(instr, 1)?, self.lanes(LaneOp::Number, 32, &[]));
                let mask = self.lanes(LaneOp::First, self.slots.width(mask), &[mask, mask]);
                let shifted = self.slots.apply(Op::LSHR, self.slots.width(mask), &[mask, own]);
                self.slots.extract(shifted, 0, 1)
            }
            "ballot" => self.lanes(LaneOp::Ballot, width, &[self.scalar(instr, 1)?]),
            "if.break" => {
                let leaving = self.lanes(LaneOp::Ballot, width, &[self.scalar(instr, 1)?]);
                self.slots.apply(Op::OR, width, &[leaving, self.scalar(instr, 2)?])
            }
            "readfirstlane" | "readlane" => {
                let op = if name == "readlane" { LaneOp::Read } else { LaneOp::First };
                let elements = self.elements(instr, 1)?;
                let read = |element: Id| {
                    let lane = if name == "readlane" { self.scalar(instr, 2)? } else { element };
                    Ok(self.lanes(op, width, &[element, lane]))
                };
                return elements.into_iter().map(read).collect::<Decoded<_>>().map(Some);
            }
            "writelane" => return self.write_lane(instr).map(Some),
            "mbcnt.lo" | "mbcnt.hi" => {
                let (own, all) = (self.lanes(LaneOp::Number, 32, &[]), self.slots.number(64, u128::MAX));
                let from_own = self.slots.apply(Op::SHL, 64, &[all, own]);
                let below = self.slots.apply(Op::XOR, 64, &[from_own, all]);
                let half = self.slots.extract(below, if name == "mbcnt.lo" { 0 } else { 32 }, 32);
                let counted = self.slots.apply(Op::AND, 32, &[half, self.scalar(instr, 1)?]);
                let count = self.slots.apply(Op::CTPOP, 32, &[counted]);
                self.slots.apply(Op::ADD, 32, &[count, self.scalar(instr, 2)?])
            }
            "mul.u24" | "mul.i24" => {
                let extension = if name == "mul.u24" { Op::ZEXT } else { Op::SEXT };
                let factors = [self.scalar(instr, 1)?, self.scalar(instr, 2)?].map(|factor| {
                    let low = self.slots.extract(factor, 0, 24);
                    self.slots.resize(low, width, extension)
                });
                self.slots.apply(Op::MUL, width, &factors)
            }
            _ => return Ok(None),
        };
        Ok(Some(vec![result]))
    }

    /// Without a runtime, the sizes of the launch come before the kernel's arguments.
    fn launch_size(&mut self, instr: &Instr<'_>, name: &str) -> Decoded<Vec<Id>> {
        let (kind, axis) = name.rsplit_once('.').ok_or_else(|| malformed(instr))?;
        let row = ["ngroups", "global.size", "local.size"].iter().position(|&known| known == kind);
        let (Some(row), Some(axis)) = (row, ["x", "y", "z"].iter().position(|&known| known == axis)) else {
            return Err(Stop::unsupported(format!("the interpreter has no {}", instr.name())));
        };
        let address = self.slots.number(64, u128::from(KERNARG_SEGMENT) + 4 * (3 * row + axis) as u128);
        let access = Access {
            address,
            space: CONSTANT,
            align: 4,
            is_ordered: false,
            is_unwritten: true,
            bounds: None,
        };
        let parts = vec![self.slots.fresh(32)];
        self.slots.push(Step::Load { parts: parts.clone(), access });
        Ok(parts)
    }

    /// The value and the lane must be uniform. Where they are not, LLVM reads them from the first active lane.
    fn write_lane(&mut self, instr: &Instr<'_>) -> Decoded<Vec<Id>> {
        let (own, lane) = (self.lanes(LaneOp::Number, 32, &[]), self.scalar(instr, 2)?);
        let lane = self.lanes(LaneOp::First, self.slots.width(lane), &[lane]);
        let is_own = self.slots.apply(Op::EQ, 1, &[own, lane]);
        let in_range = self.slots.compare(Op::ULT, lane, self.slots.tables.layout.lanes.into());
        let (new, old) = (self.elements(instr, 1)?, self.elements(instr, 3)?);
        let write = |(new, old): (Id, Id)| {
            let width = self.slots.width(new);
            let new = self.lanes(LaneOp::First, width, &[new]);
            let chosen = self.slots.apply(Op::SELECT, width, &[is_own, new, old]);
            self.slots.only_if(in_range, chosen)
        };
        Ok(new.into_iter().zip(old).map(write).collect())
    }

    /// The first result says which way each lane goes; the second holds the lanes that wait.
    fn structured_branch(&mut self, instr: &Instr<'_>, name: &str) -> Decoded {
        let mut condition = self.scalar(instr, 1)?;
        if name != "if" {
            let own = self.lanes(LaneOp::Number, 32, &[]);
            let shifted = self.slots.apply(Op::LSHR, self.slots.width(condition), &[condition, own]);
            condition = self.slots.extract(shifted, 0, 1);
        }
        self.structured = Some((condition, name == "loop"));
        if name != "loop" {
            let skips = self.slots.compare(Op::EQ, condition, 0);
            let waiting = self.lanes(LaneOp::Ballot, self.shape(instr, 1)?.1, &[skips]);
            self.define(instr, 1, &[waiting])?;
        }
        self.define(instr, 0, &[condition])
    }

    fn copy(&mut self, instr: &Instr<'_>) -> Decoded<bool> {
        let (to, from) = (instr.defs().first().ok_or_else(|| malformed(instr))?, operand(instr, 0)?);
        let Some(register) = [to, from].into_iter().find_map(|operand| operand.physical()) else {
            return Ok(false);
        };
        if let Some(name @ ("$src_shared_base" | "$src_private_base")) = from.physical() {
            let base = self.slots.number(64, base(if name.contains("shared") { LOCAL } else { PRIVATE }));
            return self.define(instr, 0, &[base]).map(|()| true);
        }
        let names: Vec<String> = Registers::parts(register).map(str::to_owned).collect();
        if !names.iter().all(|name| ["sgpr", "vgpr", "ttmp"].iter().any(|file| name.starts_with(file))) {
            return Err(Stop::unsupported(format!("the interpreter has no register {register}")));
        }
        if to.is_physical() {
            // One poison element must not spoil its neighbour in the word.
            let elements = self.elements(instr, 0)?;
            let freeze = |element| self.slots.apply(Op::FREEZE, self.slots.width(element), &[element]);
            let elements: Vec<Id> = elements.into_iter().map(freeze).collect();
            for (value, name) in self.slots.regroup(&elements, names.len(), 32).into_iter().zip(names) {
                self.slots.push(Step::WriteRegister { name, value });
            }
            return Ok(true);
        }
        let read = |name: String| {
            let result = self.slots.fresh(32);
            self.slots.push(Step::ReadRegister { result, is_scalar: !name.starts_with('v'), name });
            result
        };
        let words: Vec<Id> = names.into_iter().map(read).collect();
        self.define(instr, 0, &words).map(|()| true)
    }

    /// The null pointer is 0 among flat addresses, and all ones in LDS and scratch memory.
    fn cast(&mut self, instr: &Instr<'_>) -> Decoded<Vec<Id>> {
        let space = |operand| self.source.body.type_of(operand).and_then(|ty| ty.address_space());
        let spaces = (space(operand(instr, 0)?), instr.defs().first().and_then(space));
        let (width, pointers) = (self.shape(instr, 0)?.1, self.elements(instr, 0)?);
        let slots = &mut self.slots;
        let cast = |pointer: Id| {
            let (null, new_null, moved) = match spaces {
                (Some(FLAT), Some(LOCAL | PRIVATE)) => (0, u128::MAX, slots.extract(pointer, 0, 32)),
                (Some(from @ (LOCAL | PRIVATE)), Some(FLAT)) => {
                    let high = slots.number(32, base(from) >> 32);
                    (u32::MAX.into(), 0, slots.apply(Op::CONCAT, 64, &[pointer, high]))
                }
                _ if width == 64 && slots.width(pointer) == 64 => return Ok(pointer),
                _ => return Err(malformed(instr)),
            };
            let choice = [slots.compare(Op::EQ, pointer, null), slots.number(width, new_null), moved];
            Ok(slots.apply(Op::SELECT, width, &choice))
        };
        pointers.into_iter().map(cast).collect()
    }
}
