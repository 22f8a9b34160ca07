//! Changes to a body, which are collected while it is read and then made all at once.

use std::collections::BTreeMap;

use super::evolution::Loop;
use super::polynomial::Polynomial;
use crate::machine::{Body, Instr, Operand, OperandKind, Type};
use crate::select::ssa::BlockId;

pub const WORD: Type = Type::scalar(32);

/// A block, and a position among its original instructions.
pub type Position = (BlockId, usize);

pub struct Edits<'a> {
    /// Those of all registers, old and new.
    types: Vec<Option<Type>>,
    /// The instructions to put before each position, and the ones to put in its place.
    inserted: BTreeMap<Position, Vec<Instr<'a>>>,
    replaced: BTreeMap<Position, Instr<'a>>,
}

fn register<'a>(index: u32) -> Operand<'a> {
    OperandKind::Virtual { index, name: "" }.into()
}

/// The position of the branches that end `block`.
pub fn end_of(body: &Body<'_>, block: BlockId) -> Position {
    let instrs = &body.blocks[block].instrs;
    (block, instrs.iter().rposition(|instr| !instr.opcode.starts_with("G_BR")).map_or(0, |last| last + 1))
}

impl<'a> Edits<'a> {
    pub fn new(body: &Body<'a>) -> Self {
        Self { types: body.register_types.clone(), inserted: BTreeMap::new(), replaced: BTreeMap::new() }
    }

    pub fn is_pointer(&self, register: u32) -> bool {
        self.types[register as usize] == Some(Type::pointer(0))
    }

    fn fresh(&mut self, ty: Type) -> Operand<'a> {
        self.types.push(Some(ty));
        register(self.types.len() as u32 - 1)
    }

    pub fn compute(&mut self, at: Position, ty: Type, opcode: &'a str, uses: &[Operand<'a>]) -> Operand<'a> {
        let result = self.fresh(ty);
        self.inserted.entry(at).or_default().push(Instr::of(opcode, [result], uses.iter().copied()));
        result
    }

    pub fn replace(&mut self, at: Position, instr: Instr<'a>) {
        self.replaced.insert(at, instr);
    }

    pub fn constant(&mut self, at: Position, number: i32) -> Operand<'a> {
        self.compute(at, WORD, "G_CONSTANT", &[OperandKind::Immediate(number.into()).into()])
    }

    /// Computes `value` as a word.
    pub fn word(&mut self, at: Position, value: &Polynomial) -> Operand<'a> {
        let mut sum = None;
        for (registers, coefficient) in value.terms().rev() {
            let mut product = self.constant(at, coefficient);
            for &factor in registers {
                let factor = match self.is_pointer(factor) {
                    true => self.compute(at, WORD, "G_PTRTOINT", &[register(factor)]),
                    false => register(factor),
                };
                product = self.compute(at, WORD, "G_MUL", &[factor, product]);
            }
            sum = Some(sum.map_or(product, |sum| self.compute(at, WORD, "G_ADD", &[sum, product])));
        }
        sum.unwrap_or_else(|| self.constant(at, 0))
    }

    /// Computes `value` as a pointer.
    pub fn pointer(&mut self, at: Position, value: &Polynomial) -> Operand<'a> {
        let word = self.word(at, value);
        self.compute(at, Type::pointer(0), "G_INTTOPTR", &[word])
    }

    /// Adds a phi to `own` that starts as `start`, and grows by `step` at the end of each iteration.
    pub fn induction(
        &mut self,
        own: &Loop<'_, 'a>,
        ty: Type,
        start: Operand<'a>,
        step: Operand<'a>,
    ) -> Operand<'a> {
        let (body, phi) = (own.function.body, self.fresh(ty));
        let opcode = if ty == WORD { "G_ADD" } else { "G_PTR_ADD" };
        let next = self.compute(end_of(body, own.latch), ty, opcode, &[phi, step]);
        let label = |block: BlockId| OperandKind::Block(body.blocks[block].number()).into();
        let inputs = [start, label(own.entry), next, label(own.latch)];
        self.inserted.entry((own.header, 0)).or_default().insert(0, Instr::of("G_PHI", [phi], inputs));
        phi
    }

    pub fn apply(self, body: &mut Body<'a>) {
        for &ty in self.types[body.register_types.len()..].iter().flatten() {
            body.new_register(ty);
        }
        self.replaced
            .into_iter()
            .for_each(|((block, position), instr)| body.blocks[block].instrs[position] = instr);
        let mut inserted = self.inserted;
        for (index, block) in body.blocks.iter_mut().enumerate() {
            let originals = std::mem::take(&mut block.instrs).into_iter().map(Some).chain([None]);
            for (position, original) in originals.enumerate() {
                let line = original.as_ref().map_or(block.line, |instr| instr.line);
                for mut instr in inserted.remove(&(BlockId::new(index), position)).into_iter().flatten() {
                    instr.line = line;
                    block.instrs.push(instr);
                }
                block.instrs.extend(original);
            }
        }
    }
}
