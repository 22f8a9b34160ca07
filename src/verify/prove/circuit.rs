//! A hash-consed graph of operators on bit vectors, which folds constants and simplifies as it is built.

use std::cell::RefCell;
use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Not, Sub};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::rules::term::{MAX_AMOUNT_WIDTH, MAX_ARITY, MAX_CONSTANT_WIDTH, Op, Width, mask};
use crate::verify::semantics::evaluate_integer;

/// The position of a gate. Operands come before their users.
pub type Wire = usize;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Gate {
    pub width: Width,
    pub kind: GateKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum GateKind {
    Variable(usize),
    Constant(u128),
    /// Every operator is total here: a division that has no result gives 0.
    Apply(Op, SmallVec<[Wire; MAX_ARITY]>),
}

#[derive(Default)]
pub struct Circuit {
    gates: RefCell<Vec<Gate>>,
    known: RefCell<FxHashMap<Gate, Wire>>,
    /// Whether to push an `extract` down towards the variables. Only the circuits for solvers do, so tests do
    /// not rely on it being right.
    narrows: bool,
}

/// A wire with its circuit, so that expressions can be written with Rust's operators.
#[derive(Clone, Copy)]
pub struct Bits<'c> {
    pub circuit: &'c Circuit,
    pub wire: Wire,
    pub width: Width,
}

impl Circuit {
    /// Returns an empty circuit that pushes each `extract` down, which gives a solver narrower operators.
    pub fn narrowing() -> Self {
        Self { narrows: true, ..Self::default() }
    }

