//! Kernel arguments that the hardware loads into SGPRs before the kernel starts.
//!
//! `inreg` asks for that, and SelectionDAG does it, but the IR translator writes plain loads. The preloaded words come
//! after the other user SGPRs, so the work-group ids move up.

use super::AmdgpuLowering;
use super::addresses::CONSTANT;
use crate::error::Result;
use crate::llvm::mir::{Edits, IrType};
use crate::machine::text::split_outside;
use crate::machine::{Instr, MemoryOperand, Operand};
use crate::rules::term::{Graph, Op, Width};
use crate::select::import::Importer;
use crate::select::ssa::ValueId;
use crate::select::target::Source;

const MAX_USER_SGPRS: u64 = 16;
/// The hidden arguments that may be preloaded: the number of groups, their size, and the size of the last.
const PRELOADABLE_HIDDEN_BYTES: u64 = 24;

#[derive(Clone, Copy, Debug)]
pub struct Preload {
    first_sgpr: u64,
    words: u64,
}

impl AmdgpuLowering<'_, '_> {
    /// As many of the first arguments as are `inreg` and fit. If that is all of them, the hidden ones that the kernel
    /// reads follow.
    pub(super) fn plan_preload(&self) -> Option<Preload> {
        let ir = self
            .source
            .ir
            .filter(|_| self.tables.has_feature("kernarg-preload") && self.is_kernel() && self.is_hsa())?;
        if self.arguments.get("kernargSegmentPtr").is_none()
            || self.arguments.get("firstKernArgPreloadReg").is_some()
        {
            return None;
        }
        let first_sgpr = self.user_sgprs().into();
        let room = 4 * MAX_USER_SGPRS.saturating_sub(first_sgpr);
        let (mut bytes, mut are_all_preloaded) = (0u64, true);
        for mut parameter in ir.parameters() {
            let ty = IrType::parse(&mut parameter, self.source.module);
            let Some(ty) = ty
                .filter(|ty| ty.size() <= room && split_outside(parameter, b' ').any(|word| word == "inreg"))
            else {
                are_all_preloaded = false;
                break;
            };
            let end = bytes.next_multiple_of(ty.align()) + ty.size();
            are_all_preloaded &= end <= room && matches!(ty, IrType::Leaf(_) | IrType::Vector(..));
            if end > room {
                break;
            }
            bytes = end;
        }
        if are_all_preloaded {
            let hidden = bytes.next_multiple_of(8);
            let ends = hidden_loads(self.source).into_iter().map(|end| hidden + end);
            bytes = ends.filter(|&end| end <= room).fold(bytes, u64::max);
        }
        (bytes > 0).then_some(Preload { first_sgpr, words: bytes.div_ceil(4) })
    }

    /// Where the hardware puts what the input expects in `register`.
    pub(super) fn after_preload(&self, register: &str) -> String {
        let number = register.strip_prefix("$sgpr").and_then(|number| number.parse::<u64>().ok());
        match self.preload.zip(number) {
            Some((preload, number)) if number >= preload.first_sgpr => {
                format!("$sgpr{}", number + preload.words)
            }
            _ => register.to_owned(),
        }
    }

    /// Imports `instr` if it loads preloaded arguments. Returns false for anything else.
    pub(super) fn import_preloaded_argument(
        &mut self,
        importer: &mut Importer<'_, '_>,
        instr: &Instr<'_>,
    ) -> Result<bool> {
        let Some(preload) = self.preload.filter(|_| instr.opcode == "G_LOAD") else { return Ok(false) };
        let (def, pointer) = (instr.def(0)?, instr.operand(0)?);
        let width = importer.width(def)?;
        if importer.address_space(pointer)? != CONSTANT || self.plain_load_bits(instr) != Some(width.into()) {
            return Ok(false);
        }
        let address = importer.value(pointer)?;
        let (base, offset) = base_and_offset(importer, address);
        let end = offset.saturating_add(width.div_ceil(8).into());
        if base != self.argument(importer, "kernargSegmentPtr")? || end > 4 * preload.words {
            return Ok(false);
        }
        let (mut sgpr, last) = (preload.first_sgpr + offset / 4, preload.first_sgpr + (end - 1) / 4);
        let mut parts = Vec::new();
        while sgpr <= last {
            let is_pair = sgpr.is_multiple_of(2) && sgpr < last;
            let register =
                if is_pair { format!("$sgpr{sgpr}_sgpr{}", sgpr + 1) } else { format!("$sgpr{sgpr}") };
            parts.push(self.live_in(importer, &register)?);
            sgpr += 1 + u64::from(is_pair);
        }
        let words = importer.join(&parts);
        let value = importer.extract(words, 8 * (offset % 4) as Width, width);
        importer.define(def, &[value]).map(|()| true)
    }

    fn plain_load_bits(&self, load: &Instr<'_>) -> Option<u32> {
        let memory = MemoryOperand::parse_all(load.memory, |space| self.tables.layout.pointer_bits(space))
            .next()?
            .ok()?;
        (!memory.has("volatile") && !memory.is_atomic()).then_some(memory.bits)
    }

    pub(super) fn declare_preload(&self, edits: &mut Edits) {
        let Some(Preload { first_sgpr, words }) = self.preload else { return };
        self.declare_preloaded_sgprs(first_sgpr, words, edits);
        for key in super::fields::SYSTEM_SGPRS {
            if let Some(register) = self.arguments.records(key).next().and_then(|record| record.value("reg"))
            {
                let moved = format!("{{ reg: '{}' }}", self.after_preload(register));
                edits.set(&["machineFunctionInfo", "argumentInfo", key], moved);
            }
        }
    }
}

fn base_and_offset(importer: &Importer<'_, '_>, mut address: ValueId) -> (ValueId, u64) {
    let (function, mut offset) = (&importer.builder.function, 0u64);
    while let (Op::ADD, &[base, added]) = (function[address].node.op, function[address].node.args())
        && let Some(added) = function.facts(added).constant()
    {
        (address, offset) = (base, offset.wrapping_add(added as u64));
    }
    (address, offset)
}

/// Where each load of a preloadable hidden argument ends, in bytes from the first of them.
fn hidden_loads(source: Source<'_, '_>) -> Vec<u64> {
    let definitions = source.body.definitions();
    let definition = |operand: &Operand<'_>| definitions[operand.register()? as usize];
    let end = |load: &Instr<'_>| {
        let (mut pointer, mut offset) = (definition(load.uses().first()?)?, 0);
        if let ("G_PTR_ADD", [base, added]) = (pointer.opcode, pointer.uses()) {
            let added = definition(added).filter(|added| added.opcode == "G_CONSTANT")?;
            (pointer, offset) =
                (definition(base)?, u64::try_from(added.uses().first()?.integer().ok()?).ok()?);
        }
        let ty = source.body.type_of(load.defs().first()?)?;
        let bytes = u64::from(ty.element_bits(|_| None)?) * u64::from(ty.elements) / 8;
        let is_hidden =
            pointer.intrinsic() == Some("llvm.amdgcn.implicitarg.ptr") && !load.memory.contains("volatile");
        offset.checked_add(bytes).filter(|&end| is_hidden && end <= PRELOADABLE_HIDDEN_BYTES)
    };
    source.body.instrs().filter(|instr| instr.opcode == "G_LOAD").filter_map(end).collect()
}
