//! Addresses of globals and stack objects, and casts between address spaces.

use super::AmdgpuLowering;
use super::operands::physical;
use crate::error::Result;
use crate::machine::text::is_plain;
use crate::machine::{Instr, Operand, OwnedInstr, OwnedOperand};
use crate::rules::rewrite::Builder;
use crate::rules::term::{Facts, Flags, Node, Op, Width};
use crate::select::import::{Importer, cannot_select};
use crate::select::ssa::{Behaviour, ValueId};

const FLAT: u8 = 0;
pub const GLOBAL: u8 = 1;
pub const REGION: u8 = 2;
pub const LOCAL: u8 = 3;
pub const CONSTANT: u8 = 4;
pub const PRIVATE: u8 = 5;
/// Constant memory, by the low word of the address.
const SHORT_CONSTANT: u8 = 6;
pub const RESOURCE: u8 = 8;

const RETURN_ADDRESS: &str = "$sgpr30_sgpr31";

/// A wave's scratch memory is smaller than this on every processor.
const MAX_FRAME_ADDRESS: u128 = (1 << 24) - 1;

impl AmdgpuLowering<'_, '_> {
    /// Imports `instr` if it makes or casts an address, or accesses memory that has no tiles. Returns false for anything else.
    pub(super) fn import_address(
        &mut self,
        importer: &mut Importer<'_, '_>,
        instr: &Instr<'_>,
    ) -> Result<bool> {
        let value = match instr.name() {
            _ if reaches_gds(importer, instr) => {
                return self
                    .import_direct(importer, instr, instr.opcode)?
                    .then_some(true)
                    .ok_or_else(|| self.lacks(instr));
            }
            "llvm.amdgcn.groupstaticsize" if self.links_lds() => {
                self.absolute_address(importer, "@llvm.amdgcn.groupstaticsize", 32)
            }
            "llvm.amdgcn.groupstaticsize" => importer.builder.constant(32, self.segments().lds.size.into()),
            "llvm.amdgcn.reloc.constant" => {
                let name = self
                    .source
                    .module
                    .metadata_string(instr.operand(1)?.literal())
                    .ok_or_else(|| self.lacks(instr))?;
                let symbol = if name.chars().all(is_plain)
                    && !name.starts_with(|first: char| first.is_ascii_digit())
                {
                    format!("@{name}")
                } else {
                    format!("@\"{name}\"")
                };
                if !self.source.module.has_symbol(&symbol) {
                    self.globals.push(format!("{symbol} = external global i32"));
                }
                self.absolute_address(importer, &symbol, 32)
            }
            "llvm.returnaddress" => self.return_address(importer, instr)?,
            "G_GLOBAL_VALUE" => self.global_address(importer, instr)?,
            "G_FRAME_INDEX" => {
                let object =
                    importer.builder.symbol(OwnedOperand::address_of(instr.operand(0)?.symbol()?.to_owned()));
                let address = importer.builder.apply(Op::FRAME, 32, &[object]);
                importer.builder.function[address].facts.learn(&Facts::at_most(32, MAX_FRAME_ADDRESS));
                address
            }
            "G_ADDRSPACE_CAST" | "llvm.amdgcn.addrspacecast.nonnull" => {
                return self.cast(importer, instr).map(|()| true);
            }
            name @ ("llvm.amdgcn.is.shared" | "llvm.amdgcn.is.private") => {
                let aperture =
                    self.aperture(importer, if name.ends_with("shared") { LOCAL } else { PRIVATE })?;
                let high = importer.slice(instr.operand(1)?, 32, 32)?;
                importer.builder.apply(Op::EQ, 1, &[high, aperture])
            }
            _ => return Ok(false),
        };
        importer.define(instr.def(0)?, &[value]).map(|()| true)
    }

    /// A function knows only its own, and a kernel or a shader has none.
    fn return_address(&mut self, importer: &mut Importer<'_, '_>, instr: &Instr<'_>) -> Result<ValueId> {
        if instr.operand(1)?.integer()? != 0 || self.info.boolean("isEntryFunction") == Some(true) {
            return Ok(importer.builder.constant(64, 0));
        }
        let copy = vec![OwnedInstr::copy_of(physical(RETURN_ADDRESS))];
        Ok(self.read_on_entry(importer, RETURN_ADDRESS, copy, 64, self.sgpr))
    }

    fn global_address(&mut self, importer: &mut Importer<'_, '_>, instr: &Instr<'_>) -> Result<ValueId> {
        let (name, module, space) =
            (instr.operand(0)?.symbol()?, self.source.module, importer.address_space(instr.def(0)?)?);
        if space == LOCAL && self.is_placed_by_linker(name) {
            return Ok(self.absolute_address(importer, name, 32));
        }
        if matches!(space, LOCAL | REGION) {
            let address = match module
                .attached_integers(module.global(name).unwrap_or(""), "absolute_symbol")
                .as_deref()
            {
                Some(&[address, end]) if end == address.wrapping_add(1) => Some(address as u64),
                // A function cannot know what its callers have placed.
                _ if self.info.boolean("isEntryFunction") == Some(false) => None,
                _ => self.segments().address(name),
            };
            let refusal = || {
                cannot_select(
                    &format!("G_GLOBAL_VALUE of {name}, an LDS variable with no fixed address,"),
                    self.tables,
                )
            };
            return Ok(importer.builder.constant(32, address.ok_or_else(refusal)?.into()));
        }
        let width = importer.width(instr.def(0)?)?;
        let address = if self.is_for_graphics_runtime() {
            self.absolute_address(importer, name, width)
        } else if module.is_local(name) {
            let symbol = importer.builder.symbol(OwnedOperand::address_of(name.to_owned()));
            importer.builder.apply(Op::ADDRESS, 64, &[symbol])
        } else {
            self.address_from_table(importer, name)?
        };
        Ok(importer.extract(address, 0, width.min(64)))
    }

