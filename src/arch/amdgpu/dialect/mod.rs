//! AMDGPU's part of the interpreter: physical registers, intrinsics, address spaces and stack objects.

mod buffers;
mod lanes;
mod numbers;

use std::ops::Range;

use super::launch::{
    CLAMPS_HALVES, CONSTANT, Convention, FLAT, Frame, KERNARG_SEGMENT, LOCAL, PRIVATE, PRIVATE_BASE,
    SHARED_BASE, STACK_POINTER, SymbolLayout, exists, place_of,
};
use crate::machine::{Instr, MemoryOperand, Operand};
use crate::rules::term::{Node, Op};
use crate::select::target::Source;
use crate::verify::execute::{Place, Registers, Stop, WaveStart};
use crate::verify::interpret::{
    Decoded, Decoder, Dialect, LaneOp, MemoryAccess, Step, TempId, immediate, malformed, operand,
};

/// These change only how long the code takes, or which wave goes first.
const HINTS: [&str; 14] = [
    "s.barrier.signal",
    "sched.barrier",
    "sched.group.barrier",
    "iglp.opt",
    "s.sleep",
    "s.sleep.var",
    "s.setprio",
    "s.nop",
    "s.incperflevel",
    "s.decperflevel",
    "s.prefetch.data",
    "s.dcache.inv",
    "buffer.wbinvl1",
    "buffer.wbinvl1.vol",
];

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
    /// That of the function which is launched.
    convention: &'c Convention,
    layout: &'c SymbolLayout,
    frame: Frame,
    /// Whether the stack objects may lie elsewhere in the code that is checked.
    may_move_objects: bool,
    /// The register from which a call's stack arguments are addressed.
    stack_pointer: Option<String>,
}

impl<'c> AmdgpuDialect<'c> {
    /// `is_for_final_code` says that the code to be checked has a frame of its own making.
    pub fn new(
        source: Source<'_, '_>,
        convention: &'c Convention,
        layout: &'c SymbolLayout,
        is_for_final_code: bool,
    ) -> Self {
        // llc may give two objects one slot if they have lifetime markers.
        let may_share_slots = source.fields.records("stack").count() > 1
            && source.body.instrs().any(|instr| instr.opcode == "LIFETIME_START");
        Self {
            convention,
            layout,
            frame: Frame::of(source),
            may_move_objects: is_for_final_code || may_share_slots,
            stack_pointer: source
                .fields
                .nested("machineFunctionInfo")
                .value("stackPtrOffsetReg")
                .map(str::to_owned),
        }
    }
}

