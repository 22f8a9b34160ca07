//! Which instructions may share a packet, and in what order.

use super::isa::{Form, Instr};

pub const MAX_WORDS: usize = 4;
const SLOTS: u8 = 4;
/// Bits 15 and 14 of a word say whether it ends its packet.
pub const PARSE_BITS: u32 = 0xc000;
pub const NOT_LAST: u32 = 0x4000;

/// A rule that a packet breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Violation {
    Register,
    ScalarBits,
    DoubleWrite,
    Slots,
}

impl Violation {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Register => "an operand does not fit its field",
            Self::ScalarBits => "a table of 64 bits leaves no room for another scalar operand",
            Self::DoubleWrite => "two instructions write one register",
            Self::Slots => "the instructions do not fit the slots",
        }
    }
}

/// Assigns each of `forms` an issue slot. Returns their positions from the highest slot to the lowest, or the
/// rule that they break.
pub fn slot_order(forms: &[&Form<'_>]) -> Result<Vec<usize>, Violation> {
    fn fill(forms: &[&Form<'_>], slots: u8, order: &mut Vec<usize>) -> bool {
        let Some(slot) = slots.checked_sub(1) else { return order.len() == forms.len() };
        for (position, form) in forms.iter().enumerate() {
            if form.slots >> slot & 1 != 0 && !order.contains(&position) {
                order.push(position);
                if fill(forms, slot, order) {
                    return true;
                }
                order.pop();
            }
        }
        fill(forms, slot, order)
    }
    if forms.iter().map(|form| form.scalar_bits).sum::<u32>() > 64
        && forms.iter().any(|form| form.scalar_bits == 64)
    {
        return Err(Violation::ScalarBits);
    }
    let mut order = Vec::new();
    match forms {
        [only] if !only.is_encoded() => Ok(vec![0]),
        _ if forms.len() <= MAX_WORDS && fill(forms, SLOTS, &mut order) => Ok(order),
        _ => Err(Violation::Slots),
    }
}

/// Checks that `instrs` make a legal packet, and returns their positions in the order of their words.
pub fn arrange(instrs: &[&Instr<'_>]) -> Result<Vec<usize>, Violation> {
    if !instrs.iter().all(|instr| instr.fits()) {
        return Err(Violation::Register);
    }
    let order = slot_order(&instrs.iter().map(|instr| instr.form).collect::<Vec<_>>())?;
    let written: Vec<_> = instrs.iter().flat_map(|instr| instr.writes()).collect();
    if written.iter().enumerate().any(|(index, register)| written[..index].contains(register)) {
        return Err(Violation::DoubleWrite);
    }
    let extenders = instrs.iter().filter(|instr| instr.extended().is_some()).count();
    if instrs.len() + extenders > MAX_WORDS { Err(Violation::Slots) } else { Ok(order) }
}

/// Returns whether each of `instrs` can have a lower slot than the one before.
pub fn is_in_slot_order(instrs: &[Instr<'_>]) -> bool {
    let below =
        |slots: u32, instr: &Instr<'_>| (u32::from(instr.form.slots) & ((1 << slots) - 1)).checked_ilog2();
    instrs.iter().try_fold(SLOTS.into(), below).is_some()
}

/// Returns the words of a packet that is in slot order, or `None` if an encoding is unknown.
pub fn encode(instrs: &[Instr<'_>]) -> Option<Vec<u32>> {
    let words = instrs.iter().map(Instr::encode).collect::<Option<Vec<_>>>()?;
    let mut words: Vec<u32> = words.into_iter().flatten().map(|word| word | NOT_LAST).collect();
    *words.last_mut()? |= PARSE_BITS;
    Some(words)
}
