//! The buffer intrinsics: raw, struct, typed and format. `direct/buffers.lisp` has the opcodes.

use super::AmdgpuLowering;
use super::addresses::RESOURCE;
use super::direct::constant_of;
use super::lds_loads::LdsLoad;
use crate::error::Result;
use crate::machine::{Instr, Operand, OwnedInstr, OwnedOperand};
use crate::rules::rewrite::Builder;
use crate::rules::term::{Facts, Flags, Graph, Op, Width, mask};
use crate::select::import::Importer;
use crate::select::ssa::{Behaviour, FunctionBuilder, ValueId, held_in};

/// The bit of the cache policy that makes an atomic return the old value.
pub const RETURNS: i128 = 1;

/// An access, as the instruction takes it.
struct Address {
    /// Such as `_OFFEN`.
    mode: &'static str,
    /// The VGPRs if there are any, the resource and the scalar offset.
    fields: Vec<OwnedOperand>,
    offset: i128,
}

impl AmdgpuLowering<'_, '_> {
    /// Imports `instr` if it calls a buffer intrinsic. Returns false for anything else.
    pub(super) fn import_buffer(
        &mut self,
        importer: &mut Importer<'_, '_>,
        instr: &Instr<'_>,
    ) -> Result<bool> {
        let name = instr.name().trim_start_matches("llvm.amdgcn.");
        if name == "s.buffer.load" {
            return self.scalar_buffer_load(importer, instr).map(|()| true);
        }
        let Some((kind @ ("raw" | "struct"), rest)) = name.split_once('.') else { return Ok(false) };
        let rest = rest.trim_start_matches("ptr.").trim_start_matches("atomic.");
        let Some((family @ ("buffer" | "tbuffer"), operation)) = rest.split_once('.') else {
            return Ok(false);
        };
        let (is_indexed, is_typed) = (kind == "struct", family == "tbuffer");
        if operation == "load.lds" {
            return self.buffer_to_lds(importer, instr, is_indexed).map(|()| true);
        }

        // The data come first, then the address, the format and the policy.
        let operands = instr.arguments();
        let (address_count, last_count) = (3 + usize::from(is_indexed), 1 + usize::from(is_typed));
        let data_count =
            operands.len().checked_sub(address_count + last_count).ok_or_else(|| self.lacks(instr))?;
        let (data, rest) = operands.split_at(data_count);
        let (address, last) = rest.split_at(address_count);
        let shape = importer.shape(data.first().map_or_else(|| instr.def(0), Ok)?)?;
        let is_atomic = operation.starts_with("atomic.");
        let mut key = match is_atomic || is_typed || operation.ends_with(".format") {
            true => format!("{family}.{operation}.{}x{}", shape.elements, shape.bits),
            false => format!("{family}.{operation}.{}", shape.width()),
        };
        let mut words = Vec::new();
        for operand in data {
            let value = importer.value(operand)?;
            match word_of_high_half(importer, value).filter(|_| key == "buffer.store.16") {
                Some(word) => (key, words) = ("buffer.store.high-half".to_owned(), vec![word]),
                None => words.extend(Self::words(importer, value)),
            }
        }
        let mut opcode: String = self.entry(&key, instr)?;
        let has_status = instr.defs().len() == 2;
        let returns = is_atomic && importer.is_read(instr.def(0)?)?;
        let Address { mode, fields: address, offset } =
            self.buffer_address(importer, instr, address, true)?;
        opcode.extend([
            if has_status { "_TFE" } else { "" },
            &self.entry::<String>("buffer.encoding", instr)?,
            mode,
        ]);
        opcode += if returns {
            "_RTN"
        } else if operation.starts_with("store") {
            "_exact"
        } else {
            ""
        };

        let mut fields = Vec::new();
        if !words.is_empty() {
            fields.push(held_in(self.tuple(importer, &words)?, self.vgpr));
        }
        fields.extend(address.into_iter().chain([OwnedOperand::number(offset)]));
        fields.extend(last[..last.len() - 1].iter().map(|format| format.owned()));
        let (policy, swizzles) = self.buffer_policy(instr, &last[last.len() - 1])?;
        fields.push(OwnedOperand::number(policy | if returns { RETURNS } else { 0 }));
        fields.extend((!is_atomic).then(|| OwnedOperand::number(swizzles)));
        let access = OwnedInstr::new(opcode).with_all(fields).reading("$exec");

        if data.is_empty() {
            let loaded = self.finish_load(importer, instr, access, shape.width(), 0)?;
            if operation == "load" && !is_typed && !has_status && shape.width() < 32 {
                importer.builder.function[loaded].facts.learn(&Facts::at_most(32, mask(shape.width())));
            }
            return Ok(true);
        }
        self.finish_store(importer, instr, access, returns.then_some(words.len())).map(|()| true)
    }

