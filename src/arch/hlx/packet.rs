//! Which instructions may share a packet, and in what order.

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::isa::{Form, Instr, Role};

pub const MAX_WORDS: usize = 4;
const SLOTS: u8 = 4;
/// Bits 15 and 14 of a word say whether it ends its packet.
pub const PARSE_BITS: u32 = 0xc000;
pub const NOT_LAST: u32 = 0x4000;
/// In the first word, these bits end the hardware loop of level 0; in the second, that of level 1.
pub const ENDS_LOOP: u32 = 0x8000;

/// The positions of a packet's instructions, in the order of their words.
pub type WordOrder = SmallVec<[usize; MAX_WORDS]>;

#[derive(Clone, Debug, Default)]
pub struct Packet<'i> {
    /// In the order of their words.
    pub instrs: Vec<Instr<'i>>,
    /// The level of the hardware loop that it ends.
    pub ends_loop: Option<u32>,
}

/// A rule that a packet breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Violation {
    Register,
    ScalarBits,
    DoubleWrite,
    Slots,
    Branches,
    NewValue,
}

impl Violation {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Register => "an operand does not fit its field",
            Self::ScalarBits => "a table of 64 bits leaves no room for another scalar operand",
            Self::DoubleWrite => "two instructions write one register",
            Self::Slots => "the instructions do not fit the slots",
            Self::Branches => "only a jump may share a packet with another branch, after a conditional one",
            Self::NewValue => "nothing in the packet gives a value that may be read as `.new`",
        }
    }
}

fn is_store(form: &Form<'_>) -> bool {
    matches!(form.role, Role::Store(_) | Role::Enter)
}

fn is_access(form: &Form<'_>) -> bool {
    is_store(form) || matches!(form.role, Role::Load(_) | Role::Leave)
}

