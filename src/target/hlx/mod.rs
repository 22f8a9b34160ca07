//! Hexagon HLX. No LLVM knows it, so beside the usual lowering this folder holds a whole back end.

mod back_end;
mod convention;
mod element_order;
mod intrinsics;
pub mod isa;
mod memory;
mod objects;
mod output;
pub mod packet;

use super::{BackEnd, Source, Target};
use crate::error::{Error, Result};
use crate::import::{Branch, Importer, Lowering};
use crate::ir::{BlockId, Fixed, Step};
use crate::lang::{LocationId, Modes, Tables};
use crate::mir::{Edits, Instr, MemoryOperand, Operand, OperandKind};
use crate::term::{Graph, Id, Op, Width};

pub use back_end::{Code, Word, compile};
pub use convention::{Convention, Physical, preserved};
pub use intrinsics::{Intrinsic, intrinsic};
pub use objects::{StackObject, globals, stack_objects};

/// Bytes in a vector register, and in the piece of memory that one access moves.
pub const BLOCK: u32 = 2048;
pub const LANES: usize = 1024;

pub struct Hlx;

/// The state of importing one function.
struct Function<'s> {
    tables: &'s Tables,
    /// The physical registers that are read on entry, and their values.
    arguments: Vec<(String, Id)>,
}

impl Target for Hlx {
    fn name(&self) -> &'static str {
        "hlx"
    }

    fn default_triple(&self) -> &'static str {
        "hexagon"
    }

    fn variants(&self, source: Source<'_, '_>) -> Vec<&'static str> {
        if has_loop(source) { vec!["loops"] } else { Vec::new() }
    }

    fn greedy_variant(&self) -> Option<&'static str> {
        Some("greedy")
    }

    fn lowering<'s>(&self, source: Source<'s, '_>, tables: &'s Tables) -> Result<Box<dyn Lowering + 's>> {
        element_order::check(source.body, tables)?;
        Ok(Box::new(Function { tables, arguments: Vec::new() }))
    }

    fn back_end(&self) -> Option<&dyn BackEnd> {
        Some(self)
    }
}

/// Takes away the blocks that no other leads to, until only those in or after a loop are left.
fn has_loop(source: Source<'_, '_>) -> bool {
    let mut edges: Vec<(u32, u32)> = Vec::new();
    for block in &source.body.blocks {
        let jumps =
            block.instrs.iter().filter(|instr| instr.opcode.starts_with("G_BR")).flat_map(Instr::uses);
        let named = jumps
            .filter_map(|operand| if let OperandKind::Block(to) = operand.kind { Some(to) } else { None });
        edges.extend(named.chain(block.listed_successors()).map(|to| (block.number, to)));
    }
    // Takes away the blocks that nothing enters, until only loops are left.
    let mut entering = rustc_hash::FxHashMap::<u32, u32>::default();
    edges.iter().for_each(|edge| *entering.entry(edge.1).or_default() += 1);
    edges.sort_unstable();
    let numbers = source.body.blocks.iter().map(|block| block.number);
    let mut free: Vec<u32> = numbers.filter(|number| !entering.contains_key(number)).collect();
    while let Some(block) = free.pop() {
        let first = edges.partition_point(|edge| edge.0 < block);
        for &(_, to) in edges[first..].iter().take_while(|edge| edge.0 == block) {
            match entering.remove(&to) {
                Some(1) => free.push(to),
                Some(count) => _ = entering.insert(to, count - 1),
                None => {}
            }
        }
    }
    !entering.is_empty()
}