    /// Ends a load of `bits`, which a word of status follows if `instr` has two results. llc clears the
    /// registers before such a load. Returns all that is loaded.
    pub(super) fn finish_load(
        &self,
        importer: &mut Importer<'_, '_>,
        instr: &Instr<'_>,
        access: OwnedInstr,
        bits: Width,
        spare_words: Width,
    ) -> Result<ValueId> {
        let (data_width, has_status) = (bits.next_multiple_of(32), instr.defs().len() == 2);
        let width = data_width + 32 * (Width::from(has_status) + spare_words);
        self.class(self.vgpr, width)?;
        let loaded = importer.builder.define_fixed(
            [access.accessing(instr.memory.to_owned())],
            width,
            self.vgpr,
            Behaviour::of_load(instr),
        );
        if has_status {
            let status = importer.extract(loaded, data_width, 32);
            importer.define(instr.def(1)?, &[status])?;
        }
        Self::define_from(importer, instr, 0, loaded, bits).map(|()| loaded)
    }

    /// Ends a store or an atomic, which may return some words.
    pub(super) fn finish_store(
        &self,
        importer: &mut Importer<'_, '_>,
        instr: &Instr<'_>,
        access: OwnedInstr,
        returned: Option<usize>,
    ) -> Result<()> {
        let result = returned.map(|words| (32 * words as Width, self.vgpr));
        match importer.builder.push_fixed(
            [access.accessing(instr.memory.to_owned())],
            result.as_slice(),
            Behaviour::EFFECT,
        )[..]
        {
            [old] => Self::define_from(importer, instr, 0, old, Width::MAX),
            _ => Ok(()),
        }
    }

    /// The operand that says that an access has no scalar offset.
    pub(super) fn no_scalar_offset(&mut self, instr: &Instr<'_>) -> Result<OwnedOperand> {
        Ok(Operand::read(&self.entry::<String>("buffer.no-offset", instr)?)?.owned())
    }

    /// The bits that the instruction takes, and whether the access is swizzled.
    pub(super) fn buffer_policy(&mut self, instr: &Instr<'_>, written: &Operand<'_>) -> Result<(i128, i128)> {
        let bits = written.integer()? as i128;
        let swizzle: u8 = self.entry("buffer.swizzle-bit", instr)?;
        Ok((bits & self.entry::<i128>("policy-bits", instr)?, bits >> swizzle & 1))
    }

