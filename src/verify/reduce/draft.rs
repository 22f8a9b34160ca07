//! A generic function in a form that can be cut about, and printed again.

use std::fmt::Write;

use rustc_hash::FxHashSet;

use crate::llvm::mir::{Body, Instr, OperandKind, Type};

#[derive(Clone)]
pub struct Draft {
    pub blocks: Vec<Block>,
    /// The name and the type of each virtual register.
    pub registers: Vec<(String, Option<Type>)>,
}

#[derive(Clone)]
pub struct Block {
    pub number: u32,
    /// Its `successors:` and `liveins:` lines.
    pub successors: Option<String>,
    pub live_ins: String,
    pub statements: Vec<Statement>,
}

#[derive(Clone, Default)]
pub struct Statement {
    pub defs: Vec<Operand>,
    pub flags: String,
    pub opcode: String,
    pub uses: Vec<Operand>,
    pub memory: String,
}

#[derive(Clone)]
pub struct Operand {
    pub text: String,
    pub register: Option<usize>,
}

impl Operand {
    pub fn other(text: impl Into<String>) -> Self {
        Self { text: text.into(), register: None }
    }
}

impl Statement {
    fn new(instr: &Instr<'_>, body: &Body<'_>) -> Self {
        let operand = |operand: &crate::llvm::mir::Operand<'_>, is_def: bool| match operand.kind {
            // The use that alone states a register's type may go.
            OperandKind::Virtual(register, stated) => {
                let ty = body.register_types[register as usize].filter(|_| is_def && stated.is_none());
                let text = operand.text.to_owned() + &ty.map_or(String::new(), |ty| format!("({ty})"));
                Operand { text, register: Some(register as usize) }
            }
            OperandKind::Block(number) => Operand::other(format!("%bb.{number}")),
            _ => Operand::other(operand.text),
        };
        Self {
            defs: instr.defs().iter().map(|def| operand(def, true)).collect(),
            flags: instr.flags.to_owned(),
            opcode: instr.opcode.to_owned(),
            uses: instr.uses().iter().map(|used| operand(used, false)).collect(),
            memory: instr.memory.to_owned(),
        }
    }

    pub fn defined(&self) -> impl Iterator<Item = usize> {
        self.defs.iter().filter_map(|def| def.register)
    }

    pub fn read(&self) -> impl Iterator<Item = usize> {
        self.uses.iter().filter_map(|used| used.register)
    }

    /// Whether it may be one of the intrinsics of structured control flow.
    pub fn steers(&self) -> bool {
        self.opcode.ends_with("SIDE_EFFECTS") && self.memory.is_empty()
    }

    /// Whether it is there only for its virtual registers.
    pub fn is_pure(&self) -> bool {
        self.defined().next().is_some() && (self.memory.is_empty() || self.opcode.ends_with("LOAD"))
    }
}

impl Draft {
    pub fn new(body: &Body<'_>) -> Self {
        let block = |block: &crate::llvm::mir::Block<'_>| Block {
            number: block.number,
            successors: block.successors.map(str::to_owned),
            live_ins: block.live_ins.join(", "),
            statements: (block.instrs.iter().filter(|instr| !instr.opcode.starts_with("DBG_")))
                .map(|instr| Statement::new(instr, body))
                .collect(),
        };
        let names = body.register_names.iter().map(|&name| name.to_owned());
        Self {
            blocks: body.blocks.iter().map(block).collect(),
            registers: names.zip(body.register_types.clone()).collect(),
        }
    }

    pub fn statements(&self) -> impl DoubleEndedIterator<Item = &Statement> {
        self.blocks.iter().flat_map(|block| &block.statements)
    }

    pub fn statements_mut(&mut self) -> impl Iterator<Item = &mut Statement> {
        self.blocks.iter_mut().flat_map(|block| &mut block.statements)
    }

    pub fn size(&self) -> usize {
        self.blocks.iter().map(|block| block.statements.len()).sum()
    }

    /// `keep` is told each statement's position in the whole function.
    pub fn retain(&mut self, mut keep: impl FnMut(usize, &Statement) -> bool) {
        let mut positions = 0..;
        for block in &mut self.blocks {
            block.statements.retain(|statement| keep(positions.next().unwrap_or(0), statement));
        }
    }

    pub fn use_of(&self, register: usize) -> Operand {
        let (name, ty) = &self.registers[register];
        Operand {
            text: format!("%{name}{}", ty.map_or(String::new(), |ty| format!("({ty})"))),
            register: Some(register),
        }
    }

    /// A statement that defines `register`, which has a type.
    pub fn define(&self, register: usize, opcode: &str, uses: Vec<Operand>) -> Statement {
        let def =
            Operand { text: self.use_of(register).text.replacen('(', ":_(", 1), register: Some(register) };
        Statement { defs: vec![def], opcode: opcode.to_owned(), uses, ..Statement::default() }
    }

    pub fn new_register(&mut self, ty: Option<Type>) -> usize {
        self.registers.push((format!("reduced{}", self.registers.len()), ty));
        self.registers.len() - 1
    }

    pub fn replace_uses(&mut self, old: usize, new: usize) {
        let new = self.use_of(new);
        let uses = self.statements_mut().flat_map(|statement| &mut statement.uses);
        uses.filter(|used| used.register == Some(old)).for_each(|used| *used = new.clone());
    }

    pub fn remove_dead_code(&mut self) {
        let mut definitions = vec![None; self.registers.len()];
        for statement in self.statements() {
            statement.defined().for_each(|register| definitions[register] = Some(statement));
        }
        let mut pending: Vec<_> =
            self.statements().filter(|each| !each.is_pure()).flat_map(Statement::read).collect();
        let mut live = FxHashSet::default();
        while let Some(register) = pending.pop() {
            if live.insert(register) {
                pending.extend(definitions[register].into_iter().flat_map(Statement::read));
            }
        }
        self.retain(|_, statement| {
            !statement.is_pure() || statement.defined().any(|def| live.contains(&def))
        });
    }

    /// The value of the `body` field.
    pub fn text(&self) -> String {
        let list =
            |operands: &[Operand]| operands.iter().map(|each| &*each.text).collect::<Vec<_>>().join(", ");
        let mut out = String::from("|\n");
        for Block { number, successors, live_ins, statements } in &self.blocks {
            _ = writeln!(out, "  bb.{number}:");
            out.extend(successors.iter().map(|successors| format!("    successors: {successors}\n")));
            out.extend((!live_ins.is_empty()).then(|| format!("    liveins: {live_ins}\n")));
            for Statement { defs, flags, opcode, uses, memory } in statements {
                let (defs, uses) = (list(defs), list(uses));
                let [equals, colons] = [(&defs, "="), (memory, "::")]
                    .map(|(text, sign)| if text.is_empty() { "" } else { sign });
                let words = [&defs, equals, flags, opcode, &uses, colons, memory];
                _ = writeln!(
                    out,
                    "    {}",
                    Vec::from_iter(words.into_iter().filter(|word| !word.is_empty())).join(" ")
                );
            }
        }
        out
    }
}
