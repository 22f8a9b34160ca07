//! How the words and pointers of a loop change from one iteration to the next.

use rustc_hash::FxHashMap;

use super::Function;
use super::polynomial::Polynomial;
use crate::machine::{Instr, Operand, Type};
use crate::rules::term::Flags;
use crate::select::ssa::BlockId;

/// A value that is `start` in the first iteration, and `step` more in each after. Both are invariant.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Evolution {
    pub start: Polynomial,
    pub step: Polynomial,
}

/// A phi that has an [`Evolution`].
pub struct Induction {
    pub evolution: Evolution,
    /// The register of its next value, and the flags with which that adds the step to the phi itself.
    pub next: u32,
    pub flags: Flags,
}

/// A loop with one way in and one way back.
pub struct Loop<'l, 'a> {
    pub function: &'l Function<'l, 'a>,
    pub header: BlockId,
    pub entry: BlockId,
    pub latch: BlockId,
    /// Those that are in no inner loop.
    pub blocks: Vec<BlockId>,
    /// The registers that those blocks compute by sums and products.
    values: FxHashMap<u32, Polynomial>,
    pub inductions: FxHashMap<u32, Induction>,
}

impl<'l, 'a> Loop<'l, 'a> {
    /// The first of `blocks` is the header.
    pub fn new(function: &'l Function<'l, 'a>, blocks: Vec<BlockId>) -> Option<Self> {
        let (header, cfg) = (*blocks.first()?, &function.cfg);
        let &[first, second] = &cfg.predecessors[header][..] else { return None };
        let (entry, latch) = if cfg.is_back_edge(first, header) { (second, first) } else { (first, second) };
        if cfg.loop_holds(header, entry) || !blocks.contains(&latch) {
            return None;
        }
        let (values, inductions) = Default::default();
        let mut own = Self { function, header, entry, latch, blocks, values, inductions };
        for instr in own.blocks.iter().flat_map(|&block| &function.body.blocks[block].instrs) {
            let computed = own.computed_by(instr).filter(|(_, value)| value.is_small());
            own.values.extend(computed);
        }
        let phis = function.body.blocks[header].instrs.iter().filter(|instr| instr.is_phi());
        own.inductions = phis.filter_map(|phi| own.induction(phi)).collect();
        Some(own)
    }

    /// `None` for anything but a word or a pointer.
    pub fn value(&self, operand: &Operand<'_>) -> Option<Polynomial> {
        let (register, ty) = (operand.register()?, self.function.body.type_of(operand)?);
        let definition = self
            .function
            .definition(operand)
            .filter(|_| [Type::scalar(32), Type::pointer(0)].contains(&ty))?;
        Some(match (self.values.get(&register), definition.opcode) {
            (Some(value), _) => value.clone(),
            (_, "G_CONSTANT") => Polynomial::constant(definition.uses().first()?.integer_bits()? as i32),
            _ => Polynomial::register(register),
        })
    }

    fn computed_by(&self, instr: &Instr<'_>) -> Option<(u32, Polynomial)> {
        let [def] = instr.defs() else { return None };
        let value = |position: usize| self.value(instr.uses().get(position)?);
        self.value(def)?;
        let computed = match instr.opcode {
            "COPY" => value(0)?,
            "G_ADD" | "G_PTR_ADD" => value(0)?.plus(&value(1)?),
            "G_OR" if instr.flags.contains("disjoint") => value(0)?.plus(&value(1)?),
            "G_XOR" if value(1)?.as_constant() == Some(-1) => value(1)?.minus(&value(0)?),
            "G_SUB" => value(0)?.minus(&value(1)?),
            "G_MUL" => value(0)?.times(&value(1)?),
            "G_SHL" => {
                value(0)?.times(&Polynomial::constant(1i32.checked_shl(value(1)?.as_constant()? as u32)?))
            }
            _ => return None,
        };
        Some((def.register()?, computed))
    }

    fn is_invariant(&self, register: u32) -> bool {
        let definition = self.function.definitions[register as usize];
        definition.is_some_and(|(_, block)| !self.function.cfg.loop_holds(self.header, block))
    }

    fn induction(&self, phi: &Instr<'_>) -> Option<(u32, Induction)> {
        let input = |from: BlockId| {
            let label = Some(self.function.body.blocks[from].number());
            Some(&phi.uses().chunks_exact(2).find(|pair| pair[1].block() == label)?[0])
        };
        let (own, next) = (phi.defs().first()?.register()?, input(self.latch)?);
        let (start, step) =
            (self.value(input(self.entry)?)?, self.value(next)?.minus(&Polynomial::register(own)));
        let is_invariant =
            |value: &Polynomial| value.terms().flat_map(|term| term.0).all(|&it| self.is_invariant(it));
        let sum = self.function.definition(next)?;
        let adds_to_phi = sum.uses().first().and_then(|it| self.value(it)) == Some(Polynomial::register(own));
        // To `nuw`, a negative operand is a large one, which says nothing of a step downwards.
        let is_negative =
            sum.uses().get(1).and_then(|it| self.value(it)?.as_constant()).is_some_and(|it| it < 0);
        let flags = match Flags::parse(sum.flags) {
            _ if !adds_to_phi || !matches!(sum.opcode, "G_ADD" | "G_SUB" | "G_PTR_ADD") => Flags::NONE,
            flags if is_negative && flags.contains(Flags::NSW) => Flags::NSW,
            _ if is_negative => Flags::NONE,
            flags => flags,
        };
        (is_invariant(&start) && is_invariant(&step)).then_some((
            own,
            Induction { evolution: Evolution { start, step }, next: sum.defs().first()?.register()?, flags },
        ))
    }

    /// `None` unless `value` changes by the same amount in each iteration, which may be 0.
    pub fn evolution(&self, value: &Polynomial) -> Option<Evolution> {
        let Evolution { mut start, mut step } = Evolution::default();
        for (registers, coefficient) in value.terms() {
            let (fixed, varying): (Vec<u32>, Vec<u32>) =
                registers.iter().partition(|&&it| self.is_invariant(it));
            let factor = Polynomial::term(fixed, coefficient);
            match varying[..] {
                [] => start = start.plus(&factor),
                [phi] => {
                    let own = &self.inductions.get(&phi)?.evolution;
                    (start, step) =
                        (start.plus(&factor.times(&own.start)), step.plus(&factor.times(&own.step)));
                }
                _ => return None,
            }
        }
        (start.is_small() && step.is_small()).then_some(Evolution { start, step })
    }
}