impl Function<'_> {
    fn location(&self, name: &str) -> LocationId {
        self.tables.location_named(name).expect("the built-in files declare it")
    }

    fn operator(&self, name: &str) -> Op {
        self.tables.operators.named(name).expect("the built-in files declare it")
    }

    /// The location of the physical `register`, which passes `value`, and the bits that it has for each lane.
    fn seat(
        &self,
        importer: &Importer<'_, '_>,
        register: &Operand<'_>,
        value: &Operand<'_>,
    ) -> Result<(LocationId, Width)> {
        let physical =
            Physical::named(register.bare()).filter(|physical| physical.file != isa::File::Predicate);
        let physical = physical
            .ok_or_else(|| Error::unsupported(format!("cannot select a copy of {}", register.bare())).help("the input may be for another architecture; HLX passes values in $r0 and $l0 and those after them"))?;
        let (is_vector, width) = (physical.file == isa::File::Vector, importer.width(value)?);
        let (name, held) = match (is_vector, physical.is_pair) {
            (true, false) => ("l", 16),
            (true, true) => ("ll", 32),
            (false, false) => ("r", 32),
            (false, true) => ("rr", 64),
        };
        if is_vector != importer.spans_lanes(value) || width > held || is_vector && width != held {
            return Err(Error::invalid(format!("{} cannot hold `{}`", register.bare(), value.text)));
        }
        Ok((self.location(name), held))
    }

    fn read_argument(
        &mut self,
        importer: &mut Importer<'_, '_>,
        def: &Operand<'_>,
        register: &Operand<'_>,
    ) -> Result<()> {
        let ((location, held), entry) = (self.seat(importer, register, def)?, BlockId(0));
        if importer.builder.block() != entry {
            return Err(Error::unsupported(format!(
                "cannot select a copy of {} outside the first block",
                register.bare()
            )));
        }
        let known = self.arguments.iter().find(|(name, _)| name == register.bare()).map(|(_, value)| *value);
        let value = known.unwrap_or_else(|| {
            let value = importer.builder.opaque(held, entry, 0);
            importer.builder.function[value].facts.uniform = self.tables[location].uniform;
            let copy = Fixed {
                defs: [(value, location)].into(),
                is_pure: true,
                ..Fixed::bare(format!("COPY {}", register.bare()))
            };
            importer.builder.function.blocks[entry].entry.push(Step::Fixed(Box::new(copy)));
            self.arguments.push((register.bare().to_owned(), value));
            value
        });
        let value = importer.extract(value, 0, importer.width(def)?);
        importer.define(def, &[value])
    }

    fn write_result(
        &self,
        importer: &mut Importer<'_, '_>,
        register: &Operand<'_>,
        source: &Operand<'_>,
    ) -> Result<()> {
        let (location, held) = self.seat(importer, register, source)?;
        let value = importer.value(source)?;
        let value = importer.resize(value, held, Op::ANYEXT);
        let copy = Fixed::reading(format!("{} = COPY ", register.bare()), value, location, "");
        importer.builder.push_step(Step::Fixed(Box::new(copy)));
        Ok(())
    }

    /// A scalar amount is masked once. One that differs by lane is left as it is, at the price of facts.
    fn import_shift(&self, importer: &mut Importer<'_, '_>, instr: &Instr<'_>) -> Result<bool> {
        let (amount, shape) = (importer.value(instr.operand(1)?)?, importer.shape(instr.def(0)?)?);
        if importer.builder.facts(amount).uniform
            || !matches!(shape.bits, 16 | 32)
            || importer.shape(instr.operand(1)?)? != shape
        {
            return Ok(false);
        }
        let op = self.operator(&format!("{}.open", instr.opcode.trim_start_matches("G_").to_lowercase()));
        importer.each_element(instr, 0, op, instr.uses()).map(|()| true)
    }
}

impl Lowering for Function<'_> {
    fn modes(&self) -> Modes {
        Modes::default()
    }

    fn instruction<'i>(&mut self, importer: &mut Importer<'_, 'i>, instr: &Instr<'i>) -> Result<bool> {
        let is_physical = |operand: &Operand<'_>| operand.kind == OperandKind::Physical;
        match (instr.opcode, instr.defs(), instr.uses()) {
            ("COPY", [def], [register]) if is_physical(register) => {
                self.read_argument(importer, def, register)?
            }
            ("COPY", [register], [source]) if is_physical(register) => {
                self.write_result(importer, register, source)?
            }
            ("PS_jmpret", [], uses) if uses.iter().all(is_physical) => {
                importer.push_exit(Fixed::bare(instr.to_string()))
            }
            ("LIFETIME_START" | "LIFETIME_END", ..) => {}
            ("G_SHL" | "G_LSHR" | "G_ASHR", ..) => return self.import_shift(importer, instr),
            ("G_FRAME_INDEX" | "G_GLOBAL_VALUE", [def], [object]) => {
                let symbol = importer.builder.symbol(object.text);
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

    fn jump(&self, label: &str) -> Fixed {
        Fixed::bare(format!("J2_jump {label}, implicit-def dead $pc"))
    }

    fn pin(&self, _copy: Id, _value: Id) -> Fixed {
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
