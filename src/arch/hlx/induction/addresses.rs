//! Strength reduction: the accesses of a loop get pointers that advance by addition.

use super::edits::{Edits, Position, end_of};
use super::evolution::{Evolution, Loop};
use super::polynomial::Polynomial;
use crate::machine::Type;

/// Each pointer takes a register for the whole loop.
const MAX_POINTERS: usize = 12;

/// An operand that is an address: its instruction, its place among the uses, and its constant offset.
type Access = (Position, usize, i32);

/// Gives one pointer to all the accesses whose addresses differ by constants.
pub fn advance_by_addition<'a>(own: &Loop<'_, 'a>, edits: &mut Edits<'a>) {
    let (body, mut streams) = (own.function.body, Vec::<(Evolution, Vec<Access>)>::new());
    for &block in &own.blocks {
        for (position, instr) in
            body.blocks[block].instrs.iter().enumerate().filter(|it| !it.1.memory.is_empty())
        {
            // A store's data comes before its address, and may be a pointer too.
            let Some(index) = instr.uses().iter().rposition(|it| body.type_of(it) == Some(Type::pointer(0)))
            else {
                continue;
            };
            let Some(address) = own.value(&instr.uses()[index]) else { continue };
            let variable = address.clone().minus(&Polynomial::constant(address.offset()));
            let advances_already = own.inductions.keys().any(|&phi| variable == Polynomial::register(phi));
            let evolution =
                own.evolution(&address).filter(|it| it.step.as_constant() != Some(0) && !advances_already);
            let Some(Evolution { start, step }) = evolution else { continue };
            let access = ((block, position), index, start.offset());
            let stream = Evolution { start: start.minus(&Polynomial::constant(access.2)), step };
            match streams.iter().position(|(known, _)| *known == stream) {
                Some(known) => streams[known].1.push(access),
                None if streams.len() < MAX_POINTERS => streams.push((stream, vec![access])),
                None => {}
            }
        }
    }
    for (Evolution { start, step }, accesses) in streams {
        // The last access needs no offset, so that it can take the addition as a post-increment.
        let (before, last) = (end_of(body, own.entry), accesses[accesses.len() - 1].2);
        let (start, step) =
            (edits.pointer(before, &start.plus(&Polynomial::constant(last))), edits.word(before, &step));
        let pointer = edits.induction(own, Type::pointer(0), start, step);
        for (at, index, offset) in accesses {
            let (mut instr, offset) =
                (body.blocks[at.0].instrs[at.1].clone(), edits.constant(at, offset.wrapping_sub(last)));
            instr.uses_mut()[index] = edits.compute(at, Type::pointer(0), "G_PTR_ADD", &[pointer, offset]);
            edits.replace(at, instr);
        }
    }
}
