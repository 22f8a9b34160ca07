//! Decides whether a plain load or store of a pair can be two blocks.
//!
//! In a pair of registers each lane has neighbouring elements. In memory the first half of the elements is
//! one block and the second half the next, so loading the blocks gives the elements in another order, and
//! cuts each word across two lanes. That does no harm while nothing depends on the order.

use super::{BLOCK, Intrinsic, LANES, intrinsic, memory_operand};
use crate::error::Result;
use crate::index::DisjointSets;
use crate::machine::{Body, Instr};
use crate::rules::lang::Tables;
use crate::select::import::between_lanes;

const PAIR_BITS: u32 = 16 * BLOCK;
const BITWISE: [&str; 9] =
    ["G_AND", "G_OR", "G_XOR", "G_FREEZE", "G_BITCAST", "G_LOAD", "G_STORE", "COPY", "G_PHI"];

struct Analysis<'b, 'a> {
    body: &'b Body<'a>,
    tables: &'b Tables,
    instrs: Vec<&'b Instr<'a>>,
    definitions: Vec<Option<&'b Instr<'a>>>,
    /// Vectors that meet in an instruction, and pointers that may point into one object.
    sets: DisjointSets,
}

pub fn check(body: &Body<'_>, tables: &Tables) -> Result<()> {
    let (instrs, definitions) = (body.instrs().collect(), body.definitions());
    let mut analysis =
        Analysis { body, tables, instrs, sets: DisjointSets::new(definitions.len()), definitions };
    analysis.join_sets();
    analysis.check()
}

fn registers(instr: &Instr<'_>) -> impl Iterator<Item = usize> {
    instr.defs().iter().chain(instr.uses()).filter_map(|operand| Some(operand.register()? as usize))
}

impl<'b, 'a> Analysis<'b, 'a> {
    /// The number of elements, and the bits in each.
    fn shape(&self, register: usize) -> (u32, u32) {
        let ty = self.body.register_types[register];
        ty.map_or((1, 0), |ty| (ty.elements.into(), ty.element_bits(|_| Some(32)).map_or(0, u32::from)))
    }

    fn pointers(&self, instr: &Instr<'_>) -> Vec<usize> {
        let is_pointer = |register: &usize| {
            self.body.register_types[*register].is_some_and(|ty| ty.address_space().is_some())
        };
        registers(instr).filter(is_pointer).collect()
    }

    /// Whether all elements are alike, so that they have no order.
    fn is_splat(&self, register: usize) -> bool {
        self.definitions[register].is_some_and(|instr| match (instr.opcode, instr.uses()) {
            ("G_SPLAT_VECTOR" | "G_IMPLICIT_DEF" | "G_INSERT_VECTOR_ELT", _) => true,
            ("G_BUILD_VECTOR", all) => all.iter().all(|element| element.register() == all[0].register()),
            ("G_SHUFFLE_VECTOR", [.., mask]) => {
                !mask.literal().contains(|digit| ('1'..='9').contains(&digit))
            }
            _ => false,
        })
    }

    /// Whether a splat has the same halfword throughout.
    fn has_equal_halfwords(&self, splat: usize) -> bool {
        let (bits, instr) = (self.shape(splat).1, self.definitions[splat]);
        let element = instr.and_then(|instr| self.definitions[instr.uses().first()?.register()? as usize]);
        let number = element
            .filter(|element| element.opcode == "G_CONSTANT")
            .and_then(|it| it.uses().first()?.integer_bits());
        bits <= 16
            || instr.is_some_and(|instr| instr.opcode == "G_IMPLICIT_DEF")
            || number.is_some_and(|number| {
                (0..bits.min(128)).step_by(16).all(|at| (number >> at) as u16 == number as u16)
            })
    }

    fn vectors(&self, instr: &Instr<'_>) -> Vec<usize> {
        registers(instr).filter(|&register| self.shape(register).0 > 1 && !self.is_splat(register)).collect()
    }

    /// The vector that `instr` loads or stores in LLVM's order of elements, and its bits.
    fn moved(&self, instr: &Instr<'_>) -> Option<(usize, u32)> {
        let is_masked = matches!(
            intrinsic(instr, self.tables),
            Some(Intrinsic::Load { is_masked: true } | Intrinsic::Store { is_masked: true })
        );
        let data =
            registers(instr).next().filter(|_| is_masked || matches!(instr.opcode, "G_LOAD" | "G_STORE"))?;
        let (elements, bits) = self.shape(data);
        (elements > 1).then_some((data, elements * bits))
    }

