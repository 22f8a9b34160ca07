//! The body of a machine function: labelled blocks of instructions.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::{Instr, InstrOf, Operand, OperandKind, Type};
use crate::error::{Error, Result};

pub type Block<'a> = BlockOf<&'a str>;
pub type BuiltBlock<'a> = BlockOf<Cow<'a, str>>;

/// Blocks whose virtual registers have been numbered.
#[derive(Debug)]
pub struct Body<'a> {
    pub blocks: Vec<Block<'a>>,
    /// How each virtual register is spelt, without the `%`.
    pub register_names: Vec<&'a str>,
    /// The type of each virtual register, wherever in the body it is written.
    pub register_types: Vec<Option<Type>>,
}

/// Blocks that eggsel has built.
#[derive(Debug, Default)]
pub struct Listing<'a> {
    pub blocks: Vec<BuiltBlock<'a>>,
}

#[derive(Clone, Debug)]
pub struct BlockOf<S> {
    pub label: Label<S>,
    pub line: u32,
    /// `None` if the block has no `successors:` line. llc then works them out from the branches.
    pub successors: Option<Vec<Successor<S>>>,
    pub live_ins: Vec<S>,
    pub instrs: Vec<InstrOf<S>>,
}

/// `bb.NUMBER.NAME (ATTRIBUTES):`.
#[derive(Clone, Copy, Debug)]
pub struct Label<S> {
    pub number: u32,
    pub name: Option<S>,
    pub attributes: Option<S>,
    /// Whether it refers to a block of the IR, as the labels do that llc writes.
    pub is_from_ir: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Successor<S> {
    pub block: u32,
    pub probability: Option<S>,
}

impl<S> Label<S> {
    pub fn numbered(number: u32) -> Self {
        Self { number, name: None, attributes: None, is_from_ir: false }
    }
}

impl<S> BlockOf<S> {
    pub fn new(label: Label<S>, line: u32) -> Self {
        Self { label, line, successors: None, live_ins: Vec::new(), instrs: Vec::new() }
    }

    pub fn number(&self) -> u32 {
        self.label.number
    }

    /// The numbers on the `successors:` line.
    pub fn listed_successors(&self) -> impl Iterator<Item = u32> {
        self.successors.iter().flatten().map(|successor| successor.block)
    }

    /// Whether its `successors:` line says that nothing follows it.
    pub fn is_dead_end(&self) -> bool {
        self.successors.as_ref().is_some_and(Vec::is_empty)
    }

    /// The block without its instructions, with another kind of string.
    pub fn heading<'s, T>(&'s self, convert: impl Fn(&'s S) -> T) -> BlockOf<T> {
        let Label { number, name, attributes, is_from_ir } = &self.label;
        let (name, attributes) = (name.as_ref().map(&convert), attributes.as_ref().map(&convert));
        let successor = |successor: &'s Successor<S>| Successor {
            block: successor.block,
            probability: successor.probability.as_ref().map(&convert),
        };
        BlockOf {
            successors: self.successors.as_ref().map(|list| list.iter().map(successor).collect()),
            live_ins: self.live_ins.iter().map(&convert).collect(),
            ..BlockOf::new(Label { number: *number, name, attributes, is_from_ir: *is_from_ir }, self.line)
        }
    }
}

impl Listing<'_> {
    /// The same code as a [`Body`]. Each of its virtual registers must have a name.
    pub fn body(&self) -> Result<Body<'_>> {
        let blocks = self.blocks.iter().map(|block| Block {
            instrs: block.instrs.iter().map(|instr| instr.map(AsRef::as_ref)).collect(),
            ..block.heading(AsRef::as_ref)
        });
        Body::new(blocks.collect())
    }
}

