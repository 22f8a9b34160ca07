//! The ways to make a function smaller. Each keeps it well formed, and may change what it computes.

use rustc_hash::FxHashSet;

use super::body::{EditableBody, defined, is_pure, may_be_control_flow, read, register_of};
use crate::machine::{BuiltBlock, OwnedInstr, OwnedOperand, Type};

/// How many of the function's first values, mostly its arguments, are tried in place of another.
const EARLY_VALUES: usize = 3;
/// Constants to try in place of a value. The last has both ones and zeros in every byte.
const CONSTANTS: [u128; 3] = [0, 1, 0x3c6e_f372_a54f_f53a_510e_527f_9b05_688c];

impl EditableBody {
    fn ty(&self, register: usize) -> Option<Type> {
        self.registers[register].1
    }

    /// `None` for a pointer.
    fn bits(&self, register: usize) -> Option<u16> {
        let ty = self.ty(register)?;
        ty.element_bits(|_| None)?.checked_mul(ty.elements)
    }

    /// The block of the instruction at `position`, and its index in that block.
    fn locate(&self, mut position: usize) -> Option<(usize, usize)> {
        self.blocks.iter().enumerate().find_map(|(number, block)| {
            let index = position;
            position = position.saturating_sub(block.instrs.len());
            (index < block.instrs.len()).then_some((number, index))
        })
    }

    /// The registers that are surely defined before an instruction: those of the entry, and of its own block.
    fn available(&self, (block, index): (usize, usize)) -> Vec<usize> {
        let entry = self.blocks[0].instrs.iter().filter(|_| block > 0);
        entry.chain(&self.blocks[block].instrs[..index]).flat_map(defined).collect()
    }

    /// The positions of the *outputs*: the instructions that write memory or a result register.
    pub fn outputs(&self) -> Vec<usize> {
        let is_output =
            |each: &OwnedInstr| !is_pure(each) && (!each.memory.is_empty() || each.opcode == "COPY");
        self.instrs().enumerate().filter(|(_, each)| is_output(each)).map(|(position, _)| position).collect()
    }

    /// A copy without the outputs at `positions`, except for those whose results are used.
    pub fn without(&self, positions: &[usize]) -> Self {
        let used: FxHashSet<_> = self.instrs().flat_map(read).collect();
        let (mut variant, mut unset) = (self.clone(), Vec::new());
        variant.retain(|position, instr| {
            let is_dropped = positions.contains(&position) && !defined(instr).any(|def| used.contains(&def));
            unset.extend(
                instr.defs().iter().filter(|def| is_dropped && def.is_physical()).map(|def| def.kind.clone()),
            );
            !is_dropped
        });
        variant
            .instrs_mut()
            .for_each(|instr| instr.retain_uses(|used| !(used.is_implicit() && unset.contains(&used.kind))));
        variant
    }

    /// A copy with all blocks joined into one. A phi becomes the first input that is defined by then, or else the last.
    pub fn straightened(&self, takes_first: bool) -> Option<Self> {
        let is_branch = |each: &OwnedInstr| ["G_BR", "G_BRCOND"].contains(&&*each.opcode);
        let is_exit = |each: &OwnedInstr| !each.opcode.starts_with("G_") && defined(each).next().is_none();
        let ends = |block: &BuiltBlock<'static>| block.instrs.last().is_some_and(is_exit);
        let last = self.blocks.iter().rposition(ends)?;
        let others = self.blocks.iter().enumerate().filter(|&(number, _)| number != last);
        let before = others.flat_map(|(_, block)| &block.instrs).filter(|each| !is_exit(each));

        let (mut instrs, mut stands_for) = (Vec::new(), vec![None; self.registers.len()]);
        for instr in before.chain(&self.blocks[last].instrs).filter(|each| !is_branch(each)) {
            if instr.opcode == "G_PHI" {
                let mut inputs = read(instr).filter_map(|input| stands_for[input]);
                stands_for[defined(instr).next()?] = if takes_first { inputs.next() } else { inputs.last() };
                continue;
            }
            // The intrinsics of structured control flow go, and whatever reads them.
            let renamed = |used: &OwnedOperand| match register_of(used) {
                Some(register) => stands_for[register].map(|other| self.use_of(other)),
                None => Some(used.clone()),
            };
            if let Some(uses) = instr
                .uses()
                .iter()
                .map(renamed)
                .collect::<Option<Vec<_>>>()
                .filter(|_| !may_be_control_flow(instr))
            {
                defined(instr).for_each(|def| stands_for[def] = Some(def));
                let mut renamed = instr.clone();
                renamed.uses_mut().clone_from_slice(&uses);
                instrs.push(renamed);
            }
        }
        let block = BuiltBlock { successors: None, instrs, ..self.blocks[0].clone() };
        Some(Self { blocks: vec![block], registers: self.registers.clone() })
    }

    /// Copies in which the last output writes another value: each earlier one in turn.
    pub fn redirections(&self) -> impl Iterator<Item = Self> {
        let place = self.outputs().last().and_then(|&position| self.locate(position));
        let values = place.into_iter().flat_map(|place| self.available(place));
        values.filter_map(move |value| self.redirected(place?, value))
    }