/// The slots that each of `forms` may have beside the others.
fn open_slots(forms: &[&Form<'_>]) -> SmallVec<[u8; MAX_WORDS]> {
    let count = |test: fn(&Form<'_>) -> bool| forms.iter().filter(|form| test(form)).count();
    let (accesses, has_vectors) = (count(is_access), count(|form| form.is_vector()) > 0);
    // Slot 1 can store only beside an ordinary scalar store in slot 0.
    let has_two_stores = count(|form| is_store(form) && form.new_field.is_none() && !form.is_vector()) == 2;
    let (has_two_jumps, mut jump_slots) = (count(|form| form.is_branch()) == 2, [0b1000, 0b0100].into_iter());
    let limit = |form: &Form<'_>| match () {
        () if is_store(form) && !has_two_stores || is_access(form) && accesses == 1 && !has_vectors => 0b0001,
        () if form.is_branch() && has_two_jumps => jump_slots.next().unwrap_or(0),
        () => u8::MAX,
    };
    forms.iter().copied().map(limit).zip(forms).map(|(limit, form)| form.slots & limit).collect()
}

/// Assigns each of `forms` an issue slot. Returns their positions from the highest slot to the lowest, or the
/// rule that they break.
pub fn slot_order(forms: &[&Form<'_>]) -> Result<WordOrder, Violation> {
    /// Gives the slots below `slots` to those `waiting`. As in LLVM's assembler, a slot goes first to the instruction
    /// with the fewest and highest other choices.
    fn fill(open: &[u8], slots: u8, mut waiting: WordOrder) -> Option<WordOrder> {
        let Some(slot) = slots.checked_sub(1) else { return waiting.is_empty().then_some(waiting) };
        let suits = |position: usize| open[position] >> slot & 1 != 0;
        waiting.sort_by_key(|&it| {
            Reverse(suits(it).then(|| (7 - open[it].count_ones()) << open[it].trailing_zeros()))
        });
        let taking = |index: usize| {
            let mut rest = waiting.clone();
            let first = rest.remove(index);
            Some([first].into_iter().chain(fill(open, slot, rest)?).collect())
        };
        let taken = (0..waiting.len()).filter(|&index| suits(waiting[index])).find_map(taking);
        taken.or_else(|| fill(open, slot, waiting))
    }
    if forms.iter().map(|form| form.scalar_bits).sum::<u32>() > 64
        && forms.iter().any(|form| form.scalar_bits == 64)
    {
        return Err(Violation::ScalarBits);
    }
    match forms {
        [only] if !only.is_encoded() => Ok([0][..].into()),
        _ if forms.len() > MAX_WORDS => Err(Violation::Slots),
        _ => {
            let (mut open, all) = (open_slots(forms), || (0..forms.len()).collect());
            let order = fill(&open, SLOTS, all()).ok_or(Violation::Slots)?;
            let mut preferring = (0..forms.len()).filter(|&position| forms[position].prefers_slot_3);
            let (Some(only), None) = (preferring.next(), preferring.next()) else { return Ok(order) };
            open[only] &= 1 << (SLOTS - 1);
            Ok(fill(&open, SLOTS, all()).unwrap_or(order))
        }
    }
}

/// Checks that `instrs` make a legal packet, and returns their positions in the order of their words.
pub fn arrange(instrs: &[&Instr<'_>]) -> Result<WordOrder, Violation> {
    if !instrs.iter().all(|instr| instr.fits()) {
        return Err(Violation::Register);
    }
    let forms: SmallVec<[_; MAX_WORDS]> = instrs.iter().map(|instr| instr.form).collect();
    let order = slot_order(&forms)?;
    let written: SmallVec<[_; 8]> = instrs.iter().flat_map(|instr| instr.writes()).collect();
    if written.iter().enumerate().any(|(index, register)| written[..index].contains(register)) {
        return Err(Violation::DoubleWrite);
    }
    let mut branches = forms.iter().filter(|form| form.is_branch());
    if let (Some(first), Some(second)) = (branches.next(), branches.next())
        && !(first.is_predicated() && second.name() == "J2_jump")
    {
        return Err(Violation::Branches);
    }
    for reader in instrs.iter().filter(|instr| instr.form.new_field.is_some()) {
        // No source says whether HLX words count towards the distance to a new value.
        let is_known = reader.form.new_value().is_none() || !forms.iter().any(|form| form.is_vector());
        if !is_known || !instrs.iter().any(|writer| gives_new(writer, reader)) {
            return Err(Violation::NewValue);
        }
    }
    if word_count(instrs.iter().copied()) > MAX_WORDS { Err(Violation::Slots) } else { Ok(order) }
}

/// Whether `reader` can take the result of `writer` as `.new`: that must be one register, and always be written.
fn gives_new(writer: &Instr<'_>, reader: &Instr<'_>) -> bool {
    let is_conditional = writer.form.instruction.notes.iter().any(|(key, _)| key == "new");
    !is_conditional
        && writer.form.result.is_some_and(|field| writer.registers(field).eq(reader.new_register()))
}

pub fn word_count<'w>(instrs: impl IntoIterator<Item = &'w Instr<'w>>) -> usize {
    instrs.into_iter().map(|instr| 1 + usize::from(instr.extended().is_some())).sum()
}

impl Packet<'_> {
    /// Whether each instruction can have a lower slot than the one before.
    pub fn is_in_slot_order(&self) -> bool {
        let open = open_slots(&self.instrs.iter().map(|instr| instr.form).collect::<Vec<_>>());
        let below = |slots: u32, open: u8| (u32::from(open) & ((1 << slots) - 1)).checked_ilog2();
        open.into_iter().try_fold(SLOTS.into(), below).is_some()
    }

    /// Its words, or `None` if an encoding is unknown.
    pub fn encode(&self) -> Option<Vec<u32>> {
        let mut words = Vec::new();
        for (position, mut instr) in self.instrs.iter().cloned().enumerate() {
            if let Some(field) = instr.form.new_value() {
                let writer = self.instrs[..position].iter().position(|writer| gives_new(writer, &instr))?;
                instr.values[field] = 2 * (position - writer) as i32;
            }
            words.extend(instr.encode()?.into_iter().map(|word| word | NOT_LAST));
        }
        if let Some(level) = self.ends_loop {
            *words.get_mut(level as usize)? ^= NOT_LAST | ENDS_LOOP;
        }
        *words.last_mut()? |= PARSE_BITS;
        Some(words)
    }
}
