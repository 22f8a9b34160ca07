//! Keeps a local variable in registers if it is only loaded and stored whole. Unoptimized code has every variable in
//! memory, where nothing would be known of its value, and where a mask cannot be.

use rustc_hash::FxHashMap;

use super::Statement;
use super::cursor::Cursor;
use super::function::FunctionTranslator;
use super::values::{Register, TypedRegister};
use crate::error::Result;
use crate::llvm::mir::{IrType, tokens};
use crate::machine::text::split_outside;

#[derive(Default)]
pub struct Locals {
    types: Vec<IrType>,
    /// By variable and block: its last value there so far.
    latest: FxHashMap<(usize, usize), TypedRegister>,
    /// The values that variables have on entry to blocks. Each is defined once all the blocks are known.
    incoming: Vec<Incoming>,
}

struct Incoming {
    local: usize,
    block: usize,
    value: TypedRegister,
}

impl Locals {
    pub fn declare(&mut self, ty: &IrType) -> usize {
        self.types.push(ty.clone());
        self.types.len() - 1
    }
}

impl<'f> FunctionTranslator<'f> {
    /// Finds the `alloca`s of `body` that need no memory.
    pub fn find_locals(&mut self, body: &'f [Statement]) {
        let mut types = FxHashMap::default();
        for (&name, definition) in &self.scope.definitions {
            let mut cursor = Cursor(definition);
            if cursor.eat("alloca ")
                && let Ok(ty @ (IrType::Leaf(_) | IrType::Vector(..))) = cursor.stored_type(self.module)
                && !cursor.starts_with(", i")
            {
                types.insert(name, ty);
            }
        }
        for (_, statement) in body.iter().filter(|(_, statement)| !statement.contains("@llvm.lifetime.")) {
            let mut cursor = Cursor(statement);
            if cursor.name("%").is_ok() {
                cursor.eat("=");
            }
            let mut whole = self.accessed(cursor).filter(|(name, ty)| types.get(name) == Some(ty));
            for name in tokens(cursor.0).filter_map(|token| token.text.strip_prefix('%')) {
                if whole.take_if(|(pointer, _)| *pointer == name).is_none() {
                    types.remove(name);
                }
            }
        }
        self.scope.locals = types.iter().map(|(&name, ty)| (name, self.locals.declare(ty))).collect();
    }

    /// The pointer and the type of a plain load or store.
    fn accessed(&self, mut cursor: Cursor<'f>) -> Option<(&'f str, IrType)> {
        matches!(cursor.word(), "load" | "store").then_some(())?;
        let pointer = split_outside(cursor.0, b',').nth(1)?.strip_prefix("ptr %")?;
        Some((pointer, cursor.stored_type(self.module).ok()?))
    }

    /// The variable that the rest of a load or a store points to, if that is kept in registers.
    pub fn local_at(&self, mut cursor: Cursor<'_>) -> Option<usize> {
        (cursor.eat(",") && cursor.eat("ptr")).then_some(())?;
        self.scope.locals.get(cursor.name("%").ok()?).copied()
    }

    pub fn write_local(&mut self, local: usize, value: TypedRegister) {
        self.locals.latest.insert((local, self.block), value);
    }

    pub fn read_local(&mut self, local: usize) -> TypedRegister {
        self.local_after(local, self.block)
    }

    fn local_after(&mut self, local: usize, block: usize) -> TypedRegister {
        if let Some(value) = self.locals.latest.get(&(local, block)) {
            return value.clone();
        }
        let value = self.fresh(&self.locals.types[local].clone());
        self.locals.latest.insert((local, block), value.clone());
        self.locals.incoming.push(Incoming { local, block, value: value.clone() });
        value
    }

    /// Defines the values on entry to blocks: by a phi where several meet, and otherwise by a copy.
    pub fn write_locals(&mut self, predecessors: &[Vec<usize>]) -> Result<()> {
        let (read_count, mut inputs) = (self.locals.incoming.len(), Vec::<Vec<Register>>::new());
        while let Some(&Incoming { local, block, .. }) = self.locals.incoming.get(inputs.len()) {
            inputs.push(
                predecessors[block].iter().map(|&from| self.local_after(local, from).register).collect(),
            );
        }
        let incoming = std::mem::take(&mut self.locals.incoming);
        let (mut equal, mut has_changed) = (FxHashMap::default(), true);
        while std::mem::take(&mut has_changed) {
            for (Incoming { value, .. }, inputs) in incoming.iter().zip(&mut inputs).rev() {
                inputs.iter_mut().for_each(|input| *input = resolve(&equal, *input));
                let mut others = inputs.iter().filter(|&&input| input != value.register);
                if let Some(&only) = others.next().filter(|&first| others.all(|other| other == first)) {
                    has_changed |= equal.insert(value.register, only).is_none();
                }
            }
        }
        let mut copies = vec![Vec::new(); self.blocks.len()];
        for (index, (Incoming { block, value, .. }, inputs)) in incoming.iter().zip(inputs).enumerate() {
            let line = self.blocks[*block].lines.first().map_or(self.line, |first| first.0);
            let defined = format!("{value}:_({})", self.mir_type(&value.ty)?);
            match resolve(&equal, value.register) {
                _ if inputs.is_empty() => copies[*block].push((line, format!("{defined} = G_IMPLICIT_DEF"))),
                own if own == value.register => {
                    let input = |(input, from)| format!("{}, %bb.{from}", resolve(&equal, input));
                    let inputs: Vec<_> = inputs.into_iter().zip(&predecessors[*block]).map(input).collect();
                    self.blocks[*block].phis.push((line, format!("{defined} = G_PHI {}", inputs.join(", "))));
                }
                other if index < read_count => {
                    copies[*block].push((line, format!("{defined} = COPY {other}")))
                }
                _ => {}
            }
        }
        self.blocks.iter_mut().zip(copies).for_each(|(block, copies)| _ = block.lines.splice(..0, copies));
        Ok(())
    }
}

fn resolve(equal: &FxHashMap<Register, Register>, mut register: Register) -> Register {
    while let Some(&other) = equal.get(&register) {
        register = other;
    }
    register
}