impl Dialect for AmdgpuDialect<'_> {
    fn decode(&self, decoder: &mut Decoder<'_, '_>, instr: &Instr<'_>) -> Decoded<bool> {
        let symbol = || operand(instr, 0)?.symbol().map_err(|_| malformed(instr));
        let unknown = |name| Stop::unsupported(format!("{name} has no known address or contents"));
        match instr.opcode {
            "LIFETIME_START" | "LIFETIME_END" => {
                decoder
                    .temps
                    .push(Step::Forget(self.frame.object(symbol()?).ok_or_else(|| malformed(instr))?));
            }
            "G_GLOBAL_VALUE" => {
                let name = symbol()?;
                decoder
                    .define_number(instr, self.layout.address(name).ok_or_else(|| unknown(name))?.into())?;
            }
            "G_FRAME_INDEX" => {
                let name = symbol()?;
                define_in_frame(decoder, instr, self.frame.object(name).ok_or_else(|| unknown(name))?.start)?;
            }
            "G_AMDGPU_WAVE_ADDRESS" => define_in_frame(decoder, instr, STACK_POINTER + self.frame.size())?,
            // With flat scratch, the register is an address as it stands.
            "COPY"
                if operand(instr, 0)?
                    .physical()
                    .is_some_and(|name| self.stack_pointer.as_deref() == Some(name)) =>
            {
                define_in_frame(decoder, instr, STACK_POINTER + self.frame.size())?;
            }
            "ADJCALLSTACKUP" | "ADJCALLSTACKDOWN" => {}
            opcode if opcode == "G_SI_CALL" || opcode.starts_with("SI_TCRETURN") => {
                let callee = decoder.scalar(instr, 0)?;
                decoder.temps.push(Step::Call { callee, is_tail: opcode != "G_SI_CALL" });
            }
            "INLINEASM" => empty_assembly(decoder, instr)?,
            _ => return decode_operation(decoder, instr),
        }
        Ok(true)
    }

    fn is_return(&self, instr: &Instr<'_>) -> bool {
        matches!(instr.opcode, "S_ENDPGM" | "SI_RETURN" | "SI_RETURN_TO_EPILOG")
            || instr.opcode.starts_with("SI_TCRETURN")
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
        // An argument on the stack is invariant only during the call. The caller has written it.
        access.is_unwritten &= !operand.object().is_some_and(|object| object.starts_with("%fixed-stack"));
        Ok(())
    }

    /// Where objects move, an access beyond its object hits different data in the input and the selected code.
    fn stack_bounds(&self, decoder: &Decoder<'_, '_>, pointer: &Operand<'_>) -> Option<(u64, u64)> {
        let mut register = pointer.register().filter(|_| self.may_move_objects)?;
        for _ in 0..MAX_POINTER_CHAIN {
            let instr = decoder.definitions[register as usize]?;
            let first = instr.uses().first()?;
            match instr.opcode {
                "G_FRAME_INDEX" => {
                    let object = self.frame.object(first.symbol().ok()?)?;
                    return Some((object.start, object.end));
                }
                "G_PTR_ADD" | "G_ADDRSPACE_CAST" | "G_PTRTOINT" | "COPY" => register = first.register()?,
                _ if instr.name() == "llvm.amdgcn.addrspacecast.nonnull" => {
                    register = instr.uses().get(1)?.register()?
                }
                _ => return None,
            }
        }
        None
    }

    fn stack_objects(&self) -> Vec<Range<u64>> {
        self.frame.own_objects().collect()
    }

    fn frame_size(&self) -> u64 {
        self.frame.size()
    }

    fn owns_group_memory(&self) -> bool {
        self.convention.is_kernel
    }

    fn apertures(&self) -> &'static [u64] {
        &[SHARED_BASE, PRIVATE_BASE]
    }

    fn place(&self, start: &WaveStart, space: u8, address: u64, lane: usize) -> Option<Place> {
        Some(place_of(start, space, address, lane)).filter(|&place| exists(place))
    }

    fn starts_undefined(&self, place: Place) -> bool {
        Frame::holds(place)
    }

    fn launch_value(&self, start: &WaveStart, key: &str, lane: usize) -> Option<u64> {
        self.convention.value(key, start.group_id, start.item_ids[lane])
    }
}

fn define_in_frame(decoder: &mut Decoder<'_, '_>, instr: &Instr<'_>, address: u64) -> Decoded {
    let (shift, address) = (decoder.temps.fresh(32), decoder.temps.number(32, address.into()));
    decoder.temps.push(Step::FrameShift(shift));
    let shifted = decoder.temps.apply(Op::ADD, 32, &[address, shift]);
    decoder.define(instr, 0, &[shifted])
}

/// Assembly with no instruction leaves each input in the output that is tied to it.
fn empty_assembly(decoder: &mut Decoder<'_, '_>, instr: &Instr<'_>) -> Decoded {
    let text = operand(instr, 0)?.to_string();
    let is_blank =
        |line: &str| line.split(';').next().is_some_and(|code| code.replace("\\09", "").trim().is_empty());
    if !text.trim_start_matches('&').trim_matches('"').split("\\0A").all(is_blank) {
        return Err(Stop::unsupported("the interpreter has no inline assembly, unless it is empty"));
    }
    for input in instr.uses() {
        if let Some(output) = input.tied_to {
            decoder.alias(operand(instr, output.into())?, input)?;
        }
    }
    Ok(())
}

fn aperture_base(space: u8) -> u128 {
    (if space == LOCAL { SHARED_BASE } else { PRIVATE_BASE }).into()
}

