//! Walks what an instruction computes, for the interpreter and for the simulator.

use crate::rules::lang::{Instruction, Shape, WidthTest};
use crate::rules::term::{Op, Width, mask};

/// One term of what an instruction computes, with the values of those below it.
pub enum Meaning<T> {
    /// By its position.
    Operand(usize),
    Number(u128),
    Apply(Op, Vec<T>),
}

/// The result of `instruction` at `position`, from the `value` of each term at its width.
pub fn meaning<T>(
    instruction: &Instruction,
    position: usize,
    value: &mut impl FnMut(Meaning<T>, Width) -> Option<T>,
) -> Option<T> {
    fn of_term<T>(
        instruction: (&Instruction, usize),
        at: u8,
        value: &mut impl FnMut(Meaning<T>, Width) -> Option<T>,
    ) -> Option<T> {
        let result = instruction.0.results.get(instruction.1)?.meaning.as_ref()?;
        let term = result.pattern.terms[usize::from(at)];
        let WidthTest::Is(width) = term.width else { return None };
        let term = match term.shape {
            Shape::Same(earlier) => return of_term(instruction, earlier, value),
            Shape::Any | Shape::AnyConstant => {
                Meaning::Operand(result.operand_terms.iter().position(|&it| it == Some(at))?)
            }
            Shape::Literal(number) => Meaning::Number(number as u128 & mask(width)),
            Shape::Apply { op, first, arity, .. } => Meaning::Apply(
                op,
                (first..first + arity)
                    .map(|below| of_term(instruction, below, value))
                    .collect::<Option<_>>()?,
            ),
        };
        value(term, width)
    }
    of_term((instruction, position), 0, value)
}
