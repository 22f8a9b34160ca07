//! What import must know of a phi before it has seen the phi's loop: its step, and whether its high word is needed.

use rustc_hash::FxHashMap;

use crate::machine::{Body, Instr, Operand};
use crate::rules::term::{Flags, Width};

#[derive(Default)]
pub struct Counters<'a> {
    /// By the register of a phi.
    steps: FxHashMap<u32, Step<'a>>,
    /// By register: whether anything depends on more than its low word.
    needs_high_word: Vec<bool>,
}

/// What each turn adds to a phi.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub amount: Operand<'a>,
    /// As a signed number.
    pub never_wraps: bool,
}

impl<'a> Counters<'a> {
    pub fn new(body: &Body<'a>, word: Width) -> Self {
        if !body.instrs().any(Instr::is_phi) {
            return Self::default();
        }
        let definitions = body.definitions();
        let step = |phi: &Instr<'a>| {
            let (own, [first, _, second, _]) = (phi.defs().first()?.register()?, phi.uses()) else {
                return None;
            };
            [first, second].into_iter().find_map(|input| {
                let sum = definitions[input.register()? as usize].filter(|sum| sum.opcode == "G_ADD")?;
                let &[left, right] = sum.uses() else { return None };
                let (_, amount) = [(left, right), (right, left)]
                    .into_iter()
                    .find(|(old, _)| old.register() == Some(own))?;
                Some((own, Step { amount, never_wraps: Flags::parse(sum.flags).contains(Flags::NSW) }))
            })
        };
        let steps = body.instrs().filter(|instr| instr.is_phi()).filter_map(step).collect();

        let mut needs_high_word = vec![false; definitions.len()];
        let reads = body
            .instrs()
            .flat_map(|instr| &instr.uses()[low_operands(instr, body, word).min(instr.uses().len())..]);
        let mut pending = Vec::from_iter(reads.filter_map(Operand::register));
        while let Some(register) = pending.pop() {
            if !std::mem::replace(&mut needs_high_word[register as usize], true) {
                let definition =
                    definitions[register as usize].filter(|definition| definition.opcode != "G_TRUNC");
                pending
                    .extend(definition.iter().flat_map(|instr| instr.uses()).filter_map(Operand::register));
            }
        }
        Self { steps, needs_high_word }
    }

    pub fn step_of(&self, phi: &Instr<'_>) -> Option<Step<'a>> {
        self.steps.get(&phi.defs().first()?.register()?).copied()
    }

    pub fn is_high_word_dead(&self, phi: &Instr<'_>) -> bool {
        phi.defs()
            .first()
            .and_then(Operand::register)
            .is_some_and(|register| !self.needs_high_word[register as usize])
    }
}

/// How many of the first operands of `instr` give only their low word to the low word of its result.
fn low_operands(instr: &Instr<'_>, body: &Body<'_>, word: Width) -> usize {
    let result = instr.defs().first().and_then(|def| body.type_of(def)).filter(|ty| ty.elements == 1);
    match (instr.opcode, result.and_then(|ty| ty.element_bits(|_| None))) {
        _ if instr.is_debug() => usize::MAX,
        ("G_TRUNC", Some(bits)) if bits <= word => 1,
        ("G_PHI" | "G_ADD" | "G_SUB" | "G_MUL" | "G_AND" | "G_OR" | "G_XOR", Some(_)) => usize::MAX,
        ("G_SHL", Some(_)) => 1,
        _ => 0,
    }
}