    pub fn gates(&self) -> std::cell::Ref<'_, Vec<Gate>> {
        self.gates.borrow()
    }

    pub fn at(&self, wire: Wire) -> Bits<'_> {
        Bits { circuit: self, wire, width: self.gates()[wire].width }
    }

    pub fn variable(&self, width: Width, index: usize) -> Bits<'_> {
        self.intern(Gate { width, kind: GateKind::Variable(index) }, || None)
    }

    /// Returns the constant `value`, sign-extended if `width` is above 128.
    pub fn constant(&self, width: Width, value: i128) -> Bits<'_> {
        if width > MAX_CONSTANT_WIDTH && value < 0 {
            return self.constant(MAX_CONSTANT_WIDTH, value).sext(width);
        }
        self.intern(Gate { width, kind: GateKind::Constant(value as u128 & mask(width)) }, || None)
    }

    pub fn truth(&self, holds: bool) -> Bits<'_> {
        self.constant(1, holds.into())
    }

    pub fn all<'c>(&'c self, conditions: impl IntoIterator<Item = Bits<'c>>) -> Bits<'c> {
        conditions.into_iter().fold(self.truth(true), BitAnd::bitand)
    }

    /// Concatenates `parts`, lowest first.
    pub fn join<'c>(parts: &[Bits<'c>]) -> Bits<'c> {
        match parts.split_at(parts.len() / 2) {
            ([], [only]) => *only,
            (low, high) => Self::join(low).concat(Self::join(high)),
        }
    }

    pub fn apply<'c>(&'c self, op: Op, width: Width, args: &[Bits<'c>]) -> Bits<'c> {
        let mut args: SmallVec<[Bits<'c>; MAX_ARITY]> = args.into();
        if matches!(op, Op::ADD | Op::MUL | Op::AND | Op::OR | Op::XOR | Op::EQ) {
            args.sort_by_key(|arg| (arg.value().is_some(), arg.wire));
        }
        let gate = Gate { width, kind: GateKind::Apply(op, args.iter().map(|arg| arg.wire).collect()) };
        self.intern(gate, || self.folded(op, width, &args).or_else(|| self.simplified(op, width, &args)))
    }

    /// Returns the wire of `gate`. A new gate is added only if `simpler` gives no wire to use in its place.
    fn intern<'c>(&'c self, gate: Gate, simpler: impl FnOnce() -> Option<Bits<'c>>) -> Bits<'c> {
        if let Some(&wire) = self.known.borrow().get(&gate) {
            return self.at(wire);
        }
        let wire = simpler().map(|bits| bits.wire).unwrap_or_else(|| {
            self.gates.borrow_mut().push(gate.clone());
            self.gates().len() - 1
        });
        self.known.borrow_mut().insert(gate, wire);
        self.at(wire)
    }

    fn folded<'c>(&'c self, op: Op, width: Width, args: &[Bits<'c>]) -> Option<Bits<'c>> {
        let constant =
            |arg: &Bits<'_>| Some((arg.value().filter(|_| arg.width <= MAX_CONSTANT_WIDTH)?, arg.width));
        let values = args.iter().map(constant).collect::<Option<SmallVec<[_; MAX_ARITY]>>>()?;
        let value = (width <= MAX_CONSTANT_WIDTH).then(|| evaluate_integer(op, width, &values))??;
        Some(self.constant(width, value as i128))
    }

    fn simplified<'c>(&'c self, op: Op, width: Width, args: &[Bits<'c>]) -> Option<Bits<'c>> {
        let (a, b) = (args[0], *args.get(1).unwrap_or(&args[0]));
        let is_full = width <= MAX_CONSTANT_WIDTH && b.value() == Some(mask(width));
        Some(match op {
            Op::ZEXT | Op::SEXT if a.width == width => a,
            Op::SELECT if b.wire == args[2].wire => b,
            Op::SELECT => args[2 - a.value()? as usize],
            Op::ADD | Op::OR | Op::XOR | Op::SHL | Op::LSHR | Op::ASHR if b.value() == Some(0) => a,
            Op::AND | Op::MUL if b.value() == Some(0) => b,
            Op::AND | Op::OR if a.wire == b.wire => a,
            Op::AND if is_full => a,
            Op::OR if is_full => b,
            Op::XOR if a.wire == b.wire => a.number(0),
            Op::ADD if b.value().is_some() && width <= MAX_CONSTANT_WIDTH => {
                let (base, offset) = a.base_and_offset();
                (offset != 0).then(|| base + (b + b.number(offset as i128)))?
            }
            Op::EQ => {
                let ((left, left_offset), (right, right_offset)) = (a.base_and_offset(), b.base_and_offset());
                (left.wire == right.wire).then(|| self.truth(left_offset == right_offset))?
            }
            Op::EXTRACT => self.simplified_extract(a, b.value()? as Width, width)?,
            _ => return None,
        })
    }

    fn simplified_extract<'c>(&'c self, whole: Bits<'c>, at: Width, width: Width) -> Option<Bits<'c>> {
        if width == whole.width {
            return Some(whole);
        }
        let (op, args) = whole.application()?;
        let (first, cut) = (args[0], |arg: &Bits<'c>| arg.extract(at, width));
        Some(match op {
            Op::CONCAT | Op::ZEXT | Op::SEXT if at + width <= first.width => cut(&first),
            Op::CONCAT if at >= first.width => args[1].extract(at - first.width, width),
            Op::ZEXT if at >= first.width => self.constant(width, 0),
            _ if !self.narrows => return None,
            Op::EXTRACT => first.extract(at + args[1].value()? as Width, width),
            Op::ZEXT | Op::SEXT if at == 0 => self.apply(op, width, &[first]),
            Op::AND | Op::OR | Op::XOR => self.apply(op, width, &[cut(&first), cut(&args[1])]),
            Op::ADD | Op::SUB | Op::MUL if at == 0 => self.apply(op, width, &[cut(&first), cut(&args[1])]),
            Op::SELECT => first.select(cut(&args[1]), cut(&args[2])),
            _ => return None,
        })
    }
}

impl<'c> Bits<'c> {
    /// Returns its value, if it is a constant.
    pub fn value(self) -> Option<u128> {
        if let GateKind::Constant(value) = self.circuit.gates()[self.wire].kind { Some(value) } else { None }
    }

    fn application(self) -> Option<(Op, SmallVec<[Self; MAX_ARITY]>)> {
        let GateKind::Apply(op, args) = &self.circuit.gates()[self.wire].kind else { return None };
        Some((*op, args.iter().map(|&arg| self.circuit.at(arg)).collect()))
    }

    /// Splits `x + constant` into the two. Anything else has the offset 0.
    fn base_and_offset(self) -> (Self, u128) {
        let sum = self.application().filter(|(op, _)| *op == Op::ADD);
        sum.and_then(|(_, args)| Some((args[0], args[1].value()?))).unwrap_or((self, 0))
    }

    /// Returns a constant of the same width.
    pub fn number(self, value: i128) -> Self {
        self.circuit.constant(self.width, value)
    }

    pub fn unary(self, op: Op) -> Self {
        self.circuit.apply(op, self.width, &[self])
    }

    pub fn binary(self, op: Op, other: Self) -> Self {
        self.circuit.apply(op, self.width, &[self, other])
    }

    /// Applies a comparison, whose result is one bit.
    pub fn test(self, op: Op, other: Self) -> Self {
        self.circuit.apply(op, 1, &[self, other])
    }

    pub fn equals(self, other: Self) -> Self {
        self.test(Op::EQ, other)
    }

    pub fn is(self, value: i128) -> Self {
        self.equals(self.number(value))
    }

    /// Unsigned less-than.
    pub fn below(self, other: Self) -> Self {
        self.test(Op::ULT, other)
    }

    pub fn implies(self, other: Self) -> Self {
        !self | other
    }

    pub fn select(self, yes: Self, no: Self) -> Self {
        self.circuit.apply(Op::SELECT, yes.width, &[self, yes, no])
    }

    pub fn shift(self, op: Op, amount: Self) -> Self {
        self.binary(op, amount.resize(self.width.min(MAX_AMOUNT_WIDTH)))
    }

    pub fn extract(self, at: Width, width: Width) -> Self {
        self.circuit.apply(Op::EXTRACT, width, &[self, self.circuit.constant(32, at.into())])
    }

    pub fn concat(self, high: Self) -> Self {
        self.circuit.apply(Op::CONCAT, self.width + high.width, &[self, high])
    }

    pub fn sign(self) -> Self {
        self.extract(self.width - 1, 1)
    }

    pub fn sext(self, width: Width) -> Self {
        self.circuit.apply(Op::SEXT, width, &[self])
    }

    /// Truncates, or extends with zeros.
    pub fn resize(self, width: Width) -> Self {
        if width < self.width { self.extract(0, width) } else { self.circuit.apply(Op::ZEXT, width, &[self]) }
    }

    /// Returns the constant of the same width that has only its sign bit set.
    pub fn least_signed(self) -> Self {
        self.number(1).shift(Op::SHL, self.circuit.constant(32, (self.width - 1).into()))
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $op:ident),*) => {$(
        impl $name for Bits<'_> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.binary(Op::$op, other)
            }
        }
    )*};
}

operators!(Add add ADD, Sub sub SUB, Mul mul MUL, BitAnd bitand AND, BitOr bitor OR, BitXor bitxor XOR);

impl Not for Bits<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self ^ self.number(-1)
    }
}
