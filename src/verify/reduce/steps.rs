//! The ways to make a function smaller. Each keeps it well formed, and may change what it computes.

use rustc_hash::FxHashSet;

use super::draft::{Block, Draft, Operand, Statement};
use crate::llvm::mir::Type;

/// Values from the start of the function to try in place of another: its arguments, mostly.
const EARLY_VALUES: usize = 3;
/// The last has bits set and clear in every byte.
const CONSTANTS: [u128; 3] = [0, 1, 0x3c6e_f372_a54f_f53a_510e_527f_9b05_688c];

impl Draft {
    fn ty(&self, register: usize) -> Option<Type> {
        self.registers[register].1
    }

    /// `None` for a pointer.
    fn bits(&self, register: usize) -> Option<u16> {
        let ty = self.ty(register)?;
        ty.element_bits(|_| None)?.checked_mul(ty.elements)
    }

    /// The block and the index there of the statement at `position`.
    fn locate(&self, mut position: usize) -> Option<(usize, usize)> {
        self.blocks.iter().enumerate().find_map(|(number, block)| {
            let index = position;
            position = position.saturating_sub(block.statements.len());
            (index < block.statements.len()).then_some((number, index))
        })
    }

    /// The registers that are surely defined before a statement: those of the entry, and of its own block.
    fn available(&self, (block, index): (usize, usize)) -> Vec<usize> {
        let entry = self.blocks[0].statements.iter().filter(|_| block > 0);
        entry.chain(&self.blocks[block].statements[..index]).flat_map(Statement::defined).collect()
    }

    /// The positions of the statements that let a value be seen: writes to memory, and results.
    pub fn outputs(&self) -> Vec<usize> {
        let is_output =
            |each: &Statement| !each.is_pure() && (!each.memory.is_empty() || each.opcode == "COPY");
        self.statements()
            .enumerate()
            .filter(|(_, each)| is_output(each))
            .map(|(position, _)| position)
            .collect()
    }

    /// Without those of the outputs at `positions` whose results nothing reads.
    pub fn without(&self, positions: &[usize]) -> Self {
        let read: FxHashSet<_> = self.statements().flat_map(Statement::read).collect();
        let (mut draft, mut unset) = (self.clone(), Vec::new());
        draft.retain(|position, statement| {
            let is_dropped =
                positions.contains(&position) && !statement.defined().any(|def| read.contains(&def));
            unset.extend(
                statement.defs.iter().filter(|_| is_dropped).map(|def| format!("implicit {}", def.text)),
            );
            !is_dropped
        });
        draft
            .statements_mut()
            .for_each(|statement| statement.uses.retain(|used| !unset.contains(&used.text)));
        draft
    }

    /// All blocks as one. A phi becomes the first input that is defined by then, or else the last.
    pub fn straightened(&self, takes_first: bool) -> Option<Self> {
        let is_branch = |each: &Statement| ["G_BR", "G_BRCOND"].contains(&&*each.opcode);
        let is_exit = |each: &Statement| !each.opcode.starts_with("G_") && each.defined().next().is_none();
        let ends = |block: &Block| block.statements.last().is_some_and(is_exit);
        let last = self.blocks.iter().rposition(ends)?;
        let others = self.blocks.iter().enumerate().filter(|&(number, _)| number != last);
        let before = others.flat_map(|(_, block)| &block.statements).filter(|each| !is_exit(each));

        let (mut statements, mut stands_for) = (Vec::new(), vec![None; self.registers.len()]);
        for statement in before.chain(&self.blocks[last].statements).filter(|each| !is_branch(each)) {
            if statement.opcode == "G_PHI" {
                let mut inputs = statement.read().filter_map(|input| stands_for[input]);
                stands_for[statement.defined().next()?] =
                    if takes_first { inputs.next() } else { inputs.last() };
                continue;
            }
            // The intrinsics of structured control flow go, and whatever reads them.
            let renamed = |used: &Operand| match used.register {
                Some(register) => stands_for[register].map(|other| self.use_of(other)),
                None => Some(used.clone()),
            };
            if let Some(uses) =
                statement.uses.iter().map(renamed).collect::<Option<_>>().filter(|_| !statement.steers())
            {
                statement.defined().for_each(|def| stands_for[def] = Some(def));
                statements.push(Statement { uses, ..statement.clone() });
            }
        }
        let block = Block { successors: None, statements, ..self.blocks[0].clone() };
        Some(Self { blocks: vec![block], registers: self.registers.clone() })
    }

    /// With the last output showing each earlier value in turn, the earliest first.
    pub fn redirections(&self) -> impl Iterator<Item = Self> {
        let place = self.outputs().last().and_then(|&position| self.locate(position));
        let values = place.into_iter().flat_map(|place| self.available(place));
        values.filter_map(move |value| self.redirected(place?, value))
    }

    fn redirected(&self, (block, index): (usize, usize), mut value: usize) -> Option<Self> {
        let mut output = self.blocks[block].statements[index].clone();
        let (mut draft, mut statements) = (self.clone(), Vec::new());
        if output.opcode == "G_STORE" && self.ty(value)?.element_bits(|_| None)? % 8 == 0 {
            output.memory = retyped(&output.memory, self.ty(value)?)?;
        } else {
            let bits = self.bits(output.uses.first()?.register?)?;
            value = draft.convert(value, Type::parse(&format!("s{bits}"))?, &mut statements)?;
        }
        output.uses[0] = draft.use_of(value);
        statements.push(output);
        draft.blocks[block].statements.splice(index..=index, statements);
        Some(draft)
    }

