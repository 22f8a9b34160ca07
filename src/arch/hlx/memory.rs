//! Loads and stores of vectors, masked or not. Each block that one moves is an access of its own.

use super::{BLOCK, HlxLowering, Intrinsic, intrinsic, memory_operand};
use crate::error::{Error, Result};
use crate::machine::{Instr, MemoryOperand, Operand};
use crate::rules::term::{Access, Flags, Graph, Node, Op};
use crate::select::import::Importer;
use crate::select::ssa::ValueId;

/// The address space that `targets/hlx/` keeps for blocks.
const BLOCKS: u8 = 1;
/// For an intrinsic that has no memory operand, and for the load inside a masked store.
const SOME_LOAD: &str = "(load (s16384), align 2048)";
const SOME_STORE: &str = "(store (s16384), align 2048)";

/// An address, and what is known of the access there.
struct Place<'a> {
    address: ValueId,
    operand: MemoryOperand<'a>,
    /// The bits of each lane: those of one block, or of two.
    width: u16,
}

impl HlxLowering<'_> {
    /// Imports `instr` if it loads or stores a vector. Returns false for anything else.
    pub(super) fn import_memory<'a>(
        &self,
        importer: &mut Importer<'_, 'a>,
        instr: &Instr<'a>,
    ) -> Result<bool> {
        let pointers =
            instr.uses().iter().filter_map(|operand| importer.body.type_of(operand)?.address_space());
        if let Some(space) = pointers.max().filter(|&space| space != 0) {
            return Err(Error::unsupported(format!(
                "cannot select address space {space} for {}",
                self.tables.processor
            )));
        }
        let registers: Vec<&Operand<'a>> =
            instr.uses().iter().filter(|operand| operand.register().is_some()).collect();
        match (instr.opcode, intrinsic(instr, self.tables), instr.defs(), &registers[..]) {
            ("G_LOAD", _, [def], [pointer])
            | (_, Some(Intrinsic::Load { is_masked: false }), [def], [pointer])
                if importer.spans_lanes(def) =>
            {
                let place = self.place(importer, instr, pointer, def, SOME_LOAD)?;
                let value = self.load(importer, &place);
                importer.define(def, &[value])?;
            }
            ("G_STORE", _, [], [data, pointer])
            | (_, Some(Intrinsic::Store { is_masked: false }), [], [pointer, data])
                if importer.spans_lanes(data) =>
            {
                let (place, value) =
                    (self.place(importer, instr, pointer, data, SOME_STORE)?, importer.value(data)?);
                self.store(importer, &place, value);
            }
            (_, Some(Intrinsic::Load { is_masked: true }), [def], [pointer, mask, other]) => {
                let place = self.place(importer, instr, pointer, def, SOME_LOAD)?;
                let (loaded, other) = (self.load(importer, &place), importer.value(other)?);
                let value = blend(importer, instr, mask, loaded, other)?;
                importer.define(def, &[value])?;
            }
            (_, Some(Intrinsic::Store { is_masked: true }), [], [data, pointer, mask]) => {
                let place = self.place(importer, instr, pointer, data, SOME_STORE)?;
                let operand = memory_operand(SOME_LOAD).expect("it is one")?;
                let (new, old) = (importer.value(data)?, self.load(importer, &Place { operand, ..place }));
                let value = blend(importer, instr, mask, new, old)?;
                self.store(importer, &place, value);
            }
            ("G_LOAD" | "G_ZEXTLOAD" | "G_SEXTLOAD" | "G_STORE", ..) => {
                return self.check_scalar(importer, instr).map(|()| false);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn check_scalar(&self, importer: &Importer<'_, '_>, instr: &Instr<'_>) -> Result<()> {
        let Some(operand) = memory_operand(instr.memory).transpose()? else { return Ok(()) };
        let is_vector = instr.defs().iter().any(|def| importer.spans_lanes(def));
        if is_vector || operand.is_atomic() {
            return Err(Error::unsupported(
                "cannot compile an atomic access, or an extending load of a vector",
            )
            .help("use plain accesses"));
        }
        Ok(())
    }

    /// The hardware silently rounds an address down to a block. So an access must be aligned to one, unless it is an
    /// HLX intrinsic, which asks for that rounding.
    fn place<'a>(
        &self,
        importer: &mut Importer<'_, 'a>,
        instr: &Instr<'a>,
        pointer: &Operand<'_>,
        data: &Operand<'_>,
        default: &'static str,
    ) -> Result<Place<'a>> {
        let (is_own, is_masked) =
            (instr.name().starts_with("llvm.hexagon."), instr.name().starts_with("llvm.masked."));
        let (written, shape) = (memory_operand(instr.memory).transpose()?, importer.shape(data)?);
        let immediate = instr.uses().iter().find_map(|operand| u64::try_from(operand.immediate()?).ok());
        let align = written.as_ref().map(MemoryOperand::align).or(immediate).unwrap_or(1);
        let operand = written.map_or_else(|| memory_operand(default).expect("it is one"), Ok)?;
        let what = if is_masked { "a masked access" } else { "a vector access" };
        let refusal = |reason: String| Error::unsupported(format!("cannot compile {what} that {reason}"));
        if !importer.spans_lanes(data) || shape.bits < 8 || !matches!(shape.width(), 16 | 32) {
            return Err(refusal(format!("is not of one or two blocks of {BLOCK} bytes"))
                .help("to widen or pack such a vector would move data between lanes; keep halfwords or bytes in memory"));
        }
        if operand.is_atomic() || is_masked && operand.has("volatile") {
            let reason = if operand.is_atomic() { "is atomic" } else { "is volatile" };
            return Err(refusal(reason.into())
                .help("HLX reads and writes whole blocks, the inactive lanes too, and none atomically"));
        }
        if align < BLOCK.into() && !is_own {
            return Err(refusal(format!("is aligned to only {align} of {BLOCK} bytes"))
                .help(format!("if the address is a multiple of {BLOCK}, say so: `__builtin_assume_aligned(pointer, {BLOCK})`")));
        }
        importer.address_space(pointer)?;
        Ok(Place { address: importer.value(pointer)?, operand, width: shape.width() })
    }

    /// The address and the access, as operands of a load or a store.
    fn operands<'a>(&self, importer: &mut Importer<'_, 'a>, place: &Place<'a>) -> Vec<ValueId> {
        let mut block = |skipped: u16| {
            let access = Access {
                time: importer.builder.now(),
                skipped,
                bits: 16,
                space: BLOCKS,
                log2_align: BLOCK.ilog2() as u8,
                volatile: place.operand.has("volatile"),
                atomic: false,
                read_only: false,
                wholly_used: false,
                per_lane: true,
            };
            importer.builder.function.accesses.insert(access.time, place.operand.clone());
            importer.mark(access)
        };
        let first = block(0);
        if place.width == 16 {
            vec![place.address, first]
        } else {
            vec![first, place.address, block(BLOCK as u16)]
        }
    }

    fn load<'a>(&self, importer: &mut Importer<'_, 'a>, place: &Place<'a>) -> ValueId {
        let op = if place.width == 16 { Op::LOAD } else { self.operator("load.pair") };
        let operands = self.operands(importer, place);
        let value = importer.builder.apply(op, place.width, &operands);
        if place.operand.has("volatile") {
            importer.effect(Op::KEEP, &[value]);
        }
        value
    }

    fn store<'a>(&self, importer: &mut Importer<'_, 'a>, place: &Place<'a>, value: ValueId) {
        let op = if place.width == 16 { Op::STORE } else { self.operator("store.pair") };
        let operands = [vec![value], self.operands(importer, place)].concat();
        importer.effect(op, &operands);
    }
}

/// The elements of `chosen` where `mask` is set, and elsewhere those of `other`.
fn blend(
    importer: &mut Importer<'_, '_>,
    instr: &Instr<'_>,
    mask: &Operand<'_>,
    chosen: ValueId,
    other: ValueId,
) -> Result<ValueId> {
    let (count, width) = (importer.shape(mask)?.elements, importer.builder.facts(chosen).width);
    if importer.builder.facts(other).width != width || !width.is_multiple_of(count) {
        return Err(Error::invalid(format!("the operands of {} differ in their types", instr.name())));
    }
    let (bits, mut elements) = (width / count, Vec::new());
    for index in 0..count {
        let [chosen, other] = [chosen, other].map(|value| importer.extract(value, index * bits, bits));
        let node = Node::new(Op::SELECT, bits, &[importer.element(mask, index)?, chosen, other]);
        elements.push(importer.checked(instr, node, Flags::NONE)?);
    }
    Ok(importer.join(&elements))
}
