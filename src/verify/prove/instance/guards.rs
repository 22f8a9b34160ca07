//! Guards. A fact, such as the known bits, may be any true bound on the value, so a rule must hold for all of them.

use super::terms::Scope;
use super::{Bits, Built, ProblemBuilder, Stop, WaveValue};
use crate::rules::lang::{Expr, Fact, Function, Pattern, Shape};
use crate::rules::term::{Flags, MAX_CONSTANT_WIDTH, Op, Width};
use crate::verify::prove::lower::{self, is_nan};
use crate::verify::prove::obligation::Role;
use crate::verify::semantics::Format;

/// Expressions are computed in this many signed bits.
const BITS: Width = 128;

impl<'c> ProblemBuilder<'c> {
    /// The parts of a conjunction are kept apart, so that a test can meet them one at a time.
    pub(super) fn assume_guard(&mut self, guard: &Expr, scope: &Scope<'c>) -> Built<()> {
        if let Expr::Apply(Function::And, parts) = guard {
            return parts.iter().try_for_each(|part| self.assume_guard(part, scope));
        }
        let holds = self.holds(guard, scope)?;
        self.assume(holds)
    }

    pub(super) fn holds(&mut self, guard: &Expr, scope: &Scope<'c>) -> Built<Vec<Bits<'c>>> {
        (0..self.active.len()).map(|lane| Ok(!self.number(guard, scope, lane)?.is(0))).collect()
    }

    pub(super) fn number(&mut self, expr: &Expr, scope: &Scope<'c>, lane: usize) -> Built<Bits<'c>> {
        let circuit = self.circuit;
        Ok(match *expr {
            Expr::Number(number) => circuit.constant(BITS, number),
            Expr::Mode(index) => circuit.constant(BITS, self.mode(index)?.into()),
            Expr::Fact(Fact::Width, term) => {
                circuit.constant(BITS, scope.terms[usize::from(term)].width.into())
            }
            Expr::Fact(_, term) if scope.terms[usize::from(term)].lanes.is_empty() => {
                return Err(Stop::Unsupported("it asks about the value that it replaces"));
            }
            Expr::Fact(fact, term) => self.fact(fact, &scope.terms[usize::from(term)], scope.knows_all, lane),
            Expr::Flag(flag, term) => self.flag(flag, term).resize(BITS),
            Expr::Apply(function, ref arguments) => {
                let arguments = arguments.iter().map(|argument| self.number(argument, scope, lane));
                let arguments = arguments.collect::<Built<Vec<_>>>()?;
                match arguments.is_empty() {
                    true => circuit.constant(BITS, (function == Function::And).into()),
                    false => call(function, &arguments).resize(BITS),
                }
            }
        })
    }

    fn fact(&mut self, fact: Fact, value: &WaveValue<'c>, knows_all: bool, lane: usize) -> Bits<'c> {
        let (circuit, x) = (self.circuit, value.lanes[lane].bits);
        let number = |number: i128| circuit.constant(BITS, number);
        if let Some(answer) = self.access_fact(fact, value) {
            return answer.resize(BITS);
        }
        let is_wide = x.width > MAX_CONSTANT_WIDTH;
        let uniform = self.is_uniform(value);
        let mut unknown =
            |purpose: &'static str, width: Width| match knows_all || value.is_constant && !is_wide {
                true => circuit.constant(width, 0),
                false => self.attached(value.lanes[0].bits, purpose, width, Role::Ignorance),
            };
        let capped = |bound: Bits<'c>| bound.resize(BITS).binary(Op::UMIN, number(i128::MAX));
        match fact {
            Fact::IsConstant if knows_all => circuit.truth(value.is_constant),
            Fact::IsConstant => !unknown("constant", 1),
            Fact::Uniform => uniform & !unknown("uniform", 1),
            Fact::Quiet => {
                let signalling = |format| is_nan(x, format) & !x.extract(format.fraction_bits - 1, 1);
                !Format::of(x.width).map_or(circuit.truth(false), signalling) & !unknown("quiet", 1)
            }
            Fact::SignBits => {
                let differing = x ^ x.sign().sext(x.width);
                let count = self.gate(Op::CTLZ, x.width, &[differing]).resize(16);
                let known = match knows_all || value.is_constant {
                    true => count,
                    false => count
                        .binary(Op::UMIN, !self.attached(value.lanes[0].bits, "signs", 16, Role::Ignorance)),
                };
                known.binary(Op::UMAX, known.number(1))
            }
            Fact::Most | Fact::SignedMost if is_wide => number(i128::MAX),
            Fact::SignedLeast if is_wide => number(i128::MIN),
            _ if is_wide => number(0),
            Fact::Unsigned | Fact::Ones => x & !unknown("ones", x.width),
            Fact::Signed => (x & !unknown("ones", x.width)).sext(BITS),
            Fact::Zeros => !x & !unknown("zeros", x.width),
            Fact::Least => capped(x.binary(Op::UMIN, !unknown("umin", x.width))),
            Fact::Most => capped(x.binary(Op::UMAX, unknown("umax", x.width))),
            Fact::SignedLeast => x.binary(Op::SMIN, unknown("smin", x.width) ^ !x.least_signed()).sext(BITS),
            Fact::SignedMost => x.binary(Op::SMAX, unknown("smax", x.width) ^ x.least_signed()).sext(BITS),
            Fact::Width
            | Fact::Size
            | Fact::Space
            | Fact::Align
            | Fact::Plain
            | Fact::Atomic
            | Fact::ReadOnly
            | Fact::WhollyUsed => number(0),
        }
        .resize(BITS)
    }

    fn flag(&mut self, flag: Flags, term: u8) -> Bits<'c> {
        let name = Flags::NAMES.into_iter().find(|name| Flags::named(name) == Some(flag)).unwrap_or("");
        !self.attached(self.circuit.constant(8, term.into()), name, 1, Role::Ignorance)
    }

    /// An instruction that breaks the promise of a flag gives poison, so any result will do.
    pub(super) fn assume_flags(&mut self, pattern: &Pattern, scope: &mut Scope<'c>) -> Built<()> {
        for (position, term) in pattern.terms.iter().enumerate() {
            let Shape::Apply { op, first, arity: arity @ 1.., .. } = term.shape else { continue };
            for name in Flags::NAMES {
                let asked = Flags::named(name).map(|flag| (flag, Expr::Flag(flag, position as u8)));
                let is_asked = |(_, asked): &(Flags, Expr)| {
                    pattern.guards.iter().any(|it| it.any(&|expr| expr == asked))
                };
                let Some((flag, _)) = asked.filter(is_asked) else { continue };
                let is_set = self.flag(flag, position as u8);
                let operands = &scope.terms[first.into()..(first + arity).into()];
                let kept = (0..self.active.len()).map(|lane| {
                    let operands: Vec<_> = operands.iter().map(|operand| operand.lanes[lane].bits).collect();
                    let promise = promise(name, op, scope.terms[position].lanes[lane].bits, &operands);
                    is_set.implies(promise.unwrap_or(is_set))
                });
                self.assume(kept.collect())?;
                // The sign of a zero is open, and stays so through an `fneg` around it.
                let is_negated = matches!(pattern.terms[0].shape, Shape::Apply { op: Op::FNEG, .. });
                if name == "nsz" && (position == 0 || position == 1 && is_negated) {
                    for lane in &mut scope.terms[0].lanes {
                        let sign = lane.bits.least_signed();
                        lane.loose =
                            (is_set & (lane.bits & !sign).is(0)).select(lane.loose | sign, lane.loose);
                    }
                }
            }
        }
        Ok(())
    }
}

/// `None` for a flag of which a proof makes no use.
fn promise<'c>(flag: &str, op: Op, result: Bits<'c>, operands: &[Bits<'c>]) -> Option<Bits<'c>> {
    let (a, b) = (operands[0], operands[operands.len() - 1]);
    let never = |test: Op| lower::integer(test, 1, operands).map(|overflows| !overflows);
    Some(match (flag, op) {
        ("nuw", Op::ADD) => never(Op::CARRY)?,
        ("nsw", Op::ADD) => never(Op::SADDO)?,
        ("nuw", Op::SUB) => !a.below(b),
        ("nsw", Op::SUB) => never(Op::SSUBO)?,
        ("nuw", Op::MUL) => never(Op::UMULO)?,
        ("nsw", Op::MUL) => never(Op::SMULO)?,
        ("nuw", Op::SHL) => result.binary(Op::LSHR, b).equals(a),
        ("nsw", Op::SHL) => result.binary(Op::ASHR, b).equals(a),
        ("exact", Op::LSHR | Op::ASHR) => result.binary(Op::SHL, b).equals(a),
        ("exact", Op::UDIV | Op::SDIV) => (result * b).equals(a),
        ("in-range", Op::SHL | Op::LSHR | Op::ASHR) => b.below(b.number(a.width.into())),
        ("disjoint", Op::OR) => (a & b).is(0),
        ("nneg", Op::ZEXT | Op::UITOFP) => !a.sign(),
        ("nnan" | "ninf", _) if op.is_float() && !matches!(op, Op::SITOFP | Op::UITOFP) => {
            let format = Format::of(a.width)?;
            let is_infinite = |x: Bits<'c>| (x & !x.least_signed()).is(format.infinity() as i128);
            let floats = if matches!(op, Op::FLDEXP | Op::FCLASS) { &operands[..1] } else { operands };
            let gives_float = result.width == a.width
                && !matches!(op, Op::FREXP_EXP | Op::FPTOSI | Op::FPTOUI | Op::FPTOSI_SAT | Op::FPTOUI_SAT);
            let floats = floats.iter().copied().chain(gives_float.then_some(result));
            a.circuit.all(floats.map(|x| !if flag == "nnan" { is_nan(x, format) } else { is_infinite(x) }))
        }
        _ => return None,
    })
}

/// Applies a function of the guard language. A condition has one bit.
fn call<'c>(function: Function, arguments: &[Bits<'c>]) -> Bits<'c> {
    let (first, rest, circuit) = (arguments[0], &arguments[1..], arguments[0].circuit);
    let number = |number: i128| first.number(number);
    let fold = |op: Op| rest.iter().fold(first, |all, &next| all.binary(op, next));
    let ordered = |test: fn(Bits<'c>, Bits<'c>) -> Bits<'c>| {
        circuit.all(arguments.windows(2).map(|pair| test(pair[0], pair[1])))
    };
    let shift = |value: Bits<'c>, op: Op, amount: Bits<'c>, beyond: Bits<'c>| {
        amount.below(number(BITS.into())).select(value.shift(op, amount), beyond)
    };
    match function {
        Function::Add => fold(Op::ADD),
        Function::Subtract if rest.is_empty() => number(0) - first,
        Function::Subtract => fold(Op::SUB),
        Function::Multiply => fold(Op::MUL),
        Function::Divide => rest[0].is(0).select(number(0), fold(Op::SDIV)),
        Function::Remainder => rest[0].is(0).select(number(0), fold(Op::SREM)),
        Function::ShiftLeft => shift(first, Op::SHL, rest[0], number(0)),
        Function::ShiftRight => shift(first, Op::ASHR, rest[0], first.sign().sext(BITS)),
        Function::BitAnd => fold(Op::AND),
        Function::BitOr => fold(Op::OR),
        Function::BitXor => fold(Op::XOR),
        Function::BitNot => !first,
        Function::Min => fold(Op::SMIN),
        Function::Max => fold(Op::SMAX),
        Function::Log2 => number(127) - first.unary(Op::CTLZ),
        Function::TrailingZeros => first.unary(Op::CTTZ),
        Function::Popcount => first.unary(Op::CTPOP),
        Function::Mask => first.sign().select(number(0), !shift(number(-1), Op::SHL, first, number(0))),
        Function::Equal => !circuit.all(rest.iter().map(|&other| !first.equals(other))),
        Function::NotEqual => ordered(|a, b| !a.equals(b)),
        Function::Less => ordered(|a, b| a.test(Op::SLT, b)),
        Function::AtMost => ordered(|a, b| a.test(Op::SLE, b)),
        Function::Greater => ordered(|a, b| b.test(Op::SLT, a)),
        Function::AtLeast => ordered(|a, b| b.test(Op::SLE, a)),
        Function::And => circuit.all(arguments.iter().map(|argument| !argument.is(0))),
        Function::Or => !circuit.all(arguments.iter().map(|argument| argument.is(0))),
        Function::Not => first.is(0),
        Function::Choose => first.is(0).select(rest[1], rest[0]),
    }
}
