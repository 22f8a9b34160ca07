//! The intrinsics for buffer resources, and for loads that write straight into LDS.

use crate::arch::amdgpu::launch::{GLOBAL, LOCAL};
use crate::arch::amdgpu::wave::{BufferAccess, Resource};
use crate::machine::Instr;
use crate::rules::term::{Op, Width};
use crate::verify::interpret::{
    Decoded, Decoder, LaneOp, LaneValue, MemoryAccess, Step, TempId, WaveOperands, immediate, malformed,
};

/// Decodes `instr` if it is such an intrinsic; `name` follows `llvm.amdgcn.`. Returns false if not.
pub fn decode(decoder: &mut Decoder<'_, '_>, instr: &Instr<'_>, name: &str) -> Decoded<bool> {
    match (name, name.split_once("buffer.")) {
        ("make.buffer.rsrc", _) => make_resource(decoder, instr)?,
        ("global.load.lds" | "load.to.lds", _) => {
            let offset = decoder.temps.number(64, immediate(instr, 4)? as i32 as u128);
            let address = decoder.temps.apply(Op::ADD, 64, &[decoder.scalar(instr, 1)?, offset]);
            into_lds(decoder, instr, MemoryAccess::plain(address, GLOBAL, 1), immediate(instr, 4)?)?;
        }
        (_, Some(("s.", "load"))) => {
            let (offset, zero) = (decoder.scalar(instr, 2)?, decoder.temps.number(32, 0));
            let resource = resource(decoder, instr, 1)?;
            load(
                decoder,
                instr,
                Address { resource, index: None, offset, scalar_offset: zero, is_scalar: true },
            )?;
        }
        (_, Some((kind @ ("raw." | "raw.ptr." | "struct." | "struct.ptr."), operation))) => {
            return vector_access(decoder, instr, kind.starts_with("struct"), operation);
        }
        _ => return Ok(false),
    }
    Ok(true)
}

#[derive(Clone, Copy)]
struct Address {
    resource: TempId,
    index: Option<TempId>,
    offset: TempId,
    scalar_offset: TempId,
    is_scalar: bool,
}

fn resource(decoder: &mut Decoder<'_, '_>, instr: &Instr<'_>, position: usize) -> Decoded<TempId> {
    let words = decoder.elements(instr, position)?;
    Ok(decoder.temps.regroup(&words, 1, 128)[0])
}

fn make_resource(decoder: &mut Decoder<'_, '_>, instr: &Instr<'_>) -> Decoded {
    let mut fields = Vec::new();
    for (position, width) in [(1, 48), (2, 16), (3, 32), (4, 32)] {
        let whole = decoder.scalar(instr, position)?;
        fields.push(decoder.temps.extract(whole, 0, width));
    }
    decoder.define(instr, 0, &fields)
}

fn vector_access(
    decoder: &mut Decoder<'_, '_>,
    instr: &Instr<'_>,
    is_indexed: bool,
    operation: &str,
) -> Decoded<bool> {
    // Where the resource is, and how many operands lie between it and the index or the offset.
    let (at, between) = match operation {
        "load" => (1, 0),
        "load.lds" => (1, 2),
        "atomic.cmpswap" => (3, 0),
        _ if operation == "store" || operation.starts_with("atomic.") => (2, 0),
        _ => return Ok(false),
    };
    let next = at + between + 1 + usize::from(is_indexed);
    let mut address = Address {
        resource: resource(decoder, instr, at)?,
        index: is_indexed.then(|| decoder.scalar(instr, next - 1)).transpose()?,
        offset: decoder.scalar(instr, next)?,
        scalar_offset: decoder.scalar(instr, next + 1)?,
        is_scalar: false,
    };
    match operation {
        "load" => load(decoder, instr, address)?,
        "store" => {
            let elements = decoder.elements(instr, 1)?;
            let bits = elements.len() as Width * decoder.temps.width(elements[0]);
            for (word, skipped) in decoder.words(instr, 1)?.into_iter().zip((0..bits).step_by(32)) {
                let part = decoder.temps.extract(word, 0, (bits - skipped).min(32).next_multiple_of(8));
                let access = access(decoder, address, skipped, decoder.temps.width(part));
                decoder.temps.push(Step::Store { parts: vec![part], access });
            }
        }
        "load.lds" => {
            let offset = immediate(instr, next + 2)?;
            let sum = [address.offset, decoder.temps.number(32, offset)];
            address.offset = decoder.temps.apply(Op::ADD, 32, &sum);
            let from = access(decoder, address, 0, 8 * immediate(instr, 3)? as Width);
            into_lds(decoder, instr, from, offset)?;
        }
        _ => {
            let name = match &operation["atomic.".len()..] {
                "swap" => "XCHG".into(),
                "smin" => "MIN".into(),
                "smax" => "MAX".into(),
                "inc" => "UINC_WRAP".into(),
                "dec" => "UDEC_WRAP".into(),
                "cmpswap" => "CMPXCHG".into(),
                "sub.clamp.u32" => "USUB_SAT".into(),
                "cond.sub.u32" => "USUB_COND".into(),
                other => other.to_ascii_uppercase().replace('.', "_"),
            };
            let (data, (count, width)) = (decoder.elements(instr, at - 1)?, decoder.shape(instr, 0)?);
            let access =
                MemoryAccess { is_ordered: true, ..access(decoder, address, 0, count as Width * width) };
            let old = decoder.read_modify_write(&name, access, &data, decoder.scalar(instr, 1).ok())?;
            decoder.define(instr, 0, &[old])?;
        }
    }
    Ok(true)
}