    /// Adds to `statements` those that give the low bits of `value` another type, and returns their result.
    fn convert(&mut self, mut value: usize, ty: Type, statements: &mut Vec<Statement>) -> Option<usize> {
        let (from, to) = (self.bits(value)?, ty.element_bits(|_| None)?.checked_mul(ty.elements)?);
        let scalar = |bits: u16| Type::parse(&format!("s{bits}"));
        let resize = if from < to { "G_ZEXT" } else { "G_TRUNC" };
        let steps = [("G_BITCAST", scalar(from)), (resize, scalar(to)), ("G_BITCAST", Some(ty))];
        for &(opcode, ty) in &steps[if from == to { 2 } else { 0 }..] {
            if ty != self.ty(value) {
                let result = self.new_register(ty);
                statements.push(self.define(result, opcode, vec![self.use_of(value)]));
                value = result;
            }
        }
        Some(value)
    }

    /// The registers that carry the masks of structured control flow. With others it would be malformed.
    fn steering(&self) -> FxHashSet<usize> {
        let steers = self.statements().filter(|each| each.steers());
        let mut masks: FxHashSet<_> = steers
            .flat_map(|each| each.defined().chain(each.read().filter(|&read| self.bits(read) != Some(1))))
            .collect();
        for statement in self.statements().rev().chain(self.statements().rev()) {
            if statement.defined().any(|def| masks.contains(&def)) {
                masks.extend(statement.read().filter(|&read| self.bits(read) != Some(1)));
            }
        }
        masks
    }

    /// With the result of the statement at `position` taken from somewhere simpler.
    pub fn simplifications(&self, position: usize) -> Vec<Self> {
        let Some(place @ (block, index)) = self.locate(position) else { return Vec::new() };
        let (statement, available) = (&self.blocks[block].statements[index], self.available(place));
        let (mut drafts, masks) = (Vec::new(), self.steering());
        if statement.defined().any(|def| masks.contains(&def)) {
            return drafts;
        }
        for def in statement.defined().filter(|&def| self.ty(def).is_some()) {
            let is_alike = |other: &usize| self.ty(*other) == self.ty(def);
            let operands =
                statement.read().filter(|read| statement.opcode != "G_PHI" || available.contains(read));
            let early = available.iter().copied().filter(is_alike).take(EARLY_VALUES);
            for other in operands.filter(is_alike).chain(early) {
                let mut draft = self.clone();
                draft.replace_uses(def, other);
                drafts.push(draft);
            }
        }
        let (&[Operand { register: Some(def), .. }], false) =
            (&statement.defs[..], statement.opcode == "G_PHI")
        else {
            return drafts;
        };
        // A load gives any type, and values that no rule can fold away.
        let is_load =
            |each: &&Statement| each.opcode == "G_LOAD" && each.defined().all(|def| available.contains(&def));
        let loads = self.statements().filter(is_load).take(EARLY_VALUES).filter_map(|load| {
            let ty = self.ty(def).filter(|ty| ty.element_bits(|_| None).is_some_and(|bits| bits % 8 == 0))?;
            Some(Statement {
                memory: retyped(&load.memory, ty)?,
                ..self.define(def, "G_LOAD", load.uses.clone())
            })
        });
        let constants = self
            .bits(def)
            .filter(|&bits| bits <= 128 && self.ty(def).is_some_and(|ty| ty.elements == 1))
            .into_iter()
            .flat_map(|bits| {
                CONSTANTS.map(|number| {
                    let number =
                        crate::rules::term::sign_extend(number & crate::rules::term::mask(bits), bits);
                    self.define(def, "G_CONSTANT", vec![Operand::other(format!("i{bits} {number}"))])
                })
            });
        let with = |simpler: Statement| {
            let mut draft = self.clone();
            draft.blocks[block].statements[index] = simpler;
            draft
        };
        let converted = available.iter().take(EARLY_VALUES).filter_map(|&early| {
            let (mut draft, mut statements) = (self.clone(), Vec::new());
            let other = draft.convert(early, self.ty(def)?, &mut statements)?;
            draft.blocks[block].statements.splice(index..=index, statements);
            draft.replace_uses(def, other);
            Some(draft)
        });
        drafts.extend(loads.map(with).chain(converted).chain(constants.map(with)));
        drafts
    }
}

/// A plain access of the same kind and address space as `memory`, to a `ty` at its natural alignment or less.
fn retyped(memory: &str, ty: Type) -> Option<String> {
    let kind = ["load", "store"].into_iter().find(|kind| memory.contains(&format!("{kind} (")))?;
    let space =
        memory.split_once("addrspace ").map(|(_, rest)| rest.trim_end_matches(|c: char| !c.is_ascii_digit()));
    let align = (ty.element_bits(|_| None)? / 8).next_power_of_two().min(4);
    Some(format!(
        "({kind} ({ty}), align {align}{})",
        space.map_or(String::new(), |space| format!(", addrspace {space}"))
    ))
}
