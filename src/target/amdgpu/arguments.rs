//! Values that arrive or leave in physical registers.

use super::Function;
use crate::error::{Error, Result};
use crate::import::Importer;
use crate::ir::{BlockId, Fixed, Step};
use crate::lang::LocationId;
use crate::mir::{Instr, OperandKind};
use crate::rewrite::Builder;
use crate::term::{Facts, Id, Op, Width};

/// The most work items in one dimension of a group.
const MAX_GROUP_SIZE: u128 = 1024;
/// Where the explicit kernel arguments start when no runtime is named.
const LEGACY_KERNARG_OFFSET: u64 = 36;

impl Function<'_, '_> {
    /// Says whether `instr` was one of these.
    pub(super) fn import_argument(
        &mut self,
        importer: &mut Importer<'_, '_>,
        instr: &Instr<'_>,
    ) -> Result<bool> {
        let value = match instr.name().strip_prefix("llvm.amdgcn.") {
            None if instr.opcode == "COPY" => return self.import_copy(importer, instr),
            Some("workitem.id.x") => self.work_item_id(importer, "workItemIDX", 0)?,
            Some("workitem.id.y") => self.work_item_id(importer, "workItemIDY", 1)?,
            Some("workitem.id.z") => self.work_item_id(importer, "workItemIDZ", 2)?,
            Some("workgroup.id.x") => self.argument(importer, "workGroupIDX")?,
            Some("workgroup.id.y") => self.argument(importer, "workGroupIDY")?,
            Some("workgroup.id.z") => self.argument(importer, "workGroupIDZ")?,
            Some("dispatch.ptr") => self.argument(importer, "dispatchPtr")?,
            Some("dispatch.id") => self.argument(importer, "dispatchID")?,
            Some("queue.ptr") => self.argument(importer, "queuePtr")?,
            Some("kernarg.segment.ptr") => self.argument(importer, "kernargSegmentPtr")?,
            Some("implicitarg.ptr") => self.implicit_arguments(importer)?,
            _ => return Ok(false),
        };
        importer.define(instr.def(0)?, &[value]).map(|()| true)
    }

    fn import_copy(&mut self, importer: &mut Importer<'_, '_>, instr: &Instr<'_>) -> Result<bool> {
        let (to, from) = (instr.def(0)?, instr.operand(0)?);
        match (to.kind, from.kind) {
            (OperandKind::Physical, _) => {
                let (location, width) = self.physical(to.bare())?;
                let value = importer.value(from)?;
                let value = importer.resize(value, width, Op::ANYEXT);
                let copy = Fixed::reading(format!("{} = COPY ", to.bare()), value, location, "");
                importer.builder.push_step(Step::Fixed(Box::new(copy)));
            }
            (_, OperandKind::Physical) if importer.builder.block() == BlockId(0) => {
                let mut value = self.preloaded(importer, from.bare())?;
                if importer.has_type(to) {
                    value = importer.resize(value, importer.width(to)?, Op::ANYEXT);
                }
                importer.define(to, &[value])?;
            }
            (_, OperandKind::Physical) => {
                return Err(Error::unsupported(format!(
                    "cannot select a read of {} after the entry block",
                    from.bare()
                )));
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn physical(&self, register: &str) -> Result<(LocationId, Width)> {
        let words = register.split('_').count().min(32) as Width;
        match register {
            "$src_shared_base" | "$src_private_base" => Ok((self.sgpr, 64)),
            _ if register[1..].split('_').all(|part| is_numbered(part, "sgpr")) => {
                Ok((self.sgpr, 32 * words))
            }
            _ if register[1..].split('_').all(|part| is_numbered(part, "vgpr")) => {
                Ok((self.vgpr, 32 * words))
            }
            _ => Err(()),
        }
        .map_err(|()| Error::unsupported(format!("cannot select a COPY of the register {register}")))
    }

    /// What `register` holds when the function starts.
    pub(super) fn preloaded(&mut self, importer: &mut Importer<'_, '_>, register: &str) -> Result<Id> {
        if let Some(&(_, value)) = self.preloaded.iter().find(|(name, _)| name == register) {
            return Ok(value);
        }
        let (location, width) = self.physical(register)?;
        let value = importer.builder.opaque(width, BlockId(0), 0);
        let function = &mut importer.builder.function;
        function[value].facts.uniform = location == self.sgpr;
        let copy = Fixed {
            defs: [(value, location)].into(),
            is_pure: true,
            ..Fixed::bare(format!("COPY {register}"))
        };
        function.blocks[0].entry.push(Step::Fixed(Box::new(copy)));
        self.preloaded.push((register.to_owned(), value));
        Ok(value)
    }

    /// The register that `argumentInfo` gives for `key`, and the mask of the bits that hold it.
    fn register_of(&mut self, importer: &mut Importer<'_, '_>, key: &str) -> Result<(Id, Option<u64>)> {
        let record = self.arguments.get(key).and_then(|field| field.records().next());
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

    fn argument(&mut self, importer: &mut Importer<'_, '_>, key: &str) -> Result<Id> {
        Ok(self.register_of(importer, key)?.0)
    }

    fn work_item_id(&mut self, importer: &mut Importer<'_, '_>, key: &str, dimension: usize) -> Result<Id> {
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

    /// A kernel finds them after its own arguments.
    fn implicit_arguments(&mut self, importer: &mut Importer<'_, '_>) -> Result<Id> {
        if !self.is_kernel() {
            return self.argument(importer, "implicitArgPtr");
        }
        let explicit = self.info.number("explicitKernArgSize").unwrap_or(0).min(u32::MAX.into());
        let names_runtime = self
            .source
            .module
            .triple
            .is_some_and(|triple| triple.contains("-amdpal") || triple.contains("-mesa3d"));
        let offset = match (self.is_hsa(), names_runtime) {
            (true, _) => explicit.next_multiple_of(8),
            (_, true) => explicit.next_multiple_of(4),
            _ => explicit.next_multiple_of(4) + LEGACY_KERNARG_OFFSET,
        };
        let (base, offset) =
            (self.argument(importer, "kernargSegmentPtr")?, importer.builder.constant(64, offset.into()));
        let base = importer.resize(base, 64, Op::ZEXT);
        Ok(importer.builder.apply(Op::ADD, 64, &[base, offset]))
    }

    pub(super) fn is_kernel(&self) -> bool {
        self.source.ir.map_or(self.arguments.get("kernargSegmentPtr").is_some(), |ir| {
            ir.has_keyword("amdgpu_kernel") || ir.has_keyword("spir_kernel")
        })
    }
}

fn is_numbered(register: &str, bank: &str) -> bool {
    register.strip_prefix(bank).is_some_and(|number| number.parse::<u16>().is_ok())
}
