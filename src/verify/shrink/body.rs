//! The body of a generic function, with the edits that every way of shrinking it needs.

use rustc_hash::FxHashSet;

use crate::machine::{
    Block, Body, BuiltBlock, Instr, Label, OperandKind, OperandOf, OwnedInstr, OwnedOperand, Type, print_body,
};

#[derive(Clone)]
pub struct EditableBody {
    pub blocks: Vec<BuiltBlock<'static>>,
    /// The name and the type of each virtual register.
    pub registers: Vec<(String, Option<Type>)>,
}

pub fn register_of(operand: &OwnedOperand) -> Option<usize> {
    operand.register().map(|register| register as usize)
}

pub fn defined(instr: &OwnedInstr) -> impl Iterator<Item = usize> {
    instr.defs().iter().filter_map(register_of)
}

pub fn read(instr: &OwnedInstr) -> impl Iterator<Item = usize> {
    instr.uses().iter().filter_map(register_of)
}

/// Whether it may be one of the intrinsics of structured control flow.
pub fn may_be_control_flow(instr: &OwnedInstr) -> bool {
    instr.opcode.ends_with("SIDE_EFFECTS") && instr.memory.is_empty()
}

/// Whether it is dead once nothing reads its virtual registers.
pub fn is_pure(instr: &OwnedInstr) -> bool {
    defined(instr).next().is_some() && (instr.memory.is_empty() || instr.opcode.ends_with("LOAD"))
}

impl EditableBody {
    /// Leaves out debug information and the names of blocks, which refer to the IR.
    pub fn new(body: &Body<'_>) -> Self {
        let instr = |instr: &Instr<'_>| {
            let mut own = instr.owned();
            own.location = "".into();
            // Put the type on the definition: the input may state it only on a use, which shrinking may remove.
            for (own, def) in own.operands_mut().iter_mut().zip(instr.defs()) {
                own.ty = body.type_of(def);
            }
            own
        };
        let block = |block: &Block<'_>| BuiltBlock {
            label: Label::numbered(block.number()),
            instrs: block.instrs.iter().filter(|instr| !instr.is_debug()).map(instr).collect(),
            ..block.heading(|&text| text.to_owned().into())
        };
        let names = body.register_names.iter().map(|&name| name.to_owned());
        Self {
            blocks: body.blocks.iter().map(block).collect(),
            registers: names.zip(body.register_types.clone()).collect(),
        }
    }

    pub fn instrs(&self) -> impl DoubleEndedIterator<Item = &OwnedInstr> {
        self.blocks.iter().flat_map(|block| &block.instrs)
    }

    pub fn instrs_mut(&mut self) -> impl Iterator<Item = &mut OwnedInstr> {
        self.blocks.iter_mut().flat_map(|block| &mut block.instrs)
    }

    pub fn size(&self) -> usize {
        self.blocks.iter().map(|block| block.instrs.len()).sum()
    }

    /// `keep` is told each instruction's position in the whole function.
    pub fn retain(&mut self, mut keep: impl FnMut(usize, &OwnedInstr) -> bool) {
        let mut positions = 0..;
        for block in &mut self.blocks {
            block.instrs.retain(|instr| keep(positions.next().unwrap_or(0), instr));
        }
    }

    pub fn use_of(&self, register: usize) -> OwnedOperand {
        let (name, ty) = self.registers[register].clone();
        OperandOf { ty, ..OperandKind::Virtual { index: register as u32, name: name.into() }.into() }
    }

    /// An instruction that defines `register`, which has a type.
    pub fn define(&self, register: usize, opcode: &'static str, uses: Vec<OwnedOperand>) -> OwnedInstr {
        OwnedInstr::new(opcode).defining(self.use_of(register).with_class("_")).with_all(uses)
    }

    pub fn new_register(&mut self, ty: Option<Type>) -> usize {
        self.registers.push((format!("reduced{}", self.registers.len()), ty));
        self.registers.len() - 1
    }

    pub fn replace_uses(&mut self, old: usize, new: usize) {
        let new = self.use_of(new);
        let uses = self.instrs_mut().flat_map(OwnedInstr::uses_mut);
        uses.filter(|used| register_of(used) == Some(old)).for_each(|used| *used = new.clone());
    }

    pub fn remove_dead_code(&mut self) {
        let mut definitions = vec![None; self.registers.len()];
        for instr in self.instrs() {
            defined(instr).for_each(|register| definitions[register] = Some(instr));
        }
        let mut pending: Vec<_> = self.instrs().filter(|instr| !is_pure(instr)).flat_map(read).collect();
        let mut live = FxHashSet::default();
        while let Some(register) = pending.pop() {
            if live.insert(register) {
                pending.extend(definitions[register].into_iter().flat_map(read));
            }
        }
        self.retain(|_, instr| !is_pure(instr) || defined(instr).any(|def| live.contains(&def)));
    }

    /// The value of the `body` field.
    pub fn text(&self) -> String {
        print_body(&self.blocks)
    }
}
