//! The ways to make a function smaller. Each keeps it well formed, and may change what it computes.

use rustc_hash::FxHashSet;

use super::draft::{Block, Draft, Operand, Statement};
use crate::mir::Type;

/// Values from the start of the function to try in place of another: its arguments, mostly.
const EARLY_VALUES: usize = 3;
/// The last has bits set and clear in every byte.
const CONSTANTS: [u128; 3] = [0, 1, 0x3c6e_f372_a54f_f53a_510e_527f_9b05_688c];

impl Draft {
    fn ty(&self, register: usize) -> Option<Type> {
        self.registers[register].1
    }

    fn scalar_bits(&self, register: usize) -> Option<u16> {
        self.ty(register).filter(|ty| ty.elements == 1)?.element_bits(|_| None)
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
            let steers = statement.opcode.ends_with("SIDE_EFFECTS") && statement.memory.is_empty();
            let renamed = |used: &Operand| match used.register {
                Some(register) => stands_for[register].map(|other| self.use_of(other)),
                None => Some(used.clone()),
            };
            if let Some(uses) = statement.uses.iter().map(renamed).collect::<Option<_>>().filter(|_| !steers)
            {
                statement.defined().for_each(|def| stands_for[def] = Some(def));
                statements.push(Statement { uses, ..statement.clone() });
            }
        }
        let block = Block { successors: None, statements, ..self.blocks[0].clone() };
        Some(Self { blocks: vec![block], registers: self.registers.clone() })
    }

    /// With the output at `position` showing each earlier value in turn, the earliest first.
    pub fn redirections(&self, position: usize) -> impl Iterator<Item = Self> {
        let place = self.locate(position);
        let values = place.into_iter().flat_map(|place| self.available(place));
        values.filter_map(move |value| self.redirected(place?, value))
    }

    fn redirected(&self, (block, index): (usize, usize), mut value: usize) -> Option<Self> {
        let mut output = self.blocks[block].statements[index].clone();
        let (shown, is_store) = (output.uses.first()?.register?, output.opcode == "G_STORE");
        let (mut draft, mut statements) = (self.clone(), Vec::new());
        let bits = self.ty(value)?.element_bits(|_| None)?;
        if is_store && bits % 8 == 0 {
            output.memory = retyped(&output.memory, self.ty(value)?)?;
        } else if self.ty(value) != self.ty(shown) {
            let opcode =
                if self.scalar_bits(value)? < self.scalar_bits(shown)? { "G_ZEXT" } else { "G_TRUNC" };
            let resized = draft.new_register(self.ty(shown));
            statements.push(draft.define(resized, opcode, vec![draft.use_of(value)]));
            value = resized;
        }
        output.uses[0] = draft.use_of(value);
        statements.push(output);
        draft.blocks[block].statements.splice(index..=index, statements);
        Some(draft)
    }

    /// With the result of the statement at `position` taken from somewhere simpler.
    pub fn simplifications(&self, position: usize) -> Vec<Self> {
        let Some(place @ (block, index)) = self.locate(position) else { return Vec::new() };
        let (statement, available) = (&self.blocks[block].statements[index], self.available(place));
        let mut drafts = Vec::new();
        for def in statement.defined().filter(|&def| self.ty(def).is_some()) {
            let is_alike = |other: &usize| self.ty(*other) == self.ty(def);
            let operands =
                statement.read().filter(|read| statement.opcode != "G_PHI" || available.contains(read));
            let early = available.iter().copied().filter(is_alike).take(EARLY_VALUES);
            for other in operands.filter(is_alike).chain(early) {
                drafts.push(self.clone());
                drafts.last_mut().into_iter().for_each(|draft| draft.replace_uses(def, other));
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
        let constants = self.scalar_bits(def).filter(|&bits| bits <= 128).into_iter().flat_map(|bits| {
            CONSTANTS.map(|number| {
                let number = crate::term::sign_extend(number & crate::term::mask(bits), bits);
                self.define(def, "G_CONSTANT", vec![Operand::other(format!("i{bits} {number}"))])
            })
        });
        for simpler in loads.chain(constants) {
            let mut draft = self.clone();
            draft.blocks[block].statements[index] = simpler;
            drafts.push(draft);
        }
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
