//! Replaces the operators that solvers find hard by uninterpreted functions (Ackermann's reduction): all that
//! is kept is that equal operands give equal results.
//!
//! Many rules only change how the operands of a product or a float operation are made. What holds for any
//! function holds for the real one, and is far easier to prove.

use super::circuit::{Bits, Circuit, Gate, GateKind};
use super::obligation::{Obligation, Role, Variable};
use crate::rules::term::Op;

/// The most gates to replace, since each pair of them may add an assumption.
const MAX_ABSTRACTED: usize = 24;

impl Obligation {
    /// Returns an obligation whose proof also proves this one, but whose counterexamples mean nothing. Returns
    /// `None` if no two hard gates are alike, or there are too many.
    pub fn abstracted(&self) -> Option<Self> {
        let (circuit, mut obligation) = (Circuit::default(), self.clone());
        let (mut built, mut replaced) = (Vec::<Bits<'_>>::new(), Vec::<(Op, Vec<Bits<'_>>, Bits<'_>)>::new());
        let mut congruences = Vec::new();
        for &Gate { width, ref kind } in &self.gates {
            built.push(match *kind {
                GateKind::Variable(index) => circuit.variable(width, index),
                GateKind::Constant(value) => circuit.constant(width, value as i128),
                GateKind::Apply(op, ref args) => {
                    let args: Vec<_> = args.iter().map(|&arg| built[arg]).collect();
                    if !is_costly(op) {
                        circuit.apply(op, width, &args)
                    } else {
                        obligation.variables.push(Variable { width, role: Role::Garbage });
                        let result = circuit.variable(width, obligation.variables.len() - 1);
                        let alike = replaced.iter().filter(|(other, earlier, value)| {
                            (*other, value.width) == (op, width)
                                && earlier.iter().map(|arg| arg.width).eq(args.iter().map(|arg| arg.width))
                        });
                        congruences.extend(alike.map(|(_, earlier, value)| {
                            operands_equal(op, earlier, &args).implies(value.equals(result))
                        }));
                        replaced.push((op, args, result));
                        (replaced.len() <= MAX_ABSTRACTED).then_some(result)?
                    }
                }
            });
        }
        obligation.roots().for_each(|wire| *wire = built[*wire].wire);
        obligation.assumptions.extend(congruences.iter().map(|holds| holds.wire));
        (!congruences.is_empty()).then(|| obligation.with_gates(&circuit))
    }
}

fn is_costly(op: Op) -> bool {
    matches!(op, Op::MUL | Op::UDIV | Op::UREM) || op.is_float() || !op.is_builtin()
}

/// Returns the condition that two lists of operands of `op` are equal, in either order if it commutes.
fn operands_equal<'c>(op: Op, one: &[Bits<'c>], other: &[Bits<'c>]) -> Bits<'c> {
    let equal = |other: &[Bits<'c>]| one[0].circuit.all(one.iter().zip(other).map(|(a, &b)| a.equals(b)));
    if !matches!(op, Op::MUL | Op::FADD | Op::FMUL | Op::FMA) {
        return equal(other);
    }
    let mut swapped = other.to_vec();
    swapped.swap(0, 1);
    equal(other) | equal(&swapped)
}