    /// By alias set of pointers: whether the memory may be read in any way but as this function's own whole pairs.
    /// Where it is not, as in a local variable or an argument on the stack, the order of the elements is free.
    fn shared_memory(&self) -> Vec<bool> {
        let mut is_shared = vec![false; self.definitions.len()];
        for &instr in &self.instrs {
            let is_whole = || {
                let operand = memory_operand(instr.memory).and_then(Result::ok);
                let base = self.pointers(instr).first().and_then(|&pointer| self.definitions[pointer]);
                operand.is_some_and(|it| it.align() >= (2 * BLOCK).into())
                    || base.is_some_and(|it| it.opcode == "G_FRAME_INDEX")
            };
            let is_private = match (instr.opcode, self.moved(instr)) {
                ("G_FRAME_INDEX" | "G_PTR_ADD" | "G_PHI" | "G_SELECT" | "G_ICMP", _) => true,
                ("G_STORE", Some((data, _))) if self.is_splat(data) && self.has_equal_halfwords(data) => true,
                (_, Some((_, PAIR_BITS))) => is_whole(),
                ("COPY", _) => registers(instr).count() == 2,
                _ => false,
            };
            for pointer in self.pointers(instr) {
                is_shared[self.sets.find(pointer)] |= !is_private;
            }
        }
        is_shared
    }

    fn join_sets(&mut self) {
        for instr in &self.instrs {
            let pointers = if instr.opcode == "G_ICMP" { Vec::new() } else { self.pointers(instr) };
            for members in [self.vectors(instr), pointers] {
                members.windows(2).for_each(|pair| self.sets.join(pair[0], pair[1]));
            }
        }
    }

    fn check(&self) -> Result<()> {
        let is_shared = self.shared_memory();
        let mut in_blocks = vec![false; self.instrs.len()];
        // By set of vectors: its first access in the order of blocks, and whether it has words.
        let mut reordered: Vec<Option<(&Instr<'_>, bool)>> = vec![None; self.definitions.len()];
        for (index, instr) in self.instrs.iter().copied().enumerate() {
            let Some((data, PAIR_BITS)) = self.moved(instr) else { continue };
            in_blocks[index] =
                self.pointers(instr).into_iter().any(|pointer| is_shared[self.sets.find(pointer)]);
            for member in self.vectors(instr).into_iter().chain([data]).take(usize::from(in_blocks[index])) {
                reordered[self.sets.find(member)].get_or_insert((instr, false));
            }
        }
        for instr in self
            .instrs
            .iter()
            .copied()
            .filter(|instr| instr.opcode == "G_BITCAST" || !instr.memory.is_empty())
        {
            let has_words = registers(instr).any(|register| matches!(self.shape(register), (2.., 17..)));
            for register in registers(instr) {
                reordered[self.sets.find(register)].iter_mut().for_each(|(_, words)| *words |= has_words);
            }
        }
        for (instr, in_blocks) in self.instrs.iter().copied().zip(in_blocks) {
            let member = self
                .vectors(instr)
                .first()
                .copied()
                .or(self.moved(instr).filter(|_| in_blocks).map(|it| it.0));
            if let Some((access, has_words)) = member.and_then(|member| reordered[self.sets.find(member)])
                && !self.is_blind(instr, in_blocks, has_words)
            {
                let what = format!("a load or store of {} bytes in LLVM's order of elements", 2 * BLOCK);
                let help = "keep the low and the high halfwords in blocks of their own, as llvm.hexagon.LX.LL16b.tmp does";
                return Err(between_lanes(&what, self.tables).at_line(access.line).help(help));
            }
        }
        Ok(())
    }

    /// Whether `instr` does the same in any order of the elements, or with `has_words` of the halfwords.
    fn is_blind(&self, instr: &Instr<'_>, in_blocks: bool, has_words: bool) -> bool {
        let is_physical = instr.defs().iter().chain(instr.uses()).any(|operand| operand.is_physical());
        let moves_by_position =
            matches!(instr.opcode, "G_BUILD_VECTOR" | "G_SHUFFLE_VECTOR") || instr.intrinsic().is_some();
        let is_blind =
            if self.moved(instr).is_some() { in_blocks } else { !is_physical && !moves_by_position };
        let has_scalar_condition =
            instr.opcode == "G_SELECT" && registers(instr).nth(1).is_some_and(|it| self.shape(it).0 == 1);
        let mut splats =
            registers(instr).filter(|&it| self.shape(it).0 as usize >= LANES / 2 && self.is_splat(it));
        let is_bitwise = BITWISE.contains(&instr.opcode) || has_scalar_condition;
        is_blind && (!has_words || is_bitwise && splats.all(|splat| self.has_equal_halfwords(splat)))
    }
}