/// Decodes `instr` if it is an intrinsic, a cast of a pointer or a copy of a physical register. Returns false if not.
fn decode_operation(decoder: &mut Decoder<'_, '_>, instr: &Instr<'_>) -> Decoded<bool> {
    let result = match instr.name().strip_prefix("llvm.amdgcn.") {
        None if instr.opcode == "COPY" => return copy(decoder, instr),
        None if instr.opcode == "G_ADDRSPACE_CAST" => cast(decoder, instr, 0)?,
        None if instr.opcode == "G_READ_REGISTER" => active_mask(decoder, instr)?,
        None => match instr.name().strip_prefix("llvm.r600.read.") {
            Some(name) => launch_size(decoder, instr, name)?,
            None => return Ok(false),
        },
        Some("unreachable") => {
            decoder.temps.push(Step::Unreachable);
            return Ok(true);
        }
        Some("addrspacecast.nonnull") => cast(decoder, instr, 1)?,
        Some(name) if HINTS.contains(&name) => return Ok(true),
        // LLVM does not follow this mode, so a half that overflows is left open.
        Some("s.setreg") if immediate(instr, 1)? == CLAMPS_HALVES as u128 => {
            decoder.temps.may_clamp_halves = true;
            return Ok(true);
        }
        // A wait orders the lanes of a wave, as a fence does.
        Some(name) if name.starts_with("s.wait") => {
            decoder.temps.push(Step::Fence);
            return Ok(true);
        }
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
            None => return buffers::decode(decoder, instr, name),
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
        "lds.kernel.id" => {
            let result = decoder.temps.fresh(32);
            decoder.temps.push(Step::ReadRegister { result, name: "sgpr15".into(), is_scalar: true });
            result
        }
        "wavefrontsize" => decoder.temps.number(width, decoder.temps.tables.layout.lanes.into()),
        // LLVM may take a signalling NaN for a quiet one, and does when it makes a clamp of this.
        "fmed3" => {
            let median =
                decoder.temps.tables.operators.named("amdgcn.fmed3").ok_or_else(|| malformed(instr))?;
            let operands = [decoder.scalar(instr, 1)?, decoder.scalar(instr, 2)?, decoder.scalar(instr, 3)?];
            decoder
                .temps
                .apply_flagged(Node::new(median, width, &operands), &format!("{} snan-may-win", instr.flags))
        }
        "mul.u24" | "mul.i24" => {
            let extension = if name == "mul.u24" { Op::ZEXT } else { Op::SEXT };
            let factors = [decoder.scalar(instr, 1)?, decoder.scalar(instr, 2)?].map(|factor| {
                let low = decoder.temps.extract(factor, 0, 24);
                decoder.temps.resize(low, width, extension)
            });
            decoder.temps.apply(Op::MUL, width, &factors)
        }
        _ => {
            let result = numbers::decode(decoder, instr, name)?;
            return result
                .map_or_else(|| lanes::decode(decoder, instr, name, width), |result| Ok(Some(result)));
        }
    };
    Ok(Some(vec![result]))
}

/// `llvm.read_register` of EXEC, or of a half of it.
fn active_mask(decoder: &mut Decoder<'_, '_>, instr: &Instr<'_>) -> Decoded<Vec<TempId>> {
    let skipped = match decoder.source.module.metadata_string(operand(instr, 0)?.literal()) {
        Some("exec" | "exec_lo") => 0,
        Some("exec_hi") => 32,
        _ => return Err(Stop::unsupported("the interpreter reads no register by name but EXEC")),
    };
    let (all, width) = (decoder.temps.number(1, 1), decoder.shape(instr, 0)?.1);
    let mask = decoder.cross_lane(LaneOp::Ballot, 64, &[all]);
    Ok(vec![decoder.temps.extract(mask, skipped, width)])
}

/// Without a runtime, the sizes of the launch come before the kernel's arguments.
fn launch_size(decoder: &mut Decoder<'_, '_>, instr: &Instr<'_>, name: &str) -> Decoded<Vec<TempId>> {
    let (kind, axis) = name.rsplit_once('.').ok_or_else(|| malformed(instr))?;
    let row = ["ngroups", "global.size", "local.size"].iter().position(|&known| known == kind);
    let (Some(row), Some(axis)) = (row, ["x", "y", "z"].iter().position(|&known| known == axis)) else {
        return Err(Stop::unsupported(format!("the interpreter has no {}", instr.name())));
    };
    let address = decoder.temps.number(64, u128::from(KERNARG_SEGMENT) + 4 * (3 * row + axis) as u128);
    let access = MemoryAccess { is_unwritten: true, ..MemoryAccess::plain(address, CONSTANT, 4) };
    let parts = vec![decoder.temps.fresh(32)];
    decoder.temps.push(Step::Load { parts: parts.clone(), access });
    Ok(parts)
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
    // Only calls take it, and the interpreter's scratch memory needs none.
    if register == "$private_rsrc_reg" {
        let resource = decoder.temps.undef(128);
        return decoder.define(instr, 0, &[resource]).map(|()| true);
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
fn cast(decoder: &mut Decoder<'_, '_>, instr: &Instr<'_>, position: usize) -> Decoded<Vec<TempId>> {
    let space = |operand| decoder.source.body.type_of(operand).and_then(|ty| ty.address_space());
    let spaces = (space(operand(instr, position)?), instr.defs().first().and_then(space));
    let (width, pointers) = (decoder.shape(instr, 0)?.1, decoder.elements(instr, position)?);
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