    fn redirected(&self, (block, index): (usize, usize), mut value: usize) -> Option<Self> {
        let mut output = self.blocks[block].instrs[index].clone();
        let (mut variant, mut instrs) = (self.clone(), Vec::new());
        if output.opcode == "G_STORE" && self.ty(value)?.element_bits(|_| None)? % 8 == 0 {
            output.memory = retyped(&output.memory, self.ty(value)?)?.into();
        } else {
            let bits = self.bits(register_of(output.uses().first()?)?)?;
            value = variant.convert(value, Type::scalar(bits), &mut instrs)?;
        }
        output.uses_mut()[0] = variant.use_of(value);
        instrs.push(output);
        variant.blocks[block].instrs.splice(index..=index, instrs);
        Some(variant)
    }

    /// Adds to `instrs` those that give the low bits of `value` another type, and returns their result.
    fn convert(&mut self, mut value: usize, ty: Type, instrs: &mut Vec<OwnedInstr>) -> Option<usize> {
        let (from, to) = (self.bits(value)?, ty.element_bits(|_| None)?.checked_mul(ty.elements)?);
        let scalar = |bits: u16| Some(Type::scalar(bits));
        let resize = if from < to { "G_ZEXT" } else { "G_TRUNC" };
        let steps = [("G_BITCAST", scalar(from)), (resize, scalar(to)), ("G_BITCAST", Some(ty))];
        for &(opcode, ty) in &steps[if from == to { 2 } else { 0 }..] {
            if ty != self.ty(value) {
                let result = self.new_register(ty);
                instrs.push(self.define(result, opcode, vec![self.use_of(value)]));
                value = result;
            }
        }
        Some(value)
    }

    /// The registers that carry the masks of structured control flow. Replacing one would make the function malformed.
    fn control_masks(&self) -> FxHashSet<usize> {
        let control = self.instrs().filter(|each| may_be_control_flow(each));
        let mut masks: FxHashSet<_> = control
            .flat_map(|each| defined(each).chain(read(each).filter(|&used| self.bits(used) != Some(1))))
            .collect();
        for instr in self.instrs().rev().chain(self.instrs().rev()) {
            if defined(instr).any(|def| masks.contains(&def)) {
                masks.extend(read(instr).filter(|&used| self.bits(used) != Some(1)));
            }
        }
        masks
    }

    /// Copies in which something simpler defines the result of the instruction at `position`.
    pub fn simplifications(&self, position: usize) -> Vec<Self> {
        let Some(place @ (block, index)) = self.locate(position) else { return Vec::new() };
        let (instr, available) = (&self.blocks[block].instrs[index], self.available(place));
        let (mut variants, masks) = (Vec::new(), self.control_masks());
        if defined(instr).any(|def| masks.contains(&def)) {
            return variants;
        }
        for def in defined(instr).filter(|&def| self.ty(def).is_some()) {
            let is_alike = |other: &usize| self.ty(*other) == self.ty(def);
            let operands = read(instr).filter(|used| instr.opcode != "G_PHI" || available.contains(used));
            let early = available.iter().copied().filter(is_alike).take(EARLY_VALUES);
            for other in operands.filter(is_alike).chain(early) {
                let mut variant = self.clone();
                variant.replace_uses(def, other);
                variants.push(variant);
            }
        }
        let (Some(def), 1, false) = (defined(instr).next(), instr.defs().len(), instr.is_phi()) else {
            return variants;
        };
        // A load gives any type, and values that no rule can fold away.
        let is_load =
            |each: &&OwnedInstr| each.opcode == "G_LOAD" && defined(each).all(|def| available.contains(&def));
        let loads = self.instrs().filter(is_load).take(EARLY_VALUES).filter_map(|load| {
            let ty = self.ty(def).filter(|ty| ty.element_bits(|_| None).is_some_and(|bits| bits % 8 == 0))?;
            Some(self.define(def, "G_LOAD", load.uses().to_vec()).accessing(retyped(&load.memory, ty)?))
        });
        let constants = self
            .bits(def)
            .filter(|&bits| bits <= 128 && self.ty(def).is_some_and(|ty| ty.elements == 1))
            .into_iter()
            .flat_map(|bits| {
                CONSTANTS.map(|number| {
                    let number =
                        crate::rules::term::sign_extend(number & crate::rules::term::mask(bits), bits);
                    self.define(def, "G_CONSTANT", vec![OwnedOperand::text(format!("i{bits} {number}"))])
                })
            });
        let with = |simpler: OwnedInstr| {
            let mut variant = self.clone();
            variant.blocks[block].instrs[index] = simpler;
            variant
        };
        let converted = available.iter().take(EARLY_VALUES).filter_map(|&early| {
            let (mut variant, mut instrs) = (self.clone(), Vec::new());
            let other = variant.convert(early, self.ty(def)?, &mut instrs)?;
            variant.blocks[block].instrs.splice(index..=index, instrs);
            variant.replace_uses(def, other);
            Some(variant)
        });
        variants.extend(loads.map(with).chain(converted).chain(constants.map(with)));
        variants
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
