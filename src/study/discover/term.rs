//! Terms as trees, apart from any graph, and programs that evaluate them quickly.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::rules::lang::{Build, Modes, Tables};
use crate::rules::term::{MAX_ARITY, Op, Traits, Width, mask};
use crate::verify::semantics::{Semantics, SizedBits};

/// No input or result of a window is wider.
pub const MAX_WIDTH: Width = 64;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Term {
    Input(usize, Width),
    Constant(u64, Width),
    Apply(Op, Width, Vec<Term>),
}

/// What terms are evaluated with.
pub struct Machine<'t> {
    pub tables: &'t Tables,
    pub semantics: Semantics<'t>,
    pub modes: Modes,
}

/// A term as a list of generic operators, each computed once.
#[derive(Clone, Default)]
pub struct Program {
    /// The constants and the inputs, and a place for the result of each step.
    registers: Vec<SizedBits>,
    /// The position of each input, and its register.
    inputs: Vec<(usize, usize)>,
    /// The operator, its register, and those of its operands.
    steps: Vec<(Op, usize, SmallVec<[usize; MAX_ARITY]>)>,
    result: usize,
}

pub fn ones(width: Width) -> u64 {
    mask(width) as u64
}

impl<'t> Machine<'t> {
    pub fn new(tables: &'t Tables, modes: Modes) -> Self {
        Self { tables, semantics: Semantics::new(tables), modes }
    }

    /// Whether the result of `op` is an exact function of one lane's operands.
    pub fn is_pure(&self, op: Op) -> bool {
        let is_local =
            !self.tables.operators.has(op, Traits::ANCHORED.with(Traits::DIVERGENT).with(Traits::UNIFORM));
        is_local && !matches!(op, Op::ADDRESS | Op::FRAME) && !self.semantics.is_modelled(op)
    }

    /// `term` in generic operators. `None` if one of the target's has no meaning, or is an approximation.
    pub fn expand(&self, term: &Term) -> Option<Term> {
        let Term::Apply(op, width, operands) = term else { return Some(term.clone()) };
        let operands: Vec<Term> =
            operands.iter().map(|operand| self.expand(operand)).collect::<Option<_>>()?;
        if op.is_builtin() {
            return self.is_pure(*op).then_some(Term::Apply(*op, *width, operands));
        }
        let widths: Vec<Width> = operands.iter().map(Term::width).collect();
        let (meaning, sizes) = self.tables.meaning(*op, *width, &widths, self.modes)?;
        let mut built: Vec<Term> = Vec::new();
        for step in &meaning.template.steps {
            built.push(match step {
                Build::Matched(term) => operands[usize::from(*term) - 1].clone(),
                Build::Constant { width, value } => Term::constant(sizes.number(value), sizes.width(width)?)?,
                Build::Apply { op, width, operands } => {
                    let operands = operands.iter().map(|&step| built[usize::from(step)].clone());
                    Term::Apply(*op, sizes.width(width)?, operands.collect())
                }
                Build::Part { .. } => return None,
            });
        }
        self.expand(&built.pop()?)
    }

    pub fn compile(&self, term: &Term) -> Option<Program> {
        let (expanded, mut program) = (self.expand(term)?, Program::default());
        program.result = program.add(&expanded, &mut FxHashMap::default());
        Some(program)
    }

    /// `term`, with a constant for each part that reads no input.
    pub fn fold(&self, term: &Term) -> Term {
        term.replace(&mut |part| {
            let is_closed =
                matches!(part, Term::Apply(..)) && part.parts().all(|part| !matches!(part, Term::Input(..)));
            let bits = self
                .compile(Some(part).filter(|part| is_closed && part.width() <= MAX_WIDTH)?)?
                .run(self, &[])?;
            Some(Term::Constant(bits, part.width()))
        })
    }

    pub fn has_floats(&self, term: &Term) -> bool {
        let is_float = |part: &Term| matches!(part, Term::Apply(op, ..) if op.is_float() || matches!(*op, Op::FNEG | Op::FABS));
        self.expand(term).is_some_and(|term| term.parts().any(is_float))
    }
}

impl Term {
    pub fn constant(number: i128, width: Width) -> Option<Self> {
        (width <= MAX_WIDTH).then(|| Self::Constant(number as u64 & ones(width), width))
    }

