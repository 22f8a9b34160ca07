//! Hexagon HLX. No LLVM knows it, so beside the usual lowering this folder holds a whole back end.

mod back_end;
mod check;
mod convention;
mod declaration;
mod dialect;
mod element_order;
#[cfg(any(test, feature = "fuzzing"))]
pub mod generate;
mod globals;
mod induction;
mod intrinsics;
mod isa;
mod launch;
mod loops;
mod memory;
mod output;
mod packet;
mod registers;
mod simulator;
mod stack;

use crate::error::Result;
use crate::llvm::mir::{Edits, Fields, IrFunction};
use crate::machine::{Body, Instr, MemoryOperand, Operand, OwnedInstr, OwnedOperand};
use crate::rules::lang::{LocationId, Modes, Tables};
use crate::rules::term::{Flags, Graph, Node, Op};
use crate::select::import::{Branch, Importer, Lowering};
use crate::select::ssa::{BlockId, Fixed, ValueId};
use crate::select::target::{BackEnd, Source, Target};

pub use back_end::{Code, Reference, Word, compile};
pub use convention::{Convention, Physical, preserved};
pub use globals::globals;
pub use intrinsics::{Intrinsic, intrinsic};
pub use stack::{Purpose, StackObject, stack_objects};

/// Bytes in a vector register, and in the piece of memory that one access moves.
pub const BLOCK: u32 = 2048;
pub const LANES: usize = 1024;

pub struct Hlx;

/// The state of importing one function.
struct HlxLowering<'s> {
    tables: &'s Tables,
    /// The physical registers that are read on entry, and their values.
    arguments: Vec<(String, ValueId)>,
    /// The block of the last call so far.
    last_call: Option<BlockId>,
}

impl Target for Hlx {
    fn name(&self) -> &'static str {
        "hlx"
    }

    fn default_triple(&self) -> &'static str {
        "hexagon"
    }

    fn variants(&self, source: Source<'_, '_>) -> Vec<&'static str> {
        if loops::has_loop(source.body) { vec!["loops"] } else { Vec::new() }
    }

    fn greedy_variant(&self) -> Option<&'static str> {
        Some("greedy")
    }

    fn lowering<'s>(&self, _: Source<'s, '_>, tables: &'s Tables) -> Result<Box<dyn Lowering + 's>> {
        Ok(Box::new(HlxLowering { tables, arguments: Vec::new(), last_call: None }))
    }

    fn simplify(
        &self,
        body: &mut Body<'_>,
        _: Option<IrFunction<'_, '_>>,
        _: &Fields<'_>,
        tables: &Tables,
    ) -> Result<()> {
        element_order::check(body, tables)?;
        induction::rewrite_loops(body);
        Ok(())
    }

    fn back_end(&self) -> Option<&dyn BackEnd> {
        Some(self)
    }
}

/// The first memory operand in `text`, if it has one.
fn memory_operand(text: &str) -> Option<Result<MemoryOperand<'_>>> {
    MemoryOperand::parse_all(text, |_| Some(32)).next()
}

impl HlxLowering<'_> {
    fn location(&self, name: &str) -> LocationId {
        self.tables.location_named(name).expect("the built-in files declare it")
    }

    fn operator(&self, name: &str) -> Op {
        self.tables.operators.named(name).expect("the built-in files declare it")
    }

    /// A shift by too much is poison, so the amount may be left for the hardware to read as it does, at the price of
    /// facts. Only a scalar amount for a vector is masked, once.
    fn import_shift(&self, importer: &mut Importer<'_, '_>, instr: &Instr<'_>) -> Result<bool> {
        let (amount, shape) = (importer.value(instr.operand(1)?)?, importer.shape(instr.def(0)?)?);
        let facts = *importer.builder.facts(amount);
        if !importer.spans_lanes(instr.def(0)?)
            && matches!(shape.bits, 32 | 64)
            && facts.umax() >= shape.bits.into()
        {
            let op =
                self.operator(&format!("{}.scalar", instr.opcode.trim_start_matches("G_").to_lowercase()));
            let args = [importer.value(instr.operand(0)?)?, importer.resize(amount, 32, Op::ZEXT)];
            let shifted = importer.checked(instr, Node::new(op, shape.bits, &args), Flags::NONE)?;
            return importer.define(instr.def(0)?, &[shifted]).map(|()| true);
        }
        if facts.uniform || !matches!(shape.bits, 16 | 32) || importer.shape(instr.operand(1)?)? != shape {
            return Ok(false);
        }
        let op = self.operator(&format!("{}.open", instr.opcode.trim_start_matches("G_").to_lowercase()));
        importer.each_element(instr, 0, op, instr.uses()).map(|()| true)
    }
}

impl Lowering for HlxLowering<'_> {
    fn modes(&self) -> Modes {
        Modes::default()
    }

    fn instruction<'i>(&mut self, importer: &mut Importer<'_, 'i>, instr: &Instr<'i>) -> Result<bool> {
        match (instr.opcode, instr.defs(), instr.uses()) {
            ("COPY", [def], [register])
                if register.is_physical() && self.last_call == Some(importer.builder.block()) =>
            {
                self.read_result(importer, def, register)?
            }
            _ if convention::is_call(instr) => self.import_call(importer, instr)?,
            ("COPY", [def], [register]) if register.is_physical() => {
                self.read_argument(importer, def, register)?
            }
            ("COPY", [register], [source]) if register.is_physical() => {
                self.write_register(importer, register, source)?
            }
            ("PS_jmpret", [], uses) if uses.iter().all(Operand::is_physical) => {
                importer.push_exit(Fixed::new([instr.owned()]))
            }
            ("LIFETIME_START" | "LIFETIME_END", ..) => {}
            ("G_SHL" | "G_LSHR" | "G_ASHR", ..) => return self.import_shift(importer, instr),
            ("G_FRAME_INDEX" | "G_GLOBAL_VALUE", [def], [object]) => {
                let symbol = importer.builder.symbol(OwnedOperand::address_of(object.symbol()?.to_owned()));
                let op = if instr.opcode == "G_FRAME_INDEX" { Op::FRAME } else { Op::ADDRESS };
                let address = importer.builder.apply(op, 32, &[symbol]);
                importer.define(def, &[address])?;
            }
            _ => return Ok(self.import_memory(importer, instr)? || self.import_intrinsic(importer, instr)?),
        }
        Ok(true)
    }

    fn divergent_branch(&mut self, _: &mut Importer<'_, '_>, _: &Branch<'_, '_>) -> Result<bool> {
        Ok(false)
    }

    fn jump(&self, label: OwnedOperand) -> Fixed {
        Fixed::new([OwnedInstr::new("J2_jump").with(label).clobbering("$pc")])
    }

    fn pin(&self, _copy: ValueId, _value: ValueId) -> Fixed {
        unreachable!("all lanes leave a loop together")
    }

    fn is_unclobbered(&self, _operand: &MemoryOperand<'_>) -> bool {
        false
    }

    fn live_ins(&self) -> Vec<String> {
        self.arguments.iter().map(|(name, _)| name.clone()).collect()
    }

    fn edit_fields(&self, _edits: &mut Edits) {}
}
