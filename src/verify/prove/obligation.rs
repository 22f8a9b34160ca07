//! One claim at fixed widths and modes, in the form that both tests and solvers take.

use super::circuit::{Bits, Circuit, Gate, GateKind, Wire};
use super::lower;
use crate::rules::lang::Modes;
use crate::rules::term::Width;
use crate::verify::semantics::Semantics;

/// The statement that the goals hold for all values of the variables that meet the assumptions.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Obligation {
    pub gates: Vec<Gate>,
    pub variables: Vec<Variable>,
    pub assumptions: Vec<Wire>,
    /// Each with the message to report if it fails.
    pub goals: Vec<(Wire, &'static str)>,
    pub tolerance: Option<Tolerance>,
    /// The values that a counterexample prints, and their names.
    pub shown: Vec<(Wire, String)>,
    /// The modes and sizes that were chosen, in words.
    pub setting: String,
    /// The floating-point modes that are off, a bit each.
    pub modes_off: u32,
}

/// A free variable of at most 128 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variable {
    pub width: Width,
    pub role: Role,
}

/// What a variable stands for. It steers the choice of test values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Input,
    /// What an analysis such as known bits fails to know about a value. At 0 it knows everything.
    Ignorance,
    /// Bits that nothing specifies, such as the upper bits of an `anyext`.
    Garbage,
}

/// The goal of an inexact rule: the floats `left` and `right` are at most `ulps` apart. An ulp is that of the
/// larger of `left` and `scale`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tolerance {
    pub ulps: u32,
    pub left: Wire,
    pub right: Wire,
    pub scale: Wire,
}

impl Obligation {
    pub fn modes(&self) -> Modes {
        Modes::known(!self.modes_off)
    }

    /// Returns every wire that the obligation names outside its gates.
    pub fn roots(&mut self) -> impl Iterator<Item = &mut Wire> {
        let tolerance = self.tolerance.iter_mut().flat_map(|it| [&mut it.left, &mut it.right, &mut it.scale]);
        let (goals, shown) =
            (self.goals.iter_mut().map(|goal| &mut goal.0), self.shown.iter_mut().map(|it| &mut it.0));
        self.assumptions.iter_mut().chain(goals).chain(shown).chain(tolerance)
    }

    /// Returns the obligation with the gates of `circuit` that it depends on, renumbered. Assumptions and goals
    /// that are the constant true are dropped.
    pub fn with_gates(mut self, circuit: &Circuit) -> Self {
        self.assumptions.retain(|&wire| circuit.at(wire).value() != Some(1));
        self.goals.retain(|&(wire, _)| circuit.at(wire).value() != Some(1));
        let all = circuit.gates();
        let mut needed = vec![false; all.len()];
        self.roots().for_each(|wire| needed[*wire] = true);
        for (wire, gate) in all.iter().enumerate().rev() {
            if let (true, GateKind::Apply(_, args)) = (needed[wire], &gate.kind) {
                args.iter().for_each(|&arg| needed[arg] = true);
            }
        }
        let mut moved = vec![0; all.len()];
        self.gates.clear();
        for (wire, mut gate) in all.iter().cloned().enumerate().filter(|(wire, _)| needed[*wire]) {
            if let GateKind::Apply(_, args) = &mut gate.kind {
                args.iter_mut().for_each(|arg| *arg = moved[*arg]);
            }
            moved[wire] = self.gates.len();
            self.gates.push(gate);
        }
        self.roots().for_each(|wire| *wire = moved[*wire]);
        self
    }

    /// Returns the same obligation with each operator rewritten, where possible, to those that SMT-LIB has.
    pub fn lowered(&self, semantics: &Semantics<'_>) -> Self {
        let circuit = Circuit::narrowing();
        let mut lowered: Vec<Bits<'_>> = Vec::new();
        for &Gate { width, ref kind } in &self.gates {
            lowered.push(match *kind {
                GateKind::Variable(index) => circuit.variable(width, index),
                GateKind::Constant(value) => circuit.constant(width, value as i128),
                GateKind::Apply(op, ref args) => {
                    let args: Vec<_> = args.iter().map(|&arg| lowered[arg]).collect();
                    let format = |width| semantics.format(width, self.modes());
                    lower::integer(op, width, &args)
                        .or_else(|| op.is_float().then(|| lower::float(op, width, &args, format))?)
                        .unwrap_or_else(|| circuit.apply(op, width, &args))
                }
            });
        }
        let mut obligation = Self { shown: Vec::new(), setting: String::new(), modes_off: 0, ..self.clone() };
        obligation.roots().for_each(|wire| *wire = lowered[*wire].wire);
        obligation.with_gates(&circuit)
    }

    /// Returns the variables that have a gate.
    pub fn used_variables(&self) -> impl Iterator<Item = usize> {
        self.gates
            .iter()
            .filter_map(|gate| if let GateKind::Variable(index) = gate.kind { Some(index) } else { None })
    }
}
