//! What the hardware or the caller tells a function: ids, and pointers to the runtime's data.

use super::AmdgpuLowering;
use crate::error::{Error, Result};
use crate::machine::{Instr, OwnedInstr};
use crate::rules::rewrite::Builder;
use crate::rules::term::{Facts, Op, Width};
use crate::select::import::Importer;
use crate::select::ssa::{Behaviour, ValueId, held_in};

/// The most work items in one dimension of a group.
const MAX_GROUP_SIZE: u128 = 1024;
/// Where the explicit kernel arguments start when no runtime is named.
const LEGACY_KERNARG_OFFSET: u64 = 36;

/// The words that come before those arguments.
const LAUNCH_SIZES: [&str; 9] = [
    "ngroups.x",
    "ngroups.y",
    "ngroups.z",
    "global.size.x",
    "global.size.y",
    "global.size.z",
    "local.size.x",
    "local.size.y",
    "local.size.z",
];

/// A register, the first bit of a field in it, and the number of bits.
type BitField = (&'static str, Width, Width);

impl AmdgpuLowering<'_, '_> {
    /// Imports `instr` if it reads an id, or a pointer that the runtime provides. Returns false for anything else.
    pub(super) fn import_argument(
        &mut self,
        importer: &mut Importer<'_, '_>,
        instr: &Instr<'_>,
    ) -> Result<bool> {
        let value = match instr.name().strip_prefix("llvm.amdgcn.") {
            Some("workitem.id.x") => self.work_item_id(importer, "workItemIDX", 0)?,
            Some("workitem.id.y") => self.work_item_id(importer, "workItemIDY", 1)?,
            Some("workitem.id.z") => self.work_item_id(importer, "workItemIDZ", 2)?,
            Some("workgroup.id.x") => self.work_group_id(importer, "workGroupIDX", ("$ttmp9", 0, 32))?,
            Some("workgroup.id.y") => self.work_group_id(importer, "workGroupIDY", ("$ttmp7", 0, 16))?,
            Some("workgroup.id.z") => self.work_group_id(importer, "workGroupIDZ", ("$ttmp7", 16, 16))?,
            Some("wave.id") if self.tables.has_feature("architected-sgprs") => {
                self.field_of(importer, ("$ttmp8", 25, 5))?
            }
            Some("wavefrontsize") => importer.builder.constant(32, self.tables.layout.lanes.into()),
            Some("lds.kernel.id") => self.lds_kernel_id(importer)?,
            Some("implicit.buffer.ptr") => self.argument(importer, "implicitBufferPtr")?,
            Some("dispatch.ptr") => self.argument(importer, "dispatchPtr")?,
            Some("dispatch.id") => self.argument(importer, "dispatchID")?,
            Some("queue.ptr") => self.argument(importer, "queuePtr")?,
            Some("kernarg.segment.ptr") => self.argument(importer, "kernargSegmentPtr")?,
            Some("implicitarg.ptr") => self.implicit_arguments(importer)?,
            _ => match LAUNCH_SIZES
                .iter()
                .position(|&name| instr.name().strip_prefix("llvm.r600.read.") == Some(name))
            {
                Some(word) => self.launch_size(importer, instr, word)?,
                None => return Ok(false),
            },
        };
        importer.define(instr.def(0)?, &[value]).map(|()| true)
    }

    fn launch_size(
        &mut self,
        importer: &mut Importer<'_, '_>,
        instr: &Instr<'_>,
        word: usize,
    ) -> Result<ValueId> {
        if self.is_hsa() {
            return Err(Error::unsupported(format!("cannot select {} for HSA", instr.name()))
                .help("HSA gives the sizes of a launch through llvm.amdgcn.dispatch.ptr"));
        }
        let segment = held_in(self.argument(importer, "kernargSegmentPtr")?, self.sgpr);
        let load = OwnedInstr::new("S_LOAD_DWORD_IMM").with(segment).with(4 * word as i128).with(0);
        let load = load.accessing("(dereferenceable invariant load (s32), addrspace 4)");
        Ok(importer.builder.define_fixed([load], 32, self.sgpr, Behaviour::PURE))
    }

    fn work_group_id(
        &mut self,
        importer: &mut Importer<'_, '_>,
        key: &str,
        field: BitField,
    ) -> Result<ValueId> {
        if !self.tables.has_feature("architected-sgprs") {
            return self.argument(importer, key);
        }
        let value = self.field_of(importer, field)?;
        // The hardware leaves the half for the third id clear unless a kernel asks for it.
        let declines = |attribute: &str| self.source.attribute(attribute).is_some();
        if key == "workGroupIDY"
            && self.is_kernel()
            && declines("amdgpu-no-workgroup-id-z")
            && declines("amdgpu-no-cluster-id-z")
        {
            let register = self.preloaded(importer, field.0)?;
            importer.builder.function[register].facts.learn(&Facts::at_most(32, 0xffff));
            return Ok(register);
        }
        Ok(value)
    }

    fn field_of(
        &mut self,
        importer: &mut Importer<'_, '_>,
        (register, first, bits): BitField,
    ) -> Result<ValueId> {
        let register = self.preloaded(importer, register)?;
        let field = importer.extract(register, first, bits);
        Ok(importer.resize(field, 32, Op::ZEXT))
    }

    fn lds_kernel_id(&mut self, importer: &mut Importer<'_, '_>) -> Result<ValueId> {
        match self.source.ir.and_then(|ir| ir.attached_integers("llvm.amdgcn.lds.kernel.id")).as_deref() {
            Some(&[own]) => Ok(importer.builder.constant(32, own as i128)),
            _ => self.argument(importer, "LDSKernelId"),
        }
    }

    /// The register that `argumentInfo` gives for `key`, and the mask of the bits that hold it.
    fn register_of(&mut self, importer: &mut Importer<'_, '_>, key: &str) -> Result<(ValueId, Option<u64>)> {
        let record = self.arguments.records(key).next();
        let register = record
            .and_then(|record| record.value("reg"))
            .filter(|register| register.starts_with('$'))
            .ok_or_else(|| {
                Error::unsupported(format!(
                    "cannot select a read of `{key}`, which `argumentInfo` puts in no register"
                ))
                .help("if the function has an `amdgpu-no-...` attribute for it, remove that")
            })?;
        Ok((self.preloaded(importer, register)?, record.and_then(|record| record.number("mask"))))
    }

    pub(super) fn argument(&mut self, importer: &mut Importer<'_, '_>, key: &str) -> Result<ValueId> {
        Ok(self.register_of(importer, key)?.0)
    }

    fn work_item_id(
        &mut self,
        importer: &mut Importer<'_, '_>,
        key: &str,
        dimension: usize,
    ) -> Result<ValueId> {
        let required = self
            .source
            .ir
            .and_then(|ir| ir.attached_integers("reqd_work_group_size")?.get(dimension).copied());
        let allowed = self
            .source
            .attribute("amdgpu-flat-work-group-size")
            .and_then(|sizes| sizes.split_once(',')?.1.trim().parse().ok());
        let largest = required.or(allowed).unwrap_or(MAX_GROUP_SIZE).clamp(1, MAX_GROUP_SIZE) - 1;
        if largest == 0 {
            return Ok(importer.builder.constant(32, 0));
        }
        let bound = Facts::at_most(32, largest);
        let (register, mask) = self.register_of(importer, key)?;
        let builder = &mut importer.builder;
        let Some(mask) = mask.filter(|&mask| mask != 0) else {
            builder.function[register].facts.learn(&bound);
            return Ok(register);
        };
        let offset = builder.constant(32, mask.trailing_zeros().into());
        let field = builder.constant(32, i128::from(mask >> mask.trailing_zeros()) & bound.umax() as i128);
        let shifted = builder.apply(Op::LSHR, 32, &[register, offset]);
        Ok(builder.apply(Op::AND, 32, &[shifted, field]))
    }

    /// The pointer to the hidden arguments. A kernel finds those after its own.
    fn implicit_arguments(&mut self, importer: &mut Importer<'_, '_>) -> Result<ValueId> {
        if !self.is_kernel() {
            return self.argument(importer, "implicitArgPtr");
        }
        let base = self.argument(importer, "kernargSegmentPtr")?;
        let offset = importer.builder.constant(64, self.hidden_arguments_offset().into());
        let base = importer.resize(base, 64, Op::ZEXT);
        Ok(importer.builder.apply(Op::ADD, 64, &[base, offset]))
    }

    pub(super) fn hidden_arguments_offset(&self) -> u64 {
        let explicit = self.info.number("explicitKernArgSize").unwrap_or(0).min(u32::MAX.into());
        match (self.is_hsa(), self.is_for_graphics_runtime()) {
            (true, _) => explicit.next_multiple_of(8),
            (_, true) => explicit.next_multiple_of(4),
            _ => explicit.next_multiple_of(4) + LEGACY_KERNARG_OFFSET,
        }
    }

    pub(super) fn is_kernel(&self) -> bool {
        self.source.ir.map_or(self.arguments.get("kernargSegmentPtr").is_some(), super::is_kernel)
    }
}