fn load(decoder: &mut Decoder<'_, '_>, instr: &Instr<'_>, address: Address) -> Decoded {
    let (count, width) = decoder.shape(instr, 0)?;
    let (bits, mut parts) = (count as Width * width, Vec::new());
    for skipped in (0..bits).step_by(32) {
        let part = decoder.temps.fresh((bits - skipped).min(32).next_multiple_of(8));
        let access = access(decoder, address, skipped, decoder.temps.width(part));
        decoder.temps.push(Step::Load { parts: vec![part], access });
        parts.push(part);
    }
    decoder.define(instr, 0, &parts)
}

/// The access of `bits` that start `skipped` bits after `address`.
fn access(decoder: &mut Decoder<'_, '_>, address: Address, skipped: Width, bits: Width) -> MemoryAccess {
    let (reader, bytes) = (Resource::reader(decoder.temps.tables), u32::from(bits / 8));
    let Address { resource, index, offset, scalar_offset, is_scalar } = address;
    let is_linear = decoder.on_wave(&[1], vec![resource], move |wave| {
        let is_linear = |words: &LaneValue| words.exact().is_none_or(|words| reader(words).is_linear());
        vec![wave.values[0].iter().map(|words| LaneValue::known(is_linear(words).into())).collect()]
    });
    decoder.temps.push(Step::Require(is_linear[0], "a buffer is swizzled, or gives each lane its own part"));
    let model = move |wave: &WaveOperands<'_>| {
        let in_lane = |lane: usize| {
            let number = |arg: usize| wave.values[arg][lane].exact();
            let resource = reader(number(0)?);
            let index = if index.is_some() { Some(number(3)? as u32) } else { None };
            let offset = (number(1)? as u32).wrapping_add(u32::from(skipped / 8));
            let access = BufferAccess { index, offset, scalar_offset: number(2)? as u32, bytes };
            let address = if is_scalar { resource.scalar_address(offset) } else { resource.address(access) };
            // Processors differ in whether the scalar offset counts, and in how an access that straddles the end fares.
            let moved = BufferAccess { offset: offset.saturating_add(access.scalar_offset), ..access };
            let is_certain = |other| resource.address(other).is_some() == address.is_some();
            (is_scalar || is_certain(moved) && is_certain(BufferAccess { bytes: 1, ..access }))
                .then_some(address)
        };
        let results = (0..wave.values[0].len()).map(|lane| match in_lane(lane) {
            Some(address) => {
                (LaneValue::known(address.unwrap_or(0).into()), LaneValue::known(address.is_some().into()))
            }
            None => (LaneValue::undef(64), LaneValue::undef(1)),
        });
        <[Vec<LaneValue>; 2]>::from(results.unzip::<_, _, Vec<_>, Vec<_>>()).into()
    };
    let args = [resource, offset, scalar_offset].into_iter().chain(index).collect();
    let results = decoder.on_wave(&[64, 1], args, model);
    let align = if is_scalar { bytes } else { 1 };
    MemoryAccess {
        guard: Some(results[1]),
        is_unwritten: is_scalar,
        ..MemoryAccess::plain(results[0], GLOBAL, align.into())
    }
}

/// Each lane fills a word of LDS, after those of the lanes before it. Operand 2 is the base and 3 the size.
fn into_lds(decoder: &mut Decoder<'_, '_>, instr: &Instr<'_>, from: MemoryAccess, offset: u128) -> Decoded {
    let bytes @ (1 | 2 | 4) = immediate(instr, 3)? else { return Err(malformed(instr)) };
    let base = decoder.cross_lane(LaneOp::First, 32, &[decoder.scalar(instr, 2)?]);
    let (lane, temps) = (decoder.cross_lane(LaneOp::Number, 32, &[]), &mut decoder.temps);
    let (loaded, two, offset) =
        (temps.fresh(8 * bytes as Width), temps.number(32, 2), temps.number(32, offset));
    temps.push(Step::Load { parts: vec![loaded], access: from });
    let (start, own) = (temps.apply(Op::ADD, 32, &[base, offset]), temps.apply(Op::SHL, 32, &[lane, two]));
    let (address, word) = (temps.apply(Op::ADD, 32, &[start, own]), temps.resize(loaded, 32, Op::ZEXT));
    temps.push(Step::Store { parts: vec![word], access: MemoryAccess::plain(address, LOCAL, 1) });
    Ok(())
}