    /// `operands` are the resource, perhaps an index, and the two offsets.
    fn buffer_address(
        &mut self,
        importer: &mut Importer<'_, '_>,
        instr: &Instr<'_>,
        operands: &[Operand<'_>],
        folds_offset: bool,
    ) -> Result<Address> {
        let [resource, index @ .., lane_offset, scalar_offset] = operands else {
            return Err(self.lacks(instr));
        };
        let largest = if folds_offset { self.entry("buffer.largest-offset", instr)? } else { 0 };
        let lane_offset = importer.slice(lane_offset, 0, 32)?;
        let (lane_offset, offset) = split_offset(importer, lane_offset, largest);
        let index = index.first().map(|index| importer.slice(index, 0, 32)).transpose()?;
        let mode = match (index, lane_offset) {
            (None, None) => "_OFFSET",
            (None, Some(_)) => "_OFFEN",
            (Some(_), None) => "_IDXEN",
            (Some(_), Some(_)) => "_BOTHEN",
        };
        let words: Vec<ValueId> = index.into_iter().chain(lane_offset).collect();
        let mut fields = Vec::new();
        fields.extend((!words.is_empty()).then(|| held_in(importer.join(&words), self.vgpr)));
        fields.push(held_in(importer.slice(resource, 0, 128)?, self.sgpr));
        fields.push(match constant_of(importer, scalar_offset) {
            Some(0) => self.no_scalar_offset(instr)?,
            _ => held_in(importer.slice(scalar_offset, 0, 32)?, self.sgpr),
        });
        Ok(Address { mode, fields, offset })
    }

    fn buffer_to_lds(
        &mut self,
        importer: &mut Importer<'_, '_>,
        instr: &Instr<'_>,
        is_indexed: bool,
    ) -> Result<()> {
        let [resource, lds, size, address @ .., offset, policy] = instr.arguments() else {
            return Err(self.lacks(instr));
        };
        if address.len() != 2 + usize::from(is_indexed) {
            return Err(self.lacks(instr));
        }
        let opcode: String = self.entry(&format!("buffer.load.lds.{size}"), instr)?;
        // The immediate offset also moves the place in LDS, so nothing may be folded into it.
        let Address { mode, mut fields, .. } =
            self.buffer_address(importer, instr, &[&[*resource], address].concat(), false)?;
        let (policy, swizzles) = self.buffer_policy(instr, policy)?;
        fields.extend([offset.owned(), OwnedOperand::number(policy), OwnedOperand::number(swizzles)]);
        self.load_into_lds(
            importer,
            instr,
            LdsLoad { opcode: opcode + mode, fields, space: RESOURCE },
            lds,
            offset,
        )
    }
}

/// The word whose high half `value` is.
fn word_of_high_half(importer: &Importer<'_, '_>, value: ValueId) -> Option<ValueId> {
    let (node, facts) =
        (importer.builder.function[value].node, |value: ValueId| importer.builder.facts(value));
    let (Op::EXTRACT, &[word, at]) = (node.op, node.args()) else { return None };
    (facts(word).width == 32 && facts(at).constant() == Some(16)).then_some(word)
}

/// Cuts an offset into what a VGPR must hold, if anything, and a constant of at most `largest`.
fn split_offset(importer: &mut Importer<'_, '_>, offset: ValueId, largest: i128) -> (Option<ValueId>, i128) {
    let builder = &mut importer.builder;
    let (base, whole) = match builder.facts(offset).constant() {
        Some(whole) => (None, whole as i128),
        None => match base_and_constant(builder, offset, true) {
            Some((base, whole)) => (Some(base), whole as i128),
            None => return (Some(offset), 0),
        },
    };
    // The bounds check would take a negative part in the VGPR as out of range.
    let small = if whole >> 31 == 0 { whole & largest } else { 0 };
    if small == 0 && base.is_some() {
        return (Some(offset), 0);
    }
    let rest = (whole != small).then(|| builder.constant(32, whole - small));
    (base.into_iter().chain(rest).reduce(|base, rest| builder.apply(Op::ADD, 32, &[base, rest])), small)
}

/// `offset` as a sum with a constant. Unless the sum `may_carry`, the two have no bit in common.
fn base_and_constant(
    builder: &mut FunctionBuilder<'_, '_>,
    offset: ValueId,
    may_carry: bool,
) -> Option<(ValueId, u128)> {
    let (node, flags) = (builder.function[offset].node, builder.function[offset].flags);
    let &[base, second] = node.args() else { return None };
    let constant = builder.facts(second).constant()?;
    let is_disjoint = builder.facts(base).zeros & constant == constant || flags.contains(Flags::DISJOINT);
    match node.op {
        Op::ADD if may_carry => Some((base, constant)),
        Op::ADD | Op::OR | Op::XOR if is_disjoint => Some((base, constant)),
        Op::SHL if constant < 32 => {
            let (base, added) = base_and_constant(builder, base, false)?;
            Some((builder.apply(Op::SHL, 32, &[base, second]), added << constant & mask(32)))
        }
        _ => None,
    }
}