impl<'a> Body<'a> {
    /// Numbers the virtual registers in order of appearance, and collects their types.
    pub(super) fn new(mut blocks: Vec<Block<'a>>) -> Result<Self> {
        let expected = blocks.iter().map(|block| block.instrs.len()).sum();
        let mut indices = FxHashMap::with_capacity_and_hasher(expected, Default::default());
        let (mut register_names, mut register_types) =
            (Vec::with_capacity(expected), Vec::with_capacity(expected));
        for instr in blocks.iter_mut().flat_map(|block| &mut block.instrs) {
            for operand in &mut instr.operands {
                let OperandKind::Virtual { ref mut index, name } = operand.kind else { continue };
                *index = *indices.entry(name).or_insert_with(|| {
                    register_names.push(name);
                    register_types.push(None);
                    register_names.len() as u32 - 1
                });
                if let Some(ty) = operand.ty
                    && let Some(earlier) =
                        register_types[*index as usize].replace(ty).filter(|&earlier| earlier != ty)
                {
                    return Err(Error::invalid(format!("mismatched types: %{name} is both {earlier} and {ty}"))
                        .at_line(instr.line)
                        .help("a register has one type; convert it into a new one, as with G_BITCAST, G_TRUNC or G_ZEXT"));
                }
            }
        }
        // llc leaves out the type of a result that must equal the one before it.
        for pair in blocks.iter().flat_map(|block| &block.instrs).flat_map(|instr| instr.defs().windows(2)) {
            if let (Some(first), Some(second)) = (pair[0].register(), pair[1].register()) {
                register_types[second as usize] =
                    register_types[second as usize].or(register_types[first as usize]);
            }
        }
        Ok(Self { blocks, register_names, register_types })
    }

    pub fn instrs(&self) -> impl Iterator<Item = &Instr<'a>> + Clone {
        self.blocks.iter().flat_map(|block| &block.instrs)
    }

    /// `None` for anything but a virtual register that has a type.
    pub fn type_of(&self, operand: &Operand<'_>) -> Option<Type> {
        self.register_types[operand.register()? as usize]
    }

    /// A virtual register that has no name.
    pub fn new_register(&mut self, ty: Type) -> Operand<'a> {
        self.register_names.push("");
        self.register_types.push(Some(ty));
        OperandKind::Virtual { index: self.register_names.len() as u32 - 1, name: "" }.into()
    }

    /// The instruction that defines each virtual register.
    pub fn definitions(&self) -> Vec<Option<&Instr<'a>>> {
        let mut definitions = vec![None; self.register_names.len()];
        for instr in self.instrs() {
            let registers = instr.defs().iter().filter_map(Operand::register);
            registers.for_each(|register| definitions[register as usize] = Some(instr));
        }
        definitions
    }

    /// Starts a new block after each instruction for which `ends_block` holds.
    pub fn split_after(&mut self, ends_block: impl Fn(&Instr<'a>) -> bool) {
        let Some(mut highest) = self.blocks.iter().map(Block::number).max() else { return };
        if !self.instrs().any(&ends_block) {
            return;
        }
        let mut last_parts = FxHashMap::default();
        for mut block in std::mem::take(&mut self.blocks) {
            let original = block.number();
            while let Some(end) = block.instrs.iter().position(&ends_block) {
                highest = highest.wrapping_add(1);
                last_parts.insert(original, highest);
                let rest = Block {
                    successors: block.successors.take(),
                    instrs: block.instrs.split_off(end + 1),
                    ..Block::new(Label::numbered(highest), block.instrs[end].line)
                };
                self.blocks.push(std::mem::replace(&mut block, rest));
            }
            self.blocks.push(block);
        }
        self.blocks.iter_mut().for_each(|block| block.rename_predecessors(&last_parts));
    }
}

impl<S: AsRef<str>> BlockOf<S> {
    /// Makes the phis name `renamed[n]` wherever they name the block `n`.
    pub fn rename_predecessors(&mut self, renamed: &FxHashMap<u32, u32>) {
        for operand in self.instrs.iter_mut().filter(|instr| instr.is_phi()).flat_map(InstrOf::operands_mut) {
            if let OperandKind::Block(from) = &mut operand.kind {
                *from = renamed.get(from).copied().unwrap_or(*from);
            }
        }
    }
}