    /// For a runtime that writes addresses into the code when it loads that.
    fn absolute_address(&self, importer: &mut Importer<'_, '_>, symbol: &str, width: Width) -> ValueId {
        let word = |half: &str| {
            let half =
                OwnedOperand::address_of(symbol.to_owned()).with_target_flags(format!("amdgpu-abs32-{half}"));
            importer.builder.define_fixed(
                [OwnedInstr::new("S_MOV_B32").with(half)],
                32,
                self.sgpr,
                Behaviour::PURE,
            )
        };
        let words: Vec<ValueId> =
            ["lo", "hi"].into_iter().take(if width > 32 { 2 } else { 1 }).map(word).collect();
        importer.join(&words)
    }

    /// From the global offset table.
    fn address_from_table(&mut self, importer: &mut Importer<'_, '_>, symbol: &str) -> Result<ValueId> {
        let entry = self.temporary_in("entry", self.sgpr, 64)?;
        let halves = ["amdgpu-gotprel32-lo", "amdgpu-gotprel32-hi"]
            .map(|half| OwnedOperand::address_of(symbol.to_owned()).with_target_flags(half));
        let find =
            OwnedInstr::new("SI_PC_ADD_REL_OFFSET").defining(&entry).with_all(halves).clobbering("$scc");
        let load = OwnedInstr::new("S_LOAD_DWORDX2_IMM").with(entry.as_use()).with(0).with(0);
        let load = load.accessing("(dereferenceable invariant load (s64) from got, addrspace 4)");
        Ok(importer.builder.define_fixed([find, load], 64, self.sgpr, Behaviour::PURE))
    }

    pub(super) fn widen_short_pointer(
        &self,
        importer: &mut Importer<'_, '_>,
        space: u8,
        pointer: ValueId,
    ) -> (u8, ValueId) {
        if space != SHORT_CONSTANT {
            return (space, pointer);
        }
        let high =
            importer.builder.constant(32, self.info.number("highBitsOf32BitAddress").unwrap_or(0).into());
        (CONSTANT, importer.join(&[pointer, high]))
    }

    fn cast(&mut self, importer: &mut Importer<'_, '_>, instr: &Instr<'_>) -> Result<()> {
        let (def, source) = (instr.def(0)?, instr.arguments().first().ok_or_else(|| self.lacks(instr))?);
        let space = |operand: &Operand<'_>| self.source.body.type_of(operand)?.address_space();
        let (Some(from), Some(to)) = (space(source), space(def)) else { return Err(self.lacks(instr)) };
        let (shape, may_be_null, mut parts) =
            (importer.shape(source)?, instr.intrinsic().is_none(), Vec::new());
        for index in 0..shape.elements {
            let pointer = importer.slice(source, index * shape.bits, shape.bits)?;
            let (from, pointer) = self.widen_short_pointer(importer, from, pointer);
            let checked =
                |importer: &mut Importer<'_, '_>, op: Result<Op>, width: Width, args: &[ValueId]| {
                    importer.checked(instr, Node::new(op?, width, args), Flags::NONE)
                };
            parts.push(match (from, to) {
                (FLAT | GLOBAL | CONSTANT, FLAT | GLOBAL | CONSTANT) => pointer,
                (FLAT, LOCAL | PRIVATE) if may_be_null => {
                    checked(importer, self.operator("amdgcn.flat-to-segment"), 32, &[pointer])?
                }
                (FLAT, LOCAL | PRIVATE) | (FLAT | GLOBAL | CONSTANT, SHORT_CONSTANT) => {
                    importer.extract(pointer, 0, 32)
                }
                (LOCAL | PRIVATE, FLAT) => {
                    let halves = [pointer, self.aperture(importer, from)?];
                    let op =
                        if may_be_null { self.operator("amdgcn.segment-to-flat") } else { Ok(Op::CONCAT) };
                    checked(importer, op, 64, &halves)?
                }
                // No address in the one space means anything in the other.
                _ => importer.builder.undef(importer.shape(def)?.bits),
            });
        }
        importer.define(def, &parts)
    }

    /// The high word of the flat addresses that reach `space`.
    pub(super) fn aperture(&mut self, importer: &mut Importer<'_, '_>, space: u8) -> Result<ValueId> {
        let register = if space == LOCAL { "$src_shared_base" } else { "$src_private_base" };
        // Only the high word becomes a value. A copy of both to VGPRs would name a half that has no encoding.
        let both = self.temporary_in("aperture", self.sgpr, 64)?;
        let high = OwnedInstr::copy_of(both.as_use().with_subregister("sub1"));
        let copies = vec![OwnedInstr::copy_of(physical(register)).defining(both), high];
        Ok(self.read_on_entry(importer, register, copies, 32, self.sgpr))
    }
}

fn reaches_gds(importer: &Importer<'_, '_>, instr: &Instr<'_>) -> bool {
    let pointer = instr.uses().get(usize::from(instr.opcode == "G_STORE"));
    !instr.memory.is_empty()
        && instr.intrinsic().is_none()
        && pointer.is_some_and(|pointer| importer.address_space(pointer).is_ok_and(|space| space == REGION))
}