    pub fn width(&self) -> Width {
        let (Self::Input(_, width) | Self::Constant(_, width) | Self::Apply(_, width, _)) = self;
        *width
    }

    pub fn operands(&self) -> &[Self] {
        if let Self::Apply(.., operands) = self { operands } else { &[] }
    }

    /// Itself and all below it, from the left.
    pub fn parts(&self) -> impl Iterator<Item = &Self> + Clone {
        let mut pending = vec![self];
        std::iter::from_fn(move || pending.pop().inspect(|term| pending.extend(term.operands().iter().rev())))
    }

    pub fn size(&self) -> usize {
        self.parts().count()
    }

    pub fn extract(self, offset: Width, width: Width) -> Self {
        Self::Apply(Op::EXTRACT, width, vec![self, Self::Constant(offset.into(), 32)])
    }

    /// A copy in which each outermost part is what `change` makes of it. The offset of an `extract` stays.
    pub fn replace(&self, change: &mut impl FnMut(&Self) -> Option<Self>) -> Self {
        change(self).unwrap_or_else(|| match self {
            Self::Apply(Op::EXTRACT, width, operands) => {
                Self::Apply(Op::EXTRACT, *width, vec![operands[0].replace(change), operands[1].clone()])
            }
            Self::Apply(op, width, operands) => {
                Self::Apply(*op, *width, operands.iter().map(|operand| operand.replace(change)).collect())
            }
            _ => self.clone(),
        })
    }

    /// With the operands of each commutative operator in one order.
    pub fn sorted(&self, tables: &Tables) -> Self {
        let Self::Apply(op, width, operands) = self else { return self.clone() };
        let mut operands = Vec::from_iter(operands.iter().map(|operand| operand.sorted(tables)));
        if tables.operators.has(*op, Traits::COMMUTATIVE) {
            operands[..2].sort();
        }
        Self::Apply(*op, *width, operands)
    }

    pub fn with_inputs(&self, inputs: &[Self]) -> Self {
        self.replace(&mut |part| {
            if let Self::Input(index, _) = part { Some(inputs[*index].clone()) } else { None }
        })
    }

    /// Each different constant that [`Self::replace`] reaches.
    pub fn constants(&self) -> Vec<(u64, Width)> {
        let mut found = Vec::new();
        self.replace(&mut |part| {
            if let &Self::Constant(bits, width) = part
                && !found.contains(&(bits, width))
            {
                found.push((bits, width));
            }
            None
        });
        found
    }
}

impl Program {
    fn add<'t>(&mut self, term: &'t Term, known: &mut FxHashMap<&'t Term, usize>) -> usize {
        if let Some(&register) = known.get(term) {
            return register;
        }
        let operands = term.operands().iter().map(|operand| self.add(operand, known)).collect();
        let register = self.registers.len();
        self.registers.push((0, term.width()));
        match *term {
            Term::Input(position, _) => self.inputs.push((position, register)),
            Term::Constant(bits, _) => self.registers[register].0 = bits.into(),
            Term::Apply(op, ..) => self.steps.push((op, register, operands)),
        }
        known.insert(term, register);
        register
    }

    /// The work of one run.
    pub fn length(&self) -> u64 {
        self.steps.len() as u64 + 1
    }

    /// `None` if the result is poison. An `anyext` gives noise in its new bits, so that nothing relies on them.
    pub fn run(&mut self, machine: &Machine<'_>, inputs: &[u64]) -> Option<u64> {
        for &(position, register) in &self.inputs {
            self.registers[register].0 = u128::from(inputs[position] & ones(self.registers[register].1));
        }
        for (op, register, operands) in &self.steps {
            let mut args = [(0, 0); MAX_ARITY];
            args.iter_mut().zip(operands).for_each(|(arg, &operand)| *arg = self.registers[operand]);
            let ([(first, from), (second, _), ..], width) = (args, self.registers[*register].1);
            self.registers[*register].0 = match *op {
                Op::ANYEXT => {
                    (first | (first + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 9 << from) & mask(width)
                }
                Op::SEXT_INREG if !(1..=width.into()).contains(&second) => return None,
                _ => machine.semantics.evaluate(*op, width, &args[..operands.len()], machine.modes)?,
            };
        }
        Some(self.registers[self.result].0 as u64)
    }
}
