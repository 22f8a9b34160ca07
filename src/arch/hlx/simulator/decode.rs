//! From words to a packet, which is checked against the machine's rules.

use crate::arch::hlx::Word;
use crate::arch::hlx::isa::{Instr, Isa, Role};
use crate::arch::hlx::packet::{self, ENDS_LOOP, PARSE_BITS, Packet, Violation};
use crate::verify::execute::Stop;

/// The packet that `words` start with, and its length.
pub fn decode<'i>(isa: &'i Isa<'i>, words: &[Word<'i>]) -> Result<(Packet<'i>, usize), Stop> {
    let (mut packet, mut extension) = (Packet::default(), None);
    for (index, word) in words.iter().enumerate() {
        let bits = match word {
            Word::Symbolic(instr) if index == 0 => {
                return Ok((Packet { instrs: vec![instr.clone()], ..packet }, 1));
            }
            Word::Bits(bits) if bits & PARSE_BITS != 0 => *bits,
            _ => break,
        };
        if bits & PARSE_BITS == ENDS_LOOP && (index > 1 || packet.ends_loop.replace(index as u32).is_some()) {
            return Err(Stop::illegal("a packet marks the end of a loop in the wrong word"));
        }
        let upper = std::mem::replace(&mut extension, Isa::extension(bits));
        if extension.is_none() || upper.is_some() {
            let instr = isa
                .decode(bits, upper)
                .ok_or_else(|| Stop::illegal(format!("{bits:#010x} is no instruction")))?;
            let instr = with_new_value(instr, &packet.instrs);
            packet.instrs.push(instr.ok_or_else(|| Stop::illegal(Violation::NewValue.reason()))?);
        }
        if bits & PARSE_BITS == PARSE_BITS && extension.is_none() {
            return check(&packet).map(|()| (packet, index + 1));
        }
    }
    Err(Stop::illegal("a packet has no end"))
}

/// Replaces the distance to a new value by the register that the instruction there writes.
fn with_new_value<'i>(mut instr: Instr<'i>, before: &[Instr<'_>]) -> Option<Instr<'i>> {
    if let Some(field) = instr.form.new_value() {
        let writer = before.get(before.len().checked_sub(instr.values[field] as usize / 2)?)?;
        instr.values[field] = writer.values[writer.form.result?];
    }
    Some(instr)
}

fn check(packet: &Packet<'_>) -> Result<(), Stop> {
    packet::arrange(&packet.instrs.iter().collect::<Vec<_>>())
        .map_err(|violation| Stop::illegal(violation.reason()))?;
    let steers = |instr: &Instr<'_>| instr.form.is_branch() || matches!(instr.form.role, Role::Loop(_));
    if packet.ends_loop.is_some() && packet.instrs.iter().any(steers) {
        return Err(Stop::illegal("a packet that ends a loop has a branch, or sets up a loop"));
    }
    packet
        .is_in_slot_order()
        .then_some(())
        .ok_or_else(|| Stop::illegal("the words do not fit the slots in order"))
}
